"""Which of a grid's first rows name its columns, and the names that they give."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest

import numpy as np

from epivane.reading.formats.table import NUMBER, UNNAMED, is_blank, tidy
from epivane.reading.periods.spellings import part_number, stamp
from epivane.reading.words.headings import (
    Role,
    is_measure,
    is_plain_count,
    mentions,
    number_role,
    text_role,
)
from epivane.reading.words.labels import age_band, is_group, sex_of
from epivane.reading.words.lexicon import CUMULATIVE, INCIDENT

GROUPED = " / "
"""Joins the two rows of a heading such as a district above `cases` and `deaths`."""

CELLS_JUDGED = 40
Row = Sequence[str | None]


def texts(row: Row, width: int | None = None) -> list[str]:
    cells = [tidy(cell) if cell else "" for cell in row]
    return cells if width is None else [*cells, *[""] * width][:width]


def filled(row: Row) -> list[str]:
    return [cell for cell in texts(row[:CELLS_JUDGED]) if cell]


def is_datum(cell: str) -> bool:
    return bool(cell.isdecimal() or NUMBER.fullmatch(cell) or stamp(cell))


def heading_score(row: Row) -> float:
    """How much a row reads like the names of columns."""
    cells = filled(row)
    names = [cell for cell in cells if not is_datum(cell)]
    data = [cell for cell in cells if is_datum(cell)]
    known = sum({text_role(name), number_role(name)} != {Role.UNKNOWN} for name in names)
    score = sum(not is_blank(name) for name in names) + known
    return score + (len(data) if _are_periods(data) else -2 * len(data))


def continues_heading(row: Row, below: Row) -> bool:
    """Whether the lower row tells apart the columns that the upper one names alike."""
    upper, lower = texts(row[:CELLS_JUDGED]), texts(below[:CELLS_JUDGED])
    named = [cell for cell in lower if cell]
    pairs = [(over, under) for over, under in zip_longest(upper, lower, fillvalue="") if under]
    is_vague = len({over for over, _ in pairs}) < len(pairs) or any(
        not over for over, _ in pairs[1:]
    )
    data = list(filter(is_datum, named))
    are_names = not data or (not lower[0] and (_are_periods(data) or all(map(age_band, data))))
    return is_vague and are_names and not any(map(is_blank, named)) and len(set(named)) > 1


def is_record(top: Sequence[Row], at: int) -> bool:
    """Whether the likeliest header is in truth a row like those around it, such as a patient's."""
    row = texts(top[at][:CELLS_JUDGED])
    others = [
        texts(other[: len(row)], len(row)) for other in (*top[:at], *top[at + 1 :]) if filled(other)
    ]
    others = [other for other in others if other != row]
    data = [(n, cell) for n, cell in enumerate(row) if cell and is_datum(cell)]
    is_under = not row[0] and all(sex_of(cell) or is_group(cell) for cell in filled(row))
    if not others or is_under or _are_periods([cell for _, cell in data], at_least=3):
        return False

    def is_like_its_column(n: int, cell: str) -> bool:
        column = [other[n] for other in others if other[n]]
        return 2 * sum(_is_dated(text) == _is_dated(cell) for text in column) > len(column)

    if any(_is_dated(cell) and is_like_its_column(n, cell) for n, cell in data):
        return True
    recurring = sum(any(other[n] == cell for other in others) for n, cell in enumerate(row) if cell)
    has_rows_above = sum(any(map(_is_dated, filled(r))) and _is_full(r, row) for r in top[:at]) > 1
    return (recurring > 1 and 3 * recurring >= len(filled(row))) or has_rows_above


def column_names(rows: Sequence[Row], width: int) -> list[str]:
    """The last row's names, with those above them where needed to tell columns apart."""
    *upper, names = (texts(row, width) for row in rows)
    for height, above in enumerate(reversed(upper)):
        # Farther up, a row is likelier to be a title.
        if height < 2 or len({*names, ""}) <= sum(map(bool, names)):
            names = _under(above, names)
    seen = Counter[str]()
    for position, name in enumerate(names):
        name = name or UNNAMED.format(position + 1)
        seen[name] += 1
        names[position] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def _under(above: list[str], own: list[str]) -> list[str]:
    repeats = Counter(filter(None, own))
    above = _at_their_starts(above, own, repeats)
    has_groups = sum(map(bool, above)) > 1
    names, group = [], ""
    for name, over in zip(own, above, strict=True):
        group = over or group
        # The months of a year belong to it, even those that no other year has yet.
        period = name.partition(GROUPED)[0]
        if name and part_number(group, "year") and stamp(f"{group} {period}"):
            name = f"{group} {name}"
        elif group and has_groups and (repeats[name] > 1 or _needs(name, group)):
            name = f"{group}{GROUPED}{name}"
        names.append(name or (over if has_groups else ""))
    return names


def _needs(name: str, above: str) -> bool:
    """`M` says nothing without `Deaths` above it, and `Cases` misleads without `Cumulative`."""
    if mentions(above, CUMULATIVE) and is_plain_count(above):
        return is_measure(name) and not mentions(name, CUMULATIVE)
    parts = name.split(GROUPED)
    is_bare = all(len(part) == 1 or is_group(part) or is_plain_count(part) for part in parts)
    is_said = is_measure(above) or (mentions(above, INCIDENT) and is_plain_count(above))
    return bool(name) and is_bare and is_said and not is_measure(name)


def _at_their_starts(above: list[str], own: list[str], repeats: Counter[str]) -> list[str]:
    """A year that was typed above June, to look centred, heads all its months."""
    first = next((name for name in own if repeats[name] > 1), None)
    starts = [at for at, name in enumerate(own) if name == first]
    if not starts or any(above[at] for at in starts):
        return above
    moved = list(above)
    for start, end in pairwise([*starts, 2 * starts[-1] - starts[-2]]):
        if sum(map(bool, group := above[start:end])) != 1:
            return above
        moved[start:end] = sorted(group, reverse=True)
    return moved


def _is_dated(cell: str) -> bool:
    return not cell.isdecimal() and bool(stamp(cell))


def _is_full(row: Row, header: Row) -> bool:
    return len(filled(row)) >= max(len(filled(header)), 3)


def _are_periods(cells: list[str], at_least: int = 2) -> bool:
    """Dates may head columns; bare numbers only if they advance as weeks, years or days do."""
    if len(cells) < at_least:
        return False
    if not all(cell.isdecimal() and len(cell) < 9 for cell in cells):
        return len(set(cells)) > 1 and all(map(stamp, cells))
    steps = Counter(np.diff([int(cell) for cell in cells]).tolist())
    steps[31] += steps.pop(30, 0)
    step, times = steps.most_common(1)[0]
    real = all(stamp(cell) or part_number(cell, "week") for cell in cells)
    enough = len(cells) > 3 or len(cells[0]) > 3
    is_step = abs(step) == 1 or (abs(step) in (7, 31, 100) and not steps[-step])
    return real and enough and is_step and 2 * times >= len(cells) - 1
