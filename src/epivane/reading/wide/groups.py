"""Ages and sexes inside headings, as in `Malaria / Deaths / <5` and `Cases_F`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from epivane.reading.columns.profiles import is_whole, some_numbers
from epivane.reading.formats.headers import GROUPED
from epivane.reading.formats.table import Table
from epivane.reading.wide.compound import Heading, cuts
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_measure,
    is_plain_count,
    mentions,
    number_role,
)
from epivane.reading.words.labels import (
    age_band,
    cases_and_deaths,
    is_group,
    is_total_of_groups,
    may_be_group,
    sex_of,
    totalled,
)
from epivane.reading.words.time_words import month_named

TOTAL = "Total"
_LETTER = re.compile(r"(?<![^\s_(])[A-Z](?![^\s_)])")
_HEPATITIS = lex.vocabulary("hepatitis hepatite")
_LETTERED = lex.PLACES | lex.vocabulary("vitamin group serogroup type form")
_MOST_DATED = 3
_CASES = (None, "cases")
_MALE_AND_FEMALE = ("MF", "MW", "HF", "HM", "LP")


class Facets(NamedTuple):
    """What a heading counts, and among whom."""

    measure: str
    age: str = TOTAL
    sex: str = TOTAL


def with_letters_spelt(table: Table) -> Table:
    """`M` and `F`, or `C` and `D`, mean something only as a pair of headings with no third."""
    siblings = defaultdict[tuple[str, str], dict[str, str]](dict)
    for column in filter(table.is_numeric, table.columns):
        above, joint, last = column.rpartition(GROUPED)
        siblings[above + joint, ""][last] = column
        for letter in _LETTER.finditer(column):
            siblings[column[: letter.start()], column[letter.end() :]][letter[0]] = column
    names: dict[str, str] = {}
    for (before, after), columns in siblings.items():
        meanings = _sexes(columns) or cases_and_deaths(columns)
        meant = {columns[text]: full for text, full in meanings.items() if text in columns}
        around = f"{before.rpartition(GROUPED)[2]} {after.partition(GROUPED)[0]}"
        is_label = mentions(around, _LETTERED) or (
            mentions(before, _HEPATITIS) and not _sexes(columns)
        )
        if not is_label and all(is_whole(table, column) for column in meant):
            names |= {c: before + full + after for c, full in _by_size(table, meant).items()}
    names |= _bands_made_dates(table.columns)
    is_free = len({*names.values()} - {*table.columns}) == len(names)
    return table.with_frame(table.frame.rename(names)) if names and is_free else table


def facets(headings: Iterable[str]) -> dict[str, Facets]:
    """Groups are taken out of a heading only if other groups have the same measure."""
    found = {heading: _facets(heading, is_group) for heading in headings}
    shared = Counter(each.measure.lower() for each in found.values())
    # In `5 and over (not pregnant)`, what is left is no measure.
    lone = [h for h, each in found.items() if each.measure and shared[each.measure.lower()] == 1]
    found |= {heading: Facets(heading) for heading in lone if may_be_group(heading)}
    by_sex = {each.measure.lower() for each in found.values() if each.sex != TOTAL}
    by_age = {each.measure.lower() for each in found.values() if each.age != TOTAL}
    for heading, own in found.items() if by_sex or by_age else ():
        measure, group, _ = _facets(own.measure, may_be_group)
        if own.measure.lower() in by_sex & by_age or group == TOTAL:
            continue
        if measure.lower() in by_age and own.age == TOTAL:
            found[heading] = Facets(measure, group, own.sex)
        elif measure.lower() in by_sex and own.sex == TOTAL:
            found[heading] = Facets(measure, own.age, group)
    groups = defaultdict[str, set[Facets]](set)
    for heading, each in found.items():
        groups[each.measure.lower()] |= {each} - {Facets(heading)}
    return {
        heading: each if len(groups[each.measure.lower()]) > 1 else Facets(heading)
        for heading, each in found.items()
    }


def by_group(columns: list[str]) -> dict[str, Heading]:
    """Each heading as one of its groups and the rest, if most of them have a group."""
    found = {
        column: each
        for column, each in facets(columns).items()
        if each != Facets(column) or number_role(column) is Role.COUNT
    }
    periodic = [column for column in columns if not mentions(column, lex.CUMULATIVE)]
    if 2 * sum(each != Facets(column) for column, each in found.items()) <= len(periodic):
        return {}
    # Bare ages beside `ILI` may be its parts or another's, and need not be all of them.
    of_cases = {each.measure for each in found.values() if count_kind(each.measure) in _CASES}
    if "" in of_cases and not all(map(is_plain_count, of_cases)):
        return {}
    # Unless they cross, ages and sexes are one list of groups.
    if not any(each.age != TOTAL != each.sex for each in found.values()):
        return {c: Heading(sex if age == TOTAL else age, m) for c, (m, age, sex) in found.items()}
    return {
        column: Heading(age, GROUPED.join(filter(None, [measure, sex * (sex != TOTAL)])))
        for column, (measure, age, sex) in found.items()
    }


def _by_size(table: Table, meant: dict[str, str]) -> dict[str, str]:
    """`C` and `M` are cas and morts, or in Vietnamese the other way round."""
    if sorted(meant.values()) != ["Cases", "Deaths"]:
        return meant
    smaller, larger = sorted(meant, key=lambda column: some_numbers(table, column).sum())
    return {larger: "Cases", smaller: "Deaths"}


def _bands_made_dates(columns: list[str]) -> dict[str, str]:
    """A spreadsheet makes `01-Apr` of the ages 1-4, and `May-14` of 5-14."""
    dated = {column: found for column in columns if (found := _band_of_date(column))}
    return dated if 0 < len(dated) <= _MOST_DATED and any(map(age_band, columns)) else {}


def _band_of_date(heading: str) -> str | None:
    if whole := re.fullmatch(r"20(\d\d)-(\d\d)-(\d\d)(?:[ T][0:]+)?", heading):
        year, number, day = map(int, whole.groups())
        return "{}-{}".format(*sorted((number, year if day == 1 and year < 20 else day)))
    match = re.fullmatch(r"(\d\d?)-([^\W\d]{3,4})\.?|([^\W\d]{3,4})\.?-(\d\d)", heading)
    if not match or not (month := month_named(match[2] or match[3])):
        return None
    return "{}-{}".format(*sorted((month, int(match[1] or match[4]))))


def _sexes(labels: Iterable[str]) -> dict[str, str]:
    letters = {label for label in labels if len(label) == 1} - {"T", "D"}
    pair = next((pair for pair in _MALE_AND_FEMALE if letters == set(pair)), None)
    if pair is None:
        return {}
    deaths = cases_and_deaths(["Cases", *(set(labels) - {*pair, "T"})])
    return deaths | {pair[0]: "Male", pair[1]: "Female", "T": TOTAL}


def _facets(heading: str, fits: Callable[[str], bool]) -> Facets:
    parts, rest, groups = re.split(f"{GROUPED}|, ", heading), list[str](), dict[str, str]()
    for written in parts:
        part = (is_measure(written) and totalled(written)) or written
        while part:
            halves = ((part, ""), *cuts(part)[::-1], *(cut[::-1] for cut in cuts(part)))
            if (found := next((each for each in halves if fits(each[0])), None)) is None:
                rest += [] if is_total_of_groups(part) else [part]
                break
            group, part = found
            groups["sex" if sex_of(group) else "age"] = group
    return Facets(heading if rest == parts else " ".join(rest), **groups)
