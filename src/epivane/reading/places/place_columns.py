"""Which columns say where, and in what order their levels nest."""

from dataclasses import dataclass
from functools import partial

from epivane.core.messages.message import Message
from epivane.reading.columns.profiles import is_free_text, kinds_of_row, spread
from epivane.reading.columns.roles import columns_named
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.places.nesting import blank_share, hierarchies, nested
from epivane.reading.questions import HINT, STRONG, Question
from epivane.reading.rows.privacy import could_be_a_person
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    is_place_code,
    mentions,
    place_level,
    says_more_than,
    words,
)
from epivane.spec.options.data import DataOptions

NONE = "none"
_VAGUE = lex.vocabulary("area zona zone local site")
_OF_A_PLACE = lex.PLACES.union(lex.NAMES, lex.vocabulary("health level"), *lex.SIDES.values())


@dataclass(frozen=True)
class PlaceColumns:
    """`levels` run from the widest. `code` holds the narrowest level's ids beside its names."""

    levels: tuple[str, ...] = ()
    code: str | None = None
    aliases: tuple[str, ...] = ()

    @property
    def used(self) -> list[str]:
        return [*self.levels, *filter(None, [self.code]), *self.aliases]


def find_place_columns(
    table: Table,
    roles: dict[str, Role],
    pinned: list[str],
    is_personal: bool,
    options: DataOptions,
    log: Log,
) -> PlaceColumns:
    filled = [column for column in roles if table.sample(column) or len(table) < 200]
    named = [column for column in filled if roles[column] is Role.PLACE and column not in pinned]
    codes = [c for c in filled if roles[c] in (Role.IDENTIFIER, Role.UNKNOWN) and is_place_code(c)]
    named = [column for column in named if not _is_echo(table, column, named)]
    if is_personal:
        named = [column for column in named if not _is_setting(table, column, named)]
        named = [c for c in named if not table.is_numeric(c) or kinds_of_row(table, [c]) > 1]
        codes = [column for column in codes if not is_free_text(table, column)]
        readings = _of_people(table, named, codes, pinned)
    else:
        unknown = [column for column in filled if roles[column] is Role.UNKNOWN]
        readings = [_with_names(table, _of_totals(table, named, codes, pinned), unknown)]
    by_choice = {",".join(found.levels) or NONE: found for found in readings}
    if not by_choice.keys() - {NONE} and not options.location_column:
        by_choice = {NONE: PlaceColumns()}
    question = _question(table, by_choice, is_personal)
    given = ",".join(table.named(options.location_column)) or None
    choice = log.decide(question, given)
    if choice in by_choice and given is None:
        return by_choice[choice]
    levels = () if choice == NONE else tuple(table.named(choice))
    return PlaceColumns(
        levels, None, tuple(c for c in codes if c not in levels and not is_personal)
    )


def _question(table: Table, readings: dict[str, PlaceColumns], is_personal: bool) -> Question:
    choices = {
        choice: Message("places.columns", "They are in {columns, quoted}.", columns=found.levels)
        for choice, found in readings.items()
    }
    if NONE in choices or (is_personal and len(choices) == 1):
        choices[NONE] = Message("places.none", "It names none: everything is one place.")

    asks = Message("places.asks", "Where does {name} name its places?", name=table.name)
    question = Question(
        "location_column", asks, choices, accepts=partial(columns_named, table, NONE)
    )
    areas = [c for c, found in readings.items() if not all(map(_is_facility, found.levels))]
    for choice in areas or readings.keys() - {NONE}:
        why = Message("places.named", "Its headings name places.")
        if is_personal and any(_may_name_people(table, c) for c in readings[choice].levels):
            why = Message("places.people", "These may be people, and would be published.")
            question.doubt(choice, HINT, why)
            continue
        question.favour(choice, STRONG, why)
        if (
            len(readings[choice].levels) > 1
            and any(len(readings[c].levels) == 1 for c in areas)
            and not _are_sides(readings)
        ):
            question.favour(choice, STRONG, Message("places.nest", "They lie inside each other."))
        if any(mentions(column, lex.SIDES["residence"]) for column in readings[choice].levels):
            why = Message("places.residence", "Cases are usually counted where they live.")
            question.favour(choice, HINT, why)
    return question


def _may_name_people(table: Table, column: str) -> bool:
    """As under `Parish priest`."""
    is_odd = says_more_than(column, _OF_A_PLACE) and not _is_facility(column)
    return is_odd and table.share(column, could_be_a_person) > 0.9


def _are_sides(readings: dict[str, PlaceColumns]) -> bool:
    sides = frozenset().union(*lex.SIDES.values())
    return any(mentions(column, sides) for found in readings.values() for column in found.levels)


def _of_totals(table: Table, named: list[str], codes: list[str], pinned: list[str]) -> PlaceColumns:
    groups: dict[str, list[str]] = {}
    for column in named:
        groups.setdefault(place_level(column), []).append(column)
    pairs = dict(_name_and_code(table, group) for group in groups.values())
    pairs |= dict.fromkeys(pinned)
    if not pairs:
        finest = sorted(codes, key=lambda column: -len(table.labels(column).texts))
        return PlaceColumns(tuple(finest[:1]), None, tuple(finest[1:]))
    levels, synonyms = nested(table, list(pairs))
    if pairs[levels[-1]] is None and (ids := [c for c in synonyms if _are_ids(table, c)]):
        return PlaceColumns(
            tuple(levels), ids[0], tuple(c for c in (*codes, *synonyms) if c != ids[0])
        )
    if synonyms and _are_ids(table, levels[-1]):
        return PlaceColumns((*levels[:-1], synonyms[0]), levels[-1], (*codes, *synonyms[1:]))
    # Of several codes, the finest tells namesakes apart.
    codes = sorted(codes, key=lambda column: -len(table.labels(column).texts))
    return PlaceColumns(tuple(levels), pairs[levels[-1]], (*codes, *synonyms))


def _with_names(table: Table, found: PlaceColumns, unknown: list[str]) -> PlaceColumns:
    """Places known only by number take their names from a column that has one for each."""
    if not found.levels or found.code or not table.is_numeric(code := found.levels[-1]):
        return found
    count = kinds_of_row(table, [code])
    for column in (column for column in unknown if not table.is_numeric(column)):
        if 1 < count == kinds_of_row(table, [column]) == kinds_of_row(table, [code, column]):
            return PlaceColumns((*found.levels[:-1], column), code, found.aliases)
    return found


def _of_people(
    table: Table, named: list[str], codes: list[str], pinned: list[str]
) -> list[PlaceColumns]:
    """A person lives in one place, falls ill in another and is treated in a third."""
    named = [column for column in named if blank_share(table, column) < 0.5] or named
    areas = [
        column for column in named if not _is_facility(column) and not table.is_numeric(column)
    ]
    has_names = any(len(table.labels(column).texts) > 1 for column in areas)
    columns = [c for c in named if c in areas or _is_facility(c)] if has_names else [*named, *codes]
    facilities = [column for column in columns if _is_facility(column)]
    sides: dict[str | None, dict[str, str]] = {None: {}}
    for column in sorted((c for c in columns if c not in facilities), key=table.is_numeric):
        side = next((side for side, said in lex.SIDES.items() if mentions(column, said)), None)
        sides.setdefault(side, {}).setdefault(place_level(column), column)
    plain = sides.pop(None)
    chains = [list((plain | own).values()) for own in sides.values()]
    if not sides or any(own.keys() & plain.keys() for own in sides.values()):
        chains.append(list(plain.values()))
    chains = [[*part, *pinned] for chain in chains for part in hierarchies(table, chain) or [[]]]
    chains += [] if pinned else [[column] for column in facilities[:3]]
    return [PlaceColumns(tuple(nested(table, chain)[0])) for chain in chains if chain]


def _is_facility(column: str) -> bool:
    return mentions(column, lex.FACILITIES)


def _is_setting(table: Table, column: str, named: list[str]) -> bool:
    """An `area` of 1 or 2 beside real places is town or country."""
    is_vague = len(named) > 1 and mentions(column, _VAGUE) and table.is_numeric(column)
    return is_vague and len(set(table.sample(column))) <= 4


def _is_echo(table: Table, column: str, named: list[str]) -> bool:
    """Whether a column only repeats another's names on some rows."""
    cells = spread(table, column).cast(str)
    is_filled = (cells != "").fill_null(False)
    return not is_filled.all() and any(
        (spread(table, other).cast(str).filter(is_filled) == cells.filter(is_filled)).all(
            ignore_nulls=False
        )
        and spread(table, other).null_count() < cells.null_count()
        for other in named
        if other != column
    )


def _are_ids(table: Table, column: str) -> bool:
    """In a forecast hub's files, `location` holds the id by which a submission must go."""
    return words(column) == ("location",) and table.share(column, _has_digits) > 0.5


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def _name_and_code(table: Table, group: list[str]) -> tuple[str, str | None]:
    """Beside `location_name`, `location` is the id. Of other columns of a level, the first."""
    names = [c for c in group if mentions(c, lex.NAMES)]
    bare = [column for column in group if len(words(column)) == 1]
    if names and bare:
        return names[0], bare[0]
    texts = [column for column in group if not table.is_numeric(column)] or group
    # `region` says more than `WHO region`.
    return max(texts, key=lambda column: kinds_of_row(table, [column])), None
