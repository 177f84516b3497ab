import numpy as np
import pytest

import epivane
from benchmarks.tuner import FUNCTIONS, shifted
from epivane.core.errors import SettingError
from epivane.evaluation.tuning.search import Search
from epivane.evaluation.tuning.space import Choice, Range, dimensions

OPTIMUM = np.array([0.71, 0.23])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_badgers_find_an_optimum_that_is_not_at_the_origin(name):
    search, function = Search(badgers=30, iterations=100), shifted(name, OPTIMUM)
    misses = [np.abs(search.minimise(function, 2, seed)[0] - OPTIMUM).max() for seed in range(7)]
    assert np.median(misses) < 1e-3


@pytest.mark.parametrize("method", ["honey-badger", "random"])
def test_either_method_spends_its_budget_in_the_box_and_returns_its_best(method):
    tried, sphere = [], shifted("sphere", OPTIMUM)

    def score(points):
        tried.extend(points)
        return sphere(points)

    _, best = Search(method=method, badgers=6, iterations=4).minimise(score, 2, seed=0)
    assert len(tried) == 6 * 5
    assert 0 <= np.min(tried) <= np.max(tried) <= 1
    assert best == sphere(np.array(tried)).min()


def test_a_range_gives_each_whole_number_an_equal_share():
    values = [Range(1, 4, log=False, whole=True).at(x) for x in (np.arange(400) + 0.5) / 400]
    assert np.bincount(values).tolist() == [0, 100, 100, 100, 100]
    assert Range(1, 4, log=False, whole=True).at(1) == 4
    assert Range(1e-4, 1, log=True, whole=False).at(0.5) == 0.01


def test_the_default_space_leaves_out_what_the_user_set():
    space = dimensions(epivane.model("xgboost", depth=2, prepare="spikes"), None)
    assert "depth" not in space
    assert space["trees"] == Range(20, 300, log=True, whole=True)


def test_a_tuple_is_a_range_and_a_list_is_choices():
    space = dimensions(epivane.model("xgboost"), {"learning-rate": (1, 0.5), "depth": [2, "6"]})
    assert space == {"learning_rate": Range(0.5, 1, True, False), "depth": Choice((2, 6))}


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"dept": None}, "Did you mean 'depth'"),
        ({"depth": (0, 5)}, "at least 1"),
        ({"examples": None}, "Say where"),
        ({}, "nothing left"),
    ],
)
def test_a_bad_space_is_explained(space, message):
    with pytest.raises(SettingError, match=message):
        dimensions(epivane.model("xgboost"), space)
