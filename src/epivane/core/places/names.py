"""Names as people type them: which spellings are one name, and which only look alike."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

Names = str | Sequence[str]
"""One name, several in a list, or several in one text with commas between them."""

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
FOOTNOTES = "*†‡" + SUPERSCRIPTS
"""Marks that follow a name, a period or a number without changing it."""

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_SPACING = re.compile(r"[\s_\-–]+")
# 1-11 and 11-1 are different codes, so a gap between digits is kept.
_IDLE_GAP = re.compile(r"(?<![0-9]) | (?![0-9])")


def cleaned(text: str) -> str:
    """The same text, with single spaces, composed accents and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def plain(text: str) -> str:
    """In lower case, without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold().replace("’", "'")


@lru_cache(maxsize=2**18)
def folded(name: str) -> str:
    """Equal for spellings that differ only in case, spacing, accents or a footnote's mark."""
    return _IDLE_GAP.sub("", _SPACING.sub(" ", plain(name.rstrip(FOOTNOTES)))) or name


def split_names(names: Names | None, is_name: Callable[[str], bool]) -> list[str]:
    """Split at commas, except those inside a known name such as "Korea, South"."""
    found = []
    for text in listed(names):
        parts = text.split(",")
        while parts:
            lengths = range(min(len(parts), 6), 1, -1)
            length = next((n for n in lengths if is_name(",".join(parts[:n]))), 1)
            found.append(",".join(parts[:length]).strip())
            del parts[:length]
    return [name for name in found if name]


def by_fold(names: Iterable[str]) -> dict[str, str]:
    """Each name under its folded form; the first spelling stands."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(folded(name), name)
    return spellings


def listed(names: Names | None) -> list[str]:
    """The entries of an option that takes one or several, without splitting any at commas."""
    if names is None:
        return []
    return [str(name) for name in names] if isinstance(names, list | tuple) else [str(names)]
