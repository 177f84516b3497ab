"""Any panel, in any layout, spelling and format, reads back the same."""

import csv
import datetime as dt
import gzip
import io

import numpy as np
import polars as pl
import xlsxwriter
from epiweeks import Week
from hypothesis import given, settings
from hypothesis import strategies as st

import epivane
from epivane.core.periods import Calendar, Period
from tests.reading.views import series

PLACES = ["São Paulo", "Korea, South", "NA", "01", 'The "Hill"', "القاهرة", "Region 7", "Nord-Est"]
SPANISH = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"


def iso(day):
    return day.isocalendar()[:2]


def mmwr(day):
    return Week.fromdate(day).weektuple()


DATES = [
    "{:%Y-%m-%d}".format,
    "{:%Y/%m/%d}".format,
    "{:%d %b %Y}".format,
    "{:%B %d, %Y}".format,
    "{:%d-%b-%y}".format,
    "{:%Y%m%d}".format,
    "{:%Y-%m-%d}T00:00:00+09:00".format,
    lambda day: str((day - dt.date(1899, 12, 30)).days),
]
# The period, the weekday or None for the first of a month, a spelling, and the options it needs.
SPELLINGS = [
    *(
        (period, weekday, spell, {})
        for spell in DATES
        for period, weekday in [("day", 2), ("week", 4), ("month", None)]
    ),
    ("day", 2, "{:%d/%m/%Y}".format, {"day_first": True}),
    ("week", 5, "{:%m/%d/%y}".format, {"day_first": False}),
    ("week", 6, lambda day: "{}-W{:02}".format(*iso(day)), {"calendar": "iso"}),
    ("week", 6, lambda day: "{}W{}".format(*iso(day)), {"calendar": "iso"}),
    ("week", 6, lambda day: "W{1} {0}".format(*iso(day)), {"calendar": "iso"}),
    ("week", 6, lambda day: "{}{:02}".format(*iso(day)), {"calendar": "iso", "period": "week"}),
    ("week", 5, lambda day: "{}SunW{}".format(*mmwr(day)), {}),
    ("week", 5, lambda day: "{}-W{:02}".format(*mmwr(day)), {"calendar": "mmwr"}),
    ("week", 6, lambda day: f"{day - dt.timedelta(6)}/{day}", {}),
    ("month", None, "{:%Y-%m}".format, {}),
    ("month", None, "{:%Y%m}".format, {"period": "month"}),
    ("month", None, "{:%B %Y}".format, {}),
    ("month", None, "{:%b-%y}".format, {}),
    ("month", None, "{:%m/%Y}".format, {}),
    ("month", None, lambda day: f"{SPANISH.split()[day.month - 1]} de {day.year}", {}),
]


def long(places, labels, counts):
    rows = [
        [p, label, counts[i][j]] for i, p in enumerate(places) for j, label in enumerate(labels)
    ]
    return [["location", "period", "cases"], *rows]


def by_sex(places, labels, counts):
    rows = long(places, labels, counts)[1:]
    halves = [[p, t, sex, n] for p, t, c in rows for sex, n in (("F", c // 2), ("M", c - c // 2))]
    return [["Municipio", "Fecha", "Sexo", "Casos"], *halves]


def wide_by_date(places, labels, counts):
    return [["district", *labels], *([p, *row] for p, row in zip(places, counts, strict=True))]


def wide_by_place(places, labels, counts):
    return [["date", *places], *map(list, zip(labels, *counts, strict=True))]


def line_list(places, labels, counts):
    cases = [[t, p, 30] for p, t, count in long(places, labels, counts)[1:] for _ in range(count)]
    return [["onset date", "province", "age"], *cases]


def as_text(separator, encoding="utf-8", pack=bytes):
    def save(rows, path):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows(rows)
        path.write_bytes(pack(text.getvalue().encode(encoding)))

    return save


def as_workbook(rows, path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["Weekly return"], [], *rows]):
            sheet.write_row(at, 1, row)


def as_parquet(rows, path):
    pl.DataFrame(rows[1:], rows[0], orient="row").write_parquet(path)


FORMATS = [
    as_text(","),
    as_text(";", "utf-8-sig"),
    as_text("\t", "utf-16"),
    as_text(",", pack=gzip.compress),
    as_workbook,
    as_parquet,
]


@settings(max_examples=400)
@given(
    spelling=st.sampled_from(SPELLINGS),
    layout=st.sampled_from([long, by_sex, wide_by_date, wide_by_place, line_list]),
    save=st.sampled_from(FORMATS),
    places=st.lists(st.sampled_from(PLACES), min_size=2, max_size=4, unique=True),
    start=st.dates(dt.date(1995, 1, 1), dt.date(2030, 1, 1)),
    length=st.integers(5, 60),
    seed=st.integers(0, 99),
)
def test_a_panel_reads_back_the_same(
    tmp_path_factory, spelling, layout, save, places, start, length, seed
):
    period, weekday, spell, options = spelling
    start = (
        start.replace(day=1) if weekday is None else start + dt.timedelta(weekday - start.weekday())
    )
    dates = Calendar(Period(period), start).dates(range(length)).tolist()
    counts = np.random.default_rng(seed).integers(0, 6, (len(places), length))
    counts[:, [0, -1]] += 1  # A list cannot show empty periods at its ends.
    path = tmp_path_factory.getbasetemp() / "round-trip"
    save(layout(places, [spell(day) for day in dates], counts.tolist()), path)

    panel = epivane.read(path, **options)

    assert panel.dates.tolist() == dates
    assert series(panel) == dict(zip(places, counts.tolist(), strict=True))


@given(st.lists(st.integers(0, 50), min_size=3, max_size=30), st.integers(0, 1000))
def test_running_totals_come_back(rises, opening):
    totals = opening + np.cumsum([0, *rises])
    dates = Calendar(Period.WEEK, dt.date(2024, 1, 6)).dates(range(len(totals)))
    panel = epivane.read(pl.DataFrame({"date": dates, "cumulative cases": totals}))
    assert panel.values[0, 1:].tolist() == rises
    assert panel.running_totals()[0, 1:].tolist() == totals[1:].tolist()
