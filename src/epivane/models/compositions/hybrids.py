"""A model of each series, plus a network that forecasts what it leaves unexplained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Protocol, runtime_checkable

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Prediction, State, Tables
from epivane.core.model.local import LocalModel, Series
from epivane.core.model.prediction import Reason
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.quantiles import MEDIAN, from_log
from epivane.models.classical.arima import Arima
from epivane.models.classical.compartmental import Sir
from epivane.models.neural.models import Narnn, NeuralModel, Seq2Seq
from epivane.models.tails import ThinTailed


@runtime_checkable
class HasFittedValues(Protocol):
    def fitted_values(self, state: State, series: Series) -> Floats:
        """What the model makes of each of the series' own periods; NaN where it says nothing."""


@dataclass(frozen=True, kw_only=True)
class Hybrid(ThinTailed):
    """The base's forecast, quantiles and all, moved by the network's forecast of its residuals."""

    base: LocalModel
    network: NeuralModel
    residuals: Literal["log", "plain"] = setting(
        "log", "Whether residuals are differences of log(1 + x), or of the values themselves."
    )
    epochs: int | None = setting(None, "The network's epochs; none for its own setting.", low=1)
    restarts: int | None = setting(None, "The network's restarts; none for its own setting.", low=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.base, HasFittedValues):
            raise SettingError(
                Message(
                    "hybrid.bad_base",
                    "{model}'s base must give fitted values, as arima and sir do.",
                    model=self.name,
                )
            )
        if not isinstance(self.network, NeuralModel) or self.network.name == "deepar":
            raise SettingError(
                Message(
                    "hybrid.bad_network",
                    "{model}'s network must be a network other than deepar.",
                    model=self.name,
                )
            )

    @property
    def is_logged(self) -> bool:
        return self.residuals == "log"

    @property
    def gives_quantiles(self) -> bool:
        return self.base.gives_quantiles

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        yield from super().idle_settings(panel, horizon)
        yield from self.base.idle_settings(panel, horizon)
        yield from self._corrector.idle_settings(replace(panel, covariates={}), horizon)

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        base = self.base.fit(panel, horizon, seed)
        network = self._corrector.learn(self._residuals(base, panel), horizon, seed)
        return {"base": base, "network": network}

    def relearn(self, fitted: Fitted, panel: Panel) -> State:
        base = fitted.state["base"].update(panel)
        network = self._corrector.relearn(self._trained(fitted), self._residuals(base, panel))
        return {"base": base, "network": network}

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        base = fitted.state["base"]
        first = self.base.predict(base, panel)
        second = self._corrector.predict(self._trained(fitted), self._residuals(base, panel))
        shift = second.point if second.grid is None else second.grid[..., MEDIAN]
        assert shift is not None
        grid = first.grid if self.gives_quantiles else None
        return Prediction(
            grid=None if grid is None else self._moved(grid, shift[..., None]),
            point=None if first.point is None else self._moved(first.point, shift),
            failures={**second.failures, **first.failures},
        )

    def explain(self, fitted: Fitted, panel: Panel) -> Tables:
        base = fitted.state["base"]
        network = self._corrector.explain(self._trained(fitted), self._residuals(base, panel))
        return network | self.base.explain(base, panel)

    @property
    def _corrector(self) -> NeuralModel:
        """The network as it is run. Residuals have either sign, so it cannot take their log."""
        network = self.network
        return replace(
            network,
            scaling="relative" if network.scaling == "log" else network.scaling,
            epochs=self.epochs or network.epochs,
            restarts=self.restarts or network.restarts,
        )

    def _trained(self, fitted: Fitted) -> Fitted:
        return replace(fitted, model=self._corrector, state=fitted.state["network"])

    def _residuals(self, base: Fitted, panel: Panel) -> Panel:
        label = Message("progress.residuals", "Taking residuals of {model}", model=self.base.name)
        answers = self.base.each_fitted(self._residuals_of, base, panel, label)
        values = np.full(panel.values.shape, np.nan)
        for row, answer in enumerate(answers):
            if not isinstance(answer, Reason):
                first = np.argmax(~np.isnan(panel.values[row]))
                values[row, first : first + len(answer)] = answer
        return panel.with_values(values)

    def _residuals_of(self, state: State | Reason, series: Series) -> Floats | Reason:
        if isinstance(state, Reason):
            return state
        assert isinstance(self.base, HasFittedValues)
        fitted = self.base.fitted_values(state, series)
        return self._scaled(series.reported) - self._scaled(fitted)

    def _scaled(self, values: Floats) -> Floats:
        return np.log1p(np.maximum(values, 0)) if self.is_logged else values

    def _moved(self, values: Floats, shift: Floats) -> Floats:
        moved = self._scaled(values) + shift
        return from_log(moved) if self.is_logged else moved


@dataclass(frozen=True, kw_only=True)
class ArimaNarnn(Hybrid):
    """ARIMA for the linear part, plus a nonlinear autoregression on its residuals."""

    name = "arima-narnn"

    base: LocalModel = setting(Arima(), "The model whose residuals are forecast.")
    network: NeuralModel = setting(
        Narnn(scaling="standard", window=4), "The network that forecasts them."
    )


@dataclass(frozen=True, kw_only=True)
class SirSeq2Seq(Hybrid):
    """An SIR epidemic curve, plus Seq2Seq on how the data departs from it."""

    name = "sir-seq2seq"
    needs_incidence = True

    base: LocalModel = setting(Sir(anchor=False), "The model whose residuals are forecast.")
    network: NeuralModel = setting(
        Seq2Seq(scaling="relative", inputs=None, calendar=None, context=False),
        "The network that forecasts them.",
    )

    @property
    def gives_quantiles(self) -> bool:
        """SIR's intervals describe the misfit that the network is there to remove."""
        return False
