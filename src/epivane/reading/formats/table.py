"""Table: named columns of cells, each of which can say where in its file it came from."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Ints, blocks
from epivane.core.errors import SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.places.names import Names, by_fold, cleaned, folded, split_names
from epivane.reading.log import Log
from epivane.reading.words.lexicon import MISSING
from epivane.spec.options.data import DecimalMark

ROW, COLUMN = "\0row", "\0column"
"""Hidden columns: the row's number in the file and, once unpivoted, the heading above the cell."""

UNNAMED = "(column {})"
NUMBER = re.compile(
    r"[-+−<]? ?(\d[\d.,'’٫٬ \xa0\u202f]*|\.\d+)([eE][-+]?\d+)? ?%?( ?\([-+]?[\d.,% ]+\))?"
)
_SAMPLE = 60
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Labels(NamedTuple):
    """A column's distinct texts, and for each row the position of its own. An empty cell is ''."""

    texts: list[str]
    codes: Ints

    def rows(self, test: Callable[[str], object]) -> Bools:
        passes: Bools = np.array([bool(test(text)) for text in self.texts], dtype=bool)
        return passes[self.codes]

    def filter(self, keep: Bools) -> "Labels":
        codes = self.codes[keep]
        rows, positions = distinct(codes)
        return Labels([self.texts[code] for code in codes[rows].tolist()], positions)


@dataclass(frozen=True, eq=False)
class Table:
    """Cells under their headings.

    Attributes:
        decimal: The decimal mark that the format or the separator makes likely.
        sheet: Its name within a workbook.
        member: The name of its file within a zip archive.
        titles: The lines that stood above the headings.
        logs: How a sheet or a file among several was parsed, to be adopted if it is chosen.
    """

    name: str
    frame: pl.DataFrame
    decimal: DecimalMark | None = None
    sheet: str | None = None
    member: str | None = None
    is_file: bool = True
    titles: tuple[str, ...] = ()
    logs: tuple[Log, ...] = ()
    _labels: dict[str, Labels] = field(default_factory=dict, init=False, repr=False)
    _samples: dict[str, list[str]] = field(default_factory=dict, init=False, repr=False)
    _numeric: dict[str, bool] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return self.frame.height

    @cached_property
    def columns(self) -> list[str]:
        return [name for name in self.frame.columns if not name.startswith("\0")]

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return by_fold(self.columns) | {column: column for column in self.columns}

    def with_frame(self, frame: pl.DataFrame) -> Self:
        return replace(self, frame=frame)

    def filter(self, keep: Bools) -> Self:
        if keep.all():
            return self
        kept = self.with_frame(self.frame.filter(keep))
        if len(kept):
            kept._labels.update({c: labels.filter(keep) for c, labels in self._labels.items()})
        return kept

    def find(self, name: str) -> str | None:
        """The column that a user means, whatever its case or spacing."""
        return self._by_name.get(name) or self._by_name.get(folded(name))

    def named(self, names: Names | None) -> list[str]:
        wanted = split_names(names, lambda name: self.find(name) is not None)
        for name in wanted:
            if self.find(name) is None:
                raise SettingError(
                    Message(
                        "column.unknown",
                        "{table}: Unknown column {name, quoted}.",
                        table=self.name,
                        name=name,
                        advice=suggestions(name, self.columns),
                    )
                )
        return list(dict.fromkeys(column for name in wanted if (column := self.find(name))))

    def cell(self, column: str, row: int) -> Message:
        """Where a cell is, and not what it holds."""
        if COLUMN in self.frame.columns and column in self.frame.columns[-3:-1]:
            column = self.frame[COLUMN][int(row)]
        return Message(
            "cell.place",
            "{table}, row {row, plain}, column {column, quoted}",
            table=self.name,
            row=self.frame[ROW][int(row)],
            column=column,
        )

    def text(self, column: str, row: int) -> str:
        return cleaned(str(self.frame[column][int(row)]))[:60]

    def labels(self, column: str) -> Labels:
        """Work on a column is done once for each distinct text, however many rows there are."""
        if column not in self._labels:
            self._labels[column] = _encode(self.frame[column])
        return self._labels[column]

    def sample(self, column: str) -> list[str]:
        """Some cells that hold something, from all over the column."""
        if column not in self._samples:
            filled = self.frame[column]
            filled = filled.drop_nulls() if filled.has_nulls() else filled
            if len(filled) > 2 * _SAMPLE:
                filled = filled.gather(scattered(_SAMPLE, len(filled)))
            cells = _as_text(filled).to_list()
            texts = [tidy(text) for text in cells if text]
            self._samples[column] = [t for t in texts if t.isdecimal() or not is_blank(t)]
        return self._samples[column]

    def share(self, column: str, test: Callable[[str], object]) -> float:
        sample = self.sample(column)
        passes = {text: bool(test(text)) for text in set(sample)}
        return sum(map(passes.__getitem__, sample)) / max(len(sample), 1)

    def is_numeric(self, column: str) -> bool:
        if column not in self._numeric:
            is_plain = (
                self.frame[column].dtype.is_numeric() or "".join(self.sample(column)).isdecimal()
            )
            self._numeric[column] = is_plain or self.share(column, NUMBER.fullmatch) > 0.5
        return self._numeric[column]


def tidy(text: str) -> str:
    """As `cleaned`, but quick for the numbers, dates and codes that most cells are."""
    return text if text.isascii() and text.isprintable() and " " not in text else cleaned(text)


def is_blank(text: str) -> bool:
    return not text or text.lower() in MISSING


def combined(*codes: Ints) -> Ints:
    """One code for each row, equal where all the given codes are. It sorts as they do."""
    joint: Ints = np.empty(len(codes[0]), dtype=np.int32)
    span = 1
    for column in codes:
        low, size = column.min(), int(column.max()) - int(column.min()) + 1
        if span * size > 2**62:
            joint, span = np.unique(joint, return_inverse=True)[1], len(joint)
        span *= size
        # In place, and in 32 bits while they suffice: fresh memory is what large files cost.
        joint = joint.astype(np.int32 if span < 2**31 else np.int64, copy=False)
        for block in blocks(len(joint)):
            own = column[block] - low
            joint[block] = own if span == size else joint[block] * size + own
    return joint


def distinct(codes: Ints) -> tuple[Ints, Ints]:
    """A row for each distinct code, in the codes' order, and each row's position among those."""
    if not (size := _dense_span(codes)):
        return np.unique(codes, return_index=True, return_inverse=True)[1:]
    rows = np.full(size, -1, dtype=np.int32)
    for block in reversed(list(blocks(len(codes)))):
        rows[codes[block][::-1]] = np.arange(*block.indices(len(codes)), dtype=np.int32)[::-1]
    used = rows >= 0
    if used.all():
        return rows, codes.astype(np.int32, copy=False)
    return rows[used], (np.cumsum(used, dtype=np.int32) - 1)[codes]


def rows_by_code(codes: Ints) -> list[Ints]:
    """The rows of each distinct code, in the codes' order."""
    # NumPy sorts small integers by radix, in linear time.
    small = (codes - codes.min()).astype(np.min_scalar_type(int(np.ptp(codes))))
    order = np.argsort(small, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(small[order])) + 1))


@lru_cache(maxsize=16)
def scattered(count: int, length: int) -> Ints:
    """So many rows from all over a table. Steps of the golden ratio fall in with no cycle."""
    return np.unique((np.arange(count) * _GOLDEN_RATIO % 1 * length).astype(np.int64))


def _dense_span(codes: Ints) -> int:
    """The length of an array that the codes can index, or 0 if sorting them is cheaper."""
    size = int(codes.max()) + 1
    return size if codes.min() >= 0 and size <= 4 * len(codes) + 10**5 else 0


def count_distinct(codes: Ints) -> int:
    if size := _dense_span(codes):
        used = np.zeros(size, dtype=bool)
        for block in blocks(len(codes)):
            used[codes[block]] = True
        return int(np.count_nonzero(used))
    # Most files are in order already.
    ordered = codes if (codes[1:] >= codes[:-1]).all() else np.sort(codes)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return cells
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    return cells.cast(pl.String)


def _may_be_local_midnights(moments: pl.Series) -> bool:
    """In UTC those keep one time of day, or two with summer time, which the dates then need."""
    times = moments.drop_nulls().head(1000).dt.time()
    return times.n_unique() <= 2 and bool((times.dt.hour() > 0).any())


def _in_order_met(categories: pl.Series) -> tuple[pl.Series, Ints]:
    """The texts and each row's position among them. Polars' own codes are in no fixed order."""
    met = categories.unique(maintain_order=True)
    own = met.to_physical().to_numpy()
    positions, codes = np.zeros(own.max() + 1, np.int32), np.empty(len(categories), np.int32)
    positions[own] = np.arange(len(own))
    for block in blocks(len(categories)):
        codes[block] = positions[categories[block].to_physical().to_numpy()]
    return met.cast(pl.String), codes


def _encode(cells: pl.Series) -> Labels:
    if isinstance(cells.dtype, pl.Datetime) and not _may_be_local_midnights(cells):
        cells = cells.dt.date()
    if (cells.dtype == pl.Date or cells.dtype.is_integer()) and not cells.has_nulls():
        is_date = cells.dtype == pl.Date
        numbers = (cells.to_physical() if is_date else cells.cast(pl.Int64)).to_numpy()
        # Days since 1970 are few enough to index an array as they are.
        is_small = is_date and _dense_span(numbers)
        rows, codes = distinct(numbers if is_small else numbers - numbers.min())
        return Labels(_as_text(cells.gather(rows)).to_list(), codes)
    if isinstance(cells.dtype, pl.Enum) and not cells.has_nulls():
        rows, codes = distinct(cells.to_physical().to_numpy())
        texts = cells.gather(rows)
    elif isinstance(cells.dtype, pl.Categorical) and not cells.has_nulls():
        texts, codes = _in_order_met(cells)
    else:
        cells = _as_text(cells).fill_null("")
        texts = cells.unique(maintain_order=True)
        codes = cells.cast(pl.Enum(texts)).to_physical().cast(pl.Int32).to_numpy()
    positions: dict[str, int] = {}
    merged = [positions.setdefault(tidy(text), len(positions)) for text in texts.to_list()]
    if len(positions) < len(merged):
        codes = np.array(merged, dtype=np.int32)[codes]
    return Labels(list(positions), codes)
