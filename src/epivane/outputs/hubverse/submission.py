"""One round's file: every target of a hub that this data can give."""

import datetime as dt
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from epivane.core.errors import SettingError
from epivane.core.forecast import Forecast
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.outputs.hubverse import matching
from epivane.outputs.hubverse.rounds import chosen_round, steps_of
from epivane.outputs.hubverse.rows import Part
from epivane.outputs.hubverse.tasks import Task, read_tasks

_NAME = re.compile(r"[A-Za-z0-9_]+-[A-Za-z0-9_]+")


@dataclass(frozen=True)
class Submission:
    """The targets that the data holds, then their rate change and peak. `notes` say what lacks."""

    parts: list[Part]
    name: str | None
    notes: list[Message]

    @classmethod
    def plan(
        cls,
        path: Path,
        panel: Panel,
        name: str | None = None,
        targets: str | None = None,
        round_date: dt.date | str | None = None,
        incomplete: int = 0,
    ) -> Self:
        """Whatever the hub would refuse is refused here, before a model runs.

        `targets` are the hub's, with commas. `incomplete` periods were dropped from the panel.
        """
        if name is not None and not _NAME.fullmatch(name):
            raise SettingError(
                Message(
                    "hub.bad_name",
                    "`hub_model` is TEAM-MODEL, in letters, digits and _, not '{name}'.",
                    name=name,
                )
            )
        tasks = chosen_round(read_tasks(path), panel, round_date, incomplete)
        named = [each.strip() for each in (targets or "").split(",") if each.strip()]
        series = matching.series_tasks(tasks, panel, named)
        parts = [
            Part(task, matching.hub_places(task, panel, kind), steps_of(task, panel))
            for kind, task in series.items()
        ]
        notes = [
            note
            for part in parts
            for note in matching.places_left_out(part.task, panel, part.places)
        ]
        for derived in _derived(tasks, parts, panel):
            if isinstance(derived, Part):
                parts.append(derived)
            else:
                notes.append(derived)
        given = [part.task.name for part in parts]
        for part in parts:
            horizons = [step.horizon for step in part.steps]
            matching.check_required(
                part.task, {"location": part.places.values(), "horizon": horizons, "target": given}
            )
        return cls(parts, name, [*notes, *_gaps(tasks, parts, panel, list(series))])

    def file_name(self, model: str) -> str:
        name = self.name or f"epivane-{re.sub('[^A-Za-z0-9]', '_', model)}"
        return f"{self.parts[0].task.reference}-{name}.csv"

    def table(self, forecast: Forecast, longer: Callable[[int], Forecast]) -> pl.DataFrame:
        """`longer` forecasts further ahead, if the hub's horizons or its season's peak need it."""

        def reaching(horizon: int) -> Forecast:
            return longer(horizon) if horizon > forecast.horizon else forecast

        panel, tables, paths = forecast.panel, [], 0
        near = far = reaching(1 + max(step.ahead for part in self.parts for step in part.steps))
        if ends := [part.season[-1] for part in self.parts if part.season]:
            far = reaching(
                int(panel.calendar.holding(np.datetime64(ends[0]))) - panel.n_periods + 1
            )
        for part in self.parts:
            for rows in part.rows(far if part.season else near):
                if "path" in rows:
                    # No two targets may share a sample's id.
                    tables.append(
                        rows.with_columns(output_type_id=(pl.col("path") + paths).cast(pl.String))
                    )
                    paths += rows["path"].n_unique()
                else:
                    tables.append(rows)
        ids = dict.fromkeys(name for part in self.parts for name in part.task.ids)
        table = pl.concat(tables, how="diagonal")
        table = table.with_columns(
            pl.lit(None, pl.String).alias(name) for name in ids if name not in table
        )
        table = table.select(*ids, "output_type", "output_type_id", "value").fill_null("NA")
        # As text, the horizon -1 would be taken for a spreadsheet's formula, and escaped.
        return table.with_columns(pl.col("^horizon$").cast(pl.Categorical))


def _derived(tasks: list[Task], series: Sequence[Part], panel: Panel) -> list[Part | Message]:
    """The rate change and the peak of the counts, or why there is none."""
    counts = next((part for part in series if part.task.is_count), None)
    season, found = matching.season_dates(tasks, panel), list[Part | Message]()
    for task in tasks:
        if task.about.target_type != "ordinal" and task.about.is_step_ahead:
            continue
        if why := matching.obstacle(task, counts.task if counts else None, tasks, panel, season):
            found.append(why)
        elif counts:
            allowed = set(map(str, task.ids.get("location", [""])))
            places = {row: code for row, code in counts.places.items() if code in allowed}
            if task.about.is_step_ahead:
                # A change is measured from the period of horizon -1, so that has none.
                found.append(
                    Part(
                        task, places, [step for step in steps_of(task, panel) if step.horizon >= 0]
                    )
                )
            else:
                found.append(Part(task, places, season=season))
    return found


def _gaps(
    tasks: list[Task], parts: Sequence[Part], panel: Panel, used: Sequence[int]
) -> Iterator[Message]:
    given = [part.task for part in parts]
    for task in tasks:
        if task.is_series and task not in given:
            yield Message(
                "hub.not_in_data",
                "The hub file has no '{name}'{required, select, true {, which the hub lists as "
                "required} other {}}: the data does not hold it.",
                name=task.name,
                required=task.name in task.required.get("target", ()),
            )
    if unused := [target.name for at, target in enumerate(panel.targets) if at not in used]:
        yield Message(
            "hub.not_in_hub", "The hub has no target for {targets, quoted}.", targets=unused
        )
    if panel.calendar.bounds(panel.n_periods - 1)[1] > given[0].opens:
        yield Message(
            "hub.hindsight",
            "The data runs past what was known when the round of {round, iso} opened, which "
            "flatters the file. For a fair one, end it earlier with `last`.",
            round=given[0].reference,
        )
    if panel.revisions is None and any(step.ahead < 0 for part in parts for step in part.steps):
        yield Message(
            "hub.usual_revisions",
            "The data has no earlier versions, so the hub's horizons for weeks already reported "
            "rest on the usual size of revisions, not on this data's own.",
        )
