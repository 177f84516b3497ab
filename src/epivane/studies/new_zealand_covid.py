"""ARIMA, Prophet and an LSTM on six countries and seven training windows, ranked by WSM."""

from typing import Any

import numpy as np
import polars as pl

import epivane
from epivane.api.comparing import Comparison
from epivane.core.panel import Panel
from epivane.studies import textbook
from epivane.studies.rerun import Rerun, Study, jhu
from epivane.studies.results import Results

COUNTRIES = ("New Zealand", "Australia", "China", "Germany", "Japan", "US")
MODELS = ("arima", "prophet", "lstm")
WINDOWS = {f"{weeks} weeks": 7 * weeks + 1 for weeks in (4, 8, 10, 20, 30, 40)} | {"full": 0}
WINDOW_OF_TABLE_6 = "40 weeks"
DEPARTURES = (
    "The rules are those of the authors' program. The paper's text also speaks of interpolation, "
    "smoothing, and scaling by population and tests; the program does none of them. Population "
    "cannot change WSM, and the public testing series ends in November 2021, before every test "
    "day.",
    "Kept from the program, though both look ahead: ARIMA's order is chosen on the whole window, "
    "test days included, and a day at or below zero takes half of the next day's count.",
    "ARIMA is fitted by the exact likelihood of the differenced series, where the program uses "
    "statsmodels' approximation. Orders with a difference can end slightly elsewhere.",
    "The LSTM is rebuilt in JAX and starts from other random weights, so it cannot match to the "
    "digit.",
    "A negative forecast counts as zero.",
    "The data is JHU's final archive, and the authors' copy is not available. JHU's revisions "
    "may be why some countries' scores differ widely from the paper's.",
    "The paper names neither the data nor the baseline of its Table 6. Here they are the first "
    f"country's {WINDOW_OF_TABLE_6} and the flat forecast.",
)


def run(rerun: Rerun) -> Results:
    series = countries(rerun)
    runs, orders = {}, []
    for name, country in zip(rerun.locations, series, strict=True):
        for window, days in WINDOWS.items():
            recent = country.since(country.n_periods - days) if days else country
            runs[window, name], order = back_test(rerun, recent)
            orders += [(name, window, *order)] if order else []
    table_6 = map(runs[WINDOW_OF_TABLE_6, rerun.locations[0]].significance, ("rmse", "mae", "mape"))
    tables = {
        "series": pl.concat(country.to_frame() for country in series),
        "significance": pl.concat(table_6).drop("window"),
        "arima-orders": pl.DataFrame(orders, ["location", "test", "p", "d", "q"], orient="row"),
    }
    return Results([(window, each.predictions) for (window, _), each in runs.items()], tables)


def countries(rerun: Rerun) -> list[Panel]:
    panel = epivane.read(jhu(rerun, "confirmed"), locations=rerun.locations, last="2022-04-29")
    return [as_in_program(panel.take([at])) for at in range(len(panel.locations))]


def as_in_program(country: Panel) -> Panel:
    """From its first case, with each day at or below zero given half of the next day's count."""
    country = country.since(int(np.argmax(country.values[0] > 0)))
    days = np.nan_to_num(country.values[0])
    for day in range(len(days) - 1):
        if days[day] <= 0:
            days[day] = days[day + 1] // 2
            days[day + 1] -= days[day]
    return country.with_values(days[None])


def back_test(rerun: Rerun, window: Panel) -> tuple[Comparison, tuple[int, ...] | None]:
    arima = epivane.model("arima", **textbook.SEARCHED_ARIMA)
    order = None
    if "diagnostics" in (chosen := rerun.explain({"arima": arima}, window).get("arima", {})):
        found = dict(chosen["diagnostics"].select("statistic", "value").rows())
        order = tuple(int(found[name]) for name in "pdq")
    lstm: dict[str, Any] = {
        "units": 4,
        "window": 1,
        "stateful": True,
        "batch": 1,
        "difference": True,
    }
    lstm |= {"scaling": "symmetric", "epochs": 300, "validation": 0}
    models = {
        "arima": epivane.model(arima, order=order),
        "prophet": epivane.model("prophet", **textbook.PROPHET),
        "lstm": epivane.model("lstm", **textbook.NETWORK | lstm),
    }
    ratio = 0.75 if window.n_periods <= WINDOWS["10 weeks"] else "4w"
    design: dict[str, Any] = {"protocol": "walk-forward", "refit_every": 1, "fit_once": ["lstm"]}
    return rerun.compare(window, models, ratio=ratio, **design), order


STUDY = Study(
    protocol="Daily cases to 29 April 2022, forecast one day ahead, walking forward. Windows up to "
    "10 weeks test on their last quarter, and longer ones on their last 28 days. ARIMA and Prophet "
    "are refitted daily; the LSTM is trained once.",
    locations=COUNTRIES,
    models=MODELS,
    run=run,
    departures=DEPARTURES,
)
