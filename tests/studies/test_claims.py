"""Each paper's claims are judged from the results: they hold on results that are made to agree
with the paper, and fail on results that are made to contradict it."""

import datetime as dt
from itertools import product
from math import isnan

import polars as pl
import pytest

from epivane.studies import india_covid_deep as deep
from epivane.studies import india_diarrhoea_dengue as outbreaks
from epivane.studies import koronadal_dengue as koronadal
from epivane.studies import new_zealand_covid as new_zealand
from epivane.studies.catalogue import load
from epivane.studies.results import Printed, Results

HELD, PARTLY, FAILED, UNTESTED = "held", "partly held", "did not hold", "cannot be tested"


def predictions(errors, location="India", covers=True):
    """Each model's forecasts of 90 and 110, off by its error."""
    rows = pl.DataFrame({"model": list(errors), "error": list(map(float, errors.values()))})
    days = pl.DataFrame({"date": [dt.date(2020, 1, 1), dt.date(2020, 1, 2)], "observed": [90, 110]})
    return rows.join(days, how="cross").select(
        "model",
        "date",
        pl.col("observed").cast(float),
        forecast=pl.col("observed") + pl.col("error"),
        lower_95=0.0 if covers else 150.0,
        upper_95=200.0,
        wis="error",
        log_wis="error",
        location=pl.lit(location),
        target=pl.lit("cases"),
        window=pl.lit("all"),
        ranked=True,
    )


def in_order(models):
    """Errors of 1, 2, 3 and so on, and then the yardsticks'."""
    return {model: rank for rank, model in enumerate([*models, "flat", "auto"], 1)}


def claims(name, tests, **more):
    _, paper = load(name)
    return paper.claims(Results(tests, **more))


def outcomes(found):
    return [claim.outcome for claim in found]


def test_results_stand_beside_the_papers_and_skip_a_model_that_failed():
    made = pl.concat([predictions({"a": 3, "flat": 5, "auto": 1}), predictions({"failed": 0})[:1]])
    printed = [Printed("test", "India", "cases", "a", "mae", 2.5)]
    results = Results([("test", made)], printed=printed)
    assert results.beside_paper.row(0) == ("test", "India", "cases", "a", "mae", 2.5, 3, 5, 1)
    assert results.models == ["a", "flat", "auto"]
    assert results.wins("a", "flat", "rmse") == (1, 1)
    assert isnan(results.mean("failed", "mae"))


@pytest.mark.parametrize(("hybrid", "outcome"), [(6, HELD), (11, FAILED)])
def test_covid_hybrid(hybrid, outcome):
    errors = {"prophet": 30, "holt-winters": 20, "lstm": 40, "arima": 10, "arima-narnn": hybrid}
    tests = [("totals to May", predictions(errors, place)) for place in ("India", "US")]
    found = claims("covid-hybrid", [*tests, ("daily to May", predictions(errors))])
    assert outcomes(found) == [outcome, outcome, HELD, outcome, outcome]


def new_zealands_claims(errors, printed, relative, p_flat):
    """`errors` gives those of ARIMA, Prophet and the LSTM in a window."""
    named = {
        window: dict(zip(new_zealand.MODELS, errors(window), strict=True)) | {"flat": 9, "auto": 9}
        for window in new_zealand.WINDOWS
    }
    tests = [(window, predictions(own, "New Zealand")) for window, own in named.items()]
    test = {"model": ["lstm"], "score": "rmse", "relative": relative, "p_flat": p_flat}
    table_3 = [Printed(window, "New Zealand", "cases", "arima", "wsm", printed) for window in named]
    tables = {"significance": pl.DataFrame(test)}
    return claims("new-zealand-covid", tests, tables=tables, printed=table_3)


def test_new_zealand_as_the_paper_has_it():
    def errors(window):
        return {"4 weeks": (5, 4, 8), "20 weeks": (5, 20, 1)}.get(window, (5, 20, 3))

    # An error of 5 on 90 and 110: 1 − R² is 0.25, MAPE 0.0505 and NRMSE 0.0498.
    found = new_zealands_claims(errors, printed=0.1501, relative=0.7, p_flat=0.01)
    assert outcomes(found) == [HELD, PARTLY, HELD, HELD, HELD, HELD, HELD]
    assert "arima 6, lstm 6" in found[1].evidence


@pytest.mark.parametrize(("relative", "p_flat"), [(0.7, 0.2), (1.4, 0.01)])
def test_new_zealand_against_the_paper(relative, p_flat):
    def errors(window):
        return {"4 weeks": (1, 4, 6), "20 weeks": (20, 4, 8)}.get(window, (5, 4, 6))

    assert outcomes(new_zealands_claims(errors, 0.16, relative, p_flat)) == [FAILED] * 7


@pytest.mark.parametrize(
    ("stacked", "cnn_lstm", "others", "expected"),
    [
        (7, 11, 15, [HELD, HELD, HELD]),
        (7, 30, 25, [PARTLY, PARTLY, FAILED]),
        (12, 30, 5, [FAILED, FAILED, HELD]),
    ],
)
def test_india_covid_deep(stacked, cnn_lstm, others, expected):
    errors = dict.fromkeys([*deep.LAYERS, "flat"], others)
    made = predictions(errors | {"stacked-lstm": stacked, "cnn-lstm": cnn_lstm})
    found = claims("india-covid-deep", [(test, made) for test in (deep.TEST, *deep.AHEAD)])
    assert outcomes(found) == expected


@pytest.mark.parametrize(("step", "outcome"), [(1, HELD), (-1, FAILED)])
def test_india_diarrhoea_dengue(step, outcome):
    middle = ["xgboost", "prophet", "nbeats", "deepar", "lstm", "bayesian-linear", "linear", "sir"]
    near = {"diarrhoea": ["arima", "seq2seq", *middle], "dengue": ["seq2seq", "arima", *middle]}
    far = dict.fromkeys(near, ("seq2seq", "lstm", "arima", "sir"))
    orders = {outbreaks.TOTALS: near, outbreaks.WEEKLY: near}
    orders |= {outbreaks.FAR: far, outbreaks.FAR_SUMMED: far}
    tests = [
        (test, predictions(in_order(orders[test][disease][::step]), disease, outcome == HELD))
        for test, disease in product(orders, outbreaks.DISEASES)
    ]
    found = claims("india-diarrhoea-dengue", tests)
    assert outcomes(found) == [outcome] * 5 + [UNTESTED]
    assert "For 9 of its 10 models" in found[-1].evidence


@pytest.mark.parametrize(
    ("step", "outcome", "gain"), [(-1, HELD, "75.0% below"), (1, FAILED, "125.0% above")]
)
def test_koronadal(step, outcome, gain):
    made = predictions(in_order(koronadal.MODELS[::step]), "Koronadal")
    found = claims("koronadal-dengue", [(koronadal.title(back), made) for back in koronadal.MONTHS])
    assert outcomes(found) == [UNTESTED, outcome, outcome]
    assert f"{gain} attention-lstm's" in found[0].evidence
