"""The docs' figures are the benchmarks' saved results."""

from collections import Counter

import numpy as np
import pytest

from benchmarks import figures

PAGE = """\
It takes [?][time], and holds [?][held] ([a link](elsewhere.md)).

<!-- table: trial -->
| Stale |
<!-- end -->

[time]: #method "trial | auto | Time"
[held]: #method "trial | auto | Held | {1:.0%} at most"
"""


@pytest.mark.parametrize("page", figures.pages(), ids=lambda page: page.name)
def test_a_page_equals_the_saved_results(page):
    text = page.read_text(encoding="utf-8")
    assert text == figures.filled(text), "Run `python -m benchmarks.figures`."


def test_no_table_stands_twice():
    texts = [page.read_text(encoding="utf-8") for page in figures.pages()]
    shown = Counter(name for text in texts for name in figures.tables_in(text))
    assert [name for name, count in shown.items() if count > 1] == []


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "RESULTS", tmp_path)
    rows = [
        {"Model": "`auto`", "Time": np.float32(1.26), "Held": np.array([0.5, 0.949])},
        {"Model": "flat", "Time": float("nan"), "Cells": 26702},
    ]
    formats = {"Time": "{:.1f} s", "Held": "{:.2f}–{:.2f}"}
    figures.report("trial", rows, formats, command="try it")
    figures.report("trial", rows[1:], formats, command="try half", save=False)


def test_marked_places_take_the_saved_table_and_its_cells(saved):
    lines = figures.filled(PAGE).splitlines()
    assert (
        lines[0]
        == "It takes [1.3 s][time], and holds [95% at most][held] ([a link](elsewhere.md))."
    )
    assert lines[3:7] == [
        "| Model | Time | Held | Cells |",
        "|---|---|---|---|",
        "| `auto` | 1.3 s | 0.50–0.95 | – |",
        "| flat | – | – | 26,702 |",
    ]
    assert lines[8].startswith("From `try it` at commit ")


@pytest.mark.parametrize("cell", ["arima | Time", "flat | Time", "auto | Memory"])
def test_a_figure_that_was_not_measured_is_an_error(saved, cell):
    with pytest.raises(LookupError):
        figures.filled(f'[?][gone]\n\n[gone]: #method "trial | {cell}"\n')
