import numpy as np
import pytest
import scoringrules
from sklearn import metrics

from epivane.core import scores
from epivane.core.quantiles import LEVELS, MEDIAN


@pytest.fixture
def forecasts():
    rng = np.random.default_rng(1)
    grid = np.sort(rng.gamma(3, 20, (300, len(LEVELS))) * rng.uniform(0.3, 2, (300, 1)))
    return grid, rng.poisson(rng.gamma(1, 60, 300)).astype(float)


def sums_of(point, observed):
    terms = scores.point_terms(point, observed, observed[0])
    return lambda name: terms[name].sum()


def interval_scores(grid, observed):
    """By (forecast, interval), each weighted by α / 2."""
    alphas = 2 * LEVELS[:MEDIAN]
    lower, upper = grid[:, :MEDIAN], grid[:, :MEDIAN:-1]
    return scoringrules.interval_score(observed, lower, upper, alphas) * alphas / 2


def test_wis_is_scoringrules_quantile_crps(forecasts):
    grid, observed = forecasts
    assert scores.wis(grid, observed) == pytest.approx(
        scoringrules.crps_quantile(observed, grid, LEVELS)
    )
    on_logs = scoringrules.crps_quantile(np.log1p(observed), np.log1p(grid), LEVELS)
    assert scores.log_wis(grid, observed) == pytest.approx(on_logs)


def test_wis_is_the_weighted_sum_of_interval_scores(forecasts):
    grid, observed = forecasts
    total = interval_scores(grid, observed).sum(1) + np.abs(observed - grid[:, MEDIAN]) / 2
    assert scores.wis(grid, observed) == pytest.approx(total / (MEDIAN + 0.5))


def test_the_parts_of_wis_are_those_of_the_interval_scores(forecasts):
    grid, observed = forecasts
    median = grid[:, MEDIAN]
    widths = interval_scores(grid, median).sum(1)
    parts = scores.wis_parts(grid, observed)
    assert parts["dispersion"] == pytest.approx(widths / (MEDIAN + 0.5))
    for name, side in ("overprediction", np.minimum), ("underprediction", np.maximum):
        one_sided = side(observed, median)
        misses = interval_scores(grid, one_sided).sum(1) - widths + np.abs(one_sided - median) / 2
        assert parts[name] == pytest.approx(misses / (MEDIAN + 0.5), abs=1e-9)
    assert sum(parts.values()) == pytest.approx(scores.wis(grid, observed))


@pytest.mark.parametrize(
    ("observed", "expected"),
    [(0, 1), (20, 0.6), (22, 0.6), (50, 0), (72, -0.5), (75, -0.5), (100, -1)],
)
def test_bias_by_hand(observed, expected):
    assert scores.bias(np.round(100 * LEVELS, 6), np.array(float(observed))) == pytest.approx(
        expected
    )


def test_coverage_includes_the_bounds():
    observed = np.array([24.9, 25, 75, 75.1])
    assert scores.covered(np.round(100 * LEVELS, 6), observed, 0.5).tolist() == [0, 1, 1, 0]


def test_nothing_observed_has_no_score():
    grid, observed = 100 * LEVELS, np.array(np.nan)
    values = [
        scores.wis(grid, observed),
        scores.bias(grid, observed),
        scores.covered(grid, observed, 0.5),
    ]
    assert np.isnan([*values, *scores.wis_parts(grid, observed).values()]).all()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (scores.mae, metrics.mean_absolute_error),
        (scores.mse, metrics.mean_squared_error),
        (scores.rmse, metrics.root_mean_squared_error),
        (scores.r2, metrics.r2_score),
    ],
)
def test_point_scores_are_scikit_learns(forecasts, ours, theirs):
    grid, observed = forecasts
    assert ours(sums_of(grid[:, MEDIAN], observed)) == pytest.approx(
        theirs(observed, grid[:, MEDIAN])
    )


def test_mape_leaves_out_zeros(forecasts):
    grid, observed = forecasts
    point, positive = grid[:, MEDIAN], observed > 0
    assert not positive.all()
    expected = metrics.mean_absolute_percentage_error(observed[positive], point[positive])
    assert scores.mape(sums_of(point, observed)) == pytest.approx(expected)


def test_nrmse_and_wsm_by_hand():
    sums = sums_of(np.array([4.0, 2.0]), np.array([3.0, 4.0]))
    nrmse, one_minus_r2, mape = (5 / 25) ** 0.5, 5 / 0.5, (1 / 3 + 2 / 4) / 2
    assert scores.nrmse(sums) == pytest.approx(nrmse)
    assert scores.wsm(sums) == pytest.approx(0.5 * one_minus_r2 + 0.25 * mape + 0.25 * nrmse)
    assert scores.wsm(sums, (0, 2, 0)) == pytest.approx(2 * mape)


def test_r2_is_exact_on_large_running_totals():
    observed = 1e10 + np.arange(10.0)
    assert scores.r2(sums_of(observed + 1, observed)) == pytest.approx(1 - 10 / 82.5)


def test_undefined_scores_are_nan():
    assert np.isnan(scores.r2(sums_of(np.ones(7), np.full(7, 0.1))))
    zeros = sums_of(np.ones(3), np.zeros(3))
    assert np.isnan([scores.mape(zeros), scores.nrmse(zeros), scores.wsm(zeros)]).all()
