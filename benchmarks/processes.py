"""Running one job in a fresh process, so that imports and compilation count."""

import os
import pickle
import subprocess
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

PEERS = Path(__file__).with_name("peers.py")


class Answer(NamedTuple):
    """What a job gave, with its CPU seconds after the imports and in all."""

    value: Any
    seconds: float
    seconds_with_imports: float


def run(command: list[str | Path], job: dict) -> Answer:
    """Run a program that takes the files of its job and its answer as its last arguments."""
    with tempfile.TemporaryDirectory() as folder:
        job_file, answer_file = Path(folder, "job"), Path(folder, "answer")
        job_file.write_bytes(pickle.dumps(job))
        uncached = os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false"}
        subprocess.run([*command, job_file, answer_file], check=True, env=uncached)
        return Answer(*pickle.loads(answer_file.read_bytes()))
