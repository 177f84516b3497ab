"""`python -m benchmarks.speed --peers PYTHON`, on a quiet Linux or macOS machine."""

import tempfile
from pathlib import Path

import cyclopts

from benchmarks.figures import report
from benchmarks.speed import app, commands, rivals
from benchmarks.speed.bench import Bench

_FIRST_RELEASE = "18aba9d"
_TARGETS = {
    "commands": commands.beside_the_release,
    "large": commands.many_series,
    "national": commands.national,
    "app": app.line_list_to_bulletin,
    "peers": rivals.default_forecast,
    "smoothing": rivals.smoothing,
    "workers": commands.comparing,
}
_OTHERS = {"features": commands.features, "rolling": rivals.rolling, "tuning": commands.tuning}
_NEED_PEERS = ("peers", "smoothing", "rolling")
# By a word in the column's heading.
_FORMATS = {
    "speed-up": "{:,.2f}×",
    "time": "{:.3g} s",
    "worker": "{:.3g} s",
    "memory": "{:.2f} GB",
    "log wis": "{:.3f}",
    "wis": "{:.1f}",
}


def main(
    *,
    peers: Path | None = None,
    against: str = _FIRST_RELEASE,
    only: str = ",".join(_TARGETS),
    save: bool = True,
) -> None:
    """Time the command line, the app and the library, and save a table for each part.

    Args:
        peers: A Python that has statsforecast and chronos-forecasting, and for `rolling` also
            mlforecast, xgboost and neuralforecast. Without it, the parts that need it are left out.
        against: The commit to set the commands beside; by default the first release.
        only: The parts to run. Besides the targets, there are features, rolling and tuning.
        save: Whether the tables replace those of the docs.
    """
    parts = _TARGETS | _OTHERS
    if unknown := set(only.split(",")) - parts.keys():
        raise SystemExit(f"There is no part {unknown.pop()}. Choose from {', '.join(parts)}.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), against, peers)
        for name in only.split(","):
            if name in _NEED_PEERS and peers is None:
                print(f"\nThe part {name} is left out: it needs --peers.")
                continue
            rows, typed = list(parts[name](bench)), "python -m benchmarks.speed"
            typed += " --peers PYTHON" * (name in _NEED_PEERS) + f" --only {name}" * (
                name in _OTHERS
            )
            is_saved = save and against == _FIRST_RELEASE
            report(f"speed-{name}", rows, _formats(rows[0]), command=typed, save=is_saved)


def _formats(row: dict) -> dict[str, str]:
    """The first word that a heading has decides."""
    pairs = reversed(_FORMATS.items())
    return {heading: shown for word, shown in pairs for heading in row if word in heading.lower()}


if __name__ == "__main__":
    cyclopts.run(main)
