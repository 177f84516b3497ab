import numpy as np
import pytest
from scipy import stats
from scipy.fft import dct
from statsmodels.stats.multitest import multipletests

import epivane
from benchmarks.significance import CASES, equal_models, found_different, holding_zero
from epivane.evaluation.scoring import significance
from tests.evaluation.toys import Mean, noise
from tests.panels import make_panel


@pytest.mark.parametrize(("origins", "overlap", "memory"), CASES)
def test_equal_models_differ_one_time_in_twenty_unless_errors_last(origins, overlap, memory):
    share = found_different(equal_models(origins, overlap, memory), overlap)
    assert 0.03 < share < 0.065 if memory <= 0.5 else 0.25 < share < 0.33


def test_a_real_difference_is_found():
    differences = equal_models(20, 1)
    p_values = significance.diebold_mariano(differences + differences.std())
    assert (p_values < 0.05).mean() > 0.9


def test_the_statistic_by_scipys_cosine_transform():
    differences = np.random.default_rng(3).normal(0.4, 1, 27)
    variance = (dct(differences, norm="ortho")[1:10] ** 2).mean()
    expected = 2 * stats.t.sf(abs(differences.mean()) / (variance / 27) ** 0.5, 9)
    assert significance.diebold_mariano(differences) == pytest.approx(expected)


def test_identical_models_do_not_differ():
    assert significance.diebold_mariano(np.zeros(10)) == 1


def test_holm_is_statsmodels_and_skips_what_was_not_tested():
    p_values = np.array([0.04, 0.001, np.nan, 0.03, 0.5, 0.012])
    adjusted, tested = significance.holm(p_values), ~np.isnan(p_values)
    assert adjusted[tested] == pytest.approx(multipletests(p_values[tested], method="holm")[1])
    assert np.isnan(adjusted[2])


def test_the_effect_size_is_unbiased():
    differences = np.random.default_rng(0).normal(0.8, 1, (20_000, 8))
    assert significance.effect_size(differences).mean() == pytest.approx(0.8, abs=0.015)


def test_pseudo_values_of_a_mean_are_the_values():
    values = np.array([3.0, 1, 4, 1, 5])
    without_each = (values.sum() - values) / 4
    assert significance.pseudo_values(values.mean(), without_each) == pytest.approx(values)


@pytest.mark.parametrize(
    ("origins", "overlap", "memory"), [(8, 1, 0), (20, 1, 0), (20, 1, 0.5), (40, 4, 0)]
)
def test_intervals_hold_the_truth(origins, overlap, memory):
    assert 0.925 < holding_zero(equal_models(origins, overlap, memory)[:2000], overlap) < 0.985


def test_a_comparison_of_equal_models_rarely_names_a_winner():
    models = {f"twin {stream}": Mean(noise=4, stream=stream) for stream in range(3)}
    winners = 0
    for seed in range(40):
        panel = make_panel(noise(1, 60, seed))
        ranking = epivane.compare(panel, models, 1, origins=12, seed=seed, jobs=1).ranking
        winners += (ranking.filter(ranking["model"] != "flat")["p_best"] < 0.05).any()
    # At 5%, six or more of forty would come one time in seventy.
    assert winners <= 5
