"""The settings that every network shares, and those that each architecture adds."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.core.model.settings import setting
from epivane.models.tails import ThinTailed

Activation = Literal["relu", "tanh", "sigmoid", "gelu"]
Scaling = Literal["log", "relative", "min-max", "symmetric", "standard"]
Cell = Literal["lstm", "gru"]
Stack = Literal["generic", "trend", "season"]
InputNames = Literal["all"] | tuple[str, ...] | None

POINT_LOSSES = ("mse", "mae")
RELATIVE_SCALINGS = ("log", "relative")


@dataclass(frozen=True, kw_only=True)
class NeuralSettings(ThinTailed):
    """What a network reads, its size, and how it learns."""

    architecture: ClassVar[str]
    """The `Network` that these settings describe, as `module:Class` in `architectures`."""

    # What it reads
    window: int | None = setting(
        None, "Periods read; by default 21 days, 12 weeks or 12 months.", low=1, high=2000
    )
    scaling: Scaling = setting(
        "log",
        "log and relative start from the recent level; min-max is to [0, 1], symmetric to [-1, 1].",
    )
    difference: bool = setting(False, "Forecast the changes from one period to the next.")
    lags: tuple[int, ...] = setting((), "Lagged copies of the target, as further inputs.", low=1)
    inputs: InputNames = setting("all", "The other targets and covariates to read.")
    calendar: Literal["fourier", "one-hot"] | None = setting(
        "fourier", "The time of year as two harmonics or as the month; for days, the weekday too."
    )
    context: bool = setting(
        True, "Also read the level, the gaps, earlier seasons and the mean of all locations."
    )
    pooled: bool = setting(True, "One network for all locations, rather than one for each.")

    # Its size
    units: int = setting(32, "Width of each layer.", low=1, high=4096, search=(8, 128), log=True)
    dense: tuple[int, ...] = setting(
        (64,), "Widths of the dense layers before the output.", low=1, high=4096
    )
    embedding: int = setting(0, "Length of the vector learned for each location.", low=0, high=1024)
    activation: Activation = setting("relu", "Of the dense and convolutional layers.")
    dropout: float = setting(0.1, "Share of units dropped.", low=0, high=0.9, search=(0.0, 0.4))
    l1: float = setting(0.0, "Penalty on the absolute kernels and biases.", low=0)
    l2: float = setting(0.0, "Penalty on the squared kernels and biases.", low=0)

    # How it learns
    loss: Literal["quantile", "mse", "mae"] = setting(
        "quantile", "With mse or mae, intervals come from out-of-sample errors."
    )
    recursive: bool = setting(False, "Learn one period ahead, and feed each forecast back in.")
    optimizer: Literal["adam", "adamax", "sgd"] = setting("adam", "How weights follow gradients.")
    learning_rate: float = setting(
        0.006, "Step size.", low=1e-8, high=10, search=(0.0003, 0.02), log=True
    )
    clip: float | None = setting(1.0, "Largest norm of a gradient.", low=1e-8)
    batch: int = setting(64, "Windows in a batch.", low=1, high=65536)
    batches: int | None = setting(
        32, "Most batches in an epoch, which bounds its time; none for no limit.", low=1
    )
    mirrored: int = setting(
        300, "Most windows added upside down to under three years of log or relative data.", low=0
    )
    epochs: int = setting(16, "Most epochs to train for.", low=1)
    validation: float = setting(
        0.1, "Share of the periods, at the end, held out to judge each epoch.", low=0, high=0.5
    )
    patience: int | None = setting(
        5, "Epochs without a better validation loss before going back to the best.", low=1
    )
    final_epochs: int = setting(
        6, "Further epochs, at a falling rate, that take in the held-out periods too.", low=0
    )
    update_epochs: int | None = setting(
        4, "Epochs in which a fitted network takes in new data; none to train afresh.", low=1
    )
    restarts: int = setting(1, "Trainings from different random weights.", low=1, high=1000)
    keep: Literal["average", "best"] = setting(
        "average", "Average the restarts' forecasts, or keep the one with the lowest loss."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("recursive", "difference"):
            if getattr(self, name) and self.gives_quantiles:
                raise SettingError(
                    Message(
                        "network.needs_point_loss",
                        "{model}'s {name} works on point forecasts, so it needs the loss mse "
                        "or mae, not {loss}. Change the loss, or set {name} to false.",
                        model=self.name,
                        name=name,
                        loss=self.loss,
                    )
                )

    @property
    def is_logged(self) -> bool:
        return self.scaling == "log"

    @property
    def gives_quantiles(self) -> bool:
        return self.loss not in POINT_LOSSES

    @property
    def memory_size(self) -> int:
        """How many numbers it carries from one window to the next."""
        return 0


@dataclass(frozen=True, kw_only=True)
class RecurrentSettings(NeuralSettings):
    """The settings of recurrent layers."""

    layers: int = setting(1, "Recurrent layers.", low=1, high=16)
    cell: Cell = setting("lstm", "The recurrent unit.")
    cell_activation: Activation = setting("tanh", "Inside the recurrent unit, apart from gates.")


@dataclass(frozen=True, kw_only=True)
class ConvolutionalSettings(NeuralSettings):
    """The settings of convolutional layers."""

    filters: int = setting(32, "Of each convolution.", low=1, high=4096, search=(8, 128), log=True)
    kernel: int = setting(3, "Periods that a filter spans.", low=1, high=100)
    convolutions: int = setting(1, "Convolutional layers.", low=1, high=16)
    pool: int = setting(2, "Periods pooled into one.", low=1, high=100)
    pooling: Literal["max", "average"] = setting("max", "How they are pooled.")


@dataclass(frozen=True, kw_only=True)
class AttentionSettings(RecurrentSettings):
    """The settings of a decoder that attends to its encoder."""

    attention_dropout: float = setting(
        0.1, "Share of attention weights dropped.", low=0, high=0.9, search=(0.0, 0.4)
    )
    direct: bool = setting(
        True, "Attention also learns which lags matter, and passes their values to the forecast."
    )


@dataclass(frozen=True, kw_only=True)
class CnnLstmSettings(ConvolutionalSettings, RecurrentSettings):
    """The settings of convolutions on parts of the window, under a recurrent layer."""

    convolutions: int = setting(2, "Convolutional layers.", low=1, high=16)
    subsequences: int = setting(3, "Parts that the window is cut into.", low=1, high=100)


@dataclass(frozen=True, kw_only=True)
class NBeatsSettings(NeuralSettings):
    """The settings of stacks of blocks."""

    stacks: tuple[Stack, ...] = setting(("trend", "season", "generic"), "Each stack's basis.")
    blocks: int = setting(1, "Blocks in a stack.", low=1, high=32)
    layers: int = setting(2, "Dense layers in a block.", low=1, high=16)
    units: int = setting(64, "Width of each layer.", low=1, high=4096, search=(16, 256), log=True)
    dense: tuple[int, ...] = setting((), "Widths of further layers in a block.", low=1, high=4096)
    degree: int = setting(2, "Of the trend's polynomial.", low=0, high=8)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.stacks:
            raise SettingError(
                Message(
                    "network.no_stacks",
                    "nbeats needs at least one of the stacks generic, trend and season.",
                )
            )


@dataclass(frozen=True, kw_only=True)
class DeepArSettings(RecurrentSettings):
    """The settings of a recurrent network that gives a likelihood."""

    scaling: Literal["log"] = setting("log", "Relative to the recent level.")
    difference: bool = setting(False, "Must be false: the likelihood is of the values themselves.")
    recursive: bool = setting(False, "Must be false: it feeds its samples back in by itself.")
    loss: Literal["negative-binomial", "gaussian"] = setting(  # type: ignore[assignment]
        "negative-binomial", "The likelihood. Rates always get the Gaussian, on the log scale."
    )
    paths: int = setting(400, "Sample paths behind the quantiles.", low=20, high=20000)
