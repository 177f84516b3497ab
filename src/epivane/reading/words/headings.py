"""What a heading says that its column holds. It is evidence, which the values may outweigh."""

import re
import unicodedata
from enum import Enum, auto
from functools import cache, lru_cache

from epivane.core.places.names import plain
from epivane.reading.words import lexicon as lex
from epivane.reading.words.lexicon import vocabulary
from epivane.reading.words.translations import TRANSLATIONS

_PHRASES = {
    r"organi[sz]ation ?unit|org ?unit(?: ?level)?": " orgunit ",
    r"data ?element": " dataelement ",
    r"\b(epi|iso|mmwr|year)(week|year)\b": r"\1 \2",
    r"\bweek ?of ?year\b": "week",
    r"\b(?:category|cat) ?opt(?:ion)? ?combo|^coc?$": "categoryoptioncombo ",
    r"\b(?:attribute|attr) ?opt(?:ion)? ?combo|^aoc$": "attributeoptioncombo ",
    r"\b(?:current|this) (?:week|month)\b": " thisperiod ",
    r"(^|cas(?:os)? )(?:en la|de la|na|da|en el|del|no|do|du) (?:semana|semaine|mes|mois)$": (
        r"\1 thisperiod "
    ),
    r"\b(?:year )?to date\b|\bso far\b|\brunning total\b": " cumulative ",
    r"\b(?:last|past) (?:\d+ )?(?:year|week|month|season|day)s?\b": " previous ",
    r"\b(?:ano|semana|mes) pass?ad[oa]\b|\b[lp]y$": " previous ",
    r"\b(?:(?:one|two|three|\d) )?(?:year|week|season)s? (?:before|ago)\b": " previous ",
    r"\b(?:an|annee|semaine|mois) derniere?\b": " previous ",
    r"^previous day (admission|death)s? (?=\w)": r"\1s ",
    r"\b(?:7|14|28) ?-?(?:d|days?|tage|dias|jours|giorni|hari)\b": " rolling ",
    r"\blast ?(?:7|14|28)\b": " rolling ",
    r"\btipo (?:de )?(?:dx|diagnostico)\b": "classification",
    r"\b[sn] ?- ?[1-5]$": " previous ",
    r"\big ([gm])\b": r"ig\1",
    r"\bblood (?:group|type)": "rhesus group",
    r"\bfec(?:ha)? def\b": "fecha defuncion",
    r"\b(health|reporting) units?\b": r"\1 facility",
    r"^(?:home )?address (?=district|county|state|province|region)": "residence ",
    r"^w ?/ ?e\b|^we(?= date)": "week ending",
    r"^w ?/ ?c\b": "week commencing",
    r"^case ?(?:/|or) ?contact$": "classification",
    r"^review ?state$": "record status",
    r"\bhealth condition": "underlying condition",
    r"^s ?/ ?n$|^sn$": "no",
    r"\binf(?= (?:a|b|all)\b)|\b(?:a ?\(?)?(?:2009 )?h\d+n\d+\w*": " influenza ",
    r"\ba ?\(h\d+\)|^b\W*(?:vic(?:toria)?|yam(?:agata)?)\b": " influenza ",
    r"\s#|#$|\bn[°º]": " no ",
}
_TIME_WORDS = (lex.START | lex.END | lex.MMWR | lex.ONSET | lex.OUTBREAKS | lex.NUMBERING).union(
    vocabulary("epi iso of de del the report reporting notification calendar name value"),
    *lex.TIME_PARTS.values(),
)
_COUNT_WORDS = frozenset().union(*lex.COUNTS.values())
_IDLE = lex.FILLER | lex.INCIDENT | lex.CUMULATIVE
_JOINABLE = (_COUNT_WORDS | lex.PLACES | lex.DISEASES | lex.CATEGORIES | lex.STRATA).union(
    lex.INCIDENT | lex.CUMULATIVE | lex.TESTS,
    vocabulary("name code type total count period description date rate patient id num"),
) - vocabulary("ou uf tb mn")
_PLAIN = _IDLE | _COUNT_WORDS - lex.SOME_CASES
_UNQUALIFIED = _IDLE | lex.GENERIC | _COUNT_WORDS
_LEVELS = lex.PLACES - lex.SIDES["residence"]
_BARE_PLACE = lex.PLACES.union(vocabulary("name value of de sg um no number"), *lex.SIDES.values())
_BESIDE_RATES = lex.DERIVED | _IDLE | lex.RATE_FILLER | lex.GENERIC


class Role(Enum):
    """What a column holds."""

    COUNT = auto()
    VALUE = auto()
    DERIVED = auto()
    TESTS = auto()
    WEATHER = auto()
    POPULATION = auto()
    TIME = auto()
    VERSION = auto()
    PLACE = auto()
    CATEGORY = auto()
    STRATUM = auto()
    IDENTIFIER = auto()
    STATUS = auto()
    PRIVATE = auto()
    OTHER = auto()
    UNKNOWN = auto()


@lru_cache(maxsize=2**14)
def words(header: str) -> tuple[str, ...]:
    """In lower case and apart, with those of further languages in English."""
    text, (latin, others, anywhere) = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header), _translations()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).lower()
        text = anywhere.sub(lambda found: f" {others[found[0]]} ", text)
    text = plain(text).replace("_", " ")
    if _any_phrase().search(text):
        for pattern, replacement in _PHRASES.items():
            text = re.sub(pattern, replacement, text)
    found = re.findall(r"[^\W\d_]+|\d+|%", text)
    return tuple(part for word in found for part in _apart(latin.get(word, word)))


def mentions(header: str, vocabulary: frozenset[str]) -> bool:
    return not vocabulary.isdisjoint(words(header))


def says_more_than(header: str, known: frozenset[str]) -> bool:
    """Whether it has a word that could change its meaning, as `household` does to `death`."""
    rest = (word for word in words(header) if word not in known and word not in lex.FILLER)
    return any(len(word) > 3 and word.isascii() and not is_disease_word(word) for word in rest)


def is_translated(header: str) -> bool:
    """Whether it is in a language of which only the commonest words are known."""
    latin, _, anywhere = _translations()
    said = re.findall(r"[a-z]+", plain(header))
    return any(word in latin for word in said) or bool(anywhere.search(header.lower()))


def time_part(header: str) -> str | None:
    """The finest part of a date that a name speaks of: `week_of_year` holds weeks."""
    finest_first = ("week", "day", "month", "year", "date")
    return next((part for part in finest_first if mentions(header, lex.TIME_PARTS[part])), None)


def count_kind(header: str) -> str | None:
    if not mentions(header, _COUNT_WORDS):
        return None
    return next((kind for kind, spelled in lex.COUNTS.items() if mentions(header, spelled)), None)


def is_disease_word(word: str) -> bool:
    return (
        word.removesuffix("s") in lex.DISEASES
        or word in lex.DISEASES
        or (len(word) > 7 and word.endswith(lex.DISEASE_ENDINGS))
    )


def names_disease(text: str) -> bool:
    return any(word not in lex.CATEGORIES and is_disease_word(word) for word in words(text))


@lru_cache(maxsize=2**14)
def is_measure(text: str) -> bool:
    """Whether a text says what is counted."""
    return bool(count_kind(text) or names_disease(text))


def is_plain_count(header: str) -> bool:
    """Whether a name says only what is counted: `new_cases` does, and `male_cases` says more."""
    return _PLAIN.issuperset(words(header))


def is_unqualified(header: str) -> bool:
    """Like `is_plain_count`, but it may also name a disease, or carry a footnote's letter."""
    return all(
        word in _UNQUALIFIED or (len(word) == 1 and word.isalpha()) or is_disease_word(word)
        for word in words(header)
    )


def is_code(header: str) -> bool:
    return mentions(header, lex.IDENTIFIERS)


def is_place_code(header: str) -> bool:
    is_local = is_code(header) and mentions(header, lex.PLACES)
    return (is_local or mentions(header, lex.PLACE_CODES)) and not mentions(
        header, lex.COORDINATES | lex.ELSEWHERE
    )


def place_level(header: str) -> str:
    """The same for all columns about one level: `adm_1_name` and `ADM1 code` give `adm1`."""
    said = [*words(header), ""]
    levels = [at for at, word in enumerate(said) if word in _LEVELS]
    if not levels:
        return header
    return said[levels[0]] + (said[levels[0] + 1] if said[levels[0] + 1].isdigit() else "")


@lru_cache(maxsize=2**14)
def text_role(header: str) -> Role:
    """The role of a column that holds text."""
    said = set(words(header))
    is_name = said & lex.NAMES and said & vocabulary("patient paciente first last full given case")
    is_elsewhere = said & lex.ELSEWHERE and said & lex.PLACES
    is_staff = (said & lex.STAFF and "lieu" not in said) or words(header)[-1:] == ("by",)
    is_person = is_name or (is_staff and said & (lex.PLACES | lex.CATEGORIES))
    tests = (
        (Role.VERSION, "".join(words(header)) in lex.VERSIONS),
        (Role.STRATUM, said & lex.STRATA),
        (Role.PRIVATE, said & (lex.PRIVATE | lex.REMARKS) or is_person),
        (Role.STATUS, said & (lex.CLASSIFICATIONS | lex.RESULTS) and not said & lex.PLACES),
        (Role.OTHER, said & (lex.KINDS | lex.CLASSIFICATIONS) or is_elsewhere),
        (Role.IDENTIFIER, is_code(header) or _is_numbering(header)),
        (Role.PLACE, said & lex.PLACES and not ("cases" in said and len(said) > 3)),
        (Role.CATEGORY, said & lex.CATEGORIES and not said & lex.OTHER_CONDITIONS),
        (Role.CATEGORY, "data" in said and said <= vocabulary("data name field item")),
        (Role.TIME, time_part(header)),
        (Role.OTHER, said & (lex.PERSONS | lex.OTHER_CONDITIONS | _COUNT_WORDS)),
    )
    return next((role for role, holds in tests if holds), Role.UNKNOWN)


@lru_cache(maxsize=2**14)
def number_role(header: str) -> Role:
    """The role of a column that holds numbers."""
    said, kind = set(words(header)), count_kind(header)
    is_age = said & lex.STRATA and not said & lex.GENERIC - {"n"}
    tests = (
        (Role.VERSION, "".join(words(header)) in lex.VERSIONS),
        (Role.WEATHER, said & lex.WEATHER),
        (Role.IDENTIFIER, is_code(header) or _is_numbering(header)),
        (Role.DERIVED, _is_derived(header)),
        (Role.POPULATION, said & lex.POPULATION and not said & vocabulary("density densidad %")),
        (Role.STATUS, said & lex.CLASSIFICATIONS or said & vocabulary("result resultado resul")),
        (Role.OTHER, said & vocabulary("type tipo tip flag") and not names_disease(header)),
        (Role.TESTS, said & lex.TESTS and not kind),
        (Role.COUNT, kind or names_disease(header)),
        (Role.STRATUM, is_age and not any(word.isdigit() for word in said - {"5", "10", "90"})),
        (Role.TIME, time_part(header) and said <= _TIME_WORDS),
        (Role.PLACE, said & lex.PLACES and _is_bare_place(header)),
        (Role.PRIVATE, said & lex.PRIVATE),
        (Role.VALUE, said - {"d"} and said <= lex.GENERIC | _IDLE | {"metric", "obs", "data"}),
    )
    return next((role for role, holds in tests if holds), Role.UNKNOWN)


def is_rate(header: str) -> bool:
    return mentions(header, lex.RATES | lex.SHARES)


@cache
def _translations() -> tuple[dict[str, str], dict[str, str], re.Pattern[str]]:
    terms = {t.replace("_", " "): word for word, text in TRANSLATIONS.items() for t in text.split()}
    others = {term: word for term, word in terms.items() if not term.isascii()}
    return terms, others, re.compile("|".join(sorted(others, key=len, reverse=True)))


@cache
def _any_phrase() -> re.Pattern[str]:
    return re.compile("|".join(_PHRASES))


def _apart(word: str) -> tuple[str, ...]:
    """`countryname` is two words, if both are known."""
    if len(word) > 4 and word not in _JOINABLE:
        for cut in range(3, len(word) - 1):
            if word[:cut] in _JOINABLE and word[cut:] in _JOINABLE:
                return word[:cut], word[cut:]
    return (word,)


def _is_numbering(header: str) -> bool:
    """`Case no.` numbers the cases, whereas `No. of cases` counts them."""
    said = set(words(header))
    singular = said & vocabulary("case caso patient row record registro notific line form sample")
    is_bare = said <= vocabulary("no num nr s sl stt lp") or header == "#"
    return bool(said & lex.NUMBERING or header == "#") and (
        is_bare or (bool(singular) and not said & vocabulary("of de"))
    )


def _is_derived(header: str) -> bool:
    """`Attack rate` comes from the target, whereas `vaccination rate` measures something else."""
    if not mentions(header, lex.DERIVED):
        return False
    about = {word for word in words(header) if len(word) > 1 and not word.isdigit()}
    about -= _BESIDE_RATES
    of_counts = count_kind(header) or names_disease(header) or mentions(header, lex.TESTS)
    return bool(of_counts or not about)


def _is_bare_place(header: str) -> bool:
    """`District` may hold numbered districts, whereas `District 7` holds that district's cases."""
    rest = [word for word in words(header) if word not in _BARE_PLACE]
    return not rest or (mentions(header, vocabulary("adm admin orgunit")) and rest[0].isdigit())
