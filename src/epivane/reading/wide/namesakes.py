"""Places whose names hold a word for a measurement, as Sunshine Coast and Test Valley do."""

from collections.abc import Iterable

from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.columns.roles import Pins, role_question
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.questions import HINT, STRONG
from epivane.reading.wide.compound import Heading
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, is_measure, number_role, words

_MISLEADING = (Role.WEATHER, Role.TESTS, Role.POPULATION, Role.IDENTIFIER)
_OF_MEASUREMENTS = (lex.WEATHER | lex.TESTS | lex.POPULATION | lex.IDENTIFIERS).union(
    lex.FILLER | lex.DERIVED | lex.INCIDENT | lex.CUMULATIVE | lex.TOTALS | lex.RESULTS,
    *lex.TIME_PARTS.values(),
    lex.vocabulary(
        "relative relativa speed velocidad hours days dias jours point air surface maximum minimum "
        "maxima minima media promedio moyenne deg degrees celsius fahrenheit inches "
        "mm cm km hpa kph mph hrs "
        "performed conducted realizadas realizados realises processed collected size lag row record"
    ),
)


def with_namesakes(
    table: Table, headings: dict[str, Heading], times: set[str], pins: Pins, log: Log
) -> dict[str, Heading]:
    """The headings of a table with a column for each place, and those that were passed over."""
    if any(measure for _, measure in headings.values()):
        return headings
    positions = [at for at, column in enumerate(table.columns) if column in headings]
    found = {}
    for at, column in enumerate(table.columns):
        role = pins.get(column, "place" if column in headings else None)
        if role is None and column not in times and _may_hold_cases(table, column):
            is_among = positions[0] < at < positions[-1]
            is_name = is_namesake(table, column, headings)
            if is_name or (is_among and len(words(column)) == 1):
                role = _decided(table, column, is_name and is_among, log)
        if role == "place" and (column in headings or table.is_numeric(column)):
            found[column] = Heading(column)
    return found or headings


def is_namesake(table: Table, column: str, places: Iterable[str]) -> bool:
    """`Sunshine Coast` may be one, but not `Sunshine hours`, nor `Rain Cairns` beside `Cairns`."""
    if not _may_hold_cases(table, column):
        return False
    rest = {word for word in words(column) if len(word) > 1 and word.isalpha()} - _OF_MEASUREMENTS
    return bool(rest) and not any(rest <= {*words(p)} <= {*words(column)} for p in places)


def _may_hold_cases(table: Table, column: str) -> bool:
    if number_role(column) not in _MISLEADING or is_measure(column) or not table.is_numeric(column):
        return False
    is_idle = profiles.is_row_number(table, column) or len(set(table.sample(column))) < 2
    return profiles.is_whole(table, column) and not is_idle


def _decided(table: Table, column: str, is_likely: bool, log: Log) -> str:
    question = role_question(table, column, ["place", "covariate"])
    question.choices["place"] = Message("role.one_place", "It holds the cases of one more place.")
    question.is_kept = False
    is_proper = all(word[0].isupper() for word in column.split() if len(word) > 3)
    question.favour("place", STRONG if is_likely and is_proper else HINT)
    return log.decide(question)
