"""What each column of numbers is called, and of what kind it is."""

from collections import Counter
from typing import NamedTuple

from epivane.reading.columns.records import Kind
from epivane.reading.columns.roles import Pins
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_plain_count,
    is_rate,
    mentions,
    number_role,
    words,
)
from epivane.reading.words.labels import YEAR, is_bare_disease

_PARTS = lex.SOME_CASES - lex.UNCONFIRMED
_IN_HOSPITAL = lex.vocabulary("currently current patients occupancy actualmente actuellement")
_OF_A_PERIOD = lex.vocabulary("same mismo misma mesmo mesma meme en em").union(
    lex.FILLER, *lex.TIME_PARTS.values()
)


class Measure(NamedTuple):
    """`name` is None where the heading is as vague as `value`. `heading` is all that it said."""

    column: str
    name: str | None
    kind: Kind
    heading: str


def target_measures(columns: list[str], pins: Pins) -> list[Measure]:
    """A count is called `cases` or `deaths` in any language, unless two would share the name."""
    kinds = [count_kind(column) for column in columns]
    uses, vague = (
        Counter(kinds),
        [column for column in columns if number_role(column) is Role.VALUE],
    )
    has_diseases = any(map(is_bare_disease, columns))
    measures = []
    for column, kind in zip(columns, kinds, strict=True):
        says_more = number_role(column) is Role.DERIVED or mentions(column, _PARTS)
        says_more |= kind == "admissions" and mentions(column, _IN_HOSPITAL)
        says_more |= has_diseases and kind == "cases" and not is_plain_count(column)
        name = kind if kind and uses[kind] == 1 and not says_more else column
        is_vague = vague == [column] and not uses["cases"] and words(column) != ("inc",)
        is_scaled = pins.get(column) == "rate" or (is_rate(column) and column not in pins)
        own = None if is_vague or words(column) == ("value",) else name
        measures.append(Measure(column, own, "rate" if is_scaled else "count", column))
    return measures


def covariate_measures(roles: dict[str, Role]) -> list[Measure]:
    """In a file that is joined, every measurement is a covariate."""
    measured = (Role.COUNT, Role.VALUE, Role.DERIVED, Role.WEATHER, Role.UNKNOWN)
    special = (Role.TESTS, Role.POPULATION)
    kept = {column: role for column, role in roles.items() if role in (*measured, *special)}
    if list(kept.values()) == [Role.VALUE]:
        return [Measure(column, None, "covariate", column) for column in kept]
    return side_measures({c: role if role in special else Role.UNKNOWN for c, role in kept.items()})


def side_measures(roles: dict[str, Role]) -> list[Measure]:
    def having(*wanted: Role) -> list[str]:
        return [column for column, role in roles.items() if role in wanted]

    tests = without_running_totals(having(Role.TESTS))[:1]
    return [
        *(Measure(column, "tests", "covariate", column) for column in tests),
        *(Measure(c, "population", "population", c) for c in having(Role.POPULATION)[:1]),
        *(Measure(name, name, "covariate", name) for name in having(Role.WEATHER, Role.UNKNOWN)),
    ]


def without_running_totals(columns: list[str]) -> list[str]:
    """Of `new_cases` and `total_cases`, the first is the target and the second only its sum."""
    kinds = {column: count_kind(column) for column in columns}
    new = {kinds[column] for column in columns if mentions(column, lex.INCIDENT)}
    periodic = {kinds[column] for column in columns if not mentions(column, lex.CUMULATIVE)}
    subjects = {_subject(column) for column in columns if mentions(column, lex.INCIDENT)}

    def is_superseded(column: str) -> bool:
        if mentions(column, lex.CUMULATIVE):
            return kinds[column] in periodic
        is_bare = is_plain_count(column) and kinds[column] in new
        return (is_bare or _subject(column) in subjects) and not mentions(column, lex.INCIDENT)

    return [column for column in columns if not is_superseded(column)]


def without_earlier_years(columns: list[str]) -> list[str]:
    """In rows that have their own dates, `Cases 2022` beside `Cases 2023` is a comparison."""

    def subject_and_year(column: str) -> tuple[frozenset[str], str]:
        years = set(filter(YEAR.fullmatch, words(column)))
        return _subject(column) - _OF_A_PERIOD - years, max(years, default="now")

    dated = {column: subject_and_year(column) for column in columns}
    latest = dict(sorted(dated.values(), key=lambda pair: pair[1]))
    return [column for column, (subject, year) in dated.items() if year == latest[subject]]


def declares_cumulative(heading: str) -> bool | None:
    """In `Total cases (new)`, the brackets describe what stands in brackets in the cells."""
    outside = heading.partition("(")[0]
    if mentions(outside, lex.CUMULATIVE | lex.INCIDENT) or (
        mentions(outside, lex.TOTALS) and not mentions(heading, lex.CUMULATIVE)
    ):
        heading = outside
    if mentions(heading, lex.CUMULATIVE):
        return True
    return False if mentions(heading, lex.INCIDENT) else None


def labelled(label: str, measure: Measure) -> Measure:
    """A measure, for the rows in which a column such as `disease` or `status` has this label."""
    heading = f"{label} {measure.heading}"
    if measure.name is not None:
        name = label if measure.name == "cases" else f"{label} {measure.name}"
        return measure._replace(name=name)
    role = number_role(label)
    if role in (Role.TESTS, Role.POPULATION, Role.WEATHER) and len(words(label)) <= 2:
        return side_measures({label: role})[0]._replace(column=measure.column)
    is_plain = is_plain_count(label) and declares_cumulative(label) is None
    name = (is_plain and count_kind(label)) or label
    return Measure(measure.column, name, "rate" if is_rate(label) else measure.kind, heading)


def _subject(column: str) -> frozenset[str]:
    return frozenset(words(column)) - lex.INCIDENT - lex.FILLER
