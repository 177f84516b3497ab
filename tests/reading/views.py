"""Panels as plain values, to compare in tests."""

import datetime as dt
import math

import numpy as np

import epivane


def series(panel, target=None):
    """Each location's values of one target, with None for missing."""
    at = [t.name for t in panel.targets].index(target) if target else 0
    return {
        place.id: [None if math.isnan(value) else value for value in row]
        for place, row in zip(panel.locations, panel.cube[:, at].tolist(), strict=True)
    }


def targets(panel):
    return [target.name for target in panel.targets]


def deaths(panel):
    return np.nansum(panel.cube[:, targets(panel).index("deaths")])


def cases(panel):
    return np.nansum(panel.cube[:, 0])


def said(panel):
    return "\n".join(note.message for note in panel.notes)


def table(values, start="2024-01-01", step=7, header="location,date,cases"):
    """A long CSV of each place's values; None leaves the row out."""
    first = dt.date.fromisoformat(start)
    rows = [
        f"{place},{first + dt.timedelta(step * at)},{value}"
        for place, row in values.items()
        for at, value in enumerate(row)
        if value is not None
    ]
    return "\n".join([header, *rows, ""])


def endings(source, answers=None, **options):
    """The answers and the panel at the end of every path through the questions."""
    answers = answers or {}
    found = epivane.inspect(source, answers=answers, **options)
    if not found.open:
        yield answers, found.panel
        return
    first = found.open[0]
    assert first.key not in answers
    for choice in first.choices:
        yield from endings(source, {**answers, first.key: choice}, **options)
