"""Where commands are timed: each in a fresh process, in a folder of their inputs."""

import compileall
import io
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Row = dict[str, Any]
_ROOT = Path(__file__).parents[2]
_STOPWATCH = Path(__file__).with_name("stopwatch.py")


class Cost(NamedTuple):
    """Seconds on the clock and of the processors, and the largest process's peak memory in GB."""

    seconds: float
    processor: float
    memory: float


@dataclass(frozen=True)
class Bench:
    """`against` is the commit that commands are set beside, and `peers` the peers' Python.

    Both sources are compiled to bytecode first, as they are when installed.
    """

    folder: Path
    against: str
    peers: Path | None

    def __post_init__(self) -> None:
        compileall.compile_dir(_ROOT / "src", quiet=1)

    def timed(self, words: Sequence[object], source: Path = _ROOT / "src") -> Cost:
        """`words` follow `python`. No compiled network is cached, and no output is left."""
        done = subprocess.run(
            [sys.executable, "-S", _STOPWATCH, sys.executable, *map(str, words)],
            cwd=self.folder,
            env=os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false", "PYTHONPATH": str(source)},
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise SystemExit(f"This failed: python {' '.join(map(str, words))}\n{done.stderr}")
        shutil.rmtree(self.folder / "epivane-out", ignore_errors=True)
        return Cost(*map(float, done.stdout.split()))

    def beside_earlier(self, work: str, words: Sequence[object], runs: int = 1) -> Row:
        """Medians. The two take turns, so that a busy moment slows both."""
        pairs = [(self.timed(words), self.timed(words, self._earlier)) for _ in range(runs)]
        now, then = (
            Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*pairs, strict=True)
        )
        return {
            "Work": work,
            "Time": now.seconds,
            "Memory": now.memory,
            "Earlier time": then.seconds,
            "Earlier memory": then.memory,
            "Speed-up": then.seconds / now.seconds,
        }

    @cached_property
    def _earlier(self) -> Path:
        """The earlier commit's source, with today's bundle of Vega."""
        archive = subprocess.check_output(["git", "archive", self.against, "src"], cwd=_ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(self.folder / "earlier", filter="data")
        source = self.folder / "earlier" / "src"
        shutil.copy(_ROOT / "src/epivane/outputs/vega.bundle.js", source / "epivane" / "outputs")
        compileall.compile_dir(source, quiet=1)
        return source


def command(*arguments: object) -> list[object]:
    return ["-m", "epivane", *arguments]


def library(call: str) -> list[object]:
    return ["-c", f"import epivane; epivane.{call}"]
