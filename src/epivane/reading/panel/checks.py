"""What a person should look at: names that may be one, and periods in which nobody reported."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import combinations, groupby

import numpy as np

from epivane.core.arrays import Bools, median_observed
from epivane.core.messages.message import Message
from epivane.core.panel import Note, Panel
from epivane.core.places.names import plain
from epivane.reading.columns.records import Arrivals
from epivane.reading.log import Log
from epivane.reading.periods.cadence import date_of
from epivane.reading.rows.arrivals import DAYS_COMPARED
from epivane.reading.words.labels import identity

_MOST_PAIRS = 200_000
_BUSY, _WEEK, _BACKLOG = 10, 7, 1.8


def point_out_lookalikes(panel: Panel, is_list: bool, log: Log) -> None:
    """In a table, spellings of one name take turns; places that report together are distinct."""
    active = panel.cube > 0 if is_list else ~np.isnan(panel.cube)
    places, targets = panel.locations, [target.name for target in panel.targets]
    for a, b in _lookalikes([place.name for place in places], active.max(1), is_list):
        if places[a].parent == places[b].parent:
            log.append(
                Note("names", _advice(places[a].name, places[b].name), places[a].id, warning=True)
            )
    for a, b in _lookalikes(targets, active.max(0), is_list):
        if not any(targets[at].endswith(" deaths") for at in (a, b)):
            log.append(
                Note("names", _advice(targets[a], targets[b]), target=targets[a], warning=True)
            )


def point_out_silences(panel: Panel, log: Log) -> None:
    """Periods with no case anywhere, amid busy ones, are more likely missing from the file."""
    totals = np.nansum(panel.values, axis=0)
    silent = np.flatnonzero(totals == 0)
    busy = np.flatnonzero(totals)
    if not len(silent) or not len(busy):
        return
    around = (np.searchsorted(busy, silent)[:, None] + np.arange(-2, 2)).clip(0, len(busy) - 1)
    silent = silent[(median_observed(totals[busy[around]]) >= _BUSY) & (silent > busy[0])]
    if len(silent):
        log.warn(
            "silent",
            Message(
                "silent.periods",
                "The whole file is silent, amid busy periods, on {dates, some}.",
                dates=[str(date) for date in panel.dates[silent]],
                advice=Message("silent.exclude", "To treat those as missing, use `exclude`."),
            ),
        )


def point_out_unreported_days(late: Sequence[Arrivals], log: Log) -> None:
    """A lone week without reports, and no backlog after it, is a download that is missing."""
    if not late:
        return
    end = max(int(each.reported.max()) for each in late)
    recent = (end - each.reported[each.reported > end - DAYS_COMPARED] for each in late)
    counts = np.sum([np.bincount(ages, minlength=DAYS_COMPARED) for ages in recent], axis=0)
    ages = np.flatnonzero(counts)
    if len(gaps := np.flatnonzero(np.diff(ages) > _WEEK)) != 1:
        return
    after, before = ages[gaps[0] : gaps[0] + 2].tolist()
    since, until = counts[after::-1][:_WEEK], counts[before:][:_WEEK]
    if until.sum() >= 3 * _BUSY and 3 * _BUSY <= _WEEK * since.mean() < _BACKLOG * until.sum():
        said = Message(
            "silent.reports",
            "No case was reported from {first} to {last}. A download may be missing.",
            first=date_of(end - before + 1),
            last=date_of(end - after - 1),
        )
        log.warn("silent", said)


def _advice(name: str, other: str) -> Message:
    return Message(
        "names.alike",
        "{name, quoted} is much like {other, quoted}, but was kept apart.",
        name=name,
        other=other,
        advice=Message("names.join", "To join them, add `rename={a}={b}`.", a=name, b=other),
    )


def _lookalikes(names: list[str], active: Bools, is_list: bool) -> Iterator[tuple[int, int]]:
    """Pairs of similar names, the rarer first."""
    uses = active.sum(1)
    candidates = (
        range(len(names)) if is_list else np.flatnonzero(uses < active.any(0).sum()).tolist()
    )
    texts = {
        at: plain(names[at])
        for at in candidates
        if identity(names[at]) != names[at] or names[at].islower()
    }
    if len(texts) ** 2 < 2000:
        groups = [list(texts)]
    else:
        ordered = sorted(texts, key=texts.__getitem__)
        groups = [list(group) for _, group in groupby(ordered, lambda at: texts[at][:2])]
    pairs = (pair for group in groups for pair in combinations(group, 2))
    for _, (a, b) in zip(range(_MOST_PAIRS), pairs, strict=False):
        if (is_list or not (active[a] & active[b]).any()) and _are_alike(
            texts[a], texts[b], is_list
        ):
            yield (a, b) if uses[a] <= uses[b] else (b, a)


def _are_alike(a: str, b: str, strictly: bool) -> bool:
    """Numbers and single letters tell names apart on purpose: Region II, hepatitis B."""
    marks = r"\d+|\b(?:[a-z]|[ivx]+|north|south|east|west|deaths|con|sin|com|sem)\b"
    if a == b or re.findall(marks, a.replace("'", "")) != re.findall(marks, b.replace("'", "")):
        return False
    shorter, longer = sorted((a, b), key=len)
    if longer.startswith(f"{shorter} "):
        added = longer.removeprefix(shorter).split()
        return len(added) <= 2 and {"and", "with", "of"}.isdisjoint(added)
    matcher, cutoff = SequenceMatcher(None, a, b), 0.88 if strictly else 0.65
    return matcher.quick_ratio() >= cutoff and matcher.ratio() >= cutoff
