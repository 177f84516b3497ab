from dataclasses import replace
from importlib.resources import files

import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file, save_file
from scipy.stats import poisson

import epivane
from epivane.core.errors import ModelError
from epivane.core.panel import Target
from epivane.core.pretrained.features import INPUTS, features
from epivane.core.pretrained.network import forward, with_inputs
from epivane.core.pretrained.quantiles import SHIPPED
from epivane.core.pretrained.weights import load_networks
from epivane.core.pretrained.windows import History
from epivane.core.quantiles import LEVELS
from epivane.core.scores import log_wis
from tests.panels import make_panel, seasonal_counts


def forecast(values, horizon=4, **panel):
    return epivane.forecast(make_panel(values, **panel), horizon, "pretrained")


def inputs_at(panel, origin):
    origins = np.full(3, origin)
    windows = History.of(panel.values, panel.calendar, origins).windows(np.arange(3), origins)
    return features(windows, np.tile([1, 4, 30, 60], (3, 1)))


def test_the_weights_are_small_enough_to_ship():
    assert SHIPPED.stat().st_size < 15e6


@pytest.mark.parametrize("period", ["day", "week", "month"])
def test_training_inputs_hold_nothing_after_their_origin(period):
    values = seasonal_counts(periods=200)
    values[1, 95:103] = np.nan
    panel = make_panel(values, period)
    whole, cut = inputs_at(panel, 100), inputs_at(panel.until(100), 100)
    assert_array_equal(whole.past, cut.past)
    assert_array_equal(whole.ahead, cut.ahead)


def test_numpy_and_jax_run_the_same_network():
    inputs, network = inputs_at(make_panel(seasonal_counts()), 150), load_networks(SHIPPED)[0]
    network = with_inputs(network, *INPUTS)
    in_jax = forward(network, jnp.asarray(inputs.past), jnp.asarray(inputs.ahead), jnp)
    assert_allclose(forward(network, inputs.past, inputs.ahead), in_jax, atol=1e-3)


@pytest.mark.parametrize("mean", [0.2, 3, 40])
def test_steady_counts_get_poisson_quantiles(mean):
    grid = forecast(np.random.default_rng(0).poisson(mean, (30, 400))).grid[:, 0]
    central = slice(2, -2)
    assert_allclose(
        np.median(grid, 0)[central], poisson.ppf(LEVELS, mean)[central], atol=1, rtol=0.08
    )


def test_a_yearly_wave_is_followed_for_120_weeks():
    truth = seasonal_counts(series=5, periods=520 + 120, level=300)
    result = forecast(truth[:, :520], 120)
    assert np.abs(np.log(result.point / truth[:, 520:])).mean() < 0.25
    assert result.grid.max() < 10 * truth.max()


def test_days_keep_their_weekly_pattern():
    week = [900, 700, 650, 600, 550, 0, 0]
    counts = np.random.default_rng(0).poisson(np.tile(week, 20))
    assert_allclose(forecast(counts, 7, period="day").point[0], week, rtol=0.15, atol=3)


def test_an_outbreak_after_quiet_years_is_expected_to_go_on():
    quiet = np.random.default_rng(0).poisson(0.5, 260)
    result = forecast(np.append(quiet, [3, 6, 10, 19, 33, 62, 105, 190]))
    assert (result.point[0, :2] > 190).all()


def test_one_outbreak_among_few_places_does_not_lift_a_silent_one():
    values = np.random.default_rng(0).poisson(3, (5, 60)).astype(float)
    values[0, -4:], values[1, -2:] = [15, 30, 60, 120], np.nan
    assert forecast(values).point[1:].max() <= 5


@pytest.mark.parametrize("ending", [[50, 350], [350, np.nan]])
def test_one_weeks_jump_in_one_place_lifts_no_other(ending):
    values = np.random.default_rng(0).poisson(50, (6, 120)).astype(float)
    values[0, -2:] = ending
    assert forecast(values).point[1:] == pytest.approx(50, rel=0.15)


def test_a_doubling_is_not_called_a_turn():
    assert forecast([10, 20, 40, 80, 160], 1, period="month").point[0, 0] > 160


def test_the_shipped_weights_keep_their_score():
    truth = seasonal_counts(40, 304, level=100, seed=3)
    ours, flat = (
        log_wis(epivane.forecast(make_panel(truth[:, :300]), 4, name).grid, truth[:, 300:]).mean()
        for name in ("pretrained", "flat")
    )
    assert ours < 0.55 * flat


def test_the_shipped_weights_keep_their_score_on_taiwans_dengue():
    panel = epivane.read(files("epivane.cli") / "example" / "taiwan-dengue.csv")
    origins = range(panel.n_periods - 5, 100, -4)
    observed = np.stack([panel.values[:, origin + 1 : origin + 5] for origin in origins])
    ours, flat = (
        np.stack([epivane.forecast(panel.until(at), 4, name).grid[:22] for at in origins])
        for name in ("pretrained", "flat")
    )
    assert log_wis(ours, observed).mean() < 0.078
    assert log_wis(ours, observed).mean() < 0.7 * log_wis(flat, observed).mean()


def test_weights_of_format_1_ignore_the_newer_inputs(tmp_path):
    old, zeroed = load_file(SHIPPED), load_file(SHIPPED)
    newer = {"embed.weight": np.s_[400:], "ahead.weight": np.s_[40:], "summary": np.s_[..., -4:]}
    for key, tensor in zeroed.items():
        for part in (part for name, part in newer.items() if name in key):
            old[key] = np.delete(tensor, np.index_exp[part][-1], axis=-("summary" in key))
            tensor[part] = 0
    grids = []
    for version, tensors in (("1", old), ("2", zeroed)):
        contiguous = {key: np.ascontiguousarray(tensor) for key, tensor in tensors.items()}
        save_file(contiguous, tmp_path / version, metadata={"format": version})
        model = epivane.model("pretrained", weights=str(tmp_path / version))
        grids.append(epivane.forecast(make_panel(seasonal_counts()), 4, model).grid)
    assert_array_equal(*grids)


def test_a_rate_is_forecast_alike_in_any_unit():
    panel = replace(make_panel(seasonal_counts() / 7), targets=(Target("rate", "rate"),))
    small = epivane.forecast(panel.with_values(panel.values / 1000), 4, "pretrained")
    assert_allclose(small.grid * 1000, epivane.forecast(panel, 4, "pretrained").grid, rtol=1e-3)


def test_one_low_last_value_is_not_taken_for_a_collapse():
    values = np.random.default_rng(0).poisson(500, (8, 150)).astype(float)
    values[:, -1] *= 0.7
    assert (forecast(values).point > 420).all()


@pytest.mark.parametrize("partial", [70, 20])
def test_a_partial_last_period_is_not_read_as_a_decline(partial):
    result = forecast([45, 70, 110, 170, partial], 2)
    assert (result.point > 170).all()
    assert result.at([0.05])[0, 0, 0] < 110


def test_an_export_in_mid_week_hardly_moves_the_forecast():
    values = seasonal_counts(12, 200, level=400)
    whole = forecast(values).point
    values[:, -1] = (0.4 * values[:, -1]).round()
    assert np.median(forecast(values).point / whole) == pytest.approx(1, abs=0.15)


def test_incomplete_periods_are_forecast_from_the_last_complete_one():
    values = seasonal_counts()
    blanked = np.hstack([values, np.full((3, 2), np.nan)])
    assert_array_equal(forecast(blanked, 4).grid, forecast(values, 6).grid[:, 2:])


def test_a_file_that_is_not_weights_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("not weights")
    with pytest.raises(ModelError, match="Cannot read the weights"):
        epivane.forecast(
            make_panel([1, 2]), 1, epivane.model("auto", weights=str(tmp_path / "notes.txt"))
        )


def test_threads_do_not_change_the_forecast():
    panel = make_panel(seasonal_counts(series=300))
    alone, shared = (epivane.forecast(panel, 30, "pretrained", jobs=jobs) for jobs in (1, 3))
    assert_array_equal(alone.grid, shared.grid)


def test_one_places_outbreak_is_not_forecast_for_places_with_about_no_cases():
    values = np.random.default_rng(0).poisson(0.2, (4, 200))
    values[0, -4:] = 6, 19, 48, 120
    result = epivane.forecast(make_panel(values, targets=("Measles",)))
    assert result.point[0, 0] > 120
    assert result.at([0.975])[1:].max() < 10
    assert epivane.outlook(result).alerts["status"].to_list() == ["alert", "low", "low", "low"]
