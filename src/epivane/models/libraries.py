"""The libraries that a model needs, some of which are not built for every computer."""

import platform
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from epivane.core.messages.message import Message
from epivane.core.model.contract import Model
from epivane.models.members import members

_NETWORKS = ("jax", "equinox", "optax")
_UNBUILT = {
    ("darwin", "x86_64"): _NETWORKS,
    ("win32", "ARM64"): (*_NETWORKS, "prophet", "statsmodels"),
}
# By the module that defines a model or one of its bases.
_NEEDED = {
    "classical.arima": ("statsmodels",),
    "classical.prophet": ("prophet",),
    "classical.xgboost": ("xgboost",),
    "neural.models": _NETWORKS,
    "chronos": ("chronos",),
}


def lacking(model: Model) -> Message | None:
    """Why a model cannot run here, if a library that it or a member needs is not installed."""
    library = next((name for name in _needed(model) if find_spec(name) is None), None)
    if library is None:
        return None
    if library == "chronos":
        advice = Message("library.extra", 'It is an extra. In a clone: pip install ".[chronos]"')
    elif library in _UNBUILT.get((sys.platform, platform.machine()), ()):
        advice = Message("library.unbuilt", "It has no build for this kind of computer.")
    else:
        advice = Message("library.install", "Install epivane again to get it.")
    return Message(
        "library.absent",
        "{model} needs the library {library}, which is not installed.",
        model=model.name,
        library=library,
        advice=advice,
    )


def _needed(model: Model) -> Iterator[str]:
    for kind in type(model).__mro__:
        yield from _NEEDED.get(kind.__module__.removeprefix(f"{__package__}."), ())
    for member in members(model):
        yield from _needed(member)
