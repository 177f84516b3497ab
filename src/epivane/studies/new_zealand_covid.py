"""ARIMA, Prophet and an LSTM on six countries and seven training windows, ranked by WSM."""

import numpy as np
import polars as pl

import epivane
from epivane.api.comparing import Comparison
from epivane.core.panel import Panel
from epivane.evaluation.ranking import league
from epivane.outputs.study import Claim
from epivane.studies.new_zealand_tables import (
    COUNTRIES,
    MODELS,
    WINDOW_OF_TABLE_6,
    WINDOWS,
    printed,
    sections,
)
from epivane.studies.rerun import TEXTBOOK_NETWORK, TEXTBOOK_STATISTICS, Output, Rerun, Study, jhu
from epivane.studies.results import Results, held, mostly

DEPARTURES = (
    "The rules are those of the authors' program. The paper's text also speaks of interpolation, "
    "smoothing, and scaling by population and tests; the program does none of them. Population "
    "cannot change WSM, and the public testing series ends in November 2021, before every test day.",
    "Kept from the program, though both look ahead: ARIMA's order is chosen on the whole window, "
    "test days included, and a day at or below zero takes half of the next day's count.",
    "ARIMA is fitted by the exact likelihood of the differenced series, where the program uses "
    "statsmodels' approximation. Orders with a difference can end slightly elsewhere.",
    "The LSTM is rebuilt in JAX and starts from other random weights, so it cannot match to the digit.",
    "A negative forecast counts as zero.",
    "The paper names neither the data nor the baseline of its Table 6. Here they are the first "
    f"country's {WINDOW_OF_TABLE_6} and the flat forecast.",
)


def run(rerun: Rerun) -> Output:
    panel = epivane.read(
        jhu(rerun, "confirmed"), locations=list(rerun.locations), last="2022-04-29"
    )
    series = {place.id: as_in_program(panel.take([at])) for at, place in enumerate(panel.locations)}
    runs, orders = {}, []
    for country, own in series.items():
        for window, days in WINDOWS.items():
            runs[window, country], order = back_test(
                rerun, own.since(own.n_periods - days) if days else own
            )
            orders += [(country, window, *order)] if order else []
    results = Results([(window, each.predictions) for (window, _), each in runs.items()], printed())
    first, home = series[rerun.locations[0]], runs[WINDOW_OF_TABLE_6, rerun.locations[0]]
    significance = pl.concat(map(home.significance, ("rmse", "mae", "mape")))
    return Output(
        results=results,
        sections=sections(results, first, significance),
        departures=DEPARTURES,
        tables={
            "significance": significance.drop("window"),
            "arima-orders": pl.DataFrame(orders, ["location", "test", "p", "d", "q"], orient="row"),
        },
    )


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
    arima = epivane.model(
        "arima", **TEXTBOOK_STATISTICS, season=False, test="adf", criterion="aic", estimation="ml"
    )
    order = None
    if "arima" in rerun.models and "diagnostics" in (chosen := rerun.explain(arima, [window])[0]):
        found = dict(chosen["diagnostics"].select("statistic", "value").rows())
        order = tuple(int(found[name]) for name in "pdq")
    lstm = {"units": 4, "window": 1, "stateful": True, "batch": 1, "difference": True}
    lstm |= {"scaling": "symmetric", "epochs": 300, "validation": 0}  # type: ignore[dict-item]
    models = {
        "arima": epivane.model(arima, order=order),
        "prophet": epivane.model("prophet", **TEXTBOOK_STATISTICS, anchor=False),
        "lstm": epivane.model("lstm", **TEXTBOOK_NETWORK | lstm),
    }
    ratio = 0.75 if window.n_periods <= WINDOWS["10 weeks"] else "4w"
    design = {"protocol": "walk-forward", "refit_every": 1, "fit_once": ["lstm"]}
    return rerun.compare(window, models, ratio=ratio, **design), order


def claims(output: Output) -> list[Claim]:
    results = output.results
    ours = results.beside_paper.filter(model="arima", location=COUNTRIES[0]).drop_nulls("paper")
    gaps = (ours["ours"] - ours["paper"]).abs().to_numpy()
    firsts = results.winners("wsm", MODELS)
    wins = {model: results.wins(model, "prophet", "wsm") for model in ("arima", "lstm")}
    over_flat = {model: results.wins(model, "flat", "wsm")[0] for model in MODELS}
    spans = league(
        results.scores.filter(pl.col("model").is_in(MODELS))
        .group_by("test", "model", maintain_order=True)
        .agg(pl.mean("wsm")),
        "test",
        "wsm",
    )
    by_window = dict(spans[:-2].select("test", "lstm").rows())
    steadiness = spans.row(-1, named=True)
    early = results.winners("wsm", MODELS, test="4 weeks")
    lstm = output.tables["significance"].filter(model="lstm", score="rmse").row(0, named=True)
    return [
        Claim(
            "ARIMA's WSM in New Zealand is as in Table 3.",
            mostly(int((gaps <= 0.005).sum()), len(gaps)),
            f"{(gaps <= 0.005).sum()} of {len(gaps)} windows agree within 0.005; the largest gap is {gaps.max():.4f}.",
        ),
        Claim(
            "ARIMA and the LSTM consistently beat Prophet.",
            mostly(min(won for won, _ in wins.values()), len(firsts)),
            f"Of {len(firsts)} tests, ARIMA beats it in {wins['arima'][0]} and the LSTM in {wins['lstm'][0]}.",
        ),
        Claim(
            "The LSTM is the most accurate in most cases.",
            held(2 * firsts.count("lstm") > len(firsts)),
            f"First places: {', '.join(f'{model} {firsts.count(model)}' for model in MODELS)}. "
            f"Tests in which each beats flat: {', '.join(f'{m} {n}' for m, n in over_flat.items())}.",
        ),
        Claim(
            "The LSTM does best on 20 weeks of data.",
            held(min(by_window, key=by_window.__getitem__) == "20 weeks"),
            f"Its mean WSM over the countries: {', '.join(f'{w} {v:.2f}' for w, v in by_window.items())}.",
        ),
        Claim(
            "ARIMA is the steadiest from window to window.",
            held(steadiness["best"] == "arima"),
            "The worst window's mean WSM minus the best's: "
            f"{', '.join(f'{model} {steadiness[model]:.2f}' for model in MODELS)}.",
        ),
        Claim(
            "On 4 weeks of data, Prophet has the most first places.",
            held(all(early.count("prophet") > early.count(model) for model in ("arima", "lstm"))),
            f"First places: {', '.join(f'{model} {early.count(model)}' for model in MODELS)}.",
        ),
        Claim(
            "The LSTM is significantly better than a baseline (Table 6).",
            held(lstm["relative"] < 1 and lstm["p_flat"] < 0.05),
            f"Its RMSE is {lstm['relative']:.2f} times flat's, with p = {lstm['p_flat']:.2f}. The "
            "table's RMSE and MAE cannot be in cases, and match WSM values of Tables 3 and 4.",
        ),
    ]


STUDY = Study(
    paper="Predictive Modeling for Pandemic Forecasting: A COVID-19 Study in New Zealand and Partner Countries",
    protocol="Daily cases to 29 April 2022, forecast one day ahead, walking forward. Windows up to "
    "10 weeks test on their last quarter, and longer ones on their last 28 days. ARIMA and Prophet "
    "are refitted daily; the LSTM is trained once.",
    locations=COUNTRIES,
    models=MODELS,
    run=run,
    claims=claims,
)
