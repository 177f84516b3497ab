"""Sentences about one series' forecast, and all that is said of a series under its chart."""

from epivane.core.messages.message import Message, ReaderMessage
from epivane.outputs.bulletin.parts import sentences
from epivane.outputs.bulletin.scope import Row, Scope
from epivane.outputs.bulletin.words import periods
from epivane.outputs.bulletin.words.amounts import chance_in_words, counted, spread
from epivane.outputs.kit.report import Fact
from epivane.outputs.kit.text import Text, paragraph
from epivane.surveillance.growth import FEWEST_CASES
from epivane.surveillance.status import ALERT, WATCH
from epivane.surveillance.trend import TOO_FEW

# A forecast that moves by less than this share is not said to rise or to fall.
_CHANGE = 0.1

GROWTH, PEAK = ReaderMessage("fact.growth", "Growth"), ReaderMessage("fact.peak", "Peak")
FORECAST = ReaderMessage("fact.forecast", "Forecast")
FACT_LABELS = (
    ReaderMessage("fact.reports", "Reports"),
    ReaderMessage("fact.year", "This year"),
    GROWTH,
    FORECAST,
    PEAK,
)


def facts(scope: Scope, row: Row) -> list[Fact]:
    """One for each of `FACT_LABELS`; its value is empty if there is nothing to say."""
    values = (
        paragraph(sentences.reports(scope, row), sentences.risk(scope, row)),
        sentences.year(scope, row),
        sentences.growth(scope, row),
        paragraph(course(scope, row), total(scope, row), _stand_in(scope, row)),
        peak(scope, row) if row["status"] in (ALERT, WATCH) else "",
    )
    return list(map(Fact, FACT_LABELS, values))


def course(scope: Scope, row: Row) -> Text:
    """Where the central forecast goes, with its high point if that comes before its end."""
    now, high, end = row["level_now"], row["level_high"], row["level_end"]
    if end is None:
        return ""
    last = scope.calendar.date(scope.panel.n_periods + scope.bulletin.forecast.horizon - 1)
    ending = {"end": _level(scope, row, "level_end"), "when": periods.when(scope.calendar, last)}
    is_count = scope.diseases[row["target"]].measure != "rate"
    if now is None or row["doubted"] or (is_count and max(now, high) < FEWEST_CASES):
        return ReaderMessage("course.plain", "The forecast is {end} {when}.", **ending)
    if high > now * (1 + _CHANGE) and end < high * (1 - _CHANGE):
        return ReaderMessage(
            "course.peaks",
            "The forecast rises to {high} {then}, and falls to {end} {when}.",
            high=_level(scope, row, "level_high"),
            then=periods.when(scope.calendar, row["high_date"]),
            **ending,
        )
    return ReaderMessage(
        "course.ends",
        "{way, select, up {The forecast rises to {end} {when}.} "
        "down {The forecast falls to {end} {when}.} "
        "other {The forecast changes little, at {end} {when}.}}",
        way="up" if end > now * (1 + _CHANGE) else "down" if end < now * (1 - _CHANGE) else "level",
        **ending,
    )


def total(scope: Scope, row: Row) -> Text:
    if row["total"] is None:
        return ""
    measure = scope.diseases[row["target"]].measure
    return ReaderMessage(
        "total.expected",
        "{measure, select, rate {On average} other {In all}}, expect {amount} {ahead} ({spread}).",
        measure=measure,
        amount=counted(scope.figure(row, "total"), measure),
        ahead=scope.ahead,
        spread=spread(scope.figure(row, "total_lower"), scope.figure(row, "total_upper")),
    )


def peak(scope: Scope, row: Row) -> Text:
    if row["trend"] in (None, TOO_FEW) or row["peak_passed"] is None:
        return ""
    if row["peak_passed"] > 0.5:
        return ReaderMessage(
            "peak.passed",
            "The chance of passing the recent high of {high} {ahead} is {chance}.",
            high=_level(scope, row, "peak_size"),
            ahead=scope.ahead,
            chance=chance_in_words(round(1 - row["peak_passed"], 2)),
        )
    size = ReaderMessage(
        "peak.size",
        "By the forecast's end, the peak should have reached {size} ({spread}).",
        size=_level(scope, row, "peak_size"),
        spread=spread(scope.figure(row, "peak_lower_95"), scope.figure(row, "peak_upper_95")),
    )
    if row["peak_beyond"] >= row["peak_probability"]:
        timing = ReaderMessage(
            "peak.beyond",
            "The chance that the peak comes at the forecast's end or later is {chance}.",
            chance=chance_in_words(round(row["peak_beyond"], 2)),
        )
    else:
        timing = ReaderMessage(
            "peak.ahead",
            "The peak is likeliest {when}, with a chance of {chance}.",
            when=periods.when(scope.calendar, row["peak_date"]),
            chance=chance_in_words(round(row["peak_probability"], 2)),
        )
    return paragraph(size, timing)


def _level(scope: Scope, row: Row, name: str) -> Message:
    return ReaderMessage(
        "course.level",
        "{period, select, day {a 7-day average of {value}} other {{value}}}",
        period=scope.period,
        value=scope.figure(row, name),
    )


def _stand_in(scope: Scope, row: Row) -> Text:
    if row["total"] is None or row["series"] not in scope.bulletin.forecast.failures:
        return ""
    return ReaderMessage(
        "course.stand_in", "The model failed, so a forecast of no change stands in."
    )
