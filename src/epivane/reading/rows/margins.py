"""Groups that contain others, such as `All ages`, and groups that are missing from a sum."""

from itertools import permutations

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.messages.message import Message
from epivane.reading.formats.table import Table, combined, distinct
from epivane.reading.log import Log
from epivane.reading.questions import HINT, PROOF, SIGN, STRONG, Question
from epivane.reading.words.labels import (
    OLDEST,
    age_band,
    is_group,
    is_remainder,
    is_total_of_groups,
    sex_of,
)

_TOLERANCE = 0.02
_TELLING_SHARE = 0.05
_AGE, _SEX = 1, 2


def without_margins(
    table: Table, groups: Ints, strata: list[str], values: Floats, log: Log
) -> Bools:
    """The rows that count. Where `All ages` stands among the ages, they are not added to it."""
    margins = np.zeros(len(groups), dtype=np.int64)
    for column in strata[:60]:
        is_margin = _margin(table, column, groups, np.nan_to_num(values), log)
        if (lacks_total := np.bincount(groups, is_margin)[groups] == 0).any():
            parts = np.nan_to_num(values) * lacks_total
            is_margin = is_margin | (
                _fullest_family(table, column, groups, parts, log) & lacks_total
            )
        margins = 2 * margins + is_margin
    if not margins.any():
        return np.ones(len(groups), dtype=bool)
    widest = np.zeros(int(groups.max()) + 1, dtype=np.int64)
    np.maximum.at(widest, groups, np.where(np.isnan(values), 0, margins))
    message = Message(
        "groups.margin",
        "Where {columns, quoted} has a row of totals, that row was used alone.",
        columns=strata,
    )
    log.say("rows", message)
    return np.asarray(margins == widest[groups])


def _margin(table: Table, column: str, groups: Ints, values: Floats, log: Log) -> Bools:
    labels = table.labels(column)
    named = labels.rows(is_total_of_groups)
    is_own = named if named.any() else labels.codes == np.bincount(labels.codes, values).argmax()
    whole, own = np.bincount(groups, values), np.bincount(groups, values * is_own)
    others = whole - own
    compared = (np.bincount(groups, is_own) > 0) & (others > 0)
    agrees = np.abs(own - others)[compared] <= _TOLERANCE * whole[compared]
    adds_up = len(agrees) > 1 and agrees.mean() > 0.9
    label = labels.texts[labels.codes[is_own.argmax()]]
    # A total may also hold those of unknown age, or be beside hidden counts.
    is_near = (own >= 0.9 * others - 3) & (own <= 1.15 * others + 3)
    may_be = len(agrees) > 5 and is_near[compared].mean() > 0.9 and not is_group(label)
    may_be &= own.sum() > 5 * len(agrees)
    others_are_groups = all(is_group(text) or sex_of(text) for text in {*labels.texts} - {label})
    is_foreign = others_are_groups and not (is_group(label) or sex_of(label) or label[:1].isdigit())
    covers = is_foreign and len(agrees) > 5 and bool((own >= others)[compared].all())
    if not named.any() and not covers and not ((adds_up or may_be) and len(labels.texts) > 2):
        return named
    choices = {
        "yes": Message("margin.yes", "It is their total, and is used alone."),
        "no": Message("margin.no", "It is one more group, and is added to the others."),
    }
    asks = Message(
        "margin.asks",
        "Is {label, quoted} in {column, quoted} the total of the other groups?",
        label=label,
        column=column,
    )
    question = Question(f"margin:{column}", asks, choices)
    if named.any():
        question.favour("yes", SIGN, Message("total.named", "Its name says so."))
    if adds_up:
        question.favour("yes", PROOF, Message("total.sums", "It is the sum of the others."))
    elif not named.any() and not may_be:
        question.favour("yes", HINT, Message("total.largest", "None of the others is larger."))
    elif not named.any():
        question.favour("yes", HINT, Message("total.about", "It is about the sum of the others."))
    elif _is_largest(is_own, groups, values, own):
        question.favour("yes", SIGN, Message("total.largest", "None of the others is larger."))
    else:
        question.favour("no", STRONG, Message("total.smaller", "But others are larger."))
    return is_own if log.decide(question) == "yes" else np.zeros(len(groups), dtype=bool)


def _fullest_family(table: Table, column: str, groups: Ints, values: Floats, log: Log) -> Bools:
    """One column may divide the same cases by age, and then again by sex. One division stands.

    So does one that leaves nobody out, beside a group such as the pregnant.
    """
    texts, codes = table.labels(column)
    kinds = np.array([_AGE if age_band(text) else _SEX if sex_of(text) else 0 for text in texts])
    # What has a number in it is most likely one more age, and ids say nothing.
    is_rest = (kinds == 0) & [is_remainder(t) or any(map(str.isdigit, t)) for t in texts]
    sums = np.bincount(kinds[codes], values * ~is_rest[codes], 3)
    sums *= np.bincount(kinds[~is_rest], minlength=3) > 1
    are_equal = np.count_nonzero(sums > 0.75 * sums.max()) > 1
    whole = _whole_families(texts)
    best = int(sums.argmax()) if are_equal or not whole else max(whole, key=sums.__getitem__)
    is_own = (kinds == best)[codes]
    is_beside = ~is_own & ~is_rest[codes] & (np.bincount(groups, is_own) > 0)[groups]
    if not are_equal and not (whole and values[is_beside].any()):
        return np.zeros(len(codes), dtype=bool)
    choices = {
        "once": Message("families.once", "They divide the same cases: count one division."),
        "all": Message("families.all", "They are all different cases, which add up."),
    }
    asks = Message(
        "families.asks",
        "{column, quoted} has groups of several kinds. How are they related?",
        column=column,
    )
    question = Question(f"divisions:{column}", asks, choices)
    if are_equal:
        why = Message("families.equal", "Each kind adds up to about the same.")
        question.favour("once", STRONG if sums[1:].all() else SIGN, why)
    else:
        why = Message(
            "families.whole",
            "Even without {labels, quoted}, the groups leave nobody out.",
            labels=[texts[at] for at in np.unique(codes[is_beside])],
        )
        question.favour("once", STRONG if kinds[codes[is_beside]].all() else HINT, why)
    # With two divisions, there is no telling whose the rest are.
    is_own |= is_rest[codes] & (not are_equal)
    return np.asarray(is_own & (log.decide(question) == "once"))


def _whole_families(labels: list[str]) -> list[int]:
    reach = -1
    for first, last in sorted(filter(None, map(age_band, labels))):
        reach = max(reach, last) if first <= reach + 1 else reach
    has_both = {"female", "male"} <= set(map(sex_of, labels))
    return [_AGE] * (reach == OLDEST) + [_SEX] * has_both


def _is_largest(is_own: Bools, groups: Ints, values: Floats, own: np.ndarray) -> bool:
    compared = ~is_own & (own[groups] > 0)
    return not compared.any() or bool(np.mean(values[compared] > own[groups[compared]]) < 0.05)


def without_nested_ages(table: Table, column: str, groups: Ints, keep: Bools, log: Log) -> Bools:
    """Ages 0-17 beside 0-4 and 5-17 would count each child twice, so the wider band stands."""
    texts, codes = table.labels(column)
    bands = {at: band for at, text in enumerate(texts) if (band := age_band(text))}
    inside, pair = np.zeros(len(keep), dtype=bool), None
    for (outer, (low, high)), (inner, (first, last)) in permutations(bands.items(), 2):
        if low <= first < high and last <= high and (low, high) != (first, last):
            covered = keep & (codes == inner) & np.isin(groups, groups[keep & (codes == outer)])
            if covered.any():
                inside, pair = inside | covered, (texts[outer], texts[inner])
    if pair is None:
        return keep
    choices = {
        "widest": Message("ages.widest", "Where one band includes another, count only the wider."),
        "all": Message("ages.all", "They are separate groups, whatever they are called."),
    }
    asks = Message(
        "ages.asks",
        "In {column, quoted}, {outer, quoted} includes {inner, quoted}. Which should count?",
        column=column,
        outer=pair[0],
        inner=pair[1],
    )
    question = Question(f"nested:{column}", asks, choices)
    question.favour("widest", HINT)
    return keep if log.decide(question) == "all" else keep & ~inside


def lacking_parts(groups: Ints, series: Ints, parts: Ints, values: Floats, count: int) -> Bools:
    """Which of `count` sums lack a part that is usually a fair share of them.

    A part is lacking where its cell is empty; or where it has no row, if it is never small.
    """
    seen = ~np.isnan(values)
    firsts, own = distinct(combined(series, parts))
    reports = np.bincount(own, seen)
    usual = np.bincount(own, np.where(seen, values, 0)) / np.maximum(reports, 1)
    of_group = np.zeros(count, dtype=np.int64)
    of_group[groups] = series
    periods = np.bincount(
        of_group[np.bincount(groups, seen, count) > 0], minlength=series.max() + 1
    )
    is_ever_small = np.bincount(own, seen & (values < 4)) > 0
    is_regular = (reports >= 0.8 * periods[series[firsts]]) & ~is_ever_small
    expected = np.bincount(series[firsts], usual * is_regular)[of_group]
    lack = expected - np.bincount(groups, (usual * is_regular)[own] * seen, count)
    lack += np.bincount(groups, (usual * ~is_regular)[own] * ~seen, count)
    return np.asarray(lack > _TELLING_SHARE * np.bincount(series[firsts], usual)[of_group] + 1e-9)
