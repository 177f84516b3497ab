"""Totals: rows for the places that contain others, and the series that each comes down to."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.panel import Panel
from epivane.core.places.sums import with_summed_rows
from epivane.core.places.tree import Location

WHOLE = "Total"
"""The name of all the places together, where the file has none for them."""

RECENT = 13
_TOLERANCE = 0.02


def with_totals(panel: Panel) -> Panel:
    """The panel that a forecast runs on: with a row for every place that the file names.

    The new rows come last and are marked `summed`. Places of a single level get none, and nor
    does a place that has lost parts to a selection.
    """
    tree = panel.tree
    roots = tree.children(None)
    parents = [place for place in tree if tree.children(place.id) and not place.partial]
    is_one_level = all(place.id not in tree.rows and [place] == roots for place in parents)
    return panel if is_one_level else with_whole(panel)


def with_whole(panel: Panel) -> Panel:
    """As `with_totals`, but places of a single level get their whole too."""
    if not any(panel.adds_up(target) for target in panel.targets):
        return panel
    if missing := [place for place in panel.tree.wider if not place.partial]:
        panel = with_summed_rows(panel, missing)
    if len(panel.tree.outermost_within(None)) == 1:
        return panel
    taken = {place.id for place in panel.tree}
    free = next(key for n in range(len(taken) + 1) if (key := WHOLE + " (all)" * n) not in taken)
    whole = Location(free, WHOLE)
    return with_summed_rows(_inside(panel, whole), [whole])


def whole_row(panel: Panel) -> int | None:
    """The position of the location that contains all the others, if there is one."""
    outermost = panel.tree.outermost_within(None)
    return outermost[0] if len(outermost) == 1 else None


def reported_rows(panel: Panel) -> Bools:
    """By location, whether a model forecasts it: all but the sums of other locations."""
    return np.array(list(map(_is_reported, panel.locations)))


def without_totals(panel: Panel) -> Panel:
    """What a model is given: no rows that epivane summed, and no breakdowns."""
    reported = reported_rows(panel)
    if panel.breakdowns:
        panel = replace(panel, breakdowns={})
    return panel if reported.all() else panel.take(np.flatnonzero(reported))


def totals_and_parts(panel: Panel, only_summed: bool = False) -> dict[int, Ints]:
    """For each total, the series that it comes down to.

    A row of the file is a total if it has lately been the sum of its parts. A part that has long
    stopped reporting no longer counts.
    """
    tree, parts = panel.tree, {}
    recent = panel.values[:, -RECENT:]
    is_active, recent = np.asarray(~np.isnan(recent).all(1)), np.nan_to_num(recent)
    for position in sorted(tree.rows_with_parts):
        place = panel.locations[position]
        for kind, target in enumerate(panel.targets):
            total = position * len(panel.targets) + kind
            rows = panel.parts_of(place.id, kind)
            if _is_reported(place):
                misfit = np.abs(recent[rows].sum(0) - recent[total]).sum()
                agrees = target.kind == "count" and misfit < _TOLERANCE * recent[total].sum()
                if only_summed or not agrees:
                    continue
            if is_active[total]:
                parts[total] = rows[is_active[rows]].tolist()

    def leaves(row: int) -> list[int]:
        return [leaf for part in parts[row] for leaf in leaves(part)] if row in parts else [row]

    return {total: np.array(leaves(total)) for total in parts}


def shares(panel: Panel, parts: Ints) -> Floats:
    """What each part's value is multiplied by in its total: 1, or for a rate its population's."""
    places, kinds = np.divmod(parts, len(panel.targets))
    if panel.targets[kinds[0]].kind == "count" or panel.population is None:
        return np.ones(len(parts), np.float32)
    people = panel.population[places, -1]
    return np.asarray(people / people.sum(), np.float32)


def _is_reported(place: Location) -> bool:
    return not place.summed or place.partial


def _inside(panel: Panel, whole: Location) -> Panel:
    def adopted(places: Sequence[Location]) -> tuple[Location, ...]:
        return tuple(replace(p, parent=whole.id) if p.parent is None else p for p in places)

    return replace(
        panel,
        locations=adopted(panel.locations),
        wider=(*adopted(panel.tree.wider), whole),
        breakdowns=panel.each_group(lambda group: _inside(group, whole)),
    )
