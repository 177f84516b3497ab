"""Bulletin: all that a run found, gathered once for the page, the files and the terminal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from epivane.core.arrays import Floats
from epivane.core.forecast import Forecast
from epivane.core.messages.message import Message
from epivane.core.model.contract import Model, Tables
from epivane.core.nowcasting.nowcast import Nowcast
from epivane.core.nowcasting.record import NowcastRecord, nowcast_record
from epivane.core.panel import Note, Panel
from epivane.core.places.totals import without_totals
from epivane.core.work.digests import fingerprint
from epivane.evaluation.track_record import TrackRecord
from epivane.outputs.bulletin.boundaries import Area
from epivane.outputs.bulletin.figures import figures
from epivane.outputs.folder.previous import Previous
from epivane.outputs.hubverse.submission import Submission
from epivane.reading.panel.cleaning_log import notes_in_brief
from epivane.spec.options.bulletin import BulletinOptions
from epivane.surveillance.assessment import Assessment
from epivane.surveillance.record import AlertRecord
from epivane.surveillance.rules import Rule


@dataclass(frozen=True, eq=False, kw_only=True)
class Bulletin:
    """What `Result.write` returns. `bulletin.figures` has every number that it printed.

    Attributes:
        result: The forecast of the file's own places, which the tables hold.
        assessment: Of `forecast`, which has all those places together too.
        disease: The user's name for it, where the data has none.
        adaptations: Each one's target, whether the model applied it, and what it is.
        sources: Names, never paths: the page is made to be forwarded.
        views: What has been worked out from it for the page, for the terminal to use again.
    """

    result: Forecast
    model: Model
    rule: Rule
    assessment: Assessment
    record: TrackRecord
    alert_record: AlertRecord
    disease: str | None = None
    options: BulletinOptions = field(default_factory=BulletinOptions)
    previous: Previous | None = None
    areas: Sequence[Area] = ()
    adaptations: Sequence[tuple[str, bool, Message]] = ()
    explanation: Tables = field(default_factory=dict)
    sources: Sequence[str] = ()
    submission: Submission | None = None
    views: dict[type, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def forecast(self) -> Forecast:
        return self.result.with_whole

    @property
    def panel(self) -> Panel:
        return self.forecast.panel

    @cached_property
    def as_read(self) -> Panel:
        """Without the totals that epivane summed, whose faults are only those of their parts."""
        return without_totals(self.result.panel)

    @cached_property
    def notes(self) -> list[tuple[Note, int]]:
        return notes_in_brief(self.as_read)

    @cached_property
    def idle_settings(self) -> list[Message]:
        return list(self.model.idle_settings(self.as_read, self.result.horizon))

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.as_read).partition(":")[2][:12]

    @cached_property
    def totals(self) -> pl.DataFrame:
        return self.result.totals()

    @cached_property
    def chances(self) -> Floats:
        """By (series, period ahead), of being above the threshold."""
        chances = self.assessment.periods["probability"].round(2).to_numpy()
        return chances.reshape(-1, self.forecast.horizon)

    @property
    def nowcast(self) -> Nowcast | None:
        return self.forecast.nowcast

    @cached_property
    def nowcast_record(self) -> NowcastRecord | None:
        return None if self.nowcast is None else nowcast_record(self.nowcast)

    @cached_property
    def figures(self) -> pl.DataFrame:
        """A row for each series, the most urgent first. `figures.figures` names the columns."""
        return figures(self.forecast, self.assessment, self.rule, self.totals)
