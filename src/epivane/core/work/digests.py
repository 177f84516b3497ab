"""Digests, which tell whether two pieces of work had the same inputs."""

from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from epivane.core.panel import Panel


def fingerprint(panel: Panel) -> str:
    """A digest of the data as understood, whatever layout its file had.

    Run files and tuning journals store it, so its value must never change.
    """
    found = sha256(
        repr((panel.calendar.period.value, str(panel.calendar.start), panel.keys)).encode()
    )
    for values in (panel.values, *panel.covariates.values()):
        found.update(np.ascontiguousarray(values, "<f8").data)
    return f"sha256:{found.hexdigest()}"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def digest(value: object) -> str:
    """Of plain data, dataclasses and arrays. A new field changes it, so it names only caches."""
    encoded = msgspec.msgpack.encode(value, enc_hook=_plain, order="deterministic")
    return sha256(encoded).hexdigest()[:32]


def _plain(value: Any) -> object:
    if hasattr(value, "tobytes"):
        return value.shape, value.dtype.str, value.tobytes()
    return repr(value)
