"""CSV files that are safe to open in a spreadsheet, and Parquet files.

Python opens them, since Polars takes no path that is not UTF-8.
"""

from pathlib import Path
from typing import IO, TypeVar

import polars as pl

Frame = pl.DataFrame | pl.LazyFrame
F = TypeVar("F", pl.DataFrame, pl.LazyFrame)

_FORMULA = r"^([=+\-@\t\r])"


def write_csv(frame: Frame, destination: Path | IO[str] | IO[bytes]) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    lazy = frame.lazy()
    texts = lazy.select(pl.col(pl.String).unique().implode()).collect()
    is_risky = any(each[0].str.contains(_FORMULA).any() for each in texts)
    safe = lazy.with_columns(pl.col(pl.String).str.replace(_FORMULA, "'${1}")) if is_risky else lazy
    if isinstance(destination, Path):
        # Excel reads a file as UTF-8 only if it is marked; plain ASCII is better off unmarked.
        accented = any(each[0].str.contains(r"[^\x00-\x7f]").any() for each in texts)
        with destination.open("wb") as file:
            safe.sink_csv(file, include_bom=accented, float_scientific=False)
    else:
        safe.collect().write_csv(destination, float_scientific=False)


def write_table(frame: Frame, path: Path) -> None:
    """As Parquet, or as CSV without the digits that are noise, as the name ends."""
    if path.suffix == ".parquet":
        try:
            with path.open("wb") as file:
                frame.lazy().sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # Its name for a full disk, too.
            raise OSError(str(error).rpartition("IO error: ")[2]) from error
    else:
        write_csv(rounded(frame.lazy()), path)


def read_table(path: Path, schema: pl.Schema) -> pl.DataFrame:
    """These columns of a table from `write_table`."""
    content = path.read_bytes()
    if path.suffix == ".parquet":
        return pl.read_parquet(content, columns=schema.names()).cast(schema)
    frame = pl.read_csv(content, columns=schema.names(), schema_overrides=schema)
    return frame.with_columns(pl.col(pl.String).str.replace(f"^'{_FORMULA[1:]}", "${1}"))


def rounded(frame: F) -> F:
    """To four decimals, or four figures of a small number."""
    real = pl.col(pl.Float32, pl.Float64).cast(pl.Float64)
    return frame.with_columns(
        pl.when(real.abs() < 0.1).then(real.round_sig_figs(4)).otherwise(real.round(4))
    )
