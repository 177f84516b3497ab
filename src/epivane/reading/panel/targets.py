"""The targets of a Panel: their order, their bounds, and whose deaths they count."""

from collections.abc import Sequence

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.panel import Target
from epivane.reading.columns.records import Readings, Records
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_plain_count,
    is_unqualified,
    mentions,
    number_role,
    words,
)

_RANKS = {"cases": -2, "deaths": 1, "admissions": 2, "recovered": 3}


def rank(readings: Readings) -> tuple[float, str]:
    """The first target is the one that a reader expects: all the cases."""
    is_all = count_kind(readings.name) == "cases" and is_unqualified(readings.name)
    is_all &= not mentions(readings.name, lex.SOME_CASES)
    is_all |= mentions(readings.name, lex.TOTALS) and count_kind(readings.name) is None
    lead = is_all * (1.5 if mentions(readings.name, lex.TOTALS) else 1)
    is_derived = readings.kind == "rate" and number_role(readings.name) is Role.DERIVED
    return _RANKS.get(readings.name, 4 if is_derived else -lead), readings.name.casefold()


def targets_of(sources: Sequence[tuple[Records, Readings]], cube: Floats) -> tuple[Target, ...]:
    counts = {_subject(r.name): r.name for _, r in sources[::-1] if _counts_cases(r)}
    return tuple(
        Target(
            readings.name,
            "rate" if readings.kind == "rate" else "count",
            _bound(table, readings, cube[:, at]) if readings.kind == "rate" else None,
            counts.get(_subject(readings.name)) if _counts_deaths(readings) else None,
            readings.disease or _disease(readings),
        )
        for at, (table, readings) in enumerate(sources)
    )


def _bound(table: Records, readings: Readings, values: Floats) -> float | None:
    said = readings.heading
    if number_role(said) is Role.VALUE:
        said = table.name
    if not mentions(said, lex.SHARES) or mentions(said, lex.vocabulary("change increase")):
        return None
    largest = np.nanmax(values, initial=0)
    if largest <= 1 and not mentions(said, lex.PERCENT):
        return 1.0
    return 100.0 if largest <= 100 else None


def _counts_deaths(readings: Readings) -> bool:
    return readings.kind == "count" and count_kind(readings.name) == "deaths"


def _counts_cases(readings: Readings) -> bool:
    return readings.kind == "count" and count_kind(readings.name) in ("cases", None)


def _subject(name: str) -> frozenset[str]:
    """What is left of `Dengue deaths` without the word for what is counted."""
    return frozenset(word for word in words(name) if not is_plain_count(word))


def _disease(readings: Readings) -> str | None:
    """`Dengue_Cases` is called `cases`, but is still of dengue."""
    named = [word for word in words(readings.heading) if word in lex.DISEASES]
    return " ".join(named).capitalize() if named and readings.name in lex.COUNTS else None
