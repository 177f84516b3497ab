"""One target's rule, from the options, its row in a rules file and what is known of its disease."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from epivane.core.errors import SettingError
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel, Target
from epivane.reading.words.headings import count_kind
from epivane.spec.options.alerts import AlertOptions
from epivane.surveillance.diseases.catalogue import Interval, disease_of
from epivane.surveillance.methods.auto import Auto
from epivane.surveillance.methods.choice import method_for
from epivane.surveillance.methods.fixed import Fixed
from epivane.surveillance.thresholds import Method


@dataclass(frozen=True)
class Stated:
    """What a rules file says of a disease. None leaves it to the options."""

    method: Method | None = None
    min_cases: int | None = None
    single_case: bool | None = None
    interval: Interval | None = None


@dataclass(frozen=True)
class TargetRule:
    """`single_case` is None for a disease without that rule, and False if the user forbade it."""

    method: Method
    min_cases: int
    single_case: bool | None
    interval: Interval | None
    skipped: tuple[int, ...] = ()
    is_never_usual: bool = False

    @classmethod
    def for_each(
        cls, panel: Panel, options: AlertOptions, stated: Mapping[str, Stated]
    ) -> dict[str, "TargetRule"]:
        general, skipped = method_for(options.threshold), _years(options.skip_years)
        given = Interval.written(options.generation_interval)
        said = [stated.get(target.name, Stated()) for target in panel.targets]
        methods = _applied(panel, [each.method or general for each in said])
        if skipped and not any(method.skipping(skipped) for method in methods):
            raise SettingError(
                Message(
                    "alerts.skip_fixed",
                    "`skip_years` has no effect on this threshold; leave it out.",
                )
            )
        rules = {}
        for target, own, method in zip(panel.targets, said, methods, strict=True):
            disease = disease_of(target, options.disease)
            # Whoever sets a level has said how many cases matter.
            is_listed = bool(disease and disease.single_case and method.uses_history)
            least = next(
                n for n in (own.min_cases, options.min_cases, method.least) if n is not None
            )
            interval = own.interval or given or (disease.interval if disease else None)
            shortened = method.skipping(skipped)
            rules[target.name] = cls(
                method=shortened or method,
                min_cases=least,
                single_case=(is_listed or None) if own.single_case is None else own.single_case,
                interval=interval if _counts_cases(target) else None,
                skipped=skipped if shortened else (),
                is_never_usual=bool(disease and disease.is_never_usual),
            )
        return rules

    @property
    def label(self) -> str:
        parts = [self.method.label]
        parts += [f"min_cases={self.min_cases}"] * (self.min_cases != self.method.least)
        parts += [f"skip_years={' '.join(map(str, self.skipped))}"] * bool(self.skipped)
        return ", ".join(parts + ["single_case"] * bool(self.single_case))

    def for_sums(self) -> "TargetRule":
        """A count that was set for single places says nothing of a total that epivane made."""
        is_rate = isinstance(self.method, Fixed) and self.method.per
        if self.method.uses_history or is_rate:
            return self
        return replace(self, method=Auto(), min_cases=Auto.least)

    def describe(self, panel: Panel, position: int) -> Message:
        definition = self.method.describe(panel)
        if self.min_cases <= 1 or panel.targets[position].kind != "count":
            return definition
        return ReaderMessage(
            "threshold.least",
            "{definition} A count under {least} is never above it.",
            definition=definition,
            least=self.min_cases,
        )


def _applied(panel: Panel, methods: list[Method]) -> list[Method]:
    """Each method checked against its own targets. Those that a file leaves out get the default."""
    ready = {}
    for method in dict.fromkeys(methods):
        own = [position for position, each in enumerate(methods) if each == method]
        ready[method] = method.applied_to(
            panel if len(own) == len(methods) else panel.take(targets=own)
        )
    return [
        ready[method] if ready[method].covers(target) else Auto()
        for method, target in zip(methods, panel.targets, strict=True)
    ]


def _counts_cases(target: Target) -> bool:
    are_deaths = target.deaths_among is not None or count_kind(target.name) == "deaths"
    return target.kind == "count" and not are_deaths


def _years(given: str | int | Iterable[int] | None) -> tuple[int, ...]:
    text = str(given) if isinstance(given, str | int) else ",".join(map(str, given or ()))
    years = [part.strip() for part in text.split(",") if part.strip()]
    if not all(re.fullmatch(r"[12]\d{3}", year) for year in years):
        raise SettingError(
            Message(
                "alerts.bad_years",
                "`skip_years` takes years with commas, as in 2019,2023, not {given, quoted}.",
                given=text,
            )
        )
    return tuple(sorted(set(map(int, years))))
