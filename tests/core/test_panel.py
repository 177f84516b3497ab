import datetime as dt

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from epivane.core.revisions import Revisions
from tests.panels import make_panel


def days(*texts):
    return np.array(texts, "datetime64[D]")


@pytest.fixture
def revised():
    """Published as [10, 16], then [10, 19, 24], then [11, 20, 30, 33]."""
    revisions = Revisions(
        versions=days("2018-01-15", "2018-01-22", "2018-01-29"),
        reaches=np.array([1, 2, 3]),
        series=np.zeros(6, int),
        period=np.array([1, 2, 0, 1, 2, 3]),
        replaced_on=days(*["2018-01-22"] * 2, *["2018-01-29"] * 4),
        previous=np.array([16, np.nan, 10, 19, 24, np.nan]),
    )
    return make_panel([11, 20, 30, 33], revisions=revisions)


def test_an_origin_sees_the_data_as_first_published(revised):
    assert_array_equal(revised.until(1).values, [[10, 16]])
    assert_array_equal(revised.until(2).values, [[10, 19, 24]])
    assert_array_equal(revised.until(1, as_of=dt.date(2018, 1, 25)).values, [[10, 19]])


def test_an_earlier_panel_holds_no_later_version(revised):
    past = revised.until(2)
    assert past.revisions.replaced_on.max() == np.datetime64("2018-01-22")
    assert_array_equal(past.until(1).values, [[10, 16]])
    assert_array_equal(revised.since(1).until(1).values, [[19, 24]])


def test_covariates_stop_at_the_origin_unless_declared_known():
    panel = make_panel(
        [1, 2, 3],
        covariates={"rain": np.array([[7.0, 8, 9]])},
        future_covariates={"rain": np.array([[10.0]])},
    )
    assert panel.until(1).future_covariates == {}
    assert_array_equal(panel.until(1).covariates["rain"], [[7, 8]])
    assert_array_equal(panel.until(1, known_ahead=3).future_covariates["rain"], [[9, 10]])


def test_running_totals_survive_a_later_start():
    panel = make_panel([5, np.nan, 3, -1, 4], opening=np.array([100.0]))
    assert_array_equal(panel.running_totals(), [[105, np.nan, 108, 107, 111]])
    assert_array_equal(panel.since(3).running_totals(), [[107, 111]])


def test_taking_locations_and_targets_keeps_each_series_with_its_name():
    panel = make_panel(np.arange(6)[:, None], targets=("cases", "deaths"))
    taken = panel.take([2, 0], [1]).to_frame().drop("date")
    assert taken.rows() == [("C", "deaths", 5), ("A", "deaths", 1)]
