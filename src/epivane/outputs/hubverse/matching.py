"""Matching a hub's targets and locations to a panel's."""

import datetime as dt
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from epivane.core.errors import InputError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.places.matching import PlaceMatcher
from epivane.core.places.names import folded
from epivane.outputs.hubverse.rounds import END_DATES
from epivane.outputs.hubverse.targets import CHANGES
from epivane.outputs.hubverse.tasks import Task

# A place that has been silent for longer has left the network.
_LONGEST_SILENCE = 13


def series_tasks(tasks: Sequence[Task], panel: Panel, named: Sequence[str]) -> dict[int, Task]:
    """The hub's target for each of the data's that has one: by name, by kind, or as `named`."""
    series = {task.name: task for task in tasks if task.is_series}
    for name in named:
        if name not in series:
            raise SettingError(
                Message(
                    "hub.unknown_target",
                    "Unknown hub target '{name}'.",
                    name=name,
                    advice=suggestions(name, series),
                )
            )
    wanted = [series[name] for name in named] or list(series.values())
    ours = dict(enumerate(panel.targets))
    found = {
        at: task for at in ours for task in wanted if folded(task.name) == folded(ours[at].name)
    }
    for is_count in (True, False):
        kinds = [at for at in ours if at not in found and (ours[at].kind == "count") == is_count]
        left = [task for task in wanted if task.is_count == is_count and task not in found.values()]
        if len(kinds) == len(left) and (named or len(left) == 1):
            found |= dict(zip(kinds, left, strict=True))
    if len(found) < len(named) == len(ours):
        found = dict(zip(ours, wanted, strict=True))
    if not found or len(found) < len(named):
        raise SettingError(
            Message(
                "hub.which_target",
                "It is not clear which of the hub's targets ({theirs, quoted}) the data "
                "({ours, quoted}) holds.",
                theirs=list(series),
                ours=[target.name for target in panel.targets],
                advice=Message(
                    "hub.name_target",
                    "Name the hub's with `hub_target`, and keep only those in the data with "
                    "`target`.",
                ),
            )
        )
    for kind, task in found.items():
        _check(task, panel, kind)
    return found


def _check(task: Task, panel: Panel, kind: int) -> None:
    name, period = task.name, panel.calendar.period
    if task.about.time_unit != period.value:
        raise InputError(
            Message(
                "hub.other_period",
                "'{name}' is by {unit}, but the data is "
                "{period, select, day {daily} week {weekly} other {monthly}}.",
                name=name,
                unit=task.about.time_unit,
                period=period,
            )
        )
    ours = {task.round_column, "horizon", "location", *END_DATES, *(task.about.target_keys or ())}
    if open_ids := [key for key, ids in task.ids.items() if key not in ours and len(ids) > 1]:
        raise InputError(
            Message(
                "hub.other_ids",
                "'{name}' is also by {ids}, which epivane cannot fill in.",
                name=name,
                ids=open_ids,
            )
        )
    ceiling = min((each.value.maximum or np.inf for each in task.outputs.values()), default=np.inf)
    if task.about.target_units.lower() == "proportion":
        ceiling = min(ceiling, 1)
    if (highest := np.fmax.reduce(panel.cube[:, kind], None)) > ceiling:
        raise InputError(
            Message(
                "hub.above_limit",
                "'{name}' is at most {most}, but the data reaches {highest}.",
                name=name,
                most=ceiling,
                highest=highest,
            )
        )


def hub_places(task: Task, panel: Panel, kind: int) -> dict[int, str]:
    """By row of the panel, the hub's code for each of a target's series that still reports."""
    count = len(panel.targets)
    if "location" not in task.ids and len(panel.locations) == 1:
        return {kind: ""}
    matcher, codes = PlaceMatcher(panel.tree), list(map(str, task.ids.get("location", ())))
    is_reporting = np.asarray(np.isfinite(panel.cube[:, kind, -_LONGEST_SILENCE:]).any(1))
    places = {at: code for code in codes if (at := matcher.row(code)) is not None}
    if not (found := {at * count + kind: code for at, code in places.items() if is_reporting[at]}):
        raise InputError(
            Message(
                "hub.no_places",
                "None of the data's locations, such as {ours, quoted}, is among the hub's "
                "({codes, some}). Choose the column of codes with `location_column`.",
                ours=panel.locations[0].id,
                codes=codes,
            )
        )
    return found


def places_left_out(task: Task, panel: Panel, places: Mapping[int, str]) -> Iterator[Message]:
    used, kinds = np.divmod(list(places), len(panel.targets))
    has_data = np.asarray(np.isfinite(panel.cube[:, kinds[0]]).any(1))
    if ours := [
        place.id
        for at, place in enumerate(panel.locations)
        if has_data[at] and at not in used and not place.summed
    ]:
        yield Message(
            "hub.left_out",
            "Left out of '{name}', as unknown to the hub or silent for long: {places, some}.",
            name=task.name,
            places=ours,
        )
    if theirs := [
        code for code in task.ids.get("location", ()) if str(code) not in places.values()
    ]:
        yield Message(
            "hub.without_data",
            "Hub locations without data for '{name}': {places, some}.",
            name=task.name,
            places=theirs,
        )


def check_required(task: Task, given: Mapping[str, Collection[object]]) -> None:
    for name, values in given.items():
        if lacking := [each for each in task.required.get(name, ()) if each not in values]:
            raise InputError(
                Message(
                    "hub.required",
                    "The hub requires a forecast for the {column} {values, some}; the data gives "
                    "none.",
                    column=name,
                    values=lacking,
                )
            )


def season_dates(tasks: list[Task], panel: Panel) -> list[dt.date]:
    """The periods among which the hub wants a peak; none unless the data ends in or near them."""
    for task in tasks:
        if task.about.target_type == "date" and "pmf" in task.outputs:
            try:
                dates = sorted(
                    dt.date.fromisoformat(str(each))
                    for each in task.outputs["pmf"].output_type_id.values
                )
            except ValueError:
                return []
            if dates and dates[-1] - dt.timedelta(weeks=40) <= panel.last_date < dates[-1]:
                return dates
    return []


def obstacle(
    task: Task, main: Task | None, tasks: list[Task], panel: Panel, season: list[dt.date]
) -> Message | None:
    """Why a rate change or peak cannot be given, if it cannot."""
    name = task.name
    # tasks.json does not say what such a target derives from, so it must be beyond doubt.
    if [each for each in tasks if each.is_series and each.is_count] != [main]:
        return Message(
            "hub.not_derived",
            "The hub file has no '{name}': it is not plainly derived from this data.",
            name=name,
        )
    if not task.about.is_step_ahead:
        if "peak" not in name.lower():
            return Message(
                "hub.not_known",
                "The hub file has no '{name}': epivane does not know it.",
                name=name,
            )
        if not season:
            return Message(
                "hub.out_of_season",
                "The hub file has no '{name}': the data does not end in the hub's season.",
                name=name,
            )
        return None
    if "pmf" not in task.outputs or set(task.outputs["pmf"].output_type_id.values) != set(CHANGES):
        return Message(
            "hub.other_classes",
            "The hub file has no '{name}': its classes are not FluSight's.",
            name=name,
        )
    if panel.population is None:
        return Message(
            "hub.no_population", "The hub file has no '{name}': it needs `population`.", name=name
        )
    return None
