"""Run epivane from a clone with nothing but Python: `python run.py demo`, `python run.py test`.

The first run installs everything into `.venv`. `test` runs the checks; any other arguments go to
the `epivane` command; with none, as after a double-click, the app opens.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = [
    ["ruff", "check", "."],
    ["ruff", "format", "--check", "."],
    ["mypy"],
    ["lint-imports"],
    ["pytest", "--numprocesses", "auto", "--maxprocesses", "4", "--dist", "worksteal"],
]


def run(program, *arguments, folder=None):
    status = subprocess.call([PROGRAMS / program, *arguments], cwd=folder)
    if status:
        sys.exit(status)


def install(extras):
    """Install the project, unless this version of its requirements is there already."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamps = [ENVIRONMENT / f"installed{each}" for each in (extras, "[dev]")]
    if any(stamp.exists() and stamp.read_text() == wanted for stamp in stamps):
        return
    print(f"Installing epivane into {ENVIRONMENT}; this takes a minute or two.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = ["pip", "install", "--quiet", "--no-compile", "--editable", f".{extras}"]
    run("python", "-m", *pip, folder=ROOT)
    # Some systems forbid compiling on import, and pip would use one core and leave the project out.
    compiling = ["compileall", "-qq", "-j0", "-x", r"site-packages.*\Wtests\W", "src", ENVIRONMENT]
    subprocess.call([PROGRAMS / "python", "-m", *compiling], cwd=ROOT)
    stamps[0].write_text(wanted)


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("epivane needs Python 3.11 or later.")
    if arguments[:1] != ["test"]:
        install("")
        run("python", "-m", "epivane", *(arguments or ["app"]))
        return
    install("[dev]")
    for check in CHECKS[:-1]:
        run(*check, folder=ROOT)
    run(*CHECKS[-1], *arguments[1:], folder=ROOT)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except SystemExit as stop:
        # The window of a double-click would close before its message could be read.
        if stop.code and not sys.argv[1:] and sys.stdin and sys.stdin.isatty():
            input(f"{stop.code if isinstance(stop.code, str) else ''}\nPress Enter to close.")
        raise
