"""Files that cover the same places and periods: two downloads, two sources, or two subjects."""

import re
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from epivane.core.arrays import Bools, Floats
from epivane.core.messages.message import Message
from epivane.core.places.names import folded
from epivane.reading.columns.measures import Measure, labelled
from epivane.reading.columns.records import TARGETS, Place, Readings, Records
from epivane.reading.merging.resent import SAME_LIST, diseases_named, share_repeated
from epivane.reading.questions import HINT, PROOF, SIGN, STRONG, Question

APART = ("diseases", "places")
_YEAR = re.compile(r"(?<=\w)[\s_-]+(19|20)\d\d$")
_LARGEST_REVISION = 0.3


def overlap_question(
    old: Floats, new: Floats, overlap: Bools, earlier: Records, later: Records
) -> Question:
    choices = {
        "last": Message("overlap.last", "They are two downloads: the later replaces the earlier."),
        "sum": Message("overlap.sum", "They hold different cases, which add up."),
        "diseases": Message("overlap.diseases", "Each file is a target of its own."),
    }
    if len(earlier.places) == len(later.places) == 1:
        choices["places"] = Message("overlap.places", "Each file is a place of its own.")
    asks = Message(
        "overlap.asks",
        "{earlier} and {later} cover some of the same places and periods. How are they related?",
        earlier=earlier.name,
        later=later.name,
    )
    question = Question("overlap", asks, choices)
    if (again := share_repeated(earlier, later)) is not None:
        _weigh_people(question, again, diseases_named(earlier) != diseases_named(later))
        return question
    if why := disagreement(old, new, overlap, later.is_list):
        question.doubt("last", HINT, why)
    else:
        question.favour("last", STRONG, Message("overlap.agree", "Their values mostly agree."))
    return question


def disagreement(old: Floats, new: Floats, overlap: Bools, is_list: bool) -> Message | None:
    """Why values by series and period do not look like two downloads, if they do not."""
    had, has = ~np.isnan(old), ~np.isnan(new)
    before, after = np.nan_to_num(old[overlap]), np.nan_to_num(new[overlap])
    coincide = overlap.any(0).sum() >= 0.9 * max(had.any(0).sum(), has.any(0).sum())
    disagree = (
        np.abs(after - before).sum() > _LARGEST_REVISION * np.abs([before, after]).sum(1).max()
    )
    is_same = (
        np.mean((after == before)[(after != 0) | (before != 0)] if after.any() else True) > 0.3
    )
    is_ample = overlap.any(0).sum() > 8 and not is_list
    if (disagree and (coincide or is_ample)) or (is_list and 2 * after.sum() < before.sum()):
        return Message("overlap.differ", "Their values are very different.")
    if is_ample and not is_same and np.mean(after < before) > 0.25:
        return Message("overlap.unlike", "Hardly any of their values are the same.")
    return None


def _weigh_people(question: Question, again: float, is_apart: bool) -> None:
    why = Message(
        "overlap.people",
        "Of the first file's cases in that time, {share, percent} are in the second.",
        share=again,
    )
    if again >= SAME_LIST:
        question.favour("last", PROOF, why)
    elif again <= 0.02:
        # Lists of different people may yet be of different diseases, if their names say so.
        question.favour("diseases" if is_apart else "sum", SIGN if is_apart else STRONG, why)
    else:
        question.favour("last" if again > 0.5 else "sum", HINT, why)


def kept_apart(tables: list[Records], how: str, firsts: dict[Records, Records]) -> list[Records]:
    """Each file under the name of its source's first, as a place or as a target."""
    whole = [firsts.get(table, table).name for table in tables]
    stems = [PurePath(name).name.partition(".")[0] for name in whole]
    yearless = [_YEAR.sub("", stem) for stem in stems]
    names = next(each for each in (yearless, stems, whole) if len(set(each)) == len(set(whole)))
    if how == "places":
        return [
            replace(table, places=[Place((name,))], levels=1, depth=None)
            for table, name in zip(tables, names, strict=True)
        ]
    return [_named(table, name) for table, name in zip(tables, names, strict=True)]


def with_diseases_named(tables: list[Records]) -> list[Records]:
    """A file of one disease has plain `cases`, but not beside a file of others."""
    lone = [next((r.disease for r in table.readings if r.disease), None) for table in tables]
    others = {
        r.name for table, own in zip(tables, lone, strict=True) if not own for r in table.readings
    }
    if len({folded(name) for name in lone if name}) < 2 and (not others or "cases" in others):
        return tables
    return [_named(table, own) if own else table for table, own in zip(tables, lone, strict=True)]


def _named(table: Records, label: str) -> Records:
    def renamed(readings: Readings) -> Readings:
        if readings.kind not in TARGETS:
            return readings
        name = labelled(label, Measure("", readings.name, readings.kind, "")).name or label
        return replace(readings, name=name, disease=None)

    return replace(
        table, readings=[*map(renamed, table.readings)], groups=[*map(renamed, table.groups)]
    )
