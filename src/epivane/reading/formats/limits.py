"""Limits on input, far above real use. Past one comes a refusal, before memory is taken."""

from epivane.core.errors import InputError
from epivane.core.messages.message import Message

MAX_BYTES = 2 * 10**9
"""Of a file or a download, and of what a compressed file unpacks to."""
MAX_ROWS = 100_000_000
MAX_SERIES = 1_000_000
MAX_CELLS = 250_000_000


def check_size(size: int, name: str, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        raise InputError(
            Message(
                "limit.size",
                "{unpacked, select, true {{name}, unpacked, is} other {{name} is}} over the limit "
                "of {limit} GB.",
                name=name,
                unpacked=unpacked,
                limit=MAX_BYTES / 1e9,
                advice=Message("limit.split", "Split it, or save only the columns that you need."),
            )
        )


def check_rows(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            Message(
                "limit.rows",
                "{name} has {rows} rows, and the limit is {limit}.",
                name=name,
                rows=rows,
                limit=MAX_ROWS,
            )
        )


def check_grid(series: int, periods: int) -> None:
    if series > MAX_SERIES or series * periods > MAX_CELLS:
        raise InputError(
            Message(
                "limit.grid",
                "The data has {series} series of {periods} periods, and the limits are "
                "{most_series} series and {most_values} values.",
                series=series,
                periods=periods,
                most_series=MAX_SERIES,
                most_values=MAX_CELLS,
                advice=Message(
                    "limit.narrow", "Keep fewer rows with `where`, or read a wider `level`."
                ),
            )
        )
