"""How soon one LSTM reaches the same validation loss in each library, over ten restarts."""

import pickle
import sys
import time
from pathlib import Path

import numpy as np

import epivane
from benchmarks import processes
from benchmarks.tasks import load_tasks
from epivane.core.arrays import interpolate
from epivane.studies import textbook

SHARED_SETTINGS = {"window": 15, "units": 32, "batch": 64, "learning_rate": 0.001, "restarts": 10}
_HELD_OUT = 0.2


def race(python: Path, locations: int, epochs: int) -> list[dict]:
    """Find the epochs that each library needs for a loss that all reach, then time only those."""
    commands = {
        "epivane": [sys.executable, "-m", __name__],
        "Keras": [python, processes.PEERS, "keras_curves"],
        "NeuralForecast": [python, processes.PEERS, "neuralforecast_curves"],
    }
    job = _job(locations) | {"epochs": epochs}
    full = {name: processes.run(command, job) for name, command in commands.items()}
    curves = {name: _best_so_far(answer.value) for name, answer in full.items()}
    target, rows = max(curve[-1] for curve in curves.values()), []
    for name, command in commands.items():
        needed = int(np.argmax(curves[name] <= target)) + 1
        timed = full[name] if needed == epochs else processes.run(command, job | {"epochs": needed})
        rows.append(
            {
                "Job": f"{locations} series, up to {epochs} epochs",
                "Library": name,
                "Epochs to the target": needed,
                "CPU": timed.seconds,
                "With imports": timed.seconds_with_imports,
                "Final loss": curves[name][-1],
            }
        )
    return rows


def epivane_curves(job: dict) -> tuple[list, float]:
    """Validation losses by (restart, epoch), and the CPU seconds after the imports."""
    import epivane.models.neural.learn

    own = {name: job[name] for name in (*SHARED_SETTINGS, "epochs")}
    settings = textbook.NETWORK | own | {"pooled": True}
    model = epivane.model("lstm", validation=_HELD_OUT, patience=None, **settings)
    started = time.process_time()
    (network,) = model.learn(pickle.loads(job["panel"]), 1, 0)["networks"]
    return [run["validation"] for run in network["runs"]], time.process_time() - started


def _job(locations: int) -> dict:
    """Indian states' daily cases, held out from the decline of the Delta wave on."""
    (task,) = load_tasks(["covid_india"])
    panel = epivane.read(task.thinned(None, locations).truth)
    values = interpolate(np.where(panel.values < 0, np.nan, panel.values))
    low, high = values.min(1, keepdims=True), values.max(1, keepdims=True)
    held_out = round(_HELD_OUT * (panel.n_periods - SHARED_SETTINGS["window"]))
    data = {"scaled": (values - low) / (high - low), "held_out": held_out}
    # The peers cannot unpickle a panel, and need not.
    return SHARED_SETTINGS | data | {"panel": pickle.dumps(panel.with_values(values))}


def _best_so_far(curves: list) -> np.ndarray:
    """By epoch, the median over the restarts of each one's lowest loss until then."""
    return np.median(np.minimum.accumulate(np.array(curves), axis=1), axis=0)


if __name__ == "__main__":
    answer = epivane_curves(pickle.loads(Path(sys.argv[1]).read_bytes()))
    Path(sys.argv[2]).write_bytes(pickle.dumps((*answer, time.process_time())))
