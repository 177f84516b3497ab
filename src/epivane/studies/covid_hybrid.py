"""Whether a network on ARIMA's residuals improves its ten-day forecasts of the first wave."""

import epivane
from epivane.core.model.contract import Model
from epivane.studies import textbook
from epivane.studies.rerun import Rerun, Study, jhu
from epivane.studies.results import Results

MODELS = ("prophet", "holt-winters", "lstm", "arima", "arima-narnn")
ENDS = ("2020-05-15", "2020-07-30", "2020-08-10")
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
BUDGET = "Each network is trained once; a full run averages ten trainings."


def models(rerun: Rerun) -> dict[str, Model]:
    arima = epivane.model("arima", **textbook.SEARCHED_ARIMA)
    network = textbook.NETWORK | {
        "epochs": 200,
        "validation": 0,
        "recursive": True,
        "restarts": rerun.budget(1, 10),
    }
    narnn = epivane.model("narnn", **network | {"window": 7, "units": 10, "scaling": "standard"})
    return {
        "prophet": epivane.model("prophet", **textbook.PROPHET),
        "holt-winters": epivane.model(
            "holt-winters", **textbook.STATISTICS, trend="linear", weighting="equal"
        ),
        "lstm": epivane.model("lstm", **network, window=10),
        "arima": arima,
        "arima-narnn": epivane.model("arima-narnn", base=arima, network=narnn, residuals="plain"),
    }


def run(rerun: Rerun) -> Results:
    files = [jhu(rerun, kind) for kind in ("confirmed", "deaths", "recovered")]
    panel = epivane.read(files, locations=rerun.locations, last=ENDS[-1])
    chosen, tests = models(rerun), []
    for end in ENDS:
        cases = epivane.read(panel, target="cases", last=end)
        totals = rerun.compare(cases, chosen, ratio="10d", scale="cumulative", fit_totals=True)
        tests.append((f"totals to {end}", totals.predictions))
    for end in ENDS if "India" in rerun.locations else ():
        daily = rerun.compare(epivane.read(panel, locations="India", last=end), chosen, ratio="10d")
        tests.append((f"daily to {end}", daily.predictions))
    training = epivane.read(cases, last="10d").as_totals()
    return Results(tests, explanations=rerun.explain({"arima": chosen["arima"]}, training))


STUDY = Study(
    protocol="Total cases from 22 January 2020, and India's daily counts. Each model is fitted "
    "once and forecasts the ten days to 15 May, 30 July or 10 August 2020. The hybrid, "
    "arima-narnn, adds to ARIMA's forecast a small network's forecast of ARIMA's errors.",
    locations=("India", "US", "Brazil"),
    models=MODELS,
    run=run,
    departures=DEPARTURES,
    budget=BUDGET,
)
