import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import epivane
from epivane.core.panel import Location, Target
from epivane.core.places.totals import with_totals
from epivane.core.replay import Protocol, replay
from epivane.surveillance.reports import as_judged
from tests.panels import make_panel, seasonal_counts

PLACES = tuple(map(Location, "ABCD", "ABCD", ["North", "North", "South", "South"]))
DISTRICTS = replace(make_panel(seasonal_counts(4)), locations=PLACES)


def ids(panel):
    return [place.id for place in panel.locations]


@pytest.mark.parametrize("name", ["flat", "seasonal", "holt-winters", "auto"])
def test_every_level_adds_up_on_every_path(name):
    panel = with_totals(DISTRICTS)
    fitted = epivane.model(name).fit(panel, 3)
    result = fitted.forecast(panel)
    assert ids(result.panel) == [*"ABCD", "North", "South", "Total"]
    assert len(fitted.series) == 4
    paths = result.paths(2000)
    assert_array_equal(paths[4], paths[:2].sum(0))
    assert_array_equal(paths[6], paths[:4].sum(0))
    assert_allclose(np.quantile(paths[6], [0.1, 0.9], axis=-1).T, result.at([0.1, 0.9])[6], 0.02)


def test_a_single_level_keeps_its_rows_and_has_its_whole_apart():
    panel = make_panel(seasonal_counts(4))
    assert with_totals(panel) is panel
    result = epivane.forecast(panel, 4, "flat")
    national = result.paths(2000).sum(0)
    assert_allclose(result.whole.point[0], np.median(national, -1), atol=1)
    totals = result.totals(periods=3)
    assert totals["location"].to_list() == [*"ABCD", "Total"]
    assert_allclose(totals["upper_95"][-1], np.quantile(national[:3].sum(0), 0.975), 0.01)


def test_a_place_that_lost_parts_is_not_summed():
    assert ids(with_totals(DISTRICTS.take([0, 2]))) == ["A", "C"]
    assert ids(with_totals(DISTRICTS.take([0, 1, 2]))) == ["A", "B", "C", "North", "Total"]


def test_rates_are_weighted_by_population_or_have_no_total():
    rates = replace(DISTRICTS, targets=(Target("rate", "rate"),))
    assert with_totals(rates) is rates
    people = np.broadcast_to([[1.0], [3], [2], [2]], rates.values.shape)
    panel = with_totals(replace(rates, population=people))
    assert_allclose(panel.values[4], (rates.values[0] + 3 * rates.values[1]) / 4)
    paths = epivane.model("flat").fit(panel, 2).forecast(panel).paths(10)
    assert_allclose(paths[6], np.average(paths[:4], 0, people[:, 0]), 1e-5)


def test_a_silent_part_leaves_the_total_and_an_unreported_one_spoils_its_score():
    values = DISTRICTS.values.copy()
    values[0, -40:], values[2, -1] = np.nan, np.nan
    panel = with_totals(DISTRICTS.with_values(values))
    assert epivane.model("flat").fit(panel, 1).forecast(panel).sums[6].tolist() == [1, 2, 3]
    past = replay(epivane.model("flat"), panel, Protocol(2, (panel.n_periods - 3,)))
    assert np.isnan(past.observed[0, 4:]).tolist() == [[False, False], [False, True], [False, True]]


def test_totals_of_every_version_are_the_sums_of_that_version():
    rng, start = np.random.default_rng(0), dt.date(2024, 1, 1)
    rows = [
        (place, start + dt.timedelta(weeks=week), start + dt.timedelta(weeks=week + lag + 1), value)
        for place in "ABCD"
        for week in range(8)
        for lag, value in enumerate(rng.integers(50, size=3).tolist())
        if rng.random() < 0.8
    ]
    frame = pl.DataFrame(rows, ["location", "date", "as_of", "value"], orient="row")
    panel = with_totals(replace(epivane.read(frame), locations=PLACES))
    for origin in range(2, 8):
        past = panel.until(origin).values
        assert_array_equal(np.nan_to_num(past[4]), np.nansum(past[:2], 0))
        assert_array_equal(np.isnan(past[4]), np.isnan(past[:2]).all(0))
        assert_array_equal(np.nan_to_num(past[6]), np.nansum(past[:4], 0))


@pytest.mark.parametrize("mean", [0.02, 0.1, 0.5])
def test_the_total_of_many_sparse_places_is_about_their_mean(mean):
    values = np.random.default_rng(0).poisson(mean, (400, 156))
    whole = epivane.forecast(make_panel(values), 2).whole
    assert_allclose(whole.point[0], 400 * mean, rtol=0.25)


@pytest.mark.parametrize("absent", [np.s_[-1:], np.s_[:-6]], ids=["late", "joined"])
def test_a_total_is_judged_as_if_its_parts_had_always_reported(absent):
    values = np.repeat([[300.0], [100], [100], [100]], DISTRICTS.n_periods, axis=1)
    values[0, absent] = np.nan
    panel = with_totals(DISTRICTS.with_values(values))
    assert_array_equal(as_judged(panel).values[-1], 600)
    alerts = epivane.outlook(epivane.forecast(panel, 2)).alerts
    total = alerts.filter(location="Total").row(0, named=True)
    assert (total["status"], total["trend"]) == ("low", "stable")


@pytest.mark.parametrize(
    ("ending", "total"),
    [
        ([[300, np.nan], [100, np.nan], [100, 100], [100, 900]], 1400),
        ([[900, np.nan], [100, 100], [100, 100], [100, 100]], 1200),
    ],
    ids=["another's outbreak", "its own"],
)
def test_a_late_place_goes_on_from_its_own_last_report(ending, total):
    values = np.repeat([[300.0], [100], [100], [100]], DISTRICTS.n_periods, axis=1)
    values[:, -2:] = ending
    assert as_judged(with_totals(DISTRICTS.with_values(values))).values[-1, -1] == total


def second_week(folder, first):
    """The alerts of steady districts' next run, if their last reports were at first these."""
    steady = DISTRICTS.with_values(np.random.default_rng(0).poisson(50, (4, 130)) * 1.0)
    earlier = steady.until(steady.n_periods - 2)
    values = earlier.values.copy()
    values[: len(first), -1] = first
    epivane.forecast(earlier.with_values(values), out=folder / "first")
    epivane.forecast(steady, previous=folder / "first", out=folder / "second")
    return pl.read_csv(folder / "second" / "alerts.csv")


def test_a_place_that_was_late_last_time_adds_nothing_to_a_complete_total(tmp_path):
    alerts = second_week(tmp_path, [np.nan])
    assert alerts["estimate"].to_list() == pytest.approx(alerts["observed"].to_list(), rel=0.03)


def test_a_corrected_report_ends_the_alerts_of_its_totals_too(tmp_path):
    alerts = second_week(tmp_path, [220])
    assert set(alerts.filter(reason="report corrected")["location"]) == {"A", "North", "Total"}
    assert_array_equal(alerts["estimate"], alerts["observed"])


def test_late_places_follow_the_season_where_hardly_any_other_has_reported():
    season = np.tile([1, 1, 1, 1, 2, 5, 6, 4, 2, 1, 1, 1], 5)[:57]
    values = np.outer([300.0, 100, 100, 100], season)
    values[:3, -1] = np.nan
    panel = with_totals(replace(make_panel(values, "month"), locations=PLACES))
    assert as_judged(panel).values[-1, -1] == pytest.approx(1200, rel=0.02)


def test_a_running_total_that_catches_up_is_no_rise_of_the_whole():
    values = np.full(DISTRICTS.values.shape, 100.0)
    values[0, -3:] = np.nan, np.nan, 300
    panel = with_totals(replace(DISTRICTS.with_values(values), accrues=True))
    assert_array_equal(as_judged(panel).values[-1], 400)
