"""Errors whose message says what is wrong and what to do, so they need no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

_LISTED_IN_FULL = 40


class EpivaneError(Exception):
    """Something that the user can put right."""


class InputError(EpivaneError):
    """The data, or the part of it that was asked for, cannot be used."""


class SettingError(EpivaneError):
    """An option or a model's setting is not valid."""


class ModelError(EpivaneError):
    """A model cannot be fitted to, or forecast from, this data."""


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """A message for a name that is not among the valid ones, with the nearest of them."""
    names = {candidate.casefold(): candidate for candidate in valid}
    wanted = name.casefold()
    nearest = [key for key in names if wanted and wanted in key][:3]
    nearest += [key for key in get_close_matches(wanted, names, cutoff=0.6) if key not in nearest]
    message = f"Unknown {kind} '{name}'."
    if nearest:
        message += f" Did you mean {' or '.join(repr(names[key]) for key in nearest[:3])}?"
    if len(names) <= _LISTED_IN_FULL:
        return f"{message} Choose from: {', '.join(names.values()) or '(there are none)'}."
    if nearest:
        return message
    closest = get_close_matches(wanted, names, n=5, cutoff=0)
    return f"{message} The nearest of {len(names):,}: {', '.join(names[key] for key in closest)}."


def reason(error: BaseException) -> str:
    """One line that says why something failed, for a row in a result."""
    text = " ".join(str(error).split())[:300]
    return text if isinstance(error, EpivaneError) else f"{type(error).__name__}: {text}"
