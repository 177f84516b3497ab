"""Headings that say two things, as `Cases_Guinea` and `Malaria cases Bo Hospital` do."""

import re
from collections import Counter
from typing import NamedTuple

from epivane.reading.formats.headers import GROUPED
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    is_measure,
    is_plain_count,
    mentions,
    number_role,
    words,
)

_GAP = re.compile(r"[\s_:,.]+(?:[-–] )?")
_LONGEST_MEASURE = 12
_OF_SIDE_COLUMNS = lex.TESTS | lex.POPULATION | lex.WEATHER | lex.FILLER


class Heading(NamedTuple):
    """A column's period, place or group, and what it counts there, if it says."""

    key: str
    measure: str = ""


def cuts(heading: str) -> list[tuple[str, str]]:
    """Each way to cut it in two between words."""
    pairs = ((heading[: gap.start()], heading[gap.end() :]) for gap in _GAP.finditer(heading))
    return [(before, after) for before, after in pairs if before and after]


def factored(columns: list[str]) -> dict[str, Heading]:
    """Each heading as a measure and a key, if the same few measures run through most of them."""
    grouped = {column: column.partition(GROUPED)[::2] for column in columns if GROUPED in column}
    if len(grouped) > 0.8 * len(columns) and len({below for _, below in grouped.values()}) > 1:
        above, below = (sum(is_measure(pair[at]) for pair in grouped.values()) for at in (0, 1))
        if len(set(grouped.values())) > len({below for _, below in grouped.values()}):
            return {c: Heading(*(p[::-1] if above > below else p)) for c, p in grouped.items()}
        if len({above for above, _ in grouped.values()}) == 1 and above:
            return {column: Heading(*pair[::-1]) for column, pair in grouped.items()}
    best = _by_measures(columns, is_last=False)
    if len(best) < len(columns) or _says_what(best) < 1:
        last = _by_measures(columns, is_last=True)
        best = max(best, last, key=lambda found: (_says_what(found), len(found)))
    measures = {measure for _, measure in best.values()}
    # `County` ends many names of places, but measures nothing.
    is_shared = len(best) == len(columns) and not any(mentions(m, lex.PLACES) for m in measures)
    is_told = _says_what(best) > 0.5 or (
        is_shared and all(len(words(m)) > 1 or len(measures) > 1 for m in measures)
    )
    return best if is_told and len(best) > 1 and 2 * len(best) > len(columns) else {}


def alike(headings: dict[str, Heading], columns: list[str]) -> dict[str, Heading]:
    """Those of some other columns that have the same measures: `Cases Sunshine Coast`."""
    measures = {measure for _, measure in headings.values() if is_measure(measure)}
    return {
        column: Heading(key, measure)
        for column in columns
        for cut in cuts(column)
        for key, measure in (cut, cut[::-1])
        if measure in measures and not _OF_SIDE_COLUMNS.issuperset(words(key))
        if key[0].isupper() and not any(own in key for own, _ in headings.values())
    }


def _by_measures(columns: list[str], is_last: bool) -> dict[str, Heading]:
    options = {
        column: [Heading(*cut) for cut in cuts(column)[::-1]][:_LONGEST_MEASURE]
        if is_last
        else [Heading(*cut[::-1]) for cut in cuts(column)][:_LONGEST_MEASURE]
        for column in columns
    }
    measures = Counter(heading.measure for found in options.values() for heading in found)
    keys = Counter(heading.key for found in options.values() for heading in found)
    chosen = {}
    for column, found in options.items():
        shared = [heading for heading in found if measures[heading.measure] > 1]
        # With several measures, a key comes once for each; with one, all headings share it.
        crossed = [h for h in shared if keys[h.key] > 1 and not is_measure(h.key)]
        common = [h for h in shared if measures[h.measure] == measures[shared[0].measure]]
        if len(common) and measures[common[0].measure] < 4:
            # A few places may also start alike: St Mary and St John.
            common = [
                h for h in common if is_measure(h.measure.split()[0 if is_last else -1])
            ] or common
        common = [h for h in common[-1:] if not is_measure(h.key)] or crossed[:1] or common[-1:]
        # A measure that is spelt differently once, as `Case_Senegal` among `Cases_`, is still one.
        common = common or [h for h in found[:1] if is_plain_count(h.measure) and keys[h.key] > 1]
        if common:
            chosen[column] = common[0]
    return chosen


def _says_what(headings: dict[str, Heading]) -> float:
    """The share of headings whose measure is known as one, and whose key is not."""
    measured = (Role.COUNT, Role.VALUE, Role.DERIVED, Role.TESTS)
    told = sum(
        number_role(measure) in measured and not is_measure(key)
        for key, measure in headings.values()
    )
    return told / max(len(headings), 1)
