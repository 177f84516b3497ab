"""What a file that is dropped on a project does to those that it has, and how that is undone."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.errors import EpivaneError
from epivane.core.panel import Panel
from epivane.reading.inspect import inspect_source
from epivane.reading.panel.overlaps import LARGEST_REVISION
from epivane.reading.words.labels import identity
from epivane.spec.run_spec import RunSpec
from epivane.web.projects import Draft, stored_as

Doubt = Literal["unrelated", "older", "partial", "gap", "noted"]
"""Why a person should look at the data before the next bulletin is made."""
Key = tuple[str, ...]

_WORTH_A_LOOK = ("names", "silent")
# A few of a list's cases are struck off from one export to the next.
_STRUCK_OFF = 0.01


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
    before = _likeliest(spec, published)
    if before is None or (after := _likeliest(spec, added)) is None:
        return None
    if _keys(before, after).keys().isdisjoint(_keys(after, before)):
        return "unrelated"
    if after.last_date < before.last_date:
        return "older"
    covered = _covered(spec, published, before, after)
    draft.spec = replace(spec, files=tuple(f for f in draft.spec.files if f not in covered))
    if covered:
        draft.state.replaced[stored_as(added[-1])] = list(map(stored_as, covered))
    return _doubt(before, after, after if covered == published else _likeliest(draft.spec))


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


def _covered(spec: RunSpec, published: list[str], before: Panel, after: Panel) -> list[str]:
    shared = _keys(before, after).keys() & _keys(after, before).keys()
    if after.calendar.start > before.calendar.start:
        return []
    if after.calendar.period is before.calendar.period:
        old, new = _sums(before, after, shared), _sums(after, before, shared)
        if np.abs(new - old).sum() > LARGEST_REVISION * max(old.sum(), new.sum()):
            return []
    if _has_all(after, before):
        return published
    parts = {file: _likeliest(spec, [file]) for file in published if published[1:]}
    return [file for file, part in parts.items() if part and not _lacking(after, part)]


def _lacking(after: Panel, before: Panel) -> set[Key]:
    return _keys(before, after).keys() - _keys(after, before).keys()


def _has_all(after: Panel, before: Panel) -> bool:
    """Whether a new export has every series, or else its cases under another name."""
    if not (lacking := _lacking(after, before)):
        return True
    lost, old = _sums(before, after, lacking), _sums(before, after)
    if lost.sum() <= _STRUCK_OFF * old.sum() and before.is_list:
        return True
    is_same = np.abs(old - _sums(after, before)) <= _STRUCK_OFF * lost
    return bool(2 * np.count_nonzero(is_same[lost > 0]) > np.count_nonzero(lost))


def _doubt(before: Panel, after: Panel, together: Panel | None) -> Doubt | None:
    if together is None:
        return None
    known = {note.message for note in before.notes}
    if any(n.topic in _WORTH_A_LOOK and n.message not in known for n in together.notes):
        return "noted"
    if not after.is_list and after.calendar.start > before.calendar.date(before.n_periods):
        return "gap"
    is_active = together.values[:, together.calendar.index(before.last_date)] >= 0
    active = {key for key, row in _keys(together, after).items() if is_active[row]}
    is_whole = after.calendar.start <= before.calendar.start
    return "partial" if is_whole and active - _keys(after, together).keys() else None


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


def _sums(panel: Panel, other: Panel, keys: set[Key] | None = None) -> Floats:
    """Of some series or all, in the periods that both panels have."""
    rows = [row for key, row in _keys(panel, other).items() if keys is None or key in keys]
    return np.asarray(np.nansum(panel.values[rows][:, np.isin(panel.dates, other.dates)], 0))


def _likeliest(spec: RunSpec, files: Sequence[str] | None = None) -> Panel | None:
    files = spec.files if files is None else files
    try:
        return inspect_source(list(files), spec.data, spec.recipe).likeliest if files else None
    except EpivaneError:
        return None
