"""The hybrid paper's one surviving figure, and its rankings."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from epivane.outputs.kit.report import Section
from epivane.outputs.kit.table import Table
from epivane.studies.covid_hybrid import MODELS
from epivane.studies.findings import Claim
from epivane.studies.papers import figures
from epivane.studies.papers.paper import Paper, held, mostly
from epivane.studies.results import KEYS, Printed, Results

PAPERS_GAIN = 0.353
TOTALS, DAILY = (pl.col("test").str.starts_with(kind) for kind in ("totals", "daily"))


def gains(results: Results) -> pl.DataFrame:
    """How far the hybrid's RMSE is below ARIMA's in each test."""
    hybrid, arima = (results.scores.filter(model=name) for name in ("arima-narnn", "arima"))
    return hybrid.join(arima, KEYS, maintain_order="left").select(
        *KEYS,
        ours=1 - pl.col("rmse") / pl.col("rmse_right"),
        paper=pl.when(TOTALS, location="India").then(PAPERS_GAIN),
    )


def printed(results: Results) -> list[Printed]:
    return [
        Printed(test, location, target, "arima-narnn", "rmse_below_arima", paper, ours)
        for test, location, target, ours, paper in gains(results).drop_nulls("paper").rows()
    ]


def sections(results: Results) -> Iterator[Section]:
    title = "The hybrid's RMSE against ARIMA's"
    gain = Table(gains(results).rename(str.capitalize), title, formats=figures.GAINS)
    yield Section("Results", [results.table("rmse", KEYS, "RMSE"), gain])
    totals = figures.rivals(results, "totals", "Total cases", "{location}, {test}", TOTALS)
    daily = figures.rivals(results, "daily", "India's daily counts", "{target}, {test}", DAILY)
    yield Section("Forecasts", [*totals, *daily])
    yield Section(
        "Other scores", [results.table(name, KEYS, name.upper()) for name in ("mae", "mape")]
    )
    yield Section("ARIMA before the last test", figures.explanations(results))


def claims(results: Results) -> list[Claim]:
    india, every = gains(results).drop_nulls("paper")["ours"], gains(results)["ours"]
    firsts = results.winners("rmse", MODELS, TOTALS, location="India")
    single = results.winners("rmse", MODELS[:-1], TOTALS, location="India")
    abroad = results.wins("arima-narnn", "arima", "rmse", TOTALS, pl.col("location") != "India")
    daily = results.wins("arima-narnn", "arima", "rmse", DAILY)
    return [
        Claim(
            "The hybrid's RMSE is about 35% below ARIMA's.",
            held(*(india >= PAPERS_GAIN - 0.05)),
            f"In India's three tests it is {', '.join(map(figures.against, india))}. The median "
            f"over all {len(every)} tests is {figures.against(float(np.median(every)))}.",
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


PAPER = Paper(
    title="Comparison of Traditional and Hybrid Time Series Models for Forecasting COVID-19 Cases",
    printed=printed,
    sections=sections,
    claims=claims,
)
