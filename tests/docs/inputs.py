"""Small simulated files, under the names that the examples take as given."""

import datetime as dt
import json

import numpy as np
import polars as pl

import epivane
from tests.panels import make_panel, seasonal_counts

_STATES = {"01": "Alabama", "02": "Alaska"}
_COUNTRIES = ("New Zealand", "Japan", "India", "US", "Brazil")
_LEVELS = pl.DataFrame({"quantile": epivane.LEVELS})
_LAST_SATURDAY = dt.date(2026, 1, 31)


def write_office_files(folder):
    cases = _weekly(["Tainan City", "Kaohsiung City"], dt.date(2024, 12, 21), 215)
    cases.write_csv(folder / "cases.csv")
    cases.write_excel(folder / "cases.xlsx")
    for year in (2023, 2024):
        cases.filter(pl.col("date").dt.year() == year).write_csv(folder / f"{year}.csv")
    weather = cases.select("location", "date", rainfall=pl.col("value") % 17 / 2)
    weather.write_csv(folder / "weather.csv")
    _line_list(cases).write_csv(folder / "linelist.csv")
    people = {"location": ["Tainan City", "Kaohsiung City"], "population": [1_800_000, 2_700_000]}
    pl.DataFrame(people).write_csv(folder / "census.csv")
    _quantiles(cases).write_csv(folder / "quantiles.csv")
    square = {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}
    areas = [{"properties": {"name": "Tainan City"}, "geometry": square}]
    (folder / "districts.geojson").write_text(json.dumps({"features": areas}))


def write_hub_files(folder):
    """In the layouts of CDC's FluSight."""
    admissions = _weekly(list(_STATES), _LAST_SATURDAY, 110)
    admissions = admissions.with_columns(location_name=pl.col("location").replace(_STATES))
    admissions.write_csv(folder / "target-hospital-admissions.csv")
    visits = admissions.with_columns(pl.col("value") / 5000)
    visits.write_csv(folder / "target-ed-visits-prop.csv")
    people = {"location": list(_STATES), "population": [5_100_000, 730_000]}
    pl.DataFrame(people).write_csv(folder / "locations.csv")
    rounds = [_LAST_SATURDAY - dt.timedelta(weeks=back) for back in range(6, 1, -1)]
    tasks = [
        _task("wk inc flu hosp", "count", rounds),
        _task("wk inc flu prop ed visits", "proportion", rounds),
    ]
    round_ = {"round_id": "reference_date", "round_id_from_variable": True, "model_tasks": tasks}
    (folder / "tasks.json").write_text(json.dumps({"rounds": [round_]}, default=str))
    for team, bias in {"Hub-baseline": 1.5, "Team-model": 1.1}.items():
        (own := folder / "model-output" / team).mkdir(parents=True)
        for day in rounds:
            _entry(admissions, day, bias).write_csv(own / f"{day}-{team}.csv")


def write_study_files(folder):
    """In the layout of covid19india.org."""
    days = pl.date_range(dt.date(2021, 3, 1), dt.date(2021, 7, 31), eager=True)
    counts = seasonal_counts(2, len(days), cycle=200).astype(int)
    states = {"Date_YMD": days, "Status": "Confirmed", "KL": counts[0], "KA": counts[1]}
    (folder / "studies").mkdir()
    pl.DataFrame(states).write_csv(folder / "studies" / "state_wise_daily.csv")


def write_published_files(folder):
    """In the layouts of Johns Hopkins' archive, to 29 April 2022."""
    days = pl.date_range(dt.date(2020, 1, 22), dt.date(2022, 4, 29), eager=True)
    headings = [f"{day.month}/{day.day}/{day:%y}" for day in days]
    places = {"Province/State": None, "Country/Region": _COUNTRIES, "Lat": 1.5, "Long": 2.5}
    for kind, level in {"confirmed": 400, "deaths": 20, "recovered": 300}.items():
        counts = seasonal_counts(len(_COUNTRIES), len(days), cycle=200, level=level)
        totals = pl.DataFrame(counts.cumsum(1).astype(int), headings, orient="row")
        wide = pl.DataFrame(places).hstack(totals)
        wide.write_csv(folder / f"time_series_covid19_{kind}_global.csv")
    people = {"Province_State": None, "Country_Region": _COUNTRIES, "Population": 5_000_000}
    pl.DataFrame(people).write_csv(folder / "UID_ISO_FIPS_LookUp_Table.csv")


def _weekly(places, last, weeks):
    start = last - dt.timedelta(weeks=weeks - 1)
    rows = make_panel(seasonal_counts(len(places), weeks), start=start).to_frame()
    named = pl.col("location").replace(dict(zip("AB", places, strict=True)))
    return rows.select(named, "date", pl.col("value").cast(int))


def _quantiles(cases):
    latest = cases.filter(pl.col("date") > dt.date(2024, 11, 1))
    models = pl.DataFrame({"model": ["ours", "theirs"], "bias": [1.1, 1.5]})
    cells = latest.join(models, how="cross").join(_LEVELS, how="cross")
    value = pl.col("value") * pl.col("bias") * (0.5 + pl.col("quantile"))
    return cells.with_columns(value, horizon=1).drop("bias")


def _line_list(cases):
    weeks = cases.filter(pl.col("date").dt.year() == 2024)
    rows = weeks.select(pl.all().gather(np.repeat(range(len(weeks)), weeks["value"] // 4)))
    rng = np.random.default_rng(0)
    back, delay = (pl.Series(rng.integers(most, size=len(rows))) for most in (7, 15))
    onset = pl.col("date") - pl.duration(days=back)
    listed = rows.select(
        district="location",
        onset=onset,
        report_date=onset + pl.duration(days=delay),
        age=rng.integers(80, size=len(rows)),
    )
    return listed.filter(pl.col("report_date") <= weeks["date"].max()).with_row_index("id")


def _task(target, unit, rounds):
    weeks = pl.date_range(rounds[0], _LAST_SATURDAY + dt.timedelta(weeks=1), "1w", eager=True)
    ids = {
        "reference_date": rounds,
        "target": [target],
        "horizon": [0, 1, 2, 3],
        "location": list(_STATES),
        "target_end_date": weeks.to_list(),
    }
    quantiles = {
        "output_type_id": {"required": epivane.LEVELS.tolist()},
        "value": {"type": "double", "minimum": 0},
        "is_required": True,
    }
    about = {
        "target_id": target,
        "target_keys": {"target": target},
        "target_units": unit,
        "target_type": "continuous",
        "is_step_ahead": True,
        "time_unit": "week",
    }
    return {
        "task_ids": {name: {"optional": each} for name, each in ids.items()},
        "output_type": {"quantile": quantiles},
        "target_metadata": [about],
    }


def _entry(admissions, day, bias):
    horizon = (pl.col("date") - day).dt.total_days() // 7
    cells = admissions.filter(horizon.is_between(0, 1)).join(_LEVELS, how="cross")
    return cells.select(
        "location",
        output_type_id="quantile",
        reference_date=day,
        target=pl.lit("wk inc flu hosp"),
        horizon=horizon,
        target_end_date="date",
        output_type=pl.lit("quantile"),
        value=bias * pl.col("value") * (0.5 + pl.col("quantile")),
    )
