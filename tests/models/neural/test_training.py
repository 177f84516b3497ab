import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from epivane.core.errors import ModelError, SettingError
from epivane.core.work.workers import workers
from epivane.models.neural import optimiser
from epivane.models.neural.models import DeepAr, Lstm, Narnn
from epivane.models.neural.predict import load
from tests.panels import make_panel, seasonal_counts

# The smallest network, without calibration, so that these tests share one compiled program.
SMALL = Narnn(loss="quantile", recursive=False, epochs=6, final_epochs=0)
STATEFUL = Lstm(
    units=4,
    window=1,
    stateful=True,
    batch=1,
    batches=None,
    pooled=False,
    difference=True,
    scaling="symmetric",
    loss="mse",
    context=False,
    calendar=None,
    dense=(),
    dropout=0,
    validation=0,
    final_epochs=0,
    update_epochs=None,
)


def reasons(forecast):
    return {row: str(why) for row, why in forecast.failures.items()}


@pytest.fixture(scope="module")
def panel():
    return make_panel(seasonal_counts(3, 90))


def runs(fitted):
    return fitted.state["networks"][0]["runs"]


def test_settings_import_without_jax():
    code = "import sys, epivane.models.compositions.hybrids; sys.exit('jax' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_early_stopping_waits_its_patience_and_goes_back_to_the_best_epoch(panel):
    model = replace(SMALL, epochs=300, patience=3)
    (run,) = runs(model.fit(panel, 2))
    best = int(run["validation"].argmin()) + 1
    assert len(run["validation"]) == best + 3 < 300
    (stopped_there,) = runs(replace(model, epochs=best, patience=None).fit(panel, 2))
    np.testing.assert_equal(run["weights"], stopped_there["weights"])


def test_restarts_are_averaged_or_the_best_is_kept(panel):
    fitted = replace(SMALL, restarts=3).fit(panel, 2)
    (network,) = fitted.state["networks"]
    alone = [
        replace(fitted, state={"networks": [network | {"runs": [run]}]}).forecast(panel).point
        for run in network["runs"]
    ]
    np.testing.assert_allclose(np.log1p(fitted.forecast(panel).point), np.log1p(alone).mean(0))
    best = np.argmin([np.min(run["validation"]) for run in network["runs"]])
    picky = replace(fitted, model=replace(fitted.model, keep="best"))
    np.testing.assert_array_equal(picky.forecast(panel).point, alone[best])
    assert not np.allclose(alone[0], alone[1])


def test_an_update_starts_from_the_weights_and_takes_in_a_new_pattern():
    values = np.full((3, 120), 100.0)
    values[:, 40::2] = 300
    panel = make_panel(np.random.default_rng(0).poisson(values))
    stale = replace(SMALL, update_epochs=12).fit(panel.until(39), 2)
    fresh = stale.update(panel)
    np.testing.assert_allclose(fresh.forecast(panel).point, [[300, 100]] * 3, rtol=0.2)
    assert not np.allclose(stale.forecast(panel).point, [[300, 100]] * 3, rtol=0.2)
    before, after = runs(stale)[0]["training"], runs(fresh)[0]["training"]
    np.testing.assert_array_equal(after[:-12], before)


def test_a_papers_network_gets_exactly_its_epochs_on_the_whole_range(panel):
    model = replace(STATEFUL, epochs=7)
    fitted = model.fit(panel, 1)
    assert [len(n["runs"][0]["training"]) for n in fitted.state["networks"]] == [7, 7, 7]
    np.testing.assert_equal(fitted.state, model.learn(panel, 1, 0))
    assert fitted.error_sizes is not None


def test_a_stateful_network_remembers_beyond_its_window():
    # After a rise of 10 comes another or a fall, which only the change before it can tell.
    panel = make_panel(100 + np.cumsum(np.tile([10, 10, -20], 30)))
    fitted = replace(STATEFUL, epochs=60).fit(panel, 6)
    np.testing.assert_allclose(fitted.forecast(panel).point, [[110, 120, 100] * 2], atol=2)


def test_l1_shrinks_the_weights(panel):
    def size(l1):
        weights = runs(replace(SMALL, l1=l1, epochs=20, patience=None).fit(panel, 2))[0]["weights"]
        return sum(np.abs(array).sum() for array in weights.values())

    assert size(0.05) < 0.2 * size(0)


@pytest.mark.parametrize("optimizer", ["adamax", "sgd"])
def test_the_other_optimizers_learn(panel, optimizer):
    (run,) = runs(replace(SMALL, optimizer=optimizer, learning_rate=0.03).fit(panel, 2))
    assert run["training"][-1] < 0.95 * run["training"][0]


def test_one_compiled_program_serves_other_data_and_other_rates(panel):
    SMALL.fit(panel, 2)
    compiled = optimiser._descend._cache_size()
    other = replace(SMALL, learning_rate=0.02, dropout=0.3, l1=0.1, epochs=3, pooled=False)
    other.fit(make_panel(seasonal_counts(2, 400)), 2)
    assert optimiser._descend._cache_size() == compiled


def test_workers_change_nothing(panel):
    model = replace(SMALL, pooled=False, restarts=2, epochs=60)
    with workers(2):
        shared_out = model.fit(panel, 2)
    np.testing.assert_equal(shared_out.state, model.fit(panel, 2).state)


def test_a_pooled_network_serves_a_new_place_and_a_series_own_does_not(panel):
    pooled = SMALL.fit(panel.take([0, 1]), 2).forecast(panel)
    assert not pooled.failures
    np.testing.assert_allclose(pooled.point[2, 0], panel.values[2, -3:].mean(), rtol=0.4)
    own = replace(SMALL, pooled=False).fit(panel.take([0, 1]), 2).forecast(panel)
    assert reasons(own) == {2: "The model was not fitted to this series."}


def test_a_silent_series_gets_wider_intervals_and_at_last_a_reason(panel):
    values = np.tile(panel.values[0], (3, 1))
    values[1, -4:] = values[2, -12:] = np.nan
    silent = panel.with_values(values)
    forecast = SMALL.fit(silent, 2).forecast(silent)
    widths = np.ptp(np.log1p(forecast.grid[:, 0]), axis=1)
    assert widths[1] > 1.5 * widths[0]
    assert reasons(forecast) == {2: "Nothing was reported in the last 12 periods."}


def test_divergence_is_a_reason_not_a_forecast(panel):
    wild = replace(SMALL, optimizer="sgd", learning_rate=10, clip=None, l2=1000, patience=None)
    failures = reasons(wild.fit(panel, 2).forecast(panel))
    assert len(failures) == 3
    assert "lower learning_rate" in failures[0]


def test_a_missing_input_and_foreign_weights_are_named(panel):
    fitted = SMALL.fit(panel, 2)
    with pytest.raises(ModelError, match="do not fit this network"):
        list(load(replace(SMALL, units=5), fitted, panel))
    fitted.state["networks"][0]["layout"]["scales"]["rain"] = np.array([0, 1.0])
    with pytest.raises(ModelError, match="fitted with rain as input"):
        fitted.forecast(panel)


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (Lstm, {"stateful": True}, "Set pooled to false"),
        (Lstm, {"difference": True}, "needs the loss mse or mae"),
        (Narnn, {"loss": "quantile"}, "set recursive to false"),
        (DeepAr, {"scaling": "min-max"}, "one of log"),
        (Lstm, {"optimizer": "rmsprop"}, "adam, adamax, sgd"),
    ],
)
def test_settings_that_cannot_work_say_what_would(kind, settings, message):
    with pytest.raises(SettingError, match=message):
        kind(**settings)
