"""The stored values of Rt are from EpiEstim 2.2.4, on the same counts and interval."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import epivane
from epivane.core.panel import Target
from epivane.surveillance.diseases.catalogue import Interval
from epivane.surveillance.reproduction import daily_weights
from tests.panels import make_panel
from tests.surveillance.rules import assessed, first, noise

RT = ("rt", "rt_lower_95", "rt_upper_95")


def test_growth_is_that_of_the_reports_whatever_the_forecast():
    rising = first([*noise(50, 3), 6, 12, 24, 48, 96, 192], [100] * 4, 1)
    assert (rising["trend"], rising["forecast_trend"]) == ("increasing", "decreasing")
    assert (rising["doubling_days"], rising["halving_days"]) == (pytest.approx(7, 0.02), None)
    falling = first([8000, 4000, 2000], period="month")
    assert (falling["trend"], falling["halving_days"]) == ("decreasing", pytest.approx(30.4, 0.01))
    assert first([500, 1000, np.nan, 4000, np.nan])["doubling_days"] == pytest.approx(7, 0.01)


@pytest.mark.parametrize(("period", "rate"), [("week", 0.1), ("day", -0.01), ("month", 0)])
@pytest.mark.parametrize("size", [20, 1e6])
def test_the_interval_holds_the_true_rate(period, rate, size):
    rng = np.random.default_rng(0)
    mean = np.tile(200 * np.exp(rate * np.arange(-99, 1)), (400, 1))
    alerts = assessed(rng.poisson(rng.gamma(size, mean / size)), period=period).alerts
    assert alerts["growth_rate"].mean() == pytest.approx(rate, abs=0.012)
    held = (alerts["growth_lower_95"] <= rate) & (rate <= alerts["growth_upper_95"])
    assert 0.88 < held.mean() < 0.99


def test_flat_series_are_mostly_stable():
    assert (assessed(noise(30, 50, 300)).alerts["trend"] == "stable").mean() > 0.55


def test_the_unit_of_a_rate_changes_no_growth():
    panel = replace(make_panel([3, 4, 4, 6, 7, 9]), targets=(Target("share", "rate"),))
    small, large = (first(panel.with_values(panel.values * unit)) for unit in (1e-4, 1e4))
    assert small["growth_upper_95"] == pytest.approx(large["growth_upper_95"])
    assert small["trend"] == "increasing"


def test_the_interval_by_day_is_epiestims():
    expected = [0, 0.23317, 0.35858, 0.19811, 0.10334, 0.05291]
    assert daily_weights(Interval(2.6, 1.5))[:6] == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("start", "rate", "interval", "expected"),
    [
        (20, 0.04, "4.7,2.9", (1.20072, 1.13686, 1.2663)),
        (900, -0.05, (14.9, 3.9), (0.467217, 0.421822, 0.514899)),
    ],
)
def test_rt_is_epiestims(start, rate, interval, expected):
    counts = np.rint(start * np.exp(rate * np.arange(60)))
    found = first(counts, period="day", generation_interval=interval)
    assert [found[name] for name in RT] == pytest.approx(expected, rel=2e-3)


def test_weekly_rt_is_near_epiestims_on_weeks():
    found = first(np.rint(30 * np.exp(0.2 * np.arange(20))), disease="dengue")
    assert [found[name] for name in RT] == pytest.approx((1.78289, 1.68877, 1.87953), rel=0.01)


def test_an_interval_shorter_than_the_period_gives_the_daily_rt():
    daily = 10 * np.exp(0.08 * np.arange(98))
    weekly = first(daily.reshape(-1, 7).sum(1), disease="influenza")["rt"]
    assert weekly == pytest.approx(first(daily, period="day", disease="influenza")["rt"], rel=0.01)


def test_rt_needs_an_interval_cases_and_a_past():
    assert first(noise(30))["rt"] is None
    assert first([0] * 30 + [1, 0, 1, 2], disease="dengue")["rt"] is None
    assert first([100, 200], disease="dengue")["rt"] is None
    assert first(make_panel([500] * 30, targets=("Dengue fever",)))["rt"] == pytest.approx(1, 0.01)


@pytest.mark.parametrize("given", ["soon", "0.5,1", "5,0", "400", "1,2,3"])
def test_a_bad_interval_is_refused(given):
    with pytest.raises(epivane.EpivaneError, match="standard deviation"):
        first(noise(30), generation_interval=given)


def test_rt_is_recovered_through_a_reporting_delay():
    rng, weights = np.random.default_rng(0), daily_weights(Interval(4.7, 2.9))[:0:-1]
    counts = rng.poisson(60, len(weights) + 100)
    for day in range(100):
        pressure = counts[day : day + len(weights)] @ weights
        counts[day + len(weights)] = rng.poisson(pressure * (1.3 if day >= 80 else 1))
    onsets = np.repeat(np.arange(100), counts[-100:])
    reports = onsets + rng.negative_binomial(2, 0.3, len(onsets))
    days = {"onset_date": onsets, "report_date": reports}
    listed = pl.DataFrame(days).filter(reports < 100).select((pl.all() + 19_000).cast(pl.Date))

    def estimate(data):
        result = epivane.forecast(data, model="flat")
        return epivane.outlook(result, disease="COVID-19").alerts.row(0, named=True)

    found = estimate(listed)
    assert found["rt_lower_95"] < 1.3 < found["rt_upper_95"]
    assert found["rt"] == pytest.approx(1.3, abs=0.12)
    assert estimate(listed.drop("report_date"))["rt"] < 1.15


@pytest.mark.parametrize("name", ["deaths", "Dengue deaths", "Óbitos"])
def test_deaths_alone_have_no_rt(name):
    assert first(make_panel([500] * 30, targets=(name,)), disease="dengue")["rt"] is None


def test_the_way_back_from_a_holiday_is_no_growth():
    assert first([*noise(60, 900), 930, 890, 516, 533, 891, 897])["trend"] == "stable"
    assert first([*noise(60, 900), 930, 890, 516, 480, 400, 330, 290])["trend"] == "decreasing"
