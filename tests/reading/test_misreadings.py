"""Data that would give wrong numbers if it were taken at face value."""

import gzip
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import epivane
from epivane.core.messages.message import Wording
from epivane.core.repairs import repaired
from tests.reading.views import series, table, targets


def test_age_bands_that_contain_one_another(read, refusal):
    bands = {"0-4": 1, "5-17": 2, "0-17": 3, "18+": 5}
    text = "month,age,cases\n" + "".join(f"2024-01,{age},{n}\n" for age, n in bands.items())
    assert "'0-17' includes" in refusal(text)
    assert series(read(text, answers="nested:age=widest")) == {"All": [8]}
    assert series(read(text, where="age!=0-17")) == {"All": [8]}


def test_age_bands_may_change_over_time(read):
    text = "month,age,cases\n2024-01,0-4,1\n2024-01,5-17,2\n2024-02,0-17,4\n"
    assert series(read(text)) == {"All": [3, 4]}


def test_a_placeholder_is_no_correction(read):
    assert series(read(table({"A": [50, -999, 40, -3]}))) == {"A": [50, None, 40, -3]}


@pytest.mark.parametrize("mistyped", [["2042-02-01"], ["2042-02-01", "2042-02-02"]])
def test_mistyped_years_in_a_row_of_many_places(read, refusal, mistyped):
    dates = [*(f"2024-01-{day:02}" for day in range(1, 32)), *mistyped]
    text = "date,A,B\n" + "".join(f"{date},3,4\n" for date in dates)
    assert "stray_dates=skip" in refusal(text)
    assert read(text, last="2024-01-31").n_periods == 31


def test_a_covariate_keeps_its_first_published_value(read):
    panel = read("""
        date,as_of,cases,rain
        2024-01-07,2024-01-17,6,9.5
        2024-01-14,2024-01-17,3,2.5
        2024-01-07,2024-01-10,4,1.5
    """)
    assert series(panel) == {"All": [6, 3]}
    assert panel.covariates["rain"].tolist() == [[1.5, 2.5]]


def late_rain(days):
    """Daily versions, in which a day's rain comes out two days after its cases."""
    dates = np.datetime64("2024-01-01") + np.arange(days + 2, dtype="timedelta64[D]")
    cases = [f"{dates[day]},{dates[day]},{day % 5}," for day in range(days)]
    rain = [f"{dates[day]},{dates[day + 2]},{day % 5},{day}.5" for day in range(days)]
    return "\n".join(["date,as_of,cases,rain", *cases, *rain])


def test_a_back_test_does_not_see_a_covariate_before_it_came_out(read):
    panel = read(late_rain(10))
    assert not np.isnan(panel.covariates["rain"]).any()
    assert_array_equal(panel.until(3).covariates["rain"], [[0.5, 1.5, np.nan, np.nan]])
    assert_array_equal(panel.since(1).until(2).covariates["rain"], [[1.5, np.nan, np.nan]])


def test_a_summed_covariate_is_out_when_its_last_day_is(read):
    panel = read(late_rain(28), period="week")
    assert_array_equal(panel.until(1).covariates["rain"], [[24.5, np.nan]])


def test_a_joined_covariate_is_hidden_until_it_came_out(read, tmp_path):
    rows = (f"2024-01-{day:02},2024-01-{day + 1:02},{day}.5\n" for day in range(1, 11))
    (tmp_path / "weather.csv").write_text("date,as_of,temperature\n" + "".join(rows))
    panel = read(late_rain(10), covariates=tmp_path / "weather.csv")
    assert_array_equal(panel.until(2).covariates["temperature"], [[1.5, 2.5, np.nan]])


def test_the_second_running_total_is_spread_back_to_the_first(read):
    totals = {"A": [10, None, None, 16, 17], "B": [None, 5, None, 9, 9], "C": [0, 1, 2, 3, 4]}
    panel = read(table(totals, step=1), cumulative=True)
    assert series(repaired(panel)) == {
        "A": [None, 2, 2, 2, 1],
        "B": [None, None, 2, 2, 0],
        "C": [0, 1, 1, 1, 1],
    }
    assert series(repaired(panel.until(2)))["A"] == [None] * 3


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ({"A": [1, 2, 3, 4, 5]}, {}),
        ({"A": [1, None, 3, 1, 2]}, {}),
        ({"Marib": [4, 1, None], "Maarib": [None, None, 2]}, {}),
        ({"A": [90, 80, 85, None, 70, 75]}, {"absent": "zero"}),
        ({"A": [4, 1]}, {"rename": "X=Y", "exclude": "2020-01..2020-02"}),
    ],
)
def test_a_warning_states_its_fact_before_any_option(read, values, options):
    warnings = [note.said for note in read(table(values), **options).notes if note.warning]
    assert warnings
    assert not any("`" in Wording(with_advice=False)(warning) for warning in warnings)


def test_a_busy_january_does_not_hide_that_totals_start_again(write):
    totals = {"A": [4, 4, 5, 9, 19], "B": [6, 6, 7, 3, 19], "C": [1, 1, 2, 1, 4]}
    months = ["2023-10", "2023-11", "2023-12", "2024-01", "2024-02"]
    rows = (
        f"{place},{m},{n}"
        for place, row in totals.items()
        for m, n in zip(months, row, strict=True)
    )
    panel = epivane.read(write("\n".join(["district,month,cases", *rows])), cumulative=True)
    assert panel.values[:, -2:].tolist() == [[9, 10], [3, 16], [1, 3]]


def test_a_compressed_file_inside_a_zip_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "cases.zip", "w") as archive:
        archive.writestr("cases.csv.gz", gzip.compress(table({"A": [3, 1, 4]}).encode()))
    assert series(epivane.read(tmp_path / "cases.zip")) == {"A": [3, 1, 4]}


COUNTS = {
    "Bo": [31, 12, 44, 20, 9, 27],
    "Kono": [8, 19, 7, 30, 22, 11],
    "Pujehun": [5, 9, 14, 6, 8, 3],
}


@pytest.mark.parametrize("label", ["Average", "Alert threshold", "Last year", "Sites reporting"])
def test_a_statistic_among_places_is_no_place(read, label):
    assert series(read(table(COUNTS | {label: [15, 13, 22, 19, 13, 14]}))) == COUNTS


def test_a_row_of_means_under_the_years_is_passed_over(read):
    panel = read("Year,Jan,Feb,Mar\n2022,4,1,6\n2023,8,3,2\nMean,6,2,4")
    assert np.nansum(panel.values) == 24


@pytest.mark.parametrize("mark", ["-do-", "〃", "idem"])
def test_a_ditto_repeats_the_cell_above(read, mark):
    text = f"date,district,cases\n2024-01-01,Bo,3\n{mark},Kono,5\n2024-01-08,{mark},1\n{mark},Bo,2"
    assert series(read(text)) == {"Bo": [3, 2], "Kono": [5, 1]}


@pytest.mark.parametrize(("code", "answers"), [(-9, {}), (9999, {}), (-1, {"code": "missing"})])
def test_a_code_for_missing_is_no_count(read, refusal, code, answers):
    text = table(COUNTS | {"Bo": [31, code, 44, code, code, 27]})
    assert series(read(text, answers=answers))["Bo"] == [31, None, 44, None, None, 27]
    assert not answers or "does -1 mean" in refusal(text)


def test_corrections_of_several_sizes_stay(read):
    counts = {"Bo": [31, -9, 44, -9, -2, -9, 27]}
    assert series(read(table(counts))) == counts


def test_a_range_of_small_counts_is_suppressed(read):
    assert series(read(table({"Bo": [9, "1-4", 12, "1-4", 7, "1-4", 8]})))["Bo"][1::2] == [2, 2, 2]


def test_a_total_beside_columns_by_age_is_their_total(read):
    rows = (
        f"2024-01-{1 + 7 * n:02},{a},{b},{a + b}"
        for n, (a, b) in enumerate([(3, 9), (5, 2), (1, 7)])
    )
    panel = read("\n".join(["date,cases <5,cases >=5,total cases", *rows]))
    assert (targets(panel), series(panel)) == (["cases"], {"All": [12, 7, 8]})


def test_rows_that_are_forecasts_are_no_reports(read):
    text = table(
        {"Bo": ["9,observed", "4,observed", "7,observed", "6,forecast"]},
        header="district,date,cases,type",
    )
    assert series(read(text)) == {"Bo": [9, 4, 7]}
