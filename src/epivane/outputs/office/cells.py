"""A sheet's rows as XML.

XlsxWriter takes a call for each cell, and so seconds for a large country. Here the cells go without
their addresses, which the format leaves optional, so each distinct value is written only once.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence

import polars as pl

from epivane.outputs.office.fields import Field, Value
from epivane.outputs.office.package import xml_text

_DAY_ZERO = dt.date(1899, 12, 30)
_LONGEST_TEXT = 32_767
_ROWS_AT_ONCE = 2000
# Excel would read _x0041_ as the letter A.
_CODE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def rows_xml(fields: Sequence[Field], styles: Sequence[int]) -> Iterator[bytes]:
    """In pieces, from the second row on. `styles` has each field's index among the formats."""
    columns = {}
    for at, (field, style) in enumerate(zip(fields, styles, strict=True)):
        cells = [_cell(value, style) for value in field.shown.values()]
        columns[str(at)] = field.keys.replace_strict(list(field.shown), cells, default="<c/>")
    numbered = pl.DataFrame(columns).with_row_index("row", 2)
    row = pl.concat_str(pl.format('<row r="{}">', "row"), *columns, pl.lit("</row>"))
    for rows in numbered.iter_slices(_ROWS_AT_ONCE):
        yield rows.select(row.str.join().cast(pl.Binary)).item()


def _cell(value: Value, style: int) -> str:
    """Text is an inline string, which is never read as a formula, a link or a number."""
    if isinstance(value, str):
        text = xml_text(_CODE.sub("_x005F_", value[:_LONGEST_TEXT]))
        return f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    number = (value - _DAY_ZERO).days if isinstance(value, dt.date) else value
    return f'<c s="{style}"><v>{number:.15g}</v></c>'
