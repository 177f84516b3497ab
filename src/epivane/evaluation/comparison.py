"""Several models' back-tests on the same data, and every table that can be made of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from epivane.core.errors import SettingError, suggestions
from epivane.core.forecast import Forecast
from epivane.core.messages.message import Message
from epivane.core.model.contract import Tables
from epivane.core.panel import Panel
from epivane.core.work.workers import Jobs, workers
from epivane.evaluation import predictions
from epivane.evaluation.cautions import cautions
from epivane.evaluation.design import Design
from epivane.evaluation.explanations import Subject, can_explain, explanations
from epivane.evaluation.scoring import ranking, sensitivity
from epivane.evaluation.scoring.differences import differences, order
from epivane.evaluation.scoring.metrics import Scoring, rankable
from epivane.evaluation.scoring.pairing import PairedScoresheet
from epivane.evaluation.scoring.scoresheet import Along, Scoresheet
from epivane.evaluation.trials import BASELINE, Trial
from epivane.evaluation.verdict import Verdict, verdict

_ALONG: tuple[Along, ...] = ("horizon", "origin")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Tables are made when first used. `notes` say what was left out of submitted forecasts.

    Scores cover the forecasts that every ranked model made. With submitted forecasts among the
    trials, each covers its own, and they are ranked in pairs.
    """

    panel: Panel
    design: Design
    scoring: Scoring
    trials: tuple[Trial, ...]
    seed: int = 0
    jobs: Jobs = None
    checkpoints: Path | None = None
    notes: tuple[Message, ...] = ()

    @property
    def own_trials(self) -> list[Trial]:
        """Those that epivane ran, as against those submitted."""
        return [trial for trial in self.trials if not trial.is_submitted]

    @property
    def is_paired(self) -> bool:
        return any(trial.is_submitted for trial in self.trials)

    @cached_property
    def sheets(self) -> dict[str, Scoresheet]:
        """By target."""
        made = (PairedScoresheet if self.is_paired else Scoresheet).of
        kinds = enumerate(self.panel.targets)
        return {target.name: made(self.trials, kind, self.scoring) for kind, target in kinds}

    @cached_property
    def ranking(self) -> pl.DataFrame:
        """A row for each target, model and training window, from the best, with every score."""
        return self._stacked(lambda sheet: ranking.ranking(sheet, self.trials, self.seed))

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """For each target, what the ranking shows, in words."""
        general = (*self.notes, *cautions(self.design, self.trials))
        return [
            verdict(sheet, self.ranking.filter(target=name), self.trials, general)
            for name, sheet in self.sheets.items()
        ]

    @cached_property
    def predictions(self) -> pl.DataFrame:
        """Every forecast that a model made itself, beside what was observed."""
        return pl.concat(
            (predictions.table(trial, self.sheets) for trial in self.trials), how="vertical_relaxed"
        )

    @property
    def quantiles(self) -> pl.DataFrame:
        """The same forecasts at all 23 levels, as a table that `epivane.score` takes."""
        return pl.concat(map(predictions.quantiles, self.trials), how="vertical_relaxed")

    @cached_property
    def failures(self) -> pl.DataFrame:
        """Each forecast that a model could not make, with the reason."""
        flat = next(iter(self.sheets.values()))
        return predictions.failures(self.trials, flat.trials[flat.baseline])

    @property
    def extremes(self) -> pl.DataFrame:
        """The best and the worst model on each score."""
        return self._stacked(ranking.extremes)

    @property
    def sensitivity(self) -> pl.DataFrame:
        """How each model's rank by WSM fares under all other weights."""
        return self._stacked(sensitivity.sensitivity)

    @property
    def windows(self) -> dict[str, int | None]:
        """The length of each training window, from the shortest; None is all the data."""
        lengths = {
            trial.entry.window: trial.entry.protocol.window
            for trial in self.own_trials or self.trials
        }
        return dict(sorted(lengths.items(), key=lambda window: window[1] or np.inf))

    def scores(self, *by: Literal["location", "horizon", "origin"]) -> pl.DataFrame:
        """Every score for each model, and by location, and by horizon or origin, as asked."""
        for name in by:
            if name not in ("location", *_ALONG):
                raise SettingError(_unknown_grouping(name, ("location", *_ALONG)))
        along = [name for name in _ALONG if name in by]
        if len(along) > 1:
            raise SettingError(
                Message(
                    "scores.two_groupings",
                    "Group by horizon or by origin; the table of predictions has both.",
                )
            )
        return self._stacked(lambda sheet: sheet.table("location" in by, *along))

    def significance(self, score: str | None = None) -> pl.DataFrame:
        """A score's intervals, and tests of each model against the flat forecast and the best."""
        name = rankable(score or self.scoring.rank_by)
        return self._stacked(lambda sheet: differences(sheet, name, self.seed))

    def calibration(self, target: str | None = None) -> pl.DataFrame:
        """`model, window, width, inside`: the share of observations in each central interval."""
        sheet = self.sheet(target)
        kind = list(self.sheets).index(sheet.target)
        return pl.concat(predictions.coverage(trial, sheet, kind) for trial in sheet.trials)

    def league(
        self,
        by: Literal["location", "window"] = "location",
        score: str | None = None,
        target: str | None = None,
    ) -> pl.DataFrame:
        """One score, with a column for each model and the rows Average and Difference.

        By location, a model has its best training window.
        """
        if by not in ("location", "window"):
            raise SettingError(_unknown_grouping(by, ("location", "window")))
        name, sheet = rankable(score or self.scoring.rank_by), self.sheet(target)
        if by == "location":
            best = sheet.labels(self.leaders(target))
            scores = best.join(
                sheet.table(by_location=True), best.columns, maintain_order="left_right"
            )
        else:
            scores = self.by_window(target)
        return ranking.league(scores, by, name, highest_wins=name == "r2")

    def by_window(self, target: str | None = None) -> pl.DataFrame:
        """Every score from the shortest window on, with flat's repeated beside each."""
        scores = self.sheet(target).table()
        unswept = [BASELINE, *(trial.entry.label for trial in self.trials if trial.is_submitted)]
        return pl.concat(
            scores.filter((pl.col("window") == name) | pl.col("model").is_in(unswept)).with_columns(
                window=pl.lit(name)
            )
            for name in self.windows
        )

    def sheet(self, target: str | None = None) -> Scoresheet:
        """A target's scoresheet; by default the first's."""
        if target is not None and target not in self.sheets:
            raise SettingError(
                Message(
                    "scores.unknown_target",
                    "Unknown target '{name}'.",
                    name=target,
                    advice=suggestions(target, self.sheets),
                )
            )
        return self.sheets[target or self.panel.targets[0].name]

    def leaders(self, target: str | None = None) -> list[Trial]:
        """The ranked models from the best, each with its best training window."""
        sheet, best = self.sheet(target), dict[str, Trial]()
        for at in order(sheet, self.scoring.rank_by):
            best.setdefault(sheet.trials[at].entry.label, sheet.trials[at])
        return list(best.values())

    @cached_property
    def forecasts(self) -> dict[str, Forecast]:
        """For each target, its best model's forecast beyond the data, made as in the back-test.

        Submitted forecasts cannot be continued, so the best is among the models that were run.
        """
        if self.is_paired and len(self.own_trials) <= 1:
            return {}
        winners = {
            name: next(
                (each for each in self.leaders(name) if not each.is_submitted), self.own_trials[0]
            )
            for name in self.sheets
        }
        with workers(self.jobs):
            made = {
                name: predictions.beyond(trial, self.panel, self.design.horizon, self.seed)
                for name, trial in {trial.name: trial for trial in winners.values()}.items()
            }
        return {
            target: _of_target(made[trial.name], kind)
            for kind, (target, trial) in enumerate(winners.items())
        }

    @property
    def forecast(self) -> pl.DataFrame:
        """The best model's forecast of each target, with its 50% and 95% intervals."""
        if not self.forecasts:
            raise SettingError(
                Message("score.no_forecast", "Submitted forecasts cannot be continued.")
            )
        return pl.concat(forecast.table() for forecast in self.forecasts.values())

    @cached_property
    def explanations(self) -> dict[str, Tables]:
        """By model: what it fits to the latest data, at the six busiest locations."""
        subjects = {}
        for entry in (trial.entry for trial in self.leaders() if can_explain(trial.entry.model)):
            panel = predictions.latest(entry, self.panel)
            subjects[entry.label] = Subject(entry.model, panel, self.design.horizon, self.seed)
        with workers(self.jobs):
            answers = explanations(list(subjects.values()), self.checkpoints)
        return dict(zip(subjects, answers, strict=True))

    def _stacked(self, table: Callable[[Scoresheet], pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(map(table, self.sheets.values()), how="vertical_relaxed")


def _unknown_grouping(name: str, valid: tuple[str, ...]) -> Message:
    return Message(
        "scores.unknown_grouping",
        "Unknown grouping '{name}'.",
        name=name,
        advice=suggestions(name, valid),
    )


def _of_target(forecast: Forecast, kind: int) -> Forecast:
    rows = np.arange(kind, forecast.panel.n_series, len(forecast.panel.targets))
    return replace(
        forecast,
        panel=forecast.panel.take(targets=[kind]),
        point=forecast.point[rows],
        grid=forecast.grid[rows],
        failures={
            at: forecast.failures[row]
            for at, row in enumerate(rows.tolist())
            if row in forecast.failures
        },
    )
