"""Totals that stand among their parts become the parents of those parts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from epivane.core.arrays import Floats, Ints, blocks, sum_observed
from epivane.core.messages.message import Message
from epivane.core.panel import Location, Panel
from epivane.core.places.matching import PlaceMatcher
from epivane.core.places.tree import PlaceTree
from epivane.reading.log import Log
from epivane.reading.places.subtotals import MOST_ROWS, sections, subsets, tracks
from epivane.reading.questions import HINT, PROOF, SIGN, STRONG, Question
from epivane.reading.words.labels import is_total

NONE = "none"
_TOLERANCE = 0.02
_PERIODS_COMPARED, _TARGETS_COMPARED = 200, 3
_MOST_FAMILIES, _MOST_SEARCHED = 50, 10


def with_totals_marked(panel: Panel, order: Ints | None, log: Log) -> Panel:
    """`order` lists the locations as the file does."""
    if len(panel.locations) < 2:
        return panel
    marking = _Marking(panel, log)
    families = Counter(place.parent for place in marking.locations)
    if marking.has_counts:
        for parent in [p for p in families if len(families) < _MOST_SEARCHED or not p]:
            marking.mark_subsets(parent)
        for rows in () if order is None else (order, order[::-1]):
            marking.mark_sections(rows)
    for parent in [p for p in families if len(families) < _MOST_FAMILIES or not p]:
        marking.mark_total(parent)
    if panel.wider and None in families:
        marking.mark_total_of_wider()
    locations, wider = tuple(marking.locations), tuple(marking.wider)
    groups = panel.each_group(lambda group: replace(group, locations=locations, wider=wider))
    marked = replace(panel, locations=locations, wider=wider, breakdowns=groups)
    return _with_totals_completed(marked, marking.totals, log) if marking.totals else marked


def _with_totals_completed(panel: Panel, totals: set[str | None], log: Log) -> Panel:
    """One file of several may lack the row of totals."""
    if panel.revisions is not None or not np.isnan(panel.values).any():
        return panel
    cube, tree, completed = panel.cube.copy(), panel.tree, []
    for place in sorted(filter(None, totals), key=lambda place: (-tree.depth(place), place)):
        own, sums = cube[tree.rows[place]], cube[tree.outermost_within(place)].sum(0)
        compared = ~np.isnan(own + sums)
        is_sum = (own == sums).sum(1) > 0.9 * compared.sum(1)
        if (gaps := np.isnan(own) & ~np.isnan(sums) & is_sum[:, None]).any():
            own[gaps] = sums[gaps]
            completed.append(place)
    if not completed:
        return panel
    message = Message(
        "total.completed",
        "Where it had no value, {names, quoted} was summed from its parts.",
        names=completed,
    )
    log.say("places", message)
    return replace(panel, values=cube.reshape(panel.values.shape))


def with_parents_given(panel: Panel, log: Log) -> Panel:
    """Answers such as `parent:Bo=South` put a place inside another, which need not have rows."""
    for subject in log.subjects("parent"):
        matcher, tree = PlaceMatcher(panel.tree), panel.tree
        if (row := matcher.row(subject)) is None:
            continue
        place = panel.locations[row]

        def accepts(
            answer: str, place: Location = place, matcher: PlaceMatcher = matcher
        ) -> str | None:
            found = matcher.find(answer)
            is_inside = found and place in (found, *matcher.tree.ancestors(found.id))
            return None if is_inside or not answer else found.id if found else answer

        asks = Message("parent.asks", "Which place contains {name}?", name=place.name)
        choices = {NONE: Message("parent.none", "None.")}
        choice = log.decide(Question(f"parent:{subject}", asks, choices, NONE, accepts))
        moved = replace(place, parent=None if choice == NONE else choice)
        locations = (*panel.locations[:row], moved, *panel.locations[row + 1 :])
        panel = replace(panel, locations=locations, wider=tree.wider)
    groups = panel.each_group(
        lambda group: replace(group, locations=panel.locations, wider=panel.wider)
    )
    return replace(panel, breakdowns=groups)


class _Marking:
    def __init__(self, panel: Panel, log: Log) -> None:
        self.locations, self.log = list(panel.locations), log
        self.wider = list(panel.wider)
        self.totals: set[str | None] = set()
        self._denied: set[int] = set()
        counts = [at for at, target in enumerate(panel.targets) if target.kind == "count"]
        self.has_counts = bool(counts)
        recent = panel.cube[:, :, -_PERIODS_COMPARED:]
        sums = sum_observed(recent).sum(0)
        busiest = sorted(counts, key=lambda at: -sums[at])[:_TARGETS_COMPARED] or [0]
        compared = recent if len(panel.targets) == 1 else recent[:, busiest]
        self.values: Floats = compared.reshape(len(self.locations), -1)
        self._told = {subject.casefold() for subject in log.subjects("total")}

    def mark_sections(self, order: Ints) -> None:
        """Bulletins list a region just above or below its districts."""
        rows = order[[self.locations[row].parent is None for row in order]]
        for head, end in sections(self.values, rows):
            self._settle(self._summing(rows[head]), rows[head], rows[head + 1 : end].tolist())

    def mark_subsets(self, parent: str | None) -> None:
        if len(rows := self._inside(parent)) > MOST_ROWS:
            return
        for total, parts in subsets(np.nan_to_num(self.values[rows])):
            self._settle(self._summing(rows[total]), rows[total], [rows[part] for part in parts])

    def mark_total(self, parent: str | None) -> None:
        """The total of all the others, which may be out by a little, or cover more than they do."""
        for row, question in self._candidates(self._inside(parent)):
            parts = [other for other in self._inside(parent) if other != row]
            if self._settle(question, row, parts):
                return

    def mark_total_of_wider(self) -> None:
        """A grand total beside provinces that have no rows, but only their districts have."""
        rows = self._inside(None)
        tree = PlaceTree(self.locations, self.wider)
        below = [
            row
            for place in self.wider
            if not place.parent
            for row in tree.outermost_within(place.id)
        ]
        for row, question in self._candidates(rows + below):
            others = [other for other in rows if other != row]
            if row in rows and self._settle(question, row, others, len(below)):
                total = self.locations[row].id
                self.wider = [replace(place, parent=place.parent or total) for place in self.wider]
                return

    def _candidates(self, rows: list[int]) -> Iterator[tuple[int, Question]]:
        if len(rows) < 2:
            return
        largest = int(sum_observed(self.values)[rows].argmax())
        for at in sorted(range(len(rows)), key=lambda at: at != largest):
            place = self.locations[rows[at]]
            is_told = place.id.casefold() in self._told and place.id not in self.totals
            if rows[at] in self._denied or not (at == largest or is_told or is_total(place.name)):
                continue
            question = self._question(rows[at])
            self._weigh(question, place, self.values[rows[at]], np.delete(rows, at))
            if question.weights or is_told:
                yield rows[at], question

    def _weigh(self, question: Question, place: Location, own: Floats, others: Ints) -> None:
        rest, least, most = self._sum_and_range(others)
        compared = ~np.isnan(own + most) & ((own > 0) | (own + rest > 0))
        own, rest, least, most = (each[compared] for each in (own, rest, least, most))
        is_named = is_total(place.name)
        is_ample = len(others) > 1 and len(own) > 2 and self.has_counts

        def mostly(holds: np.ndarray) -> bool:
            return len(holds) > 0 and bool(holds.mean() >= 0.8)

        if is_named:
            question.favour("yes", SIGN, Message("total.named", "Its name says so."))
        if (is_ample or is_named) and mostly(np.abs(rest - own) <= _TOLERANCE * own):
            is_chance = not is_named and len(others) < 4 and not mostly(rest == own)
            why = Message("total.sums", "It is the sum of the others.")
            question.favour("yes", SIGN if is_chance else PROOF, why)
        elif is_named and (not len(own) or mostly(own >= 0.9 * rest)):
            question.favour(
                "yes", SIGN, Message("total.covers", "It is as large as all the others.")
            )
        elif is_named and not self.has_counts:
            if mostly((own <= most) & (own >= least)):
                question.favour("yes", SIGN, Message("total.between", "It lies among the others."))
        elif is_named and not mostly(own >= most):
            question.favour("no", STRONG, Message("total.smaller", "But others are larger."))
        elif is_ample and len(own) > 9 and mostly((own >= 0.95 * rest) & (own <= 1.25 * rest + 2)):
            is_tight = len(others) > 4 and mostly((own >= rest) & (own <= 1.1 * rest + 2))
            if is_tight or tracks(own, rest):
                why = Message("total.near", "It keeps a little over their sum.")
                question.favour("yes", STRONG if tracks(own, rest) else HINT, why)

    def _sum_and_range(self, rows: Ints) -> tuple[Floats, Floats, Floats]:
        """By period: the sum of these rows, and their least and greatest value."""
        width = self.values.shape[1]
        sums, (least, most) = np.zeros(width), np.full((2, width), np.nan)
        for block in blocks(len(rows), width):
            values = self.values[rows[block]]
            sums += np.nansum(values, axis=0)
            least = np.fmin(least, np.fmin.reduce(values))
            most = np.fmax(most, np.fmax.reduce(values))
        return sums, least, most

    def _summing(self, row: int) -> Question:
        question = self._question(row)
        question.favour("yes", PROOF, Message("total.of_some", "It is the sum of some others."))
        return question

    def _question(self, row: int) -> Question:
        place = self.locations[row]
        choices = {
            "yes": Message("total.yes", "It is their total, and is never added to them."),
            "no": Message("total.no", "It is a place like the others."),
        }
        asks = Message(
            "total.asks", "Is {name, quoted} the total of other places?", name=place.name
        )
        return Question(f"total:{place.id}", asks, choices)

    def _inside(self, parent: str | None) -> list[int]:
        return [row for row, place in enumerate(self.locations) if place.parent == parent]

    def _settle(self, question: Question, total: int, parts: list[int], more: int = 0) -> bool:
        if self.log.decide(question) == "no":
            self._denied.add(total)
            return False
        name = self.locations[total].id
        self.totals.add(name)
        message = Message(
            "total.kept",
            "{name, quoted} is kept, as the total of {count, plural, one {# other} other {# "
            "others}}.",
            name=name,
            count=len(parts) + more,
        )
        self.log.say("places", message)
        for row in parts:
            self.locations[row] = replace(self.locations[row], parent=name)
        return True
