"""epivane as a model of DHIS2's Climate Health Analytics Platform (CHAP)."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from cyclopts import App

import epivane

MODEL = "auto"
SAMPLES = 100
PERIOD, PLACE, CASES = "time_period", "location", "disease_cases"

app = App(result_action="return_none")


@app.command
def train(train_data: Path, model: Path) -> None:
    """CHAP trains once and predicts from later data, so all the work is done in `predict`."""
    model.write_text(MODEL, encoding="utf-8")


@app.command
def predict(model: Path, historic_data: Path, future_data: Path, out_file: Path) -> None:
    """Sample paths for each row of the future. Its covariates are forecasts, and are not used."""
    history, future = _read(historic_data), _read(future_data).select(PERIOD, PLACE)
    latest = history.drop_nulls(CASES)[PERIOD].max()
    if latest is None:
        sys.exit(f"{historic_data} has no {CASES}.")
    periods = pl.concat([history[PERIOD], future[PERIOD]]).unique().sort()
    ahead = periods.filter(periods > latest).to_list()
    # CHAP's locations are exact, whereas epivane's reader joins spellings and looks for totals.
    places = pl.concat([history[PLACE], future[PLACE]]).unique().sort()
    codes = {place: f"unit {at}" for at, place in enumerate(places)}
    known = history.filter(pl.col(PERIOD) <= latest).with_columns(pl.col(PLACE).replace(codes))
    result = epivane.forecast(
        known,
        horizon=len(ahead),
        model=model.read_text(encoding="utf-8"),
        date_column=PERIOD,
        location_column=PLACE,
        value_column=CASES,
        cumulative=False,
        absent="missing",
    )
    ids = [location.id for location in result.panel.locations]
    paths = dict(zip(ids, result.paths(SAMPLES), strict=True))
    for place in sorted(set(future[PLACE]) - set(history.drop_nulls(CASES)[PLACE])):
        print(f"{place} has never reported, so its samples are zeros.", file=sys.stderr)
        paths[codes[place]] = np.zeros((len(ahead), SAMPLES))
    samples = np.array(
        [paths[codes[place]][ahead.index(period)] for period, place in future.rows()]
    )
    columns = [f"sample_{number}" for number in range(SAMPLES)]
    future.hstack(pl.DataFrame(samples, columns, orient="row")).write_csv(out_file)


def _read(path: Path) -> pl.DataFrame:
    """The period and the location as text, and every column of numbers."""
    table = pl.read_csv(
        path,
        schema_overrides={PERIOD: pl.String, PLACE: pl.String},
        infer_schema_length=None,
    )
    numbers = pl.selectors.numeric() | pl.selectors.by_name(CASES, require_all=False)
    # The first column is an index with no name.
    numbers -= pl.selectors.by_name("", "parent", require_all=False)
    return table.select(PERIOD, PLACE, numbers.cast(float).fill_nan(None))


if __name__ == "__main__":
    app()
