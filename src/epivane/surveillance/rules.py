"""The rule that turns reports and a forecast into alerts, disease by disease."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel
from epivane.spec.options.alerts import AlertOptions
from epivane.surveillance.diseases.single_cases import is_free, is_new
from epivane.surveillance.diseases.target_rule import TargetRule
from epivane.surveillance.methods.auto import Auto
from epivane.surveillance.thresholds import QUIET, RUN, Cells, Channel, spanning

WATCH_AT = 0.2


@dataclass(frozen=True)
class Judged:
    """By (row, period). `single` marks where one case is an alert; the last three are by row."""

    channel: Channel
    evidence: Floats
    single: Bools
    least: Floats
    is_decisive: Bools
    uses_history: Bools

    def until(self, count: int) -> "Judged":
        """For the first periods."""
        channel = Channel(*(values[:, :count] for values in vars(self.channel).values()))
        return replace(
            self, channel=channel, evidence=self.evidence[:, :count], single=self.single[:, :count]
        )

    def only(self, rows: slice | Ints) -> "Judged":
        channel = Channel(*(values[rows] for values in vars(self.channel).values()))
        return Judged(channel, *(values[rows] for values in list(vars(self).values())[1:]))

    def followed_by(self, later: "Judged") -> "Judged":
        pairs = zip(vars(self.channel).values(), vars(later.channel).values(), strict=True)
        return replace(
            self,
            channel=Channel(*map(np.hstack, pairs)),
            evidence=np.hstack([self.evidence, later.evidence]),
            single=np.hstack([self.single, later.single]),
        )


@dataclass(frozen=True)
class Rule:
    """Each target's own rule, and the chance of an outbreak from which a place is on alert."""

    targets: Mapping[str, TargetRule]
    alert_at: float

    @classmethod
    def of(cls, panel: Panel, options: AlertOptions) -> "Rule":
        """Refuses options that the panel cannot meet."""
        stated = {}
        if options.rules is not None:
            from epivane.surveillance.diseases.rules_file import read_rules

            stated = read_rules(Path(options.rules), panel, options.disease)
        return cls(TargetRule.for_each(panel, options, stated), options.alert_at)

    @property
    def watch_at(self) -> float:
        return min(WATCH_AT, self.alert_at / 2)

    def parts(self, panel: Panel, rows: Ints) -> Iterator[tuple[TargetRule, Ints]]:
        """Each rule that some of these series are judged by, and their positions among the rows."""
        places, kinds = np.divmod(rows, len(panel.targets))
        own = [self.targets[target.name] for target in panel.targets]
        rules = [*own, *(each.for_sums() for each in own)]
        if rules[len(own) :] != own:
            kinds += len(own) * np.array([place.summed for place in panel.locations])[places]
        first = np.array([rules.index(each) for each in rules])[kinds]
        for kind in np.unique(first).tolist():
            yield rules[kind], np.flatnonzero(first == kind)

    def judge(self, cells: Cells, with_evidence: bool = True) -> Judged:
        limits, evidence = np.empty((3, *cells.shape)), np.full(cells.shape, np.nan)
        single, least = np.zeros(cells.shape, dtype=bool), np.zeros(len(cells.rows))
        is_decisive, uses_history = np.zeros((2, len(cells.rows)), dtype=bool)
        for rule, at in self.parts(cells.panel, cells.rows):
            own, method = cells.only(at), rule.method
            if with_evidence:
                channel, evidence[at] = method.judge(own)
            else:
                channel = method.channel(own)
            for limit, values in zip(limits, vars(channel).values(), strict=True):
                limit[at] = values
            least[at], is_decisive[at] = rule.min_cases, method.is_decisive
            uses_history[at] = method.uses_history
            if rule.single_case:
                single[at] = rule.is_never_usual or is_free(own)
            if rule.single_case is not False and isinstance(method, Auto):
                single[at] |= is_new(own)
        least *= cells.panel.is_count[cells.rows]
        *_, threshold = np.minimum(limits, cells.panel.bounds[cells.rows, None], out=limits)
        np.maximum(threshold, np.maximum(least - 1, 0)[:, None], out=threshold)
        # Rounding keeps a count that equals its threshold from passing it by a rounding error.
        threshold.round(9, out=threshold)
        np.copyto(limits, 0, where=single)
        return Judged(Channel(*limits), evidence, single, least, is_decisive, uses_history)

    def fitted_since(self, panel: Panel, period: int) -> int:
        return min(each.method.fitted_since(panel, period) for each in self.targets.values())

    def channel_of(self, panel: Panel, series: Ints, periods: Ints) -> Channel:
        """The usual range by (series, period), each period's from the data before it."""
        return self.judge(Cells.of(panel, periods, series), with_evidence=False).channel

    def labels(self, panel: Panel) -> list[str]:
        """For each series, a short text that differs whenever its rule does."""
        found = np.empty(panel.n_series, dtype=object)
        for rule, at in self.parts(panel, np.arange(panel.n_series)):
            found[at] = self.label_of(rule)
        return list(found)

    def label_of(self, own: TargetRule) -> str:
        return own.label + f", alert_at={self.alert_at:g}" * (
            self.alert_at != AlertOptions.alert_at
        )

    def describe(self, panel: Panel) -> Message:
        """The thresholds' definitions, with the diseases' names where they differ."""
        users: dict[Message, list[str]] = {}
        for position, target in enumerate(panel.targets):
            rule = self.targets[target.name]
            users.setdefault(rule.describe(panel, position), []).append(target.name)
        sentences = [
            ReaderMessage("threshold.of", "{targets}: {rule}", targets=names, rule=said)
            if len(users) > 1
            else said
            for said, names in users.items()
        ]
        if single := [each.name for each in panel.targets if self.targets[each.name].single_case]:
            sentences.append(
                ReaderMessage(
                    "threshold.single",
                    "For {targets}, one case is an alert in a place that has had hardly any for "
                    "a year.",
                    targets=single,
                )
            )
        own = self.targets.values()
        if any(each.for_sums() != each for each in own) and any(p.summed for p in panel.locations):
            sentences.append(
                ReaderMessage(
                    "threshold.sums",
                    "Totals of places have their own threshold. {rule}",
                    rule=Auto().describe(panel),
                )
            )
        return _in_turn(sentences)

    def statuses(self, panel: Panel) -> dict[str, Message]:
        """What `alert` and `watch` mean."""
        period = panel.calendar.period
        is_decisive = all(each.method.is_decisive for each in self.targets.values())
        alert = ReaderMessage(
            "status.alert",
            "{decisive, select, "
            "true {The place is above its threshold, or has a chance of {chance, percent} or more "
            "of passing it.} "
            "other {An outbreak is under way: the place is far above what is usual, or has been "
            "above its threshold for {run}. Or it has a chance of {chance, percent} or more of "
            "passing it and staying above it.}} An alert ends after at least {quiet} below the "
            "threshold and not rising.",
            decisive=is_decisive,
            chance=self.alert_at,
            run=spanning(period, RUN[period]),
            quiet=spanning(period, QUIET[period]),
        )
        watch = ReaderMessage(
            "status.watch",
            "{decisive, select, true {The chance is {chance, percent} or more.} "
            "other {The latest report is unusually high, or the chance is {chance, percent} or "
            "more.}}",
            decisive=is_decisive,
            chance=self.watch_at,
        )
        return {"alert": alert, "watch": watch}

    def generation_intervals(self, panel: Panel) -> dict[str, Message]:
        """For each target that has one, the interval behind its Rt, and the source."""
        intervals = {each.name: self.targets[each.name].interval for each in panel.targets}
        return {name: interval.describe() for name, interval in intervals.items() if interval}


def _in_turn(sentences: list[Message]) -> Message:
    if len(sentences) == 1:
        return sentences[0]
    halves = sentences[: len(sentences) // 2], sentences[len(sentences) // 2 :]
    first, then = map(_in_turn, halves)
    return ReaderMessage("threshold.in_turn", "{first} {then}", first=first, then=then)
