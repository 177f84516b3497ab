"""Places become locations: ids, parents and sums to a wider level."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.messages.message import Message
from epivane.core.panel import Location, Panel, Target
from epivane.core.places.names import folded
from epivane.reading.columns.records import Place, Records
from epivane.reading.log import Log
from epivane.reading.panel.versions import transformed
from epivane.reading.places.row_places import EVERYWHERE, one_name
from epivane.reading.questions import Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import mentions
from epivane.reading.words.labels import identity

Lineage = tuple[str, ...]
WIDER = " (all)"
"""Tells a wider place from a namesake among the locations."""


def gather_places(tables: Sequence[Records], log: Log) -> tuple[list[Place], list[Ints]]:
    """The places of all tables in order, and for each table the positions of its own."""
    fewest_levels = min(table.levels for table in tables)
    found: dict[Lineage, Place] = {}
    keys: list[dict[int, Lineage]] = []
    for table in tables:
        used = np.zeros(len(table.places), dtype=bool)
        for readings in table.readings:
            used[readings.places] = True
        keys.append({})
        for at in np.flatnonzero(used).tolist():
            place = table.places[at]
            if 0 < (extra := table.levels - fewest_levels) < len(place.path):
                place = place._replace(path=place.path[extra:], levels=place.levels[extra:])
            keys[-1][at] = key = (place.code,) if place.code else tuple(map(identity, place.path))
            if (name := found.setdefault(key, place).path[-1]) != place.path[-1]:
                log.say("names", one_name([place.path[-1]], name))
    order = {key: position for position, key in enumerate(sorted(found))}
    positions: list[Ints] = [
        np.array([order[own[at]] if at in own else -1 for at in range(len(table.places))])
        for table, own in zip(tables, keys, strict=True)
    ]
    return [found[key] for key in order], positions


def locations_of(places: Sequence[Place]) -> tuple[tuple[Location, ...], tuple[Location, ...]]:
    """The locations, and the places that contain them but have no rows.

    A name is its own id unless another place shares it: then it is `Washington, Oregon`.
    """
    wider = {p.path[:depth]: p.levels for p in places for depth in range(1, len(p.path))}
    wider_names = {folded(path[-1]) for path in wider}
    ids = {place.path: place.code for place in places if place.code}
    pending = [place.path for place in places if not place.code]
    for length in range(1, 1 + max(len(place.path) for place in places)):
        names = {path: ", ".join(path[::-1][:length]) for path in pending}
        uses = Counter(map(identity, [*names.values(), *ids.values()]))
        for path, name in names.items():
            is_anothers = (
                folded(name) in wider_names and path not in wider and name not in path[:-1]
            )
            if len(path) <= length or (uses[identity(name)] == 1 and not is_anothers):
                ids[path] = name
        pending = [path for path in pending if path not in ids]
    absent = sorted(wider.keys() - ids.keys())
    # A parent that is absent must not borrow the id of a namesake, as a province of its capital.
    taken, namesakes = set(ids.values()), Counter(path[-1] for path in absent)
    for path in absent:
        name = ", ".join(path[::-1]) if namesakes[path[-1]] > 1 else path[-1]
        ids[path] = name + WIDER if name in taken else name

    def located(place: Place) -> Location:
        level = "".join(place.levels[len(place.path) - 1 : len(place.path)])
        return Location(
            place.code or ids[place.path],
            place.path[-1],
            ids.get(place.path[:-1]),
            level if level and not level.startswith("(") else None,
            place.aliases,
        )

    above = (Place(path, levels=wider[path]) for path in absent)
    return tuple(map(located, places)), tuple(map(located, above))


def summed_to(panel: Panel, places: Sequence[Place], depth: int, log: Log) -> Panel:
    """A wider place is its own row if it has one, and else the sum of its parts."""
    members: dict[Lineage, list[int]] = {}
    for row, place in enumerate(places):
        members.setdefault(tuple(map(identity, place.path[:depth])), []).append(row)
    counts = _counting(panel, places, depth)
    firsts = [places[rows[0]] for rows in members.values()]
    wider = [Place(p.path[:depth] or (EVERYWHERE,), levels=p.levels[:depth]) for p in firsts]
    summed = [
        place.path[-1]
        for place, rows in zip(wider, members.values(), strict=True)
        if counts[rows, 0].sum() > 1
    ]
    ways = [_way(panel, target, log) if summed else "sum" for target in panel.targets]
    if "apart" in ways:
        return panel
    if summed:
        message = Message("level.summed", "Summed from their parts: {names, quoted}.", names=summed)
        log.say("places", message)
    if left := int(np.count_nonzero(~counts[:, 0])):
        message = Message(
            "level.own_row",
            "A place with a row of its own is that row alone, without "
            "{count, plural, one {# narrower place} other {# narrower places}}.",
            count=left,
        )
        log.say("places", message)
    rows = np.concatenate(list(members.values()))
    starts = np.cumsum([0, *map(len, members.values())])[:-1]
    if not panel.accrues:
        _warn_of_partial_sums(panel, rows, starts, log)
    locations, above = locations_of(wider)

    def reduced(part: Panel) -> Panel:
        return replace(_reduced(part, rows, starts, counts, ways), locations=locations, wider=above)

    return replace(reduced(panel), breakdowns=panel.each_group(reduced))


def _way(panel: Panel, target: Target, log: Log) -> str:
    """How a target's parts make a whole. Rates do not add up, and `incidence` may be either."""
    is_unclear = target.kind == "count" and mentions(target.name, lex.INCIDENCE)
    if target.kind == "count" and not is_unclear:
        return "sum"
    choices = {
        "weighted": Message("rates.weighted", "They are rates: weight them by population."),
        "apart": Message("rates.apart", "They are rates: keep the file's own places."),
        "mean": Message("rates.mean", "Take their plain mean, which is not the true rate."),
        "sum": Message("rates.sum", "They are counts, which add up."),
    }
    has_people = panel.population is not None and not np.isnan(panel.population).all()
    unfit = {"weighted": not has_people, "sum": not is_unclear}
    asks = Message(
        "rates.asks", "How does {target, quoted} add up over places?", target=target.name
    )
    offered = {choice: label for choice, label in choices.items() if not unfit.get(choice)}
    usual = "weighted" if has_people and not is_unclear else None
    question = Question(f"rates:{target.name}", asks, offered, usual)
    if not has_people:
        why = Message("rates.no_people", "Without `population`, rates cannot be weighted.")
        question.mention(why)
    return log.decide(question)


def _counting(panel: Panel, places: Sequence[Place], depth: int) -> Bools:
    """By location and target, whether it counts: not if a row that contains it has the target."""
    own = {tuple(map(identity, place.path)): row for row, place in enumerate(places)}
    reports = np.asarray(~np.isnan(panel.cube).all(2))
    counts = np.ones_like(reports)
    for path, row in own.items():
        wider = [own.get(path[:length]) for length in range(depth, len(path))]
        above = (
            panel.tree.rows.get(each.id) for each in panel.tree.ancestors(panel.locations[row].id)
        )
        wider += [
            at
            for at in above
            if at is not None and places[at].path[:depth] == places[row].path[:depth]
        ]
        counts[row] = ~reports[[at for at in wider if at is not None]].any(0)
    return counts


def _reduced(panel: Panel, rows: Ints, starts: Ints, counts: Bools, ways: list[str]) -> Panel:
    def sums(grid: Floats, weights: Floats | float | None = None) -> Floats:
        """A mean, if there are weights."""
        counted_in = counts[..., None] if grid.ndim == 3 else counts[:, :1]
        parts = np.where(counted_in, grid * (1 if weights is None else weights), np.nan)[rows]
        seen = ~np.isnan(parts)
        weighed = seen if weights is None else seen * np.broadcast_to(weights, grid.shape)[rows]
        sizes = np.add.reduceat(np.nan_to_num(weighed), starts, dtype=float)
        totals = np.where(sizes > 0, np.add.reduceat(np.nan_to_num(parts), starts), np.nan)
        return totals if weights is None else totals / np.where(sizes > 0, sizes, 1)

    def of_series(values: Floats) -> Floats:
        cube = values.reshape(len(panel.locations), len(panel.targets), -1)
        totals = sums(cube)
        for way in set(ways) - {"sum"}:
            people = panel.population if way == "weighted" else None
            weights = 1.0 if people is None else people[:, None, : cube.shape[2]]
            chosen = np.array(ways) == way
            totals[:, chosen] = sums(cube, weights)[:, chosen]
        return totals.reshape(-1, cube.shape[2])

    def measured(covariates: Mapping[str, Floats]) -> dict[str, Floats]:
        return {name: sums(x, None if name == "tests" else 1.0) for name, x in covariates.items()}

    def by_place(cells: np.ndarray, reduce: np.ufunc) -> np.ndarray:
        cube = cells.reshape(len(panel.locations), len(panel.targets), -1)
        return reduce.reduceat(cube[rows], starts).reshape(-1, *cells.shape[1:])

    values, revisions = transformed(panel, of_series)
    return replace(
        panel,
        locations=panel.locations[: len(starts)],
        values=values,
        revisions=revisions,
        covariates=measured(panel.covariates),
        future_covariates=measured(panel.future_covariates),
        population=None if panel.population is None else sums(panel.population),
        opening=None if panel.opening is None else of_series(panel.opening)[:, 0],
        opened_on=None if panel.opened_on is None else by_place(panel.opened_on, np.fmin),
        filled=None if panel.filled is None else by_place(panel.filled, np.logical_and),
    )


def _warn_of_partial_sums(panel: Panel, rows: Ints, starts: Ints, log: Log) -> None:
    reporting = np.add.reduceat(~np.isnan(panel.cube[rows]), starts, dtype=np.int32)
    partial = np.count_nonzero((reporting > 0) & (reporting < reporting.max(2, keepdims=True)))
    if partial:
        message = Message(
            "level.partial",
            "{count, plural, one {# sum over places lacks} other {# sums over places lack}} a part "
            "that did not report.",
            count=partial,
        )
        log.warn("missing", message)
