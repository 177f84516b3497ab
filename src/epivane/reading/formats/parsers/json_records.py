"""JSON: DHIS2's data value sets and analytics, and any list of records."""

from collections import Counter
from typing import Any

import msgspec
import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats import faults
from epivane.reading.formats.frames import typed_table
from epivane.reading.formats.table import Table

Columns = dict[str, list[Any]]
_SHARED_BY_A_SET = ("period", "orgUnit", "attributeOptionCombo")
_DIMENSIONS = {"dx": "Data", "pe": "Period", "ou": "Organisation unit", "co": "categoryoptioncombo"}
_ARITHMETIC = ("numerator", "denominator", "factor", "multiplier", "divisor")
_WRAPPERS = ("attributes", "properties", "fields")
_DEEPEST = 3


def read_json(name: str, data: bytes) -> Table:
    document = _parsed(name, data)
    is_object = isinstance(document, dict)
    if is_object and _are(dict, document.get("headers")) and "rows" in document:
        columns = _analytics(document)
    elif is_object and _are(dict, document.get("dataValues")):
        shared = {key: document[key] for key in _SHARED_BY_A_SET if key in document}
        values = _columns([shared | value for value in document["dataValues"]])
        columns = {key.lower(): cells for key, cells in values.items()}
    elif is_object and _are(list, [*document.values()]) and not _records(document, 1):
        columns = document
    else:
        columns = _columns(_records(document, _DEEPEST))
    if len({len(cells) for cells in columns.values()}) != 1:
        raise InputError(
            Message(
                "json.no_table",
                "{name} is JSON, but holds no list of records. Export the data as CSV or Excel.",
                name=name,
            )
        )
    return typed_table(name, pl.DataFrame([_series(*column) for column in columns.items()]))


def _parsed(name: str, data: bytes) -> Any:
    """One document, or one on each line."""
    decoder = msgspec.json.Decoder()
    try:
        documents = decoder.decode_lines(data)
    except (msgspec.DecodeError, RecursionError):
        raise faults.damaged(name, "JSON") from None
    return documents[0] if len(documents) == 1 else documents


def _are(kind: type, items: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(i, kind) for i in items)


def _records(document: Any, depth: int) -> list[dict[str, Any]]:
    """The longest list of objects, and those like it, each with the key that it is under.

    Map servers keep each object's fields a level down.
    """
    if _are(dict, document):
        wrapper = next((key for key in _WRAPPERS if _are(dict, [r.get(key) for r in document])), "")
        return [record[wrapper] for record in document] if wrapper else list(document)
    inner = document if isinstance(document, dict) and depth else {}
    lists = {key: found for key, value in inner.items() if (found := _records(value, depth - 1))}
    longest = max(lists.values(), key=len, default=[])
    alike = {key: found for key, found in lists.items() if _are_alike(found[0], longest[0])}
    if len(alike) < 2:
        return longest
    column = f"key {depth}" if "key" in longest[0] else "key"
    return [{column: key, **record} for key, found in alike.items() for record in found]


def _are_alike(record: dict[str, Any], other: dict[str, Any]) -> bool:
    return 3 * len(record.keys() & other.keys()) >= 2 * len(record.keys() | other.keys())


def _columns(records: list[dict[str, Any]]) -> Columns:
    keys = dict.fromkeys(key for record in records for key in record)
    return {key: [record.get(key) for record in records] for key in keys}


def _analytics(document: dict[str, Any]) -> Columns:
    """As DHIS2 would write it in CSV, with names for ids where it gives them."""
    rows, names = document["rows"], _names(document.get("metaData"))
    if not _are(list, rows) or {len(row) for row in rows} != {len(document["headers"])}:
        return {}
    columns = {}
    for header, cells in zip(document["headers"], zip(*rows, strict=True), strict=True):
        key = str(header.get("name"))
        is_named = key != "pe" and header.get("meta", key in _DIMENSIONS)
        if key not in _ARITHMETIC:
            heading = _DIMENSIONS.get(key) or str(header.get("column") or key)
            columns[heading] = _named(list(map(str, cells)), names) if is_named else list(cells)
    return columns


def _names(metadata: Any) -> dict[str, str]:
    items = metadata.get("items") or metadata.get("names") if isinstance(metadata, dict) else None
    if not isinstance(items, dict):
        return {}
    return {key: str(v.get("name", key) if isinstance(v, dict) else v) for key, v in items.items()}


def _named(ids: list[str], names: dict[str, str]) -> list[str]:
    """Namesakes keep their ids, or they would become one."""
    own = {key: names.get(key, key) for key in set(ids)}
    uses = Counter(name.casefold() for name in own.values())
    clashing = {key for key, name in own.items() if uses[name.casefold()] > 1 and name != key}
    return [f"{own[key]} ({key})" if key in clashing else own[key] for key in ids]


def _series(name: str, cells: list[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds and kinds <= {int, float}:
        return pl.Series(name, cells, pl.Float64, strict=False)
    if kinds - {str}:
        cells = [_text(cell) for cell in cells]
    return pl.Series(name, cells, pl.String)


def _text(cell: Any) -> str | None:
    if cell is None or isinstance(cell, dict | list):
        return None
    return str(cell).lower() if isinstance(cell, bool) else str(cell)
