"""Ten models on India's weekly outbreak reports of acute diarrhoea and dengue."""

from typing import Any

import polars as pl

import epivane
from epivane.core.model import Model
from epivane.core.panel import Panel
from epivane.evaluation.predictions import as_totals
from epivane.outputs.comparison.report import Section
from epivane.outputs.study import Claim
from epivane.studies import figures
from epivane.studies.rerun import TEXTBOOK_NETWORK, TEXTBOOK_STATISTICS, Output, Rerun, Study
from epivane.studies.results import Printed, Results, held

# The diseases take the place of locations, so each is modelled alone with its own deaths.
DISEASES = {"diarrhoea": "diarrh", "dengue": "dengue"}
ARCHIVES = (
    ("idsp_epiclim", "Final_data.csv", "Disease", "2011-W01", "2022-W12"),
    ("idsp_dataful_2022_2025", "idsp.csv", "disease_illness_name", "2022-W13", "2024-W33"),
)
RMSE_AND_R2 = {
    "linear": ((20366.625, 0.45), (27087.611, 0.40)),
    "bayesian-linear": ((9310.285, 0.72), (12382.679, 0.68)),
    "xgboost": ((9775.794, 0.70), (13001.806, 0.65)),
    "sir": ((17727.026, 0.50), (23576.944, 0.45)),
    "arima": ((317.707, 0.95), (422.551, 0.94)),
    "prophet": ((698.220, 0.90), (928.633, 0.88)),
    "nbeats": ((438.316, 0.93), (582.961, 0.91)),
    "deepar": ((1163.370, 0.85), (1547.282, 0.80)),
    "lstm": ((431.316, 0.94), (573.651, 0.92)),
    "seq2seq": ((385.515, 0.96), (399.134, 0.95)),
}
MODELS, NETWORKS = tuple(RMSE_AND_R2), ("nbeats", "deepar", "lstm", "seq2seq")
FAR_MODELS = ("sir", "arima", "lstm", "seq2seq")
TOTALS, WEEKLY, FAR = "totals, 1 week ahead", "weekly, 1 week ahead", "totals, 120 weeks ahead"
PRINTED = [
    Printed(TOTALS, disease, "cases", model, score, value)
    for model, both in RMSE_AND_R2.items()
    for disease, pair in zip(DISEASES, both, strict=True)
    for score, value in zip(("rmse", "r2"), pair, strict=True)
] + [
    Printed(TOTALS, "diarrhoea", "cases", "arima", "mape", 0.024),
    Printed(TOTALS, "diarrhoea", "cases", "seq2seq", "mape", 0.02789),
    Printed(TOTALS, "dengue", "cases", "seq2seq", "mape", 0.06354),
]
DEPARTURES = (
    "The paper's own series is not public. This one sums the same agency's outbreak reports from two "
    "archives, joined at week 13 of 2022. It has 711 weeks, where the paper reports 520, so errors "
    "cannot be compared figure for figure; rankings can.",
    "A report counts if its disease's name holds 'diarrh' or 'dengue'. A week with no report is zero.",
    "The paper does not say how far ahead its Table 2 forecasts. Errors of a few hundred on totals "
    "suggest one week, so its figures stand beside that test.",
    "The test is the last 20% of the weeks. The paper also speaks of choosing its 80% at random, "
    "which would train on the weeks after those tested.",
    "The 120-week forecast starts 120 weeks before the end, not at week 400, and runs the four "
    "models that the paper plots.",
    "Its networks' sizes are not given. Ours read 12 weeks of cases and deaths with 32 units, stop "
    "on the last fifth of the training weeks with a patience of 10, and are trained on MSE. 'GluonTS' "
    "is taken to be DeepAR. The regressions use a trend, a season and 4 lags.",
    "sir, flat and auto forecast weekly counts, which are summed for the totals.",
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
    panel: Panel = epivane.read(
        frame, locations=list(rerun.locations), absent="zero", cumulative=False
    )
    return panel


def models(rerun: Rerun) -> dict[str, Model]:
    training = {"epochs": 100, "patience": 10, "validation": 0.2, "inputs": "all", "window": 12}
    network = TEXTBOOK_NETWORK | training
    fixed = ("scaling", "loss")
    settings: dict[str, dict[str, Any]] = {
        **dict.fromkeys(("linear", "bayesian-linear"), TEXTBOOK_STATISTICS),
        "xgboost": {"transform": "none"},
        "sir": {"history": 0, "anchor": False},
        "arima": TEXTBOOK_STATISTICS | {"order": (1, 1, 1), "season": False, "estimation": "ml"},
        "prophet": TEXTBOOK_STATISTICS | {"anchor": False},
        "nbeats": network | {"units": 32},
        "deepar": {name: value for name, value in network.items() if name not in fixed},
        **dict.fromkeys(("lstm", "seq2seq"), network),
    }
    return {name: epivane.model(name, **own) for name, own in settings.items()}


def run(rerun: Rerun) -> Output:
    panel, chosen = weekly_reports(rerun), models(rerun)
    walk = {"protocol": "walk-forward", "ratio": 0.8, "fit_once": MODELS}
    totals = {"scale": "cumulative", "fit_totals": True}
    far = {
        name: epivane.model(chosen[name], **{"recursive": True} if name in NETWORKS else {})
        for name in FAR_MODELS
    }
    tests = {
        TOTALS: rerun.compare(panel, chosen, **walk, **totals),
        WEEKLY: rerun.compare(panel, chosen, **walk),
        FAR: rerun.compare(panel, far, ratio=120, **totals),
    }
    results = Results([(test, each.predictions) for test, each in tests.items()], PRINTED)
    scores, series = ("rmse", "mape", "r2"), "{location}: {target}"
    training = as_totals(panel.until(int(0.8 * panel.n_periods) - 1))
    curves = [
        (name, *rerun.explain(chosen[name], [training]))
        for name in ("seq2seq",)
        if name in rerun.models
    ]
    sections = [
        Section(
            "Total cases, one week ahead",
            [
                results.by_model(
                    scores, name.capitalize(), test=TOTALS, location=name, target="cases"
                )
                for name in rerun.locations
            ],
        ),
        Section(
            "Every test",
            [
                *(results.by_series("rmse", f"RMSE: {test}", test=test) for test in tests),
                figures.rivals(
                    results,
                    "weekly",
                    "One week ahead",
                    series,
                    pl.col("model").is_in((*FAR_MODELS, "auto")),
                    test=WEEKLY,
                ),
                figures.rivals(results, "120-weeks", "Totals, 120 weeks ahead", series, test=FAR),
                *figures.fans(
                    results,
                    "arima",
                    "ARIMA(1,1,1), 120 weeks ahead",
                    series,
                    test=FAR,
                    model="arima",
                ),
                *figures.losses(curves, "Training and validation loss on the totals"),
            ],
        ),
    ]
    return Output(results=results, sections=sections, departures=DEPARTURES)


def claims(output: Output) -> list[Claim]:
    results = output.results

    def ranked(test: str, disease: str, among: tuple[str, ...] = MODELS) -> list[str]:
        return sorted(among, key=lambda model: rmse(model, test, disease))

    def rmse(model: str, test: str, disease: str) -> float:
        return results.mean(model, "rmse", test=test, location=disease, target="cases")

    def best(model: str, disease: str) -> tuple[Any, str]:
        on_totals, weekly = ranked(TOTALS, disease), ranked(WEEKLY, disease)
        return held(on_totals[0] == model, weekly[0] == model), (
            f"By RMSE it is number {on_totals.index(model) + 1} of 10 on totals, with "
            f"{rmse(model, TOTALS, disease):,.0f} against flat's {rmse('flat', TOTALS, disease):,.0f}, "
            f"and number {weekly.index(model) + 1} on weekly counts. First: {on_totals[0]} and {weekly[0]}."
        )

    last = {
        model: [ranked(TOTALS, each).index(model) + 1 for each in DISEASES]
        for model in ("linear", "sir")
    }
    far = [ranked(FAR, disease, FAR_MODELS)[0] for disease in DISEASES]
    cover = results.scores.filter(test=FAR, model="arima")["cover_95"]
    same = sum(abs(dengue[0] / other[0] - 1.33) < 1e-4 for other, dengue in RMSE_AND_R2.values())
    return [
        Claim("ARIMA is the best for diarrhoea.", *best("arima", "diarrhoea")),
        Claim("Seq2Seq is the best for dengue.", *best("seq2seq", "dengue")),
        Claim(
            "Regression and SIR are far behind the others.",
            held(*(min(places) > 5 for places in last.values())),
            "On the totals of diarrhoea and dengue, regression is number {} and {}, and SIR {} and {}.".format(
                *last["linear"], *last["sir"]
            ),
        ),
        Claim(
            "Seq2Seq is the best in the long term.",
            held(*(model == "seq2seq" for model in far)),
            f"Over 120 weeks, the best of four is {far[0]} for diarrhoea and {far[1]} for dengue.",
        ),
        Claim(
            "Most of the 120 weeks lie within ARIMA's 95% interval.",
            held(*(cover > 0.5)),
            f"For the four series, {', '.join(f'{share:.0%}' for share in cover)} do.",
        ),
        Claim(
            "The errors are those of Table 2.",
            "cannot be tested",
            f"Its series is not public. For {same} of its 10 models, the RMSE for dengue is 1.3300 "
            "times that for diarrhoea, which separate fits would not give.",
        ),
    ]


STUDY = Study(
    paper="Comparative estimation of the spread of acute diarrhea and dengue in India using "
    "statistical mathematical and deep learning models",
    protocol="National weekly cases and deaths from 2011 to week 33 of 2024, as running totals, "
    "as in the paper, and as weekly counts. Each model is fitted to the first 80% of the weeks and "
    "forecasts each later week from the weeks before it. Four also forecast 120 weeks at once.",
    locations=tuple(DISEASES),
    models=MODELS,
    run=run,
    claims=claims,
)
