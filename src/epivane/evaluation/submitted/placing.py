"""Finding each submitted quantile's place in the observed data: its series, origin and step."""

from collections.abc import Callable, Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from epivane.core.arrays import Ints
from epivane.core.errors import InputError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Calendar
from epivane.core.places.matching import PlaceMatcher
from epivane.core.places.names import folded
from epivane.evaluation.spans import last_ended
from epivane.reading.places.row_places import EVERYWHERE

# Forecasts of another quantity, such as a share in place of a count, are off by far more.
_SAME_SIZE = 10


def with_places(table: pl.DataFrame, panel: Panel, notes: list[Message]) -> pl.DataFrame:
    """With `place`, a position in the panel, and without the rows that have none."""
    matcher, codes = (
        PlaceMatcher(panel.tree),
        table["location"].unique(maintain_order=True).to_list(),
    )
    if len(codes) == len(panel.locations) == 1 and (
        codes[0] is None or panel.locations[0].id == EVERYWHERE
    ):
        return table.with_columns(place=pl.lit(0, pl.Int64))
    places = {code: at for code in codes if (at := matcher.row(code)) is not None}
    unknown = [code for code in codes if code not in places]
    if not places:
        raise InputError(
            Message(
                "entries.no_places",
                "None of the entries' locations ({theirs, some}) is among the data's "
                "({ours, some}).",
                theirs=unknown,
                ours=[place.id for place in panel.locations],
            )
        )
    if unknown:
        notes.append(
            Message(
                "entries.other_places",
                "Not scored, since the data does not have them: {places, some}.",
                places=unknown,
            )
        )
    place = pl.col("location").replace_strict(places, default=None, return_dtype=pl.Int64)
    return table.with_columns(place=place).drop_nulls("place")


def with_periods(table: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """With `period` and `origin`, as indices of the panel's calendar."""
    calendar = panel.calendar

    def index(name: str, of: Callable[[Calendar, ArrayLike], Ints] = Calendar.holding) -> pl.Expr:
        days = table[name].drop_nulls().unique()
        found = of(calendar, days.to_numpy())
        if name == "date":
            _check_dates(panel, days, found)
        return pl.col(name).replace_strict(days, found, default=None, return_dtype=pl.Int64)

    period, horizon, made = pl.col("period"), pl.col("horizon"), index("round")
    ended = index("round", last_ended)
    if len(undated := table.filter(pl.col("date").is_null(), ended != made)):
        raise InputError(
            Message(
                "entries.mid_period",
                "The round of {day, yMMMMEEEEd} is in the middle of a period, and hubs count "
                "horizons from such a day in different ways. Give the date that each row "
                "forecasts, as target_end_date.",
                day=undated["round"][0],
            )
        )
    table = table.with_columns(period=pl.coalesce(index("date"), made + horizon))
    # Where horizon 0 is the round's own period, it had not been reported yet.
    zero_is_ahead = pl.col("counts_from_zero") | (
        (horizon.min() <= 0) & (made.is_null() | (period - horizon >= made))
    )
    origin = pl.coalesce(
        period - horizon - zero_is_ahead.fill_null(False).cast(pl.Int64),
        pl.when("counts_from_zero").then(made - 1).otherwise(ended),
    )
    table = table.with_columns(origin=origin).drop_nulls(["period", "origin"])
    origins = table.drop_nulls("round").group_by("model", "round").agg(pl.n_unique("origin"))
    is_astray = pl.col("counts_from_zero") & (period - horizon != made)
    if (origins["origin"] > 1).any() or table.select(is_astray.any()).item():
        raise InputError(
            Message(
                "entries.other_period",
                "The entries' horizons do not count "
                "{period, select, day {days} week {weeks} other {months}}, as the data does.",
                period=calendar.period,
                advice=Message(
                    "entries.choose_period", "Sum the data to their period with `period`."
                ),
            )
        )
    return table


def with_targets(
    table: pl.DataFrame, panel: Panel, wanted: Sequence[str], notes: list[Message]
) -> pl.DataFrame:
    """With `kind`, a position among the panel's targets. `wanted` are the entries' to keep."""
    table = table.with_columns(pl.col("target").fill_null(""))
    names = table["target"].unique(maintain_order=True).to_list()
    for name in wanted:
        if name not in names:
            raise SettingError(
                Message(
                    "entries.unknown_target",
                    "The entries have no target {name, quoted}.",
                    name=name,
                    advice=suggestions(name, names),
                )
            )
    ours = [folded(target.name) for target in panel.targets]
    candidates = list(wanted) or names
    kinds = {name: ours.index(folded(name)) for name in candidates if folded(name) in ours}
    if not kinds and len(candidates) == len(ours) == 1 and wanted:
        kinds = {candidates[0]: 0}
    if not kinds:
        kinds = _by_size(table, panel, candidates)
        notes += [
            Message(
                "entries.matched_by_size",
                "The entries' {theirs, quoted} is taken to be the data's {ours, quoted}, since "
                "their numbers are of a size.",
                theirs=name,
                ours=panel.targets[kind].name,
            )
            if name
            else Message(
                "entries.unnamed_by_size",
                "Entries that name no target are taken to be of {ours, quoted}, since their "
                "numbers are of a size.",
                ours=panel.targets[kind].name,
            )
            for name, kind in sorted(kinds.items())
            if name or len(ours) > 1
        ]
    if others := [name for name in candidates if name not in kinds]:
        notes.append(
            Message(
                "entries.other_targets",
                "Not scored, since the data does not have them: {targets, quoted}.",
                targets=others,
            )
        )
    kind = pl.col("target").replace_strict(kinds, default=None, return_dtype=pl.Int64)
    return table.with_columns(kind=kind).drop_nulls("kind")


def _by_size(table: pl.DataFrame, panel: Panel, names: Sequence[str]) -> dict[str, int]:
    """A hub's files seldom name a target as its data does, so the numbers must tell."""
    pairs, medians = set(), table.filter(pl.col("target").is_in(names), level=0.5)
    # One model that comes near is enough, since another may be wild.
    for own in medians.partition_by("target", "model"):
        observed = panel.cube[own["place"].to_numpy(), :, own["period"].to_numpy()]
        expected = own["value"].fill_null(0).to_numpy() @ ~np.isnan(observed)
        total = np.nansum(observed, axis=0)
        is_alike = (expected <= _SAME_SIZE * total) & (total <= _SAME_SIZE * expected) & (total > 0)
        pairs |= {(own["target"][0], int(kind)) for kind in np.flatnonzero(is_alike)}
    pairs = {pair for pair in pairs if not _contradict(pair[0], panel.targets[pair[1]].name)}
    if not pairs and len(names) == len(panel.targets) == 1 and not names[0]:
        return {"": 0}
    if not pairs or any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
        raise SettingError(
            Message(
                "entries.which_target",
                "It is not clear which of the entries' targets ({theirs, quoted}) the data "
                "({ours, quoted}) holds.",
                theirs=list(names),
                ours=[target.name for target in panel.targets],
                advice=Message(
                    "entries.name_target",
                    "Name theirs with `hub_target`, and the data's with `target`.",
                ),
            )
        )
    return dict(pairs)


def _contradict(theirs: str, ours: str) -> bool:
    return bool(theirs) and any(
        (word in theirs.lower()) != (word in ours.lower()) for word in ("death", "cum")
    )


def _check_dates(panel: Panel, days: pl.Series, periods: Ints) -> None:
    """A week that ends on another weekday is another week."""
    calendar, dates = panel.calendar, days.to_numpy()
    is_midway = (dates != calendar.starts(periods)) & (dates != calendar.ends(periods))
    if len(odd := np.flatnonzero(is_midway)):
        first, last = calendar.bounds(int(periods[odd[0]]))
        raise InputError(
            Message(
                "entries.other_dates",
                "The entries forecast {day, yMMMMEEEEd}, but the data's period runs from "
                "{first, yMMMMEEEEd} to {last, yMMMMEEEEd}.",
                day=days[int(odd[0])],
                first=first,
                last=last,
            )
        )
