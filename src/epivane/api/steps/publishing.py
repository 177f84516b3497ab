"""From a forecast to its bulletin and its files."""

import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Self

from epivane.api.fitted_forecast import FittedForecast
from epivane.api.outlook import Outlook
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message, Wording
from epivane.core.panel import Panel
from epivane.core.places.totals import without_totals
from epivane.core.work.workers import meanwhile, workers
from epivane.models.auto.model import Auto
from epivane.outputs.bulletin.boundaries import Area, read_areas
from epivane.outputs.bulletin.content import Bulletin
from epivane.outputs.bulletin.files import write_files
from epivane.outputs.bulletin.local import places_named
from epivane.outputs.dhis2.data_values import planned_values
from epivane.outputs.folder.previous import Previous
from epivane.outputs.hubverse.submission import Submission
from epivane.outputs.kit.table_files import write_csv
from epivane.outputs.locales.languages import wording_for
from epivane.reading.sources.loading import legible
from epivane.spec.run_spec import RunSpec
from epivane.surveillance.rules import Rule

# With fewer, two threads would only wait for the interpreter's lock.
_CELLS_WORTH_A_THREAD = 200_000


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What to write. Everything that can be refused is read here, before a slow model runs."""

    spec: RunSpec
    rule: Rule
    previous: Previous | None
    areas: Sequence[Area]
    submission: Submission | None
    wording: Wording
    places: Sequence[str]

    @classmethod
    def checked(cls, spec: RunSpec, panel: Panel) -> Self:
        options, previous = spec.bulletin, spec.alerts.previous
        if (options.format == "hubverse") != (options.tasks is not None):
            raise SettingError(
                Message(
                    "hub.tasks_alone",
                    "`format=hubverse` and `tasks`, the hub's tasks.json, go together.",
                )
            )
        planned_values(options, panel)
        return cls(
            spec=spec,
            wording=wording_for(options.language, with_advice=False),
            places=places_named(options.bulletin_for, panel),
            rule=Rule.of(panel, spec.alerts),
            previous=None if previous is None else Previous.read(Path(previous), panel),
            areas=() if options.map is None else read_areas(Path(options.map), panel),
            submission=None
            if options.tasks is None
            else Submission.plan(
                Path(options.tasks),
                panel,
                options.hub_model,
                options.hub_target,
                options.hub_round,
                spec.data.incomplete,
            ),
        )

    def write(self, result: FittedForecast, folder: Path) -> Bulletin:
        """Fill an empty folder."""
        with workers(result.jobs):
            bulletin = self._bulletin(result)
            write_files(bulletin, folder, self.wording, self.places)
        if self.submission is not None:
            rows = self.submission.table(result, lambda horizon: _longer(result, horizon))
            write_csv(rows, folder / self.submission.file_name(result.model))
        return bulletin

    def _bulletin(self, result: FittedForecast) -> Bulletin:
        outlook = Outlook(result, self.rule, self.previous)
        is_large = result.panel.values.size > _CELLS_WORTH_A_THREAD and result.fitted.model.instant
        with meanwhile(lambda: outlook.track_record) if is_large else nullcontext():
            assessment = outlook.with_whole
        files = [
            legible(os.fspath(each)) for each in self.spec.files if not isinstance(each, Panel)
        ]
        return Bulletin(
            result=result,
            model=result.fitted.model,
            rule=self.rule,
            assessment=assessment,
            record=result.track_record,
            alert_record=outlook.track_record,
            previous=self.previous,
            areas=self.areas,
            submission=self.submission,
            disease=self.spec.alerts.disease,
            options=self.spec.bulletin,
            adaptations=_adaptations(result),
            explanation=result.explain() if self.spec.bulletin.explain else {},
            # Neither a folder nor an address's query, which may hold a key, is for other eyes.
            sources=[
                PureWindowsPath(re.sub(r"://.*?(/|$)|\?.*", "/", file)).name for file in files
            ],
        )


def _adaptations(result: FittedForecast) -> list[tuple[str, bool, Message]]:
    if not isinstance(model := result.fitted.model, Auto):
        return []
    tried = model.adaptations(result.fitted, without_totals(result.panel))
    return [(target, applied, said) for target, _, applied, said in tried]


def _longer(result: FittedForecast, horizon: int) -> FittedForecast:
    return FittedForecast.by(result.fitted.model, result.panel, horizon, result.seed, result.jobs)
