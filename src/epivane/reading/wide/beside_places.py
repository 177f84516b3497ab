"""In a table with a column for each place, the headings that mislead.

Sunshine Coast and Death Valley are places, whereas `Reports received` is none.
"""

import re
from collections.abc import Iterable

import numpy as np

from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.columns.roles import Pins, role_question
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.questions import HINT, STRONG
from epivane.reading.wide.compound import Heading
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_disease_word,
    is_measure,
    mentions,
    number_role,
    words,
)
from epivane.reading.words.labels import is_total

_MISLEADING = (Role.WEATHER, Role.TESTS, Role.POPULATION, Role.IDENTIFIER)
_OF_MEASUREMENTS = (lex.WEATHER | lex.TESTS | lex.POPULATION | lex.IDENTIFIERS).union(
    lex.FILLER | lex.DERIVED | lex.INCIDENT | lex.CUMULATIVE | lex.TOTALS | lex.RESULTS,
    lex.SOME_CASES | lex.GENERIC | lex.SERVICES,
    *lex.TIME_PARTS.values(),
    *lex.COUNTS.values(),
    lex.vocabulary(
        "relative relativa speed velocidad hours days dias jours point air surface maximum minimum "
        "maxima minima media promedio moyenne deg degrees celsius fahrenheit inches mm cm km hpa "
        "kph mph hrs performed conducted realizadas realizados realises processed collected size "
        "lag row record"
    ),
)
_NEVER_PLACES = lex.SERVICES | lex.vocabulary(
    "reports rapports reportes informes nets bednets mosquitoes mosquitos larvae breteau ovitraps "
    "ovitrampas aqi trends searches holiday holidays level days"
)
_IN_NAMES = lex.PLACES | lex.vocabulary(
    "north south east west central nord sud est ouest norte sur sul este oeste leste urban rural "
    "urbain urbano island islands other others unknown"
)
_DISEASES_AND_PLACES = lex.vocabulary("sari ili ari ira marburg ebola lassa lyme zika chagas")


def places_only(
    table: Table, headings: dict[str, Heading], times: set[str], pins: Pins, log: Log
) -> dict[str, Heading]:
    """The headings with the places that were passed over, and without what is no place."""
    if any(measure for _, measure in headings.values()):
        return headings
    positions = [at for at, column in enumerate(table.columns) if column in headings]
    are_proper = 2 * sum(map(_is_proper, headings)) > len(headings)
    found = {}
    for at, column in enumerate(table.columns):
        if column in headings:
            weight = -_doubt(table, column, are_proper) if len(headings) > 2 else 0
        else:
            is_among = positions[0] < at < positions[-1]
            weight = 0 if column in times else _claim(table, column, headings, is_among)
        role = pins.get(column) or (_decided(table, column, weight, log) if weight else None)
        if (role is None and column in headings) or (role == "place" and table.is_numeric(column)):
            found[column] = Heading(column)
    return found or headings


def is_namesake(table: Table, column: str, places: Iterable[str]) -> bool:
    """`Sunshine Coast` may be one, but not `Sunshine hours`, nor `Rain Cairns` beside `Cairns`."""
    if not _may_hold_cases(table, column) or not _is_proper(column):
        return False
    rest = _unexplained(column)
    return bool(rest) and not any(rest <= {*words(p)} <= {*words(column)} for p in places)


def may_name_a_place(heading: str) -> bool:
    """Of one that seems to say what is counted: `Death Valley` and `Marburg` may, `ILI` not."""
    if mentions(heading, lex.FACILITIES) and not count_kind(heading):  # `Fever Hospital`.
        return True
    diseases = set(filter(is_disease_word, words(heading)))
    is_name = _is_proper(heading) and not heading.isupper() and bool(_unexplained(heading))
    return is_name and diseases <= _DISEASES_AND_PLACES


def _claim(table: Table, column: str, places: Iterable[str], is_among: bool) -> float:
    """The evidence that a column which was passed over is a place."""
    if not _may_hold_cases(table, column):
        return 0
    if number_role(column) is Role.POPULATION and _jumps_about(table, column):
        return STRONG
    if is_namesake(table, column, places):
        return STRONG if is_among else HINT
    return -HINT if is_among and len(words(column)) == 1 else 0


def _doubt(table: Table, column: str, are_proper: bool) -> float:
    """The evidence that a column among the places is none."""
    if is_total(column):
        return 0
    is_phrase = are_proper and not (_is_proper(column) or mentions(column, _IN_NAMES))
    is_phrase &= " " in column
    if mentions(column, _NEVER_PLACES):
        return STRONG if is_phrase or not _unexplained(column) - _NEVER_PLACES else HINT
    cells = profiles.some_numbers(table, column)
    is_fixed = len(cells) > 12 and cells.min() == cells.max() > 1
    return HINT * (is_phrase or (is_fixed and are_proper))


def _is_proper(heading: str) -> bool:
    """Whether it begins and ends as a name does: `Castello sopra Lecco`, `Kisumu east`."""
    said = re.sub(r"\(.*\)", "", heading).split() or [heading]
    ends_well = not said[-1].islower() or len(said[-1]) <= 3 or mentions(said[-1], _IN_NAMES)
    return ends_well and not said[0].islower()


def _unexplained(heading: str) -> set[str]:
    return {word for word in words(heading) if len(word) > 1 and word.isalpha()} - _OF_MEASUREMENTS


def _may_hold_cases(table: Table, column: str) -> bool:
    if number_role(column) not in _MISLEADING or is_measure(column) or not table.is_numeric(column):
        return False
    is_idle = profiles.is_row_number(table, column) or len(set(table.sample(column))) < 2
    return profiles.is_whole(table, column) and not is_idle


def _jumps_about(table: Table, column: str) -> bool:
    """A population hardly moves from one period to the next."""
    values = profiles.as_numbers(table.frame[column].head(200))
    return bool(np.mean(np.abs(np.diff(values)) > 0.05 * values[1:]) > 0.3 or (values == 0).any())


def _decided(table: Table, column: str, weight: float, log: Log) -> str:
    question = role_question(table, column, ["place", "covariate"])
    question.choices["place"] = Message("role.one_place", "It holds the cases of one more place.")
    question.is_kept = False
    question.favour("place", weight)
    return log.decide(question)
