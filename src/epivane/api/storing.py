"""Keeping a fitted model for later."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from epivane.core.errors import EpivaneError
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted
from epivane.models import storage
from epivane.outputs.folder.manifest import Manifest
from epivane.spec.options.declaration import FilePath


def save(fitted: Fitted, path: FilePath) -> None:
    """Write a fitted model to one safetensors file. It replaces only another saved model.

    Example:
        epivane.save(epivane.forecast("cases.csv", model="linear").fitted, "linear.safetensors")
    """
    if not isinstance(fitted, Fitted):
        raise EpivaneError(
            Message(
                "save.unfitted", "Only a fitted model can be saved: use model.fit(panel, horizon)."
            )
        )
    check_model_file(Path(path))
    storage.save(fitted, Path(path))


def load(path: FilePath) -> Fitted:
    """Read a saved model, ready to `forecast`, `update` or `explain`. No code in it is run.

    Example:
        epivane.save(epivane.forecast("cases.csv", model="linear").fitted, "linear.safetensors")
        epivane.forecast("cases.csv", model=epivane.load("linear.safetensors"))
    """
    return storage.load(Path(path))


def check_model_file(path: Path) -> None:
    if path.name in Manifest.read(path.parent).files:
        raise EpivaneError(
            Message(
                "save.kept",
                "{path} belongs to the run in its folder. Choose another name.",
                path=path,
            )
        )
    if path.exists() and path.stat().st_size and not _is_saved_model(path):
        raise EpivaneError(
            Message(
                "save.foreign",
                "{path} is not a saved model, so it will not be overwritten. Choose another name.",
                path=path,
            )
        )


def _is_saved_model(path: Path) -> bool:
    try:
        with safe_open(path, "np") as file:
            return storage.MANIFEST in file.keys()  # noqa: SIM118
    except (OSError, SafetensorError, UnicodeError):
        return False
