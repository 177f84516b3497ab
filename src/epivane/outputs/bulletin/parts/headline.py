"""The headline: the worst finding across all diseases."""

import polars as pl

from epivane.core.messages.message import Message, ReaderMessage
from epivane.outputs.bulletin.scope import ON_ALERT, ON_WATCH, Row, Scope
from epivane.outputs.bulletin.words import names
from epivane.outputs.kit.text import Text
from epivane.surveillance.status import ALERT, LOW, SILENT, WATCH

JUDGED = pl.col("status").is_in([ALERT, WATCH, LOW])
_NAMED = 3


def headline(scope: Scope) -> Text:
    alerts = scope.places.filter(ON_ALERT)
    if len(scope.rows) == 1:
        return _of_one_series(scope, scope.rows.row(0, named=True))
    if len(alerts):
        return _of_places(scope, alerts) if scope.has_places else _of_diseases(scope, alerts)
    if scope.has_places and len(lost := scope.lost_on_alert):
        return ReaderMessage(
            "headline.lost",
            "No news from {names}, on alert at the last report",
            names=scope.labels(lost, 1),
        )
    if len(totals := scope.rows.filter(ON_ALERT)):
        return _of_a_total(scope, totals.sort("depth", maintain_order=True).row(0, named=True))
    return _without_alerts(scope)


def _of_one_series(scope: Scope, row: Row) -> Message:
    if row["status"] == ALERT:
        return ReaderMessage(
            "headline.lone_alert",
            "{reason, select, likely {Alert: an outbreak is likely {ahead}} "
            "under_way {Alert: an outbreak is under way} "
            "not_yet_over {Alert: the outbreak is not yet over} "
            "other {Alert: a case has been reported}}",
            reason=row["reason"].replace(" ", "_"),
            ahead=scope.ahead,
        )
    if row["status"] == WATCH:
        return ReaderMessage("headline.lone_watch", "No alert, but keep watch")
    if row["status"] == LOW:
        return ReaderMessage("headline.lone_low", "No sign of an outbreak")
    return _without_alerts(scope)


def _of_places(scope: Scope, alerts: pl.DataFrame) -> Text:
    disease, first = scope.worst, scope.place_name(alerts[0, "location"])
    if alerts["target"].n_unique() > 1:
        return ReaderMessage(
            "headline.many_diseases",
            "{count} alerts, the most urgent for {disease} in {place}",
            count=len(alerts),
            disease=disease.name,
            place=first,
        )
    finding = ReaderMessage(
        "headline.places",
        "{count, plural, =1 {{first} is on alert} other {{all, select, "
        "true {All {places} are on alert, led by {first}} "
        "other {{count} of {places} are on alert, led by {first}}}}}",
        all=len(alerts) == len(disease.places) > 2,
        count=len(alerts),
        places=names.places(len(disease.places), scope.level(disease.places)),
        first=first,
    )
    return (
        names.labelled(disease.name, finding) if scope.needs_name(disease.target.name) else finding
    )


def _of_diseases(scope: Scope, alerts: pl.DataFrame) -> Message:
    return ReaderMessage(
        "headline.diseases",
        "{count, plural, one {Alert for {names}} other {Alerts for {names}}}",
        count=len(alerts),
        names=scope.labels(alerts, _NAMED),
    )


def _of_a_total(scope: Scope, row: Row) -> Text:
    finding = ReaderMessage(
        "headline.total",
        "{is_all, select, true {The total is on alert, though no part of it is} "
        "other {{place} is on alert, though no part of it is}}",
        is_all=scope.place_name(row["location"]) == names.ALL_PLACES,
        place=scope.place_name(row["location"]),
    )
    return (
        names.labelled(scope.disease_name(row["target"]), finding)
        if scope.has_diseases
        else finding
    )


def _without_alerts(scope: Scope) -> Message:
    judged, watched = scope.places.filter(JUDGED), scope.places.filter(ON_WATCH)
    if len(watched):
        return ReaderMessage(
            "headline.watch", "No alert, but keep watch on {names}", names=scope.labels(watched, 1)
        )
    if len(judged):
        return ReaderMessage(
            "headline.none",
            "{all_judged, select, true {No sign of an outbreak} "
            "other {No sign of an outbreak where the risk can be judged}}",
            all_judged=len(judged) == len(scope.places),
        )
    if (scope.places["status"] == SILENT).all():
        return ReaderMessage("headline.silent", "Nothing has been reported lately")
    return ReaderMessage("headline.unjudged", "There is no threshold by which to judge the risk")
