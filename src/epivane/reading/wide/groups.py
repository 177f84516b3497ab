"""Ages and sexes inside headings, as in `Malaria / Deaths / <5` and `Cases_F`."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from epivane.reading.columns.profiles import is_whole
from epivane.reading.formats.headers import GROUPED
from epivane.reading.formats.table import Table
from epivane.reading.wide.compound import Heading, cuts
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, mentions, number_role
from epivane.reading.words.labels import cases_and_deaths, is_group, is_total_of_groups, sex_of

TOTAL = "Total"
_LETTER = re.compile(r"(?<![^\s_(])[A-Z](?![^\s_)])")
_LETTERED = lex.PLACES | lex.vocabulary("hepatitis hepatite vitamin group serogroup type form")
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
        if all(is_whole(table, column) for column in meant) and not mentions(around, _LETTERED):
            names |= {column: before + full + after for column, full in meant.items()}
    is_free = len({*names.values()} - {*table.columns}) == len(names)
    return table.with_frame(table.frame.rename(names)) if names and is_free else table


def facets(headings: Iterable[str]) -> dict[str, Facets]:
    """Groups are taken out of a heading only if other groups have the same measure."""
    found = {heading: _facets(heading) for heading in headings}
    groups = defaultdict[str, set[Facets]](set)
    for heading, each in found.items():
        groups[each.measure] |= {each} - {Facets(heading)}
    return {
        heading: each if len(groups[each.measure]) > 1 else Facets(heading)
        for heading, each in found.items()
    }


def by_group(columns: list[str]) -> dict[str, Heading]:
    """Each heading as one of its groups and the rest, if most of them have a group."""
    found = {
        column: each
        for column, each in facets(columns).items()
        if each != Facets(column) or number_role(column) is Role.COUNT
    }
    if 2 * sum(each != Facets(column) for column, each in found.items()) <= len(columns):
        return {}
    # Unless they cross, ages and sexes are one list of groups.
    if not any(each.age != TOTAL != each.sex for each in found.values()):
        return {c: Heading(sex if age == TOTAL else age, m) for c, (m, age, sex) in found.items()}
    return {
        column: Heading(age, GROUPED.join(filter(None, [measure, sex * (sex != TOTAL)])))
        for column, (measure, age, sex) in found.items()
    }


def _sexes(labels: Iterable[str]) -> dict[str, str]:
    letters = {label for label in labels if len(label) == 1} - {"T"}
    pair = next((pair for pair in _MALE_AND_FEMALE if letters == set(pair)), None)
    return {pair[0]: "Male", pair[1]: "Female", "T": TOTAL} if pair else {}


def _facets(heading: str) -> Facets:
    parts, rest, groups = re.split(f"{GROUPED}|, ", heading), list[str](), dict[str, str]()
    for part in parts:
        while part and not is_total_of_groups(part):
            halves = ((part, ""), *cuts(part)[::-1], *(cut[::-1] for cut in cuts(part)))
            if (found := next((each for each in halves if is_group(each[0])), None)) is None:
                rest.append(part)
                break
            group, part = found
            groups["sex" if sex_of(group) else "age"] = group
    return Facets(heading if rest == parts else " ".join(rest), **groups)
