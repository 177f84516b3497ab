"""What the text of a cell says: a total, an age band, a sex, a disease."""

import re
from collections.abc import Iterable
from functools import lru_cache

from epivane.core.places.names import folded, plain
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_disease_word,
    is_measure,
    mentions,
    names_disease,
    number_role,
    words,
)
from epivane.reading.words.lexicon import vocabulary
from epivane.reading.words.translations import TRANSLATIONS

OLDEST = 999
_TOTAL_OF = re.compile(
    r"(?:sub[ -]?)?total\b\W*(.*)|(.*?)\W*\b(?:sub[ -]?)?total\W*", re.IGNORECASE
)
_TOTAL_STARTS = tuple(word[:3] for word in (*lex.TOTALS, *TRANSLATIONS["total"].split()))
_STATISTICS = (lex.CUMULATIVE - {"cum"}) | vocabulary(
    "average avg mean median promedio mediana moyenne mediane threshold umbral seuil limiar "
    "baseline expected previous completeness timeliness completude promptitude reporting %"
)
_BESIDE_STATISTICS = (_STATISTICS | lex.FILLER | lex.FACILITIES | lex.TOTALS).union(
    vocabulary("facilities sites units alert epidemic action rate years weekly monthly cases same"),
    *lex.TIME_PARTS.values(),
)
_STATISTIC = re.compile("|".join([*_STATISTICS, "last", "date"]))
_OTHER_COUNTS = (lex.TESTS | vocabulary("rainfall temperature mm referred referrals")).union(
    *(said for kind, said in lex.COUNTS.items() if kind != "cases")
)
_NOT_THE_TOTAL = lex.SERVICES | lex.TESTS | lex.CUMULATIVE
_CHANGES = vocabulary("change diff difference diferencia variation % week month")
YEAR = re.compile(r"\b(19|20)\d\d\b")
_OF_WHICH = re.compile(
    r"\W*(of wh(ich|om)|dont|d[eo]s? (l[oa]s )?(cuales|quais)|davon|di cui|в т\. ?ч|в том числе"
    r"|из них|zona (de )?(alerta|exito|seguridad|epidemi\w+)|(alert|action) (line|level)|target$)\b"
)
_AGE_UNITS = re.compile(r"\b(?:aged?s?|de|years?|yrs?|y|anos?|ans?|tahun|jahre|old)\b|[歳岁歲]")
_LIKE_AN_AGE = re.compile(r"(?:aged?|de|edad|idade)?[ _<>=≤≥]*\d{1,3}(?!\d|st|nd|rd|th)")
_MONTHS = re.compile(r"(?:months?|meses|mois|bulan)$")
_AGE_BAND = re.compile(
    r"(?:<|under|menor(?:es)?|moins|less than) ?(?P<below>\d+)"
    r"|(?:>=?|≥|over|mayor(?:es)?) ?(?P<above>\d+)"
    r"|a?(?P<low>\d+) ?(?:\+|plus|(?:and|or|&) (?:over|above|older|more)|(?:[oe] )?ma[i]?s|et plus"
    r"|(?:[-–~_ ]|a|to) ?a?(?P<high>\d+))"
)
_SEXES = {
    "female": vocabulary(
        "f female females woman women girls femenino feminino feminin femme femmes mujer mujeres "
        "w weiblich perempuan 女 女性 หญิง"
    ),
    "male": vocabulary(
        "m male males man men boys masculino masculin homme hommes hombre hombres mannlich "
        "lakilaki 男 男性 ชาย"
    ),
}
_AGED = vocabulary(
    "child children adult adults elderly adolescents ninos adultos enfants adultes criancas idosos "
    "nino adolescente joven adulto adultomayor"
)
_SUBGROUPS = vocabulary(
    "pregnant gestante gestantes embarazadas enceintes neonates newborns infants neonatos "
    "lactantes nourrissons"
)
UNDECIDED = vocabulary(
    "known unknown done tested available applicable recorded stated yet ignorado desconocido "
    "inconnu warning signos sinais"
)
_REST = vocabulary(
    "other others otro otros otras outro outros outras autre autres unspecified specified missing "
    "blank default ign unk branco sin sem no non nao not indeterminate indeterminado diverse "
    "divers intersex transgender unbekannt ignora ignorada"
)
_IN_A_REMAINDER = vocabulary("se em dato datos informacao informacion precise especificado given")
_NO_PLACES = vocabulary(
    "yes no y n true false si sim nao oui non urban urbana urbano urbain rural periurban blood "
    "serum swab stool urine sputum csf home community inpatient outpatient opd ipd icu public "
    "private local imported alive dead deceased died released isolated recovered discharged "
    "active stable critical mild moderate severe casa hospital fallecido recuperado leve moderado "
    "grave vivo activo anulado paediatric paediatrics pediatrics pediatrie pediatria emergency "
    "urgences urgencias medicine medecine medicinainterna surgery chirurgie cirugia maternity "
    "maternite maternidad maleward femaleward muerto decede vivant 是 否"
)
_OF_DISEASES = lex.SOME_CASES | vocabulary(
    "acute chronic viral bacterial disease diseases syndrome infection yellow haemorrhagic "
    "hemorrhagic watery bloody neonatal congenital enteric and with without warning signs con sin "
    "signos alarma grave like illness respiratory avian japanese west nile rift valley scrub cov "
    "pdm"
)
_CASED_ID = re.compile(
    r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?![A-Z][a-z]{3,}\d+$)[A-Za-z0-9]+"
    r"|(?=.*[a-z][A-Z].*[a-z][A-Z])[A-Za-z]{11}"
)


def totalled(label: str) -> str | None:
    """What a label such as `South Total` or `Subtotal: South` is the total of."""
    match = _TOTAL_OF.fullmatch(label)
    return match and (match[1] or match[2] or "")


def is_total(label: str) -> bool:
    """`Total general` and `District total` are, but `Total Care Clinic` is a name."""
    if (
        label.isascii()
        and "total" not in (lower := label.lower())
        and not lower.startswith(_TOTAL_STARTS)
    ):
        return False
    if (whole := totalled(label)) is not None:
        idle = lex.TOTALS | lex.PLACES | lex.FILLER | vocabulary("grand general geral")
        return set(words(whole)) <= idle
    said = words(label)
    return folded(label) in lex.TOTALS or (
        bool(said) and said[0] in lex.TOTALS and set(said[1:]) <= lex.PLACES | {"districts"}
    )


@lru_cache(maxsize=4096)
def is_statistic(label: str) -> bool:
    """`Average`, `Facilities reporting` and `of which men` stand among places, but are none."""
    if _OF_WHICH.match(plain(label)):
        return True
    if not _STATISTIC.search(plain(label)):
        return False
    said = {word for word in words(label) if not word.isdigit()}
    return bool(said & _STATISTICS) and said <= _BESIDE_STATISTICS


def counts_something_else(label: str) -> bool:
    """`Total deaths` and `Tested` stand below a table's places, but are none."""
    said = set(words(label)) - lex.FILLER - lex.INCIDENT
    return bool(said) and (_OTHER_COUNTS.issuperset(said) or (label.isascii() and said <= _CHANGES))


def year_named(label: str) -> int | None:
    """Of a row such as `Total 2023`."""
    if not (match := YEAR.search(label)):
        return None
    is_bare = (_BESIDE_STATISTICS | {match[0]}).issuperset(words(label))
    return int(match[0]) if is_bare else None


def is_total_of_groups(label: str) -> bool:
    """`All ages` and `ambos sexos` are, but `All other races` is one more part."""
    said = words(label)
    is_rest = not vocabulary("other others otros otras outros outras autres").isdisjoint(said)
    if count_kind(label) not in (None, "cases") or mentions(label, _NOT_THE_TOTAL):
        return False
    if folded(label) in vocabulary("any persons people personas pessoas personnes"):
        return True
    return is_total(label) or (bool(said) and said[0] in lex.TOTALS and not is_rest)


@lru_cache(maxsize=4096)
def age_band(label: str) -> tuple[int, int] | None:
    """The first and last age in years of `5-17`, `<5`, `65+ years` or `12-59 months`."""
    text = re.sub(r"(?<=\d)(?=y)", " ", plain(label).replace("_", " "))
    text, in_months = _MONTHS.subn(" ", text)
    if not (match := _AGE_BAND.fullmatch(" ".join(_AGE_UNITS.sub(" ", text).split()))):
        return None
    if match["below"]:
        band = 0, int(match["below"]) - 1
    else:
        band = int(match["above"] or match["low"]), int(match["high"] or OLDEST)
    if in_months:
        band = band[0] // 12, band[1] if band[1] == OLDEST else band[1] // 12
    return band if band[0] <= min(band[1], 120) and (band[1] < 200 or not match["high"]) else None


def sex_of(label: str) -> str | None:
    return next((sex for sex, spelled in _SEXES.items() if folded(label) in spelled), None)


def cases_and_deaths(labels: Iterable[str]) -> dict[str, str]:
    """Of labels that go together, those such as `C` and `Def.`, each with its word in full."""
    said = {label: " ".join(words(label)) for label in labels}
    short = {at: full for at in said for full, each in lex.PAIRED.items() if said[at] in each}
    kinds = [(short.get(at) or count_kind(at) or "").lower() for at in said]
    # Beside MD and VA, DC is a place.
    lengths = {1, *(len(said[at]) for at in short if len(said[at]) == 2)}
    has_others = any(len(text) in lengths for at, text in said.items() if at not in short)
    has_cases = "cases" in kinds or any(map(is_disease_name, said))
    if {"s", "c"} <= set(said.values()):
        short |= {at: "Suspected" for at in short if said[at] == "s"}
    return short if has_cases and kinds.count("deaths") == 1 and not has_others else {}


def is_group(label: str) -> bool:
    is_sex = len(label) > 1 and sex_of(label)
    return bool(age_band(label) or is_sex or folded(label) in _AGED or _is_subgroup(label))


def _is_subgroup(label: str) -> bool:
    said = set(words(label))
    return bool(said & _SUBGROUPS) and said <= _SUBGROUPS | _SEXES["female"]


def may_be_group(label: str) -> bool:
    """Beside ages or sexes, `60 e +` and `Not stated` are two more."""
    said = set(words(label)) - lex.AGES - lex.SEXES
    is_rest = bool(said & (UNDECIDED | _REST)) and said <= UNDECIDED | _REST | _IN_A_REMAINDER
    is_derived = number_role(re.sub(r"\d", "", label)) is Role.DERIVED
    is_aged = _LIKE_AN_AGE.match(plain(label)) and not is_derived
    return bool((is_rest and said != {"no"}) or (is_aged and not is_measure(label)))


def is_remainder(label: str) -> bool:
    """Of the groups in a column, that of those who fit no other."""
    return folded(label) in lex.MISSING or len(label) < 2 or mentions(label, UNDECIDED | _REST)


def is_no_place(label: str) -> bool:
    return folded(label) in _NO_PLACES or (len(label) > 1 and sex_of(label) is not None)


def is_disease_name(label: str) -> bool:
    """Whether it names a disease and says nothing else: `Suspected cholera`, `Hepatitis B`."""

    def is_known(word: str) -> bool:
        is_short = len(word) <= 2
        return is_short or is_disease_word(word) or word in _OF_DISEASES or bool(count_kind(word))

    return names_disease(label) and len(words(label)) <= 8 and all(map(is_known, words(label)))


def is_bare_disease(heading: str) -> bool:
    """`Malaria` is, whereas `Malaria deaths` also says what is counted."""
    return is_disease_name(heading) and not count_kind(heading)


@lru_cache(maxsize=2**18)
def identity(name: str) -> str:
    """Equal for spellings of one name. Ids such as DHIS2's differ by case alone, and stay exact."""
    return name if _CASED_ID.fullmatch(name) else folded(name.rstrip(".,;") or name)
