from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import epivane
from epivane.core.panel import Target
from tests.panels import make_panel, seasonal_counts


def rates(values, bound=None):
    return replace(make_panel(values), targets=(Target("rate", "rate", bound),))


@pytest.mark.parametrize("name", ["auto", "flat", "seasonal", "holt-winters", "linear"])
def test_the_unit_of_a_rate_changes_no_forecast(name):
    small, large = (epivane.forecast(rates(seasonal_counts(2) * by), 3, name) for by in (1e-4, 1))
    assert_allclose(small.grid * 1e4, large.grid, rtol=1e-3)


@pytest.mark.parametrize("name", ["auto", "flat", "holt-winters", "linear"])
def test_a_share_stays_within_its_bound(name):
    rising = np.random.default_rng(0).uniform(0.7, 1, (2, 40)) * np.geomspace(5, 99, 40)
    result = epivane.forecast(rates(rising, 100), 6, name)
    assert 90 < result.grid.max() <= 100
    assert max(result.paths().max(), result.at([0.999]).max(), result.point.max()) <= 100


def test_a_rate_of_a_case_or_two_is_forecast_about_as_those_cases_are():
    cases = np.random.default_rng(0).poisson(1, (8, 170))
    counted, per_100k = (epivane.forecast(each) for each in (make_panel(cases), rates(cases * 2.5)))
    assert_allclose(per_100k.at([0.975]).mean() / 2.5, counted.at([0.975]).mean(), rtol=0.25)
