"""Ages and sexes inside headings, as in `Malaria / Deaths / <5` and `Cases_F`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from epivane.reading.formats.headers import GROUPED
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
    is_group,
    is_total_of_groups,
    may_be_group,
    sex_of,
    totalled,
)

TOTAL = "Total"
_CASES = (None, "cases")


class Facets(NamedTuple):
    """What a heading counts, and among whom."""

    measure: str
    age: str = TOTAL
    sex: str = TOTAL


def facets(headings: Iterable[str]) -> dict[str, Facets]:
    """Groups are taken out of a heading only if other groups have the same measure."""
    found = _with_doubtful_groups({heading: _facets(heading, is_group) for heading in headings})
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


def _with_doubtful_groups(found: dict[str, Facets]) -> dict[str, Facets]:
    """`Unknown` is a sex beside the sexes, and an age beside the ages."""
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
    return found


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
