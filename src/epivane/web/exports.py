"""What a file that is dropped on a project does to those that it has, and how that is undone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.errors import EpivaneError
from epivane.core.panel import Panel
from epivane.reading.inspect import Inspection, inspect_source
from epivane.reading.merging.overlaps import disagreement
from epivane.reading.words.labels import identity
from epivane.spec.run_spec import RunSpec
from epivane.web.projects import Draft, stored_as

Doubt = Literal["unrelated", "older", "partial", "renamed", "gap", "noted"]
"""Why a person should look at the data before the next bulletin is made."""
Key = tuple[str, ...]

_WORTH_A_LOOK = ("names", "silent")
# A few of a list's cases are struck off from one export to the next.
_STRUCK_OFF = 0.01
# Each is tried by reading all the others.
_MOST_TRIED = 12


def add(draft: Draft, new: Sequence[Path]) -> Doubt | None:
    """A new export stands in for each published file that it covers, and follows the others.

    Until a bulletin is made, a file dropped again under the same name replaces the first.
    """
    names = {path.name for path in new}
    for file in draft.spec.files:
        if Path(file).name in names and stored_as(file) not in draft.state.published:
            remove(draft, stored_as(file))
    spec = draft.spec
    published = [file for file in spec.files if stored_as(file) in draft.state.published]
    added = [*(file for file in spec.files if file not in published), *map(str, new)]
    draft.spec = replace(spec, files=(*published, *added))
    earlier, after = _inspected(spec, published), _likeliest(spec, added)
    if earlier is None or (before := earlier.likeliest) is None or after is None:
        return None
    has_sources = any(each.key == "overlap" and each.value != "last" for each in earlier.decisions)
    if not has_sources and _stands_in(after, before):
        covered, together = published, after
    elif (found := _likeliest(spec, draft.spec.files)) is None:
        return None
    else:
        covered, together = _idle(draft.spec, published, after, found), found
    draft.spec = replace(spec, files=tuple(f for f in draft.spec.files if f not in covered))
    if covered:
        draft.state.replaced[stored_as(added[-1])] = list(map(stored_as, covered))
    return _doubt(before, after, together)


def remove(draft: Draft, unwanted: str) -> None:
    """The files that it stood in for come back."""
    files, state = [], draft.state
    for file in draft.spec.files:
        if stored_as(file) != unwanted:
            files.append(file)
        elif back := state.replaced.pop(unwanted, []):
            files = [*(str(Path(file).parents[1] / name) for name in back), *files]
            state.published += [name for name in back if name not in state.published]
    draft.spec = replace(draft.spec, files=tuple(files))


def _stands_in(after: Panel, before: Panel) -> bool:
    """Whether an export has the same numbers for all periods and series, under whatever name."""
    if after.calendar.start > before.calendar.start or after.last_date < before.last_date:
        return False
    had, has = _keys(before, after), _keys(after, before)
    shared = [key for key in had if key in has]
    all_old, all_new = _in_both(before, after), _in_both(after, before)
    old, new = all_old[[had[key] for key in shared]], all_new[[has[key] for key in shared]]
    if not shared or (old.size and disagreement(old, new, old + new >= 0, before.is_list)):
        return False
    if len(shared) == len(had):
        return True
    old_total, new_total = np.nansum(all_old, 0), np.nansum(all_new, 0)
    lost = old_total - np.nansum(old, 0)
    if lost.sum() <= _STRUCK_OFF * old_total.sum() and before.is_list:
        return True
    is_same = np.abs(old_total - new_total) <= _STRUCK_OFF * lost
    return bool(2 * np.count_nonzero(is_same[lost > 0]) > np.count_nonzero(lost))


def _idle(spec: RunSpec, published: list[str], after: Panel, together: Panel) -> list[str]:
    """After a whole export, the files without which the data is the same."""
    if after.calendar.start > together.calendar.start:
        return []
    idle: list[str] = []
    for file in published[-_MOST_TRIED:]:
        rest = _likeliest(spec, [each for each in spec.files if each not in (*idle, file)])
        if rest is None or rest.keys != together.keys:
            continue
        if np.array_equal(rest.values, together.values, equal_nan=True):
            idle.append(file)
    return idle


def _doubt(before: Panel, after: Panel, together: Panel) -> Doubt | None:
    had, has = _keys(before, together), _keys(together, before)
    is_new = has.keys() - had.keys()
    if is_new and _keys(before, after).keys().isdisjoint(_keys(after, before)):
        return "unrelated"
    if after.last_date < before.last_date:
        return "older"
    adds_no_period = together.last_date == before.last_date
    topics = (*_WORTH_A_LOOK, "partial") if adds_no_period else _WORTH_A_LOOK
    known = {note.message for note in before.notes}
    if any(n.topic in topics and n.warning and n.message not in known for n in together.notes):
        return "noted"
    if not after.is_list and after.calendar.start > before.calendar.date(before.n_periods):
        return "gap"
    was_active = {key for key, row in had.items() if before.values[row, -1] >= 0}
    lapsed = {key for key in was_active if key in has and np.isnan(together.values[has[key], -1])}
    lapsed -= _keys(after, together).keys()
    if lapsed and is_new:
        return "renamed"
    return "partial" if lapsed and after.calendar.start <= before.calendar.start else None


def _keys(panel: Panel, other: Panel) -> dict[Key, int]:
    """The row of each series. A lone disease is named only beside a file that names its own."""
    is_plain = any(target.name == "cases" and not target.disease for target in other.targets)
    names = [
        target.name
        if is_plain or not target.disease
        else f"{target.disease} {target.name}".removesuffix(" cases")
        for target in panel.targets
    ]
    keys = ((identity(place.id), identity(name)) for place in panel.locations for name in names)
    return {key: row for row, key in enumerate(keys)}


def _in_both(panel: Panel, other: Panel) -> Floats:
    """Its values in the periods that the other has too."""
    is_alike = panel.calendar.period is other.calendar.period
    return panel.values[:, np.isin(panel.dates, other.dates) & is_alike]


def _inspected(spec: RunSpec, files: Sequence[str]) -> Inspection | None:
    try:
        return inspect_source(list(files), spec.data, spec.recipe) if files else None
    except EpivaneError:
        return None


def _likeliest(spec: RunSpec, files: Sequence[str]) -> Panel | None:
    return found.likeliest if (found := _inspected(spec, files)) else None
