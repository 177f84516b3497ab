"""Whether a network on ARIMA's residuals improves its ten-day forecasts of the first wave."""

import numpy as np
import polars as pl

import epivane
from epivane.core.model import Model
from epivane.evaluation.predictions import as_totals
from epivane.outputs.comparison import explained
from epivane.outputs.comparison.report import Section, Table
from epivane.outputs.study import Claim
from epivane.studies import figures
from epivane.studies.rerun import TEXTBOOK_NETWORK, TEXTBOOK_STATISTICS, Output, Rerun, Study, jhu
from epivane.studies.results import KEYS, Printed, Results, held, mostly

MODELS = ("prophet", "holt-winters", "lstm", "arima", "arima-narnn")
ENDS = ("2020-05-15", "2020-07-30", "2020-08-10")
PAPERS_GAIN = 0.353
TOTALS, DAILY = (pl.col("test").str.starts_with(kind) for kind in ("totals", "daily"))
DEPARTURES = (
    "The paper's tables are lost, so its only figure here is the hybrid's gain over ARIMA. It does "
    "not say which test that comes from, so it stands beside each of India's.",
    "The three test periods are inferred from its prose.",
    "ARIMA's differences come from the ADF test, as in the paper; its other orders come from AIC, "
    "where the authors read ACF and PACF plots.",
    "No other settings survive. Ours: Prophet's defaults; Holt-Winters with a linear trend and a "
    "weekly season; an LSTM of 32 units on 10 days, min-max scaled, for 200 epochs; a NARNN of 10 "
    "units on 7 lags, for 200 epochs. Both networks are fed their own forecasts.",
    "JHU has revised these series since the paper was written.",
    "All five models run on every series; the paper tries only ARIMA and the hybrid outside India.",
    "On totals, flat and auto forecast daily cases, which are then summed.",
)


def models(rerun: Rerun) -> dict[str, Model]:
    arima = epivane.model(
        "arima", **TEXTBOOK_STATISTICS, season=False, test="adf", criterion="aic", estimation="ml"
    )
    network = TEXTBOOK_NETWORK | {
        "epochs": 200,
        "validation": 0,
        "recursive": True,
        "restarts": rerun.budget(1, 10),
    }
    narnn = epivane.model("narnn", **network | {"window": 7, "units": 10, "scaling": "standard"})
    return {
        "prophet": epivane.model("prophet", **TEXTBOOK_STATISTICS, anchor=False),
        "holt-winters": epivane.model("holt-winters", **TEXTBOOK_STATISTICS, trend="linear"),
        "lstm": epivane.model("lstm", **network, window=10),
        "arima": arima,
        "arima-narnn": epivane.model("arima-narnn", base=arima, network=narnn, residuals="plain"),
    }


def run(rerun: Rerun) -> Output:
    files = [jhu(rerun, kind) for kind in ("confirmed", "deaths", "recovered")]
    panel = epivane.read(files, locations=list(rerun.locations), last=ENDS[-1])
    chosen, tests = models(rerun), []
    for end in ENDS:
        cases = epivane.read(panel, target="cases", last=end)
        totals = rerun.compare(cases, chosen, ratio="10d", scale="cumulative", fit_totals=True)
        tests.append((f"totals to {end}", totals.predictions))
    for end in ENDS if "India" in rerun.locations else ():
        daily = rerun.compare(epivane.read(panel, locations="India", last=end), chosen, ratio="10d")
        tests.append((f"daily to {end}", daily.predictions))
    gains = hybrids_gain(Results(tests, []))
    india = gains.filter(TOTALS, location="India").iter_rows()
    printed = [
        Printed(*keys, "arima-narnn", "rmse_below_arima", PAPERS_GAIN, gain)
        for *keys, gain in india
    ]
    results = Results(tests, printed)
    rows = ["test", "location", "target"]
    shown = gains.with_columns(Paper=pl.when(TOTALS, location="India").then(PAPERS_GAIN)).rename(
        str.capitalize
    )
    scores = [results.table("rmse", rows, "RMSE")]
    if len(gains):
        scores.append(
            Table(
                shown,
                "How far the hybrid's RMSE is below ARIMA's",
                formats=dict.fromkeys(("Ours", "Paper"), "{:.1%}"),
            )
        )
    charts = [figures.rivals(results, "totals", "Total cases", "{location}, {test}", TOTALS)]
    if "India" in rerun.locations:
        charts.append(
            figures.rivals(results, "daily", "India's daily counts", "{target}, {test}", DAILY)
        )
    sections = [
        Section("Results", scores),
        Section("Forecasts", charts),
        Section(
            "Other scores", [results.table(score, rows, score.upper()) for score in ("mae", "mape")]
        ),
    ]
    if "arima" in rerun.models:
        training = as_totals(cases.until(cases.n_periods - 11))
        (fitted,) = rerun.explain(chosen["arima"], [training], 10)
        sections.append(
            Section("ARIMA before the last test", list(explained.items("arima", fitted, "cases")))
        )
    restarts = "Each network is trained once; --full averages ten trainings."
    return Output(
        results=results, sections=sections, departures=[*DEPARTURES, *[restarts] * (not rerun.full)]
    )


def hybrids_gain(results: Results) -> pl.DataFrame:
    pairs = results.scores.filter(model="arima-narnn").join(
        results.scores.filter(model="arima"), KEYS, maintain_order="left"
    )
    return pairs.select(*KEYS, ours=1 - pl.col("rmse") / pl.col("rmse_right"))


def claims(output: Output) -> list[Claim]:
    results = output.results
    gains = hybrids_gain(results)
    india = gains.filter(TOTALS, location="India")["ours"]
    firsts = results.winners("rmse", MODELS, TOTALS, location="India")
    single = results.winners("rmse", MODELS[:-1], TOTALS, location="India")
    abroad = results.wins("arima-narnn", "arima", "rmse", TOTALS, pl.col("location") != "India")
    daily = results.wins("arima-narnn", "arima", "rmse", DAILY)
    return [
        Claim(
            "The hybrid's RMSE is about 35% below ARIMA's.",
            held(*(india >= PAPERS_GAIN - 0.05)),
            f"In India's three tests it changes by {', '.join(f'{-gain:+.1%}' for gain in india)}; "
            f"the median change over all {len(gains)} tests is {-np.median(gains['ours']):+.1%}.",
        ),
        Claim(
            "The hybrid is the best of the five on India's totals.",
            mostly(firsts.count("arima-narnn"), len(firsts)),
            f"The best in the three tests: {', '.join(firsts)}.",
        ),
        Claim(
            "ARIMA is the best of the other four.",
            mostly(single.count("arima"), len(single)),
            f"The best of them in the three tests: {', '.join(single)}.",
        ),
        Claim(
            "The hybrid beats ARIMA in the US and Brazil too.",
            mostly(*abroad),
            "It does in {} of {} tests.".format(*abroad),
        ),
        Claim(
            "It also does on India's daily cases, deaths and recoveries.",
            mostly(*daily),
            "It does in {} of {} tests.".format(*daily),
        ),
    ]


STUDY = Study(
    paper="Comparison of Traditional and Hybrid Time Series Models for Forecasting COVID-19 Cases",
    protocol="Total cases from 22 January 2020, and India's daily counts. Each model is fitted "
    "once and forecasts the ten days to 15 May, 30 July or 10 August 2020.",
    locations=("India", "US", "Brazil"),
    models=MODELS,
    run=run,
    claims=claims,
)
