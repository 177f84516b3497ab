"""The networks by name: each is an architecture with its own defaults."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Prediction, State, Tables
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.models.neural.idle import idle_settings
from epivane.models.neural.settings import (
    Activation,
    AttentionSettings,
    CnnLstmSettings,
    ConvolutionalSettings,
    DeepArSettings,
    InputNames,
    NBeatsSettings,
    NeuralSettings,
    RecurrentSettings,
)


@dataclass(frozen=True, kw_only=True)
class NeuralModel(NeuralSettings):
    """A network that reads a window of the past. JAX is imported only when one runs."""

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        yield from super().idle_settings(panel, horizon)
        yield from idle_settings(self, panel)

    def learn(self, panel: Panel, horizon: int, seed: int) -> State:
        from epivane.models.neural.learn import learn

        return learn(self, panel, horizon, seed)

    def relearn(self, fitted: Fitted, panel: Panel) -> State:
        from epivane.models.neural.learn import learn

        earlier = None if self.update_epochs is None else fitted.state
        return learn(self, panel, fitted.horizon, fitted.seed, earlier)

    def predict(self, fitted: Fitted, panel: Panel) -> Prediction:
        from epivane.models.neural.predict import predict

        return predict(self, fitted, panel)

    def explain(self, fitted: Fitted, panel: Panel) -> Tables:
        from epivane.models.neural.explain import explain

        return explain(self, fitted, panel)


@dataclass(frozen=True, kw_only=True)
class Lstm(RecurrentSettings, NeuralModel):
    """One layer of long short-term memory, whose last state gives the whole horizon."""

    name = "lstm"
    architecture = "recurrent:Plain"

    stateful: bool = setting(False, "Carry the state from each window into the next.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.stateful and (self.pooled or self.batch != 1 or self.batches is not None):
            raise SettingError(
                Message(
                    "network.stateful",
                    "A stateful {model} reads one series in order. "
                    "Set pooled to false, batch to 1 and batches to none.",
                    model=self.name,
                )
            )

    @property
    def memory_size(self) -> int:
        return 2 * self.layers * self.units if self.stateful else 0


@dataclass(frozen=True, kw_only=True)
class StackedLstm(Lstm):
    """Several LSTM layers, each reading the states of the one below."""

    name = "stacked-lstm"

    layers: int = setting(2, "Recurrent layers.", low=1, high=16)


@dataclass(frozen=True, kw_only=True)
class BiLstm(RecurrentSettings, NeuralModel):
    """Two LSTMs that read the window in opposite directions."""

    name = "bi-lstm"
    architecture = "recurrent:Bidirectional"


@dataclass(frozen=True, kw_only=True)
class EdLstm(RecurrentSettings, NeuralModel):
    """An LSTM encoder whose summary, repeated, feeds an LSTM decoder."""

    name = "ed-lstm"
    architecture = "decoders:RepeatedSummary"


@dataclass(frozen=True, kw_only=True)
class Seq2Seq(RecurrentSettings, NeuralModel):
    """An LSTM or GRU encoder, and a decoder that feeds on its own output."""

    name = "seq2seq"
    architecture = "decoders:SelfFeeding"


@dataclass(frozen=True, kw_only=True)
class AttentionLstm(AttentionSettings, NeuralModel):
    """A stacked LSTM encoder and a decoder that attends to it, with covariates and locations."""

    name = "attention-lstm"
    architecture = "decoders:Attending"

    lags: tuple[int, ...] = setting(
        (1, 3, 6, 12), "Lagged copies of the target, as further inputs.", low=1
    )
    layers: int = setting(2, "Recurrent layers of the encoder.", low=1, high=16)
    embedding: int = setting(
        4, "Length of the vector learned for each location.", low=0, high=1024, search=(2, 64)
    )


@dataclass(frozen=True, kw_only=True)
class Cnn(ConvolutionalSettings, NeuralModel):
    """A one-dimensional convolution, pooling and dense layers."""

    name = "cnn"
    architecture = "convolutional:Convolutional"

    units: int = setting(
        64, "Width of the layer after pooling.", low=1, high=4096, search=(8, 128), log=True
    )
    dense: tuple[int, ...] = setting((), "Widths of any further dense layers.", low=1, high=4096)


@dataclass(frozen=True, kw_only=True)
class CnnLstm(CnnLstmSettings, NeuralModel):
    """Two convolutions and pooling on each part of the window, then an LSTM over the parts."""

    name = "cnn-lstm"
    architecture = "convolutional:ConvolutionalRecurrent"


@dataclass(frozen=True, kw_only=True)
class NBeats(NBeatsSettings, NeuralModel):
    """N-BEATS: doubly residual stacks of dense blocks, generic or of trend and season."""

    name = "nbeats"
    architecture = "nbeats:DoublyResidual"


@dataclass(frozen=True, kw_only=True)
class DeepAr(DeepArSettings, NeuralModel):
    """DeepAR: an autoregressive LSTM with a negative-binomial head, forecast by sampling paths."""

    name = "deepar"
    architecture = "deepar:Autoregressive"


@dataclass(frozen=True, kw_only=True)
class Narnn(NeuralModel):
    """A nonlinear autoregression: a small network on lags, fed its own forecasts."""

    name = "narnn"
    architecture = "perceptron:Perceptron"

    inputs: InputNames = setting(None, "The other targets and covariates to read.")
    calendar: Literal["fourier", "one-hot"] | None = setting(
        None, "The time of year as two harmonics or as the month; for days, the weekday too."
    )
    context: bool = setting(False, "Also read the level, the gaps and earlier seasons.")
    units: int = setting(16, "Hidden units.", low=1, high=4096, search=(2, 64), log=True)
    dense: tuple[int, ...] = setting((), "Widths of any further dense layers.", low=1, high=4096)
    activation: Activation = setting("tanh", "Of the hidden units.")
    dropout: float = setting(0.0, "Share of units dropped.", low=0, high=0.9, search=(0.0, 0.4))
    loss: Literal["quantile", "mse", "mae"] = setting(
        "mae", "With mse or mae, intervals come from out-of-sample errors."
    )
    recursive: bool = setting(True, "Learn one period ahead, and feed each forecast back in.")
