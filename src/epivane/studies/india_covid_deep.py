"""Six recurrent and convolutional networks on daily cases in India and four of its states."""

import datetime as dt
from typing import Any

import polars as pl

import epivane
from epivane.core.model.contract import Model
from epivane.studies import textbook
from epivane.studies.rerun import Rerun, Study
from epivane.studies.results import Results

CODES = {"India": "TT", "Maharashtra": "MH", "Kerala": "KL", "Karnataka": "KA", "Tamil Nadu": "TN"}
RECURRENT = {"units": 32, "cell_activation": "relu"}
LAYERS: dict[str, dict[str, Any]] = {
    "lstm": RECURRENT,
    "stacked-lstm": RECURRENT,
    "ed-lstm": RECURRENT,
    "bi-lstm": RECURRENT,
    "cnn": {"filters": 32, "units": 32},
    "cnn-lstm": RECURRENT | {"filters": 32, "kernel": 2},
}
LAST_DAY = dt.date(2021, 7, 10)
TEST, AHEAD = "last 20 days", {f"{days} days ahead": days for days in (7, 14, 21)}
DEPARTURES = (
    "The paper's tables are lost, and its figures here come from its prose. For India that gives "
    "two ranges, each for two models; their ends are assigned in the order that the models are "
    "named.",
    "Layer sizes are lost too. Ours: 32 units in each recurrent or dense layer; 32 filters, 3 days "
    "wide in the CNN and 2 in the CNN+LSTM, which cuts the window in three; dropout 0.2; L1 "
    "0.00001.",
    "The paper does not say how the test days are forecast. Here each is one day ahead, from the "
    "15 true days before it. The same networks then run on from 10 July, fed their own forecasts.",
    "Early stopping and the choice among runs look at the last 4% of the training days, and the "
    "scaling at the training days alone. The paper seems to use its test days for all three.",
    "The 95% intervals come from each network's errors on days that it was not trained on. The "
    "paper does not say how it made its own.",
    "India starts on 14 March 2020 with the states, not on 30 January. It had 81 cases by then.",
)
BUDGET = "Each network is trained once; a full run keeps the best of 10, as the paper does."


def networks(rerun: Rerun) -> dict[str, Model]:
    shared = textbook.NETWORK | {"window": 15, "recursive": True, "dropout": 0.2, "l1": 1e-5}
    shared |= {"optimizer": "adamax", "batch": 64, "validation": 0.04, "keep": "best"}
    shared |= {"epochs": 1000, "patience": 250, "restarts": rerun.budget(1, 10)}
    return {name: epivane.model(name, **shared | layers) for name, layers in LAYERS.items()}


def run(rerun: Rerun) -> Results:
    panel = epivane.read(
        rerun.file("covid19india", "state_wise_daily.csv", beside="covid19india"),
        rename={code: state for state, code in CODES.items()},
        locations=rerun.locations,
        target="cases",
        last=LAST_DAY + dt.timedelta(21),
    )
    # One training serves both parts: its origins run from the eve of the test to the last day.
    design: dict[str, Any] = {
        "protocol": "rolling",
        "ratio": "41d",
        "step": 1,
        "origins": 21,
        "fit_once": LAYERS,
    }
    places = (panel.take([at]) for at in range(len(panel.locations)))
    made = pl.concat(
        rerun.compare(place, networks(rerun), 21, **design).predictions for place in places
    )
    tests = [(TEST, made.filter(pl.col("origin") < LAST_DAY, horizon=1))]
    tests += [
        (test, made.filter(pl.col("horizon") <= days, origin=LAST_DAY))
        for test, days in AHEAD.items()
    ]
    return Results(tests)


STUDY = Study(
    protocol="Daily cases. Each network is trained on the days to 20 June 2021 and tested on the "
    "20 days to 10 July. It then forecasts 7, 14 and 21 days on from there.",
    locations=tuple(CODES),
    models=tuple(LAYERS),
    run=run,
    departures=DEPARTURES,
    budget=BUDGET,
)
