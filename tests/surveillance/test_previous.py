import polars as pl
import pytest

import epivane
from epivane.outputs.folder import previous
from epivane.outputs.folder.previous import Previous
from epivane.spec.run_file import RunFile
from epivane.surveillance.assessment import assess
from epivane.surveillance.changes import Earlier
from tests.panels import delayed, make_panel, seasonal_counts, until
from tests.surveillance.rules import rule_for

PANEL = make_panel(seasonal_counts(periods=30))
DAMAGE = {
    "cut in its last number": lambda lines: [*lines[:-1], lines[-1][:-2]],
    "a row short": lambda lines: lines[:-1],
    "a place short": lambda lines: [line for line in lines if not line.startswith("B,")],
    "a row twice": lambda lines: [*lines, lines[-1]],
    "its heading alone": lambda lines: lines[:1],
    "empty": lambda lines: [],
}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    epivane.forecast(PANEL.until(27), model="flat").write(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("table", ["alerts.csv", "exceedance.csv", "forecast.csv"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_table_is_refused_without_checksums(
    earlier, tmp_path, monkeypatch, table, damage
):
    for name, content in earlier.items():
        (tmp_path / name).write_bytes(content)
    unverified = {path.stem: path for path in tmp_path.glob("*.csv")}
    monkeypatch.setattr(previous, "recorded_tables", lambda *_: unverified)
    assert Previous.read(tmp_path, PANEL).origin == PANEL.calendar.date(27)
    lines = earlier[table].decode().splitlines(keepends=True)
    (tmp_path / table).write_bytes("".join(DAMAGE[damage](lines)).encode())
    with pytest.raises(epivane.EpivaneError) as refusal:
        Previous.read(tmp_path, PANEL)
    assert refusal.value.message.code == "previous.altered"
    assert refusal.value.message.parameters["path"].name == table


def weekly(tmp_path, values, weeks, **options):
    """Run week after week into one folder, and give the last alerts."""
    for week in weeks:
        earlier = tmp_path if (tmp_path / "run.toml").exists() else None
        result = epivane.forecast(make_panel(values).until(week), model="flat")
        result.write(tmp_path, previous=earlier, **options)
    return pl.read_csv(tmp_path / "alerts.csv", infer_schema=False).row(0, named=True)


def test_a_change_of_rule_is_said_and_ends_nothing(tmp_path):
    assert weekly(tmp_path, [90] * 32, [30], threshold=50)["status"] == "alert"
    for _ in range(2):
        row = weekly(tmp_path, [90] * 32, [31], threshold=500)
        assert (row["status"], row["change"]) == ("low", "rule changed")
        assert (row["rule"], row["previous_rule"]) == ("500", "50")


def test_an_alert_that_the_forecast_raised_is_held_like_any_other():
    panel = make_panel([100] * 40)
    series = {
        "location": "A",
        "target": "cases",
        "was_alert": True,
        "was_corrected": False,
        "rule": "auto",
    }
    changes = []
    for week in range(31, 35):
        then = pl.DataFrame(series | {"alert_since": panel.calendar.date(30)})
        result = epivane.forecast(panel.until(week), model="flat")
        found = assess(result, rule_for(panel), Earlier(panel.calendar.date(week - 1), then))
        changes.append(found.alerts["change"].item())
    assert changes == ["continuing"] * 3 + ["ended"]


def test_an_alert_ends_when_its_report_is_corrected(tmp_path):
    assert weekly(tmp_path, [30] * 30 + [500], [30])["status"] == "alert"
    for _ in range(2):
        row = weekly(tmp_path, [30] * 30 + [36, 38], [31])
        assert (row["change"], row["reason"]) == ("ended", "report corrected")


def test_a_folder_of_the_first_release_had_the_old_default():
    alerts = pl.DataFrame({"target": ["cases"]})
    for options, label in (
        ({}, "mean+2sd"),
        ({"threshold": "50", "min-cases": 9}, "50, min_cases=9"),
    ):
        found = previous._rules(None, alerts, RunFile(options=options), PANEL)
        assert found["rule"].to_list() == [label]


def test_a_period_that_is_still_coming_in_is_scored_by_its_estimate(tmp_path):
    truth = seasonal_counts(periods=120, level=500)
    frame, dates = delayed(truth, [0.3, 0.5, 0.2]), make_panel(truth).dates.tolist()
    epivane.forecast(until(frame, dates[-2]), 1).write(tmp_path)
    epivane.forecast(until(frame, dates[-1]), 1).write(tmp_path, previous=tmp_path)
    scored = pl.read_csv(tmp_path / "previous.csv")
    assert (scored["observed"] < scored["lower_95"]).all()
    assert scored["estimate"].to_list() == pytest.approx(truth[:, -1], rel=0.12)
    assert scored["within_95"].all()


def test_the_alert_of_all_places_together_is_new_only_once(tmp_path):
    values = seasonal_counts(periods=160).astype(float)
    values[:, -2:] *= 8
    changes, before = [], None
    for origin in (157, 158, 159):
        result = epivane.forecast(make_panel(values).until(origin))
        result.write(folder := tmp_path / str(origin), previous=before)
        changes.append(pl.read_csv(folder / "whole.csv")["change"].item())
        before = folder
    assert changes == [None, "new", "continuing"]


def test_an_alert_ends_when_its_report_is_corrected_two_weeks_later(tmp_path):
    right = seasonal_counts(periods=160).astype(float)
    wrong, before = right.copy(), None
    wrong[0, 157] *= 10
    for origin, values in ((157, wrong), (158, wrong), (159, right)):
        folder = tmp_path / str(origin)
        epivane.forecast(make_panel(values).until(origin), previous=before, out=folder)
        before = folder
    row = pl.read_csv(folder / "alerts.csv").row(by_predicate=pl.col("location") == "A", named=True)
    assert (row["change"], row["reason"]) == ("ended", "report corrected")
