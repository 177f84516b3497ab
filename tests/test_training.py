import datetime as dt

import numpy as np
import polars as pl
import pytest

import epivane
from epivane.core.periods import Period
from tests.panels import make_panel, seasonal_counts
from training.__main__ import main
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


def test_one_command_trains_weights_that_forecast(tmp_path):
    for period, periods in (("day", 300), ("week", 400)):
        frame = make_panel(seasonal_counts(6, periods), period, dt.date(2005, 1, 1)).to_frame()
        described = frame.with_columns(
            disease=pl.lit("flu"), unit=pl.lit("cases"), freq=pl.lit(period[0].upper())
        )
        described.write_parquet(tmp_path / f"{period}.parquet")
    weights = tmp_path / "weights.safetensors"
    main(corpus=tmp_path, out=weights, examples=12_000, steps=(150,), checkpoints=tmp_path / "kept")
    truth = seasonal_counts(20, 304, level=300, seed=1)
    panel = make_panel(truth[:, :300])
    errors = [
        np.abs(np.log(epivane.forecast(panel, 4, model).point / truth[:, 300:])).mean()
        for model in (epivane.model("pretrained", weights=str(weights)), "flat")
    ]
    assert errors[0] < 0.8 * errors[1]
