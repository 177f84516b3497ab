"""Are the joint paths calibrated? `python -m benchmarks.paths` gives the coverage of their sums."""

import numpy as np
import polars as pl

import epivane
from benchmarks.figures import report
from benchmarks.tasks import Task, load_tasks

_PERIODS = 4
_SUMS = {"time": "A location over four periods", "places": "All locations in one period"}


def coverage(task: Task) -> dict[str, float]:
    """Of each location's total over four periods, and of each period's total over the locations."""
    over_time, over_places = [], []
    for origin in task.origins:
        result = epivane.forecast(task.known_at(origin), task.horizon)
        cells = result.table().join(task.truth, ["location", "date"], "left", maintain_order="left")
        observed = cells["value"].cast(float).to_numpy().reshape(result.point.shape)
        parts = [place.id != "US" or task.versions is None for place in result.panel.locations]
        paths, observed = result.paths()[parts], observed[parts]
        over_time.append(_ranks(paths[:, :_PERIODS].sum(1), observed[:, :_PERIODS].sum(1)))
        seen = ~np.isnan(observed)
        over_places.append(_ranks((paths * seen[..., None]).sum(0), np.nansum(observed, 0)))
    return {
        f"{name} {width:.0%}": _share_inside(np.concatenate(ranks), width)
        for name, ranks in zip(_SUMS, (over_time, over_places), strict=True)
        for width in (0.5, 0.95)
    }


def _ranks(paths: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The shares of paths below, and not above, each observation."""
    seen = ~np.isnan(observed)
    paths, observed = paths[seen], observed[seen, None]
    return np.stack([(paths < observed).mean(1), (paths <= observed).mean(1)], 1)


def _share_inside(ranks: np.ndarray, width: float) -> float:
    """A tie with many paths, as at zero cases, counts for the share of it that lies inside."""
    evenly = ranks[:, :1] + np.diff(ranks) * np.linspace(0.01, 0.99, 50)
    return float((np.abs(evenly - 0.5) <= width / 2).mean())


if __name__ == "__main__":
    table = pl.DataFrame([coverage(task) for task in load_tasks()])
    rows = [
        {
            "Sum": label,
            "50% covers": table[f"{name} 50%"].mean(),
            "95% covers": table[f"{name} 95%"].mean(),
            "Lowest 95%": table[f"{name} 95%"].min(),
        }
        for name, label in _SUMS.items()
    ]
    report(
        "paths",
        rows,
        dict.fromkeys(list(rows[0])[1:], "{:.0%}"),
        command="python -m benchmarks.paths",
    )
