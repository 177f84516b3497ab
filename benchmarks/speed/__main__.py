"""`python -m benchmarks.speed --peers PYTHON`, on a quiet Linux or macOS machine."""

import tempfile
from pathlib import Path

import cyclopts

from benchmarks.speed import commands, rivals


def main(*, peers: Path | None = None, only: str = "small,large,parallel,forecast,rolling") -> None:
    """Time the command line and the library.

    Args:
        peers: A Python that has statsforecast, mlforecast, xgboost, neuralforecast and
            chronos-forecasting. Without it, `forecast` and `rolling` are left out.
        only: The parts to run.
    """
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "small": commands.small(Path(folder)),
            "large": commands.large(Path(folder)),
            "parallel": commands.parallel(Path(folder)),
            "forecast": rivals.default_forecast(peers) if peers else [],
            "rolling": rivals.rolling_comparison(peers) if peers else [],
        }
        for name in only.split(","):
            for line in parts[name]:
                print(line, flush=True)


if __name__ == "__main__":
    cyclopts.run(main)
