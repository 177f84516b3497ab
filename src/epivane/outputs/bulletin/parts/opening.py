"""The first page, for the director."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin.charts.fans import fan_figure
from epivane.outputs.bulletin.charts.map import map_figure
from epivane.outputs.bulletin.parts import prospects, sentences
from epivane.outputs.bulletin.parts.cautions import cautions
from epivane.outputs.bulletin.parts.headline import headline
from epivane.outputs.bulletin.parts.key_figures import key_figures
from epivane.outputs.bulletin.scope import ON_ALERT, ON_WATCH, Row, Scope
from epivane.outputs.bulletin.words import names, periods
from epivane.outputs.bulletin.words.amounts import counted
from epivane.outputs.kit.report import Fact, Figure
from epivane.outputs.kit.text import Text, paragraph
from epivane.surveillance.changes import CONTINUING, ENDED, NEW, RULE_CHANGED, UNKNOWN
from epivane.surveillance.status import ALERT, SINGLE_CASE

# A list of names has at least so many, and more if they fit in about two lines.
_NAMED, _LETTERS = 10, 220
_CHANGES = {
    NEW: ReaderMessage("change.new", "New alerts"),
    CONTINUING: ReaderMessage("change.continuing", "Continuing"),
    ENDED: ReaderMessage("change.ended", "Ended"),
    UNKNOWN: ReaderMessage("change.unknown", "Was on alert, now not reported"),
    RULE_CHANGED: ReaderMessage("change.rule_changed", "Lapsed with the change of rule"),
}


@dataclass(frozen=True, kw_only=True)
class Opening:
    """`lead` has paragraphs, `figures` the tiles, and `alerts` the names of what is on alert."""

    headline: Text
    lead: Sequence[Text]
    figures: Sequence[Fact]
    alerts: Sequence[Fact]
    cautions: Sequence[Text]
    charts: Sequence[Figure]


def opening(scope: Scope) -> Opening:
    charts = [
        fan_figure(scope, scope.worst.chief, "overview", log=False),
        map_figure(scope, scope.rows),
    ]
    return Opening(
        headline=headline(scope),
        lead=lead(scope),
        figures=key_figures(scope),
        alerts=list(named_alerts(scope)),
        cautions=cautions(scope),
        charts=[chart for chart in charts if chart],
    )


def lead(scope: Scope) -> list[Text]:
    return [text for text in (_most_urgent(scope), _overall(scope), _most_reported(scope)) if text]


def _most_urgent(scope: Scope) -> Text:
    urgent = scope.places.filter(ON_ALERT | ON_WATCH)
    if not scope.has_places or urgent.is_empty():
        return ""
    row = urgent.row(0, named=True)
    is_estimate = row["estimate"] is not None
    said: dict[str, Any] = {
        "place": scope.place_name(row["location"]),
        "amount": counted(
            scope.figure(row, "estimate" if is_estimate else "observed"), scope.worst.measure
        ),
    }
    if row["follows_a_case"] or row["threshold"] is None:
        latest = _latest(scope, row, said)
        text = paragraph(latest, _if_late(scope, row), sentences.risk(scope, row))
    else:
        standing = ReaderMessage(
            "lead.urgent",
            "{estimated, select, true {{place} has an estimated {amount}} "
            "other {{place} reports {amount}}}, against an outbreak threshold of {threshold}.",
            estimated=is_estimate,
            threshold=scope.figure(row, "threshold"),
            **said,
        )
        text = paragraph(
            standing,
            _if_late(scope, row),
            sentences.grounds(scope, row),
            sentences.outbreak_chance(scope, row),
        )
    is_in_headline = row["status"] == ALERT or not scope.needs_name(row["target"])
    return text if is_in_headline else names.labelled(scope.worst.name, text)


def _latest(scope: Scope, row: Row, said: dict[str, Any]) -> Text:
    if row["reason"] == SINGLE_CASE and not row["observed"]:
        return ReaderMessage(
            "lead.late_case", "{place} has just reported a case that began earlier.", **said
        )
    if row["estimate"] is not None and not row["follows_a_case"]:
        return ReaderMessage("lead.estimated", "{place} has an estimated {amount}.", **said)
    amount = counted(scope.figure(row, "observed"), scope.worst.measure)
    return ReaderMessage("lead.reported", "{place} reports {amount}.", **said | {"amount": amount})


def _if_late(scope: Scope, row: Row) -> Text:
    if row["lagging"] is None:
        return ""
    last = periods.dated(scope.calendar, row["lagging"])
    return ReaderMessage("lead.late", "That is for {last}, its latest report.", last=last)


def _overall(scope: Scope) -> Text:
    if (row := scope.worst.whole) is None:
        return ""
    text = paragraph(
        sentences.reports(scope, row),
        None if scope.has_places else sentences.risk(scope, row),
        sentences.trend(scope, row) if row["is_clear"] else None,
        *(
            each(scope, row)
            for each in (prospects.course, prospects.total)
            if scope.quotes_forecast
        ),
    )
    # A rate has no noun, so its name must say what the number is.
    is_rate = scope.worst.measure == "rate"
    if not scope.has_places:
        return names.labelled(scope.worst.name, text) if scope.has_diseases or is_rate else text
    if scope.place_name(row["location"]) != names.ALL_PLACES:
        return names.labelled(scope.label(row), text)
    return ReaderMessage(
        "lead.everywhere",
        "{several, select, true {{disease}, all places together} "
        "other {All places together}}: {text}",
        several=scope.needs_name(row["target"]) or is_rate,
        disease=scope.worst.name,
        text=text,
    )


def _most_reported(scope: Scope) -> Text:
    """A rare disease on alert must not crowd out the one that fills the wards."""
    counts = [each for each in scope.diseases.values() if each.whole and each.measure == "cases"]
    commonest = max(counts, key=lambda each: each.chief["observed"] or 0, default=scope.worst)
    if commonest is scope.worst or not commonest.chief["observed"] or scope.is_one_disease:
        return ""
    return ReaderMessage(
        "lead.most_reported",
        "The most reported is {disease}: {text}",
        disease=commonest.name,
        text=paragraph(
            sentences.reports(scope, commonest.chief), sentences.year(scope, commonest.chief)
        ),
    )


def named_alerts(scope: Scope) -> Iterator[Fact]:
    """By name: what has changed since the last bulletin, or without one, what is on alert."""
    if len(scope.places) == 1 and scope.bulletin.previous is None:
        return
    groups = [(ReaderMessage("change.on_alert", "On alert"), scope.places.filter(ON_ALERT))]
    if scope.bulletin.previous is not None:
        groups = [(label, scope.places.filter(change=kind)) for kind, label in _CHANGES.items()]
    groups.append((ReaderMessage("change.on_watch", "On watch"), scope.places.filter(ON_WATCH)))
    for label, rows in groups:
        if len(rows):
            yield Fact(names.qualified(label, len(rows)), _listed(scope, rows))


def _listed(scope: Scope, rows: pl.DataFrame) -> Text:
    """With several diseases, each is named once, before its places."""
    letters = rows["name"].str.len_chars() + 2
    named = scope.labels(
        rows,
        max(int((letters.cum_sum() <= _LETTERS).sum()), _NAMED) if scope.has_places else _NAMED,
    )
    if scope.has_places and any(map(scope.needs_name, rows["target"].unique())):
        parts = rows.partition_by("target")
        most = max(_NAMED // len(parts), 2)
        each = [
            names.qualified(
                scope.disease_name(part[0, "target"]),
                names.first_few(list(map(scope.place_name, part["location"])), most),
            )
            for part in parts
        ]
        named = names.first_few(each, _NAMED)
    return ReaderMessage("change.names", "{names}", names=named)
