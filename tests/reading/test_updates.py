"""Tables that are kept up: forms for a whole year, versions, and corrections sent later."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import epivane
from tests.panels import make_panel
from tests.reading.views import series, table

BUSY = np.random.default_rng(0).poisson([[30], [50]], (2, 52))


def form(weeks, reported):
    values = np.where(np.arange(52) < reported, BUSY, 0)[:, :weeks]
    return make_panel(values, start=dt.date(2024, 1, 1)).to_frame()


def test_a_years_form_ends_at_its_last_report():
    assert_array_equal(epivane.read(form(52, 44)).values, BUSY[:, :44])
    assert epivane.read(form(52, 44), answers={"last_zeros": "zero"}).n_periods == 52


def test_months_of_zeros_within_a_year_are_asked_about():
    assert [each.key for each in epivane.inspect(form(40, 30)).open] == ["last_zeros"]


def test_zeros_stand_over_a_holiday_and_after_an_outbreak_that_died_down():
    assert epivane.read(form(52, 50)).n_periods == 52
    wave = make_panel([40, 90, 60, 25, 8, 2, *[0] * 46], start=dt.date(2024, 1, 1))
    assert epivane.read(wave.to_frame()).n_periods == 52


def test_versions_that_leave_their_zeros_out_are_read_like_those_that_have_them():
    rng = np.random.default_rng(0)
    final = np.vstack([rng.poisson(0.8, (3, 60)), rng.integers(2, 6, 60)])
    first = np.vstack([rng.binomial(final[:3], 0.5), final[3]])
    versions = []
    for count in range(50, 61):
        panel = make_panel(np.hstack([final[:, : count - 1], first[:, count - 1 : count]]))
        versions.append(panel.to_frame().with_columns(as_of=panel.calendar.date(count)))
    whole = pl.concat(versions)
    full, sparse = (epivane.read(each) for each in (whole, whole.filter(pl.col("value") > 0)))
    for origin in (52, 59):
        assert_array_equal(sparse.until(origin).values, full.until(origin).values)
    assert_array_equal(epivane.nowcast(sparse).grid, epivane.nowcast(full).grid)


@pytest.mark.parametrize(("choice", "third"), [("short", 4), ("long", 140)])
def test_a_short_file_after_a_long_one_may_correct_it(tmp_path, choice, third):
    files = [tmp_path / "export.csv", tmp_path / "correction.csv"]
    files[0].write_text(table({"Bo": [5, 9, 140, 7, 3], "Kono": [31, 27, 44, 29, 35]}))
    files[1].write_text(table({"Bo": [None, None, 4]}))
    assert [each.key for each in epivane.inspect(files).open] == ["corrections"]
    found = series(epivane.read(files, answers={"corrections": choice}))
    assert found == {"Bo": [5, 9, third, 7, 3], "Kono": [31, 27, 44, 29, 35]}
    assert series(epivane.read(files[::-1]))["Bo"][2] == 140


@pytest.mark.parametrize("heading", ["Fecha de corte", "Date d'extraction"])
def test_a_date_of_extraction_that_tells_rows_apart_may_be_their_version(heading):
    panels = [make_panel(BUSY[:, :count] + count) for count in (20, 21, 22)]
    frame = pl.concat(p.to_frame().with_columns(pl.lit(p.last_date).alias(heading)) for p in panels)
    (question,) = epivane.inspect(frame).open
    assert (question.key, question.choices[0]) == (f"column:{heading}", "version")
    panel = epivane.read(frame, answers={question.key: "version"})
    assert_array_equal(panel.until(19).values, panels[0].values)
