"""The tree of places: which contains which, whether or not the data has rows for them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property


@dataclass(frozen=True, slots=True)
class Location:
    """A place, such as `Location("TH-10", "Bangkok", parent="TH", level="province")`.

    Attributes:
        id: Unique in a panel, and compared exactly.
        parent: The id of the place that contains it.
        level: The file's own word for places like it.
        aliases: Other codes that the file gives it.
        summed: Whether epivane made its values by adding up its parts.
        partial: Whether some of its parts have been left out of the panel.
    """

    id: str
    name: str
    parent: str | None = None
    level: str | None = None
    aliases: tuple[str, ...] = ()
    summed: bool = False
    partial: bool = False


class PlaceTree:
    """Locations and all that contain them, by id: `panel.tree["TH-10"].name`.

    `rows` gives each location's position in the panel. `wider` are the places without one; a
    parent that nothing describes is known by its id alone.
    """

    def __init__(self, locations: Sequence[Location], wider: Iterable[Location] = ()) -> None:
        self.rows = {place.id: row for row, place in enumerate(locations)}
        described = {place.id: place for place in wider}
        self._places = {place.id: place for place in locations}
        for place in locations:
            above = place.parent
            while above is not None and above not in self._places:
                self._places[above] = described.get(above) or Location(above, above)
                above = self._places[above].parent
        self.wider = tuple(self._places.values())[len(self.rows) :]

    def __getitem__(self, place_id: str) -> Location:
        return self._places[place_id]

    def __iter__(self) -> Iterator[Location]:
        """The locations in their order, then the wider places."""
        return iter(self._places.values())

    def children(self, place_id: str | None) -> Sequence[Location]:
        """The places directly inside one; for None, those inside no other."""
        return self._children.get(place_id, ())

    def ancestors(self, place_id: str) -> list[Location]:
        """The places that contain one, the nearest first."""
        found: list[Location] = []
        while (parent := self[place_id].parent) is not None:
            found.append(self[place_id := parent])
            if len(found) > len(self._places):
                raise ValueError(f"the place {place_id} lies inside itself")
        return found

    def depth(self, place_id: str) -> int:
        """0 for a place inside no other, 1 for its parts, and so on."""
        return len(self.ancestors(place_id))

    @cached_property
    def levels(self) -> list[list[Location]]:
        """The places at each depth, the widest first."""
        levels = [list(self.children(None))]
        while below := [part for place in levels[-1] for part in self.children(place.id)]:
            levels.append(below)
        return levels

    def rows_within(self, place_id: str) -> list[int]:
        """The positions of the locations inside a place, at any depth, without its own."""
        rows = []
        for part in self.children(place_id):
            rows += [self.rows[part.id]] if part.id in self.rows else []
            rows += self.rows_within(part.id)
        return sorted(rows)

    def outermost_within(self, place_id: str | None) -> list[int]:
        """Those of `rows_within` that lie inside no other of them; for None, of all locations."""
        rows = []
        for part in self.children(place_id):
            rows += [self.rows[part.id]] if part.id in self.rows else self.outermost_within(part.id)
        return rows

    @cached_property
    def rows_with_parts(self) -> set[int]:
        """The positions of the locations that contain others."""
        return {self.rows[key] for key in self._children if key in self.rows}

    def narrowed(self, rows: Iterable[int]) -> tuple[tuple[Location, ...], tuple[Location, ...]]:
        """The locations at some positions, and the other places that contain them."""
        ids = list(self.rows)
        kept, places = [ids[row] for row in rows], dict(self._places)
        lost = self.rows.keys() - set(kept) - self._children.keys()
        for parent in filter(None, {places[key].parent for key in lost}):
            for above in (self[parent], *self.ancestors(parent)):
                places[above.id] = replace(above, partial=True)
        locations = tuple(places[key] for key in kept)
        return locations, PlaceTree(locations, places.values()).wider

    @cached_property
    def labels(self) -> dict[str, str]:
        """By id, the name; with its parent's, or else the id, where another place shares it."""
        namesakes = Counter(place.name for place in self)
        longer = {
            place.id: f"{place.name}, {self[place.parent].name}"
            if namesakes[place.name] > 1 and place.parent is not None
            else place.name
            for place in self
        }
        uses = Counter(longer.values())
        return {key: label if uses[label] == 1 else key for key, label in longer.items()}

    @cached_property
    def _children(self) -> dict[str | None, list[Location]]:
        children: dict[str | None, list[Location]] = {}
        for place in self:
            children.setdefault(place.parent, []).append(place)
        return children
