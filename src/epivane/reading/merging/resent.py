"""The cases of a list that another file sends again, corrects or strikes off."""

from itertools import combinations
from pathlib import PurePath

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.reading.columns.records import Fingerprints, Records
from epivane.reading.merging.precedence import as_sent
from epivane.reading.words.headings import is_disease_word, words

SAME_LIST, _MOSTLY, _UNSURE, _FEW = 0.9, 0.8, 0.5, 0.5
_FEWEST, _FEWEST_FIELDS = 3, 3


def superseded_rows(lists: list[Records]) -> dict[Records, Ints]:
    """The numbers of each list's rows that a later download has again, or has deleted.

    None for two downloads of which the later can replace its days whole.
    """
    known = [(part, part.fingerprints) for part in lists if part.fingerprints and not part.is_void]
    known.sort(key=lambda pair: (pair[1].reported.max(), len(pair[1].rows)))
    found = _struck_off(lists)
    is_partial = bool(found) or len(known) > 2
    sent = as_sent(lists)
    for (earlier, own), (later, theirs) in combinations(known, 2):
        if diseases_named(earlier) != diseases_named(later):
            continue
        # A few records from here and there, sent after a list, are its corrections.
        is_few = len(own.rows) < _FEW * len(theirs.rows) and sent.index(earlier) > sent.index(later)
        if is_few and (share_repeated(later, earlier) or 0) < _FEW:
            (earlier, own), (later, theirs) = (later, theirs), (earlier, own)
        again = share_repeated(earlier, later) or 0
        is_again = _with_the_same_id(own, theirs)
        # Without dates of report, the latest downloads lack the early reports of their first days.
        is_ragged = own.days.min() < theirs.days.min() and (theirs.reported == theirs.days).all()
        if again >= SAME_LIST and not (is_ragged and is_again.any()):
            is_again |= own.within(theirs)
        if is_again.any():
            found[earlier] = np.union1d(found.get(earlier, own.rows[:0]), own.rows[is_again])
            is_partial |= again < SAME_LIST or (own.days[~is_again] >= theirs.days.min()).any()
    return found if is_partial else {}


def _with_the_same_id(own: Fingerprints, theirs: Fingerprints) -> Bools:
    """The cases that another list has too, unless the two only number their rows alike."""
    found = np.zeros(len(own.rows), dtype=bool)
    if own.ids is None or own.fields is None or theirs.every_id is None or theirs.fields is None:
        return found
    if own.fields.shape[1] != theirs.fields.shape[1]:
        return found
    _, here, there = np.intersect1d(own.fields[:, 0], theirs.fields[:, 0], return_indices=True)
    changes = (own.fields[here] != theirs.fields[there]).sum(1)
    begin_alike = 0 in here and 0 in there
    if own.is_serial or theirs.is_serial or begin_alike:
        if len(here) < (_FEWEST if begin_alike else 1) or np.mean(changes == 0) < _MOSTLY:
            return found
        found[here] = True
    elif len(here) and own.fields.shape[1] > _FEWEST_FIELDS:
        found[here] = np.mean(changes <= 1) > _MOSTLY
    return found | np.isin(own.ids, theirs.every_id)


def _struck_off(lists: list[Records]) -> dict[Records, Ints]:
    """The rows that a later file of discarded records names."""
    found: dict[Records, Ints] = {}
    for earlier, later in combinations(lists, 2):
        own, theirs = earlier.fingerprints, later.fingerprints
        if later.is_void and own and theirs and own.ids is not None and theirs.ids is not None:
            rows = own.rows[np.isin(own.ids, theirs.ids)]
            found[earlier] = np.union1d(found.get(earlier, rows), rows)
    return {part: rows for part, rows in found.items() if len(rows)}


def share_repeated(earlier: Records, later: Records) -> float | None:
    """Of the cases that the later of two lists of people should have too, those that it has."""
    own, theirs = earlier.fingerprints, later.fingerprints
    if not (own and theirs and earlier.is_personal and later.is_personal):
        return None
    shared = own.digests[own.within(theirs)]
    share = float(np.isin(shared, theirs.digests).mean()) if len(shared) else 0.0
    return _UNSURE if share >= SAME_LIST and _may_be_chance(shared, theirs) else share


def _may_be_chance(shared: Ints, theirs: Fingerprints) -> bool:
    """Lists that say little of each case have the same kinds, but not equally many of each."""
    if len(shared) < _FEWEST:
        return len(theirs.digests) > len(shared)
    kinds, counts = np.unique(shared, return_counts=True)
    others = np.sort(theirs.digests)
    is_equal = others.searchsorted(kinds, "right") - others.searchsorted(kinds) == counts
    return bool(counts @ is_equal < _MOSTLY * len(shared) and len(np.unique(others)) < len(others))


def diseases_named(table: Records) -> set[str]:
    return {word for word in words(PurePath(table.name).stem) if is_disease_word(word)}
