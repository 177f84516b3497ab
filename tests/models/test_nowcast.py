import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

import epivane
from epivane.models.pretrained.nowcast import nowcast
from tests.panels import make_panel, seasonal_counts

TRUTH = seasonal_counts(level=8000)
# The share of a week's cases that is known after no week, one week, and so on.
KNOWN = np.array([0.5, 0.8, 0.9, 0.97, 1, 1])


def published(scales):
    """A version for each of the last weeks, with all its history multiplied by its scale."""
    dates, versions = make_panel(TRUTH).dates, []
    for length, scale in enumerate(scales, TRUTH.shape[1] - len(scales) + 1):
        values = TRUTH[:, :length] * scale
        values[:, -len(KNOWN) :] *= KNOWN[::-1]
        columns = {
            "location": np.repeat(["a", "b", "c"], length),
            "date": np.tile(dates[:length], 3),
            "as_of": np.full(3 * length, dates[length - 1] + np.timedelta64(4, "D")),
            "cases": values.round().ravel(),
        }
        versions.append(pl.DataFrame(columns))
    return epivane.read(pl.concat(versions))


@pytest.mark.parametrize("versions", [2, 4, 15])
def test_the_reporting_delay_is_recovered_even_from_one_earlier_version(versions):
    factors = nowcast(published([1] * versions)).factors
    assert_allclose(factors, [1 / KNOWN[::-1]] * 3, rtol=0.01)


def test_a_corrected_forecast_is_that_of_the_final_data():
    corrected = epivane.forecast(published([1] * 9), 4, "pretrained")
    final = epivane.forecast(make_panel(TRUTH), 4, "pretrained")
    assert_allclose(corrected.point, final.point, rtol=0.06)


def test_a_restated_history_is_not_taken_for_late_reports():
    factors = nowcast(published([0.5] * 8 + [1])).factors
    assert_allclose(factors, [1 / KNOWN[::-1]] * 3, rtol=0.01)


def test_versions_older_than_the_data_teach_nothing():
    panel = published([1] * 3)
    assert nowcast(panel.since(panel.n_periods - 1)) is None
