"""Ten models on India's weekly outbreak reports of acute diarrhoea and dengue."""

from typing import Any

import polars as pl

import epivane
from epivane.core.model.contract import Model
from epivane.core.panel import Panel
from epivane.studies import textbook
from epivane.studies.rerun import Rerun, Study
from epivane.studies.results import Results

# The diseases take the place of locations, so each is modelled alone with its own deaths.
DISEASES = {"diarrhoea": "diarrh", "dengue": "dengue"}
ARCHIVES = (
    ("idsp_epiclim", "Final_data.csv", "Disease", "2011-W01", "2022-W12"),
    ("idsp_dataful_2022_2025", "idsp.csv", "disease_illness_name", "2022-W13", "2024-W33"),
)
MODELS = (
    *("linear", "bayesian-linear", "xgboost", "sir", "arima", "prophet"),
    *("nbeats", "deepar", "lstm", "seq2seq"),
)
FAR_MODELS = ("sir", "arima", "lstm", "seq2seq")
TOTALS, WEEKLY, FAR = "totals, 1 week ahead", "weekly, 1 week ahead", "totals, 120 weeks ahead"
FAR_SUMMED = "summed weeks, 120 weeks ahead"
_TRAINING_SHARE = 0.8
DEPARTURES = (
    "The paper's own series is not public. This one sums the same agency's outbreak reports from "
    "two archives, joined at week 13 of 2022. It has 711 weeks, where the paper reports 520, so "
    "it is a stand-in: errors cannot be compared figure for figure, and rankings only loosely.",
    "A report counts if its disease's name holds 'diarrh' or 'dengue'. A week with no report is "
    "zero.",
    "The paper does not say how far ahead its Table 2 forecasts. Errors of a few hundred on totals "
    "suggest one week, so its figures stand beside that test.",
    "The test is the last 20% of the weeks. The paper also speaks of choosing its 80% at random, "
    "which would train on the weeks after those tested.",
    "The 120-week forecast starts 120 weeks before the end, not at week 400, and runs the four "
    "models that the paper plots.",
    "Its networks' sizes are not given. Ours read 12 weeks of cases and deaths with 32 units, stop "
    "on the last fifth of the training weeks with a patience of 10, and are trained on MSE. "
    "'GluonTS' is taken to be DeepAR. The regressions use a trend, a season and 4 lags.",
    "SIR cannot be fitted to totals. Like flat and auto, it forecasts weekly counts, which are "
    "added to the last known total, and that is a great advantage. So on totals the claims rank "
    "only the other nine, and SIR is judged where every model gets weekly counts.",
)


def weekly_reports(rerun: Rerun) -> Panel:
    parts = []
    for disease in rerun.locations:
        for folder, name, column, first, last in ARCHIVES:
            where = f"{column}~{DISEASES[disease]}"
            part = epivane.read(
                rerun.file(folder, name), where=where, level="total", first=first, last=last
            )
            parts.append(part.to_frame().with_columns(location=pl.lit(disease)))
    frame = pl.concat(parts).pivot("target", index=["location", "date"], values="value")
    panel: Panel = epivane.read(frame, locations=rerun.locations, absent="zero", cumulative=False)
    return panel


def models() -> dict[str, Model]:
    training = {"epochs": 100, "patience": 10, "validation": 0.2, "inputs": "all", "window": 12}
    network = textbook.NETWORK | training
    fixed = ("scaling", "loss")
    settings: dict[str, dict[str, Any]] = {
        **dict.fromkeys(("linear", "bayesian-linear"), textbook.STATISTICS),
        "xgboost": {"transform": "none"},
        "sir": {"history": 0, "anchor": False},
        "arima": textbook.ARIMA | {"order": (1, 1, 1)},
        "prophet": textbook.PROPHET,
        "nbeats": network | {"units": 32},
        "deepar": {name: value for name, value in network.items() if name not in fixed},
        **dict.fromkeys(("lstm", "seq2seq"), network),
    }
    return {name: epivane.model(name, **own) for name, own in settings.items()}


def run(rerun: Rerun) -> Results:
    panel, chosen = weekly_reports(rerun), models()
    walk: dict[str, Any] = {
        "protocol": "walk-forward",
        "ratio": _TRAINING_SHARE,
        "fit_once": MODELS,
    }
    totals: dict[str, Any] = {"scale": "cumulative", "fit_totals": True}
    far = {name: chosen[name] for name in FAR_MODELS}
    far |= {name: epivane.model(far[name], recursive=True) for name in ("lstm", "seq2seq")}
    tests = [
        (TOTALS, rerun.compare(panel, chosen, **walk, **totals).predictions),
        (WEEKLY, rerun.compare(panel, chosen, **walk).predictions),
        (FAR, rerun.compare(panel, far, ratio=120, **totals).predictions),
        (FAR_SUMMED, rerun.compare(panel, far, ratio=120, scale="cumulative").predictions),
    ]
    training = panel.until(int(_TRAINING_SHARE * panel.n_periods) - 1).as_totals()
    explanations = rerun.explain({"seq2seq": chosen["seq2seq"]}, training)
    return Results(tests, {"series": panel.to_frame()}, explanations)


STUDY = Study(
    protocol="National weekly cases and deaths from 2011 to week 33 of 2024, as running totals, "
    "as in the paper, and as weekly counts. Each model is fitted to the first 80% of the weeks and "
    "forecasts each later week from the weeks before it. Four also forecast 120 weeks at once. The "
    "paper's own series is not public, so this one is a stand-in.",
    locations=tuple(DISEASES),
    models=MODELS,
    run=run,
    departures=DEPARTURES,
)
