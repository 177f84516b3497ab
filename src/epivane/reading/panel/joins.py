"""Joining files of population, covariates and tests to a Panel."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from epivane.core.arrays import Floats, mean_observed
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.panel import Location, Panel
from epivane.core.periods import Period
from epivane.core.places.matching import PlaceMatcher
from epivane.core.places.tree import PlaceTree
from epivane.reading.columns.records import Place, Records
from epivane.reading.log import Log
from epivane.reading.panel.assembly import incident_tests, steady, with_covariates
from epivane.reading.panel.grid import Grid, Layer
from epivane.reading.periods.cadence import date_of, first_days
from epivane.reading.periods.resampling import regridded, regridded_releases
from epivane.reading.places.hierarchy import locations_of
from epivane.reading.places.population import Census
from epivane.reading.places.row_places import EVERYWHERE
from epivane.reading.questions import Question
from epivane.spec.options.data import DataOptions

_FARTHEST_AHEAD = 1000


def join_covariates(
    panel: Panel,
    tables: Sequence[Records],
    options: DataOptions,
    log: Log,
    tests_only: bool = False,
) -> Panel:
    grid, name = Grid(tables, options, log), tables[0].name
    measures = [
        layers for layers in grid.measures.values() if layers[0].readings.kind != "population"
    ]
    if tests_only:
        measures = [_tests(grid, measures, name, log)]
    matches = _match(panel, grid.places, name, log)
    last = date_of(first_days(grid.calendar, grid.shape[1])[-1] + 6)
    count = int(
        np.clip(panel.calendar.index(last) + 1, panel.n_periods, panel.n_periods + _FARTHEST_AHEAD)
    )
    covariates, releases = {}, {}
    for layers in measures:
        values, readings = grid.values(layers), layers[0].readings
        title = "tests" if tests_only else readings.name
        if title == "tests":
            values = incident_tests(values, grid.calendar, readings.heading, log)
        values = _by_location(values, matches, add=title == "tests")
        covariates[title] = regridded(values, grid.calendar, panel.calendar, count, title)
        if (days := grid.releases(layers)) is not None:
            releases[title] = regridded_releases(days, grid.calendar, panel.calendar, count)
    known = np.logical_or.reduce([~np.isnan(x).all(0) for x in covariates.values()])
    if not covariates or not known[: panel.n_periods].any():
        raise InputError(
            Message(
                "join.elsewhen",
                "{name} has no measurements from {first, iso} to {last, iso}.",
                name=name,
                first=panel.calendar.start,
                last=panel.last_date,
            )
        )
    _describe(name, list(covariates), grid, panel, log)
    end = max(panel.n_periods, int(np.flatnonzero(known)[-1]) + 1)
    return with_covariates(panel, {title: x[:, :end] for title, x in covariates.items()}, releases)


def join_population(panel: Panel, census: Census, log: Log) -> Panel:
    matches = _match(panel, census.places, census.name, log)
    years = panel.dates.astype("datetime64[Y]").astype(int) + 1970
    columns = np.maximum(np.searchsorted(census.years, years, side="right") - 1, 0)
    log.say("joined", Message("join.population", "{name}: population.", name=census.name))
    return replace(
        panel, population=steady(_by_location(census.values, matches, add=True))[:, columns]
    )


def _tests(grid: Grid, measures: list[list[Layer]], name: str, log: Log) -> list[Layer]:
    if "tests" in grid.measures:
        return grid.measures["tests"]
    by_name = {layers[0].readings.name: layers for layers in measures}
    if not by_name:
        raise InputError(Message("join.no_tests", "{name} has no column of tests.", name=name))
    asks = Message("join.asks_tests", "Which column of {name} holds the tests done?", name=name)
    choices = {c: Message("population.column", "{column, quoted}.", column=c) for c in by_name}
    return by_name[log.decide(Question("value_column", asks, choices))]


def _describe(name: str, titles: list[str], grid: Grid, panel: Panel, log: Log) -> None:
    own, wanted = grid.calendar.period, panel.calendar.period
    log.say("joined", Message("join.read", "{name}: {titles, quoted}.", name=name, titles=titles))
    if own.days < wanted.days:
        log.say(
            "joined",
            Message(
                "join.summed",
                "Over each period, rain and tests were summed, and the rest averaged.",
            ),
        )
    elif own.days > wanted.days:
        message = Message(
            "join.held",
            "Each period takes the latest {own, select, week {week} other {month}} that had ended.",
            own=own.value,
        )
        log.say("joined", message)
    if own.days < wanted.days and wanted is Period.WEEK:
        message = Message(
            "join.week",
            "The week dated {date, iso} begins on {first, iso}.",
            date=panel.calendar.start,
            first=panel.calendar.bounds(0)[0],
            advice=Message("join.calendar", "See `calendar`."),
        )
        log.say("joined", message)


def _by_location(values: Floats, matches: list[list[int]], add: bool) -> Floats:
    result = np.full((len(matches), values.shape[1]), np.nan)
    for row, members in enumerate(matches):
        if members:
            result[row] = values[members].sum(0) if add else mean_observed(values[members], 0)
    return result


def _match(panel: Panel, places: Sequence[Place], name: str, log: Log) -> list[list[int]]:
    """For each location, the places of a joined table that are it, or that make it up."""
    if [place.path for place in places] == [(EVERYWHERE,)]:
        return [[0]] * len(panel.locations)
    ours, theirs = panel.tree, PlaceTree(*locations_of(places))
    matcher = PlaceMatcher(theirs)
    matches = {place.id: _lookup(place, ours, matcher) for place in panel.locations}
    for place in panel.locations:
        if not matches[place.id]:
            parts = (panel.locations[row].id for row in ours.outermost_within(place.id))
            matches[place.id] = [at for part in parts for at in matches[part]]
    if list(matches) == [EVERYWHERE] and not matches[EVERYWHERE]:
        widest = min(len(place.path) for place in places)
        return [[at for at, place in enumerate(places) if len(place.path) == widest]]
    if unmatched := [place.name for place in panel.locations if not matches[place.id]]:
        problem = Message(
            "join.unmatched",
            "{name} has nothing for {places, quoted}.",
            name=name,
            places=unmatched,
            advice=_advice(unmatched, places),
        )
        if len(unmatched) == len(panel.locations):
            raise InputError(problem)
        log.warn("joined", problem)
    return list(matches.values())


def _lookup(place: Location, ours: PlaceTree, matcher: PlaceMatcher) -> list[int]:
    """Of namesakes the widest is meant, unless the parent says otherwise."""
    theirs, within = matcher.tree, place.parent and ours[place.parent].name
    for text in (place.id, place.name, *place.aliases):
        found = {each.id for each in matcher.candidates(text, within)}
        depths = {key: theirs.depth(key) for key in found}
        widest = [key for key in found if depths[key] == min(depths.values())]
        if len(widest) == 1:
            key = widest[0]
            return [theirs.rows[key]] if key in theirs.rows else theirs.outermost_within(key)
    return []


def _advice(unmatched: list[str], places: Sequence[Place]) -> Message:
    names = [place.path[-1] for place in places]
    for wanted in unmatched[:20]:
        initials = [name for name in names if "".join(filter(str.isupper, name)) == wanted]
        if nearest := initials or get_close_matches(wanted, names, 1, cutoff=0.75):
            return Message(
                "join.rename",
                "To join two names of one place, add `rename={theirs}={ours}`.",
                theirs=nearest[0],
                ours=wanted,
            )
    return Message("join.theirs", "It has {names, quoted}.", names=names)
