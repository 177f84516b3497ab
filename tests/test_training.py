import datetime as dt

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import epivane
from epivane.core.nowcasting.estimation import SHIPPED
from epivane.core.periods import Period
from epivane.core.pretrained.weights import load_networks
from tests.panels import make_panel, seasonal_counts
from training import __main__ as commands
from training.__main__ import main, nowcast
from training.delays import simulate_reports
from training.reporting import delay
from training.simulator import REGIMES, simulate


@pytest.mark.parametrize("regime", REGIMES)
def test_simulated_epidemics_are_counts(regime):
    for epidemic in simulate(np.random.default_rng(0), regime, 5):
        assert (epidemic.values >= 0).all()
        assert (epidemic.values % 1 == 0).all()
        assert epidemic.values.any()


def test_delays_move_cases_later_and_lose_none():
    counts = np.full((200, 140), 10, np.float32)
    reported = delay(np.random.default_rng(0), counts, Period.DAY)
    owed = counts.cumsum(1) - reported.cumsum(1)
    assert (reported == 0).any()
    assert (owed[reported > 0] == 0).all()


def test_simulated_reports_end_near_the_truth_and_hide_the_future():
    rng, panel = np.random.default_rng(0), make_panel(seasonal_counts(4, 120, level=500))
    runs = [simulate_reports(rng, panel.values, panel.calendar, False, 100) for _ in range(30)]
    first, last = (np.median([np.nansum(run.values[..., age]) for run in runs]) for age in (0, -1))
    assert first < last == pytest.approx(panel.values.sum(), rel=0.01)
    triangle = runs[0].triangle(rng, 110)
    assert_array_equal(triangle.then[:, 0], triangle.now[:, : triangle.extent.width])
    assert_array_equal(triangle.now[:, 0], runs[0].values[:, 110, 0] * runs[0].published[:, 110])


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """One teacher of each optimiser and width is trained, since each takes seconds to compile."""
    train = commands._train
    monkeypatch.setattr(
        commands, "_train", lambda drawn, all_, *rest: train(drawn, all_[::4], *rest)
    )
    for period, periods in (("day", 300), ("week", 400)):
        frame = make_panel(seasonal_counts(6, periods), period, dt.date(2005, 1, 1)).to_frame()
        described = frame.with_columns(
            disease=pl.lit("flu"), unit=pl.lit("cases"), freq=pl.lit(period[0].upper())
        )
        described.write_parquet(tmp_path / f"{period}.parquet")
    return tmp_path


def test_one_command_trains_the_nowcast(corpus):
    weights = corpus / "nowcast.safetensors"
    nowcast(corpus=corpus, out=weights, processes=30, steps=2, checkpoints=corpus / "kept")
    shapes = [
        {k: v.shape for k, v in load_networks(path)[0].items()} for path in (weights, SHIPPED)
    ]
    assert shapes[0] == shapes[1]


def test_one_command_trains_weights_that_forecast(corpus, tmp_path):
    weights = tmp_path / "weights.safetensors"
    main(corpus=corpus, out=weights, examples=12_000, steps=12, checkpoints=tmp_path / "kept")
    truth = seasonal_counts(20, 304, level=300, seed=1)
    panel = make_panel(truth[:, :300])
    errors = [
        np.abs(np.log(epivane.forecast(panel, 4, model).point / truth[:, 300:])).mean()
        for model in (epivane.model("pretrained", weights=str(weights)), "flat")
    ]
    assert errors[0] < 0.8 * errors[1]
