"""What can be wrong with a file of any format."""

from epivane.core.errors import InputError
from epivane.core.messages.message import Message


def damaged(name: str, kind: str) -> InputError:
    """`kind` is a format's own name, which is the same in every language."""
    return InputError(
        Message(
            "file.damaged", "{name} is a damaged or incomplete {kind} file.", name=name, kind=kind
        )
    )


def empty(name: str) -> InputError:
    return InputError(Message("file.empty", "{name} is empty.", name=name))


def without_rows(name: str) -> InputError:
    return InputError(Message("file.no_rows", "{name} has no rows of data.", name=name))
