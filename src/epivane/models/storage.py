"""A fitted model as one safetensors file: its arrays, and a JSON tree that says where they go."""

import datetime as dt
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from epivane import __version__
from epivane.core.errors import EpivaneError, InputError, ModelError
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted
from epivane.core.periods import Period
from epivane.core.work.drafts import replacing
from epivane.models import registry
from epivane.models.migrations import from_first_file

FORMAT = 2
# The tree is stored as an array of bytes, since safetensors limits the size of its header.
MANIFEST = "epivane"

_Arrays = dict[str, NDArray[Any]]


def save(fitted: Fitted, path: Path) -> None:
    """Write one file. If that fails, an earlier file is kept."""
    content = to_bytes(fitted)
    try:
        with replacing(path) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise EpivaneError(
            Message(
                "saved.unwritable", "Cannot write {path}: {why}.", path=path, why=error.strerror
            )
        ) from error


def load(path: Path) -> Fitted:
    """Read what `save` wrote, in this release or an earlier one."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(
            Message("saved.unreadable", "Cannot read {path}: {why}.", path=path, why=error.strerror)
        ) from error
    return from_bytes(content, str(path))


def to_bytes(fitted: Fitted) -> bytes:
    arrays: _Arrays = {}
    manifest = {"format": FORMAT, "version": __version__, "tree": _encode(fitted, arrays)}
    arrays[MANIFEST] = np.frombuffer(json.dumps(manifest).encode(), np.uint8)
    return safetensors.numpy.save(arrays)


def from_bytes(content: bytes, name: str) -> Fitted:
    """Nothing in the file is run or imported: it can name only a registered model."""
    try:
        arrays = safetensors.numpy.load(content)
        manifest = json.loads(arrays[MANIFEST].tobytes())
        if manifest["format"] not in (1, FORMAT):
            raise InputError(
                Message(
                    "saved.format",
                    "{name} was saved by epivane {theirs} in format {found, plain}, and epivane "
                    "{ours} reads format {known, plain}. Fit the model again.",
                    name=name,
                    theirs=manifest["version"],
                    found=manifest["format"],
                    ours=__version__,
                    known=FORMAT,
                )
            )
        fitted = _decode_fitted(manifest["tree"]["fitted"], arrays)
        return fitted if manifest["format"] == FORMAT else from_first_file(fitted)
    except (SafetensorError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            Message(
                "saved.damaged",
                "{name} is not a model saved by epivane, or it is damaged.",
                name=name,
            )
        ) from error


def _encode(value: Any, arrays: _Arrays) -> Any:
    """Plain values and lists stand for themselves; anything else is `{kind: content}`."""
    match value:
        case np.generic() if value.dtype.kind in "biuf":
            return value.item()
        case None | bool() | int() | float() | str():
            return value
        case Message():
            return str(value)
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"dict": [_encode(list(pair), arrays) for pair in value.items()]}
        case np.ndarray() if value.dtype.kind in "biuf":
            key = str(len(arrays))
            arrays[key] = np.asarray(value, order="C")
            return {"array": key}
        case Fitted():
            return {"fitted": _encode_fitted(value, arrays)}
    raise ModelError(
        Message(
            "saved.bad_state",
            "A {kind} in a model's state cannot be saved. Keep what it learned as NumPy "
            "arrays of numbers, numbers, text, and lists and dicts of those.",
            kind=type(value).__name__,
        )
    )


def _encode_fitted(fitted: Fitted, arrays: _Arrays) -> dict[str, Any]:
    if fitted.model.name not in registry.names():
        raise ModelError(
            Message(
                "saved.unregistered",
                "{model} could not be loaded again. Decorate its class with "
                "@epivane.register before saving it.",
                model=fitted.model.name,
            )
        )
    return {
        "model": registry.spec(fitted.model),
        "state": _encode(fitted.state, arrays),
        "series": fitted.series,
        "period": fitted.period.value,
        "origin": fitted.origin.isoformat(),
        "horizon": int(fitted.horizon),
        "seed": int(fitted.seed),
        "error_sizes": _encode(fitted.error_sizes, arrays),
        "factors": fitted.factors,
    }


def _decode(node: Any, arrays: _Arrays) -> Any:
    match node:
        case list():
            return [_decode(item, arrays) for item in node]
        case {"tuple": items}:
            return tuple(_decode(items, arrays))
        case {"dict": pairs}:
            return dict(_decode(pairs, arrays))
        case {"array": key}:
            return arrays[key]
        case {"fitted": fields}:
            return _decode_fitted(fields, arrays)
    return node


def _decode_fitted(fields: dict[str, Any], arrays: _Arrays) -> Fitted:
    return Fitted(
        model=registry.create(fields["model"]),
        state=_decode(fields["state"], arrays),
        series=tuple((location, target) for location, target in fields["series"]),
        period=Period(fields["period"]),
        origin=dt.date.fromisoformat(fields["origin"]),
        horizon=int(fields["horizon"]),
        seed=int(fields["seed"]),
        error_sizes=_decode(fields["error_sizes"], arrays),
        factors={name: float(by) for name, by in fields.get("factors", {}).items()},
    )
