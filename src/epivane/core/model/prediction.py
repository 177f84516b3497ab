"""A model's raw answer, and what makes a forecast of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from epivane.core.arrays import Floats, Ints
from epivane.core.copula import Dependence
from epivane.core.errors import ModelError
from epivane.core.forecast import Forecast
from epivane.core.messages.message import Message, as_message
from epivane.core.model.flat import flat_quantiles
from epivane.core.panel import Panel
from epivane.core.quantiles import MEDIAN

Reason = Message | str
"""Why a series has no forecast. It is plain text in a saved model, and may be in a user's own."""

NOTHING_REPORTED = Message("model.nothing_reported", "Nothing was reported.")
# Undoing a log can explode, so no quantile may pass this multiple of the series' record.
_CEILING = 100


@dataclass(frozen=True)
class Prediction:
    """A model's raw answer: quantiles (series, horizon, level), a point (series, horizon), or both.

    `failures` gives the reason for any series that it could not forecast. Without `add_up`, a
    total that is a row of the file keeps its own forecast, in place of the sum of its parts'.
    `means` gives, by (series, horizon), those of counts too sparse for quantiles to show; else NaN.

    Example:
        import numpy as np

        epivane.Prediction(point=np.ones((2, 4)), failures={1: "It is too short."})
    """

    grid: Floats | None = None
    point: Floats | None = None
    failures: Mapping[int, Reason] = field(default_factory=dict)
    dependence: Dependence = field(default_factory=Dependence)
    add_up: bool = True
    means: Callable[[], Floats] | None = None


def settle(model: str, panel: Panel, prediction: Prediction) -> Forecast:
    """Make a prediction finite, ordered and non-negative, with a stand-in where it failed."""
    if prediction.grid is None:
        raise ModelError(
            Message(
                "model.no_answer",
                "{model} returned neither quantiles nor a point forecast.",
                model=model,
            )
        )
    ceiling = np.minimum(_CEILING * (np.fmax.reduce(panel.values, axis=1) + 10), panel.bounds)
    grid = np.clip(prediction.grid, 0, ceiling[:, None, None])
    grid.sort()
    point = grid[..., MEDIAN] if prediction.point is None else prediction.point
    point = np.clip(point, 0, ceiling[:, None])
    broken = np.flatnonzero(np.isnan(grid).any((1, 2)) | np.isnan(point).any(1))
    failures = failed(broken, Message("model.not_a_number", "The forecast was not a number."))
    failures |= {row: as_message(why) for row, why in prediction.failures.items()}
    failures |= failed(np.flatnonzero(np.isnan(ceiling)), NOTHING_REPORTED)
    if failures:
        rows = list(failures)
        flat = flat_quantiles(panel.values[rows], grid.shape[1])
        grid[rows] = np.minimum(flat, panel.bounds[rows, None, None])
        point[rows] = grid[rows][..., MEDIAN]
    return Forecast(
        model=model,
        panel=panel,
        point=point,
        grid=grid,
        failures=dict(sorted(failures.items())),
        dependence=prediction.dependence,
        means=prediction.means,
    )


def failed(rows: Ints, why: Message) -> dict[int, Message]:
    """A prediction's `failures`, for series that share a reason."""
    return dict.fromkeys(rows.tolist(), why)
