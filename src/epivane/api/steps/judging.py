"""From the options that `compare` and `score` share to their entries and their scoring."""

from collections.abc import Sequence
from typing import Any, cast

from epivane.core.errors import SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.places.matching import PlaceMatcher
from epivane.core.scores import WsmWeights
from epivane.evaluation.scoring.metrics import ALL_LEVELS, Scoring
from epivane.evaluation.submitted.entries import Entries
from epivane.evaluation.submitted.files import read_entries
from epivane.evaluation.trials import BASELINE
from epivane.spec.options.backtest import ScoringOptions


def entries_of(options: ScoringOptions, panel: Panel) -> Entries | None:
    if options.entries is not None:
        return Entries.of(
            read_entries(options.entries), panel, comma_list(options.hub_target or ())
        )
    if options.hub_target is not None:
        raise SettingError(Message("compare.target_alone", "`hub_target` needs `entries`."))
    return None


def scoring_of(
    options: ScoringOptions,
    labels: Sequence[str],
    entries: Entries | None,
    baseline: str = BASELINE,
) -> Scoring:
    """`labels` are those of the models that will be run."""
    theirs, baseline = entries.names if entries else [], options.baseline or baseline
    if shared := [label for label in labels if label in theirs]:
        raise SettingError(
            Message(
                "compare.label_taken",
                "An entry is called {label}, and so is a model that would be run. Rename one.",
                label=shared[0],
            )
        )
    if baseline not in (*labels, *theirs):
        raise SettingError(
            Message(
                "compare.unknown_baseline",
                "Unknown baseline {name, quoted}.",
                name=baseline,
                advice=suggestions(baseline, [*labels, *theirs]),
            )
        )
    levels = entries.levels if entries else ALL_LEVELS
    return Scoring(options.rank_by, _weights(options.weights), baseline, levels)


def places_in(given: Any, panel: Panel) -> list[str]:
    """The ids of the locations that were typed. A name may itself hold a comma."""
    matcher, rows = PlaceMatcher(panel.tree), panel.tree.rows
    is_one = isinstance(given, str) and matcher.candidates(given, typed=True)
    ids = []
    for text in [given] if is_one else comma_list(given or ()):
        found = [place.id for place in matcher.candidates(text, typed=True) if place.id in rows]
        if not found:
            raise SettingError(
                Message(
                    "compare.unknown_location",
                    "{name, quoted} is not among the locations compared.",
                    name=text,
                    advice=suggestions(text, map(panel.tree.labels.__getitem__, rows)),
                )
            )
        ids += found
    return list(dict.fromkeys(ids))


def comma_list(given: Any) -> tuple[str, ...]:
    """From a list, or from text with commas."""
    parts = given if isinstance(given, list | tuple) else str(given).split(",")
    return tuple(text for part in parts if (text := str(part).strip()))


def _weights(given: str | Sequence[float]) -> WsmWeights:
    try:
        return cast(WsmWeights, tuple(map(float, comma_list(given))))
    except ValueError:
        raise SettingError(
            Message(
                "compare.weights",
                "`weights` takes three numbers, such as 0.5,0.25,0.25, not {given, quoted}.",
                given=str(given),
            )
        ) from None
