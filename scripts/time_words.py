"""Write the reader's table of month names, and of words for year, month, week and day, from CLDR.

    python -m scripts.time_words

Loading every language through Babel takes over a second, and this table a few milliseconds.
"""

import re
from collections import Counter
from collections.abc import Iterator

from babel import Locale, localedata
from babel.core import get_cldr_version, get_global

from epivane.reading.words.time_words import PARTS, TABLE, squeezed


def languages() -> tuple[list[str], set[str]]:
    """All locales, those official in most places first, and the languages that are official."""
    official = Counter[str]()
    for spoken in get_global("territory_languages").values():
        for language, facts in spoken.items():
            if facts.get("official_status"):
                official[language.partition("_")[0]] += facts["population_percent"]
    names = sorted(localedata.locale_identifiers(), key=lambda n: (-official[n.split("_")[0]], n))
    return names, set(official)


def month_lines(names: list[str], official: set[str]) -> Iterator[str]:
    """Short forms look like much else, so only official languages have theirs."""
    seen = set()
    for name in names:
        language = name.partition("_")[0]
        widths = ("wide", "abbreviated") if language in official else ("wide",)
        for context in Locale.parse(name).months.values():
            for width in widths:
                months = tuple(squeezed(context[width][number]) for number in range(1, 13))
                are_words = all(re.fullmatch(r"\D{3,}|[^\x00-\x7f\d]{2}", m) for m in months)
                if are_words and len(set(months)) == 12 and months not in seen:
                    seen.add(months)
                    yield " ".join([language, *months])


def unit_lines(names: list[str], official: set[str]) -> Iterator[str]:
    """A word that is one unit in one language and another in a second is left out."""
    words: dict[str, set[str]] = {part: set() for part in PARTS}
    for name in (name for name in names if name.partition("_")[0] in official):
        units = Locale.parse(name)._data["unit_patterns"]
        for part, found in words.items():
            forms = units[f"duration-{part}"].get("long", {})
            spelled = (
                squeezed(forms[n].replace("{0}", "")) for n in ("one", "other") if n in forms
            )
            found.update(word for word in spelled if len(word) > 1)
    uses = Counter(word for found in words.values() for word in found)
    for part, found in words.items():
        yield " ".join([part, *sorted(word for word in found if uses[word] == 1)])


def weekday_line(names: list[str], official: set[str]) -> str:
    locales = (Locale.parse(name) for name in names if name in official)
    words = {squeezed(day) for locale in locales for day in locale.days["format"]["wide"].values()}
    return " ".join(["weekday", *sorted(word for word in words if len(word) > 3)])


def table() -> str:
    credit = f"# Written by scripts/time_words.py from CLDR {get_cldr_version()}. "
    credit += "Copyright Unicode, Inc., under the Unicode License v3 (unicode.org/license.txt)."
    known = languages()
    return "\n".join([credit, *unit_lines(*known), weekday_line(*known), *month_lines(*known), ""])


if __name__ == "__main__":
    TABLE.write_text(table(), encoding="utf-8")
