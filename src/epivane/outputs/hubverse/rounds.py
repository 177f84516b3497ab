"""Which round is submitted to, and which of the data's periods its horizons mean."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from epivane.core.errors import InputError, SettingError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.outputs.hubverse.tasks import Task

END_DATES = ("target_end_date", "target_date")
# A round that opens later than this many periods after the data ends is another season's.
_PATIENCE = 2


class Step(NamedTuple):
    """A hub's horizon. `ahead` is 0 for the first period after the data, and -1 for its last."""

    horizon: int
    ahead: int
    date: dt.date


def chosen_round(
    tasks: Sequence[Task], panel: Panel, named: dt.date | str | None, incomplete: int
) -> list[Task]:
    """The targets of the round that is named, or else of the first to open after the data ends.

    Periods that were left out as `incomplete` were still reported, so they date the round.
    """
    dates = sorted({task.reference for task in tasks})
    if named is not None:
        if not (chosen := [task for task in tasks if str(task.reference) == str(named)]):
            raise SettingError(
                Message(
                    "hub.unknown_round",
                    "The hub has no round {named, quoted}. Those nearest the data's end are "
                    "{dates, iso}.",
                    named=str(named),
                    dates=sorted(sorted(dates, key=lambda date: abs(date - panel.last_date))[:4]),
                )
            )
        return chosen
    _, last = panel.calendar.bounds(panel.n_periods - 1 + incomplete)
    if incomplete and last >= dt.date.today():
        # That period is still running, so its own round may be the open one.
        _, last = panel.calendar.bounds(panel.n_periods - 2 + incomplete)
    limit = last + dt.timedelta(_PATIENCE * panel.calendar.period.days)
    if not (coming := [task.reference for task in tasks if last <= task.opens <= limit]):
        raise InputError(
            Message(
                "hub.no_round",
                "The data ends on {last, iso}, and the hub has no round that opens then; its "
                "rounds run from {start, iso} to {end, iso}.",
                last=last,
                start=dates[0],
                end=dates[-1],
                advice=Message(
                    "hub.no_round.advice",
                    "End the data with `last`, or name a round with `hub_round`.",
                ),
            )
        )
    return [task for task in tasks if task.reference == min(coming)]


def steps_of(task: Task, panel: Panel) -> list[Step]:
    """Each of the hub's horizons whose date it allows."""
    zero, is_by_end = _horizon_zero(task, panel)
    listed = next((task.ids[name] for name in END_DATES if name in task.ids), None)
    calendar, steps = panel.calendar, []
    for horizon in sorted(each for each in task.ids.get("horizon", ()) if isinstance(each, int)):
        date = calendar.bounds(zero + horizon)[is_by_end]
        if listed is None or str(date) in listed:
            steps.append(Step(horizon, zero + horizon - panel.n_periods, date))
    if not any(step.ahead >= 0 for step in steps):
        raise InputError(
            Message(
                "hub.no_horizon",
                "'{name}' has no horizon after {last, iso}.",
                name=task.name,
                last=panel.last_date,
            )
        )
    return steps


def _horizon_zero(task: Task, panel: Panel) -> tuple[int, bool]:
    """Its index in the calendar, and whether the hub dates a period by its last day."""
    calendar = panel.calendar
    holding = int(calendar.holding(np.datetime64(task.reference)))
    _, last = calendar.bounds(holding)
    if task.reference in (last, calendar.date(holding)):
        return holding, task.reference == last
    ends = {str(each) for name in END_DATES for each in task.ids.get(name, ())}
    if task.round_column != "reference_date" and str(last) in ends:
        # A round in mid-week. Hubs that ask for past weeks, as RespiCast does, count the week
        # that has just ended as horizon 1. The others start with the week that is under way.
        return holding - (2 if 0 in task.ids.get("horizon", ()) else 1), True
    raise InputError(
        Message(
            "hub.other_weekday",
            "The hub's round is dated {round, yMMMMEEEEd}, but the data's last period "
            "{last, yMMMMEEEEd}. For numbered weeks, try `calendar=mmwr`.",
            round=task.reference,
            last=panel.last_date,
        )
    )
