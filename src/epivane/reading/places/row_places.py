"""The place of each row, at the level that is wanted."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.core.messages.message import Message
from epivane.core.places.names import by_fold, folded
from epivane.reading.columns.profiles import as_numbers
from epivane.reading.columns.records import Place
from epivane.reading.formats.table import (
    Labels,
    Table,
    combined,
    count_distinct,
    distinct,
    is_blank,
)
from epivane.reading.log import Log
from epivane.reading.places.levels import usual_depths, wanted_depth, widest_varied
from epivane.reading.places.nesting import blank_names
from epivane.reading.places.place_columns import PlaceColumns
from epivane.reading.rows.cells import is_fractional
from epivane.reading.rows.privacy import screened
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, is_code, mentions, number_role
from epivane.reading.words.labels import (
    age_band,
    counts_something_else,
    identity,
    is_group,
    is_statistic,
    is_total,
    sex_of,
    totalled,
    year_named,
)
from epivane.spec.options.data import DataOptions

EVERYWHERE, UNKNOWN = "All", "Unknown"
_SUBTOTALS = ("subtotal", "soustotal")
# A table with more places comes from a database, and has no rows that were added by hand.
_MOST_TYPED = 5000


@dataclass(frozen=True, eq=False)
class Placement:
    """`codes` gives each row's place, or -1 if it is of another level. See `Records.depth`."""

    places: list[Place]
    codes: Ints
    depth: int | None = None


def place_rows(
    table: Table,
    columns: PlaceColumns,
    keys: list[Ints],
    counts: str | None,
    is_list: bool,
    private: dict[str, Role] | None,
    options: DataOptions,
    log: Log,
) -> Placement:
    """`keys` are the other things that tell rows apart, such as their dates.

    `counts` is the first target's column. `private` are the other columns of a list of people,
    whose cells must not become places.
    """
    levels = list(columns.levels)
    if is_list:
        depth = wanted_depth(table, levels, [widest_varied(table, levels)], options, log)[0]
        return _listed(table, levels[:depth], private, log)
    if private is not None:
        table = screened(table, columns.used, private, log)
    placed = _with_namesakes_apart(table, columns, every_place(table, columns, log), keys)
    placed = _with_remainders_named(table, levels, placed, keys[0], counts)
    placed = _without_statistics(_with_stray_subtotals(table, levels, placed), keys[0], log)
    depth, is_asked = wanted_depth(table, levels, usual_depths(levels, placed.places), options, log)
    if is_asked and (kept := _rows_reaching(placed, depth)).any() and not kept.all():
        message = Message(
            "level.left_out",
            "Left out {count, plural, one {# row} other {# rows}} of wider levels.",
            count=int((~kept).sum()),
        )
        log.say("places", message)
        placed = Placement(placed.places, np.where(kept, placed.codes, -1))
    return Placement(placed.places, placed.codes, depth if depth < len(levels) else None)


def every_place(table: Table, columns: PlaceColumns, log: Log) -> Placement:
    """Each row at its own level."""
    if not columns.levels:
        return Placement([Place((EVERYWHERE,))], np.zeros(len(table), dtype=np.int32))
    levels = [_level(table, columns, column, log) for column in columns.levels]
    ids = table.labels(columns.code) if columns.code else None
    are_ids = ids is not None or is_code(columns.levels[-1])
    # With ids, a misspelt name makes no new place.
    parts = [*levels[:-1], ids] if ids and "" not in ids.texts else levels
    codes = parts[0].codes if len(parts) == 1 else combined(*(part.codes for part in parts))
    rows, codes = distinct(codes)
    others = [table.frame[column].gather(rows).cast(str).to_list() for column in columns.aliases]
    places = [
        Place(
            _path([level.texts[level.codes[row]] for level in levels]),
            (ids.texts[ids.codes[row]] or None) if ids else None,
            tuple(texts[at].strip() for texts in others if texts[at] and not is_blank(texts[at])),
            columns.levels,
        )
        for at, row in enumerate(rows.tolist())
    ]
    if are_ids and len(levels) == 1 and not ids:
        places = [p if p.path == (UNKNOWN,) else p._replace(code=p.path[0]) for p in places]
    placed = Placement(places, codes)
    return placed if are_ids else _with_spellings_merged(placed, log)


def _with_spellings_merged(placed: Placement, log: Log) -> Placement:
    """De Soto and DeSoto are one place only if they lie in the same state."""
    places = placed.places
    names = [", ".join(place.path[::-1]) for place in places]
    merged = merge_spellings(Labels(names, placed.codes), log, [place.path for place in places])
    if len(merged.texts) == len(names):
        return placed
    by_name = dict(zip(names, places, strict=True))
    return Placement([by_name[name] for name in merged.texts], merged.codes)


def merge_spellings(labels: Labels, log: Log, paths: list[tuple[str, ...]] | None = None) -> Labels:
    """Spellings that differ only in case, spacing or accents take the commonest of them."""
    texts, codes = labels
    groups: dict[tuple[str, ...], list[int]] = {}
    for position, path in enumerate(paths or [(text,) for text in texts]):
        groups.setdefault(tuple(map(identity, path)), []).append(position)
    if len(groups) == len(texts):
        return labels
    uses = np.bincount(codes, minlength=len(texts))
    merged, names = np.empty(len(texts), dtype=np.int32), list[str]()
    for group in groups.values():
        name, *others = (texts[at] for at in sorted(group, key=lambda at: (-uses[at], texts[at])))
        if others := [other for other in others if other != name]:
            log.say("names", one_name(others, name))
        merged[group] = len(names)
        names.append(name)
    return Labels(names, merged[codes])


def one_name(others: list[str], name: str) -> Message:
    return Message(
        "names.merged",
        "{others, quoted} and {name, quoted} were read as one name.",
        others=others,
        name=name,
    )


def _level(table: Table, columns: PlaceColumns, column: str, log: Log) -> Labels:
    """A level's names, with '' where a row has none or is the total of the level above."""
    texts, codes = table.labels(column)
    pairs = zip(texts, blank_names(texts), strict=True)
    groups = by_fold(name for level in columns.levels[:-1] for name in table.labels(level).texts)
    if column == columns.levels[0]:
        names = [
            "" if blank and text != "NA" else _group_of(text, groups) or text
            for text, blank in pairs
        ]
    else:
        names = [
            "" if blank or _is_own_row(text) or _group_of(text, groups) else text
            for text, blank in pairs
        ]
    labels = Labels(names, codes)
    return labels if column == columns.levels[-1] else merge_spellings(labels, log)


def _is_own_row(text: str) -> bool:
    """`Total` is the row of the level above, but a district may well be called `Nacional`."""
    return is_total(text) and not mentions(text, lex.vocabulary("national nacional global world"))


def _group_of(name: str, groups: dict[str, str]) -> str | None:
    """`South Total` is the row of the South itself, if that is a wider place."""
    return groups.get(folded(totalled(name) or "")) if groups else None


def _path(names: list[str]) -> tuple[str, ...]:
    while len(names) > 1 and not names[-1]:
        names.pop()
    return tuple(name or UNKNOWN for name in names)


def _listed(
    table: Table, levels: list[str], private: dict[str, Role] | None, log: Log
) -> Placement:
    """A list is summed at once to the level that is wanted."""
    if private is not None:
        table = screened(table, levels, private, log)
    placed = every_place(table, PlaceColumns(tuple(levels)), log)
    padded = [
        place._replace(path=(*place.path, *[UNKNOWN] * (len(levels) - len(place.path))))
        for place in placed.places
    ]
    return Placement(padded, placed.codes)


def _with_remainders_named(
    table: Table, levels: list[str], placed: Placement, days: Ints, counts: str | None
) -> Placement:
    """A region's row with no district is its total, unless it is less than its districts."""
    places = list(placed.places)
    if counts is None or len({len(place.path) for place in places}) != 2:
        return placed
    if number_role(counts) is Role.DERIVED or mentions(levels[0], lex.COUNTRIES):
        return placed
    values = np.nan_to_num(as_numbers(table.frame[counts]))
    if is_fractional(values):
        return placed
    for at, place in enumerate(placed.places):
        if len(place.path) != len(levels) - 1:
            continue
        own = placed.codes == at
        inside = np.array([other.path[:-1] == place.path for other in placed.places])
        parts = inside[placed.codes] & np.isin(days, days[own])
        is_blank_row = not is_total(table.text(levels[-1], int(own.argmax())))
        if is_blank_row and 0 < values[own].sum() < 0.95 * values[parts].sum():
            places[at] = place._replace(path=(*place.path, UNKNOWN))
    return Placement(places, placed.codes)


def _with_stray_subtotals(table: Table, levels: list[str], placed: Placement) -> Placement:
    """A `Subtotal` with no region beside it is not the row of an unknown one."""
    if len(levels) < 2 or not any(map(_is_subtotal, table.labels(levels[-1]).texts)):
        return placed
    is_stray = table.labels(levels[-1]).rows(_is_subtotal) & table.labels(levels[-2]).rows(is_blank)
    places = [*placed.places, Place(("Subtotal",))] if is_stray.any() else placed.places
    return Placement(places, np.where(is_stray, len(places) - 1, placed.codes))


def _is_subtotal(name: str) -> bool:
    return folded(name) in _SUBTOTALS


def _without_statistics(placed: Placement, days: Ints, log: Log) -> Placement:
    """Rows called `Subtotal` or `Average` belong to no one place, and add nothing."""
    names = [place.path[-1] for place in placed.places]
    is_idle = np.array([_is_subtotal(name) or is_statistic(name) for name in names])
    if len(names) <= _MOST_TYPED:
        is_idle |= _are_beside_the_point(names, days)
    if not is_idle.any() or is_idle.all():
        return placed
    idle = list(dict.fromkeys(compress(names, is_idle)))
    log.say(
        "places",
        Message("places.statistics", "Left out, as no places: {names, quoted}.", names=idle),
    )
    return Placement(placed.places, np.where(is_idle[placed.codes], -1, placed.codes))


def _are_beside_the_point(names: list[str], days: Ints) -> Bools:
    """Rows that count something else, or an earlier year. Among codes, 2023 is a code."""
    latest = int(str(np.datetime64(int(days.max()) - 7, "D"))[:4])
    has_years = 2 * sum(map(str.isdecimal, names)) < len(names)
    return _are_groups(names) | [
        counts_something_else(name) or (has_years and (year_named(name) or latest) < latest)
        for name in names
    ]


def _are_groups(names: list[str]) -> Bools:
    """`Under 5` below the places is a part of them all.

    With no `Female`, Male is a capital; and beside `Maternity`, it and `Children` are wards.
    """
    sexes = {name: sex_of(name) for name in names if len(name) > 1}
    has_both = {"female", "male"} <= set(sexes.values())
    found = [has_both if sexes.get(name) else is_group(name) for name in names]
    if any(mentions(name, lex.WARDS) for name in names):
        found = [age_band(name) is not None for name in names]
    return np.logical_and(found, 2 * sum(found) <= len(names), dtype=bool)


def _rows_reaching(placed: Placement, depth: int) -> Bools:
    reaches = np.array([len(place.path) >= depth for place in placed.places])
    return np.asarray(reaches[placed.codes] & (placed.codes >= 0))


def _with_namesakes_apart(
    table: Table, columns: PlaceColumns, placed: Placement, keys: list[Ints]
) -> Placement:
    """Two places of one name that report at the same time are told apart by their codes."""
    for column in columns.aliases[:1]:
        ids = table.labels(column)
        rows, codes = distinct(combined(placed.codes, ids.codes))
        if len(rows) == len(placed.places):
            continue
        if count_distinct(combined(codes, *keys)) == count_distinct(combined(placed.codes, *keys)):
            continue
        namesakes = Counter(placed.codes[rows].tolist())
        places = []
        for row in rows:
            place, code = placed.places[placed.codes[row]], ids.texts[ids.codes[row]]
            if namesakes[placed.codes[row]] > 1:
                path = (*place.path[:-1], f"{place.path[-1]} ({code})")
                place = Place(path, None, (code,), place.levels)
            places.append(place)
        return Placement(places, codes)
    return placed
