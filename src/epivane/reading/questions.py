"""Question: the ways in which something could be read, and the evidence for each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from epivane.core.messages.message import Message
from epivane.core.places.names import by_fold, folded

HINT, SIGN, STRONG, PROOF = 1.0, 2.0, 4.0, 8.0
"""Weights of evidence, each point about trebling the odds. A heading alone is at most a SIGN
where the numbers could speak; PROOF is for arithmetic that cannot hold by chance."""

FAR_AHEAD = 3.0


@dataclass
class Question:
    """Gather evidence with `favour`, `doubt` and `rule_out`, then hand it to `Log.decide`.

    Attributes:
        key: `topic` or `topic:subject`. It is stored, so it holds no file's name, row number or
            cell other than the name of a place or a disease. Nor do the choices.
        choices: What each choice means, in a sentence. Of equals, the earlier is offered first.
        usual: The choice to assume while the evidence does not lean against it.
        accepts: For answers that cannot all be listed, such as years: an answer's standard form,
            or None if it is none.
        stores: What a Recipe keeps in place of a choice. `accepts` must know it again.
        covers: The labels that a choice lets through. As an answer, it holds for no others.
        is_wary: Whether a person must confirm even the only choice.
        is_kept: Whether a Recipe keeps the choice when nobody answered it.
    """

    key: str
    asks: Message
    choices: dict[str, Message]
    usual: str | None = None
    accepts: Callable[[str], str | None] | None = None
    stores: Callable[[str], str] = str
    covers: Callable[[str], Iterable[str]] = lambda _: ()
    is_wary: bool = False
    is_kept: bool = True
    weights: dict[str, float] = field(default_factory=dict, init=False)
    evidence: list[Message] = field(default_factory=list, init=False)
    impossible: dict[str, Message] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.key = self.key.replace("=", "-")  # An answer is written KEY=CHOICE.

    def favour(self, choice: str, weight: float, why: Message | None = None) -> None:
        self.weights[choice] = self.weights.get(choice, 0) + weight
        if why is not None:
            self.mention(why)

    def mention(self, fact: Message) -> None:
        """For what a person should know, though it favours no choice."""
        if fact not in self.evidence:
            self.evidence.append(fact)

    def doubt(self, choice: str, weight: float, why: Message | None = None) -> None:
        self.favour(choice, -weight, why)

    def rule_out(self, choice: str, why: Message) -> None:
        """For a choice by which the file cannot be read at all. It is never offered."""
        self.impossible[choice] = why
        self.mention(why)

    @property
    def ranked(self) -> list[str]:
        """The possible choices, likeliest first."""
        possible = [choice for choice in self.choices if choice not in self.impossible]
        return sorted(possible, key=lambda c: (-self.weights.get(c, 0), c != self.usual))

    @property
    def shown(self) -> str | None:
        """The choice that the evidence puts far ahead of the runner-up, if one is."""
        first, *others = self.ranked
        lead = min((self.weights.get(first, 0) - self.weights.get(c, 0) for c in others), default=9)
        return first if lead >= FAR_AHEAD and not self.is_wary else None

    def leans_against(self, choice: str | None) -> bool:
        own = self.weights.get(choice or "", 0)
        return any(self.weights.get(other, 0) >= own + HINT for other in self.ranked)

    def understood(self, answer: str) -> str | None:
        """The possible choice that an answer names, whatever its case."""
        ranked = self.ranked
        choice = answer if answer in ranked else by_fold(ranked).get(folded(answer))
        if choice is None and self.accepts and answer not in self.impossible:
            return self.accepts(answer)
        return choice
