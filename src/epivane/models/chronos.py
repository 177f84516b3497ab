"""Amazon's Chronos-2 and Chronos-Bolt, pretrained on time series of every kind."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from epivane.core.arrays import Floats, carry_forward
from epivane.core.errors import ModelError, reason
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Prediction, State
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.quantiles import from_log, normal_scores
from epivane.models.covariates import UsesCovariates
from epivane.models.idle import if_changed, unused_covariates

_BATCH = 100


@dataclass(frozen=True, kw_only=True)
class Chronos(UsesCovariates):
    """Chronos-2, a general foundation model. It needs `pip install ".[chronos]"` in a clone."""

    name = "chronos"
    # Its training data is not all published, so the month of its release stands in.
    trained_until = dt.date(2025, 10, 31)

    checkpoint: str = setting("amazon/chronos-2", "A Chronos-2 or Bolt model's hub name or folder.")
    history: int = setting(
        640, "Periods that it is shown; 0 for all.", low=0, search=(32, 1024), log=True
    )
    transform: Literal["log", "none"] = setting(
        "log", "Show it log(1 + x), or the values themselves.", search=("log", "none")
    )
    together: bool = setting(
        True, "Let Chronos-2 learn across locations, 100 at a time.", search=(False, True)
    )

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        yield from super().idle_settings(panel, horizon)
        if "bolt" in self.checkpoint.lower():
            alone = Message("idle.bolt", "Chronos-Bolt sees each series alone.")
            yield from if_changed(self, "together", "covariates", "events", because=alone)
            yield from unused_covariates(self, panel)

    def fitted_range(self, panel: Panel) -> Panel:
        return panel.latest(self.history)

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        _pipeline(self.checkpoint)
        return {}

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        pipeline = _pipeline(self.checkpoint)
        panel = self.with_regressors(self.fitted_range(panel), fitted.horizon)
        values = np.log1p(panel.values) if self.transform == "log" else panel.values
        seen = np.flatnonzero(~np.isnan(values).all(1))
        own = np.full((panel.n_series, fitted.horizon, len(pipeline.quantiles)), np.nan)
        for start in range(0, len(seen), _BATCH):
            rows = seen[start : start + _BATCH].tolist()
            own[rows] = self._run(pipeline, panel, values, rows, fitted.horizon)
        grid = _at_hub_levels(np.sort(own), pipeline.quantiles)
        return Prediction(from_log(grid) if self.transform == "log" else grid)

    def _run(
        self, pipeline: Any, panel: Panel, values: Floats, rows: list[int], horizon: int
    ) -> Floats:
        import torch
        from chronos import Chronos2Pipeline

        asked = {"prediction_length": horizon, "quantile_levels": pipeline.quantiles}
        if not isinstance(pipeline, Chronos2Pipeline):
            quantiles, _ = pipeline.predict_quantiles(torch.tensor(values[rows]).float(), **asked)
            return np.asarray(quantiles)
        inputs = [
            {"target": values[row], **self._covariates(panel, row // len(panel.targets), horizon)}
            for row in rows
        ]
        quantiles, _ = pipeline.predict_quantiles(inputs, cross_learning=self.together, **asked)
        return np.concatenate(quantiles)

    def _covariates(self, panel: Panel, place: int, horizon: int) -> dict[str, Any]:
        future = {
            name: carry_forward(known[place, :horizon])
            for name, known in panel.future_covariates.items()
            if known.shape[1] >= horizon
        }
        past = {name: values[place] for name, values in panel.covariates.items()}
        return {"past_covariates": past, "future_covariates": future}


@cache
def _pipeline(checkpoint: str) -> Any:
    try:
        import transformers
        from chronos import BaseChronosPipeline
    except ImportError as error:
        raise ModelError(
            Message("chronos.missing", 'chronos is an extra. In a clone: pip install ".[chronos]"')
        ) from error
    transformers.logging.disable_progress_bar()
    try:
        pipeline = BaseChronosPipeline.from_pretrained(checkpoint)
    except (OSError, ValueError) as error:
        raise ModelError(
            Message(
                "chronos.unloadable",
                "The checkpoint {name} cannot be loaded. {reason}",
                name=checkpoint,
                reason=reason(error),
            )
        ) from error
    if not hasattr(pipeline, "quantiles"):
        raise ModelError(
            Message(
                "chronos.other_kind",
                "{name} is not a Chronos-2 or Chronos-Bolt checkpoint.",
                name=checkpoint,
            )
        )
    return pipeline


def _at_hub_levels(quantiles: Floats, levels: list[float]) -> Floats:
    """Linear in normal scores, which also extends Bolt's 10% to 90% into the tails."""
    from scipy.interpolate import make_interp_spline

    weights = make_interp_spline(normal_scores(levels), np.eye(len(levels)), k=1)(normal_scores())
    return np.asarray(quantiles @ weights.T)
