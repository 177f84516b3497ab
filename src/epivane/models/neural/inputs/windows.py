"""The window builder: a panel's series, cut into the examples that every network reads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from epivane.core.arrays import Floats, Ints
from epivane.core.errors import ModelError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Calendar
from epivane.models.neural.inputs.layout import Layout, target_scale, transformed
from epivane.models.neural.inputs.scaling import Scaled, gather, recent_level, without_gaps
from epivane.models.neural.inputs.seasons import calendar_features, seasonal_profile, seasons_back
from epivane.models.neural.settings import RELATIVE_SCALINGS, NeuralSettings

Tensor = Any
"""A NumPy array on the host, or JAX's inside a compiled function."""

Channels = list[tuple[str, Floats]]


class Windows(NamedTuple):
    """Examples along the first axis. A scaled value v stands for `level + spread * v`."""

    past: Tensor  # (n, window, channel); the target is the first channel
    known: Tensor  # (n, window + steps, channel)
    static: Tensor  # (n, channel)
    place: Tensor  # (n,): 1 + the location's position in training; 0 for a new one
    memory: Tensor  # (n, size): what a stateful network kept from the window before
    target: Tensor  # (n, steps)
    weight: Tensor  # (n, steps); zero where the target is unknown
    level: Tensor  # (n, 1)
    spread: Tensor  # (n, 1)

    @property
    def size(self) -> int:
        return len(self.past)

    @property
    def ahead(self) -> Tensor:
        """The known inputs over the horizon."""
        return self.known[:, self.past.shape[1] :]

    def each(self, change: Callable[[Tensor], Tensor]) -> "Windows":
        return Windows(*map(change, self))

    def take(self, picks: Ints) -> "Windows":
        """By an index of any shape, in which -1 is padding that carries no weight."""
        taken = self.each(lambda array: array.take(picks, axis=0))
        return taken._replace(weight=taken.weight * (picks >= 0)[..., None])


@dataclass(frozen=True)
class Source:
    """All that one network reads from a panel. A row is a location."""

    model: NeuralSettings
    layout: Layout
    calendar: Calendar
    own: Scaled
    others: dict[str, Scaled]
    covariates: dict[str, Floats]
    places: Ints

    @classmethod
    def of(cls, model: NeuralSettings, layout: Layout, panel: Panel) -> Self:
        _check_inputs(model, layout, panel)
        trained = {location: place for place, location in enumerate(layout["locations"], 1)}
        places = np.array([trained.get(location.id, 0) for location in panel.locations])

        def scaled(name: str) -> Scaled:
            values, stored = transformed(model, panel, name), layout["scales"][name]
            scale = stored[:, places - 1]
            if not places.all():
                scale = np.where(places > 0, scale, target_scale(model, values))
            return Scaled.of(
                values, scale, model.scaling in RELATIVE_SCALINGS, panel.calendar.period
            )

        def covariate(name: str) -> Floats:
            centre, width = layout["scales"][name]
            return without_gaps((panel.with_future(name) - centre) / width)

        others = {name: scaled(name) for name in layout["other_targets"]}
        covariates = {name: covariate(name) for name in (*layout["covariates"], *layout["known"])}
        own = scaled(layout["target"])
        return cls(model, layout, panel.calendar, own, others, covariates, places)

    @property
    def n_periods(self) -> int:
        return int(self.own.values.shape[1])

    def latest(self) -> Windows:
        """Each location's window at the last period."""
        return self.cut(*self._at_the_end())

    def cut(self, rows: Ints, origins: Ints) -> Windows:
        """The window that ends at each origin. No input lies past it, but for those known ahead."""
        level, spread = self.own.footing(rows, origins)
        past, known, static = self._channels(rows, origins, level, spread)
        steps = np.arange(1, self.layout["steps"] + 1)
        weight = self.own.observed(rows, origins, steps)
        target = (gather(self.own.values, rows, origins, steps) - level) / spread
        return Windows(
            past=_stacked(past, (len(rows), self.layout["window"])),
            known=_stacked(known, (len(rows), self.layout["window"] + len(steps))),
            static=_stacked(static, (len(rows),)),
            place=self.places[rows].astype(np.int32),
            memory=np.zeros((len(rows), self.model.memory_size), np.float32),
            target=target.astype(np.float32),
            weight=weight.astype(np.float32),
            level=level.astype(np.float32),
            spread=spread.astype(np.float32),
        )

    def names(self) -> list[list[str]]:
        """The input behind each channel of `past`, of `known` and of `static`."""
        cells = self._at_the_end()
        groups = self._channels(*cells, *self.own.footing(*cells))
        return [[name for name, _ in channels] for channels in groups]

    def unscaled(self, scaled: Floats) -> Floats:
        """Forecasts (location, step, output) of the latest windows, in `transformed` units."""
        level, spread = self.own.footing(*self._at_the_end())
        return np.asarray(level[..., None] + spread[..., None] * scaled)

    def extended(self, column: Floats) -> Self:
        """With a forecast as the target's next period. Other inputs hold their last value."""
        return replace(self, own=self.own.extended(column))

    def _at_the_end(self) -> tuple[Ints, Ints]:
        return np.arange(len(self.places)), np.full(len(self.places), self.n_periods - 1)

    def _channels(
        self, rows: Ints, origins: Ints, level: Floats, spread: Floats
    ) -> tuple[Channels, Channels, Channels]:
        static: Channels = []
        if self.model.context and self.model.is_logged:
            static = [("level", level[:, 0] / 4 - 1), ("volatility", np.log(spread[:, 0]) / 2)]
        return self._past(rows, origins, level, spread), self._known(rows, origins, spread), static

    def _past(self, rows: Ints, origins: Ints, level: Floats, spread: Floats) -> Channels:
        offsets, target = np.arange(1 - self.layout["window"], 1), self.layout["target"]
        channels: Channels = [
            (
                f"{target} lagged {lag}" if lag else target,
                (gather(self.own.values, rows, origins, offsets - lag) - level) / spread,
            )
            for lag in (0, *self.model.lags)
        ]
        for name, other in self.others.items():
            centre, width = other.footing(rows, origins)
            channels.append((name, (gather(other.values, rows, origins, offsets) - centre) / width))
        channels += [
            (name, gather(self.covariates[name], rows, origins, offsets))
            for name in self.layout["covariates"]
        ]
        if self.model.context:
            channels.append(("gaps", 1.0 - self.own.observed(rows, origins, offsets)))
        if self.model.context and self.model.pooled and not self.model.recursive:
            course = gather(self._common_course, 0 * rows, origins, offsets)
            course -= recent_level(course, self.own.period)
            channels.append(("all locations", course / (spread if self.own.relative else 1)))
        return channels

    def _known(self, rows: Ints, origins: Ints, spread: Floats) -> Channels:
        window, period = self.layout["window"], self.own.period
        offsets = np.arange(1 - window, self.layout["steps"] + 1)
        channels = [
            (name, gather(self.covariates[name], rows, origins, offsets))
            for name in self.layout["known"]
        ]
        if self.model.context:
            earlier = seasons_back(offsets, period)
            season = gather(self._profile, rows, origins, earlier)
            season[origins[:, None] + earlier < 0] = np.nan
            season -= recent_level(season[:, :window], period)
            channels.append(("earlier seasons", np.nan_to_num(season / spread)))
        if self.model.calendar:
            periods = origins[:, None] + offsets
            span = np.arange(periods.min(), periods.max() + 1)
            table = calendar_features(
                self.calendar, span, self.model.calendar, self.layout["yearly"]
            )
            channels += [("calendar", column[periods - span[0]]) for column in table.T]
        return channels

    @cached_property
    def _profile(self) -> Floats:
        return seasonal_profile(np.where(self.own.seen, self.own.values, np.nan), self.own.period)

    @cached_property
    def _common_course(self) -> Floats:
        return self.own.common_course()


def _stacked(channels: Channels, shape: tuple[int, ...]) -> Floats:
    stacked = np.empty((*shape, len(channels)), np.float32)
    for position, (_, values) in enumerate(channels):
        stacked[..., position] = values
    return stacked


def _check_inputs(model: NeuralSettings, layout: Layout, panel: Panel) -> None:
    present = {*(target.name for target in panel.targets), *panel.covariates}
    if absent := [name for name in layout["scales"] if name not in present]:
        raise ModelError(
            Message(
                "network.lacks_input",
                "{model} was fitted with {names} as input, which this data lacks.",
                model=model.name,
                names=absent,
            )
        )
