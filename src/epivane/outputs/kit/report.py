"""A report as sections of text, tables and charts, written as a page and as image files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Literal, get_args

from epivane.core.errors import SettingError, suggestions
from epivane.core.messages.message import ENGLISH, Message, Wording
from epivane.core.work import crew
from epivane.core.work.workers import run_tasks
from epivane.outputs.kit.chart import Chart, can_draw
from epivane.outputs.kit.page import render_page
from epivane.outputs.kit.table import Table
from epivane.outputs.kit.text import Text
from epivane.spec.run_file import PAGE

ChartFormat = Literal["svg", "png", "pdf", "both", "none"]
CHARTS = "charts"


@dataclass(frozen=True)
class Figure:
    """`name` is that of its image file."""

    name: str
    chart: Chart
    caption: Text = ""


@dataclass(frozen=True)
class Gallery:
    """Small figures, side by side."""

    figures: Sequence[Figure]


@dataclass(frozen=True)
class Fact:
    """A label, and what stands under or beside it."""

    label: Text
    value: Text
    detail: Text = ""


@dataclass(frozen=True)
class Facts:
    """A list of definitions."""

    entries: Sequence[Fact]


@dataclass(frozen=True)
class Section:
    """Text is a paragraph, and a tuple of texts a list. On a page, `name` is its address.

    A section within another is folded, unless it `is_open`.
    """

    title: Text
    items: "Sequence[Item]"
    name: str | None = None
    is_open: bool = False

    def figures(self) -> Iterator[Figure]:
        for item in self.items:
            match item:
                case Figure():
                    yield item
                case Gallery():
                    yield from item.figures
                case Section():
                    yield from item.figures()


Item = Text | tuple[Text, ...] | Table | Figure | Gallery | Facts | Section


@dataclass(frozen=True, kw_only=True)
class Report:
    """`subject` says what kind of report it is, and `title` what it found."""

    subject: Text
    title: Text
    lead: Sequence[Text]
    cautions: Sequence[Text] = ()
    sections: Sequence[Section]

    def write(
        self,
        folder: Path,
        charts: ChartFormat,
        wording: Wording = ENGLISH,
        *,
        size: tuple[float, float | None] | None = None,
    ) -> None:
        """Write `report.html`, and where that can be done, each chart as a file in `charts`.

        `size` is the files' width and perhaps their height, in millimetres.
        """
        if charts not in get_args(ChartFormat):
            raise SettingError(
                Message(
                    "charts.unknown",
                    "Unknown format of charts {name, quoted}.",
                    name=charts,
                    advice=suggestions(charts, get_args(ChartFormat)),
                )
            )
        page = render_page("kit/templates/report.html", wording, report=self)
        (folder / PAGE).write_text(page, encoding="utf-8")
        suffixes = {"both": ["svg", "png"], "none": []}.get(charts, [charts]) if can_draw() else []
        figures = [figure for section in self.sections for figure in section.figures()]
        named = list(zip(file_names([figure.name for figure in figures]), figures, strict=True))
        # A worker may have started in another folder.
        inner, drawings = folder.absolute() / CHARTS, []
        for suffix, (name, figure) in product(suffixes, named):
            inner.mkdir(exist_ok=True)
            chart = figure.chart.sized(*size) if size else figure.chart
            drawings.append((chart, inner / f"{name}.{suffix}"))
        label = Message("progress.charts", "Drawing the charts")
        # Workers that have yet to start would gain nothing.
        list(run_tasks(partial(_draw, wording), drawings, label, here=not crew.has_started()))


def _draw(wording: Wording, drawing: tuple[Chart, Path]) -> None:
    chart, path = drawing
    chart.save(path, wording)


def file_names(names: Sequence[str]) -> list[str]:
    """Distinct on any file system. A name may be a user's, so only its letters and digits stay."""
    taken: dict[str, None] = {}
    for name in names:
        stem = candidate = re.sub(r"[\W_]+", "-", name.casefold()).strip("-")[:60] or "chart"
        copy = 1
        while candidate in taken:
            copy += 1
            candidate = f"{stem}-{copy}"
        taken[candidate] = None
    return list(taken)
