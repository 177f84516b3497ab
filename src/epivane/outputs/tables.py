"""CSV files that are safe to open in a spreadsheet."""

from pathlib import Path
from typing import IO

import polars as pl

_FORMULA = r"^([=+\-@\t\r])"


def write_csv(frame: pl.DataFrame, destination: Path | IO[str] | IO[bytes]) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = pl.col(pl.String)
    # Excel reads a file as UTF-8 only if it is marked; plain ASCII is better off unmarked.
    accented = any(frame.select(text.str.contains(r"[^\x00-\x7f]").any()).to_numpy().ravel())
    frame.with_columns(text.str.replace(_FORMULA, "'${1}")).write_csv(
        destination, include_bom=accented and isinstance(destination, Path), float_scientific=False
    )
