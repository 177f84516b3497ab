from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from epivane.core.arrays import mean_observed
from epivane.core.errors import ModelError
from epivane.core.model.local import LocalModel
from epivane.core.quantiles import LEVELS
from epivane.core.replay import Protocol, replay, rolling_origins
from epivane.core.scores import covered
from epivane.core.work.workers import workers
from epivane.models.baselines import Flat
from tests.panels import make_panel, seasonal_counts


@dataclass(frozen=True, kw_only=True)
class FittedMean(LocalModel):
    """Forecasts the mean that it saw when fitted, which shows what each fit was given."""

    name = "fitted-mean"
    jitter: float = 0

    def fit_series(self, series):
        if series.location.id == "B":
            raise ValueError("no luck")
        return {
            "mean": series.values.mean() + self.jitter * np.random.default_rng(series.seed).random()
        }

    def forecast_series(self, state, series):
        return np.full((series.horizon, len(LEVELS)), state["mean"])


@dataclass(frozen=True, kw_only=True)
class LastValue(LocalModel):
    name = "last-value"
    gives_quantiles = False

    def fit_series(self, series):
        return {}

    def forecast_series(self, state, series):
        return np.full(series.horizon, series.values[-1])


RISING = make_panel(np.arange(10))


@pytest.mark.parametrize(
    ("rules", "means"),
    [
        ({}, [2, 2.5, 3]),
        ({"refit_every": 2}, [2, 2, 3]),
        ({"refit_every": None}, [2, 2, 2]),
        ({"refit_every": None, "update": True}, [2, 2.5, 3]),
        ({"window": 2}, [3.5, 4.5, 5.5]),
    ],
)
def test_each_fit_gets_the_periods_that_the_protocol_says(rules, means):
    past = replay(FittedMean(), RISING, Protocol(1, (4, 5, 6), **rules))
    assert_array_equal(past.point[:, 0, 0], means)
    assert_array_equal(past.observed[:, 0, 0], [5, 6, 7])


def test_the_cumulative_scale_adds_forecasts_to_the_total_so_far():
    summed = replay(FittedMean(), RISING, Protocol(2, (4,), scale="cumulative"))
    assert_array_equal(summed.observed[0, 0], [15, 21])
    assert_allclose(summed.grid[0, 0, :, 11], [12, 14])
    direct = replay(FittedMean(), RISING, Protocol(2, (4,), scale="cumulative", fit_totals=True))
    assert_array_equal(direct.point[0, 0], [4, 4])


def test_a_failed_series_has_a_reason_and_a_stand_in_and_is_not_scored():
    past = replay(FittedMean(), make_panel([[1, 2, 3], [7, 8, 9]]), Protocol(1, (1,)))
    assert past.failures == {(0, 1): "ValueError: no luck"}
    assert past.point[0, 1, 0] == 8
    assert past.scorable.ravel().tolist() == [True, False]


def test_results_do_not_depend_on_the_number_of_workers():
    panel, protocol = make_panel(np.ones((4, 9))), Protocol(1, (4, 5, 6))
    alone = replay(FittedMean(jitter=1), panel, protocol, seed=3)
    with workers(2):
        together = replay(FittedMean(jitter=1), panel, protocol, seed=3)
    assert_array_equal(alone.grid, together.grid)
    assert len(np.unique(alone.point)) > 6


def test_a_model_refuses_to_forecast_from_before_its_fit():
    with pytest.raises(ModelError, match="own future"):
        FittedMean().fit(RISING, 1).forecast(RISING.until(5))


def test_a_lagging_series_is_forecast_for_the_same_dates():
    panel = make_panel([4, 5, 6, np.nan, np.nan])
    assert_array_equal(FittedMean().fit(panel, 3).forecast(panel).point, [[5, 5, 5]])


@pytest.mark.parametrize("model", [LastValue(), Flat()], ids=lambda model: model.name)
def test_intervals_are_calibrated_on_random_walks(model):
    steps = np.random.default_rng(0).normal(0, 0.02, (150, 124))
    past = replay(model, make_panel(5000 * np.exp(steps.cumsum(1))), Protocol(4, (119,)))
    assert mean_observed(covered(past.grid, past.observed, 0.95), None) == pytest.approx(
        0.95, abs=0.04
    )
    assert mean_observed(covered(past.grid, past.observed, 0.5), None) == pytest.approx(
        0.5, abs=0.08
    )


@pytest.mark.parametrize("periods", [1, 2, 3, 4, 9, 70, 600])
def test_rolling_origins_have_a_past_and_a_future(periods):
    origins = rolling_origins(make_panel(np.ones(periods)), horizon=4, count=12)
    assert all(2 <= origin < periods - 1 for origin in origins)
    assert bool(origins) == (periods >= 4)
    assert periods < 70 or len(origins) == 12


def test_a_point_model_that_keeps_the_last_value_in_its_state_gets_the_same_intervals():
    @dataclass(frozen=True, kw_only=True)
    class Remembering(LastValue):
        def fit_series(self, series):
            return {"last": series.values[-1]}

        def forecast_series(self, state, series):
            return np.full(series.horizon, state["last"])

    panel = make_panel(seasonal_counts(2, 120))
    theirs, ours = (model.fit(panel, 3).forecast(panel) for model in (Remembering(), LastValue()))
    np.testing.assert_allclose(theirs.grid, ours.grid)


def test_points_in_place_of_quantiles_are_explained():
    @dataclass(frozen=True, kw_only=True)
    class Mistaken(LastValue):
        gives_quantiles = True

    assert "gives_quantiles = False" in str(Mistaken().fit(RISING, 3).forecast(RISING).failures[0])
