"""Judge: settles the questions of one reading, by answers, a stored Recipe and the evidence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.places.names import folded
from epivane.reading.decisions import Decision, Status
from epivane.reading.questions import Question
from epivane.spec.options.data import DataOptions
from epivane.spec.options.declaration import by_key
from epivane.spec.recipe import Recipe, digest


@dataclass(frozen=True)
class Ruling:
    """A decision as made for one table. `taken` is its value, or the likeliest while it is open."""

    question: Question
    taken: str
    status: Status
    is_answered: bool = False
    is_given: bool = False
    doubts: tuple[Message, ...] = ()

    @property
    def decision(self) -> Decision:
        question = self.question
        choices = tuple(dict.fromkeys([self.taken, *question.ranked]))
        own = Message("decision.own", "As given.")
        return Decision(
            question.key,
            question.asks,
            None if self.status == "open" else self.taken,
            choices,
            self.status,
            (*self.doubts, *question.evidence),
            {choice: question.choices.get(choice, own) for choice in choices},
        )


@dataclass
class Judge:
    """An answer comes first, then an option, then the stored Recipe, then the evidence.

    An open question is noted and reading goes on by its likeliest choice, so that the questions
    after it come to light. `scope` begins the keys of a file that is joined to the main one.
    """

    answers: Mapping[str, str] = field(default_factory=dict)
    stored: Recipe = field(default_factory=Recipe)
    scope: str = ""
    rulings: list[Ruling] = field(default_factory=list)

    def aside(self) -> Self:
        """One that rules alike, but off the record."""
        return replace(self, rulings=[])

    def settle(self, question: Question, given: str | None = None) -> str:
        question.key = self.scope + question.key.removeprefix(self.scope)
        if not question.ranked and given is None:
            raise InputError(next(iter(question.impossible.values())))
        self.rulings.append(ruling := self._ruling(question, given))
        return ruling.taken

    def would_repeat(self, other: "Judge") -> bool:
        """Whether it has the same answers to the questions that another has ruled on."""
        keys = {ruling.question.key for ruling in other.rulings}
        return self.scope == other.scope and all(
            self.answers.get(key) == other.answers.get(key) for key in keys
        )

    def subjects(self, topic: str) -> list[str]:
        """What the answers and the Recipe speak of, on a topic: `Ward`, for `column:Ward`."""
        prefix = f"{self.scope}{topic}:"
        keys = [*self.answers, *self.stored.answered, *self.stored.inferred]
        return [key[len(prefix) :] for key in keys if key.lower().startswith(prefix)]

    def uncovered(self, key: str, labels: Iterable[str]) -> list[str]:
        """Those of some labels that no stored answer to a question has spoken for."""
        covered = set(self.stored.covered.get(key, "").split())
        return [label for label in labels if digest(label) not in covered]

    @property
    def open(self) -> list[Decision]:
        if all(ruling.status != "open" for ruling in self.rulings):
            return []
        return [decision for decision in self.decisions if decision.status == "open"]

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """One for each key, in the order met. Where several tables meet one, an open one stands."""
        rulings: dict[str, Ruling] = {}
        for ruling in self.rulings:
            earlier = rulings.setdefault(ruling.question.key, ruling)
            if ruling.status == "open" != earlier.status:
                rulings[ruling.question.key] = ruling
        return tuple(ruling.decision for ruling in rulings.values())

    @property
    def recipe(self) -> Recipe:
        """Options are stored as options. What differs from table to table is not stored."""
        answered, shown = dict(self.stored.answered), dict[str, set[str]]()
        covered = dict(self.stored.covered)
        for ruling in self.rulings:
            key = ruling.question.key
            if ruling.is_answered:
                answered[key] = ruling.question.stores(ruling.taken)
                if new := set(map(digest, ruling.question.covers(ruling.taken))):
                    covered[key] = " ".join(sorted(new.union(covered.get(key, "").split())))
            # Beside an answer stands what it overrode, so that the same evidence asks nothing new.
            found = ruling.question.shown if ruling.is_answered else ruling.taken
            if (
                found
                and ruling.question.is_kept
                and not ruling.is_given
                and ruling.status != "open"
            ):
                shown.setdefault(key, set()).add(ruling.question.stores(found))
        inferred = {key: found.pop() for key, found in shown.items() if len(found) == 1}
        return Recipe(answered, inferred, covered)

    @property
    def unheeded(self) -> dict[str, str]:
        """The answers that no question could take."""
        keys = {ruling.question.key for ruling in self.rulings if ruling.is_answered}
        heeded = {folded(name) for key in keys for name in (key, _topic(key))}
        return {key: answer for key, answer in self.answers.items() if folded(key) not in heeded}

    def _ruling(self, question: Question, given: str | None) -> Ruling:
        answer = self.answers.get(question.key)
        if answer is None and self.answers:
            loosely = {folded(key): choice for key, choice in self.answers.items()}
            # `cumulative` answers for `cumulative:cases` and every other target.
            answer = loosely.get(folded(question.key), loosely.get(folded(_topic(question.key))))
        if answer is not None and (choice := question.understood(answer)) is not None:
            return Ruling(question, choice, "sure", is_answered=True)
        if given is not None:
            return Ruling(question, given, "sure", is_given=True)
        if question.key in self.stored.answered or (
            question.is_kept and question.key in self.stored.inferred
        ):
            return self._repeated(question)
        likeliest = question.ranked[0]
        if question.shown:
            return Ruling(question, likeliest, "sure")
        return Ruling(question, likeliest, "assumed" if likeliest == question.usual else "open")

    def _repeated(self, question: Question) -> Ruling:
        inferred = self.stored.inferred.get(question.key)
        before = self.stored.answered.get(question.key, inferred) or ""
        choice = question.understood(before)
        is_answered = question.key in self.stored.answered
        # A person's answer yields only to clear evidence; a guess, to any that leans against it.
        holds = (
            question.shown in (None, choice, inferred)
            if is_answered
            else not question.leans_against(choice)
        )
        if choice is not None and holds:
            new = self.uncovered(question.key, question.covers(choice)) if is_answered else []
            if not new:
                return Ruling(question, choice, "sure", is_answered)
            doubt = Message(
                "decision.uncovered", "Last time's answer did not cover {new, quoted}.", new=new
            )
            return Ruling(question, question.ranked[0], "open", doubts=(doubt,))
        doubt = Message(
            "decision.contradicted",
            "{is_listed, select, true {Last time this was {before, quoted}, but this file says "
            "otherwise.} other {What was decided last time does not fit this file.}}",
            is_listed=choice is not None,
            before=choice or "",
        )
        return Ruling(question, question.ranked[0], "open", doubts=(doubt,))


def answers_in(options: DataOptions) -> dict[str, str]:
    def refusal(text: str) -> Message:
        return Message(
            "answers.malformed", "`answers` takes KEY=CHOICE, not {key, quoted}.", key=text
        )

    return {key: _as_text(choice) for key, choice in by_key(options.answers, refusal).items()}


def _topic(key: str) -> str:
    return key.partition(":")[0]


def _as_text(choice: object) -> str:
    if isinstance(choice, bool):
        return "yes" if choice else "no"
    return ",".join(map(str, choice)) if isinstance(choice, list | tuple) else str(choice)
