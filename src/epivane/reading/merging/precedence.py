"""Which of several files is the later, and so replaces the others where they overlap."""

import re
from collections.abc import Sequence
from itertools import combinations

from epivane.core.messages.message import Message
from epivane.core.places.names import plain
from epivane.reading.columns.records import TARGETS, Records
from epivane.reading.log import Log
from epivane.reading.questions import Question

_LATER = re.compile(r"corr[ei]|final|definiti|revis|updat|actualiz|atualiz|\(\d+\)")
_EARLIER = re.compile(r"provis|prelim|draft")
_BUSY, _FORTNIGHT = 20, 14


def in_order_of_precedence(tables: Sequence[Records], log: Log) -> list[Records]:
    """By how far each file reaches, with a correction straight after the file that it corrects."""
    if len(tables) < 2:
        return list(tables)
    tables = as_sent(tables)
    reach = {table: _reach(table) for table in tables}
    ordered = sorted(tables, key=reach.__getitem__)
    inside = {
        table: reach[earlier]
        for earlier, table in combinations(tables, 2)
        if _lies_within(table, earlier)
    }
    if not inside:
        return ordered
    question = Question(
        "corrections",
        Message(
            "corrections.asks",
            "The periods of {names, some} lie within another file's. Which is right where they "
            "differ?",
            names=[table.name for table in inside],
        ),
        {
            "short": Message("corrections.short", "The short file: it is a correction."),
            "long": Message("corrections.long", "The long file: it was exported later."),
        },
    )
    if log.decide(question) == "long":
        return ordered
    return sorted(tables, key=lambda table: inside.get(table, reach[table]))


def as_sent(tables: Sequence[Records]) -> Sequence[Records]:
    """As given, unless that is by name, as a pattern's are, and so says nothing."""
    names = [table.name for table in tables]
    return sorted(tables, key=_lateness) if names == sorted(names) else tables


def _lies_within(table: Records, other: Records) -> bool:
    if table.is_list or not other.first_day < table.first_day <= table.last_day < other.last_day:
        return False
    own, theirs = ({readings.name for readings in each.readings} for each in (table, other))
    return not own.isdisjoint(theirs) and not set(table.places).isdisjoint(other.places)


def _lateness(table: Records) -> int:
    name = plain(table.name)
    return bool(_LATER.search(name)) - bool(_EARLIER.search(name))


def _reach(table: Records) -> int:
    """Its last day, but for a form's zeros in the weeks still to come."""
    first = next((each for each in table.readings if each.kind in TARGETS), None)
    if table.is_list or first is None or not (is_counted := first.values > 0).any():
        return table.last_day
    last = int(first.days[is_counted].max())
    is_sudden = first.values[is_counted & (first.days == last)].sum() >= _BUSY
    return last if is_sudden and int(first.days.max()) - last >= _FORTNIGHT else table.last_day
