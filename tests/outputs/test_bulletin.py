import datetime as dt
import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest

import epivane
from epivane.core.messages.message import Message
from epivane.core.model.contract import Prediction
from epivane.core.panel import Location, Note, Target
from epivane.models.classical.arima import Arima
from epivane.outputs.bulletin.charts.seasons import seasons_figure
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.tallies import Seasons, year_to_date
from tests.outputs.bulletins import (
    in_provinces,
    levels,
    opening_of,
    rows_of,
    source,
    text_of,
    write,
)
from tests.panels import delayed, make_panel, seasonal_counts, until

HOSTILE = ("<script>alert(1)</script>", "=CMD(1)", "{=SUM(1)}", "../../up")


@pytest.mark.parametrize(
    ("latest", "expected"),
    [
        ((70, 90, 1), "2 of 3 places are on alert, led by B"),
        ((90, 1, 1), "A is on alert"),
        ((1, 1, 1), "No sign of an outbreak All places together: 3 cases"),
        ((1,), "No sign of an outbreak 1 case in week 30"),
        ((90,), "Alert: an outbreak is under way"),
    ],
)
def test_the_headline(tmp_path, latest, expected):
    write(tmp_path, levels(*latest), threshold=50)
    assert f"Week 30, ending 28 July 2018 {expected}" in opening_of(tmp_path)


def test_the_worst_disease_leads_and_every_alert_is_counted(tmp_path):
    write(
        tmp_path, levels(1, 2, 60, 1, 120, 70, targets=("dengue", "mumps", "typhus")), threshold=50
    )
    opening = opening_of(tmp_path)
    assert "3 alerts, the most urgent for Mumps in B" in opening
    assert "On alert (3) Mumps (B) and Typhus (B and A)" in opening
    assert [row[:2] for row in rows_of(tmp_path, "disease-table")] == [
        ["Mumps", "1"],
        ["Typhus", "2"],
        ["Dengue", "0"],
    ]
    assert re.findall("<h2>(.*?)</h2>", source(tmp_path))[:4] == [
        "All diseases",
        "Mumps",
        "Typhus",
        "Dengue",
    ]


def test_a_rise_that_shows_only_in_the_total_is_the_headline(tmp_path):
    panel = levels(*[20] * 20, weeks=80)
    panel.values[:, -3:] = 29
    write(tmp_path, panel)
    assert "The total is on alert, though no part of it is" in opening_of(tmp_path)


def test_the_year_to_date_deaths_and_incidence(tmp_path):
    values = np.repeat([[100.0], [1], [300], [0]], 62, 1)
    values[:, :52] /= [[2], [1], [2], [1]]
    panel = make_panel(values, targets=("cases", "deaths"), population=np.full((2, 62), 1e6))
    write(
        tmp_path,
        replace(panel, targets=(Target("cases"), Target("deaths", deaths_among="cases"))),
        threshold=999,
    )
    for words in (
        "Reported in week 10 400 Week before: 400",
        "Year to date 4,000 Same span last year: 2,000",
        "Per 100,000 people 20 Year to date: 200",
        "Deaths this year 10 Case fatality: 0.25%",
        "Places reporting 2 of 2",
    ):
        assert words in opening_of(tmp_path)
    assert 'id="disease-table"' not in source(tmp_path)
    assert "Deaths Reports 1 death in week 10" in text_of(tmp_path)


def test_a_place_that_lags_is_named_and_its_people_are_not_counted(tmp_path):
    panel = in_provinces(levels(10, 20, 50, population=np.full((3, 30), 1e5)), ["N", "S", "S"])
    panel.values[2, -1] = np.nan
    write(tmp_path, panel)
    assert "not yet in, so the totals fall short: C." in opening_of(tmp_path)
    assert "Per 100,000 people 15 " in opening_of(tmp_path)


def test_an_alert_under_its_threshold_says_why_it_stands(tmp_path):
    panel = levels(9, 9)
    panel.values[0, -4:-1] = 90
    write(tmp_path, panel, threshold=50)
    assert "of 50. The alert dates from the week ending 7 July 2018" in opening_of(tmp_path)


def test_a_year_that_the_data_does_not_cover_is_not_called_one(tmp_path):
    write(tmp_path / "a", levels(5, weeks=10, start=dt.date(2018, 6, 2)))
    assert "Since 27 May 50" in opening_of(tmp_path / "a")
    write(tmp_path / "b", levels(5, weeks=60, start=dt.date(2018, 6, 2)))
    assert "Year to date 145" in opening_of(tmp_path / "b")
    assert "last year" not in opening_of(tmp_path / "b")


def test_every_level_adds_up_and_totals_are_not_ranked_among_districts(tmp_path):
    write(tmp_path, in_provinces(levels(9, 80, 7), ["North", "South", "North"]), threshold=50)
    assert "1 of 3" not in opening_of(tmp_path)
    assert [(row[0], row[2]) for row in rows_of(tmp_path, "disease-1-level-1")] == [
        ("South", "80"),
        ("North", "16"),
        ("All places", "96"),
    ]
    assert [(row[0], row[2]) for row in rows_of(tmp_path, "ranking")] == [
        ("B South", "80"),
        ("A North", "9"),
        ("C North", "7"),
        ("All places", "96"),
    ]
    totals = pl.read_csv(tmp_path / "totals.csv")
    assert totals.filter(location="Total")["forecast"].item() == 4 * 96


def test_age_is_a_breakdown_of_a_place(tmp_path):
    groups = {"0-14": levels(1, 2), "15+": levels(3, 6)}
    write(tmp_path, levels(4, 8, breakdowns={"age": groups}))
    assert (
        "By age Age Reported in week 30 Year to date Share 0-14 3 90 25% 15+ 9 270 75%"
        in text_of(tmp_path)
    )


def test_a_place_gets_a_bulletin_that_names_no_other(tmp_path):
    places = tuple(Location(name, name) for name in ("Kandy", "Jaffna", "../Galle"))
    panel = in_provinces(replace(levels(9, 80, 7), locations=places), ["North", "South", "North"])
    write(tmp_path, panel, threshold=50, bulletin_for="jaffna,North")
    assert {path.name for path in (tmp_path / "places").iterdir()} == {"jaffna.html", "north.html"}
    assert "Jaffna Week 30, ending 28 July 2018 Alert" in opening_of(
        tmp_path / "places", "jaffna.html"
    )
    assert "North: 16 cases" in opening_of(tmp_path / "places", "north.html")
    assert "Jaffna" not in source(tmp_path / "places", "north.html")
    assert "Kandy" not in source(tmp_path / "places", "jaffna.html")
    write(tmp_path, panel, bulletin_for="district")
    assert {path.stem for path in (tmp_path / "places").iterdir()} == {"kandy", "jaffna", "galle"}
    with pytest.raises(epivane.EpivaneError, match="Did you mean 'Kandy'"):
        write(tmp_path, panel, bulletin_for="Kandi")


def test_a_series_that_stopped_long_ago_is_set_aside(tmp_path):
    panel = levels(9, 450, weeks=120, targets=("mumps", "old_name"))
    panel.values[1, 20:] = np.nan
    write(tmp_path, panel)
    assert "Set aside, with the year of the last report: Old name (2018)" in text_of(tmp_path)
    assert "450" not in text_of(tmp_path)


def test_the_forecasts_high_point_is_told(tmp_path):
    @dataclass(frozen=True, kw_only=True)
    class Wave(Poor):
        def predict(self, fitted, panel):
            return Prediction(np.tile([[200.0], [400], [100], [30]], (1, 1, len(epivane.LEVELS))))

    write(tmp_path, levels(95), Wave())
    assert "The forecast rises to 400 in week 32, and falls to 30 in week 34." in opening_of(
        tmp_path
    )


def test_a_threshold_is_never_rounded_up_to_the_count_above_it(tmp_path):
    write(tmp_path, levels(5, 4), threshold=4.9466)
    assert [row[2:4] for row in rows_of(tmp_path, "ranking")[:2]] == [["5", "4"], ["4", "4"]]


def test_a_season_that_runs_across_the_new_year_is_counted_from_its_quiet_month():
    wave = np.tile([90, 70, 30, 10, 5, 2, 1, 2, 5, 10, 30, 70.0], 5)[:50]
    wave[18:30] *= 3
    panel = make_panel(wave, "month")
    seasons = Seasons.of(panel.values[0], panel.calendar)
    assert (seasons.month, seasons.higher, seasons.name(1)) == (7, 1, "2019–20")
    assert seasons.so_far.tolist() == [278, 834, 278, 278]


def test_late_reports_are_estimated_apart_from_the_counts(tmp_path):
    weeks = [dt.date(2022, 1, 3) + dt.timedelta(weeks=week) for week in range(60)]
    finals = np.random.default_rng(0).poisson(100, len(weeks))
    rows = [
        (
            weeks[week],
            weeks[now] + dt.timedelta(7),
            round(finals[week] * min(0.3 * (now - week + 1), 1)),
        )
        for now in range(20, len(weeks))
        for week in range(now + 1)
    ]
    pl.DataFrame(rows, ["date", "as_of", "cases"], orient="row").write_csv(tmp_path / "cases.csv")
    write(tmp_path / "out", tmp_path / "cases.csv")
    latest = pl.read_csv(tmp_path / "out" / "nowcast.csv").row(-1, named=True)
    assert latest["reported"] < 40 < latest["nowcast"]
    opening = opening_of(tmp_path / "out")
    assert f"{latest['reported']:.0f} cases reported so far" in opening
    assert f"the estimate is {latest['nowcast']:.0f} " in opening
    assert "the first report of a period was off by" in text_of(tmp_path / "out")


def test_a_nowcast_joins_the_season_to_its_forecast_and_needs_no_periods_left_out(tmp_path):
    truth = seasonal_counts(1, 130, level=1000)
    frame = until(delayed(truth, [0.2, 0.5, 0.3]), make_panel(truth).last_date)
    bulletin = write(tmp_path, frame)
    assert "partial" not in pl.read_csv(tmp_path / "cleaning.csv")["topic"]
    scope = Scope(bulletin)
    seasons = Seasons.of(scope.panel.values[0], scope.calendar)
    drawn = seasons_figure(scope, scope.worst.chief, seasons).chart.spec["data"]["values"]
    reported, ahead, estimated = ([p["value"] for p in drawn if p["kind"] == k] for k in (1, 2, 3))
    assert 3 * reported[-1] < estimated[-1] == ahead[0]


def test_the_analysts_part_comes_last_and_starts_with_the_fair_figure(tmp_path):
    note = Note("gaps", Message("test.note", "Two weeks are silent."), warning=True)
    write(tmp_path, make_panel(seasonal_counts(), notes=(note,)), threshold=100)
    sections = ["situation", "places", "planning", "record", "quality", "methods"]
    assert re.findall('<section id="(.*?)"', source(tmp_path)) == sections
    assert re.search(r"Track record Replayed .*? ahead of \d+ of \d+ new", text_of(tmp_path))
    assert "Two weeks are silent." in text_of(tmp_path)
    assert not re.search("came true|silent", opening_of(tmp_path))
    assert "University of Washington Interactive Data Lab" in source(tmp_path)


@pytest.mark.parametrize("period", ["day", "week", "month"])
@pytest.mark.parametrize("values", [[7], [0, 0, 0], [[np.nan] * 9, [3, -2, *[np.nan] * 7]]])
def test_the_least_data_still_gets_a_bulletin(tmp_path, period, values):
    epivane.forecast(make_panel(values, period), horizon=1).write(tmp_path, threshold=5)
    assert not re.search(r"\b(nan|None|inf)\b", text_of(tmp_path))


@dataclass(frozen=True, kw_only=True)
class Poor(epivane.Model):
    name = "poor"
    instant = True

    def learn(self, panel, horizon, seed):
        return {}

    def predict(self, fitted, panel):
        grid = np.full((panel.n_series, fitted.horizon, len(epivane.LEVELS)), 900.0)
        return Prediction(grid, failures={0: "No '/home/a b/x.csv' or C:\\Users\\me\\y.csv: 1/2."})


def test_failures_and_a_poor_record_are_said(tmp_path):
    write(tmp_path, make_panel(seasonal_counts()), Poor())
    for words in ("no change stands in: A.", "did not beat assuming no change", "too narrow"):
        assert words in opening_of(tmp_path)
    assert "A: No 'x.csv' or y.csv: 1/2." in text_of(tmp_path)
    assert "/home/" not in source(tmp_path)
    assert pl.read_csv(tmp_path / "failures.csv")["location"].to_list() == ["A"]


def test_a_record_inside_the_training_range_says_so(tmp_path):
    panel = make_panel(seasonal_counts(1, 60))
    write(tmp_path, panel, "pretrained")
    assert "flatters" in text_of(tmp_path)
    write(tmp_path, replace(panel, calendar=panel.calendar.shifted(400)), "pretrained")
    assert "flatters" not in text_of(tmp_path)


def test_names_stay_text_in_the_files(tmp_path):
    places = tuple(Location(name, name) for name in HOSTILE)
    panel = replace(levels(9, 8, 7, 6), locations=places)
    write(tmp_path / "out", panel, title=HOSTILE[0], bulletin_for="all")
    assert HOSTILE[0] not in source(tmp_path / "out")
    assert all(name in text_of(tmp_path / "out") for name in HOSTILE)
    assert "'=CMD(1)" in pl.read_csv(tmp_path / "out" / "alerts.csv")["location"]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_changes_since_the_last_bulletin_are_named(tmp_path, kind):
    places = tuple(Location(name, name) for name in ("01", "=B", "NA", "D", "E"))
    before = replace(levels(90, 90, 1, 90, 1), locations=places)
    write(tmp_path, before, threshold=50, format=kind)
    now = before.with_values(np.hstack([before.values, levels(90, 1, 90, np.nan, 1).values]))
    # A second run on the same data still compares with the week before.
    for _ in range(2):
        write(tmp_path, now, threshold=50, format=kind, previous=tmp_path)
        assert (
            "New alerts (1) NA Continuing (1) 01 Ended (1) =B Was on alert, now not reported (1) D"
        ) in opening_of(tmp_path)
        assert "held 8 of the 16 values" in text_of(tmp_path)


def test_a_previous_run_that_does_not_fit_is_refused(tmp_path):
    write(tmp_path, levels(9, 8))
    page = (tmp_path / "report.html").read_bytes()
    elsewhere = replace(levels(9), locations=(Location("Z", "Z"),))
    for panel, message in (
        (levels(9, 8, weeks=20), "later than this data"),
        (make_panel(np.ones((2, 300)), "day"), "not this data's days"),
        (elsewhere, "in common"),
    ):
        with pytest.raises(epivane.EpivaneError, match=message):
            write(tmp_path, panel, previous=tmp_path)
    (tmp_path / "forecast.csv").write_text("a,b\n1,2\n", encoding="utf-8")
    for folder, message in ((tmp_path, "not as epivane wrote"), (tmp_path / "no", "no run.toml")):
        with pytest.raises(epivane.EpivaneError, match=message):
            write(tmp_path, levels(9, 8), previous=folder)
    assert (tmp_path / "report.html").read_bytes() == page


def test_results_show_as_tables_and_plot(tmp_path):
    result = epivane.forecast(make_panel(seasonal_counts(periods=260)), model="seasonal")
    outlook = epivane.outlook(result, "quartiles")
    assert "lower_95" in result._repr_html_()
    assert "probability" in outlook._repr_html_()
    assert "sensitivity" in outlook.track_record._repr_html_()
    drawing = outlook.plot()._repr_svg_()
    assert all(f">{words}<" in drawing for words in ("A", "B", "C", "Threshold"))
    result.plot("b").save(tmp_path / "b.png")
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(epivane.EpivaneError, match="Unknown location"):
        result.plot("Z")


@pytest.mark.parametrize(("language", "said"), [("en_US", "too few"), ("es", "son muy pocos")])
def test_the_reason_for_a_failure_is_in_the_bulletins_language(tmp_path, language, said):
    write(tmp_path, make_panel([3, 1, 4, 1, 5, 9]), Arima(order=(4, 1, 4)), language=language)
    assert said in text_of(tmp_path)


def test_last_years_span_ends_where_a_series_own_reports_do():
    values = np.ones((2, 80))
    values[1, -2:] = np.nan
    sums = year_to_date(make_panel(values))
    assert sums["to_date"][0] - sums["to_date"][1] == 2
    np.testing.assert_array_equal(sums["last_year"], sums["to_date"])


def test_last_years_span_lacks_the_weeks_that_this_year_lacks():
    values = np.full(62, 10.0)
    values[-3] = np.nan
    sums = year_to_date(make_panel(values, start=dt.date(2023, 1, 2)))
    assert sums["to_date"].item() == sums["last_year"].item() == 90
