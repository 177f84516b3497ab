import datetime as dt
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import epivane
from epivane.core.forecast import Forecast
from epivane.core.panel import Location, Target
from epivane.outputs.hubverse import targets
from tests.panels import make_panel, seasonal_counts

OUTPUT = ["output_type", "output_type_id", "value"]


def allowed(rule):
    return {str(value) for part in rule.values() for value in part or ()} or {None}


def check_submission(file, tasks):
    """Every rule of a tasks.json, read afresh from its JSON. Returns the table."""
    table = pl.read_csv(file, infer_schema=False, null_values="NA")
    (round_,) = json.loads(tasks.read_text(encoding="utf-8"))["rounds"]
    assert table[round_["round_id"]].unique().to_list() == [file.name[:10]]
    assert not table.drop("value").is_duplicated().any()
    checked = 0
    for task in round_["model_tasks"]:
        ids = list(task["task_ids"])
        assert set(table.columns) == {*ids, *OUTPUT}
        rows = table.filter(pl.col("target").is_in(allowed(task["task_ids"]["target"])))
        for name, rule in task["task_ids"].items():
            assert set(rows[name]) <= allowed(rule), name
        for kind, output in task["output_type"].items():
            given = rows.filter(output_type=kind)
            if output["is_required"]:
                assert given.n_unique(ids) == rows.n_unique(ids)
            check_output(given, ids, kind, output)
            checked += len(given)
    assert checked == len(table)
    week = pl.duration(weeks=pl.col("horizon").cast(int))
    ends = table.select(pl.col("reference_date").str.to_date() + week).to_series()
    assert ends.cast(str).to_list() == table["target_end_date"].to_list()
    return table


def check_output(rows, ids, kind, output):
    limits = output["value"]
    values = rows["value"].cast(int if limits["type"] == "integer" else float)
    assert values.is_between(limits["minimum"], limits.get("maximum", 1e99)).all()
    for _, unit in rows.with_columns(values).group_by(ids):
        if kind == "sample":
            sampling = output["output_type_id_params"]
            assert sampling["min_samples_per_task"] <= len(unit) <= sampling["max_samples_per_task"]
            assert unit["output_type_id"].str.len_chars().max() <= sampling["max_length"]
            continue
        assert set(unit["output_type_id"]) == allowed(output["output_type_id"])
        if kind == "pmf":
            assert unit["value"].sum() == pytest.approx(1, abs=1e-9)
        else:
            assert unit.sort(pl.col("output_type_id").cast(float))["value"].is_sorted()
    if kind == "sample" and len(rows):
        compound = output["output_type_id_params"]["compound_taskid_set"]
        paths = rows.group_by("output_type_id").agg(pl.n_unique(*compound, "horizon"))
        assert paths.select(compound).max().row(0) == (1,) * len(compound)
        assert set(paths["horizon"]) == {rows["horizon"].n_unique()}


def test_the_flusight_file_keeps_every_rule(shared, tmp_path):
    hub = shared / "hub"
    result = epivane.forecast(
        hub / "target-hospital-admissions.csv", last="2026-01-03", population=hub / "locations.csv"
    )
    result.write(tmp_path, format="hubverse", tasks=hub / "tasks.json", hub_model="Team-model")
    table = check_submission(tmp_path / "2026-01-10-Team-model.csv", hub / "tasks.json")
    assert table.select("target", "output_type").n_unique() == 5
    assert table["location"].n_unique() == 53
    assert set(table["horizon"]) == {"0", "1", "2", "3", None}
    counts = table.filter(pl.col("output_type") != "pmf")["value"]
    assert counts.str.contains(r"^\d+$").all()


def test_the_rules_pass_a_real_submission_and_fail_a_broken_one(shared, tmp_path):
    real, tasks = shared / "hub" / "2026-01-10-FluSight-ensemble.csv", shared / "hub" / "tasks.json"
    table = pl.read_csv(real, infer_schema=False, null_values="NA")
    table = table.filter(location="01", output_type="quantile")
    table.write_csv(tmp_path / real.name)
    check_submission(tmp_path / real.name, tasks)
    table.with_columns(pl.col("value").reverse()).write_csv(tmp_path / real.name)
    with pytest.raises(AssertionError):
        check_submission(tmp_path / real.name, tasks)


def small_hub(folder, maximum=1e9, kind="optional", **more_ids):
    ids = {
        "reference_date": ["2021-01-02", "2021-01-09"],
        "target": ["inc cases"],
        "horizon": [-1, 0, 1],
        "location": ["A", "B", "Z"],
        "target_end_date": ["2020-12-26", "2021-01-02", "2021-01-09"],
    } | more_ids
    sampling = {
        "min_samples_per_task": 10,
        "max_samples_per_task": 20,
        "max_length": 4,
        "compound_taskid_set": ["reference_date", "target"],
    }
    value = {"value": {"type": "double", "minimum": 0, "maximum": maximum}, "is_required": True}
    about = {
        "target_id": "inc cases",
        "target_keys": {"target": "inc cases"},
        "target_units": "count",
        "target_type": "continuous",
        "is_step_ahead": True,
        "time_unit": "week",
    }
    task = {
        "task_ids": {name: {kind: each} for name, each in ids.items()},
        "output_type": {
            "quantile": value | {"output_type_id": {"required": [0.1, 0.5, 0.9]}},
            "sample": value | {"output_type_id_params": sampling},
        },
        "target_metadata": [about],
    }
    round_ = {"round_id": "reference_date", "round_id_from_variable": True, "model_tasks": [task]}
    (folder / "tasks.json").write_text(json.dumps({"rounds": [round_]}), encoding="utf-8")
    return folder / "tasks.json"


def test_another_hub_gets_its_own_levels_horizons_and_samples(tmp_path):
    result = epivane.forecast(make_panel(seasonal_counts()), model="flat")
    tasks = small_hub(tmp_path)
    result.write(tmp_path / "out", format="hubverse", tasks=tasks)
    table = check_submission(tmp_path / "out" / "2021-01-02-epivane-flat.csv", tasks)
    assert (set(table["location"]), set(table["horizon"])) == ({"A", "B"}, {"0", "1"})
    assert table.filter(output_type="sample")["output_type_id"].n_unique() == 20
    median = table.filter(location="A", horizon="0", output_type_id="0.5")["value"].item()
    assert float(median) == result.point[0, 0]


@pytest.mark.parametrize(
    ("hub", "options", "message"),
    [
        ({"reference_date": ["2030-01-05"]}, {}, "no round"),
        ({"reference_date": ["2021-01-01"]}, {}, "Friday"),
        ({"reference_date": ["soon"]}, {}, "not a hubverse"),
        ({"location": ["01", "02"]}, {}, "None of the data's locations"),
        ({"age_group": ["0-4", "5+"]}, {}, "age_group"),
        ({"kind": "required"}, {}, "requires a forecast for the location Z"),
        ({"maximum": 1}, {}, "at most 1"),
        ({}, {"hub_model": "../team-model"}, "TEAM-MODEL"),
        ({}, {"hub_target": "inc deaths"}, "inc cases"),
        ({}, {"format": "csv"}, "go together"),
    ],
)
def test_a_hub_that_does_not_fit_is_refused(tmp_path, hub, options, message):
    result = epivane.forecast(make_panel(seasonal_counts()), model="flat")
    options = {"format": "hubverse", "tasks": small_hub(tmp_path, **hub)} | options
    with pytest.raises(epivane.EpivaneError, match=message):
        result.write(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_rate_goes_to_the_target_that_is_a_proportion(shared, tmp_path):
    panel = make_panel(seasonal_counts(1) / 1000, start=dt.date(2023, 1, 14))
    panel = replace(panel, targets=(Target("ed", "rate"),), locations=(Location("01", "Alabama"),))
    tasks = shared / "hub" / "tasks.json"
    epivane.forecast(panel, model="flat").write(tmp_path, format="hubverse", tasks=tasks)
    table = check_submission(tmp_path / "2026-01-10-epivane-flat.csv", tasks)
    assert set(table["target"]) == {"wk inc flu prop ed visits"}
    assert table["value"].n_unique() > 100


def certain(past, ahead, **extras):
    point = np.array(ahead, dtype=float)
    grid = np.repeat(point[..., None], len(epivane.LEVELS), -1)
    return Forecast(model="test", panel=make_panel(past, **extras), point=point, grid=grid)


def likeliest(table):
    top = table.sort("value").group_by("series", "step").last().sort("series", "step")
    return top["output_type_id"].to_list()


def test_rate_change_classes_by_hand():
    # 5 million people: stable under 15, 25, 35 and 50 admissions; large from 85, 150, 200, 250.
    changes = np.array([[14, 25, 199, 250], [-15, -24, -200, -50], [9, 10, -9, -10], [0] * 4])
    people = np.array([[5e6], [5e6], [1e5], [np.nan]])
    table = targets.rate_changes(certain([[500]] * 4, 500 + changes, population=people))
    assert likeliest(table) == [
        *("stable", "increase", "increase", "large_increase"),
        *("decrease", "stable", "large_decrease", "decrease"),
        *("stable", "large_increase", "stable", "large_decrease"),
    ]
    assert table["value"].min() > 0


def test_the_seasons_peak_counts_its_past_weeks_and_no_others():
    forecast = certain([[999, 50, 10], [999, 5, 10]], [[20, 30, 999], [20, 30, 999]])
    season = forecast.panel.calendar.dates(np.arange(1, 5)).tolist()
    assert likeliest(targets.peak_weeks(forecast, season)) == [str(season[0]), str(season[3])]
    assert targets.peak_sizes(forecast, season, [0.5])["value"].to_list() == [50, 30]
