import datetime as dt

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

from epivane.core.errors import SettingError
from epivane.core.forecast import Dependence, Forecast
from epivane.core.quantiles import LEVELS
from tests.panels import make_panel


@pytest.fixture
def normal():
    """Two series, three weeks ahead, each N(1000, 100²)."""
    grid = np.broadcast_to(norm.ppf(LEVELS, 1000, 100), (2, 3, len(LEVELS)))
    return Forecast(
        model="normal",
        panel=make_panel([[1, 2], [3, 4]]),
        point=grid[..., 11],
        grid=grid,
        dependence=Dependence(lasting=1, fading=0.5, shared=0.3),
    )


def test_quantiles_at_any_level_are_exact_for_a_normal(normal):
    table = normal.quantiles([0.001, 0.33])
    assert table.columns == ["location", "target", "date", "horizon", "quantile", "value"]
    assert table.row(0)[:4] == ("A", "cases", dt.date(2018, 1, 20), 1)
    assert_allclose(table["value"], norm.ppf(table["quantile"], 1000, 100))


def test_a_level_outside_zero_to_one_is_refused(normal):
    with pytest.raises(SettingError, match="between 0 and 1"):
        normal.quantiles([95])


def test_paths_have_the_quantiles_and_the_correlations(normal):
    paths = normal.paths(40_000)
    assert paths.dtype == np.float32
    assert_allclose(np.quantile(paths[1, 2], LEVELS), normal.grid[1, 2], atol=6)
    assert np.corrcoef(paths[0, 0], paths[0, 2])[0, 1] == pytest.approx(3**-0.5, abs=0.02)
    assert np.corrcoef(paths[0, 1], paths[1, 1])[0, 1] == pytest.approx(0.3, abs=0.02)


def test_paths_are_whole_and_repeatable(normal):
    assert_array_equal(normal.paths(50), np.rint(normal.paths(50)))
