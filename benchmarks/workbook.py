"""The CPU time of the workbook for 3,340 US counties, beside XlsxWriter's for the same cells.

python -m benchmarks.workbook
"""

import io
import tempfile
import time

import polars as pl
import xlsxwriter

import epivane
from benchmarks.figures import report
from benchmarks.tasks import SHARED
from epivane.core.messages.message import ENGLISH
from epivane.outputs.bulletin.document import Document
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.sheets import bulletin_workbook

COUNTIES = SHARED / "studies/jhu_csse_us_counties_2020/time_series_covid19_confirmed_US.csv"


def by_xlsxwriter(sheets: dict[str, pl.DataFrame]) -> None:
    with xlsxwriter.Workbook(io.BytesIO(), {"in_memory": True}) as book:
        for name, frame in sheets.items():
            frame.write_excel(book, name)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bulletin = epivane.forecast(COUNTIES, model="flat").write(folder)
    document = Document.of(Scope(bulletin))
    start = time.process_time()
    content = bulletin_workbook(document, ENGLISH)
    ours = time.process_time() - start
    sheets = pl.read_excel(content, sheet_id=0)
    start = time.process_time()
    by_xlsxwriter(sheets)
    theirs = time.process_time() - start
    cells = sum(frame.height * frame.width for frame in sheets.values())
    row = {"Workbook": "3,340 US counties", "Cells": cells, "epivane": ours, "XlsxWriter": theirs}
    formats = dict.fromkeys(("epivane", "XlsxWriter"), "{:.2f} s")
    report("workbook", [row], formats, command="python -m benchmarks.workbook")


if __name__ == "__main__":
    main()
