"""Totals that stand among their parts."""

from collections import defaultdict

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.panel import Panel

_RECENT = 26
_TOLERANCE = 0.02


def totals_and_parts(panel: Panel) -> dict[int, Ints]:
    """For each count that has lately been the sum of its children, the rows that it comes down to."""
    positions = {place.id: index for index, place in enumerate(panel.locations)}
    children = defaultdict(list)
    for index, place in enumerate(panel.locations):
        if place.parent in positions and place.parent != place.id:
            children[positions[place.parent]].append(index)
    count, recent = len(panel.targets), np.nan_to_num(panel.values[:, -_RECENT:])
    parts = {}
    for (parent, places), target in (
        (item, each) for item in children.items() for each in range(count)
    ):
        total, rows = parent * count + target, np.array(places) * count + target
        mismatch = np.abs(recent[rows].sum(0) - recent[total]).sum()
        if panel.targets[target].kind == "count" and mismatch < _TOLERANCE * recent[total].sum():
            parts[total] = rows

    def leaves(row: int) -> list[int]:
        return [leaf for part in parts[row] for leaf in leaves(part)] if row in parts else [row]

    return {total: np.array(leaves(total)) for total in parts}
