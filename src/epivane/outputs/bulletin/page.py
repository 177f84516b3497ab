"""`report.html`: the document, and what its script needs to show any one place."""

from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from epivane.core.messages.message import ReaderMessage, Wording
from epivane.outputs.bulletin.charts import axes
from epivane.outputs.bulletin.charts.fan_data import AHEAD, compact
from epivane.outputs.bulletin.charts.fans import fan_spec, heading
from epivane.outputs.bulletin.document import Document
from epivane.outputs.bulletin.parts import prospects
from epivane.outputs.bulletin.parts.breakdowns import breakdowns
from epivane.outputs.bulletin.parts.planning import period_columns
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import labels, periods
from epivane.outputs.bulletin.words.amounts import chance
from epivane.outputs.kit.chart import Chart
from epivane.outputs.kit.marks import FILLS_WIDTH
from epivane.outputs.kit.page import page_pieces
from epivane.outputs.kit.text import said
from epivane.outputs.locales.languages import translation_notice

Groups = dict[int, list[list[list[str]]]]

_WORDS = {
    "places": ReaderMessage("page.places", "A closer look"),
    "place": ReaderMessage("page.place", "Place"),
    "disease": ReaderMessage("column.disease", "Disease"),
    "previous": ReaderMessage("page.previous", "Previous"),
    "next": ReaderMessage("page.next", "Next"),
    "within": ReaderMessage("column.within", "Part of"),
    "parts": ReaderMessage("page.parts", "Within it"),
    "analyst": ReaderMessage("page.analyst", "For the analyst"),
    "workbook": ReaderMessage("page.workbook", "Tables for Excel"),
}
_MOST_BREAKDOWN_ROWS = 20_000
_PLACES_AT_ONCE = 500
# In bytes. A larger one would make the page too heavy to e-mail, and so only lies beside it.
_LARGEST_WORKBOOK = 1_000_000


def write_page(document: Document, path: Path, wording: Wording, workbook: bytes = b"") -> None:
    scope = document.scope
    pieces = page_pieces(
        "bulletin/templates/page.html",
        wording,
        document=document,
        words=_WORDS,
        places=_places(scope, wording) if scope.has_places else None,
        workbook=b64encode(workbook).decode()
        if workbook and len(workbook) <= _LARGEST_WORKBOOK
        else None,
        translated=translation_notice(wording),
    )
    with path.open("w", encoding="utf-8") as file:
        file.writelines(pieces)


def _places(scope: Scope, wording: Wording) -> dict[str, Any]:
    """Any text in it is already worded, or is a message. No number is rounded again."""
    fans, forecast = scope.fans, scope.bulletin.forecast
    rows = scope.charted.sort(~pl.col("location").eq_missing(scope.top), "rank")
    groups = _groups(scope, rows["series"].to_list(), wording)
    return {
        "records": [
            record
            for some in rows.iter_slices(_PLACES_AT_ONCE)
            for record in _records(scope, some, groups, wording)
        ],
        "diseases": {name: _disease(scope, name, wording) for name in scope.diseases},
        "first": rows["link"][rows["is_lowest"].arg_max() or 0],
        "dates": fans.dates,
        "ahead": AHEAD,
        "periods": [periods.short(scope.calendar, date) for date in forecast.dates.tolist()],
        "columns": [column.heading for column in period_columns(scope)],
        "chances": [chance(percent / 100) for percent in range(101)],
        "statuses": labels.STATUSES,
        "facts": prospects.FACT_LABELS,
    }


def _records(
    scope: Scope, rows: pl.DataFrame, groups: Groups, wording: Wording
) -> Iterator[msgspec.Raw]:
    """Each is made JSON at once, in which it takes a tenth of the memory."""
    series = rows["series"].to_list()
    records = scope.fans.records(list(map(scope.fans.row, series)))
    chances = compact(np.rint(100 * scope.bulletin.chances[series]))
    for row, record, percents in zip(rows.to_dicts(), records, chances, strict=True):
        record |= {
            name: row[name] for name in ("link", "location", "target", "within", "status", "badge")
        }
        record["name"] = said(scope.place_name(row["location"]), wording)
        record["latest"] = row["observed"]
        record["facts"] = [said(fact.value, wording) for fact in prospects.facts(scope, row)]
        record["probability"] = percents
        record["groups"] = groups.get(row["series"], [])
        yield msgspec.Raw(msgspec.json.encode(record))


def _disease(scope: Scope, name: str, wording: Wording) -> dict[str, Any]:
    disease = scope.diseases[name]
    rows = [scope.fans.row(each) for each in scope.charted.filter(target=name)["series"]]
    spec = fan_spec(scope.fans.fields(rows), axes.unit(disease.target, scope.period), scope.period)
    spec["title"] = heading(scope, disease.chief["location"], name)
    return {
        "name": disease.name,
        "spec": Chart(spec | FILLS_WIDTH | {"height": 280}).themed(wording),
    }


def _groups(scope: Scope, series: list[int], wording: Wording) -> Groups:
    """By series, its tables by age and sex as rows of text, each under its headings."""
    count = sum(map(len, scope.panel.breakdowns.values()))
    found: Groups = {}
    for table in breakdowns(scope, series[: _MOST_BREAKDOWN_ROWS // max(count, 1)]):
        headings, own = table.headings(wording), dict[int, list[list[str]]]()
        for each, texts in zip(table.frame["series"], table.texts(wording), strict=True):
            own.setdefault(each, [headings]).append(texts)
        for each, lines in own.items():
            found.setdefault(each, []).append(lines)
    return found
