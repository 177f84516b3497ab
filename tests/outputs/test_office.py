import datetime as dt
import io
import shutil
import subprocess
import zipfile

import docx
import numpy as np
import openpyxl
import polars as pl
import pytest

import epivane
from epivane.core.messages.message import ENGLISH
from epivane.outputs.bulletin import sheets
from epivane.outputs.kit.report import Fact, Section
from epivane.outputs.kit.table import Column, Table
from epivane.outputs.office import word
from epivane.outputs.office.workbook import workbook
from tests.panels import make_panel, seasonal_counts

HOSTILE = ['=HYPERLINK("x")', "+1", "007", "<w:b/> & ]]>", " two  spaces ", "http://example.org"]
TEXTS = Table(pl.DataFrame({"name": [*HOSTILE, "bell\x07"]}), "a/b[c]: " + "long " * 9)


def sheets_of(content, **how):
    book = openpyxl.load_workbook(io.BytesIO(content), **how)
    return {sheet.title: list(sheet.values) for sheet in book}


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def run(folder, **options):
    counts = seasonal_counts(3, level=20)
    counts[1, -4:] = [150, 300, 600, 1200]
    frame = make_panel(counts, targets=("dengue",)).to_frame()
    epivane.forecast(frame, model="flat", out=folder, title="R&D <office>", **options)
    return folder


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    return run(tmp_path_factory.mktemp("french"), format="docx", language="fr")


def test_text_stays_text_in_a_workbook():
    content = workbook("=1+1", ["=2+2", Fact("=3+3", "=4+4")], [TEXTS, TEXTS], {}, ENGLISH)
    book = openpyxl.load_workbook(io.BytesIO(content))
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert not any(cell.hyperlink for cell in cells)
    assert [row[0] for row in book.worksheets[1].values] == ["name", *HOSTILE, "bell"]
    assert len(book.sheetnames) == 3


def test_numbers_and_dates_are_cells_of_their_own_kind():
    day = dt.date(2024, 2, 29)
    frame = pl.DataFrame(
        {"n": [1200.0, None], "low": [1, 2], "high": [3, 4], "share": [0.5, np.inf], "day": day}
    )
    layout = [
        Column("n", "Cases", aside=Column("low", "Range", upper="high")),
        Column("share", "Share", "{:.1%}"),
        Column("day", "Day"),
    ]
    content = workbook("T", [], [Table(frame, "S", layout=layout)], {}, ENGLISH)
    assert sheets_of(content, read_only=True)["S"] == [
        ("Cases", "Cases: Range, from", "Cases: Range, to", "Share", "Day"),
        (1200, 1, 3, 0.5, dt.datetime(2024, 2, 29)),
        (None, 2, 4, None, dt.datetime(2024, 2, 29)),
    ]
    styles = [cell.number_format for cell in openpyxl.load_workbook(io.BytesIO(content))["S"][2]]
    assert styles == ["#,##0", "#,##0", "#,##0", "#,##0.0%", "yyyy-mm-dd"]


def test_each_row_of_the_workbook_stands_alone_and_agrees_with_the_tables(tmp_path):
    sheets = sheets_of((run(tmp_path) / "bulletin.xlsx").read_bytes())
    total, first, *others = records(sheets["Alerts"])
    assert (first["Place"], first["Status"], first["Unit"]) == ("B", "alert", "cases")
    assert "Dengue" in first.values()
    assert (first["From"], first["To"]) == (dt.datetime(2020, 12, 20), dt.datetime(2020, 12, 26))
    reported = next(name for name in first if name.startswith("Reported"))
    assert total[reported] == sum(row[reported] for row in (first, *others))
    table = pl.read_csv(tmp_path / "forecast.csv", try_parse_dates=True)
    written = {
        (row["Place"], row["To"].date()): row["Forecast"] for row in records(sheets["Forecast"])
    }
    assert all(isinstance(value, int) for value in written.values())
    for place, date, value in table.select("location", "date", "forecast").rows():
        assert written[place, date] == round(value)


def test_text_stays_text_in_word():
    file = word.WordFile("<b>\x00\udcff", "x" * 300, ENGLISH)
    file.add(Section("A & B", [TEXTS, tuple(HOSTILE)]))
    document = docx.Document(io.BytesIO(file.content()))
    assert [row.cells[0].text for row in document.tables[0].rows] == ["name", *HOSTILE, "bell"]
    assert [
        each.text for each in document.paragraphs if each.style.name == "List Bullet"
    ] == HOSTILE


def test_the_word_bulletin_has_real_parts_in_its_language(french):
    document = docx.Document(french / "bulletin.docx")
    styled = [(each.style.name, each.text) for each in document.paragraphs]
    assert {("Title", "R&D <office>"), ("Heading 1", "Pour la planification")} <= set(styled)
    assert "modèle de langage" in styled[-1][1]
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    assert any(row[0] == "B" and row[1].startswith("alerte") for row in rows)
    assert any("Approuvé par" in "".join(row) for row in rows)
    assert len(document.inline_shapes) >= 3
    assert all(document.element.xpath("//wp:docPr/@descr"))
    assert document.styles.element.xpath("w:docDefaults//w:lang/@w:val") == ["fr-FR"]
    assert document.sections[0].footer._element.xpath("//@w:instr") == ["PAGE", "NUMPAGES"]


def test_a_repeat_gives_the_same_bytes(french, tmp_path):
    again = run(tmp_path, format="docx", language="fr")
    for name in ("bulletin.docx", "bulletin.xlsx"):
        assert (again / name).read_bytes() == (french / name).read_bytes()
        assert {each.date_time[0] for each in zipfile.ZipFile(again / name).filelist} == {1980}


def test_without_the_means_to_draw_word_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("epivane.outputs.kit.chart.find_spec", lambda name: None)
    document = docx.Document(run(tmp_path, format="docx", bulletin_for="B") / "places" / "b.docx")
    assert not document.inline_shapes
    assert any("could not be drawn" in each.text for each in document.paragraphs)


@pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftotext")), reason="no office")
@pytest.mark.parametrize("name", ["bulletin.docx", "bulletin.xlsx"])
def test_libreoffice_prints_it(french, name, tmp_path):
    profile = f"-env:UserInstallation={(french.parent / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path]
    subprocess.run([*convert, french / name], check=True, capture_output=True, timeout=120)
    printed = subprocess.check_output(["pdftotext", tmp_path / "bulletin.pdf", "-"], text=True)
    assert "R&D <office>" in printed
    assert "Prévision" in printed
    assert "###" not in printed


def test_every_sheet_that_is_cut_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 10)
    panel = make_panel(seasonal_counts(3, level=20))
    epivane.forecast(panel.until(panel.n_periods - 5), model="flat", out=tmp_path)
    epivane.forecast(panel, model="flat", out=tmp_path, previous=tmp_path)
    book = sheets_of((tmp_path / "bulletin.xlsx").read_bytes())
    notices = [line for line, _ in book["Summary"] if line.startswith("The sheet")]
    assert notices == [
        "The sheet Forecast has the first 10 of 16 rows.",
        "The sheet Last forecast has the first 10 of 12 rows.",
    ]
    assert len(book["Last forecast"]) == 11
