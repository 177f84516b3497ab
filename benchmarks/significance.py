"""How often two equally good models are found to differ: `python -m benchmarks.significance`."""

import numpy as np
from scipy.signal import lfilter

from benchmarks.figures import report
from epivane.evaluation.scoring import significance

RUNS = 4000
# Origins, their overlap, and the autocorrelation of the errors.
CASES = (
    (4, 1, 0),
    (8, 1, 0),
    (20, 1, 0),
    (20, 1, 0.5),
    (20, 4, 0),
    (28, 14, 0),
    (100, 4, 0.5),
    (20, 1, 0.9),
)


def equal_models(origins: int, overlap: int, memory: float = 0.0) -> np.ndarray:
    """Differences in absolute error of two equally good models, whose errors overlap and last."""
    shocks = np.random.default_rng(0).standard_t(5, (2, RUNS, origins + 50))
    errors = lfilter(np.ones(overlap), [1, -memory], shocks)[..., 50:]
    return np.abs(errors[0]) - np.abs(errors[1])


def found_different(differences: np.ndarray, overlap: int) -> float:
    return (significance.diebold_mariano(differences, overlap) < 0.05).mean()


def holding_zero(differences: np.ndarray, overlap: int) -> float:
    origins = differences.shape[1]
    length = significance.block_length(origins, overlap)
    drawn = differences @ significance.block_resamples(origins, length, seed=0).T / origins
    low, high = significance.interval(differences.mean(1), drawn, origins / length)
    return ((low <= 0) & (high >= 0)).mean()


if __name__ == "__main__":
    shares = {"Found different at 5%": found_different, "95% intervals holding zero": holding_zero}
    rows = [
        dict(zip(("Origins", "Overlap h", "Autocorrelation of errors"), case, strict=True))
        | {heading: share(equal_models(*case), case[1]) for heading, share in shares.items()}
        for case in CASES
    ]
    formats = dict.fromkeys(shares, "{:.1%}")
    report("significance", rows, formats, command="python -m benchmarks.significance")
