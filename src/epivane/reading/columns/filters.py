"""`rename` and `where`: the user's own edits to a table."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.arrays import Bools
from epivane.core.errors import InputError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.places.names import cleaned, folded, listed
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.words.headings import Role, text_role
from epivane.reading.words.labels import is_disease_name
from epivane.spec.options.data import DataOptions
from epivane.spec.options.declaration import by_key


class Condition(NamedTuple):
    column: str
    operator: str
    values: tuple[str, ...]


def renamings(options: DataOptions) -> dict[str, str]:
    def refusal(text: str) -> Message:
        return Message("rename.malformed", "`rename` takes Old=New, not {text, quoted}.", text=text)

    return {old: str(new) for old, new in by_key(options.rename, refusal).items()}


def conditions(options: DataOptions) -> list[Condition]:
    if isinstance(options.where, Mapping):
        return [Condition(name, "=", tuple(listed(kept))) for name, kept in options.where.items()]
    found = []
    for text in listed(options.where):
        match = re.fullmatch(r"(.+?)(!=|==?|~)(.*)", text)
        if match is None:
            raise SettingError(
                Message(
                    "where.malformed",
                    "`where` takes column=value, column!=value or column~part, not {text, quoted}.",
                    text=text,
                )
            )
        found.append(
            Condition(match[1].strip(), match[2].replace("==", "="), (*match[3].split("|"),))
        )
    return found


def picks_series(wanted: list[Condition]) -> bool:
    """Whether they choose among diseases, places or groups, and not among times."""
    roles = {text_role(condition.column) for condition in wanted}
    return bool(roles) and roles <= {Role.CATEGORY, Role.PLACE, Role.STRATUM}


def renamed(table: Table, names: Mapping[str, str], used: set[str]) -> Table:
    """Rename headings and cells, whatever their case. The names that were found go into `used`."""
    if not names:
        return table
    olds = {folded(old): old for old in names}
    frame = table.frame
    for column in table.columns:
        if not isinstance(frame[column].dtype, pl.String | pl.Categorical | pl.Enum):
            continue
        cells = frame[column].cast(pl.String)
        found = {text: olds.get(folded(cleaned(text))) for text in cells.drop_nulls().unique()}
        if edits := {text: old for text, old in found.items() if old}:
            used.update(edits.values())
            frame = frame.with_columns(cells.replace({t: names[old] for t, old in edits.items()}))
    for column in table.columns:
        if (old := olds.get(folded(column))) and names[old] != column:
            if names[old] in frame.columns:
                raise SettingError(
                    Message(
                        "rename.taken",
                        "{name} already has a column called {column, quoted}.",
                        name=table.name,
                        column=names[old],
                    )
                )
            used.add(old)
            frame = frame.rename({column: names[old]})
    return table.with_frame(frame)


def filtered(table: Table, wanted: list[Condition], log: Log) -> Table:
    if not wanted:
        return table
    keep = np.logical_and.reduce([_matches(table, condition, log) for condition in wanted])
    log.say(
        "rows",
        Message(
            "where.kept",
            "{name}: `where` kept {kept} of {count} rows.",
            name=table.name,
            kept=int(keep.sum()),
            count=len(table),
        ),
    )
    return table.filter(keep)


def no_rows_left(tables: list[Table], wanted: list[Condition]) -> InputError:
    for column, operator, values in wanted:
        present = [text for table in tables for text in table.labels(*table.named([column])).texts]
        if operator != "!=" and not any(_accepts(text, operator, values) for text in present):
            return InputError(
                Message(
                    "where.unknown",
                    "`where` leaves no rows: {column, quoted} has no {value, quoted}.",
                    column=column,
                    value=values[0],
                    advice=suggestions(values[0], present),
                )
            )
    return InputError(Message("where.nothing", "No row meets every condition of `where`."))


def _accepts(text: str, operator: str, values: tuple[str, ...]) -> bool:
    if operator == "~":
        return any(folded(value) in folded(text) for value in values)
    return any(folded(value) == folded(text) for value in values) == (operator == "=")


def _matches(table: Table, condition: Condition, log: Log) -> Bools:
    name, operator, values = condition
    (column,) = table.named([name])
    labels = table.labels(column)
    if operator == "~":
        matched = [text for text in labels.texts if _accepts(text, operator, values)]
        # Any other text might be a remark about a patient.
        shown = [text for text in matched if is_disease_name(text)]
        log.say(
            "rows",
            Message(
                "where.matches",
                "{name}: the condition on {column, quoted} matches "
                "{count, plural, one {# label} other {# labels}}"
                "{shown, plural, =0 {} other {, among them {labels, quoted}}}.",
                name=table.name,
                column=column,
                count=len(matched),
                shown=len(shown),
                labels=shown,
            ),
        )
    elif lacking := [v for v in values if folded(v) not in set(map(folded, labels.texts))]:
        is_public = text_role(column) in (Role.PLACE, Role.CATEGORY)
        log.warn(
            "rows",
            Message(
                "where.lacking",
                "{name}: column {column, quoted} has no "
                "{is_public, select, true {{values, quoted}} other {such value}}.",
                is_public=is_public,
                name=table.name,
                column=column,
                values=lacking if is_public else [],
            ),
        )
    return labels.rows(lambda text: _accepts(text, operator, values))
