"""Sentences about one series. Each is chosen by the numbers that it prints, so none belies them."""

from typing import Any

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin.scope import Row, Scope
from epivane.outputs.bulletin.tables import to_date_heading
from epivane.outputs.bulletin.words import labels, periods
from epivane.outputs.bulletin.words.amounts import chance_in_words, counted, fine_share, spread
from epivane.outputs.kit.text import Text, paragraph
from epivane.surveillance.growth import STEPS
from epivane.surveillance.status import ALERT, NOT_OVER, SILENT, UNDER_WAY, UNUSUAL_RISE
from epivane.surveillance.thresholds import spanning
from epivane.surveillance.trend import TOO_FEW


def reports(scope: Scope, row: Row) -> Text:
    """The latest report. One that is not yet complete is not set against the one before."""
    if row["observed"] is None:
        if row["last_report"] is None:
            return ReaderMessage("reports.never", "Nothing has been reported.")
        last = periods.dated(scope.calendar, row["last_report"])
        return ReaderMessage("reports.silent", "There has been no report since {last}.", last=last)
    measure = scope.diseases[row["target"]].measure
    said: dict[str, Any] = {
        "amount": counted(scope.figure(row, "observed"), measure),
        "when": periods.when(scope.calendar, row["last_report"]),
    }
    if is_catch_up(row):
        return ReaderMessage(
            "reports.catch_up",
            "{amount} reported {when}, with a backlog from a gap in the reports. Without it, the "
            "estimate is {estimate}.",
            estimate=scope.figure(row, "estimate"),
            **said,
        )
    if row["estimate"] is not None and row["estimate_lower"] is None:
        return ReaderMessage(
            "reports.lacking",
            "{amount} reported so far {when}. With the places that have not reported, the "
            "estimate is {estimate}.",
            estimate=scope.figure(row, "estimate"),
            **said,
        )
    if row["estimate"] is not None:
        return ReaderMessage(
            "reports.estimated",
            "{amount} reported so far {when}. With the {is_lower, select, true {corrections} other "
            "{reports}} still to come, the estimate is {estimate} ({spread}).",
            is_lower=row["estimate"] < row["observed"],
            estimate=scope.figure(row, "estimate"),
            spread=spread(scope.figure(row, "estimate_lower"), scope.figure(row, "estimate_upper")),
            **said,
        )
    if row["doubted"]:
        return ReaderMessage(
            "reports.doubted", "{amount} reported so far {when}, which looks incomplete.", **said
        )
    if row["previous"] is None:
        return ReaderMessage("reports.alone", "{amount} {when}.", **said)
    return ReaderMessage(
        "reports.compared",
        "{amount} {when}, against {previous} "
        "{period, select, day {the day before} week {the week before} other {the month before}}.",
        previous=scope.figure(row, "previous"),
        period=scope.period,
        **said,
    )


def is_catch_up(row: Row) -> bool:
    """Whether the latest report covers earlier periods too."""
    is_plain = row["estimate"] is not None and row["estimate_lower"] is None
    return bool(is_plain and row["estimate"] < row["observed"])


def year(scope: Scope, row: Row) -> Text:
    if row["to_date"] is None:
        return ""
    sums: dict[str, Any] = {
        "span": to_date_heading(scope),
        "amount": counted(scope.figure(row, "to_date"), scope.diseases[row["target"]].measure),
    }
    total = (
        ReaderMessage("year.alone", "{span}: {amount}.", **sums)
        if row["last_year"] is None
        else ReaderMessage(
            "year.compared",
            "{span}: {amount}, against {before} in the same span last year.",
            before=scope.figure(row, "last_year"),
            **sums,
        )
    )
    if row["fatality"] is None:
        return total
    deaths = ReaderMessage(
        "year.fatality",
        "With {deaths}, the case fatality is {fatality}.",
        deaths=counted(row["deaths_to_date"], "deaths"),
        fatality=fine_share(row["fatality"]),
    )
    return paragraph(total, deaths)


def risk(scope: Scope, row: Row) -> Text:
    """Where it stands against its threshold, and the chance of an outbreak."""
    if row["status"] == SILENT:
        return ReaderMessage("risk.silent", "The risk is unknown.")
    if row["follows_a_case"]:
        return ReaderMessage(
            "risk.single_case",
            "{is_new, select, true {A single case is enough for an alert.} "
            "other {A single case is enough for an alert, and this one dates from {since}.}}",
            is_new=row["alert_since"] == row["last_report"],
            since=periods.dated(scope.calendar, row["alert_since"]),
        )
    if row["threshold"] is None:
        unknown = ReaderMessage("risk.unjudged", "There is no threshold, so the risk is unknown.")
        return _held(scope, row) if row["status"] == ALERT else unknown
    standing = ReaderMessage(
        "risk.standing",
        "{above, select, true {That is above the threshold of {threshold}.} "
        "other {That is within the threshold of {threshold}.}}",
        above=bool(row["above_now"]),
        threshold=scope.figure(row, "threshold"),
    )
    return paragraph(standing, grounds(scope, row), outbreak_chance(scope, row))


def grounds(scope: Scope, row: Row) -> Text:
    """Why there is an alert or a watch, where the latest report alone does not show it."""
    if row["reason"] == NOT_OVER:
        return _held(scope, row)
    if row["reason"] in (UNDER_WAY, UNUSUAL_RISE) and not row["above_now"]:
        return ReaderMessage(
            "risk.together", "Taken together, the last few reports are unusually high."
        )
    return ""


def _held(scope: Scope, row: Row) -> Text:
    return ReaderMessage(
        "risk.held_since",
        "The alert dates from {since}, and stands until the outbreak is clearly over.",
        since=periods.dated(scope.calendar, row["alert_since"]),
    )


def outbreak_chance(scope: Scope, row: Row) -> Text:
    if row["chance"] is None:
        return ""
    return ReaderMessage(
        "risk.chance",
        "{under_way, select, true {The chance that the outbreak goes on is {chance}.} "
        "other {The chance of an outbreak {ahead} is {chance}.}}",
        under_way=row["reason"] in (UNDER_WAY, NOT_OVER),
        ahead=scope.ahead,
        chance=chance_in_words(row["chance"]),
    )


def trend(scope: Scope, row: Row) -> Text:
    """Of the reports up to now. Before an incomplete one, it is no longer the present trend."""
    if row["trend"] in (None, TOO_FEW) or row["doubted"]:
        return ""
    word = labels.TRENDS[row["trend"]]
    span = spanning(scope.period, STEPS[scope.period] * scope.period.stride)
    if row["pace"] is None:
        return ReaderMessage(
            "trend.plain", "Trend over the last {span}: {trend}.", span=span, trend=word
        )
    return ReaderMessage(
        "trend.paced",
        "Trend over the last {span}: {trend}, {pace}.",
        span=span,
        trend=word,
        pace=periods.pace(scope.period, row["pace"]),
    )


def growth(scope: Scope, row: Row) -> Text:
    """The trend, with its rate and Rt."""
    if row["trend"] == TOO_FEW:
        return ReaderMessage("growth.too_few", "The numbers are too small to show a trend.")
    if row["trend"] is None or row["growth"] is None or row["doubted"]:
        return trend(scope, row)
    rate = ReaderMessage(
        "growth.rate",
        "The change is {rate, percent} {period, select, day {a day} week {a week} other {a month}} "
        "(95% range {lower, percent} to {upper, percent}).",
        period=scope.period,
        rate=row["growth"],
        lower=row["growth_lower"],
        upper=row["growth_upper"],
    )
    if row["rt"] is None:
        return paragraph(trend(scope, row), rate)
    reproduction = ReaderMessage(
        "growth.rt",
        "Rt, the number of people that each case infects, is {rt} ({spread}).",
        rt=row["rt"],
        spread=spread(row["rt_lower_95"], row["rt_upper_95"]),
    )
    return paragraph(trend(scope, row), rate, reproduction)
