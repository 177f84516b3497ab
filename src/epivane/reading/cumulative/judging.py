"""Whether a target's values are running totals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import numpy as np

from epivane.core.arrays import Bools, Floats
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Calendar
from epivane.reading.columns.measures import declares_cumulative
from epivane.reading.columns.records import JOHNS_HOPKINS, Readings, Records
from epivane.reading.cumulative.course import MANY_RISES, Course
from epivane.reading.log import Log
from epivane.reading.questions import HINT, SIGN, STRONG, Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import mentions

_SERIES_JUDGED, _FEWEST_RISES, _FEW_PLACES = 200, 12, 30
_TOTALS = lex.vocabulary("total totales")


@dataclass(eq=False)
class _Case:
    """One target. It has no `course` where an option or the kind of file has settled the matter.

    That is of a sample of the places, and `every` of all.
    """

    name: str
    heading: str
    course: Course | None
    column: str = ""
    is_hinted: bool = False
    is_trusted: bool = False
    every: Course | None = None
    taken: str | None = None

    @property
    def declared(self) -> bool | None:
        return declares_cumulative(self.heading)

    @cached_property
    def question(self) -> Question:
        choices = {
            "no": Message("cumulative.no", "Each value is that period's own count."),
            "yes": Message("cumulative.yes", "Each is the total so far, and is differenced."),
        }
        asks = Message("cumulative.asks", "Is {name, quoted} a running total?", name=self.name)
        question = Question(f"cumulative:{self.name}", asks, choices, "no", {"some": "some"}.get)
        if self.course is None:
            return question
        if self.declared is not None:
            why = Message("cumulative.heading", "It is headed {text, quoted}.", text=self.heading)
            question.favour("yes" if self.declared else "no", STRONG + HINT, why)
        elif self.is_trusted:
            why = Message("cumulative.frame", "A frame's values are taken as they are.")
            question.favour("no", STRONG, why)
            return question
        weigh = _weigh_wavering if self.course.wavers else _weigh_rising
        weigh(question, self, self.course)
        return question


def running_series(
    panel: Panel, sources: Sequence[tuple[Records, Readings]], given: bool | None, log: Log
) -> Bools:
    """By location and target. A target with too little evidence follows those that have more."""
    step = 1 + len(panel.locations) // _SERIES_JUDGED
    cases = []
    for at, (table, own) in enumerate(sources):
        course = Course(panel.cube[::step, at], panel.calendar, own.kind == "count")
        is_settled = table.is_list or given is not None
        is_uniform = JOHNS_HOPKINS in table.hints
        every = None if is_uniform else replace(course, values=panel.cube[:, at])
        details = own.column, _is_hinted(table, own), own.trusted, every
        cases.append(_Case(own.name, own.heading, None if is_settled else course, *details))
    option = None if given is None else "yes" if given else "no"
    for case in sorted(cases, key=_clarity, reverse=True):
        if case.question.shown is None and case.declared is None:
            _follow(case, [other for other in cases if other.taken and other.declared is None])
        case.taken = log.decide(case.question, option)
    running = np.zeros(panel.cube.shape[:2], dtype=bool)
    for at, case in enumerate(cases):
        in_some = case.taken == "some" and Course(panel.cube[:, at], panel.calendar).running
        running[:, at] = True if case.taken == "yes" else in_some
    if not running.any():
        _point_out_rises(cases[0], log)
    return running


def are_running_tests(tests: Floats, calendar: Calendar, heading: str, log: Log) -> bool:
    course = Course(tests[:: 1 + len(tests) // _SERIES_JUDGED], calendar)
    question = _Case("tests", heading, course).question
    question.usual = question.ranked[0]  # It changes no count.
    return log.decide(question) == "yes"


def _weigh_wavering(question: Question, case: _Case, course: Course) -> None:
    is_clear = course.fall_share > 0.25 and course.falls >= 6
    question.favour("no", STRONG * is_clear, _moves(course))
    if case.is_hinted and course.fall_share < 0.25 and course.rises >= _FEWEST_RISES:
        question.favour("yes", HINT, _hint())
    if case.declared is None and course.collapses:
        question.usual = None
        why = Message("cumulative.collapse", "It climbs without a fall, and then drops at once.")
        question.favour("yes", STRONG * is_clear + HINT, why)
    elif case.declared is not False:
        _weigh_mixture(question, case, course)


def _weigh_mixture(question: Question, case: _Case, sample: Course | None) -> None:
    every = case.every if case.declared is None else None
    if (sample and sample.is_mixed) or (every and every.extremes.is_mixed):
        some = Message("cumulative.some", "Only in the places where it hardly ever falls.")
        question.choices["some"], question.usual = some, None
        why = Message("cumulative.mixed", "In some places it hardly ever falls.")
        question.favour("some", max(question.weights.values(), default=0) + HINT, why)


def _weigh_rising(question: Question, case: _Case, course: Course) -> None:
    weight = _weight(course)
    is_unbroken = course.rises >= 3 * MANY_RISES and not course.falls
    if weight == STRONG or (case.declared is False and is_unbroken):
        question.favour("yes", STRONG, _moves(course))
        question.usual = None
    elif weight and case.declared is None:
        question.favour("yes", 0 if course.grows_on else weight, _moves(course))
        question.usual = None
        if course.grows_on:
            question.mention(Message("cumulative.growing", "A growing outbreak would do so too."))
    if case.is_hinted and case.declared is None and course.rises > 3:
        question.favour("yes", HINT, _hint())
    if case.declared is not False:
        # Among many running totals, some are much corrected, such as those of unassigned cases.
        _weigh_mixture(question, case, course if len(course.values) <= _FEW_PLACES else None)


def _weight(course: Course) -> float:
    """For running totals, of a course that hardly falls."""
    if course.rises < _FEWEST_RISES:
        return HINT if course.is_steady or (course.periods >= 8 and not course.falls) else 0
    if course.restarts_yearly and course.periods >= _FEWEST_RISES:
        return STRONG
    if course.grows_on:
        return HINT
    if course.is_steady or (course.periods >= MANY_RISES and course.fall_share <= 0.05):
        return STRONG
    return SIGN if course.rises >= MANY_RISES and course.periods >= 15 else HINT


def _follow(case: _Case, earlier: list[_Case]) -> None:
    """Targets in one column are alike. So are columns, unless one rises where the others waver."""
    kin = [other for other in earlier if other.column == case.column]
    rising = [o for o in earlier if o.taken == "yes" or not o.question.weights.get("no")]
    peers = [o for o in kin or rising if any(o.question.weights.values()) or not o.question.usual]
    if case.course is None or not peers:
        return
    choice = "yes" if 2 * sum(other.taken == "yes" for other in peers) >= len(peers) else "no"
    if choice == "no" or case.course.fall_share <= 0.25 or kin:
        why = Message("cumulative.peers", "It goes with {name, quoted}.", name=peers[0].name)
        case.question.favour(choice, STRONG + SIGN, why)


def _clarity(case: _Case) -> tuple[bool, int]:
    return case.question.shown is not None, case.course.rises if case.course else 0


def _is_hinted(table: Records, readings: Readings) -> bool:
    titles = (*table.hints, PurePath(table.name).name)
    is_titled = JOHNS_HOPKINS in titles or any(mentions(t, lex.CUMULATIVE) for t in titles)
    return is_titled or mentions(readings.heading, _TOTALS)


def _hint() -> Message:
    return Message("cumulative.hinted", "Its title or headings suggest so.")


def _moves(course: Course) -> Message:
    return Message(
        "cumulative.moves",
        "It rises {rises, plural, one {once} other {# times}} and "
        "{falls, plural, =0 {never falls} one {falls once} other {falls # times}}.",
        rises=course.rises,
        falls=course.falls,
    )


def _point_out_rises(case: _Case, log: Log) -> None:
    if case.course and case.course.rises > 2 and not case.course.falls and case.declared is None:
        advice = Message("cumulative.ask", "To read them as running totals, add `cumulative=true`.")
        message = Message(
            "cumulative.rising",
            "The values never fall, but were read as each period's own.",
            advice=advice,
        )
        log.warn("cumulative", message)
