"""The `epivane` command. Each subcommand's file loads only when it is run."""

import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, Parameter
from platformdirs import user_cache_path

from epivane import __version__
from epivane.core.errors import EpivaneError
from epivane.core.work.memory import set_up_memory
from epivane.core.work.progress import watching

COMMANDS = {
    "app": "Open the app in your browser: drop a file, and get the bulletin.",
    "demo": "Forecast the bundled example: dengue in Taiwan, during the 2023 outbreak.",
    "forecast": "Forecast a surveillance file, and write the bulletin.",
    "compare": "Back-test models on your data and rank them.",
    "score": "Rank forecasts that were made elsewhere, such as a hub's.",
    "tidy": "Show how a file is understood.",
    "tune": "Search a model's settings.",
    "study": "Rerun one of the five papers.",
    "fetch": "Download public data.",
    "translate": "Write a file of translations to correct, or check one.",
    "models": "List the models, or one model's settings.",
}


def build() -> App:
    app = App(
        name="epivane",
        help="Calibrated forecasts of infectious disease, from the file that you have.",
        help_epilogue="Start with `epivane app` or `epivane demo`. Each command has a `--help`.",
        version=__version__,
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
        result_action="return_none",
        suppress_keyboard_interrupt=False,
    )
    for position, (name, summary) in enumerate(COMMANDS.items()):
        # The list of commands must not import them, but a command's own help is its docstring.
        chosen = name in sys.argv[1:2]
        listed = {} if chosen else {"help": summary}
        app.command(f"epivane.cli.commands.{name}:{name}", name=name, sort_key=position, **listed)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    from epivane.cli.console import ProgressBars, worded

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    _set_up_jax()
    set_up_memory()
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, _terminate)
    try:
        with watching(ProgressBars()):
            build()(arguments)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EpivaneError as error:
        _stop(f"Error: {worded(error.message)}", 1)
    except OSError as error:
        _stop(f"Error: {error}", 1)
    except MemoryError:
        _stop("Error: there is not enough memory. Try fewer locations or a shorter horizon.", 1)
    except _Terminated:
        _stop("Terminated.", 128 + signal.SIGTERM)
    except KeyboardInterrupt:
        _stop("Interrupted.", 130)


class _Terminated(KeyboardInterrupt):
    """Unwinds as Ctrl-C does, so that workers stop and drafts are cleared."""


def _terminate(*_: object) -> NoReturn:
    raise _Terminated


def _set_up_jax() -> None:
    """For this process only: the library leaves JAX's settings to its caller."""
    # One thread, as in a worker, so that sums round alike whatever --jobs is.
    os.environ.setdefault("PJRT_NPROC", "1")
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(user_cache_path("epivane") / "jax"))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.3")


def _stop(message: str, status: int) -> NoReturn:
    from epivane.cli.console import err, printable

    err.print(printable(message), style="red")
    sys.exit(status)
