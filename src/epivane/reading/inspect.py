"""Every decision about a source, and for each open question what its choices would give."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from epivane.core.errors import EpivaneError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.places.names import folded
from epivane.reading.apply import Shelf, apply
from epivane.reading.decisions import Decision, asking
from epivane.reading.judge import Judge, answers_in
from epivane.reading.panel.account import account, busiest
from epivane.spec.options.data import DataOptions, Source
from epivane.spec.recipe import Recipe

_QUESTIONS_TRIED, _ROWS_SHOWN = 3, 8
_DEEPEST_SEARCH = 2


@dataclass(frozen=True, repr=False)
class Inspection:
    """How a source is read.

    Attributes:
        decisions: Everything that was decided or is still open, in the order met.
        recipe: The decisions as a run stores them.
        likeliest: The data by the likeliest choice of each open question, if that gives any.

    Example:
        found = epivane.inspect("cases.csv")
        for decision in found.open:
            print(decision.question, *map(decision.offer, decision.choices), sep="\\n")
    """

    decisions: tuple[Decision, ...]
    recipe: Recipe
    likeliest: Panel | None
    _inspector: "_Inspector"

    def __repr__(self) -> str:
        lines = (
            f"  {d.key} = {d.value or ' | '.join(d.choices)} ({d.status})" for d in self.decisions
        )
        return "\n".join([f"<Inspection with {len(self.open)} open:", *lines]) + ">"

    @property
    def panel(self) -> Panel | None:
        """The data, once no question is open."""
        return None if self.open else self.likeliest

    @property
    def first_rows(self) -> list[tuple[str, pl.DataFrame]]:
        """Each table's name and first rows. They may be patients', so they are for the screen."""
        tables = self._inspector.shelf.first_tables
        return [(table.name, table.frame[table.columns].head(_ROWS_SHOWN)) for table in tables]

    def weighed(self, key: str) -> Decision:
        """Any decision, with only the choices that lead somewhere and what each would give."""
        decision = {decision.key: decision for decision in self.decisions}[key]
        return decision if decision.outcomes else self._inspector.weighed(decision)

    @property
    def open(self) -> tuple[Decision, ...]:
        """The questions, in the order to answer them: one answer may do away with later ones."""
        return tuple(decision for decision in self.decisions if decision.status == "open")


@dataclass(frozen=True)
class Reading:
    panel: Panel
    recipe: Recipe
    decisions: tuple[Decision, ...]


def read_source(source: Source, options: DataOptions, stored: Recipe | None = None) -> Reading:
    """Raises `NeedsDecision` while a question is open."""
    found = inspect_source(source, options, stored)
    if found.panel is None:
        raise asking(found.open)
    return Reading(found.panel, found.recipe, found.decisions)


def inspect_source(
    source: Source, options: DataOptions, stored: Recipe | None = None
) -> Inspection:
    """Raises only if the source cannot be read in any way, or an answer is not valid."""
    return _Inspector(source, options, stored or Recipe(), answers_in(options)).inspection()


@dataclass(frozen=True, eq=False)
class _Trial:
    """A reading by some answers, and by the likeliest choice of each question that is left."""

    judge: Judge
    panel: Panel | None = None
    error: EpivaneError | None = None


@dataclass
class _Inspector:
    source: Source
    options: DataOptions
    stored: Recipe
    answers: Mapping[str, str]
    shelf: Shelf = field(default_factory=Shelf)

    def inspection(self) -> Inspection:
        first = self._first
        self._check(self.answers, first)
        decisions = {decision.key: decision for decision in first.judge.decisions}
        asked = 0
        for decision in first.judge.open:
            if asked < _QUESTIONS_TRIED:
                decisions[decision.key] = self.weighed(decision, is_needed=not asked)
            asked += decisions[decision.key].status == "open"
        if first.error is not None and not asked:
            raise first.error
        return Inspection(tuple(decisions.values()), first.judge.recipe, first.panel, self)

    @cached_property
    def _first(self) -> _Trial:
        return self._trial(self.answers)

    def _trial(self, answers: Mapping[str, str]) -> _Trial:
        judge = Judge(answers, self.stored)
        try:
            return _Trial(judge, apply(self.source, self.options, judge, self.shelf))
        except EpivaneError as error:
            return _Trial(judge, error=error)

    def weighed(self, decision: Decision, is_needed: bool = False) -> Decision:
        """Without its choices that lead nowhere; and settled, if the rest all give the same.

        If none leads anywhere and an answer `is_needed`, the source cannot be read.
        """
        first, key, (likeliest, *others) = self._first, decision.key, decision.choices
        tried = {choice: {**self.answers, key: choice} for choice in decision.choices}
        # An answer holds for every table, whereas unanswered they may each have gone their own way.
        taken = {ruling.taken for ruling in first.judge.rulings if ruling.question.key == key}
        trials = {
            choice: first if choice == likeliest and len(taken) == 1 else self._trial(answers)
            for choice, answers in tried.items()
        }
        viable = [
            c for c, trial in trials.items() if self._leads_on(trial, tried[c], _DEEPEST_SEARCH)
        ]
        if not viable:
            if is_needed and first.error is not None:
                raise first.error
            return decision
        is_open = decision.status == "open"
        if is_open and others and all(_is_same(first, trial, key) for trial in trials.values()):
            return replace(decision, value=likeliest, status="assumed")
        failure = [] if likeliest in viable or first.error is None else [first.error.message]
        outcomes = {choice: _outcome(trials[choice], key) for choice in viable}
        if len(set(outcomes.values())) < len(outcomes):
            outcomes = {choice: _outcome(trials[choice], key, by_place=True) for choice in viable}
        return replace(
            decision,
            choices=tuple(viable),
            evidence=(*decision.evidence, *failure),
            labels={choice: decision.labels[choice] for choice in viable},
            outcomes=outcomes,
        )

    def _leads_on(self, trial: _Trial, answers: Mapping[str, str], depth: int) -> bool:
        """Whether some answers to the questions that follow give a reading."""
        if trial.panel is not None:
            return True
        further = [decision for decision in trial.judge.open if decision.key not in answers]
        if not further or not depth:
            return bool(further)
        tries = ({**answers, further[0].key: choice} for choice in further[0].choices)
        return any(self._leads_on(self._trial(more), more, depth - 1) for more in tries)

    def _check(self, answers: Mapping[str, str], trial: _Trial) -> None:
        """Refuse a mistyped answer. One to a question that another has done away with is idle."""
        asked = {folded(decision.key): decision for decision in trial.judge.decisions}
        for key, answer in trial.judge.unheeded.items():
            met = [d for name, d in asked.items() if folded(key) in (name, name.partition(":")[0])]
            if met:
                raise SettingError(
                    Message(
                        "answers.invalid",
                        "{answer, quoted} is no answer to {key, quoted}.",
                        answer=answer,
                        key=key,
                        advice=suggestions(answer, met[0].choices),
                    )
                )
            if (
                trial.panel is not None
                and not trial.judge.open
                and not self._was_asked(key, answers)
            ):
                raise SettingError(
                    Message(
                        "answers.unknown",
                        "There is no decision called {key, quoted}.",
                        key=key,
                        advice=suggestions(key, [decision.key for decision in asked.values()]),
                    )
                )

    def _was_asked(self, key: str, answers: Mapping[str, str]) -> bool:
        earlier = list(answers.items())[: list(answers).index(key)]
        later = [pair for pair in answers.items() if pair not in earlier and pair[0] != key]
        subsets = [earlier[:count] for count in range(len(earlier) + bool(later))]
        trials = (self._trial(dict(subset)) for subset in subsets)
        return any(key == decision.key for trial in trials for decision in trial.judge.decisions)


def _outcome(trial: _Trial, key: str, by_place: bool = False) -> Message:
    if trial.panel is None:
        return Message("outcome.further", "A further question follows.")
    said, more = account(trial.panel), busiest(trial.panel) if by_place else None
    if any(decision.key != key for decision in trial.judge.open):
        return Message("outcome.likely", "Probably gives {account}", account=said, advice=more)
    return Message("outcome.gives", "Gives {account}", account=said, advice=more)


def _is_same(first: _Trial, other: _Trial, key: str) -> bool:
    one, two = first.panel, other.panel
    if one is None or two is None:
        return False
    asked = ({d.key for d in trial.judge.open} - {key} for trial in (first, other))
    places = ([(place.id, place.parent) for place in panel.locations] for panel in (one, two))
    return (
        next(asked) == next(asked)
        and next(places) == next(places)
        and (one.calendar, one.targets) == (two.calendar, two.targets)
        and np.array_equal(one.values, two.values, equal_nan=True)
    )
