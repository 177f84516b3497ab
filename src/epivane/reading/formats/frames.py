"""Tables whose columns have types: Polars and pandas frames, and Parquet."""

from typing import Any

import numpy as np
import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.places.names import cleaned
from epivane.reading.formats import faults, limits
from epivane.reading.formats.headers import GROUPED
from epivane.reading.formats.table import ROW, UNNAMED, Table

_MANY_ROWS, _ROWS_JUDGED = 1_000_000, 10_000


def table_of(frame: Any) -> Table:
    """A Polars or pandas frame. Its rows are counted from 0, as those libraries count them."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    elif type(frame).__module__.startswith("pandas") and hasattr(frame, "reset_index"):
        frame = _from_pandas(frame)
    if not isinstance(frame, pl.DataFrame):
        raise InputError(
            Message(
                "source.wrong_type",
                "A {kind} cannot be read. Give a path, a URL, a public source's name, or a Polars "
                "or pandas frame.",
                kind=type(frame).__name__,
            )
        )
    return typed_table("the frame", frame, is_file=False)


def read_parquet(name: str, data: bytes) -> Table:
    try:
        rows = pl.scan_parquet(data)
        limits.check_rows(count := rows.select(pl.len()).collect().item(), name)
        return typed_table(name, _compact(rows) if count > _MANY_ROWS else rows.collect())
    except (pl.exceptions.PolarsError, OSError):
        raise faults.damaged(name, "Parquet") from None


def _compact(rows: pl.LazyFrame) -> pl.DataFrame:
    """Names that repeat take a quarter of the memory as categories."""
    texts = rows.select(pl.col(pl.String)).head(_ROWS_JUDGED).collect()
    repeated = [each.name for each in texts if 10 * each.n_unique() < len(each)]
    # Categories of their own are freed with the frame.
    rows = rows.cast({name: pl.Categorical(pl.Categories.random()) for name in repeated})
    # NumPy would copy a column that is in pieces; one at a time, the pieces' memory is used again.
    names = rows.collect_schema().names()
    columns = (rows.select(pl.nth(at)).collect().to_series() for at in range(len(names)))
    return pl.DataFrame([column.rechunk() for column in columns])


def typed_table(name: str, frame: pl.DataFrame, is_file: bool = True) -> Table:
    if frame.is_empty():
        raise faults.without_rows(name)
    names = [cleaned(column) or UNNAMED.format(n + 1) for n, column in enumerate(frame.columns)]
    if len(set(names)) == len(names):
        frame = frame.rename(dict(zip(frame.columns, names, strict=True)))
    rows = pl.int_range(int(is_file), int(is_file) + pl.len(), dtype=pl.UInt32).alias(ROW)
    return Table(name, frame.with_columns(rows), decimal=".", is_file=is_file)


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since `pl.from_pandas` needs PyArrow and refuses mixed cells."""
    if frame.ndim == 1:
        frame = frame.to_frame(frame.name or "value")
    names = set(frame.index.names)
    holds_data = names != {None} or frame.index.dtype.kind not in "iu"
    frame = frame.reset_index(drop=not holds_data or names <= set(frame.columns))
    if frame.columns.has_duplicates:
        raise InputError(Message("frame.same_names", "The frame has two columns of the same name."))
    return pl.DataFrame({_heading(name): _from_pandas_column(x) for name, x in frame.items()})


def _heading(name: object) -> str:
    """The levels of a MultiIndex are like the rows of a sheet's heading."""
    return GROUPED.join(filter(None, map(str, name if isinstance(name, tuple) else [name])))


def _from_pandas_column(cells: Any) -> pl.Series:
    if cells.dtype.kind == "M" and isinstance(cells.dtype, np.dtype):
        return pl.Series(cells.to_numpy().astype("datetime64[D]"))
    if cells.dtype.kind in "iuf":
        return pl.Series(cells.to_numpy(float, na_value=np.nan), nan_to_null=True)
    codes, labels = cells.factorize()
    return pl.Series([*map(str, labels), None], dtype=pl.String).gather(codes)
