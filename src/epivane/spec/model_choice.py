"""Models and their settings, as people type them: `simple=arima` and `simple.order=1,1,1`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from epivane.core.messages.message import Message
from epivane.core.places.names import Names
from epivane.spec.options.declaration import by_key


class ModelChoice(NamedTuple):
    """`name` is a registered model's, or a class's in the Python `file`."""

    name: str
    label: str = ""
    file: str = ""

    def __str__(self) -> str:
        text = f"{self.file}:{self.name}" if self.file else self.name
        return f"{self.label}={text}" if self.label else text


def model_choices(text: str) -> list[ModelChoice]:
    """From a comma list of `[LABEL=]NAME` or `[LABEL=]FILE.py:CLASS`."""
    choices = []
    for entry in filter(str.strip, text.split(",")):
        label, _, name = (part.strip() for part in entry.rpartition("="))
        file, _, class_name = name.rpartition(":")
        is_code = file.endswith(".py")
        choices.append(
            ModelChoice(class_name, label, file) if is_code else ModelChoice(name, label)
        )
    return choices


def assignments(given: Names | Mapping[str, Any] | None) -> dict[str, Any]:
    """Values by `[OWNER.]SETTING`, from texts such as `arima.order=1,1,1`."""

    def refusal(text: str) -> Message:
        return Message(
            "set.empty", "{text, quoted} sets nothing. Write it like arima.order=1,1,1.", text=text
        )

    return by_key(given, refusal)
