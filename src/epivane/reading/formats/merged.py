"""A spreadsheet saves merged cells as one text above empty cells; a clerk writes a ditto."""

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.core.messages.message import Message
from epivane.reading.formats.table import Table, combined, count_distinct
from epivane.reading.log import Log
from epivane.reading.questions import STRONG, Question
from epivane.reading.words.headings import Role, mentions, number_role, text_role
from epivane.reading.words.labels import is_total
from epivane.reading.words.lexicon import COUNTRIES, vocabulary

_DITTOS = vocabulary("\" '' ,, ” 〃 -do- -Do- do. ditto Ditto idem Idem IDEM sda s.d.a 同上")
_COLUMNS_SEARCHED = 12


def with_names_carried_down(table: Table, log: Log) -> Table:
    """Below a country, though, an empty cell means the whole of it."""
    roles = {column: text_role(column) for column in table.columns}
    names = [column for column, role in roles.items() if role in (Role.PLACE, Role.CATEGORY)]
    names = [
        name for name in names if number_role(name) is Role.PLACE or not table.is_numeric(name)
    ]
    table = _without_dittos(table, names, log)
    countries = {column for column in names if mentions(column, COUNTRIES)}
    for at, column in enumerate(names):
        if (rows := _centred_rows(table, column)) is not None:
            if log.decide(_merged_question(column, True)) == "yes":
                table = table.with_frame(table.frame.with_columns(table.frame[column].gather(rows)))
            continue
        if (countries - {column} and roles[column] is Role.PLACE) or not has_gaps(table, column):
            continue
        inner, outer = names[at + 1 :], names[:at]
        is_block = is_merged(table, column) or any(
            _groups(table, column, c) or _groups_again(table, column, c) for c in inner
        )
        is_block = is_block and not any(_crosses(table, column, other) for other in outer)
        if log.decide(_merged_question(column, is_block)) == "yes":
            table = carried_down(table, column, log)
    return table


def _centred_rows(table: Table, column: str) -> Ints | None:
    """For each row, that of its name, if equal blocks each have one somewhere in the middle."""
    texts, codes = table.labels(column)
    if texts[codes[0]] or len(texts) < 3 or _recurs(table, column):
        return None
    named, (size, rest) = np.flatnonzero(~_empty(table, column)), divmod(len(table), len(texts) - 1)
    is_even = not rest and size > 2 and np.array_equal(named // size, np.arange(len(named)))
    return named.repeat(size) if is_even else None


def _without_dittos(table: Table, names: list[str], log: Log) -> Table:
    """Only columns of names are searched in full, since their labels are needed anyway."""
    for column in table.columns[:_COLUMNS_SEARCHED]:
        if not _DITTOS.isdisjoint(
            table.labels(column).texts if column in names else table.sample(column)
        ):
            table = carried_down(
                table, column, log, table.labels(column).rows(_DITTOS.__contains__)
            )
    return table


def _merged_question(column: str, is_block: bool) -> Question:
    question = Question(
        f"merged:{column}",
        Message(
            "merged.whether",
            "Does an empty cell of {column, quoted} repeat the name above it?",
            column=column,
        ),
        {
            "yes": Message("merged.yes", "Yes: the cells were merged."),
            "no": Message("merged.no", "No: such a row has no name there."),
        },
    )
    why = Message("merged.blocks", "Each name stands atop a block of rows.") if is_block else None
    question.favour("yes" if is_block else "no", STRONG, why)
    return question


def is_merged(table: Table, column: str, once: bool = True) -> bool:
    """Whether texts stand only atop blocks of rows. `once` requires that no text recurs."""
    if not has_gaps(table, column):
        return False
    empty = _empty(table, column)
    return bool(empty[-1] and empty.mean() >= 0.5 and not (once and _recurs(table, column)))


def is_written_once(table: Table, column: str) -> bool:
    """Whether many cells are empty, and no text comes twice."""
    is_gappy = has_gaps(table, column) and _empty(table, column).mean() > 0.2
    return bool(is_gappy and not _recurs(table, column))


def carried_down(table: Table, column: str, log: Log, gaps: Bools | None = None) -> Table:
    said = Message(
        "merged.carried",
        "Each {column, quoted} was carried down the empty cells below it.",
        column=column,
    )
    log.say("rows", said)
    above = _rows_above(_empty(table, column) if gaps is None else gaps)
    return table.with_frame(table.frame.with_columns(table.frame[column].gather(above)))


def _empty(table: Table, column: str) -> Bools:
    return table.labels(column).rows("".__eq__)


def has_gaps(table: Table, column: str) -> bool:
    """Whether a column starts with a text and has empty cells below it."""
    texts, codes = table.labels(column)
    return "" in texts and bool(texts[codes[0]])


def _recurs(table: Table, column: str) -> bool:
    return bool(np.count_nonzero(~_empty(table, column)) >= len(table.labels(column).texts))


def _groups(table: Table, column: str, inner: str) -> bool:
    """Whether a column names each group once, beside the first of its members in `inner`."""
    empty, member = _empty(table, column), ~_empty(table, inner)
    is_wider = np.count_nonzero(member & ~empty) < len(table.labels(inner).texts)
    return bool(is_wider and member[empty].any() and not _recurs(table, column))


def _groups_again(table: Table, column: str, inner: str) -> bool:
    """The same, period after period: each name stays with one member, and the rest follow it."""
    (_, groups), members, empty = table.labels(column), table.labels(inner), _empty(table, column)
    is_member = members.rows(lambda text: text and not is_total(text))
    named, unnamed = is_member & ~empty, is_member & empty
    if not named.any() or not unnamed.any() or not is_member[empty].all():
        return False
    above = groups[_rows_above(empty)]
    pairs = count_distinct(combined(groups[named], members.codes[named]))
    links = count_distinct(combined(above[is_member], members.codes[is_member]))
    has_one_first = pairs == count_distinct(groups[named]) > 1
    return has_one_first and links == count_distinct(members.codes[is_member])


def _rows_above(empty: Bools) -> Ints:
    return np.maximum.accumulate(np.where(empty, 0, np.arange(len(empty))))


def _crosses(table: Table, column: str, outer: str) -> bool:
    """An empty cell beside a new name in `outer` is that group's own row, such as its total."""
    return bool(np.diff(table.labels(outer).codes)[_empty(table, column)[1:]].any())
