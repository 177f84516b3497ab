"""The ways in which a period is written. One text gives one Stamp, whatever surrounds it."""

import datetime as dt
import re
from collections.abc import Callable
from functools import cache, lru_cache

from epivane.core.places.names import FOOTNOTES, plain
from epivane.reading.formats.text import with_ascii_digits
from epivane.reading.periods.eras import eras_of
from epivane.reading.periods.stamps import Kind, Stamp, is_real, span_of
from epivane.reading.words.time_words import is_weekday, month_named, part_named, squeezed

CLOCK = (
    r"(?i)[t ,:]+(?:오전 |오후 |上午 ?|下午 ?)?(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)?"
    r" ?([ap]\.? ?m\.?)? ?((?:z|utc|gmt)? ?(?:[+-]\d\d(?::?\d\d)?)?|[a-z]{3,4})$"
)
# What databases and spreadsheets write for an empty date.
NO_DATE = re.compile(r"[\W_0]*|(9999\D.*|1899-12-3[01]|1900-01-0[01]|0?[01]/0?[01]/1900)( [0:]+)?")
EPOCH_SECONDS = r"(1\d{9})(?:\d{3})?(?:\.0)?"
_SPREADSHEET_EPOCH, _UNIX_EPOCH = dt.date(1899, 12, 30), dt.date(1970, 1, 1)
_COUNTED = ("week", "month")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_ISO_DAY = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_ORNAMENTS = (
    r"^(mon|tue|wed|thu|fri|sat|sun)(|s|r|rs|day|sday|nesday|rsday|urday)\b,? "
    r"|^(week|w/)\W?(ending|ended|e|of|beginning|commencing|starting)\b\W*(?=.*\d.*\D.*\d)"
    r"|(?<=\d) ?(г|года?|r)?\.?$|[พค]\.?ศ\.?| ?\((\D*|.*\d\D+\d.*)\)$"
)
_JAPANESE_ERAS = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925}
_JAPANESE_YEAR = r"(令和|平成|昭和|^[RH](?=\d\d?[年./]\d\d?[月週./]|\d\d?年)) ?(\d\d?|元)"
_MARKS = (
    (r"(?:中華)?民[國国] ?|第|제 ?|星期.|.曜日| .요일", ""),
    (r"(\d+) ?[年년] ?(\d+) ?[月월] ?(\d+) ?[日일号]?", r"\1-\2-\3"),
    (r"(\d+) ?[月월] ?(\d+) ?[日일号]", r"\1-\2"),
    (r"(\d+) ?[年년] ?(\d+) ?[月월][份分]?", r"\1m\2"),
    (r"(\d+) ?(?:[週周]|주차?)", r" w\1"),
    (r"(?<=\d) ?(?:年度?|년)", " "),
)
_QUALIFIERS = re.compile(r"^(epi(demiologi\w+)?|iso|mmwr|cdc|morbidity)|(epi\w*|no|n°|#)$")
_BETWEEN = re.compile(r" ?(?:/|-|–|~|〜|\b(?:to|a|al|au|bis|ate|s/?d)\b) ?")


@lru_cache(maxsize=8192)
def stamp(text: str) -> Stamp | None:
    """The period that a text names, if it is a real one."""
    if not 3 < len(text) <= 80 or not any(map(str.isdecimal, text)):
        return None
    if plain_day := _ISO_DAY.fullmatch(text):
        return found if is_real(found := _of("day", *plain_day.groups())) else None
    spelled = _in_plain_marks(text)
    if numbered := re.fullmatch(r"\D*\d\d? ?\((.*\d{4})\)", spelled):
        return _range(numbered[1])
    spelled = re.sub(_ORNAMENTS, "", re.sub(CLOCK, "", spelled) if ":" in spelled else spelled)
    if (first := re.match(r"(\D+?)(ที่|[,،])? (?=\d|\S+ \d)", spelled)) and is_weekday(first[1]):
        spelled = spelled[first.end() :]
    pieces = re.findall(r"(?:st|nd|rd|th)?(\D+)", spelled)
    if pieces and not any(len(word) < 6 or month_named(word) or _part_of(word) for word in pieces):
        return None
    return _single(spelled) or _range(spelled)


@lru_cache(maxsize=8192)
def part_number(text: str, part: str) -> int | None:
    """A year, month, week or day on its own: `2024`, `March`, `3rd week`, `SE 03`, `3月`.

    A season, `2023/24`, gives its first year. A year is as written, in whatever era.
    """
    if len(text) > 40:
        return None
    spelled = _in_plain_marks(text).partition(" (")[0].removesuffix(".0").rstrip(".")
    spelled = re.sub(r"^fy ?(?=\d\d ?[-/–])", "20", spelled)
    if part == "year" and (
        season := re.fullmatch(r"(?:fy ?)?(\d{4}) ?[-/–] ?(\d\d){1,2}", spelled)
    ):
        spelled = season[1]
    match = re.fullmatch(r"(\D*?)([0-9]{1,4})(?:st|nd|rd|th|[aeo°](?= ))?(\D*)", spelled)
    if match is None:
        return month_named(spelled) if part == "month" else None
    number, word = int(match[2]), match[1] + match[3]
    if squeezed(word) and _part_of(word) != part:
        # `01 Jan` and `1. Januar` are numbered so that they sort.
        return number if part == "month" and month_named(word) == number else None
    if part == "year":
        return number if eras_of(number) and (number > 999 or "年" in text) else None
    return number if 1 <= number <= {"month": 12, "week": 53, "day": 32}[part] else None


def _in_plain_marks(text: str) -> str:
    """In lower case, with ASCII digits, and with East Asian marks as Western ones."""
    text = with_ascii_digits(text)
    if not text.isascii() or text.startswith(("R", "H")):
        text = re.sub(_JAPANESE_YEAR, _western_year, text)
    for mark, replacement in () if text.isascii() else _MARKS:
        text = re.sub(mark, replacement, text)
    return " ".join(plain(text).strip("'").rstrip(FOOTNOTES).split())


def _western_year(era: re.Match[str]) -> str:
    return str(_JAPANESE_ERAS[era[1]] + int(era[2].replace("元", "1")))


def _part_of(word: str) -> str | None:
    return part_named(word) or part_named(_QUALIFIERS.sub("", squeezed(word)))


def _single(spelled: str) -> Stamp | None:
    for pattern, build in _spellings().items():
        found = build(*match.groups()) if (match := _compiled(pattern).fullmatch(spelled)) else None
        if found and is_real(found):
            return found
    return None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On demand, since most files get no further than the first few."""
    return re.compile(pattern, re.ASCII)


@cache
def _spellings() -> dict[str, Callable[..., Stamp | None]]:
    year, any_year, n = r"([1-9]\d{2,3})", r"([1-9]\d{3}|\d\d)", r"(\d\d?)"
    word, nth, gap = r"(\D+)", rf"{n}(?:st|nd|rd|th|er)?", r"[-/. ] ?"
    return {
        rf"{year}{gap}{n}{gap}{n}": lambda *ymd: _of("day", *ymd),
        rf"{n}{gap}{n}{gap}{any_year}": lambda *numbers: _of("slashed", *numbers),
        rf"([3-9]\d){gap}{n}{gap}{n}": lambda *ymd: _of("day", *ymd),
        rf"{year}(\d\d)(\d\d)(?:\.0)?": lambda *ymd: _of("day", *ymd),
        rf"{n}(\d\d)((?:19|20)\d\d)": lambda *numbers: _of("slashed", *numbers),
        rf"(199\d|20\d\d|[1-9]\d{{3}}(?=\d\d)|1[01]\d){n}(?:\.0)?": _numbered,
        r"([2-7]\d{4})(?:\.\d+)?": lambda days: _after(_SPREADSHEET_EPOCH, int(days)),
        EPOCH_SECONDS: lambda seconds: _after(_UNIX_EPOCH, int(seconds) // 86400),
        r"([1-9]\d{3})(?:\.0)?": lambda y: _of("year", y),
        rf"{year}[-/_ ]{n}": _month_or_week,
        r"((?:19|20)\d\d)\.(\d\d)": _month_or_week,
        rf"{n}\.((?:19|20)\d\d)": lambda number, y: _month_or_week(y, number),
        rf"{n}[-/_ ]([1-9]\d{{3}})": lambda number, y: _month_or_week(y, number),
        rf"(\d{{4}})({'|'.join(_WEEKDAYS)})w{n}": _week_from,
        r"(\d{4})[- ]?[qt]([1-4])": lambda y, q: _of("longer", y, 3 * int(q) - 2, 91),
        r"[qt]([1-4])[- /](\d{4})": lambda q, y: _of("longer", y, 3 * int(q) - 2, 91),
        r"(\d{4})(biw\d\d?|\d\db)": lambda y, b: _of("longer", y, 1, 14 if "w" in b else 61),
        r"(\d\d)-?w(\d\d)": lambda y, w: _of("week", y, w),
        r"w(\d\d?)[-/ ](\d\d)": lambda w, y: _of("week", y, w),
        rf"{word}{n}[-/]([12]\d)": lambda w, number, y: _counted(y, w, number),
        rf"{year}{word}{n}": _year_first,
        rf"{year}[-/ ,]+{nth}{word}": lambda y, number, w: _counted(y, w, number),
        rf"{word}{n}(?:[-/_ ,.]+|\D{{3,9}} ){year}": lambda w, number, y: _counted(y, w, number),
        rf"{nth}{word}{year}": lambda number, w, y: _counted(y, w, number),
        rf"{nth}{word}{any_year}": lambda d, m, y: _named("day", y, m, d),
        rf"{word}{nth}[ ,/-]+{any_year}": lambda m, d, y: _named("day", y, m, d),
        rf"(?:ngay )?{n} (?:thang|thg) {n}(?: nam|,)? {year}": lambda d, m, y: _of("day", y, m, d),
        rf"{word}{nth}": _short,
        rf"{nth}{word}": lambda number, m: _short(m, number),
        rf"{word}(\d{{4}})(\d\d)": lambda w, y, number: _counted(y, w, number),
        rf"{word}{year}": lambda m, y: _named("month", y, m),
        rf"{year}{word}": lambda y, m: _named("month", y, m),
    }


def _of(kind: Kind, *numbers: str | int) -> Stamp:
    return Stamp(kind, tuple(map(int, numbers)))


def _named(kind: Kind, year: str, name: str, *day: str) -> Stamp | None:
    month = month_named(name)
    return _of(kind, year, month, *day) if month else None


def _short(name: str, number: str) -> Stamp | None:
    return _named("short" if 1 <= int(number) <= 31 else "month", number, name)


def _numbered(year: str, number: str) -> Stamp | None:
    return _of("numbered", year, number) if len(year + number) > 4 else None


def _after(epoch: dt.date, days: int) -> Stamp:
    return Stamp("serial", (epoch + dt.timedelta(days)).timetuple()[:3])


def _month_or_week(year: str, number: str) -> Stamp:
    return _of("month" if int(number) <= 12 else "numbered", year, number)


def _week_from(year: str, weekday: str, number: str) -> Stamp:
    return _of("week", year, number)._replace(weekday=_WEEKDAYS.index(weekday))


def _counted(year: str, word: str, number: str) -> Stamp | None:
    """`2024-W03`, `tuần 3 năm 2024`, `2024M3`."""
    part = _part_of(word)
    return _of("week" if part == "week" else "month", year, number) if part in _COUNTED else None


def _year_first(year: str, word: str, number: str) -> Stamp | None:
    return _counted(year, word, number) or _named("day", year, word, number)


def _range(spelled: str) -> Stamp | None:
    """Two days, of which either may leave out what it shares with the other: `1-7 Jan 2024`."""
    spelled = re.sub(
        r"^\D+\d\d?[ :]+(?=\d{4}-\d\d-|\d\d?[/.]\d\d?[/.])|^(del?|du|from) ", "", spelled
    )
    if month_first := re.fullmatch(r"(\D+ )(\d\d?) ?[-–] ?(\d\d?,? \d{4})", spelled):
        spelled = "{0}{1} - {0}{2}".format(*month_first.groups())
    for cut in _BETWEEN.finditer(spelled):
        left, right = spelled[: cut.start()].rstrip("."), spelled[cut.end() :]
        if spans := _spans(left, right):
            # 01/02/2024 - 07/02/2024 is a week rather than five months, which settles the order.
            plausible = [numbers for numbers, days in spans.items() if days < 32]
            return Stamp("range", min(spans, key=spans.__getitem__)) if len(plausible) < 2 else None
    return None


def _spans(left: str, right: str) -> dict[tuple[int, ...], int]:
    """Each way of reading two ends, with its length in days."""
    pieces = re.compile(r"\d+|\D+")
    first, last = pieces.findall(left), pieces.findall(right)
    if len(first) < len(last):
        left += "".join(last[len(first) :])
    elif len(last) < len(first) and len(first[0]) == 4:
        right = "".join(first[: len(first) - len(last)]) + right
    start, end = _single(left), _single(right)
    if not start or not end or not {start.kind, end.kind} <= {"day", "slashed"}:
        return {}
    spans = {}
    for order in ("dmy", "mdy"):
        a, b = (
            tuple(s.numbers[order.index(x)] for x in "ymd") if s.kind == "slashed" else s.numbers
            for s in (start, end)
        )
        if a[0] == b[0] and (a[1], b[1]) == (12, 1):  # The year that was left out is another.
            a, b = ((a[0] - 1, *a[1:]), b) if len(first) < len(last) else (a, (b[0] + 1, *b[1:]))
        days = span_of(Stamp("range", (*a, *b)), order, "iso")
        if days and days[0] <= days[1]:
            spans[*a, *b] = (days[1] - days[0]).days
    return spans
