import numpy as np
import pytest

import epivane
from epivane.surveillance.status import NEVER, standing
from tests.panels import make_panel
from tests.surveillance.rules import assessed, first, noise, rule_for

USUAL = list(noise(150))


def week_by_week(latest, **options):
    rows = [first([*USUAL, *latest[: end + 1]], **options) for end in range(len(latest))]
    return "".join(row["status"][0] for row in rows)


@pytest.mark.parametrize(
    ("period", "length"), [("day", 420), ("week", 60), ("week", 260), ("month", 60)]
)
@pytest.mark.parametrize("mean", [0.5, 200])
def test_noise_raises_hardly_any_alerts(period, length, mean):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(5, mean / 5, (200, length)))
    status = assessed(counts, period=period).alerts["status"]
    assert (status == "alert").mean() <= 0.03
    assert (status != "low").mean() <= 0.06


def test_one_high_report_is_a_watch_and_two_an_alert():
    high = first([*USUAL, 20, 20])["threshold"] + 1
    assert week_by_week([20, high, 20]) == "lwl"
    assert week_by_week([20, high, high]) == "lwa"
    assert week_by_week([20, 80]) == "la"


def test_a_handful_of_cases_is_no_alert():
    assert first([0] * 70 + [1] + [0] * 30 + [3])["status"] == "watch"


def test_an_alert_ends_only_after_a_quiet_spell():
    assert week_by_week([80, 60, 20, 20, 20, 20]) == "aaaaal"
    assert week_by_week([80, 20, 20, 29, 20, 20, 20, 18]) == "aaaaaaal"
    held = first([*USUAL, 80, 60, 20])
    assert (held["reason"], held["alert_since"]) == (
        "not yet over",
        make_panel(USUAL).calendar.date(150),
    )


def test_an_alert_does_not_end_while_reports_rise():
    assert first([90] * 9 + [20, 26, 34, 45], 0, 0, 50)["status"] == "alert"
    assert first([60] * 9 + [45] * 4, 0, 0, 50)["status"] == "low"


def test_silence_never_ends_an_alert():
    assert week_by_week([80, *[np.nan] * 5, 20, 20, 20, 20]) == "aannnnaaal"


def test_a_long_epidemic_keeps_its_first_date():
    panel = make_panel([*USUAL, *noise(40, 200)])
    assert first(panel)["alert_since"] == panel.calendar.date(150)


def test_one_pass_over_many_origins_agrees_with_each_alone():
    rng = np.random.default_rng(0)
    panel = make_panel(rng.poisson(30 * np.exp(rng.normal(0, 0.2, (12, 200)).cumsum(1) / 2)))
    origins, rule = np.arange(160, 200, 4), rule_for(panel)
    together = standing(panel, rule, origins, 4)
    assert 0.05 < (together.began != NEVER).mean() < 0.8
    for position, origin in enumerate(origins):
        alone = standing(panel.until(origin), rule, np.array([origin]), 4).at(0)
        np.testing.assert_array_equal(alone.began != NEVER, together.at(position).began != NEVER)
        np.testing.assert_array_equal(alone.threshold_ahead, together.at(position).threshold_ahead)


@pytest.mark.parametrize(
    ("latest", "status"),
    [
        ([300, 700, 0], "not reported"),
        ([300, 700, *[0] * 30], "not reported"),
        ([4, 2, 1, *[0] * 12], "low"),
    ],
)
def test_a_busy_place_with_no_rows_is_not_reported(latest, status):
    panel = make_panel([*USUAL, *latest], absent_is_zero=True)
    found = first(panel)
    assert found["status"] == status
    if status == "not reported":
        assert (found["observed"], found["last_report"]) == (None, panel.calendar.date(151))


def test_a_year_of_silence_is_told_from_a_recent_one():
    values = noise(100, series=2)
    values[0, -3:] = values[1, -60:] = np.nan
    assert assessed(values).alerts["reason"].to_list() == ["silent", "long silent"]


def test_a_sudden_fall_is_doubted_and_is_no_decline():
    found = first([*USUAL, 45, 70, 110, 170, 70])
    assert (found["doubted"], found["trend"], found["status"]) == (True, "increasing", "alert")
    assert found["peak_passed"] is found["forecast_trend"] is None
    assert first([45, 70, 110, 170, 70])["doubted"]


@pytest.mark.parametrize(
    "latest", [[20, 90, 20], [800, 400, 200, 100], [20, 20, 9], [45, 70, 110, 90]]
)
def test_an_ordinary_fall_is_not(latest):
    assert not first([*USUAL, *latest])["doubted"]


def test_a_fall_that_goes_on_is_believed():
    found = first([*USUAL, 40, 100, 300, 900, 1500, 700, 300, 120])
    assert (found["doubted"], found["trend"]) == (False, "decreasing")
    assert first([*USUAL, 150, 185, 254, 22, 0, 33])["doubted"]


@pytest.mark.parametrize(("period", "before", "during"), [("week", 12, 28), ("day", 60, 100)])
def test_an_outbreak_does_not_become_a_short_historys_baseline(period, before, during):
    values = np.hstack([noise(before, 10, 20), noise(during, 80, 20)])
    alerts = assessed(values, period=period).alerts
    assert set(alerts["reason"]) == {"under way"}


def test_a_collapse_across_places_is_doubted_for_three_periods():
    values = np.hstack([noise(60, 8, 30), noise(4, 2, 30, seed=1)])
    shares = [assessed(values[:, :end]).alerts["doubted"].mean() for end in range(60, 65)]
    assert shares[0] < 0.1
    assert min(shares[1:4]) > 0.8
    assert shares[4] < 0.1


def alerts_of(path, **options):
    return epivane.outlook(epivane.forecast(path, jobs=1, **options)).alerts


@pytest.mark.parametrize(
    ("name", "place", "status"),
    [
        ("doubling.csv", "Alpha", "alert"),
        ("doubling-monthly.csv", "Alpha", "alert"),
        ("delayed-list.csv.gz", "Jaffna", "alert"),
        ("silent-district-after.csv.gz", "Jaffna", "not reported"),
    ],
)
def test_known_situations(shared, name, place, status):
    row = (
        alerts_of(shared / "cases" / "situations" / name).filter(location=place).row(0, named=True)
    )
    assert row["status"] == status
    assert status != "alert" or "increasing" in row["trend"]


@pytest.mark.parametrize(
    ("country", "last", "places"),
    [
        ("brazil", "2023-12-16", ["MG", "RJ", "DF"]),
        ("brazil", "2024-01-06", ["SP"]),
        ("brazil", "2024-02-03", ["PR"]),
        ("srilanka", "2023-11-24", ["Jaffna"]),
    ],
)
def test_real_epidemics_are_on_alert(shared, country, last, places):
    alerts = alerts_of(shared / "benchmark" / "tasks" / f"dengue_{country}.parquet", last=last)
    assert set(alerts.filter(status="alert")["location"]) >= set(places)


def test_real_rankings_set_priorities(shared):
    tasks = shared / "benchmark" / "tasks"
    top = alerts_of(tasks / "dengue_srilanka.parquet", last="2023-12-15")[:3]
    assert top.filter(location="Jaffna")["trend"].to_list() == ["increasing"]
    assert (alerts_of(tasks / "dengue_thailand.parquet", horizon=6)["status"] == "low").mean() > 0.5


@pytest.mark.parametrize("weeks", [8, 12, 14])
def test_a_file_that_begins_with_its_outbreak_is_on_alert(weeks):
    cases = [7, 22, 68, 140, 296, 385, 411, 409, 376, 360, 331, 354, 320, 300][:weeks]
    row = first(cases)
    assert (row["status"], row["above_now"]) == ("alert", True)


def test_reporting_that_starts_up_is_no_outbreak():
    assert first([10, 40, *noise(12, 60)])["status"] == "low"


def test_a_report_that_makes_up_for_a_zero_is_no_outbreak():
    row = first([*noise(150, 80), 77, 0, 163], disease="dengue")
    assert (row["status"], row["observed"], row["estimate"]) == ("low", 163, 82)
    assert row["rt"] == pytest.approx(1, abs=0.15)
    assert first([*noise(150, 80), 77, 0, 600])["status"] == "alert"


@pytest.mark.parametrize(
    ("last", "status"), [([267, 210, 127, 47, 12], False), ([267, 210, 227, 247, 12], True)]
)
def test_an_outbreak_that_dies_down_has_not_fallen_silent(last, status):
    panel = make_panel([[*[200] * 20, *last, 0, 0], [50] * 27], absent_is_zero=True)
    alerts = epivane.outlook(epivane.forecast(panel)).alerts
    assert (alerts.filter(location="A")["status"].item() == "not reported") is status
