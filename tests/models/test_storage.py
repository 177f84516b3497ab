import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import epivane
from epivane.core.errors import EpivaneError
from tests.panels import make_panel, seasonal_counts

GOLDEN = Path(__file__).parent / "data" / "format-1.safetensors"
PANEL = make_panel(seasonal_counts(series=2, periods=110))
NAMES = ["arima", "holt-winters", "prophet", "linear", "bayesian-linear", "xgboost", "seir"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors"


@pytest.fixture
def flat():
    return epivane.model("flat").fit(PANEL, 1)


@pytest.mark.parametrize(
    "spec", [*NAMES, {"model": "ensemble", "members": "flat,linear", "prepare": "min-max"}], ids=str
)
def test_a_loaded_model_forecasts_and_updates_as_the_original(spec, path):
    fitted = epivane.model(spec).fit(PANEL.until(104), 2, seed=3)
    epivane.save(fitted, path)
    loaded = epivane.load(path)
    assert loaded.model == fitted.model
    for ours, original in ((loaded, fitted), (loaded.update(PANEL), fitted.update(PANEL))):
        assert not ours.forecast(PANEL).failures
        np.testing.assert_array_equal(ours.forecast(PANEL).grid, original.forecast(PANEL).grid)


def test_any_state_survives(flat, path):
    state = {
        "array": {"array": np.arange(6, dtype=np.float32).reshape(2, 3).T},
        "odd": [
            None,
            True,
            np.nan,
            np.float32(1.5),
            "é",
            (1, 2),
            {3: np.array(4)},
            np.empty((0, 2)),
        ],
    }
    epivane.save(replace(flat, state=state), path)
    np.testing.assert_equal(epivane.load(path).state, state)


def test_a_file_of_the_first_format_still_loads():
    """It holds `linear` and `arima`, scaled and averaged, fitted to the line 100 + 10 t."""
    later = make_panel(100 + 10 * np.arange(35))
    forecast = epivane.load(GOLDEN).forecast(later)
    assert not forecast.failures
    np.testing.assert_allclose(forecast.point[0], [450, 460])


def rewritten(path, change):
    arrays = safetensors.numpy.load(path.read_bytes())
    manifest = json.loads(arrays["epivane"].tobytes())
    change(manifest)
    arrays["epivane"] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    path.write_bytes(safetensors.numpy.save(arrays))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "Cannot read"),
        (lambda path: path.write_bytes(path.read_bytes()[:-20]), "damaged"),
        (lambda path: path.write_bytes(safetensors.numpy.save({"w": np.ones(2)})), "not a model"),
        (lambda path: rewritten(path, lambda tree: tree.update(format=99)), "format 99"),
        (
            lambda path: rewritten(path, lambda m: m["tree"]["fitted"].update(model="json:loads")),
            "Unknown model",
        ),
    ],
)
def test_a_bad_file_gets_a_clear_error(flat, path, spoil, message):
    epivane.save(flat, path)
    spoil(path)
    with pytest.raises(EpivaneError, match=message):
        epivane.load(path)


def test_a_failed_save_keeps_the_earlier_file(flat, path):
    epivane.save(flat, path)
    with pytest.raises(EpivaneError, match="cannot be saved"):
        epivane.save(replace(flat, state={"code": print}), path)
    assert epivane.load(path).state == {}
    assert list(path.parent.iterdir()) == [path]
