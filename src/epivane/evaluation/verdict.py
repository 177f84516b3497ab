"""What a ranking does and does not show, in plain sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from epivane.evaluation.differences import can_test
from epivane.evaluation.metrics import TITLES
from epivane.evaluation.scoresheet import Scoresheet
from epivane.evaluation.significance import ALPHA, FEWEST_ORIGINS
from epivane.evaluation.trials import BASELINE, Trial

Row = dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    """`headline` is the finding for one target; `cautions` are what could make it mislead."""

    target: str
    headline: str
    details: tuple[str, ...]
    cautions: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join((self.headline, *self.details, *self.cautions))


def verdict(sheet: Scoresheet, ranking: pl.DataFrame, trials: Sequence[Trial]) -> Verdict:
    names = {(trial.entry.label, trial.entry.window): trial.name for trial in trials}
    rows = [row | {"name": names[row["model"], row["window"]]} for row in ranking.to_dicts()]
    ranked = [row for row in rows if row["rank"] is not None]
    title = TITLES[sheet.scoring.rank_by]
    cautions = (*_failures(rows), *_training_ranges(rows, trials))
    if not sheet.common.any():
        return Verdict(sheet.target, "Nothing was reported in the test periods.", (), ())
    if not ranked:
        why = f"{title} is undefined where the observations are zero or do not vary."
        return Verdict(sheet.target, f"The models cannot be ranked by {title}.", (why,), cautions)
    if all(row["model"] == BASELINE for row in ranked):
        return Verdict(sheet.target, "There is no model to compare with flat.", (), cautions)
    headline, *details = _against_flat(ranked, title)
    return Verdict(sheet.target, headline, (*details, *_against_best(sheet, ranked)), cautions)


def listing(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`."""
    *first, last = (
        names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} others"]
    )
    return f"{', '.join(first)} and {last}" if first else last


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.{3 if p_value < 0.1 else 2}f}"


def _against_flat(ranked: Sequence[Row], title: str) -> list[str]:
    best = ranked[0]
    if best["model"] == BASELINE:
        closest = next(row for row in ranked if row["model"] != BASELINE)
        times = closest["relative"]
        gap = "is not perfect, as flat's is" if times is None else f"is {times:.2f} times flat's"
        return [
            "Nothing beats the flat forecast.",
            f"The closest is {closest['name']}, whose {title} {gap}.",
        ]
    loss = "1 − R²" if title == "R²" else title
    lower = 1 - best["relative"]
    gain = f"Its {loss} is {lower:.0%} below that of flat, which repeats the last value"
    if best["p_flat"] is None:
        return [f"{best['name']} ranks first.", f"{gain}."]
    if best["p_flat"] < ALPHA:
        return [
            f"{best['name']} ranks first, and beats the flat forecast.",
            f"{gain} ({p_text(best['p_flat'])}).",
        ]
    return [
        f"{best['name']} ranks first, but its lead over the flat forecast could be chance.",
        f"{gain} ({p_text(best['p_flat'])}).",
    ]


def _against_best(sheet: Scoresheet, ranked: Sequence[Row]) -> list[str]:
    best, *others = ranked
    if not can_test(sheet):
        return [
            f"The models cannot be told apart on this evidence: a test needs {FEWEST_ORIGINS} "
            f"origins, and this back-test has {sheet.origins.sum()}. Rolling origins give more."
        ]
    close = [row["name"] for row in others if row["p_best"] is None or row["p_best"] >= ALPHA]
    if not close:
        return [f"{best['name']} is significantly better than every other model."]
    return [f"{listing(close)} cannot be told apart from {best['name']} on this evidence."]


def _failures(rows: Sequence[Row]) -> list[str]:
    unranked = [row["name"] for row in rows if row["failed"] and row["forecasts"] is None]
    partial = [row["name"] for row in rows if row["failed"] and row["forecasts"] is not None]
    sentences = []
    if unranked:
        sentences.append(f"{listing(unranked)} failed too often to be ranked.")
    if partial:
        sentences.append(
            f"{listing(partial)} failed on some forecasts, which are left out for every model."
        )
    return sentences


def _training_ranges(rows: Sequence[Row], trials: Sequence[Trial]) -> list[str]:
    marked = {row["model"] for row in rows if row["in_training_range"]}
    ends = {t.entry.label: t.entry.model.trained_until for t in trials if t.entry.label in marked}
    return [
        f"This back-test is inside the training range of {label}, which ends on {end}. Its "
        "training data may include these very series, so its scores may flatter it."
        for label, end in ends.items()
    ]
