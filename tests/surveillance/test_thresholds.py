import datetime as dt
import statistics
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from epivane.core.errors import EpivaneError
from epivane.core.panel import Location, Target
from epivane.core.periods import Calendar, Period
from epivane.surveillance.methods.channels import quartiles
from epivane.surveillance.methods.seasons import same_periods
from tests.panels import make_panel
from tests.surveillance.rules import rule_for

JULYS = [900, 300, 10, 20, 30, 40, 100]
JUNES, AUGUSTS = [0, 0, 1, 2, 3, 4, 5], [0, 0, 11, 12, 13, 14, 15]


def seven_years(julys=JULYS, **extras):
    """Months from January 2018 to June 2025, so that the next is July."""
    years = np.full((8, 12), 7.0)
    years[:7, 5:8] = np.transpose([JUNES, julys, AUGUSTS])
    return make_panel(years.ravel()[:90], "month", **extras)


def july(panel, rule="mean+2sd", **options):
    channel = rule_for(panel, rule, **options).channel_of(panel, np.array([0]), np.array([90]))
    return [float(values[0, 0]) for values in vars(channel).values()]


def test_mean_and_two_standard_deviations_by_hand():
    # Mean 40; squared deviations 900 + 400 + 100 + 0 + 3600 = 5000, over 4.
    assert july(seven_years()) == pytest.approx([0, 40, 40 + 2 * 1250**0.5])


def test_quartiles_by_hand():
    assert july(seven_years(), "quartiles") == [20, 30, 40]


def test_quartiles_with_gaps_agree_with_numpy():
    values = np.random.default_rng(0).poisson(30, (40, 3, 5)).astype(float)
    values[::2, :, 1] = values[::3, :, 4] = np.nan
    expected = np.nanquantile(values, [0.25, 0.5, 0.75], axis=-1)
    np.testing.assert_allclose(list(vars(quartiles(values)).values()), expected)


def test_csum_by_hand():
    fifteen = JUNES[2:] + JULYS[2:] + AUGUSTS[2:]
    assert july(seven_years(), "C-SUM")[2] == pytest.approx(280 / 15)
    widened = 280 / 15 + 2 * statistics.stdev(fifteen)
    assert july(seven_years(), "csum + 2sd")[2] == pytest.approx(widened)


def test_bortman_uses_each_years_own_population():
    people = np.repeat(200_000 + 10_000 * np.arange(8.0), 12)[None, :90]
    logs = np.log(np.array(JULYS) / people[0, ::12][:7] * 1e5 + 1)
    lower, upper = stats.t.interval(0.95, 6, logs.mean(), stats.sem(logs))
    expected = (np.exp([lower, logs.mean(), upper]) - 1) * 2.7
    assert july(seven_years(population=people), "bortman") == pytest.approx(expected)


def test_a_skipped_year_is_replaced_by_an_earlier_one():
    panel = seven_years()
    assert july(panel, skip_years="2024")[1] == (300 + 10 + 20 + 30 + 40) / 5
    described = str(rule_for(panel, "mean+2sd", skip_years=[2024]).describe(panel))
    assert "leaving out 2024" in described
    assert "2019, 2020, 2021, 2022 and 2023)" in described


def test_three_years_are_needed_and_a_correction_is_not_one():
    assert july(seven_years([1, 1, np.nan, np.nan, 30, 40, 50]))[1] == 40
    assert np.isnan(july(seven_years([1, 1, np.nan, np.nan, -30, 40, 50]))[2])


def test_the_minimum_count_is_the_smallest_that_can_pass():
    quiet = seven_years([0] * 7)
    assert july(quiet)[2] == 4
    assert july(quiet, min_cases=1)[2] == july(quiet, min_cases=0)[2] == 0
    assert july(replace(quiet, targets=(Target("share", "rate"),)))[2] == 0


def test_fixed_counts_and_rates():
    panel = seven_years(population=np.full((1, 90), 250_000.0))
    assert july(panel, 2)[2] == 2
    assert july(panel, "2", min_cases=10)[2] == 9
    assert july(panel, "10/100,000")[2] == july(panel, "10 per 100k")[2] == 25


def test_a_threshold_uses_earlier_years_only():
    panel = make_panel(np.random.default_rng(0).poisson(50, (2, 400)))
    rule, periods = rule_for(panel, "csum+2sd"), np.arange(300, 340)
    early, late = (
        rule.channel_of(each, np.arange(2), periods).threshold for each in (panel.until(299), panel)
    )
    assert np.isfinite(early).all()
    np.testing.assert_array_equal(early, late)


@pytest.mark.parametrize(
    ("period", "weeks", "date", "expected"),
    [
        ("week", "iso", "2021-01-10", ["2020-01-05", "2019-01-06"]),
        ("week", "iso", "2021-01-03", ["2019-12-29", "2018-12-30"]),
        ("week", "mmwr", "2026-01-10", ["2025-01-04", "2024-01-06"]),
        ("day", "iso", "2024-02-29", ["2023-03-02", "2022-03-03"]),
    ],
    ids=["after a week 53", "week 53 itself", "mmwr", "a day keeps its weekday"],
)
def test_the_same_period_goes_by_week_number(period, weeks, date, expected):
    calendar = Calendar(Period(period), dt.date.fromisoformat(date), weeks)
    found = calendar.dates(same_periods(calendar, np.array([0]), 2, ()))
    assert found.astype(str).tolist() == [expected]


def test_a_file_sets_thresholds_by_location_and_week(tmp_path):
    file = tmp_path / "official.csv"
    file.write_text("Location;Week;Threshold\nsao paulo;;12,5\nsao paulo;2;40\n1;;7\n", "utf-8")
    places = (Location("SP", "São Paulo"), Location("01", "Acre"), Location("X", "Other"))
    panel = replace(make_panel(np.ones((3, 9))), locations=places)
    found = rule_for(panel, file).channel_of(panel, np.arange(3), np.arange(3)).threshold
    np.testing.assert_array_equal(found, [[12.5, 40, 12.5], [7, 7, 7], [np.nan] * 3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("place,limit\nA,3\n", "needs the columns"),
        ("location,threshold\nA,3\nB,many\n", "row 3"),
        ("location,threshold\nA,-3\n", "out of range"),
        ("location,threshold\nA,3\na,4\n", "two thresholds"),
        ("location,threshold\nZ,3\n", "no threshold for"),
        ("location,month,threshold\nA,1,3\n", "by month"),
        ("", "official.csv"),
    ],
)
def test_a_bad_threshold_file_is_refused(tmp_path, content, message):
    (tmp_path / "official.csv").write_text(content, "utf-8")
    with pytest.raises(EpivaneError, match=message):
        rule_for(make_panel(np.ones((2, 9))), tmp_path / "official.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": "median"}, "neither a method"),
        ({"threshold": "x" * 300}, "neither a method"),
        ({"threshold": seven_years().to_frame()}, "cannot be a DataFrame"),
        ({"disease": ["dengue"]}, "`disease` cannot be"),
        ({"threshold": "bortman"}, "`population=FILE`"),
        ({"threshold": "5/100000"}, "`population=FILE`"),
        ({"threshold": 5, "skip_years": "2019"}, "no effect"),
        ({"skip_years": "last"}, "2019,2023"),
        ({"min_cases": -1}, "cannot be"),
        ({"alert_at": 50}, "probability"),
    ],
)
def test_a_bad_rule_is_refused(options, message):
    with pytest.raises(EpivaneError, match=message):
        rule_for(seven_years(), **options)


@pytest.mark.parametrize("weeks", ["iso", "mmwr"])
@pytest.mark.parametrize("weekday", range(7))
def test_thresholds_number_weeks_as_the_bulletin_does(tmp_path, weekday, weeks):
    file = tmp_path / "official.csv"
    file.write_text("location,week,threshold\n" + "".join(f"A,{n},{n}\n" for n in range(1, 54)))
    calendar, periods = Calendar(Period.WEEK, dt.date(2018, 1, 1 + weekday), weeks), np.arange(400)
    panel, (years, numbers) = (
        replace(make_panel([1] * 400), calendar=calendar),
        calendar.numbers(periods),
    )
    found = rule_for(panel, file).channel_of(panel, np.array([0]), periods).threshold
    np.testing.assert_array_equal(found[0], numbers)
    before = calendar.numbers(same_periods(calendar, periods, 1, ())[:, 0])
    np.testing.assert_array_equal(before, [years - 1, np.minimum(numbers, 52)])
