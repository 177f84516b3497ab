"""What the parts share: panels from arrays, and R as an oracle."""

import datetime as dt
import hashlib
import io
import shutil
import subprocess
import tempfile
from pathlib import Path

import polars as pl

from epivane.core.arrays import Floats
from epivane.core.panel import Location, Panel, Target
from epivane.core.periods import Calendar, Period

COMMAND = "python -m benchmarks.alerts"
_CACHE = Path(tempfile.gettempdir(), "epivane-benchmarks")


def panel_of(values: Floats, period: Period = Period.WEEK) -> Panel:
    places = tuple(Location(str(row), str(row)) for row in range(len(values)))
    return Panel(Calendar(period, dt.date(2012, 1, 1)), places, (Target("cases"),), values * 1.0)


def from_r(script: str, given: pl.DataFrame | None = None, cached: bool = True) -> pl.DataFrame:
    """The data frame that a script leaves in `found`. It has `given` under that name."""
    text = "x\n0\n" if given is None else given.write_csv()
    code = f'given <- read.csv("stdin"); {script}; write.csv(found, row.names = FALSE)'
    kept = _CACHE / hashlib.sha256((code + text).encode()).hexdigest()
    if not (cached and kept.exists()):
        if not shutil.which("Rscript"):
            raise SystemExit("This part needs R: r-cran-surveillance and r-cran-epiestim.")
        done = subprocess.run(
            ["Rscript", "-e", code], input=text, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise SystemExit(done.stderr)
        _CACHE.mkdir(exist_ok=True)
        kept.write_text(done.stdout, encoding="utf-8")
    return pl.read_csv(
        io.StringIO(kept.read_text(encoding="utf-8")), null_values="NA", infer_schema_length=None
    )
