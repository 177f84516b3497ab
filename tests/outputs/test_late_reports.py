"""What a bulletin says of a list whose cases come in late."""

import datetime as dt

import numpy as np
import polars as pl
import pytest

import epivane
from tests.outputs.bulletins import opening_of, text_of
from tests.panels import make_panel

SUNDAY = dt.date(2024, 6, 16)


def listed(daily, disease="Dengue", until=SUNDAY):
    """Onsets up to `SUNDAY` in two districts, which are reported five days later on average."""
    rng = np.random.default_rng(0)
    back = np.repeat(np.arange(len(daily))[::-1], rng.poisson(daily))
    onsets = np.datetime64(SUNDAY) - back
    reports = onsets + rng.negative_binomial(2, 2 / 7, len(back))
    districts = rng.choice(["North", "South"], len(back))
    frame = pl.DataFrame({"onset": onsets, "report_date": reports, "district": districts})
    return frame.filter(pl.col("report_date") <= until).with_columns(disease=pl.lit(disease))


def with_measles(frame, onset, reported):
    case = [(onset, reported, "South", "Measles")]
    return pl.concat([frame, pl.DataFrame(case, frame.schema, orient="row")])


@pytest.mark.parametrize(("period", "days"), [("day", 4), ("day", 20), ("week", 9), ("week", 40)])
def test_a_single_case_is_an_alert_from_when_it_is_reported(tmp_path, period, days):
    frame = with_measles(listed(np.full(500, 10)), SUNDAY - dt.timedelta(days), SUNDAY)
    bulletin = epivane.forecast(frame, period=period, calendar="iso").write(tmp_path)
    measles = bulletin.figures.filter(target="Measles", is_total=False).sort("location")
    assert measles.select("status", "reason").rows() == [("low", None), ("alert", "single case")]
    said = opening_of(tmp_path)
    assert "South has just reported a case that began earlier" in said
    assert "chance" not in said


def test_no_chance_is_given_while_the_alert_for_a_single_case_is_held(tmp_path):
    day = SUNDAY - dt.timedelta(5)
    epivane.forecast(with_measles(listed(np.full(500, 10)), day, day)).write(tmp_path)
    assert "this one dates from 11 June 2024" in opening_of(tmp_path)
    assert "chance" not in opening_of(tmp_path)


def test_a_single_case_after_the_last_whole_week_is_pointed_out(tmp_path):
    thursday = SUNDAY - dt.timedelta(3)
    frame = listed(np.full(500, 10), until=thursday)
    frame = with_measles(frame, thursday - dt.timedelta(2), thursday)
    epivane.forecast(frame, period="week", calendar="iso").write(tmp_path)
    assert "one is enough for an alert: Measles (South)" in opening_of(tmp_path)


def test_a_fall_in_daily_cases_is_measured_from_the_estimate(tmp_path):
    days = np.arange(-150, 50)
    daily = np.where(days > 0, 400 * np.exp(-0.04 * days), 15 + 385 * np.exp(0.08 * days))
    bulletin = epivane.forecast(listed(daily)).write(tmp_path)
    now = bulletin.figures.filter(is_total=True)["level_now"].item()
    assert now == pytest.approx(daily[-7:].mean(), rel=0.2)
    assert "The forecast falls" in opening_of(tmp_path)


def test_a_first_outbreak_without_a_threshold_is_under_way(tmp_path):
    frame = listed(np.exp(0.1 * np.arange(42)), "Cholera")
    bulletin = epivane.forecast(frame, period="week", calendar="iso").write(tmp_path)
    assert set(bulletin.figures["reason"]) == {"under way"}
    assert "has an estimated" in opening_of(tmp_path)
    assert "risk is unknown" not in opening_of(tmp_path)


def test_a_season_is_ranked_by_its_estimate(tmp_path):
    epivane.forecast(listed(np.full(900, 10)), period="week", calendar="iso").write(tmp_path)
    assert "this season has had an estimated" in text_of(tmp_path)


def test_a_place_that_falls_silent_in_an_outbreak_is_the_news_and_lifts_no_other(tmp_path):
    values = np.random.default_rng(1).poisson([[20], [30], [25]], (3, 170)).astype(float)
    values[0, -6:] = 40, 80, 160, 320, np.nan, np.nan
    result = epivane.forecast(make_panel(values))
    result.write(tmp_path)
    assert "No news from A, on alert at the last report" in opening_of(tmp_path)
    assert result.point[1:].max() < 38
    values[1, -3:] = 90, 120, 150
    epivane.forecast(make_panel(values)).write(tmp_path)
    assert "On alert at the last report, and silent since: A." in opening_of(tmp_path)


def test_the_total_of_small_places_counts_the_cases_still_to_come():
    frame = listed(np.full(500, 7.5))
    districts = np.random.default_rng(0).integers(25, size=len(frame))
    frame = frame.with_columns(district=pl.Series([f"District {n}" for n in districts]))
    totals = epivane.forecast(frame).totals(14)
    assert totals["forecast"].max() == pytest.approx(14 * 7.5, rel=0.25)


@pytest.mark.parametrize("shares", [(0.95, 0.8, 0.5), (1, 0.85, 0.45), (1, 0.7, 0.35)])
def test_a_slide_from_a_plateau_is_taken_for_late_reports(shares):
    runs = np.random.default_rng(0).poisson(1000 * np.append(np.ones(160), shares), (10, 163))
    results = [epivane.forecast(make_panel(values)) for values in runs]
    assert sum(epivane.outlook(result).alerts["doubted"].item() for result in results) >= 9
    assert np.median([result.point.min() for result in results]) > 800


@pytest.mark.parametrize(("days", "longest"), [(600, 20), (600, 200), (180, 200)])
def test_delays_past_the_nowcasts_reach_are_pointed_out(tmp_path, days, longest):
    frame = listed(np.full(days, 10))
    delays = np.random.default_rng(1).integers(0, longest, len(frame))
    frame = frame.with_columns(report_date=frame["onset"].to_numpy() + delays)
    frame = frame.filter(pl.col("report_date") <= SUNDAY)
    bulletin = epivane.forecast(frame, period="week", calendar="iso").write(tmp_path)
    is_slow = longest > 12 * 7
    assert ("even the estimates of recent cases are too low" in opening_of(tmp_path)) == is_slow
    assert bool(bulletin.figures["last_year"].count()) != is_slow


@pytest.mark.parametrize("is_dated", [False, True])
def test_deaths_that_cannot_be_nowcast_are_said_to_be_too_few(tmp_path, is_dated):
    frame = listed(np.full(600, 10))
    day = pl.col("onset") + pl.duration(days=9)
    has_died = (pl.int_range(pl.len()) % 10 == 0) & (day <= SUNDAY)
    frame = frame.with_columns(outcome=pl.when(has_died).then(pl.lit("Died")).otherwise(None))
    if is_dated:
        frame = frame.with_columns(date_of_death=pl.when(has_died).then(day))
    bulletin = epivane.forecast(frame, period="week", calendar="iso").write(tmp_path)
    assert ("the latest are too few" in opening_of(tmp_path)) != is_dated
    assert bulletin.figures.filter(target="deaths", is_total=True)["last_year"].count() == is_dated


@pytest.mark.parametrize(("days", "is_compared"), [(0, True), (154, False)])
def test_a_year_that_is_far_from_reported_is_not_set_beside_the_last(tmp_path, days, is_compared):
    frame = listed(np.full(900, 10), until=SUNDAY - dt.timedelta(days))
    frame = frame.with_columns(sex=np.resize(["Male", "Female"], len(frame)))
    bulletin = epivane.forecast(frame, period="week", calendar="iso").write(tmp_path)
    assert bulletin.figures.filter(is_total=True)["last_year"].count() == is_compared
    assert "By sex" in text_of(tmp_path)
    assert ("Same span last year" in text_of(tmp_path).partition("By sex")[2]) == is_compared


def test_a_slide_from_a_plateau_is_believed_where_the_reports_came_as_usual():
    daily = 300 * np.append(np.ones(400), 0.5 ** (np.arange(1, 29) / 10))
    alerts = epivane.outlook(epivane.forecast(listed(daily), period="week")).alerts
    assert not alerts["doubted"].any()
    assert alerts["halving_days"].to_list() == pytest.approx([10, 10], abs=1.5)


def test_a_surge_after_the_last_whole_week_is_pointed_out(tmp_path):
    frame = listed(np.append(np.full(200, 3), [80] * 6)).drop("report_date")
    frame = frame.filter(pl.col("onset") < SUNDAY - dt.timedelta(1))
    epivane.forecast(frame.with_columns(sex=pl.lit("F")), period="week", out=tmp_path)
    assert "Far more cases than usual have been reported since" in text_of(tmp_path)
