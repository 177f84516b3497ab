"""Holt-Winters, Prophet and the regressions, and what they share with ARIMA."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.signal import lfilter
from statsmodels.tsa.exponential_smoothing.ets import ETSModel
from statsmodels.tsa.holtwinters import ExponentialSmoothing

from epivane.core.errors import SettingError
from epivane.models.registry import create
from tests.models.reading_tables import component, estimates
from tests.panels import make_panel

SEASONAL = ["arima", "holt-winters", "prophet", "linear", "bayesian-linear"]
WITH_COVARIATES = ["arima", "prophet", "linear", "bayesian-linear"]
RAW = {"transform": "none", "history": 0}
TEXTBOOK = {**RAW, "intervals": "normal", "weighting": "equal"}


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=count)


@pytest.mark.parametrize("name", SEASONAL)
@pytest.mark.parametrize(("period", "cycle"), [("day", 7), ("week", 52.18), ("month", 12)])
def test_the_season_is_kept_on_later_data_that_has_lost_its_start(name, period, cycle):
    truth = 200 * np.exp(0.8 * np.sin(2 * np.pi * np.arange(230) / cycle))
    panel = make_panel(truth * np.exp(0.03 * noise(230)), period)
    fitted = create(name).fit(panel.until(199), 12)
    forecast = fitted.forecast(panel.until(217).since(10))
    assert not forecast.failures
    np.testing.assert_allclose(forecast.point[0], truth[218:], rtol=0.12)


@pytest.mark.parametrize("name", ["arima", "holt-winters", "linear"])
def test_years_of_days_have_both_seasons(name):
    days = np.arange(1190)
    truth = 200 * np.exp(np.sin(2 * np.pi * days / 365.25) - 0.5 * (days % 7 == 0))
    panel = make_panel((truth * np.exp(0.02 * noise(1190)))[:1100], "day")
    forecast = create(name, history=0).fit(panel, 90).forecast(panel)
    np.testing.assert_allclose(forecast.point[0], truth[1100:], rtol=0.1)


@pytest.mark.parametrize("name", WITH_COVARIATES)
@pytest.mark.parametrize("lead", [0, 3])
def test_a_covariate_is_used_as_far_ahead_as_it_is_known(name, lead):
    rain = noise(160, seed=1)
    truth = 100 * np.exp(0.5 * np.roll(rain, lead))
    panel = make_panel(truth * np.exp(0.02 * noise(160)), covariates={"rain": 30 + rain[None]})
    past = panel.until(156, known_ahead=3 - lead)
    forecast = create(name).fit(past, 3).forecast(past)
    np.testing.assert_allclose(forecast.point[0], truth[157:], rtol=0.12)


def test_an_unknown_covariate_is_named():
    panel = make_panel(50 + noise(40), covariates={"rain": noise((1, 40))})
    with pytest.raises(SettingError, match="Did you mean 'rain'"):
        create("arima", covariates="rian").fit(panel, 1)


def test_holt_winters_recovers_its_rates_and_matches_the_state_space_intervals():
    truth = {"smoothing_level": 0.5, "smoothing_trend": 0.3, "damping_trend": 0.85}
    level, slope, values = 1000.0, 0.0, []
    for error in noise(1500):
        values.append(level + 0.85 * slope + error)
        level, slope = level + 0.85 * slope + 0.5 * error, 0.85 * slope + 0.5 * 0.3 * error
    panel = make_panel(values)
    fitted = create("holt-winters", **TEXTBOOK, season=False).fit(panel, 10)
    assert estimates(fitted.explain(panel)) == pytest.approx(truth, abs=0.1)
    theirs = ETSModel(pd.Series(values), trend="add", damped_trend=True).fit(disp=False)
    expected = theirs.get_prediction(1500, 1509).pred_int()
    np.testing.assert_allclose(fitted.forecast(panel).at([0.025, 0.975])[0], expected, atol=0.15)


def test_holt_winters_smooths_a_week_as_statsmodels_does_and_finds_as_good_rates():
    days = np.arange(140)
    values = 100 + noise(140).cumsum() + (10 + days / 9) * (days % 7 == 2) + noise(140, seed=1)
    panel = make_panel(values, "day")
    fitted = create("holt-winters", **TEXTBOOK, trend="linear").fit(panel, 6)
    weeks = values[:42].reshape(6, 7)
    theirs = ExponentialSmoothing(
        values,
        trend="add",
        seasonal="add",
        seasonal_periods=7,
        initialization_method="known",
        initial_level=weeks[0].mean(),
        initial_trend=0.0,
        initial_seasonal=(weeks - weeks.mean(1, keepdims=True)).mean(0),
    )
    at_ours = theirs.fit(**estimates(fitted.explain(panel)), optimized=False)
    np.testing.assert_allclose(fitted.forecast(panel).point[0], at_ours.forecast(6))
    assert at_ours.sse < 1.002 * theirs.fit().sse


def test_holt_winters_fits_a_series_alike_whatever_stands_beside_it():
    values = 50 * np.exp(0.1 * noise((3, 150)).cumsum(1))
    values[1, :70] = values[2, :135] = np.nan
    panel, model = make_panel(values, "day"), create("holt-winters")
    alone = [model.fit(one, 7).forecast(one).grid[0] for one in (panel.take([n]) for n in range(3))]
    np.testing.assert_allclose(model.fit(panel, 7).forecast(panel).grid, alone)


def test_holt_winters_lets_go_of_a_season_that_has_stopped():
    weeks = np.arange(260)
    panel = make_panel(1000 * np.exp(2 * np.sin(2 * np.pi * weeks / 52.18) * (weeks < 130)))

    def amplitude(weighting):
        fitted = create("holt-winters", harmonics=1, weighting=weighting).fit(panel, 4)
        tables = fitted.explain(panel)
        return tables["components"].filter(component="season")["value"].max()

    # The seasonal years have half the weight, or 0.3 of it, which is then also likeness squared.
    assert amplitude("equal") == pytest.approx(2 * 0.5, rel=0.1)
    assert amplitude("recent") == pytest.approx(2 * 0.3 * 0.3**0.25, rel=0.15)


def test_prophets_plain_settings_are_the_librarys_own(capfd):
    values = 500 + 2 * np.abs(np.arange(140) - 70) + 5 * noise(140)
    panel = make_panel(values, "day")
    fitted = create("prophet", **RAW, anchor=False, intervals="normal").fit(panel, 60)
    forecast = fitted.forecast(panel)
    assert capfd.readouterr() == ("", "")

    from prophet import Prophet

    theirs = Prophet(interval_width=0.8, uncertainty_samples=4000)
    theirs.fit(pd.DataFrame({"ds": panel.dates.astype("datetime64[ns]"), "y": values}))
    expected = theirs.predict(theirs.make_future_dataframe(60, include_history=False))
    np.testing.assert_allclose(forecast.point[0], expected["yhat"], rtol=1e-4)
    width = np.ptp(forecast.at([0.1, 0.9])[0], axis=1)
    np.testing.assert_allclose(width, expected["yhat_upper"] - expected["yhat_lower"], rtol=0.25)


def test_prophet_finds_a_holiday():
    panel = make_panel(100 + noise(400), "day", start=dt.date(2021, 1, 1))
    waitangi = np.isin(panel.dates, np.array(["2021-02-06"], dtype="datetime64[D]"))
    panel = panel.with_values(panel.values - 40 * waitangi)
    tables = create("prophet", **RAW, holidays="NZ").fit(panel, 3).explain(panel)
    assert component(tables, "holidays")[[36, 401]] == pytest.approx([-40, -40], abs=4)
    with pytest.raises(SettingError, match="Atlantis"):
        create("prophet", holidays="Atlantis")


def test_prophets_logistic_growth_levels_off():
    truth = 1000 / (1 + np.exp(-(np.arange(160) - 80) / 12))
    panel = make_panel(truth[:110], "day")
    forecast = create("prophet", **RAW, growth="logistic", capacity=1000).fit(panel, 50)
    np.testing.assert_allclose(forecast.forecast(panel).point[0], truth[110:], rtol=0.02)


def test_linear_is_ordinary_least_squares():
    values = 100 + lfilter([1], [1, -0.5, -0.2], noise(200))
    panel = make_panel(values)
    model = create("linear", **RAW, lags=2, trend=False, season=False)
    table = model.fit(panel, 1).explain(panel)["parameters"]
    theirs = sm.OLS(values[2:], sm.add_constant(np.column_stack([values[1:-1], values[:-2]]))).fit()
    np.testing.assert_allclose(table["estimate"], theirs.params)
    np.testing.assert_allclose(table["std_error"], theirs.bse)


@pytest.mark.parametrize("name", ["linear", "bayesian-linear"])
def test_regression_on_time_alone_extends_a_line(name):
    panel = make_panel(100 + 30 * np.arange(50) + noise(50))
    forecast = create(name, **RAW, lags=0, season=False).fit(panel, 100).forecast(panel)
    np.testing.assert_allclose(forecast.point[0], 100 + 30 * np.arange(50, 150), rtol=0.005)


def test_the_posterior_predictive_has_the_true_spread():
    panel = make_panel(100 + lfilter([1], [1, -0.8], noise(2000)))
    model = create("bayesian-linear", **RAW, lags=1, season=False)
    width = np.ptp(model.fit(panel, 6).forecast(panel).at([0.1, 0.9])[0], axis=1)
    np.testing.assert_allclose(width, 2 * 1.2816 * np.cumsum(0.64 ** np.arange(6)) ** 0.5, rtol=0.1)
