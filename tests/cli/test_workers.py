"""Real worker processes and a real Dask cluster on loopback, with things going wrong."""

import os
import signal
import subprocess
import sys
import time

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

from tests.panels import make_panel, seasonal_counts

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

# A model that notes which processes run it, and whose worker dies once when told to.
MODEL = """
import os, signal, time
from dataclasses import dataclass
from pathlib import Path
import numpy as np
import epivane

@dataclass(frozen=True, kw_only=True)
class Watched(epivane.LocalModel):
    name = "watched"
    folder: str = ""
    pause: float = 0

    def fit_series(self, series):
        Path(self.folder, f"{os.getpid()}.pid").touch()
        time.sleep(self.pause)
        try:
            if series.location.id == "C":
                Path(self.folder, "doom").unlink()
                os.kill(os.getpid(), signal.SIGKILL)
        except FileNotFoundError:
            pass
        return {"noise": np.random.default_rng(series.seed).random()}

    def forecast_series(self, state, series):
        return np.tile(series.values[-1] * (epivane.LEVELS + state["noise"]), (series.horizon, 1))
"""


@pytest.fixture
def command(tmp_path):
    (tmp_path / "watched.py").write_text(MODEL)
    make_panel(seasonal_counts(4, 80)).to_frame().drop("target").write_csv(tmp_path / "cases.csv")

    def start(name, *options):
        arguments = [name, "cases.csv", "-m", "watched.py:Watched", "--set", f"folder={tmp_path}"]
        return subprocess.Popen(
            [sys.executable, "-m", "epivane", *arguments, *options],
            cwd=tmp_path,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    return start


def finish(process, timeout=240):
    message = process.communicate(timeout=timeout)[1]
    lines = message.splitlines(keepends=True)
    # Warnings about the forecast, and Dask's own about the worker that it lost, are expected.
    return process.returncode, "".join(line for line in lines if "warning" not in line.lower())


def processes(folder):
    return {int(path.stem) for path in folder.glob("*.pid")}


def is_running(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(
        n_workers=2, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}, **options
    ) as running:
        yield running.scheduler_address


@pytest.mark.parametrize(
    ("name", "table", "options"),
    [
        ("forecast", "quantiles.csv", []),
        ("compare", "predictions.csv", ["--origins", "6", "--charts", "none"]),
        (
            "tune",
            "trials.csv",
            ["--search", "pause=0.0..0.001", "--badgers", "3", "--iterations", "1"],
        ),
    ],
)
def test_a_cluster_that_loses_a_worker_gives_the_local_result(
    command, cluster, tmp_path, name, table, options
):
    assert finish(command(name, *options, "--jobs", "1", "--out", "here")) == (0, "")
    local = processes(tmp_path)
    (tmp_path / "doom").touch()
    if name == "tune":
        # The untuned model is tried in the command's own process, which must not die.
        (tmp_path / "doom").unlink()
    spread = command(name, *options, "--scheduler", cluster, "--out", "there")
    assert finish(spread) == (0, "")
    assert not (tmp_path / "doom").exists()
    assert processes(tmp_path) - local - {spread.pid}
    here, there = (pl.read_csv(tmp_path / folder / table) for folder in ("here", "there"))
    assert_frame_equal(here, there, check_exact=True)


def test_a_bad_scheduler_address_is_one_message(command):
    status, message = finish(command("forecast", "--scheduler", "nonsense"))
    assert status == 1
    assert message.startswith("Error: 'nonsense' is not a scheduler's address")


def test_a_killed_worker_stops_the_run_and_spares_earlier_output(command, tmp_path):
    assert finish(command("forecast", "--jobs", "1", "--out", "out")) == (0, "")
    before = (tmp_path / "out" / "report.html").read_bytes()
    (tmp_path / "doom").touch()
    status, message = finish(command("forecast", "--jobs", "2", "--out", "out", "--seed", "1"))
    assert (status, message.count("\n")) == (1, 1)
    assert "worker process was lost" in message
    assert (tmp_path / "out" / "report.html").read_bytes() == before
    assert not any(map(is_running, processes(tmp_path)))


def test_ctrl_c_leaves_no_traceback_and_no_process(command, tmp_path):
    running = command("forecast", "--jobs", "2", "--set", "pause=300")
    deadline = time.monotonic() + 120
    while len(processes(tmp_path)) < 2 and time.monotonic() < deadline:
        time.sleep(0.1)
    os.killpg(running.pid, signal.SIGINT)
    assert finish(running, timeout=60) == (130, "Interrupted.\n")
    assert not any(map(is_running, processes(tmp_path)))


def test_two_runs_into_one_folder_leave_one_whole_run(command, tmp_path):
    runs = [
        command("forecast", "--jobs", "1", "--out", "out", "-p", str(ahead)) for ahead in (2, 3)
    ]
    assert [finish(run) for run in runs] == [(0, "")] * 2
    horizons = {
        pl.read_csv(tmp_path / "out" / name)["horizon"].max()
        for name in ("forecast.csv", "quantiles.csv")
    }
    assert len(horizons) == 1
    assert f"horizon = {horizons.pop()}" in (tmp_path / "out" / "run.toml").read_text()
