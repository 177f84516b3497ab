import datetime as dt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epivane.core.errors import SettingError
from epivane.core.periods import Calendar, Period


@given(
    st.sampled_from(Period),
    st.dates(dt.date(1950, 1, 1), dt.date(2100, 1, 1)),
    st.integers(-500, 500),
)
def test_a_periods_date_leads_back_to_its_index(period, start, index):
    calendar = Calendar(period, start.replace(day=1) if period is Period.MONTH else start)
    assert calendar.index(calendar.date(index)) == index
    assert calendar.index(calendar.date(index) - dt.timedelta(1)) == index - 1


def test_weeks_keep_their_weekday_and_months_their_first_day():
    saturdays = Calendar(Period.WEEK, dt.date(2020, 12, 26))
    assert saturdays.date(2) == dt.date(2021, 1, 9)
    months = Calendar(Period.MONTH, dt.date(2023, 11, 1)).dates([0, 3])
    np.testing.assert_array_equal(months, np.array(["2023-11-01", "2024-02-01"], "datetime64[D]"))


@pytest.mark.parametrize(
    ("period", "text", "count"),
    [
        (Period.DAY, "4w", 28),
        (Period.WEEK, "90d", 13),
        (Period.MONTH, "2Y", 24),
        (Period.WEEK, 7, 7),
    ],
)
def test_spans(period, text, count):
    assert period.span(text) == count


def test_a_bad_span_shows_good_ones():
    with pytest.raises(SettingError, match="20w"):
        Period.WEEK.span("soon")
