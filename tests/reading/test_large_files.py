"""The ways of working that only large files take must give what the plain ones give."""

import numpy as np
import polars as pl
import pytest

import epivane
from epivane.core import arrays
from epivane.reading.formats import frames
from tests.panels import make_panel, seasonal_counts


@pytest.mark.parametrize("order", ["location", "date", "value"])
def test_blocks_and_categories_change_nothing(tmp_path, monkeypatch, order):
    counts = seasonal_counts(3, level=20)
    counts = np.vstack([counts, counts.sum(0)])
    counts[1, 5] = np.nan
    frame = make_panel(counts).to_frame().with_columns(target=pl.lit("dengue"))
    frame.sort(order, descending=True).write_parquet(path := tmp_path / "cases.parquet")
    plain = epivane.read(path)
    monkeypatch.setattr(arrays, "_CELLS_PER_BLOCK", 50)
    monkeypatch.setattr(frames, "_MANY_ROWS", 100)
    large = epivane.read(path)
    names = frames.read_parquet("", path.read_bytes()).frame["location"]
    assert isinstance(names.dtype, pl.Categorical)
    assert epivane.read(path, rename="A=Z").locations[-1].name == "Z"
    assert (large.locations, large.notes) == (plain.locations, plain.notes)
    assert [place.parent for place in large.locations] == ["D", "D", "D", None]
    np.testing.assert_array_equal(large.values, counts)


def test_a_few_running_totals_among_thousands_of_places_are_asked_about(tmp_path):
    counts = seasonal_counts(3000, 80, level=20)
    counts[[7, 1501, 2999]] = counts[[7, 1501, 2999]].cumsum(1)
    make_panel(counts).to_frame().write_csv(tmp_path / "cases.csv")
    with pytest.raises(epivane.NeedsDecision, match="hardly ever falls"):
        epivane.read(tmp_path / "cases.csv")
