"""Scores on held-out sources, which design choices are made on."""

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.quantiles import LEVELS
from epivane.core.scores import wis
from training.augment import as_weeks
from training.corpus import Epidemic
from training.examples import Examples, draw, source_chances

_PER_SOURCE = 4000


def validation_examples(held_out: list[Epidemic]) -> dict[str, Examples]:
    """Unaltered examples of each source; daily sources also as weeks, for new outbreaks."""
    rng = np.random.default_rng(0)
    sources: dict[str, list[Epidemic]] = {}
    for epidemic in held_out:
        sources.setdefault(epidemic.source, []).append(epidemic)
        if epidemic.calendar.period == "day":
            sources.setdefault(f"{epidemic.source}_as_weeks", []).append(as_weeks(rng, epidemic))
    examples = {}
    for source, epidemics in sources.items():
        chances = source_chances(epidemics)
        counts = rng.multinomial(_PER_SOURCE, chances / chances.sum())
        drawn = [
            draw(rng, e, n, is_training=False) for e, n in zip(epidemics, counts, strict=True) if n
        ]
        examples[source] = Examples.joined([part for parts in drawn for part in parts])
    return examples


def score(examples: Examples, quantiles: Floats) -> tuple[float, float, float]:
    """Log WIS and the coverage of the 50% and 95% intervals, from the network's output."""
    seen = ~np.isnan(examples.change)
    grid = np.maximum(quantiles + examples.level[:, None, None], 0)[seen]
    observed = (examples.change + examples.level[:, None])[seen]
    lowers = np.searchsorted(LEVELS, [0.25, 0.025])
    inside = (grid[:, lowers] - 1e-4 <= observed[:, None]) & (
        observed[:, None] <= grid[:, -1 - lowers] + 1e-4
    )
    return float(wis(grid, observed).mean()), float(inside[:, 0].mean()), float(inside[:, 1].mean())
