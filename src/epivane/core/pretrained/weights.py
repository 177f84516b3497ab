"""The weights file: several networks, whose quantiles are averaged."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from epivane.core.errors import ModelError
from epivane.core.messages.message import Message
from epivane.core.pretrained.network import Weights

_FORMAT = "2"
_READABLE = ("1", _FORMAT)


def save_networks(networks: Sequence[Weights], path: Path) -> None:
    tensors = {
        f"{index}/{name}": np.asarray(weight, np.float16)
        for index, network in enumerate(networks)
        for name, weight in network.items()
    }
    save_file(tensors, path, metadata={"format": _FORMAT})


@cache
def load_networks(path: Path) -> list[Weights]:
    networks: dict[str, dict[str, np.ndarray]] = {}
    try:
        with safe_open(path, "numpy") as file:
            if (file.metadata() or {}).get("format") not in _READABLE:
                raise ModelError(
                    Message(
                        "weights.format",
                        "{path} does not hold pretrained weights of format {formats, or}.",
                        path=path,
                        formats=_READABLE,
                    )
                )
            for key in file.keys():  # noqa: SIM118
                index, name = key.split("/")
                networks.setdefault(index, {})[name] = file.get_tensor(key).astype(np.float32)
    except (OSError, SafetensorError) as error:
        raise ModelError(
            Message(
                "weights.unreadable",
                "Cannot read the weights in {path}: {error}",
                path=path,
                error=error,
            )
        ) from error
    return list(networks.values())
