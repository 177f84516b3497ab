"""Signs that the rows of a table are people."""

from epivane.reading.columns.profiles import (
    is_free_text,
    is_row_number,
    kinds_of_row,
    some_numbers,
    variety,
)
from epivane.reading.formats.table import COLUMN, Table
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, mentions, words

_RECORDS = lex.vocabulary(
    "case caso cas patient paciente person record registro notific notification epid mrn "
    "consecutive consecutivo folio line sample specimen"
)
_BARE = lex.vocabulary("id uid uuid unique identifier serial no number num code")


def signs_of_people(table: Table, roles: dict[str, Role], when: TimeColumns) -> list[str]:
    """A column for each sign. One is common in tables too; two make a list of people."""
    if COLUMN in table.frame.columns:
        return []
    having = {role: [column for column in roles if roles[column] is role] for role in Role}
    personal = [
        column
        for column in table.columns
        if mentions(column, lex.PERSONS) and roles.get(column) not in (Role.COUNT, Role.DERIVED)
    ]
    private = [column for column in having[Role.PRIVATE] if not mentions(column, lex.REMARKS)]
    ages = [c for c in having[Role.STRATUM] if mentions(c, lex.AGES) and table.is_numeric(c)]
    ids = [c for c in record_ids(table, roles) if not is_row_number(table, c) or _names_record(c)]
    signs = [*personal[:2], *private[:2], *having[Role.STRATUM][:1], *ages[:1], *ids[:1]]
    results = [column for column in having[Role.STATUS] if mentions(column, lex.RESULTS)]
    unknown = (c for c in having[Role.UNKNOWN] if not table.is_numeric(c))
    is_dated_often = kinds_of_row(table, when.used) > 4
    signs += [c for c in unknown if is_dated_often and _holds_details(table, c)][:2]
    signs += [c for c in having[Role.COUNT][:3] if _are_ones(table, c)][:1]
    if when.reported and not personal:
        signs.append(when.reported)
    return [*signs, *results[:1], *(column for column in ids[:1] if _names_record(column))]


def record_ids(table: Table, roles: dict[str, Role]) -> list[str]:
    """The columns that identify a row's case, those that say so first."""
    ids = [
        column
        for column, role in roles.items()
        if role is Role.IDENTIFIER
        and (_names_record(column) or set(words(column)) <= _BARE)
        and variety(table, column) > (0.3 if _names_record(column) else 0.6)
    ]
    return sorted(ids, key=lambda c: (not _names_record(c), mentions(c, lex.SAMPLES)))


def _holds_details(table: Table, column: str) -> bool:
    """Names, addresses or ids, under a heading that does not say so."""
    return is_free_text(table, column) or (len(table) > 5 and variety(table, column) == 1)


def _are_ones(table: Table, column: str) -> bool:
    values = some_numbers(table, column)
    return len(values) > 20 and bool((values == 1).mean() > 0.97)


def _names_record(column: str) -> bool:
    return mentions(column, _RECORDS)
