"""What a director must know before acting on the bulletin."""

import numpy as np
import polars as pl

from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.nowcasting.triangle import comes_too_late
from epivane.core.panel import KEYS
from epivane.outputs.bulletin.scope import ON_ALERT, Scope
from epivane.outputs.bulletin.words import names
from epivane.reading.periods.resampling import FIRST_CASE, SURGE
from epivane.reading.rows.arrivals import lacks_deaths
from epivane.surveillance.status import NO_HISTORY, NO_THRESHOLD, SILENT

_NAMED = 4
_POOR_COVERAGE = 0.8
_LATELY, _SOME_DEATHS = 91, 3


def cautions(scope: Scope) -> list[Message]:
    checks = [_surge, _since, _lost, _silent, _lagging, _vanished, _doubted, _unjudged]
    checks += [_slow, _deaths_to_come, _rule_changed, _failed]
    checks += [_beaten, _narrow] if scope.quotes_forecast else []
    return [caution for check in checks if (caution := check(scope))]


def failures(scope: Scope) -> pl.DataFrame:
    """With no report at all, no model is to blame."""
    failed = pl.col("series").is_in(list(scope.bulletin.forecast.failures))
    return scope.rows.filter(failed, pl.col("observed").is_not_null())


def _noted(scope: Scope, topic: str) -> pl.DataFrame:
    notes = [(each.location, each.target) for each in scope.panel.notes if each.topic == topic]
    keys = pl.DataFrame(notes, dict.fromkeys(KEYS, pl.String), orient="row")
    return scope.places.join(keys, KEYS, "semi", maintain_order="left")


def _surge(scope: Scope) -> Message | None:
    if (rows := _noted(scope, SURGE)).is_empty():
        return None
    return ReaderMessage(
        "caution.surge",
        "Far more cases than usual have been reported since this bulletin's period: {names}.",
        names=scope.labels(rows, _NAMED),
    )


def _since(scope: Scope) -> Message | None:
    """A single case in the days after the last whole period, where that is enough for an alert."""
    if (rows := _noted(scope, FIRST_CASE).filter(threshold=0)).is_empty():
        return None
    return ReaderMessage(
        "caution.since",
        "A case has been reported since this bulletin's period, where one is enough for an alert: "
        "{names}.",
        names=scope.labels(rows, _NAMED),
    )


def _silent(scope: Scope) -> Message | None:
    is_silent = pl.col("status") == SILENT
    silent = scope.places.with_columns(wholly=is_silent.all().over("location")).filter(is_silent)
    if len(silent) in (0, len(scope.places)):
        return None
    if not scope.has_places:
        return ReaderMessage(
            "caution.silent_diseases",
            "Not reported lately, so the risk is unknown: {names}.",
            names=scope.labels(silent, _NAMED),
        )
    # A place that reports no disease at all is named once.
    silent = silent.filter(~pl.col("wholly") | pl.col("location").is_first_distinct())
    named = [
        scope.place_name(row["location"]) if row["wholly"] else scope.label(row)
        for row in silent.head(_NAMED + 1).to_dicts()
    ]
    return ReaderMessage(
        "caution.silent",
        "Not reported lately, so the risk is unknown and the totals fall short: {names}.",
        names=names.first_few(named, _NAMED, len(silent)),
    )


def _lost(scope: Scope) -> Message | None:
    """With no alert, the headline says it; and after an earlier bulletin, the list of changes."""
    lost = scope.lost_on_alert.filter(pl.col("change").is_null())
    if lost.is_empty() or scope.places.filter(ON_ALERT).is_empty():
        return None
    return ReaderMessage(
        "caution.lost",
        "On alert at the last report, and silent since: {names}.",
        names=scope.labels(lost, _NAMED),
    )


def _lagging(scope: Scope) -> Message | None:
    lagging = scope.places.filter(pl.col("lagging").is_not_null(), pl.col("status") != SILENT)
    places = lagging["location"].unique(maintain_order=True)
    if not scope.has_places or places.is_empty():
        return None
    return ReaderMessage(
        "caution.lagging",
        "The latest report is not yet in, so the totals fall short: {names}.",
        names=names.first_few(
            list(map(scope.place_name, places.head(_NAMED + 1))), _NAMED, len(places)
        ),
    )


def _vanished(scope: Scope) -> Message | None:
    if scope.bulletin.previous is None or scope.place:
        return None
    gone = scope.bulletin.previous.alerted.join(scope.bulletin.figures, KEYS, "anti")
    if gone.is_empty():
        return None
    known = gone["location"].is_in(list(scope.panel.tree.rows)).all()
    missing = gone["target" if known else "location"].unique().sort().to_list()
    return ReaderMessage(
        "caution.vanished",
        "On alert in the last bulletin, but not in this one's data: {names}.",
        names=names.first_few(missing, _NAMED),
    )


def _doubted(scope: Scope) -> Message | None:
    doubted = scope.places.filter("doubted")
    if doubted.is_empty() or len(scope.rows) == 1:
        return None
    return ReaderMessage(
        "caution.doubted",
        "The latest report looks incomplete, and is not read as a fall: {names}.",
        names=scope.labels(doubted, _NAMED),
    )


def _slow(scope: Scope) -> Message | None:
    if not (scope.bulletin.nowcast and comes_too_late(scope.panel)):
        return None
    return ReaderMessage(
        "caution.slow",
        "Many reports come so late that even the estimates of recent cases are too low.",
    )


def _deaths_to_come(scope: Scope) -> Message | None:
    """Only while people are dying, since else it would stand in every bulletin."""
    panel, series = scope.panel, scope.places["series"].to_numpy()
    series = series[lacks_deaths(panel)[series]]
    if np.nansum(panel.values[series, -round(_LATELY / scope.period.days) :]) < _SOME_DEATHS:
        return None
    return ReaderMessage(
        "caution.deaths",
        "Deaths are counted by the date of the case, so the latest are too few, and so is their "
        "forecast.",
    )


def _unjudged(scope: Scope) -> Message | None:
    lacking = scope.places.filter(pl.col("status").is_in([NO_HISTORY, NO_THRESHOLD]))
    if len(lacking) in (0, len(scope.places)):
        return None
    return ReaderMessage(
        "caution.unjudged",
        "There is no threshold, so the risk is unknown: {names}.",
        names=scope.labels(lacking, _NAMED),
    )


def _rule_changed(scope: Scope) -> Message | None:
    if not scope.bulletin.assessment.rule_changed:
        return None
    return ReaderMessage(
        "caution.rule_changed",
        "The alert rule has changed since the last bulletin. An alert that lapsed for that reason "
        "has not been counted as ended.",
    )


def _failed(scope: Scope) -> Message | None:
    failed = failures(scope).filter("is_lowest")
    if failed.is_empty():
        return None
    return ReaderMessage(
        "caution.failed",
        "The model failed, so a forecast of no change stands in: {names}.",
        names=scope.labels(failed, _NAMED),
    )


def _beaten(scope: Scope) -> Message | None:
    """Only for the disease whose forecast the first page quotes. The record has the others."""
    record = scope.record.filter(target=scope.worst.target.name)
    # Where nothing ever happened and both were right, there was nothing to beat.
    beaten = record.filter(pl.col("relative") > 1, pl.col("log_wis") > 0)
    if beaten.is_empty() or scope.bulletin.model.name == "flat":
        return None
    return ReaderMessage(
        "caution.beaten",
        "Treat this forecast with care: in the past it did not beat assuming no change.",
    )


def _narrow(scope: Scope) -> Message | None:
    record = scope.record.filter(target=scope.worst.target.name)
    if record.filter(pl.col("cover_95") < _POOR_COVERAGE).is_empty():
        return None
    return ReaderMessage("caution.narrow", "In the past, this forecast's ranges were too narrow.")
