import csv

import numpy as np
import pytest
from scipy.signal import lfilter
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import acf

from epivane.core.quantiles import MEDIAN
from epivane.core.replay import Protocol, replay
from epivane.models.classical.arima import Arima
from epivane.models.classical.arima_orders import Terms, conditional_fit, differences_needed
from epivane.models.registry import create
from tests.models.reading_tables import estimates, only_series, statistics
from tests.panels import make_panel, seasonal_counts

PLAIN = {"transform": "none", "history": 0, "season": False}


def arma(ar, ma, count, seed=0):
    return lfilter([1, *ma], [1, *-np.array(ar)], np.random.default_rng(seed).normal(size=count))


def test_conditional_least_squares_recovers_a_seasonal_process():
    values = lfilter([1, 0, 0, 0, 0, 0, 0, -0.5], [1], arma([0.6], [0.3], 3000))
    found, _ = conditional_fit(values, Terms(1, 1, 0, 1), 7)
    np.testing.assert_allclose(found, [0.6, 0.3, -0.5], atol=0.05)


@pytest.mark.parametrize("test", ["kpss", "adf"])
@pytest.mark.parametrize("times", [0, 1, 2])
def test_unit_root_tests_count_the_integrations(test, times):
    values = arma([0.2], [], 400, seed=3)
    for _ in range(times):
        values = values.cumsum()
    assert differences_needed(values, test, 2) == times


def test_the_search_finds_the_order_and_the_coefficients():
    panel = make_panel(500 + arma([0.5, -0.4], [], 600).cumsum())
    tables = Arima(**PLAIN, criterion="bic").fit(panel, 1).explain(panel)
    assert [statistics(tables)[name] for name in "pdq"] == [2, 1, 0]
    assert estimates(tables) == pytest.approx({"ar.L1": 0.5, "ar.L2": -0.4, "sigma2": 1}, abs=0.1)


@pytest.mark.parametrize("estimation", ["css", "ml"])
def test_a_given_order_agrees_with_statsmodels(estimation):
    values = 500 + arma([0.6], [0.3], 400).cumsum()
    panel, theirs = make_panel(values), ARIMA(values, order=(1, 1, 1)).fit()
    fitted = Arima(**PLAIN, order=(1, 1, 1), estimation=estimation, intervals="normal").fit(
        panel, 8
    )
    bounds = fitted.forecast(panel).at([0.025, 0.975])[0]
    np.testing.assert_allclose(bounds, theirs.get_forecast(8).conf_int(), atol=0.3)
    tables = fitted.explain(panel)
    assert statistics(tables)["AIC"] == pytest.approx(theirs.aic, abs=0.5)
    assert statistics(tables)["BIC"] == pytest.approx(theirs.bic, abs=0.5)
    np.testing.assert_allclose(tables["parameters"]["std_error"], theirs.bse, rtol=0.1)
    np.testing.assert_allclose(tables["autocorrelation"]["acf"], acf(np.diff(values), nlags=40)[1:])
    one_step = fitted.model.fitted_values(fitted.state["series"][0], only_series(panel))
    assert np.isnan(one_step[0])
    np.testing.assert_allclose(one_step[1:], theirs.fittedvalues[1:], atol=0.15)


def test_intervals_follow_the_recent_noise():
    noise = arma([], [], 300) * np.repeat([1, 5], [270, 30])
    panel = make_panel(100 + noise)
    widths = {
        kind: np.ptp(Arima(**PLAIN, intervals=kind).fit(panel, 1).forecast(panel).at([0.25, 0.75]))
        for kind in ("recent", "normal")
    }
    assert widths["recent"] == pytest.approx(1.35 * 5, rel=0.35)
    assert widths["normal"] < widths["recent"] / 1.5


def test_drift_continues_running_totals():
    panel = make_panel(1e7 + 5000 * np.arange(60) + 50 * arma([], [], 60))
    forecast = Arima(**PLAIN, order=(0, 1, 0), drift=True).fit(panel, 10).forecast(panel)
    assert forecast.point[0, -1] == pytest.approx(1e7 + 5000 * 69, abs=300)


def test_update_keeps_the_order_and_refits_the_coefficients():
    panel = make_panel(seasonal_counts(series=1, periods=200))
    early = Arima().fit(panel.until(119), 4)
    (before,), (after,) = early.state["series"], early.update(panel).state["series"]
    assert (after["terms"], after["differences"]) == (before["terms"], before["differences"])
    assert not np.allclose(after["slopes"], before["slopes"])


def test_an_order_too_large_for_the_data_gets_a_reason():
    panel = make_panel([3, 5, 9, 12, 20, 22])
    assert "too few" in str(Arima(order=(4, 1, 4)).fit(panel, 1).forecast(panel).failures[0])


def test_one_early_report_and_then_nothing():
    panel = make_panel([1e6] + [0] * 29, "day")
    forecast = Arima().fit(panel, 3).forecast(panel)
    assert not forecast.failures
    assert forecast.point.max() < 1


def new_zealand(shared):
    path = shared / "studies" / "jhu_csse" / "time_series_covid19_confirmed_global.csv"
    header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    (row,) = (row for row in rows if row[:2] == ["", "New Zealand"])
    cases = np.diff(np.array(row[4:], dtype=float), prepend=0)
    for day in range(len(cases) - 1):
        if cases[day] <= 0:
            cases[day] = cases[day + 1] // 2
            cases[day + 1] -= cases[day]
    return cases[: header.index("4/29/22") - 3]


@pytest.mark.parametrize(
    ("weeks", "order", "wsm"),
    [
        (4, (1, 0, 0), 0.7551),
        (8, (1, 0, 1), 1.0796),
        (10, (2, 0, 2), 1.1842),
        (20, (2, 1, 1), 0.73),
    ],
)
def test_the_new_zealand_papers_orders_and_scores(shared, weeks, order, wsm):
    panel = make_panel(new_zealand(shared)[-7 * weeks - 1 :], "day")
    paper = Arima(**PLAIN, test="adf", criterion="aic", estimation="ml")
    found = statistics(paper.fit(panel, 1).explain(panel))
    assert tuple(found[name] for name in "pdq") == order
    trained = int(0.75 * panel.n_periods) if weeks <= 10 else panel.n_periods - 28
    origins = tuple(range(trained - 1, panel.n_periods - 1))
    past = replay(create(paper, order=order), panel, Protocol(1, origins))
    observed, errors = past.observed.ravel(), (past.grid[..., MEDIAN] - past.observed).ravel()
    mse, mape = np.mean(errors**2), np.mean(np.abs(errors) / observed)
    ours = 0.5 * mse / observed.var() + 0.25 * mape + 0.25 * np.sqrt(mse / np.mean(observed**2))
    assert ours == pytest.approx(wsm, abs=0.005)
