import os
import subprocess
import sys
import time
from collections import deque

import pytest

from epivane.core.messages.message import Message
from epivane.core.work.crew import Backlog, choices
from epivane.core.work.workers import run_by_kind, run_tasks, workers

LABEL = Message("progress.backtests", "Back-testing")


def waiting(count, *took):
    return Backlog(deque(range(count)), list(took))


def test_a_worker_prefers_its_own_kind_and_then_nobodys():
    backlogs = {"lstm": waiting(3), "arima": waiting(2), "prophet": waiting(4), "done": waiting(0)}
    everyones = [{"lstm"}, {"arima", "done"}]
    assert choices(backlogs, everyones[1], everyones)[:2] == ["arima", "prophet"]


@pytest.mark.parametrize(
    ("backlog", "joins"), [(waiting(2, 5, 1), False), (waiting(9, 5, 1), True), (waiting(1), True)]
)
def test_a_worker_joins_another_only_if_that_outlasts_its_start(backlog, joins):
    assert choices({"lstm": backlog}, set(), [{"lstm"}, set()]) == ["lstm"] * joins


def test_results_keep_their_order_and_kinds_their_worker():
    def slept(seconds):
        time.sleep(seconds)
        return seconds, os.getpid()

    pauses = [0.3, 0, 0.01, 0.02]
    with workers(2):
        assert [pause for pause, _ in run_tasks(slept, pauses, LABEL)] == pauses
        first = dict(run_by_kind(slept, [0, 0], ["a", "b"], LABEL))
        again = dict(run_by_kind(slept, [0, 0], ["b", "a"], LABEL))
    assert first[0] == again[1] != first[1] == again[0]


def test_a_task_that_raises_leaves_workers_fit_for_the_next():
    with workers(2):
        with pytest.raises(ZeroDivisionError):
            list(run_tasks(lambda n: 1 / n, [1, 0, 2, 3], LABEL))
        assert list(run_tasks(abs, [-1, -2, -3], LABEL)) == [1, 2, 3]


def test_one_thread_holds_for_a_blas_that_is_loaded_later():
    code = """
from threadpoolctl import threadpool_info
from epivane.core.work.workers import one_thread
with one_thread():
    import scipy.linalg
    with one_thread():
        print({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"})
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "{1}"
