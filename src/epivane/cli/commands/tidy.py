"""`epivane tidy`."""

import io
import sys
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from epivane.cli.console import err, printable
from epivane.cli.flags import with_flags
from epivane.cli.questions import answering
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.spec.options.data import DataOptions

if TYPE_CHECKING:
    import polars as pl

    from epivane.core.panel import Panel

_LINES_A_TOPIC = 4


@with_flags([DataOptions])
def tidy(
    *files: Annotated[str, Parameter(required=True)],
    log: Path | None = None,
    **options: Any,
) -> None:
    """Print the table as understood, and on standard error how it was read.

    The table is CSV with the columns location, target, date and value. Its values are as
    reported; the log also lists the repairs that are made before a model sees them.

    Args:
        files: Files, URLs or public sources (see `epivane fetch`).
        log: Also write the whole log to this CSV file.
    """
    import polars as pl

    from epivane.api.reading import read
    from epivane.outputs.kit.table_files import write_csv
    from epivane.reading.panel.account import account
    from epivane.reading.panel.cleaning_log import cleaning_log

    if log is not None:
        _refuse_to_overwrite(log)
    data = DataOptions.of(options)
    panel = answering(lambda answers: read(list(files), **data.answering(answers).changed()))
    notes = cleaning_log(panel)
    _show(panel, notes)
    err.print(printable(account(panel)), style="bold")
    if log is not None:
        _write_log(notes, log)
    table = panel.to_frame()
    if (table["value"] % 1 == 0).all():
        table = table.cast({"value": pl.Int64})
    write_csv(table, sys.stdout.buffer)


def _write_log(notes: "pl.DataFrame", log: Path) -> None:
    from epivane.core.work.drafts import replacing
    from epivane.outputs.kit.table_files import write_csv

    write_csv(notes, lines := io.BytesIO())
    with replacing(log) as draft:
        draft.write_bytes(lines.getvalue() + _seal(lines.getvalue()))


def _seal(lines: bytes) -> bytes:
    """A last row, by which a log is known to be as it was written."""
    return b"checksum,,,,%08x,false\n" % zlib.crc32(lines)


def _refuse_to_overwrite(log: Path) -> None:
    if log.is_file():
        contents = log.read_bytes()
        lines = contents[: -len(_seal(b""))]
        if contents != lines + _seal(lines):
            raise SettingError(
                Message(
                    "log.foreign",
                    "{path} is not an earlier log, or was edited. Choose another --log.",
                    path=str(log),
                )
            )


def _show(panel: "Panel", notes: "pl.DataFrame") -> None:
    """The first lines of each topic. Warnings are counted apart, so that none is crowded out."""
    from epivane.reading.panel.cleaning_log import notes_in_brief

    brief = (note for note, _ in notes_in_brief(panel))
    said = {note.message: note.said for note in (*panel.notes, *brief)}
    for (topic, warning), lines in notes.group_by("topic", "warning", maintain_order=True):
        for _, *cell, message, _ in lines.head(_LINES_A_TOPIC).iter_rows():
            where = ", ".join(str(part) for part in cell if part is not None)
            text = printable(said.get(message, message))
            line = f"{topic}: {where}: {text}" if where else f"{topic}: {text}"
            err.print(printable(line), style="yellow" if warning else None)
        if (more := lines.height - _LINES_A_TOPIC) > 0:
            err.print(f"{topic}: and {more:,} more; --log FILE lists them all.", style="dim")
