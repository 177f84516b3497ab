import datetime as dt
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import epivane
from epivane import nowcast
from epivane.core.errors import InputError
from epivane.core.nowcasting.earlier_runs import versions_table, with_earlier_runs
from epivane.core.nowcasting.estimation import nowcast_of
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.panel import Target
from epivane.core.places.totals import with_whole
from epivane.core.scores import covered, log_wis
from tests.panels import delayed, make_panel, seasonal_counts, until

TRUTH = seasonal_counts(level=8000)
# The share of a week's cases that is known after no week, one week, and so on.
KNOWN = np.array([0.5, 0.8, 0.9, 0.97, 1, 1])


def as_known(length, scale=1):
    values = TRUTH[:, :length] * scale
    values[:, -len(KNOWN) :] *= KNOWN[::-1]
    return make_panel(values.round())


def published(scales):
    """A version for each of the last weeks, with all its history multiplied by its scale."""
    lengths = enumerate(scales, TRUTH.shape[1] - len(scales) + 1)
    panels = [as_known(length, scale) for length, scale in lengths]
    frames = [p.to_frame().with_columns(as_of=p.last_date + dt.timedelta(4)) for p in panels]
    return epivane.read(pl.concat(frames))


@pytest.mark.parametrize("scales", [[1] * 2, [1] * 4, [1] * 15, [0.5] * 8 + [1]])
def test_a_delay_is_recovered_from_one_earlier_version_and_through_a_restatement(scales):
    found = nowcast(published(scales))
    assert_allclose(found.point, TRUTH[:, -found.periods :], rtol=0.04)


@pytest.mark.parametrize(
    ("period", "shares", "cycle"),
    [
        ("week", [0.05, 0.45, 0.3, 0.15, 0.05], 52),
        ("week", [0.9, 0.08, 0.02], 52),
        ("day", np.array([1, 3, 4, 4, 3, 2, 1, 1, 1]) / 20, 150),
        ("month", [0.6, 0.3, 0.1], 12),
    ],
)
def test_intervals_hold_a_simulated_truth(period, shares, cycle):
    truth = seasonal_counts(26, 120, cycle, level=200)
    day = make_panel(truth, period).calendar.date(99)
    found = nowcast(until(delayed(truth, shares, period), day))
    final = truth[:, 98:100]
    assert covered(found.grid[:, -2:], final, 0.95).mean() >= 0.9
    assert covered(found.grid[:, -2:], final, 0.5).mean() <= 0.8
    assert abs(found.point[:, -2:].sum() / final.sum() - 1) < 0.04
    assert (found.grid >= found.reported[..., None]).all()
    assert found.periods >= (14 if period == "day" else 4)


def test_later_reports_change_no_nowcast():
    frame = delayed(seasonal_counts(3, 80), [0.3, 0.4, 0.3])
    whole = epivane.read(frame)
    then = nowcast(until(frame, whole.calendar.date(60)))
    assert_array_equal(nowcast_of(whole.until(60)).grid, then.grid)


@pytest.mark.parametrize("name", ["pretrained", "flat", "holt-winters", "linear"])
def test_every_model_forecasts_from_the_nowcast(name):
    result = epivane.forecast(published([1] * 30), 2, name)
    assert_allclose(result.point, epivane.forecast(make_panel(TRUTH), 2, name).point, rtol=0.06)
    assert_array_equal(result.panel.values, as_known(TRUTH.shape[1]).values)


def test_the_nowcasts_uncertainty_widens_the_paths():
    frame = delayed(seasonal_counts(5, 80), [0.05, 0.5, 0.45])
    panel = epivane.read(frame).until(70)
    certain = replace(nowcast_of(panel).estimated, revisions=None, doubt=None)
    spreads = [epivane.forecast(each, 1, "flat").paths().std(-1) for each in (panel, certain)]
    assert (spreads[0] > 1.05 * spreads[1]).all()


def test_tables_draws_and_record_agree():
    found = nowcast(epivane.read(delayed(seasonal_counts(4, 80), [0.4, 0.4, 0.2])).until(75))
    quantiles = found.quantiles([0.025, 0.5])
    assert quantiles.columns == ["location", "target", "date", "quantile", "value"]
    assert_allclose(quantiles.filter(quantile=0.5)["value"], found.table()["nowcast"])
    assert_allclose(np.median(found.draws(2000), -1), found.point, atol=1)
    latest = found.track_record.summary("back").row(0, named=True)
    assert (latest["back"], latest["nowcasts"]) == (0, 80)
    assert latest["reported_error"] == pytest.approx(0.6, abs=0.02)
    assert latest["error"] < 0.15


def test_one_version_gives_no_nowcast():
    with pytest.raises(InputError, match="only one version"):
        nowcast(make_panel(TRUTH))
    panel = published([1] * 3)
    assert nowcast_of(panel.since(panel.n_periods - 1)) is None


def test_a_projects_runs_are_versions():
    table = versions_table(as_known(TRUTH.shape[1] - 5))
    for length in range(TRUTH.shape[1] - 4, TRUTH.shape[1] + 1):
        panel = with_earlier_runs(as_known(length), table)
        table = versions_table(panel)
    direct = published([1] * 6)
    assert_array_equal(*(Triangle.of(p, p.revisions).then for p in (panel, direct)))
    assert len(table) < 200
    repeated = with_earlier_runs(as_known(TRUTH.shape[1]), table)
    assert_array_equal(nowcast_of(repeated).grid, nowcast_of(panel).grid)
    assert with_earlier_runs(make_panel(TRUTH, "day"), table).revisions is None


@pytest.mark.parametrize("typo", [500, 3])
def test_one_corrected_typo_teaches_no_delay(typo):
    truth = seasonal_counts(5, 40)
    mistyped = truth[:, :-1].copy()
    mistyped[0, -1] = typo
    found = nowcast_of(with_earlier_runs(make_panel(truth), versions_table(make_panel(mistyped))))
    assert_allclose(found.point, found.reported, rtol=0.02)
    assert (found.grid >= found.reported[..., None]).all()


def test_reporting_that_speeds_up_makes_no_outbreak():
    truth = np.random.default_rng(1).poisson(100, (20, 60)).astype(float)
    late = np.interp(np.arange(60), [40, 59], [0.75, 0.5])[:, None]
    shares = (1 - late) * late ** np.arange(13)
    found = nowcast(until(delayed(truth, shares), make_panel(truth).last_date))
    assert found.point[:, -1].mean() == pytest.approx(100, rel=0.2)


def closed_for(frame, first, last):
    """Nothing is published between two dates, and all of it on the day after."""
    is_closed = pl.col("as_of").is_between(first, last)
    zeros = frame.filter(is_closed, pl.col("as_of") == pl.col("date")).with_columns(value=0.0)
    late = frame.filter(is_closed).sort("as_of").unique(["location", "date"], keep="last")
    late = late.with_columns(as_of=last + dt.timedelta(7))
    opened = pl.concat([late, frame.filter(~is_closed)])
    return pl.concat([zeros, opened.unique(["location", "date", "as_of"], keep="last")])


@pytest.mark.parametrize(("since", "tolerance"), [(0, 0.25), (1, 0.04), (2, 0.04)])
def test_offices_that_closed_for_two_weeks_make_no_fall_and_no_surge(since, tolerance):
    truth = seasonal_counts(6, 130, level=2000)
    dates = make_panel(truth).dates.tolist()
    frame = closed_for(
        delayed(truth, [0.8, 0.12, 0.05, 0.03]), dates[-2 - since], dates[-1 - since]
    )
    found = nowcast(until(frame, dates[-1]))
    assert np.abs(np.log(found.point[:, -4:] / truth[:, -4:])).mean() < tolerance


@pytest.mark.parametrize("share", [0, 0.1])
def test_one_place_that_stalls_is_not_taken_to_have_no_cases(share):
    truth = seasonal_counts(6, 130, level=2000)
    last = make_panel(truth).last_date
    frame = until(delayed(truth, [0.9, 0.07, 0.03]), last)
    is_held = (pl.col("location") == pl.first("location")) & (pl.col("date") == last)
    sent = pl.when(is_held).then((share * pl.col("value")).round()).otherwise("value")
    found = nowcast(frame.with_columns(value=sent))
    assert found.point[0, -1] == pytest.approx(truth[0, -1], rel=0.25)
    assert found.at([0.025])[0, -1, 0] < truth[0, -1] / 3


def test_with_almost_nothing_in_the_nowcast_is_as_good_as_the_forecast():
    truth = seasonal_counts(10, 260, level=60)
    found = nowcast(until(delayed(truth, [0.03, 0.5, 0.3, 0.17]), make_panel(truth).last_date))
    ahead = epivane.forecast(make_panel(truth[:, :-1]), 1).grid[:, 0]
    ours, theirs = (log_wis(grid, truth[:, -1]).mean() for grid in (found.grid[:, -1], ahead))
    assert ours < 1.2 * theirs


def test_a_rate_is_nowcast_alike_in_any_unit():
    frame = until(delayed(seasonal_counts(3, 80), [0.5, 0.5]), dt.date(2019, 6, 1))
    grids = []
    for unit in (1e-5, 7.3):
        panel = epivane.read(frame.with_columns(pl.col("value") * unit))
        grids.append(nowcast(replace(panel, targets=(Target("rate", "rate"),))).grid / unit)
    assert_allclose(*grids, rtol=2e-3)


def stalled(frame, periods):
    """The first place has sent nothing in the last versions, so that its new periods are zero."""
    is_held = (pl.col("location") == "A") & pl.col("as_of").is_in(
        sorted(set(frame["as_of"]))[-periods:]
    )
    zeros = frame.filter(is_held, pl.col("as_of") == pl.col("date")).with_columns(value=0.0)
    return pl.concat([frame.filter(~is_held), zeros])


@pytest.mark.parametrize(("period", "cycle", "length"), [("week", 52, 2), ("day", 300, 10)])
def test_a_stall_of_several_periods_is_bridged(period, cycle, length):
    truth = seasonal_counts(6, 130, cycle, level=300)
    frame = until(delayed(truth, [0.6, 0.3, 0.1], period), make_panel(truth, period).last_date)
    found = nowcast(stalled(frame, length))
    assert not found.reported[0, -length:].any()
    errors = np.log(found.point[0, -length - 2 :] / truth[0, -length - 2 :])
    assert np.abs(errors).mean() < 0.12


def test_a_long_stall_is_missing_and_not_zero():
    truth = seasonal_counts(6, 130, level=300)
    frame = until(delayed(truth, [0.6, 0.3, 0.1]), make_panel(truth).last_date)
    found = nowcast(stalled(frame, 4))
    assert np.isnan(found.point[0, -4:]).all()
    assert_allclose(found.point[1:, -1], truth[1:, -1], rtol=0.15)


def test_a_total_allows_for_the_delay_of_a_part_that_earlier_versions_lack():
    truth = seasonal_counts(3, 130, level=300)
    last = make_panel(truth).last_date
    frame = until(delayed(truth, [0.5, 0.3, 0.2]), last)
    frame = frame.filter(
        (pl.col("location") != "A") | (pl.col("as_of") == pl.col("as_of").max().over("date"))
    ).with_columns(as_of=pl.when(location="A").then(last).otherwise("as_of"))
    found = nowcast_of(with_whole(epivane.read(frame)))
    assert found.point[-1, -1] == pytest.approx(truth[:, -1].sum(), rel=0.12)
