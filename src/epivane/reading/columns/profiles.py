"""What a column's values are like, judged from a spread of its rows."""

import re
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from epivane.core.arrays import Floats, Ints
from epivane.reading.formats.table import UNNAMED, Table, combined, count_distinct, scattered
from epivane.reading.words.headings import (
    Role,
    mentions,
    names_disease,
    number_role,
    text_role,
    words,
)
from epivane.reading.words.labels import (
    is_disease_name,
    is_group,
    is_no_place,
    is_total_of_groups,
    sex_of,
)
from epivane.reading.words.lexicon import vocabulary

_ROWS_JUDGED = 2000
_spreads: WeakKeyDictionary[Table, dict[str, pl.Series]] = WeakKeyDictionary()
_kinds: WeakKeyDictionary[Table, dict[frozenset[str], int]] = WeakKeyDictionary()
_ALWAYS_COUNTS = (("cases",), ("casos",), ("value",))
_MADE = {
    "(location)": Role.PLACE,
    "(location name)": Role.PLACE,
    "(disease)": Role.CATEGORY,
    "(disease name)": Role.CATEGORY,
    "(group)": Role.STRATUM,
    "(age)": Role.STRATUM,
    "(sex)": Role.STRATUM,
}
"""Columns made from a wide table's headings, or from the names of sheets."""
_STREETS = vocabulary(
    "road rd street st avenue ave av lane drive flat apt apartment house plot block box calle "
    "carrera rua avenida rue jalan jl strasse close court way"
)


def role_of(table: Table, column: str) -> Role:
    """By its heading, unless that is silent or its values say otherwise."""
    if column in _MADE:
        return _MADE[column]
    if holds_numbers(table, column):
        if is_row_number(table, column):
            return Role.IDENTIFIER
        if words(column) == ("disease",) and variety(table, column) < 0.05:
            return Role.IDENTIFIER
        # `No` that numbers nothing is the number of something.
        is_count = words(column) in (("no",), ("nr",)) and variety(table, column) < 0.8
        return Role.UNKNOWN if is_count else number_role(column)
    role, sample = text_role(column), set(table.sample(column))
    is_lettered = all(len(text) == 1 for text in sample)  # N is likelier north than no.
    if (
        role is Role.PLACE
        and len(sample) > 1
        and not is_lettered
        and table.share(column, is_no_place) > 0.6
    ):
        return Role.OTHER
    if role in (Role.UNKNOWN, Role.OTHER) and len(sample) > 1:
        parts = [text for text in sample if not is_total_of_groups(text)]
        if len(parts) > 1 and sum(bool(is_group(t) or sex_of(t)) for t in parts) > 0.6 * len(parts):
            return Role.STRATUM
    is_silent = role is Role.UNKNOWN or (role is Role.OTHER and names_disease(column))
    if is_silent and table.share(column, is_disease_name) > 0.5:
        return Role.CATEGORY
    return role


def holds_numbers(table: Table, column: str) -> bool:
    return table.is_numeric(column) or (
        words(column) in _ALWAYS_COUNTS and table.share(column, str.isalpha) < 1
    )


def spread(table: Table, column: str) -> pl.Series:
    """The same rows for every column."""
    known, cells = _spreads.setdefault(table, {}), table.frame[column]
    if column not in known:
        known[column] = (
            cells.gather(scattered(_ROWS_JUDGED, len(cells)))
            if len(cells) > _ROWS_JUDGED
            else cells
        )
    return known[column]


def as_numbers(cells: pl.Series) -> Floats:
    """NaN for whatever is not written plainly."""
    if not cells.dtype.is_numeric():
        cells = cells.cast(pl.String).str.strip_chars()
    return cells.cast(pl.Float64, strict=False).to_numpy()


def some_numbers(table: Table, column: str) -> Floats:
    values = as_numbers(spread(table, column))
    return np.asarray(values[np.isfinite(values)])


def variety(table: Table, column: str) -> float:
    """Distinct cells as a share of the filled ones: 1 for an id, and near 0 for a sex."""
    cells = spread(table, column).drop_nulls()
    if 2 * cells.n_unique() > len(cells) and len(table) > _ROWS_JUDGED:
        cells = table.frame[column].head(100 * _ROWS_JUDGED).drop_nulls()
    return cells.n_unique() / max(len(cells), 1)


def is_row_number(table: Table, column: str) -> bool:
    """An unnamed first column, or one that counts the rows off."""
    if column == UNNAMED.format(1) or words(column)[:1] == ("unnamed",):
        return True
    return number_role(column) is Role.IDENTIFIER and len(table) > 2 and is_serial(table, column)


def is_serial(table: Table, column: str) -> bool:
    steps = np.diff(as_numbers(table.frame[column].head(200)))
    return len(steps) > 0 and bool(
        np.mean(np.abs(steps) == 1) > 0.9 and abs(np.sum(np.sign(steps))) > 0.8 * len(steps)
    )


def is_whole(table: Table, column: str) -> bool:
    values = some_numbers(table, column)
    return not (values % 1).any() and not (len(values) and np.mean(values < 0) > 0.05)


def is_flag(table: Table, column: str) -> bool:
    """Yes or no, as a form codes them."""
    return set(np.unique(some_numbers(table, column))) <= {0, 1, 2, 9, 97, 98, 99}


def is_tally(table: Table, column: str) -> bool:
    """Small counts, as beside a row's age and sex: 1 is the commonest, and 2 comes next."""
    values, uses = np.unique(some_numbers(table, column), return_counts=True)
    commonest = values[np.argsort(-uses, kind="stable")][:2]
    return len(values) > 2 and set(commonest) <= {0, 1, 2} and not is_flag(table, column)


def is_address(text: str) -> bool:
    """A house number beside words, or a way to reach someone. `Region 7` and `TH-10` are not."""
    if "@" in text or re.search(r"\d{3}[ -]\d{3,4}\b|[a-z] \+?\d{8}", text):
        return True
    has_number = any(map(str.isdigit, text))
    return has_number and len(words(text)) > 2 and mentions(text, _STREETS)


def is_free_text(table: Table, column: str) -> bool:
    """Whether a column holds addresses, or nearly never the same words twice."""
    if table.share(column, is_address) > 0.3:
        return True
    return len(table.sample(column)) >= 20 and variety(table, column) > 0.8


def codes_of(table: Table, columns: list[str]) -> Ints:
    """One code for each row, equal where all these columns are."""
    if not columns:
        return np.zeros(len(table), dtype=np.int32)
    return combined(*(table.labels(column).codes for column in columns))


def kinds_of_row(table: Table, columns: list[str]) -> int:
    """How many different rows some columns have."""
    known, key = _kinds.setdefault(table, {}), frozenset(columns)
    if key not in known:
        varied = [column for column in key if len(table.labels(column).texts) > 1]
        sizes = [len(table.labels(column).texts) for column in varied]
        known[key] = count_distinct(codes_of(table, varied)) if len(sizes) > 1 else max([1, *sizes])
    return known[key]
