"""Errors whose message says what is wrong and what to do, so they need no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

from epivane.core.messages.message import Message, as_message

_LISTED_IN_FULL = 40


class EpivaneError(Exception):
    """Something that the user can put right. `message` has its code and its parameters.

    Plain text is for a user's own model to raise.

    Example:
        try:
            epivane.read("cases.csv", locations="Tainan Cty")
        except epivane.EpivaneError as error:
            print(error.message.code, error)
    """

    def __init__(self, message: Message | str, /, *details: object) -> None:
        super().__init__(message, *details)
        self.message = as_message(message)

    def __str__(self) -> str:
        return str(self.message)


class InputError(EpivaneError):
    """The data, or the part of it that was asked for, cannot be used."""


class SettingError(EpivaneError):
    """An option or a model's setting is not valid."""


class ModelError(EpivaneError):
    """A model cannot be fitted to, or forecast from, this data."""


def suggestions(name: str, valid: Iterable[str]) -> Message:
    """Advice on a name that is not among the valid ones: the nearest, and all if they are few."""
    names = {candidate.casefold(): candidate for candidate in valid}
    wanted = name.casefold()
    keys = [key for key in names if wanted and wanted in key][:3]
    keys += [key for key in get_close_matches(wanted, names, cutoff=0.6) if key not in keys]
    if not names:
        return Message("names.none", "There are none to choose from.")
    choices = None
    if len(names) <= _LISTED_IN_FULL:
        choices = Message("names.all", "Choose from: {names}.", names=", ".join(names.values()))
    if keys:
        nearest = [f"'{names[key]}'" for key in keys[:3]]
        return Message("names.near", "Did you mean {names, or}?", names=nearest, advice=choices)
    return choices or Message(
        "names.nearest",
        "The nearest of {count}: {names}.",
        count=len(names),
        names=[names[key] for key in get_close_matches(wanted, names, n=5, cutoff=0)],
    )


def reason(error: BaseException) -> Message:
    """Why something failed. Another library's error is cut to one line."""
    if isinstance(error, EpivaneError):
        return error.message
    return as_message(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")
