"""Whether the columns of a table are its places, its groups or its diseases."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.formats.table import Table
from epivane.reading.questions import HINT, SIGN, STRONG, Question
from epivane.reading.wide.beside_places import is_namesake, may_name_a_place
from epivane.reading.wide.compound import Heading, alike, factored
from epivane.reading.wide.groups import by_group
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_measure,
    is_plain_count,
    mentions,
    number_role,
    text_role,
    time_part,
    words,
)
from epivane.reading.words.labels import (
    is_disease_name,
    is_group,
    is_statistic,
    is_total,
    is_total_of_groups,
    may_be_group,
)

_BESIDE = (Role.WEATHER, Role.POPULATION, Role.TESTS, Role.VERSION)
_NAMED = (Role.UNKNOWN, Role.PLACE)
_MEASURED = (Role.COUNT, Role.VALUE, Role.STRATUM)


def headings_across(table: Table, times: list[str], dated: set[str]) -> dict[str, Heading]:
    """The columns that might each be a place, a group or a disease. `dated` hold periods."""
    dated = {c for c in dated if c in times or len(c) > 3 or _keeps_time(table, c)}
    dated = {column for column in dated if column in times or not may_be_group(column)}
    columns = [column for column in table.columns if column not in dated]
    texts = [c for c in columns if table.sample(c) and not table.is_numeric(c)]
    skipped = set(texts)
    numbers = [c for c in columns if c not in skipped and not profiles.is_row_number(table, c)]
    if len(numbers) < 2:
        return {}
    roles = {column: number_role(column) for column in numbers}
    finders = _compound_headings, _bare_headings, _beside_their_sums
    headings = next(filter(None, (find(table, roles, texts) for find in finders)), {})
    if not headings or any(mentions(column, lex.PERSONS) for column in (*texts, *numbers)):
        return {}
    if _are_groups({key for key, _ in headings.values()}) and _are_ticked(table, list(headings)):
        return {}
    is_tidy = profiles.kinds_of_row(table, [*times, *texts]) >= 0.9 * len(table)
    return headings if is_tidy else {}


def weigh_across(
    question: Question, headings: dict[str, Heading], table: Table, times: list[str]
) -> None:
    """Add the choices, and the evidence for each."""
    keys = list(dict.fromkeys(key for key, _ in headings.values()))
    if _are_groups(set(keys)):
        question.choices["groups"] = Message(
            "layout.groups", "The columns are groups, which add up."
        )
        why = Message("layout.ages", "{keys, quoted} are ages or sexes.", keys=keys)
        question.favour("groups", STRONG, why)
        return
    question.choices = {
        "places": Message("layout.places", "Each of {keys, quoted} is a place.", keys=keys),
        "diseases": Message("layout.diseases", "Each is a disease, or another thing counted."),
        **question.choices,
    }
    question.doubt("long", HINT)
    has_measure = all(is_measure(measure) for _, measure in headings.values())
    if 2 * sum(mentions(key, lex.PLACES) for key in keys) > len(keys):
        question.favour("places", STRONG, Message("layout.named", "The headings name places."))
    elif has_measure or not table.is_file or any(time_part(c) or c[0] == "(" for c in times):
        # In a language that the lexicon has in full, it would know a disease.
        why = Message("layout.proper", "Most of the headings are names, and not known diseases.")
        is_proper = not any(key[0].islower() for key in keys) or len(keys) > 9
        # Two or three parts of `Total cases` may as well be species, or wards.
        is_proper &= len(keys) > 4 or not _has_only_a_total_named(headings)
        is_proper &= 10 * sum(map(may_name_a_place, _measured(keys))) <= len(keys)
        question.favour("places", STRONG if is_proper else SIGN, why)
    if any(not profiles.is_whole(table, column) for column in list(headings)[:20]):
        why = Message("layout.mixed", "Some columns hold whole numbers, and others fractions.")
        if any(profiles.is_whole(table, column) for column in list(headings)[:20]):
            question.favour("long", STRONG, why)


def _compound_headings(
    table: Table, roles: dict[str, Role], texts: list[str]
) -> dict[str, Heading]:
    measured = [column for column in roles if roles[column] not in _BESIDE]
    headings = by_group([c for c in measured if roles[c] is not Role.IDENTIFIER])
    headings = headings or factored(measured)
    keys = {key for key, _ in headings.values()}
    # Beside `Maternity`, `Male medical` is one more ward.
    if any(mentions(column, lex.WARDS) for column in measured if column not in headings):
        return {}
    if not _are_groups(keys):
        # `Influenza A` is a disease, whereas `Dengue SP` is dengue in a state.
        are_types = all(len(key) != 2 and is_disease_name(c) for c, (key, _) in headings.items())
        if are_types or not _could_be_places(keys) or _has_places(table, texts):
            return {}
        headings |= alike(headings, [column for column in roles if roles[column] in _BESIDE])
    left = [c for c in measured if c not in headings and roles[c] is Role.COUNT]
    if not all(mentions(column, lex.TOTALS) for column in left):
        return {}
    # A count that is left over would be repeated for each heading, and then added up.
    measures = {count_kind(measure): measure for _, measure in headings.values()}
    for column in left:
        is_alike = is_plain_count(column) and not mentions(column, lex.CUMULATIVE)
        measure = measures.get(count_kind(column)) if is_alike else None
        headings[column] = Heading("Total", measure or column)
    return headings


def _bare_headings(table: Table, roles: dict[str, Role], texts: list[str]) -> dict[str, Heading]:
    roles = {c: role for c, role in roles.items() if not is_statistic(c)}
    groups = [column for column in roles if is_group(column)]
    tally = Counter(
        role
        for column, role in roles.items()
        if not is_total(column) and len(column) > 3 and column not in groups
    )
    if len(groups) > 1 and not tally[Role.COUNT]:
        return {c: Heading(c) for c in roles if c in groups or is_total_of_groups(c)}
    # Among short names and codes, ID is Idaho, SE is Sergipe and Est is a region.
    places = [
        column
        for column, role in roles.items()
        if len(column) <= 2
        or role not in (*_BESIDE, Role.TIME, Role.IDENTIFIER, Role.DERIVED)
        or (role is Role.TIME and not _keeps_time(table, column))
        or (len(column) == 3 and column.istitle())
    ]
    unknown = sum(roles[c] in _NAMED and not c.lower().startswith("total ") for c in places)
    if any(set(words(column)) <= lex.SERVICES for column in places if words(column)):
        return {}
    measured = _measured(places)
    is_long = bool(measured) or any(role in _MEASURED for role in tally)
    if measured and all(map(may_name_a_place, measured)) and not tally[Role.STRATUM]:
        is_long = False
    if unknown == 1 and not is_long:
        unknown += any(is_namesake(table, column, places) for column in roles)
    if unknown < 2 or (is_long and unknown < 0.9 * len(places)) or _has_places(table, texts):
        return {}
    return {column: Heading(column) for column in places}


def _measured(headings: Iterable[str]) -> list[str]:
    """Those that seem to say what is counted, and not where."""
    counts = (c for c in headings if number_role(c) in (Role.COUNT, Role.VALUE))
    return [column for column in counts if not is_total(column) and len(column) > 1]


def _beside_their_sums(
    table: Table, roles: dict[str, Role], texts: list[str]
) -> dict[str, Heading]:
    """Names beside `Total cases`, or beside the deaths of them all."""
    names = [c for c, role in roles.items() if (role in _NAMED or len(c) <= 2) and not is_total(c)]
    names = [
        c
        for c in names
        if not mentions(c, lex.SERVICES | lex.TOTALS) and profiles.is_whole(table, c)
    ]
    wholes = [c for c, role in roles.items() if role is Role.COUNT or is_total(c)]
    is_plain = all(is_total(column) or _is_whole_count(column) for column in wholes)
    if len(names) < 2 or not is_plain or _has_places(table, texts):
        return {}
    sums = np.nansum([_some(table, column) for column in names], axis=0)
    kinds = {column: count_kind(column) or "cases" for column in wholes}
    summed = [kinds[c] for c in wholes if np.mean(_some(table, c) == sums) > 0.8]
    lacks_cases = len(names) > 2 and "cases" not in kinds.values()
    if len(set(kinds.values())) < len(kinds) or not (summed or lacks_cases):
        return {}
    kind = next(iter(summed), "cases")
    headings = {column: Heading("Total", own) for column, own in kinds.items()}
    return headings | {column: Heading(column, kind) for column in names}


def _has_only_a_total_named(headings: dict[str, Heading]) -> bool:
    named = {key for column, (key, _) in headings.items() if count_kind(column)}
    return named == {"Total"}


def _is_whole_count(heading: str) -> bool:
    return all(word in lex.TOTALS or is_plain_count(word) for word in words(heading))


def _are_ticked(table: Table, columns: list[str]) -> bool:
    """A register gives each person a tick, or their age, under one group."""
    filled = sum(~np.isnan(_some(table, column)) for column in columns)
    return bool(np.all(np.equal(filled, 1)))


def _some(table: Table, column: str) -> Floats:
    return profiles.as_numbers(profiles.spread(table, column))


def _keeps_time(table: Table, column: str) -> bool:
    """`Day` may count the days or be a county, and `SE` the weeks or be Sergipe."""
    steps = np.diff(profiles.as_numbers(table.frame[column].head(200)))
    uses = np.unique(steps, return_counts=True)[1]
    is_even = uses.max(initial=0) >= 0.4 * len(steps) or np.isnan(steps).all()
    return bool(is_even or abs(np.nansum(np.sign(steps))) >= 0.6 * len(steps))


def _has_places(table: Table, texts: list[str]) -> bool:
    """A column of several unknown names is likelier to be the places than the headings are."""
    return any(
        (text_role(column) is Role.PLACE and not mentions(column, lex.COUNTRIES))
        or (
            profiles.role_of(table, column) in (Role.PLACE, Role.UNKNOWN)
            and len(table.labels(column).texts) > 1
            and profiles.variety(table, column) <= 0.5
        )
        for column in texts
    )


def _are_groups(keys: set[str]) -> bool:
    parts = [key for key in keys if not is_total_of_groups(key)]
    are_groups = all(
        is_group(key) or may_be_group(key) or key.lower() in lex.MISSING for key in parts
    )
    return are_groups and len(keys) > 1 and any(map(is_group, parts))


def _could_be_places(keys: set[str]) -> bool:
    """`cases_new` and `cases_active` are two measures, and `Cases 2023` is a period."""
    idle = (
        lex.SERVICES
        | lex.INCIDENT
        | lex.CUMULATIVE
        | lex.DERIVED
        | lex.SOME_CASES
        | lex.FILLER
        | lex.TESTS
    )

    def is_name(key: str) -> bool:
        is_known = is_measure(key) and not may_name_a_place(key)
        is_known |= all(word in idle or word.isdigit() for word in words(key))
        return is_total(key) or len(key) <= 2 or (len(key) == 3 and key.istitle()) or not is_known

    names = [key for key in keys if is_name(key) and not is_total(key)]
    return len(names) > 1 and sum(map(is_name, keys)) >= 0.9 * len(keys)
