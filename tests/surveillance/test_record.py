from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import epivane
from epivane.core.forecast import Dependence
from epivane.core.quantiles import LEVELS
from epivane.core.replay import Protocol, replay
from epivane.evaluation.track_record import track_record
from epivane.surveillance.record import alert_record, calibration
from tests.panels import make_panel, seasonal_counts
from tests.surveillance.rules import rule_for


def record_of(panel, origins, horizon, grid, *rule, failures=None):
    past = replay(epivane.model("flat"), panel, Protocol(horizon, origins))
    past = replace(past, grid=np.broadcast_to(grid, past.grid.shape), failures=failures or {})
    past = replace(past, dependence=(Dependence(lasting=0, shared=0),) * len(origins))
    return alert_record(past, rule_for(panel, *rule))


def test_the_record_by_hand():
    # With a threshold of 10: two warned onsets, a missed one, a continuing crossing, a false
    # alert, a quiet place, one with a gap and one on which the model failed.
    reports = [
        [1, 1, 20], [1, 20, 20], [1, 20, 1], [20, 20, 1], [20, 1, 1], [1, 1, 1],
        [1, 20, np.nan], [1, 20, 20],
    ]  # fmt: skip
    expected = np.array([20.0, 20, 1, 20, 20, 1, 20, 1])[:, None, None]
    record = record_of(make_panel(reports), (0,), 2, expected, 10, failures={(0, 7): "failed"})
    assert record.summary().row(0, named=True) == pytest.approx(
        {
            "target": "cases",
            "forecasts": 6,
            "crossings": 4,
            "alerts": 4,
            "sensitivity": 3 / 4,
            "positive_predictive_value": 3 / 4,
            "alerts_true": 3,
            "share_above": 5 / 12,
            "false_alerts": 1,
            "false_alerts_per_place_year": 1 / 6 / (4 / 52.1775),
            "onsets": 3,
            "onsets_warned": 2,
            "onset_sensitivity": 2 / 3,
            "lead_time": 1.5,
            "brier": 2 / 6,
            "brier_persistence": 4 / 6,
        }
    )


def test_true_distributions_give_calibrated_chances():
    rng = np.random.default_rng(0)
    means = rng.uniform(700, 1200, 600)
    panel = make_panel(np.rint(rng.normal(means[:, None], 100, (600, 9))))
    grid = stats.norm.ppf(LEVELS, means[:, None, None], 100)
    bands = calibration(record_of(panel, (0, 2, 4, 6), 2, grid, 1000).windows)
    assert len(bands) == 5
    assert bands["happened"].to_list() == pytest.approx(bands["expected"].to_list(), abs=0.05)


def test_later_data_changes_no_earlier_chance():
    values = seasonal_counts(periods=300)
    changed = values.copy()
    changed[:, 251:] *= 9
    # Two years ahead, the same week of the year before lies after the origin.
    chances = [
        record_of(make_panel(np.hstack([each, each])), (250,), 104, 40 + 90 * LEVELS).periods
        for each in (values, changed)
    ]
    assert chances[0]["probability"].n_unique() > 10
    assert chances[0]["probability"].equals(chances[1]["probability"])
    assert not chances[0]["above"].equals(chances[1]["above"])


def test_the_75th_percentile_of_five_years_is_passed_one_week_in_three():
    panel = make_panel(np.random.default_rng(0).normal(1000, 100, (60, 400)))
    record = record_of(panel, tuple(range(300, 390, 8)), 8, 1000.0, "quartiles")
    assert record.summary()["share_above"].item() == pytest.approx(1 / 3, abs=0.02)


def test_the_track_record_of_flat_is_level_with_flat():
    record = track_record(epivane.model("flat"), make_panel(seasonal_counts()), 4)
    assert record.summary()["relative"].item() == pytest.approx(1)
    assert record.summary("horizon")["horizon"].to_list() == [1, 2, 3, 4]


def test_a_fitted_model_is_judged_only_after_its_own_data():
    panel = make_panel(seasonal_counts())
    fitted = epivane.model("seasonal").fit(panel.until(130), 4)
    origins = track_record(fitted, panel, 4).scores.select(pl.min("origin"))
    assert origins.item() >= fitted.origin
    assert track_record(fitted, panel.until(130), 4).scores.is_empty()


def test_an_outbreak_is_counted_once_however_many_horizons_hold_it():
    panel = make_panel([1, 1, 1, 1, 1, 20, 20, 20])
    summary = record_of(panel, (2, 3, 4), 3, 20.0, 10).summary()
    assert summary.select("onsets", "onsets_warned", "lead_time").row(0) == (1, 1, 3)
