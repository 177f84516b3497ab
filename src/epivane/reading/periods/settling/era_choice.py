"""In which calendar a column's years are counted."""

import datetime as dt
import re
from collections import Counter
from typing import cast

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.eras import ERAS, HIJRI_YEARS, OWN_MONTHS, Era, date_in, eras_of
from epivane.reading.periods.spellings import stamp
from epivane.reading.periods.stamps import Stamp
from epivane.reading.questions import PROOF, STRONG, Question
from epivane.reading.words.time_headings import event_of, part_of, says

_FAR = 20 * 365
_ETHIOPIAN_LAG = (7, 8)


def era_of(table: Table, stamps: list[Stamp], language: str | None, log: Log) -> Era:
    """`language` is that of the months' names. Data does not lie far in the future."""
    years = Counter(found.year for found in stamps if found.kind not in ("short", "serial"))
    held = {era: sum(n for year, n in years.items() if era in eras_of(year)) for era in ERAS}
    possible = [era for era in ERAS if held[era] and 2 * held[era] >= max(held.values())]
    if {"gregorian", "buddhist"} <= set(possible) and min(years) > 99:
        possible.remove("gregorian")
    if not possible:
        return "gregorian"
    question = Question(
        "era",
        Message("era.which", "{table}: in which calendar are the years?", table=table.name),
        {era: Message("era.choice", "The {era} calendar.", era=_name(era)) for era in possible},
    )
    question.favour("gregorian", STRONG)
    middle = sorted(years.elements())[years.total() // 2]
    for era in possible:
        _weigh_distance(question, era, middle)
    if language in OWN_MONTHS or language == "th":
        why = Message("era.month_names", "The months have its names.")
        question.favour("buddhist" if language == "th" else language, PROOF, why)
    if "ethiopian" in possible:
        _weigh_ethiopian(table, question, years)
    # One that nothing speaks for can still be given.
    question.choices = {
        era: label
        for era, label in question.choices.items()
        if era != "ethiopian" or question.weights.get(era, 0) > 0
    }
    question.accepts = {str(era): era for era in possible}.get
    era = cast(Era, log.decide(question))
    _announce(era, any(found.kind in ("month", "numbered") for found in stamps), log)
    return era


def refuse_hijri(table: Table) -> None:
    """For a table in which no periods were found."""

    def is_hijri(text: str) -> bool:
        return any(int(year) in HIJRI_YEARS for year in re.findall(r"(?<!\d)\d{4}", text))

    if any(part_of(column) and table.share(column, is_hijri) > 0.9 for column in table.columns):
        raise InputError(
            Message(
                "era.hijri",
                "{table} seems to be dated by the Hijri calendar, whose lunar months epivane does "
                "not convert. Export it with Gregorian dates.",
                table=table.name,
            )
        )


def _weigh_distance(question: Question, era: Era, year: int) -> None:
    if era not in eras_of(year):
        return
    ahead = (date_in(era, year, 1, 1) - dt.date.today()).days
    if ahead > _FAR or (ahead > 0 and era != "gregorian"):
        why = Message("era.future", "As {era} years they would lie in the future.", era=_name(era))
        question.doubt(era, PROOF, why)
    elif year < 100 and ahead < -2 * _FAR:
        question.doubt(era, PROOF if era == "gregorian" else STRONG)


def _weigh_ethiopian(table: Table, question: Question, years: Counter[int]) -> None:
    """Its years look Gregorian, but DHIS2 stamps each value with the true day of its entry."""
    if any(says(text, "ethiopian") for text in (*table.columns, *table.titles)):
        question.favour("ethiopian", STRONG, Message("era.heading", "A heading speaks of it."))
    for column in (column for column in table.columns[:30] if event_of(column) == "bookkeeping"):
        entered = [found.year for found in map(stamp, table.sample(column)) if found]
        lags = (min(entered) - min(years), max(entered) - max(years)) if entered else (0,)
        if all(lag in _ETHIOPIAN_LAG for lag in lags):
            why = Message("era.entered_late", "Every value was entered seven or eight years later.")
            question.favour("ethiopian", STRONG + 1, why)


def _announce(era: Era, are_months: bool, log: Log) -> None:
    if era in OWN_MONTHS and are_months:
        said = Message(
            "era.months_converted",
            "The months are of the {era} calendar. Each is shown as the Gregorian month {persian, "
            "select, true {in which it ends} other {in which it begins}}.",
            era=_name(era),
            persian=era == "persian",
        )
        log.warn("periods", said)
    elif era != "gregorian":
        said = Message(
            "era.converted", "Dates were converted from the {era} calendar.", era=_name(era)
        )
        log.say("periods", said)


def _name(era: Era) -> Message:
    return Message(
        "era.name",
        "{era, select, buddhist {Buddhist} minguo {Republic of China} nepali {Nepali (Bikram "
        "Sambat)} ethiopian {Ethiopian} persian {Persian} other {Gregorian}}",
        era=era,
    )
