"""Narrowing a Panel to some locations and targets."""

from epivane.core.errors import InputError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.panel import Location, Note, Panel
from epivane.core.places.matching import PlaceMatcher
from epivane.core.places.names import Names, folded, split_names
from epivane.core.places.tree import PlaceTree
from epivane.reading.places.hierarchy import WIDER
from epivane.reading.words.headings import count_kind, is_plain_count
from epivane.spec.options.data import DataOptions


def selected_series(panel: Panel, options: DataOptions) -> Panel:
    if not options.locations and not options.target:
        return panel
    places = _locations(panel, options.locations) if options.locations else None
    return panel.take(places, _targets(panel, options.target) if options.target else None)


def relevant(notes: list[Note], panel: Panel) -> tuple[Note, ...]:
    """The notes that concern what is left."""
    places, targets = {place.id for place in panel.locations}, {t.name for t in panel.targets}
    return tuple(
        note
        for note in notes
        if (note.location is None or note.location in places)
        and (note.target is None or note.target in targets)
        and (note.date is None or panel.calendar.start <= note.date <= panel.last_date)
    )


def _locations(panel: Panel, names: Names) -> list[int]:
    """A parent without rows stands for its parts."""
    tree, matcher = panel.tree, PlaceMatcher(panel.tree)
    chosen: list[int] = []
    for name in split_names(names, lambda name: bool(_meant(name, matcher))):
        found = _meant(name, matcher)
        if not found:
            valid = [text for place in tree for text in (place.name, place.id)]
            advice = suggestions(name, valid)
            raise InputError(
                Message(
                    "location.unknown", "Unknown location {name, quoted}.", name=name, advice=advice
                )
            )
        if len(found) > 1:
            raise InputError(
                Message(
                    "location.ambiguous",
                    "{count} places are called {name, quoted}. Choose among {ids, or}.",
                    count=len(found),
                    name=name,
                    ids=[f"'{_typed(place, tree)}'" for place in found],
                )
            )
        key = found[0].id
        chosen += [tree.rows[key]] if key in tree.rows else tree.rows_within(key)
    if not chosen:
        raise SettingError(Message("location.none", "`locations` names no location."))
    return list(dict.fromkeys(chosen))


def _meant(name: str, matcher: PlaceMatcher) -> list[Location]:
    """A location's id means it alone. A wider place's may also be the name of some locations."""
    tree, wanted = matcher.tree, folded(name)
    if whole := [place for place in tree.wider if folded(_typed(place, tree)) == wanted]:
        return whole
    found = matcher.candidates(name, typed=True)
    if exact := [place for place in found if place.id in tree.rows and folded(place.id) == wanted]:
        return exact
    return list(dict.fromkeys([*found, *matcher.candidates(wanted)]))


def _typed(place: Location, tree: PlaceTree) -> str:
    return place.id if place.id in tree.rows else place.id.removesuffix(WIDER) + WIDER


def _targets(panel: Panel, names: Names) -> list[int]:
    known = {folded(target.name): position for position, target in enumerate(panel.targets)}
    chosen = []
    for name in split_names(names, lambda name: folded(name) in known):
        # `confirmed` and `casos` are known as `cases`.
        key = (
            folded(name) if folded(name) in known or not is_plain_count(name) else count_kind(name)
        )
        if key not in known:
            raise InputError(
                Message(
                    "target.unknown",
                    "Unknown target {name, quoted}.",
                    name=name,
                    advice=suggestions(name, [target.name for target in panel.targets]),
                )
            )
        chosen.append(known[key])
    if not chosen:
        raise SettingError(Message("target.none", "`target` names no target."))
    return list(dict.fromkeys(chosen))
