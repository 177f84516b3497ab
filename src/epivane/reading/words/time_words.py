"""The names of months, and the words for year, month, week and day, in any language."""

import re
from collections import Counter
from functools import cache, lru_cache
from pathlib import Path

from epivane.core.places.names import plain

PARTS = ("week", "day", "month", "year")
TABLE = Path(__file__).with_suffix(".txt")

_ENGLISH = "january february march april may june july august september october november december"
# CLDR's short forms are one for each month, but people cut these anywhere after three letters.
_COMMON = (
    _ENGLISH,
    "enero febrero marzo abril mayo junio julio agosto septiembre|setiembre octubre noviembre "
    "diciembre",
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro",
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre",
    "januar februar marz|maerz|mrz april mai juni juli august september oktober november dezember",
    "januari februari|pebruari maret april mei juni juli agustus|agt|ags september oktober "
    "november|nopember desember",
)
# Babel carries only the Gregorian calendar's months.
OTHER_CALENDARS = {
    "nepali": "baisakh|baishakh|बैशाख|वैशाख jestha|jeth|जेठ|जेष्ठ ashadh|asar|ashar|asadh|असार|आषाढ "
    "shrawan|saun|sawan|साउन|श्रावण bhadra|bhadau|भदौ|भाद्र ashwin|asoj|ashoj|असोज|आश्विन "
    "kartik|कात्तिक|कार्तिक mangsir|mangshir|मंसिर|मङ्सिर poush|paush|push|पुस|पौष magh|माघ "
    "falgun|phalgun|fagun|फागुन|फाल्गुन chaitra|chait|चैत|चैत्र",
    "ethiopian": "meskerem|መስከረም tikimt|tikemet|tekemt|ጥቅምት hidar|hedar|ኅዳር|ህዳር|ሕዳር "
    "tahsas|tahesas|ታኅሣሥ|ታህሳስ tir|ጥር yekatit|የካቲት megabit|መጋቢት miazia|miyazya|ሚያዝያ|ሚያዚያ "
    "ginbot|genbot|ግንቦት sene|ሰኔ hamle|ሐምሌ|ሀምሌ nehase|nehasse|pagume|pagumen|ነሐሴ|ነሀሴ|ጳጉሜ",
    "persian": "farvardin|hamal|فروردین|حمل ordibehesht|sawr|اردیبهشت|ثور khordad|jawza|خرداد|جوزا "
    "tir|saratan|تیر|سرطان mordad|asad|مرداد|اسد shahrivar|sunbula|شهریور|سنبله "
    "mehr|mizan|مهر|میزان aban|aqrab|آبان|عقرب azar|qaws|آذر|قوس dey|jadi|دی|جدی "
    "bahman|dalw|بهمن|دلو esfand|hut|اسفند|حوت",
}
_MARKS = {
    "week": "w wk s se sem kw ew vk vko uke uge sett mingguke สัปดาห์ที่ 週 周 주차",
    "month": "m mon mth thg 月 월",
    "year": "yr г พศ คศ 年 년 年度",
    "day": "日 일",
}
_IDLE = re.compile(r"^(?:de|del|of|d')\b| (?:de|del|of)\W*$|[\s.,/_'’()\-–\u200c]")
_ARABIC_ARTICLE = "ال"
_WORD = re.compile(r"\D{2,}")


@lru_cache(maxsize=4096)
def squeezed(word: str) -> str:
    """As the tables hold it: plain, with no spaces, stops or prepositions."""
    return _IDLE.sub("", plain(word).strip(" ,"))


def month_named(word: str) -> int | None:
    """Where languages disagree, as over `listopad`, the more widely used one stands."""
    meanings = _months().get(squeezed(word))
    return next(iter(meanings.values())) if meanings else None


def part_named(word: str) -> str | None:
    """Which of `PARTS` a word or its abbreviation stands for."""
    word = squeezed(word)
    return _parts().get(word) or _parts().get(word.removeprefix(_ARABIC_ARTICLE))


def is_weekday(word: str) -> bool:
    return squeezed(word) in _lines()[len(PARTS)] and not month_named(word) and not part_named(word)


def in_one_language(texts: list[str]) -> tuple[list[str], str | None]:
    """The language that has most of the month names, and the texts with those put into English."""
    words = set(_WORD.findall("0".join(texts)))
    meanings = {word: found for word in words if (found := _months().get(squeezed(word)))}
    if not meanings:
        return texts, None
    uses = Counter(language for found in meanings.values() for language in found)
    language = max(uses, key=uses.__getitem__)
    english = {
        word: f" {_ENGLISH.split()[found[language] - 1]} "
        for word, found in meanings.items()
        if language in found and found[language] != month_named(word)
    }
    if english:
        texts = [_WORD.sub(lambda word: english.get(word[0], word[0]), text) for text in texts]
    return texts, language


@cache
def _lines() -> list[list[str]]:
    return [line.split() for line in TABLE.read_text(encoding="utf-8").splitlines()[1:]]


@cache
def _months() -> dict[str, dict[str, int]]:
    """For each name, its month in each language that has it."""
    names: dict[str, dict[str, int]] = {}
    for language, line in zip(("en", "es", "pt", "fr", "de", "id"), _COMMON, strict=True):
        for number, spellings in enumerate(line.split(), 1):
            for cut in (name[:n] for name in spellings.split("|") for n in (3, 4, 5, None)):
                names.setdefault(cut, {})[language] = number
    del names["jui"]  # It could be juin or juillet.
    for calendar, line in OTHER_CALENDARS.items():
        for number, spellings in enumerate(plain(line).split(), 1):
            for name in spellings.split("|"):
                names.setdefault(name, {})[calendar] = number
    for language, *months in _lines()[len(PARTS) + 1 :]:
        for number, name in enumerate(months, 1):
            names.setdefault(name, {}).setdefault(language, number)
    return names


@cache
def _parts() -> dict[str, str]:
    words = {word: part for part, *found in _lines()[: len(PARTS)] for word in found}
    return words | {word: part for part, marks in _MARKS.items() for word in plain(marks).split()}
