"""The files of a forecast: its tables, the page, the workbook, and any that were asked for."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from epivane.core.messages.message import Message, Wording
from epivane.core.work.progress import track
from epivane.core.work.workers import meanwhile
from epivane.outputs.bulletin.content import Bulletin
from epivane.outputs.bulletin.document import Document
from epivane.outputs.bulletin.page import write_page
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.sheets import bulletin_workbook
from epivane.outputs.dhis2.data_values import DATA_VALUES, planned_values
from epivane.outputs.kit.report import file_names
from epivane.outputs.kit.table_files import Frame, write_table
from epivane.reading.panel.cleaning_log import cleaning_log
from epivane.spec.run_file import PAGE

WORKBOOK, WORD, PLACES = "bulletin.xlsx", "bulletin.docx", "places"


def write_files(bulletin: Bulletin, folder: Path, wording: Wording, places: Sequence[str]) -> None:
    """Fill an empty folder. `places` are the ids of those that get a bulletin of their own."""
    with meanwhile(lambda: (bulletin.fingerprint, bulletin.notes)):
        document = Document.of(Scope.of(bulletin))
    workbook = bulletin_workbook(document, wording)
    (folder / WORKBOOK).write_bytes(workbook)
    # Wording the page holds the interpreter, which Polars does not need.
    with meanwhile(partial(_write_tables, bulletin, folder)):
        write_page(document, folder / PAGE, wording, workbook)
        _write_word(document, folder / WORD, wording)
    if values := planned_values(bulletin.options, bulletin.result.panel):
        (folder / DATA_VALUES).write_bytes(values.content(bulletin.result))
    stems = file_names([bulletin.panel.tree.labels[place] for place in places])
    label = Message("progress.places", "Writing each place's bulletin")
    for place, stem in track(zip(places, stems, strict=True), len(places), label):
        (folder / PLACES).mkdir(exist_ok=True)
        own = Document.of(Scope(bulletin, place))
        write_page(own, folder / PLACES / f"{stem}.html", wording)
        _write_word(own, folder / PLACES / f"{stem}.docx", wording)


def _write_tables(bulletin: Bulletin, folder: Path) -> None:
    suffix = "parquet" if bulletin.options.format == "parquet" else "csv"
    for name, table in _tables(bulletin):
        write_table(table, folder / f"{name}.{suffix}")
    for name, table in bulletin.explanation.items():
        write_table(table, folder / f"explain-{re.sub('[^A-Za-z0-9]+', '-', name)}.csv")


def _write_word(document: Document, path: Path, wording: Wording) -> None:
    if document.scope.bulletin.options.format == "docx":
        # python-docx takes as long to load as a small forecast takes to make.
        from epivane.outputs.bulletin.word import bulletin_in_word

        path.write_bytes(bulletin_in_word(document, wording))


def _tables(bulletin: Bulletin) -> Iterator[tuple[str, Frame]]:
    result = bulletin.result
    assessment = bulletin.assessment.of_first(result.panel.n_series)
    yield "cleaning", cleaning_log(bulletin.as_read)
    yield "forecast", result.table()
    yield "quantiles", result.lazy_quantiles()
    yield "totals", bulletin.totals
    yield "alerts", assessment.alerts
    yield "exceedance", assessment.periods
    if (is_added := bulletin.assessment.series >= result.panel.n_series).any():
        yield "whole", bulletin.assessment.alerts.filter(is_added)
    if result.nowcast is not None:
        yield "nowcast", result.nowcast.table()
    if result.failures:
        yield "failures", result.failure_table()
    if bulletin.previous is not None:
        yield "previous", bulletin.previous.forecast.drop("series")
