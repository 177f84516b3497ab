"""A short account of a Panel, by which a misreading is seen at once."""

import numpy as np

from epivane.core.arrays import sum_observed
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.reading.words.labels import is_total

_TARGETS_NAMED = 3


def account(panel: Panel) -> Message:
    """Its places and periods, and for the first few targets the total and the latest count."""
    tree, figures = panel.tree, None
    # A total among its parts is not added to them.
    rows = sorted(tree.outermost_within(None))
    if (more := len(panel.targets) - _TARGETS_NAMED) > 0:
        figures = Message(
            "account.more",
            "And {count, plural, one {# more target} other {# more targets}}.",
            count=more,
        )
    for at, target in reversed(list(enumerate(panel.targets[:_TARGETS_NAMED]))):
        values = panel.cube[rows if len(rows) < len(panel.locations) else slice(None), at]
        values = panel.cube[:, at] if np.isnan(values).all() else values
        reported = np.flatnonzero(~np.isnan(values).all(0))
        if not len(reported):
            continue
        latest = values[:, reported[-1]]
        is_rate = target.kind == "rate"
        figures = Message(
            "account.target",
            "{name}: {kind, select, rate {a mean of {total}} other {{total} in all}}, and {latest} "
            "in the latest {period, select, day {day} week {week} other {month}}.",
            name=target.name,
            kind=target.kind,
            total=float(np.nanmean(values))
            if is_rate
            else round(float(sum_observed(values).sum())),
            latest=float(np.nanmean(latest)) if is_rate else round(float(np.nansum(latest))),
            period=panel.calendar.period.value,
            advice=figures,
        )
    wholes = {place.parent for place in tree}
    names = [p.name for p in panel.locations if not (p.id in wholes and is_total(p.name))]
    return Message(
        "account",
        "{places, plural, one {# place} other {# places}} ({names, some}), "
        "{period, select, day {{count, plural, one {# day} other {# days}}} "
        "week {{count, plural, one {# week} other {# weeks}}} "
        "other {{count, plural, one {# month} other {# months}}}} "
        "from {first, iso} to {last, iso}. {figures}",
        places=len(names),
        names=names,
        period=panel.calendar.period.value,
        count=panel.n_periods,
        first=panel.calendar.start,
        last=panel.last_date,
        figures=figures or "",
    )


def busiest(panel: Panel) -> Message | None:
    """What tells apart two readings that have the same places and the same total."""
    totals = np.nansum(panel.cube[:, 0], axis=1)
    if len(totals) == 1 or not panel.is_count[0]:
        return None
    return Message(
        "account.busiest",
        "{place} has the most: {total}.",
        place=panel.locations[int(totals.argmax())].name,
        total=round(float(totals.max())),
    )
