"""The arithmetic of totals: values, populations and every earlier version, summed over parts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from epivane.core.arrays import Floats, Ints, blocks
from epivane.core.panel import Panel
from epivane.core.places.tree import Location
from epivane.core.revisions import Revisions


def with_summed_rows(panel: Panel, places: Sequence[Location]) -> Panel:
    """With rows for some of the wider places: the sum of the parts that reported.

    A rate is their mean, weighted by population; without one it is missing.
    """
    kinds = range(len(panel.targets))
    parts = [panel.parts_of(place.id, kind) for place in places for kind in kinds]
    is_rate = np.tile([target.kind == "rate" for target in panel.targets], len(places))
    weights = _weights(panel)
    amounts, weighed = np.zeros((2, len(parts), panel.n_periods))
    for total, every in enumerate(parts):
        for rows in (every[block] for block in blocks(len(every), panel.n_periods)):
            values, own = panel.values[rows], weights[rows]
            seen = ~np.isnan(values)
            amounts[total] += (values * own).sum(0, where=seen)
            weighed[total] += (seen * own).sum(0)
    blank = np.full((len(places), 1), np.nan)

    def longer(rows: Floats) -> Floats:
        return np.vstack([rows, np.broadcast_to(blank, (len(blank), rows.shape[1]))])

    population, opening, opened_on = panel.population, panel.opening, panel.opened_on
    if population is not None:
        people = [population[panel.tree.outermost_within(place.id)].sum(0) for place in places]
        population = np.vstack([population, *people])
    if opening is not None:
        opening = np.append(opening, [opening[rows].sum() for rows in parts])
    if opened_on is not None:
        opened_on = np.append(opened_on, np.full(len(parts), "NaT", opened_on.dtype))
    filled = panel.filled
    if filled is not None:
        filled = np.vstack([filled, *(filled[rows].all(0) for rows in parts)])
    return replace(
        panel,
        filled=filled,
        locations=(*panel.locations, *(replace(place, summed=True) for place in places)),
        wider=tuple(place for place in panel.tree.wider if place not in places),
        values=np.vstack([panel.values, _values(amounts, weighed, is_rate[:, None])]),
        covariates={name: longer(x) for name, x in panel.covariates.items()},
        future_covariates={name: longer(x) for name, x in panel.future_covariates.items()},
        population=population,
        opening=opening,
        opened_on=opened_on,
        revisions=panel.revisions
        and _revisions(panel, panel.revisions, parts, weights, amounts, weighed, is_rate),
        breakdowns=panel.each_group(lambda group: with_summed_rows(group, places)),
    )


def _weights(panel: Panel) -> Floats:
    """By series and period; NaN for what cannot be added up."""
    if all(target.kind == "count" for target in panel.targets):
        return np.broadcast_to(1.0, panel.values.shape)
    weights = np.ones(panel.cube.shape)
    for kind, target in enumerate(panel.targets):
        if target.kind == "rate":
            weights[:, kind] = panel.population if panel.adds_up(target) else np.nan
    return weights.reshape(panel.values.shape)


def _values(amounts: Floats, weighed: Floats, is_rate: np.ndarray) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(weighed > 1e-6, np.where(is_rate, amounts / weighed, amounts), np.nan)


def _revisions(
    panel: Panel,
    revisions: Revisions,
    parts: Sequence[Ints],
    weights: Floats,
    amounts: Floats,
    weighed: Floats,
    is_rate: np.ndarray,
) -> Revisions:
    """A total's earlier value is its latest, less every change that its parts have had since."""
    before, after = revisions.previous, revisions.following(panel.values)
    weight = weights[revisions.series, revisions.period]
    changes = pl.DataFrame(
        {
            "part": revisions.series.astype(np.int64),
            "period": revisions.period,
            "day": revisions.replaced_on,
            "amount": weight * (np.nan_to_num(after) - np.nan_to_num(before)),
            "weight": weight * (np.isnan(before) * 1 - np.isnan(after)),
        }
    )
    totals = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    since = (
        changes.join(pl.DataFrame({"part": np.concatenate(parts), "total": totals}), "part")
        .group_by("day", "total", "period")
        .agg(pl.col("amount", "weight").sum())
        .sort("day", "total", "period")
        .with_columns(pl.col("amount", "weight").cum_sum(reverse=True).over("total", "period"))
    )
    day, total, period, amount, weight = (column.to_numpy() for column in since)
    cells = total, period
    previous = _values(amounts[cells] - amount, weighed[cells] - weight, is_rate[total])
    return revisions.with_entries(total + panel.n_series, period, day, previous)
