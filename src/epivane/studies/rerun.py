"""What every study is given: its data, its budget, and back-tests beside `flat` and `auto`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urljoin

import epivane
from epivane.api.comparing import Comparison
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.model.contract import Model, Tables
from epivane.core.panel import Panel
from epivane.core.work.digests import digest, fingerprint
from epivane.core.work.workers import Jobs, workers
from epivane.evaluation.explanations import Subject, explanations
from epivane.evaluation.tuning.tuner import Tuning
from epivane.models.registry import spec
from epivane.reading.sources.catalogue import SOURCES
from epivane.studies.results import YARDSTICKS, Results

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Rerun:
    """One run of a study. `locations` and `models` are those of the study that were asked for."""

    data: Path | None
    locations: list[str]
    models: list[str]
    full: bool
    seed: int
    jobs: Jobs
    checkpoints: Path | None
    comparisons: list[Comparison] = field(default_factory=list)

    def budget(self, default: T, full: T) -> T:
        return full if self.full else default

    def file(self, folder: str, name: str, beside: str | None = None) -> str:
        """In that folder of the data, or directly in it. Without data, its public address,
        which is `beside` the files of a public source."""
        if self.data is None:
            if beside is None:
                raise InputError(
                    Message(
                        "study.no_address",
                        "This study needs {folder}/{name}, which has no public address that "
                        "epivane can download. Put it in a folder, and name that with `data`.",
                        folder=folder,
                        name=name,
                    )
                )
            return urljoin(SOURCES[beside].urls[0], name)
        for path in (self.data / folder / name, self.data / name):
            if path.is_file():
                return str(path)
        raise InputError(
            Message(
                "study.no_file",
                "This study needs {path}, which does not exist.",
                path=self.data / folder / name,
            )
        )

    def compare(
        self, panel: Panel, models: Mapping[str, Model], horizon: int = 1, **design: Any
    ) -> Comparison:
        """Those of the models that were asked for, beside the yardsticks.

        `auto` adapts itself at the first origin only, and then forecasts from each one's data.
        """
        chosen = {label: model for label, model in models.items() if label in self.models}
        once = [label for label in design.pop("fit_once", ()) if label in chosen]
        result: Comparison = epivane.compare(
            panel,
            chosen | {name: name for name in YARDSTICKS},
            horizon,
            fit_once=[*once, "auto"],
            from_first_case=False,
            seed=self.seed,
            jobs=self.jobs,
            checkpoints=self.checkpoints,
            **design,
        )
        self.comparisons.append(result)
        return result

    def tune(self, panel: Panel, model: Model, **search: Any) -> Tuning:
        """One period ahead. Its journal is among the checkpoints."""
        name = digest((epivane.__version__, fingerprint(panel), spec(model), search, self.seed))
        journal = self.checkpoints and self.checkpoints / f"{name}.jsonl"
        tuning: Tuning = epivane.tune(
            panel, model, 1, seed=self.seed, jobs=self.jobs, journal=journal, **search
        )
        return tuning

    def explain(self, models: Mapping[str, Model], panel: Panel) -> dict[str, Tables]:
        """What those of the models that were asked for fit to a panel."""
        asked = {
            label: Subject(model, panel, 1, self.seed)
            for label, model in models.items()
            if label in self.models
        }
        with workers(self.jobs):
            return dict(
                zip(asked, explanations(list(asked.values()), self.checkpoints), strict=True)
            )


def jhu(rerun: Rerun, kind: str) -> str:
    """JHU's global file of `confirmed`, `deaths` or `recovered`."""
    return rerun.file("jhu_csse", f"time_series_covid19_{kind}_global.csv", beside="jhu")


@dataclass(frozen=True, kw_only=True)
class Study:
    """A paper's protocol. `budget` says what the default run leaves to a full one, if anything."""

    protocol: str
    locations: Sequence[str]
    models: Sequence[str]
    run: Callable[[Rerun], Results]
    departures: Sequence[str]
    budget: str | None = None
