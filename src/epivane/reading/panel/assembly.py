"""From records to a Panel of incident values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from epivane.core.arrays import Bools, Floats, carry_forward
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Calendar
from epivane.reading.columns.records import TARGETS, Arrivals, Place, Records
from epivane.reading.cumulative.differences import differenced, differences
from epivane.reading.cumulative.judging import are_running_tests, running_series
from epivane.reading.log import Log
from epivane.reading.merging.overlaps import kept_apart, with_diseases_named
from epivane.reading.panel.absences import zero_targets
from epivane.reading.panel.ends import periods_reported
from epivane.reading.panel.grid import Grid, Layer, leading
from epivane.reading.panel.targets import rank, targets_of
from epivane.reading.panel.versions import transformed
from epivane.reading.places.hierarchy import locations_of
from epivane.reading.places.total_rows import with_totals_marked
from epivane.reading.rows.breakdowns import in_order
from epivane.reading.words.headings import Role, number_role
from epivane.spec.options.data import DataOptions

_MOST_CELLS_IN_GROUPS = 20_000_000


@dataclass(frozen=True, eq=False)
class Assembly:
    """A Panel at the file's narrowest level, with the places of its locations.

    `late` says when the cases of a list were reported, by series.
    """

    panel: Panel
    places: list[Place]
    late: list[Arrivals]


def assemble(tables: Sequence[Records], options: DataOptions, log: Log) -> Assembly:
    trial = log.aside()
    grid = Grid(with_diseases_named(list(tables)), options, trial)
    panel, targets = _as_reported(grid)
    log.adopt(trial, with_notes=grid.apart is None)
    grid.log = log
    if grid.apart is not None:
        grid = Grid(kept_apart(grid.tables, grid.apart, grid.firsts), options, log, are_apart=True)
        panel, targets = _as_reported(grid)
    panel = replace(panel, breakdowns=_breakdowns(panel, grid, targets))
    sources = [(layer.table, layer.readings) for layer in map(leading, targets)]
    running = running_series(panel, sources, options.cumulative, log)
    if running.any():
        groups = panel.each_group(lambda group: differenced(group, running, log.aside()))
        panel = replace(differenced(panel, running, log), breakdowns=groups)
    if not running.all():
        panel = _with_absent_periods(panel, grid, targets, running, options, log)
    panel = _with_side_measures(panel, grid, bool(running.any()), log)
    return Assembly(with_totals_marked(panel, grid.order, log), grid.places, grid.late(targets))


def incident_tests(tests: Floats, calendar: Calendar, heading: str, log: Log) -> Floats:
    if not are_running_tests(tests, calendar, heading, log):
        return tests
    message = Message("cumulative.tests", "The tests are running totals, and were differenced.")
    log.say("cumulative", message)
    daily = differences(tests, calendar).values
    after_gap = np.isnan(np.pad(tests[:, :-1], ((0, 0), (1, 0))))
    return np.where(after_gap | (daily < 0), np.nan, daily)


def steady(population: Floats) -> Floats:
    """A population holds until the next figure, and the first figure holds for earlier times."""
    return carry_forward(carry_forward(population)[:, ::-1])[:, ::-1]


def _as_reported(grid: Grid) -> tuple[Panel, list[list[Layer]]]:
    targets = [layers for layers in grid.measures.values() if layers[0].readings.kind in TARGETS]
    targets.sort(key=lambda layers: rank(layers[0].readings))
    revisions = None
    if any(layer.readings.versions is not None for layers in targets for layer in layers):
        values, revisions = grid.revised(targets)
    elif targets:
        values = grid.stacked(targets)
    if not targets or np.isnan(values).all():
        raise InputError(
            Message(
                "values.none",
                "{name} has no values to forecast: every one is empty or missing.",
                name=grid.tables[0].name,
            )
        )
    end = periods_reported(values, grid)
    if revisions is not None:
        revisions = revisions.until(end - 1, revisions.versions[-1].item())
    sources = [(layers[0].table, layers[0].readings) for layers in targets]
    locations, wider = locations_of(grid.places)
    panel = Panel(
        grid.calendar,
        locations,
        targets_of(sources, values.reshape(len(locations), len(targets), -1)),
        values[:, :end],
        revisions=revisions,
        is_list=all(table.is_personal for table in grid.tables),
        wider=wider,
    )
    return panel, targets


def _breakdowns(
    panel: Panel, grid: Grid, targets: list[list[Layer]]
) -> dict[str, dict[str, Panel]]:
    """A group has a value wherever the whole has one."""
    if panel.values.size * len(grid.groups) > _MOST_CELLS_IN_GROUPS or panel.revisions:
        return {}
    found: dict[str, dict[str, Panel]] = {}
    for (by, group), measures in grid.groups.items():
        cube = np.zeros(panel.cube.shape)
        for at, layers in enumerate(targets):
            if own := measures.get(layers[0].key):
                cube[:, at] = np.nan_to_num(grid.values(own)[:, : panel.n_periods])
            if layers[0].readings.kind == "rate":
                cube[:, at] = np.nan
        values = np.where(np.isnan(panel.values), np.nan, cube.reshape(panel.values.shape))
        found.setdefault(by, {})[group] = panel.with_values(values)
    return {
        by: {group: groups[group] for group in in_order(list(groups))}
        for by, groups in found.items()
        if len(groups) > 1 and all(table.groups for table in grid.tables)
    }


def _with_absent_periods(
    panel: Panel,
    grid: Grid,
    targets: list[list[Layer]],
    running: Bools,
    options: DataOptions,
    log: Log,
) -> Panel:
    absent = np.zeros(panel.cube.shape, dtype=bool)
    if np.isnan(panel.values).any():
        absent = np.stack([grid.absent(layers) for layers in targets], 1)[..., : panel.n_periods]
        absent &= ~running[..., None]
    are_zeros = np.array(zero_targets(panel, absent, grid.tables, options.absent, log))
    if not are_zeros.any():
        return panel
    filled = (absent & are_zeros[:, None]).reshape(panel.values.shape)

    def zeroed(part: Panel) -> Panel:
        return replace(part, values=np.where(filled, 0, part.values), absent_is_zero=True)

    if panel.revisions is not None:
        may_lack = np.tile(are_zeros, len(panel.locations)) & ~running.ravel()
        panel = _with_zeros_in_versions(panel, filled | (may_lack[:, None] & (panel.values >= 0)))
    return replace(zeroed(panel), filled=filled, breakdowns=panel.each_group(zeroed))


def _with_zeros_in_versions(panel: Panel, cells: Bools) -> Panel:
    """Each version has zero in those of the cells that it reaches, but has no row for."""

    def zeroed(values: Floats) -> Floats:
        is_reached = np.logical_or.accumulate(~np.isnan(values[:, ::-1]).all(0))[::-1]
        return np.where(np.isnan(values) & cells & is_reached, 0, values)

    return replace(panel, revisions=transformed(panel, zeroed)[1])


def _with_side_measures(panel: Panel, grid: Grid, is_cumulative: bool, log: Log) -> Panel:
    covariates, releases, population = {}, {}, None
    for layers in grid.measures.values():
        readings = layers[0].readings
        if readings.kind in TARGETS or np.isnan(values := grid.values(layers)).all():
            continue
        if readings.kind == "population":
            population = steady(values)[:, : panel.n_periods]
        elif readings.name == "tests":
            covariates["tests"] = incident_tests(values, panel.calendar, readings.heading, log)
        elif _is_derived(readings.name, values, panel, is_cumulative):
            log.say(
                "columns",
                Message(
                    "columns.no_covariate",
                    "{name, quoted} is no covariate: it is constant, or follows the counts.",
                    name=readings.name,
                ),
            )
        else:
            covariates[readings.name] = values
        if readings.name in covariates and (days := grid.releases(layers)) is not None:
            releases[readings.name] = days
    return with_covariates(replace(panel, population=population), covariates, releases)


def with_covariates(
    panel: Panel, covariates: dict[str, Floats], releases: dict[str, Floats]
) -> Panel:
    """Add covariates, which may run past the last period."""
    end = panel.n_periods
    ahead = {name: x[:, end:] for name, x in covariates.items() if not np.isnan(x[:, end:]).all()}
    kept = {name: x for name, x in panel.future_covariates.items() if name not in covariates}
    return replace(
        panel,
        covariates={**panel.covariates, **{name: x[:, :end] for name, x in covariates.items()}},
        future_covariates={**kept, **ahead},
        releases={name: x for name, x in panel.releases.items() if name not in covariates}
        | {name: days[:end] for name, days in releases.items()},
    )


def _is_derived(name: str, values: Floats, panel: Panel, is_cumulative: bool) -> bool:
    """Whether a column of unknown name is constant, one more total, or a multiple of the target."""
    if number_role(name) is Role.WEATHER:
        return False
    if np.nanmin(values) == np.nanmax(values) or (is_cumulative and not np.nansum(values % 1)):
        return True
    pair = np.stack([values[:, : panel.n_periods], panel.cube[:, 0]])
    x, y = np.where(np.isnan(pair).any(0), 0, pair)
    scale = x.sum(1, keepdims=True) / np.maximum(y.sum(1, keepdims=True), 1e-9)
    return bool(y.std(1).any() and x.any() and np.abs(x - scale * y).sum() < 0.01 * np.abs(x).sum())
