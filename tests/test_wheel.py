"""The wheel holds all that the demo needs, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder


def test_the_demo_runs_from_the_wheel_in_an_ascii_locale(tmp_path):
    (wheel,) = WheelBuilder(str(Path(__file__).parents[1])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    with zipfile.ZipFile(wheel) as archive:
        assert {name.split("/")[0].split("-")[0] for name in archive.namelist()} == {"epivane"}
        archive.extractall(tmp_path / "site")
    plain = {
        "PYTHONPATH": str(tmp_path / "site"),
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }
    subprocess.run(
        [sys.executable, "-m", "epivane", "demo", "--out", "out"],
        cwd=tmp_path,
        env=os.environ | plain,
        check=True,
    )
    assert "Tainan City" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert (
        str(tmp_path / "site").replace("\\", "\\\\") in (tmp_path / "out" / "run.toml").read_text()
    )
