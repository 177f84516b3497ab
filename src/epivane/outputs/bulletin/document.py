"""Document: all that a bulletin says, as messages, tables and charts.

The page, the Word file, the workbook and the terminal each only lay it out, so they cannot differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin.parts.diseases import situation
from epivane.outputs.bulletin.parts.hindsight import hindsight
from epivane.outputs.bulletin.parts.methods import methods
from epivane.outputs.bulletin.parts.opening import Opening, opening
from epivane.outputs.bulletin.parts.planning import planning
from epivane.outputs.bulletin.parts.quality import quality
from epivane.outputs.bulletin.parts.record import record_items
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import names, periods
from epivane.outputs.kit.report import Section
from epivane.outputs.kit.text import Text
from epivane.reading.words.labels import is_total


@dataclass(frozen=True, kw_only=True)
class Document:
    """In the order in which it is read. `situation` has a section for each disease."""

    scope: Scope
    title: Text
    dateline: Text
    opening: Opening
    situation: Sequence[Section]
    planning: Section
    for_analyst: Sequence[Section]
    credit: Text

    @classmethod
    def of(cls, scope: Scope) -> Self:
        record = [*record_items(scope), *hindsight(scope)]
        return cls(
            scope=scope,
            title=title(scope),
            dateline=periods.title(scope.calendar, scope.panel.last_date),
            opening=opening(scope),
            situation=situation(scope),
            planning=planning(scope),
            for_analyst=[
                Section(ReaderMessage("section.record", "Track record"), record, "record"),
                quality(scope),
                methods(scope),
            ],
            credit=scope.bulletin.options.credit or "",
        )

    @property
    def sections(self) -> list[Section]:
        return [*self.situation, self.planning, *self.for_analyst]


def title(scope: Scope) -> Text:
    """The user's own, or else one that names what the headline need not."""
    text: Text = scope.bulletin.options.title or ReaderMessage(
        "title.plain",
        "{period, select, day {Daily bulletin} week {Weekly bulletin} other {Monthly bulletin}}",
        period=scope.period,
    )
    is_untitled, about = not scope.bulletin.options.title, list[Text]()
    disease = names.named_disease(scope.worst.target, scope.targets)
    if is_untitled and disease and scope.is_one_disease:
        about.append(disease)
    if (
        scope.top
        and (is_untitled or scope.place)
        and scope.place_name(scope.top) != names.ALL_PLACES
        and not is_total(scope.panel.tree[scope.top].name)
    ):
        about.append(scope.place_name(scope.top))
    for part in about:
        text = ReaderMessage("title.about", "{title} · {about}", title=text, about=part)
    return text
