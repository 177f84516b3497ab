"""What every registered model must do."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from unittest import mock

import numpy as np
import pytest

from epivane.core.model import contract
from epivane.core.model.local import LocalModel
from epivane.core.model.settings import settings_of
from epivane.core.quantiles import LEVELS
from epivane.core.replay import Protocol, replay
from epivane.models import registry
from tests.panels import make_panel, seasonal_counts

HORIZON = 4
BRIEF = {"epochs": 3, "restarts": 1}


@pytest.fixture(params=list(registry.BUILT_IN), scope="module")
def model(request):
    if request.param == "chronos" and find_spec("chronos") is None:
        pytest.skip("needs the chronos extra")
    declared = settings_of(registry.model_class(request.param))
    return registry.create(request.param, **{k: v for k, v in BRIEF.items() if k in declared})


@pytest.fixture(scope="module")
def panel():
    return make_panel(seasonal_counts(series=6, periods=70))


@pytest.fixture(scope="module")
def forecast(model, panel):
    return sound_forecast(model, panel)


def sound_forecast(model, panel):
    """The checks are on the model's own answer, before it is sorted, clipped or stood in for."""
    fitted = model.fit(panel, HORIZON, seed=1)
    with mock.patch.object(contract, "settle", wraps=contract.settle) as settle:
        forecast = fitted.forecast(panel)
    *_, raw = settle.call_args.args
    assert raw.grid.shape == (panel.n_series, HORIZON, len(LEVELS))
    reported = np.flatnonzero(~np.isnan(panel.values).all(1))
    own = [row for row in reported if row not in raw.failures]
    assert (np.diff(raw.grid[own]) >= -1e-6).all(), "quantiles must be numbers, and rise"
    assert raw.grid[own].min() >= 0, "quantiles must not be negative"
    assert raw.point is None or raw.point[own].min() >= 0
    np.testing.assert_allclose(forecast.grid[own], raw.grid[own], atol=1e-6)
    return forecast


@pytest.mark.parametrize(
    ("quantiles", "complaint"), [(LEVELS[::-1], "rise"), (LEVELS - 0.5, "negative")]
)
def test_the_checks_catch_a_careless_model(panel, quantiles, complaint):
    @dataclass(frozen=True, kw_only=True)
    class Careless(LocalModel):
        name = "careless"

        def fit_series(self, series):
            return {}

        def forecast_series(self, state, series):
            return np.tile(quantiles, (series.horizon, 1))

    with pytest.raises(AssertionError, match=complaint):
        sound_forecast(Careless(), panel)


def test_seventy_weeks_get_the_models_own_intervals(forecast):
    assert not forecast.failures
    assert (forecast.grid[..., -2] > forecast.grid[..., 1]).all()


@pytest.mark.parametrize(("period", "periods", "cycle"), [("day", 84, 7), ("month", 60, 12)])
def test_days_and_months_with_covariates(model, period, periods, cycle):
    """Rain is known up to the origin, and the school term beyond it."""
    counts = seasonal_counts(2, periods + HORIZON, cycle)
    rain, term = np.random.default_rng(0).gamma(2, size=(2, *counts.shape))
    panel = make_panel(
        counts[:, :periods],
        period,
        covariates={"rain": rain[:, :periods], "term": term[:, :periods]},
        future_covariates={"term": term[:, periods:]},
    )
    forecast = sound_forecast(model, panel)
    assert not forecast.failures
    low, high, observed = forecast.grid[..., 0], forecast.grid[..., -1], counts[:, periods:]
    assert ((low <= observed) & (observed <= high)).mean() >= 0.5
    assert counts.min() / 3 < np.median(forecast.point) < 3 * counts.max()


def test_the_same_seed_gives_the_same_forecast(model, panel, forecast):
    again = model.fit(panel, HORIZON, seed=1).forecast(panel)
    np.testing.assert_array_equal(again.grid, forecast.grid)


def test_data_after_the_origin_changes_nothing(model, panel, forecast):
    future = np.full((panel.n_series, HORIZON), 9000.0)
    future[0, 0] = -500
    longer = replace(panel, values=np.hstack([panel.values, future]))
    past = replay(model, longer, Protocol(HORIZON, (panel.n_periods - 1,)), seed=1)
    np.testing.assert_array_equal(past.grid[0], forecast.grid.astype(np.float32))


def test_awkward_series(model, panel):
    values = panel.values.copy()
    values[0] = 0
    values[1] = 25
    values[2, [5, 6, 30, 41, 42, 43, 44, 45, 66, 69]] = np.nan
    values[3, :-3] = np.nan
    values[4] = np.nan
    awkward = replace(panel, values=values)
    forecast = sound_forecast(model, awkward)
    assert np.isfinite(forecast.grid).all()
    assert forecast.point[0].max() < 1
    np.testing.assert_allclose(forecast.point[1], 25, rtol=0.5)
    assert set(forecast.failures) <= {3, 4}, "only the 3-point and the empty series may fail"
    assert 4 in forecast.failures


def test_a_panel_of_three_points_gets_a_forecast_or_a_reason(model):
    short = make_panel([3, 5, 9, 12])
    past = replay(model, short, Protocol(HORIZON, (2,)))
    assert np.isfinite(past.grid).all()
    assert not any("Error" in why for why in past.failures.values()), "a crash is not a reason"


def test_its_settings_survive_as_plain_data(model):
    assert registry.create(registry.spec(model)) == model
