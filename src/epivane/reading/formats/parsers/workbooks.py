"""Excel and OpenDocument workbooks: a table for each sheet."""

from dataclasses import replace

import fastexcel

from epivane.core.errors import InputError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.places.names import by_fold, folded, split_names
from epivane.reading.formats import faults
from epivane.reading.formats.grids import table_in
from epivane.reading.formats.table import Table
from epivane.reading.log import Log


def read_workbook(name: str, data: bytes, sheets: str | None, log: Log) -> list[Table]:
    """The sheets asked for, or else every visible one that holds a table."""
    try:
        book = fastexcel.read_excel(data)
        loaded = [
            book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
            for sheet in _chosen(name, book.sheet_names, sheets)
        ]
        grids = {s.name: s.to_polars() for s in loaded if sheets or s.visible == "visible"}
    except fastexcel.FastExcelError:
        raise InputError(
            Message(
                "workbook.damaged",
                "{name} cannot be opened as a workbook. It may be damaged, or locked with a "
                "password.",
                name=name,
            )
        ) from None
    tables, errors = [], []
    for sheet, grid in grids.items():
        try:
            table = table_in(f"{name} [{sheet}]", grid, trial := log.aside())
            tables.append(replace(table, decimal=".", sheet=sheet, logs=(trial,)))
        except InputError as error:
            errors.append((grid.height, error))
    # A sheet of notes need not be a table, but the longest sheet is surely meant to be one.
    height, longest = max(errors, key=lambda pair: pair[0], default=(0, None))
    if longest and longest.message.code == "header.missing":
        tables = [] if all(height > 2 * len(table) for table in tables) else tables
    if not tables:
        raise longest or faults.empty(name)
    return tables


def _chosen(name: str, present: list[str], sheets: str | None) -> list[str]:
    known = by_fold(present)
    wanted = split_names(sheets, lambda sheet: folded(sheet) in known)
    for sheet in wanted:
        if folded(sheet) not in known:
            raise SettingError(
                Message(
                    "sheet.unknown",
                    "{name}: Unknown sheet {sheet, quoted}.",
                    name=name,
                    sheet=sheet,
                    advice=suggestions(sheet, present),
                )
            )
    return [known[folded(sheet)] for sheet in wanted] or present
