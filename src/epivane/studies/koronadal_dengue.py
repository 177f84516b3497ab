"""Whether attention and the Honey Badger Algorithm improve an LSTM on monthly dengue."""

from collections.abc import Iterator

import polars as pl

import epivane
from epivane.core.model.contract import Model, Tables
from epivane.core.panel import Panel
from epivane.studies import textbook
from epivane.studies.rerun import Rerun, Study
from epivane.studies.results import Results

BARANGAYS = ("General Paulino Santos", "Morales", "Santa Cruz", "Sto. Niño", "Zone II")
CITIES = {"San Juan": "sj", "Iquitos": "iq"}
STACKED, ATTENTION, TUNED = MODELS = ("stacked-lstm", "attention-lstm", "tuned-attention-lstm")
MONTHS = (1, 3, 6, 12)
SEARCHES = {1: (20, 15), 3: (20, 15), 6: (10, 5), 12: (10, 5)}
_TRAINING_SHARE = 0.8
DEPARTURES = (
    "The paper's data is not public. Koronadal here is another, unverified file: five barangays, "
    "2020 to 2025, with rainfall, temperature and humidity but no NDVI or land surface "
    "temperature. DengAI's two cities, summed to months up to March 2008, stand in for data with "
    "NDVI.",
    "The paper gives no split. Here the last 20% of the months are the test, and the search sees "
    "only the months before them, scoring its candidates on the last 12 of those.",
    "Each network learns one month ahead and is fed its own forecasts for 3, 6 and 12. The "
    "further horizons have fewer test months: in Koronadal, 12 months ahead rests on only 3.",
    "The untuned networks' settings are not given. Ours take the low end of each searched width, "
    "dropouts of 0.3 and a learning rate of 0.001. All train for at most 100 epochs, with a "
    "patience of 20 on the last fifth of their training months, which spans a season. On so few "
    "months the ranking depends on such choices, so it is weak evidence.",
)
BUDGET = (
    "Widths are a quarter of the paper's and take two values each (32 or 64 units, an embedding of "
    "16 or 32), each search has 4 badgers and 2 iterations, and DengAI runs at look-back 1 only. "
    "A full run searches the paper's ranges, with 20 badgers × 15 iterations or 10 × 5, on both "
    "data sets."
)


def data_sets(rerun: Rerun) -> Iterator[tuple[str, Panel, tuple[int, ...]]]:
    if places := [name for name in rerun.locations if name in BARANGAYS]:
        cases, climate = (
            rerun.file("koronadal_denguess", f"{name}.csv") for name in ("dengue_cases", "climate")
        )
        yield "Koronadal", epivane.read(cases, covariates=climate, locations=places), MONTHS
    if places := [name for name in rerun.locations if name in CITIES]:
        cases, climate = (
            rerun.file("dengai", f"dengue_{name}_train.csv") for name in ("labels", "features")
        )
        names = {code: name for name, code in CITIES.items()}
        panel = epivane.read(
            cases,
            covariates=climate,
            rename=names,
            locations=places,
            period="month",
            last="2008-03",
        )
        yield "DengAI", panel, rerun.budget((1,), MONTHS)


def networks(
    rerun: Rerun, training: Panel, look_back: int
) -> tuple[dict[str, Model], pl.DataFrame | None]:
    """The three networks, and the trials of the search."""
    units, embedding = rerun.budget(([32, 64], [16, 32]), ((128, 512), (64, 256)))
    shared = textbook.NETWORK | {"pooled": True, "inputs": "all", "lags": MONTHS, "recursive": True}
    shared |= {
        "window": look_back,
        "units": units[0],
        "embedding": embedding[0],
        "dropout": 0.3,
        "epochs": 100,
        "patience": 20,
        "validation": 0.2,
    }
    models = {
        STACKED: epivane.model(STACKED, **shared),
        ATTENTION: epivane.model(ATTENTION, **shared, attention_dropout=0.3, direct=False),
    }
    if TUNED not in rerun.models:
        return models, None
    space = {"units": units, "embedding": embedding, "learning_rate": (0.0001, 0.005)}
    space |= dict.fromkeys(("dropout", "attention_dropout"), (0.2, 0.4))
    badgers, iterations = rerun.budget((4, 2), SEARCHES[look_back])
    search = {"badgers": badgers, "iterations": iterations, "c": 1.2, "beta": 6}
    tuning = rerun.tune(
        training, models[ATTENTION], space=space, metric="mse", folds=1, update=False, **search
    )
    return models | {TUNED: tuning.best}, tuning.trials


def run(rerun: Rerun) -> Results:
    tests, searches, explanations = [], [], dict[str, Tables]()
    for name, panel, look_backs in data_sets(rerun):
        training = panel.until(int(_TRAINING_SHARE * panel.n_periods) - 1)
        for look_back in look_backs:
            models, trials = networks(rerun, training, look_back)
            made = rerun.compare(
                panel,
                models,
                MONTHS[-1],
                protocol="rolling",
                ratio=_TRAINING_SHARE,
                step=1,
                fit_once=MODELS,
            )
            # The paper scores all its places together.
            pooled = made.predictions.with_columns(place="location", location=pl.lit(name))
            tests += [(title(look_back, ahead), pooled.filter(horizon=ahead)) for ahead in MONTHS]
            if trials is not None:
                searches.append(trials.with_columns(data=pl.lit(name), look_back=look_back))
        explanations = explanations or rerun.explain({ATTENTION: models[ATTENTION]}, training)
    tables = {"trials": pl.concat(searches, how="vertical_relaxed")} if searches else {}
    return Results(tests, tables, explanations)


def title(look_back: int, horizon: int = 1) -> str:
    return f"look-back {look_back}, horizon {horizon}"


STUDY = Study(
    protocol="Monthly cases with climate and lagged cases, one network for all places. Each is "
    "trained once, on the first 80% of the months, with a look-back of 1, 3, 6 or 12 months. From "
    "each later month it forecasts 1, 3, 6 and 12 months ahead.",
    locations=(*BARANGAYS, *CITIES),
    models=MODELS,
    run=run,
    departures=DEPARTURES,
    budget=BUDGET,
)
