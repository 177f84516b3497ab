"""`auto`: run the network over the user's past, and keep the corrections that clearly help."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.arrays import sum_observed
from epivane.core.copula import Dependence
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Prediction, State, Tables
from epivane.core.model.settings import setting
from epivane.core.nowcasting.estimation import nowcast_of
from epivane.core.panel import Panel
from epivane.core.work.workers import one_thread
from epivane.models.auto.adaptation import BLEND, SPREAD, adapt, adapted
from epivane.models.auto.dependence import at_present
from epivane.models.auto.sparse import SparseMeans
from epivane.models.pretrained import Pretrained, in_whole_cases

_MOST_TARGETS = 4


class Adaptation(NamedTuple):
    target: str
    step: str
    applied: bool
    said: Message


@dataclass(frozen=True, kw_only=True)
class Auto(Pretrained):
    """The default: the pretrained network, adapted to your data where that clearly helps."""

    name = "auto"

    add_up: bool = setting(True, "Forecast a total that stands among its parts as their sum.")

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        busiest = np.argsort(-sum_observed(panel.cube).sum(0), kind="stable")[:_MOST_TARGETS]
        with one_thread():
            return {
                panel.targets[at].name: adapt(self, panel, at, horizon) for at in sorted(busiest)
            }

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        grid, count = self.quantiles(panel, fitted.horizon), len(panel.targets)
        for at, target in enumerate(panel.targets):
            learned = fitted.state.get(target.name, {"steps": []})
            if any(step["applied"] for step in learned["steps"]):
                grid[at::count] = adapted(grid[at::count], panel, at, learned)
        found = [learned["dependence"] for learned in fitted.state.values()]
        dependence = Dependence(
            **{key: float(np.mean([each[key] for each in found])) for key in found[0]}
        )
        dependence = at_present(dependence, panel)
        means = SparseMeans.of(self, panel, grid)
        grid = in_whole_cases(grid, panel)
        return Prediction(grid, dependence=dependence, add_up=self.add_up, means=means)

    def explain(self, fitted: Fitted, panel: Panel) -> Tables:
        rows = [(*each[:-1], str(each.said)) for each in self.adaptations(fitted, panel)]
        schema = ["target", "step", "applied", "message"]
        return {"adaptations": pl.DataFrame(rows, schema=schema, orient="row")}

    def adaptations(self, fitted: Fitted, panel: Panel) -> Iterator[Adaptation]:
        """What was tried for each target, and what came of it."""
        is_nowcast = self.revisions and (panel.doubt is not None or nowcast_of(panel) is not None)
        for target in panel.targets:
            if is_nowcast:
                said = Message(
                    "auto.revisions", "The forecast starts from the nowcast of the latest values."
                )
                yield Adaptation(target.name, "revisions", True, said)
            steps = fitted.state.get(target.name, {"steps": []})["steps"]
            for step in steps:
                name = f"{step['name']} ahead" if step.get("ahead") else step["name"]
                yield Adaptation(target.name, name, step["applied"], _told(step))
            if not steps:
                said = Message("auto.too_short", "Too little data to test any adaptation on.")
                yield Adaptation(target.name, "none", False, said)


def _told(step: State) -> Message:
    if step.get("ahead"):
        what = Message(
            "auto.signal_ahead", "using the future values of {signal}", signal=step["name"]
        )
    elif step["name"] == BLEND:
        what = Message("auto.blend", "blending with the flat and seasonal forecasts")
    elif step["name"] == SPREAD and not step["applied"]:
        what = Message("auto.any_spread", "scaling the intervals")
    elif step["name"] == SPREAD:
        factor = np.mean(step["weights"])
        what = Message("auto.spread", "scaling the intervals by {factor}", factor=factor)
    else:
        what = Message("auto.signal", "using {signal}", signal=step["name"])
    if step["applied"]:
        return Message(
            "auto.applied",
            "Applied: {what} cut past errors on this data by {gain, percent}.",
            what=what,
            gain=step["gain"],
        )
    return Message(
        "auto.not_applied", "Not applied: {what} brought no clear gain on this data.", what=what
    )
