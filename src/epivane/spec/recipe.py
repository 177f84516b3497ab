"""Recipe: every decision about a file, kept so that the next file is read as this one was."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256

from epivane.core.places.names import folded


@dataclass(frozen=True)
class Recipe:
    """Choices by the key of their decision.

    `answered` holds what a person said, and `inferred` what the evidence settled. On a repeat both
    hold, unless the new file's evidence contradicts one; then the question is asked again.
    An answer about a column's labels holds only for those whose digests are `covered`.
    """

    answered: Mapping[str, str] = field(default_factory=dict)
    inferred: Mapping[str, str] = field(default_factory=dict)
    covered: Mapping[str, str] = field(default_factory=dict)


def digest(label: str) -> str:
    """A Recipe is passed on with its run, so it keeps this in place of a cell's text."""
    return sha256(folded(label).encode()).hexdigest()[:8]
