"""Tables as an Excel workbook that is ready to filter and to print."""

import io
import math
import re
import textwrap
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from epivane.core.messages.message import ReaderMessage, Wording
from epivane.outputs.kit.chart import INK, MUTED
from epivane.outputs.kit.report import Fact
from epivane.outputs.kit.table import Table
from epivane.outputs.kit.text import Text, said
from epivane.outputs.office.cells import rows_xml
from epivane.outputs.office.fields import TEXT, Field, Styles, fields_of
from epivane.outputs.office.package import NO_DATE, packed, parts_of
from epivane.outputs.office.styles import MARKS, WASH

_A4 = 9
# In characters.
_NARROWEST, _WIDEST, _PAGE_WIDTH = 10, 100, 210
_LABEL_WIDTH, _LINE_HEIGHT = 30, 15
_ROWS_END = b"</sheetData>"


def workbook(
    title: Text,
    summary: Sequence[Text | Fact],
    tables: Sequence[Table],
    styles: Styles,
    wording: Wording,
) -> bytes:
    """A sheet of text, and then one for each table that has rows, named by its title.

    XlsxWriter makes all but the tables' rows, which `cells` writes into its file.
    """
    file, heading = io.BytesIO(), said(title, wording)
    filled = [
        (said(table.title, wording), fields)
        for table in tables
        if (fields := fields_of(table, wording, styles))
    ]
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": heading, "created": NO_DATE})
        name = said(ReaderMessage("sheet.summary", "Summary"), wording)
        _write_summary(book, _sheet(book, name, heading), heading, summary, wording)
        # Of two equal formats, only the first learns its index.
        style = cache(lambda **properties: book.add_format(properties))
        formats = [_lay_out(_sheet(book, name, heading), fields, style) for name, fields in filled]
    parts, with_rows = parts_of(file.getvalue()), {}
    for number, ((_, fields), used) in enumerate(zip(filled, formats, strict=True), 2):
        rows = rows_xml(fields, [each.xf_index for each in used])
        part = f"xl/worksheets/sheet{number}.xml"
        # A reader that trusted the stated extent would stop at the headings.
        extent = f'<dimension ref="A1:{xl_rowcol_to_cell(len(fields[0].keys), len(fields) - 1)}"/>'
        empty = re.sub(rb"<dimension .*?>", extent.encode(), parts[part], count=1)
        before, end, after = empty.partition(_ROWS_END)
        with_rows[part] = chain([before], rows, [end, after])
    return packed({**parts, **with_rows})


def _sheet(book: Any, name: str, heading: str) -> Any:
    """An office's translation may give a name that Excel forbids, or the same name twice."""
    name = re.sub(r"[\[\]:*?/\\]", " ", name)[:31].strip("' ")
    is_taken = name.lower() in map(str.lower, book.sheetnames)
    sheet = book.add_worksheet(None if is_taken or not name else name)
    sheet.set_paper(_A4)
    # A header has at most 255 characters, and in it an ampersand begins a command.
    sheet.set_header(f"&L{' '.join(heading[:120].split()).replace('&', '&&')}&R&A")
    sheet.set_footer("&R&P / &N")
    return sheet


def _write_summary(
    book: Any, sheet: Any, heading: str, lines: Sequence[Text | Fact], wording: Wording
) -> None:
    wrapped = {"text_wrap": True, "valign": "top"}
    plain, label = book.add_format(wrapped), book.add_format(wrapped | {"font_color": MUTED})
    large = book.add_format(wrapped | {"bold": True, "font_size": 14, "font_color": INK})
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    sheet.set_column(0, 0, _LABEL_WIDTH)
    sheet.set_column(1, 1, _WIDEST - _LABEL_WIDTH)
    for row, line in enumerate([heading, *lines]):
        if isinstance(line, Fact):
            texts = [said(text, wording) for text in (line.label, line.value, line.detail)]
            text = "\n".join(filter(None, texts[1:]))
            sheet.write_string(row, 0, texts[0], label)
            sheet.write_string(row, 1, text, plain)
            height = max(_lines(texts[0], _LABEL_WIDTH), _lines(text, _WIDEST - _LABEL_WIDTH))
        else:
            text, style = said(line, wording), plain if row else large
            sheet.merge_range(row, 0, row, 1, "", style)
            sheet.write_string(row, 0, text, style)
            height = _lines(text, _WIDEST) if row else _lines(text, _WIDEST * 2 // 3)
        # Excel does not fit a row of merged cells to its text.
        sheet.set_row(row, _LINE_HEIGHT * (1 if row else 1.3) * height + 6)


def _lay_out(sheet: Any, fields: Sequence[Field], style: Callable[..., Any]) -> list[Any]:
    """All but the values. Returns each column's format."""
    last_row, widths, formats = len(fields[0].keys), list(map(_width, fields)), []
    sheet.set_landscape()
    sheet.fit_to_pages(math.ceil(sum(widths) / _PAGE_WIDTH), 0)
    sheet.repeat_rows(0)
    sheet.repeat_columns(0)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, last_row, len(fields) - 1)
    for at, (field, width) in enumerate(zip(fields, widths, strict=True)):
        is_text = field.style == TEXT
        place = {"valign": "top", "align": "left" if is_text else "right", "indent": int(is_text)}
        formats.append(style(num_format=field.style, text_wrap=width == _WIDEST, **place))
        sheet.set_column(at, at, width, formats[-1])
        heading = style(bold=True, bottom=1, bg_color=WASH, text_wrap=True, **place)
        sheet.write_string(0, at, field.heading, heading)
        _colour_marks(sheet, at, field, style)
    lines = max(_lines(field.heading, w - 2) for field, w in zip(fields, widths, strict=True))
    # One more is left for the filters' buttons.
    sheet.set_row(0, _LINE_HEIGHT * (lines + 1))
    return formats


def _colour_marks(sheet: Any, at: int, field: Field, style: Callable[..., Any]) -> None:
    for text, mark in sorted(field.marks.items()):
        if mark in MARKS:
            ink, fill = MARKS[mark]
            rule = {
                "type": "cell",
                "criteria": "==",
                "value": '"{}"'.format(text.replace('"', '""')),
                "format": style(font_color=ink, bg_color=fill, bold=True),
            }
            sheet.conditional_format(1, at, len(field.keys), at, rule)


def _width(field: Field) -> int:
    """A number needs room for its separators, or it is shown as ####. A heading may wrap."""
    longest = max(map(len, map(str, field.shown.values())))
    value = longest if field.style == TEXT else 1.3 * longest
    heading = max(len(field.heading) / 3, *map(len, field.heading.split(" ")))
    return int(min(max(value + 3, heading + 4, _NARROWEST), _WIDEST))


def _lines(text: str, width: int) -> int:
    return sum(len(textwrap.wrap(line, width)) or 1 for line in text.split("\n"))
