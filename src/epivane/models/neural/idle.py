"""The settings of a network that its other settings, or the data, leave with nothing to do."""

from collections.abc import Iterator

from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.models.idle import if_changed, unused_covariates
from epivane.models.neural.inputs.layout import has_years
from epivane.models.neural.settings import (
    RELATIVE_SCALINGS,
    ConvolutionalSettings,
    NBeatsSettings,
    NeuralSettings,
    RecurrentSettings,
)


def idle_settings(model: NeuralSettings, panel: Panel) -> Iterator[Message]:
    for name, because in (*_in_training(model, panel), *_in_layers(model)):
        yield from if_changed(model, name, because=because)
    if not model.inputs:
        yield from unused_covariates(model, panel)


def _in_training(model: NeuralSettings, panel: Panel) -> Iterator[tuple[str, Message]]:
    if model.restarts == 1:
        yield "keep", Message("idle.one_restart", "It chooses among several restarts.")
    if not model.validation:
        yield "patience", Message("idle.no_validation", "No periods are held out to judge by.")
    if has_years(panel) or model.scaling not in RELATIVE_SCALINGS or model.memory_size:
        yield (
            "mirrored",
            Message("idle.not_mirrored", "It is for under three years of log or relative data."),
        )
    if (
        model.calendar == "fourier"
        and not has_years(panel)
        and panel.calendar.period is not Period.DAY
    ):
        yield "calendar", Message("idle.few_years", "The time of year needs three years of data.")


def _in_layers(model: NeuralSettings) -> Iterator[tuple[str, Message]]:
    if isinstance(model, ConvolutionalSettings):
        if model.pool == 1:
            yield "pooling", Message("idle.no_pooling", "Nothing is pooled.")
    elif isinstance(model, RecurrentSettings) and not model.dense:
        yield (
            "activation",
            Message("idle.no_dense", "There are no dense layers; see cell_activation."),
        )
    if isinstance(model, NBeatsSettings) and "trend" not in model.stacks:
        yield "degree", Message("idle.no_trend_stack", "There is no trend stack.")
