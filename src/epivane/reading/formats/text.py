"""Bytes to UTF-8, and digits of any script to ASCII."""

import re
import unicodedata

from charset_normalizer import from_bytes

from epivane.core.errors import InputError, SettingError
from epivane.core.messages.message import Message
from epivane.core.places.names import SUPERSCRIPTS
from epivane.reading.log import Log

# Left to choose among all code pages, the detector takes short Western files for Chinese.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "cp1252"]
_DIRECTION_MARKS = dict.fromkeys([0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F)])
_SIGNS = str.maketrans("٫٬−", ".,-") | _DIRECTION_MARKS
_FOOTNOTES = dict.fromkeys(map(ord, SUPERSCRIPTS))


def as_utf8(name: str, data: bytes, encoding: str | None, log: Log) -> bytes:
    if encoding is not None:
        try:
            return data.decode(encoding).removeprefix("\ufeff").encode()
        except (LookupError, ValueError) as error:
            raise SettingError(
                Message(
                    "encoding.wrong",
                    "{name} cannot be read with `encoding={encoding}`: {cause}.",
                    name=name,
                    encoding=encoding,
                    cause=str(error),
                )
            ) from None
    others = Message(
        "encoding.others",
        "To name its encoding, add `encoding=cp932` for Japanese, gb18030 or cp950 for Chinese, "
        "cp949 for Korean, cp874 for Thai, cp1250 for Central European, cp1251 for Cyrillic, "
        "cp1254 for Turkish, cp1256 for Arabic, cp850 for DOS or mac_roman for an old Mac.",
    )
    text = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if text is None:
        raise InputError(
            Message(
                "file.unknown",
                "{name} is in no format that epivane reads, or is text in an unusual encoding.",
                name=name,
                advice=others,
            )
        )
    if text.encoding in ("ascii", "utf_8"):
        return data.removeprefix("\ufeff".encode())
    said = Message(
        "encoding.found",
        "{name}: decoded as {encoding}.",
        name=name,
        encoding=text.encoding,
        advice=others if text.encoding == "cp1252" else None,
    )
    log.say("file", said)
    return str(text).removeprefix("\ufeff").encode()


def with_ascii_digits(text: str) -> str:
    """๒๕๖๖, ٢٠٢٣ and ２０２３ as a program writes them. The ² of 75² is no digit."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.translate(_FOOTNOTES)).translate(_SIGNS)
    return re.sub(r"\d", lambda digit: str(int(digit[0])), text)
