"""What each column of a long table is."""

from dataclasses import dataclass

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.columns.categories import find_categories
from epivane.reading.columns.counted import counted_columns
from epivane.reading.columns.filters import conditions
from epivane.reading.columns.measures import (
    Measure,
    covariate_measures,
    side_measures,
    target_measures,
)
from epivane.reading.columns.people import record_ids, signs_of_people
from epivane.reading.columns.records import TARGETS
from epivane.reading.columns.roles import Pins, record_role
from epivane.reading.columns.shape import Shape
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.time_columns import find_time_columns
from epivane.reading.periods.ways import TimeColumns, no_periods
from epivane.reading.places.place_columns import PlaceColumns, find_place_columns
from epivane.reading.rows.outcomes import deaths_columns
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, mentions
from epivane.reading.words.labels import is_group
from epivane.spec.options.data import DataOptions

_PINNED = {
    "place": Role.PLACE,
    "disease": Role.CATEGORY,
    "group": Role.STRATUM,
    "count": Role.COUNT,
    "rate": Role.COUNT,
    "covariate": Role.WEATHER,
    "tests": Role.TESTS,
    "population": Role.POPULATION,
    "id": Role.IDENTIFIER,
    "status": Role.STATUS,
}


@dataclass(frozen=True)
class Layout:
    """The columns of a table, by what they do.

    Attributes:
        reported: The columns of the values that matter: none in a list of cases.
        categories: The columns that name what a row counts, such as its disease.
        spare: The columns with none of these tasks, and the role that each seems to have.
        ids: Those of them that identify a case.
        died: The columns that say which cases died, in a list of them.
        gathered: Whether rows of several categories are to be summed under one name.
        is_personal: Whether rows are people, so that their text must not be passed on.
    """

    when: TimeColumns
    where: PlaceColumns
    measures: list[Measure]
    reported: list[str]
    categories: list[str]
    spare: dict[str, Role]
    ids: list[str]
    died: list[str]
    gathered: bool
    is_personal: bool

    def having(self, role: Role) -> list[str]:
        return [column for column, own in self.spare.items() if own is role]


def find_layout(table: Table, pins: Pins, options: DataOptions, log: Log, joined: bool) -> Layout:
    """In a `joined` table every measure is a covariate."""
    when = find_time_columns(table, options, log)
    if not when:
        raise no_periods(table, when)
    times = [*when.used, *filter(None, [when.version])]
    dated = {*times, *when.others, *when.ignored} - pins.keys()
    roles = {
        column: _PINNED.get(pins.get(column, "")) or profiles.role_of(table, column)
        for column in table.columns
        if column not in dated and column not in times
    }
    roles |= {
        c: Role.UNKNOWN for c in roles if c not in pins and _counts_in_place(table, c, roles, times)
    }
    roles |= dict.fromkeys(table.named(options.location_column), Role.PLACE)

    def pinned(*wanted: str) -> list[str]:
        return [column for column in roles if pins.get(column) in wanted]

    shape = Shape(table, roles, times, [] if joined else signs_of_people(table, roles, when))
    numeric = {c: role for c, role in roles.items() if profiles.holds_numbers(table, c)}
    if joined:
        measures = covariate_measures(numeric)
    else:
        targets = counted_columns(shape, pinned("count", "rate"), options, log)
        measures = [*target_measures(targets, pins), *_beside(targets, numeric, shape)]
    reported = [measure.column for measure in measures if joined or measure.kind in TARGETS]
    if joined and not reported:
        raise InputError(
            Message("join.empty", "{name} has no column of measurements to join.", name=table.name)
        )
    is_personal = not joined and (not reported or shape.is_personal)
    roles = _without(roles, [measure.column for measure in measures])
    # A place comes back period after period, unlike an address.
    is_long = profiles.kinds_of_row(table, when.used) > 4
    fleeting = [
        c
        for c, role in roles.items()
        if role is Role.PLACE and (is_long or is_personal) and profiles.is_free_text(table, c)
    ]
    where = find_place_columns(
        table, _without(roles, fleeting), pinned("place"), is_personal, options, log
    )
    roles = _without(roles, where.used)
    categories = find_categories(
        table, roles, pinned("disease"), [*times, *where.levels], is_personal, log
    )
    matched = [table.find(name) for name, operator, _ in conditions(options) if operator == "~"]
    spare = _without(roles, categories)
    return Layout(
        when=when,
        where=where,
        measures=measures,
        reported=reported,
        categories=[column for column in categories if column not in matched],
        spare=spare,
        ids=[*pinned("id"), *record_ids(table, spare)] if is_personal else [],
        died=[] if reported else deaths_columns(table, when.used, log),
        gathered=any(column in matched for column in categories),
        is_personal=is_personal,
    )


def describe(table: Table, layout: Layout, pins: Pins, log: Log) -> None:
    """Say what became of each column, and let that be overridden."""
    roles = dict.fromkeys(layout.spare, "ignore") | dict.fromkeys(layout.ids[:1], "id")
    strata = layout.having(Role.STRATUM)
    roles |= {c: "group" for c in strata if layout.reported or mentions(c, lex.AGES | lex.SEXES)}
    roles = {column: role for column, role in roles.items() if column not in layout.died}
    roles |= dict.fromkeys(layout.where.used, "place") | dict.fromkeys(layout.categories, "disease")
    for column, name, kind, _ in layout.measures:
        roles[column] = "tests" if (name, kind) == ("tests", "covariate") else kind
    # Those in brackets were made by unpivoting, or have no heading.
    roles = {column: role for column, role in roles.items() if not column.startswith("(")}
    for column in (column for column in table.columns if column in roles and column not in pins):
        is_measured = roles[column] in ("ignore", "covariate") and table.is_numeric(column)
        others = ["count"] if is_measured and layout.reported else []
        record_role(table, column, roles[column], [*others, "ignore"], log)

    def having(role: str) -> list[str]:
        return [column for column in roles if roles[column] == role]

    periods = [column for column in layout.when.used if not column.startswith("(")]
    measured = having("covariate") + having("tests")
    unused = [c for c in having("ignore") if not profiles.is_row_number(table, c)]
    for message in (
        Message("columns.periods", "Periods: {names, quoted}.", names=periods),
        Message("columns.counts", "Counts: {names, quoted}.", names=having("count")),
        Message("columns.rates", "Rates: {names, quoted}.", names=having("rate")),
        Message("columns.diseases", "A target for each: {names, quoted}.", names=having("disease")),
        Message("columns.covariates", "Covariates: {names, quoted}.", names=measured),
        Message(
            "columns.unused",
            "Not used: {names, quoted}.",
            names=[] if layout.is_personal else unused,
        ),
    ):
        if message.parameters["names"]:
            log.say("columns", message)


def _counts_in_place(table: Table, column: str, roles: dict[str, Role], times: list[str]) -> bool:
    """Numbers under `hospital` are codes if they tell rows apart, and else may be patients."""
    if roles[column] is not Role.PLACE or not table.is_numeric(column):
        return False
    texts = [c for c in roles if not table.is_numeric(c) and profiles.variety(table, c) <= 0.5]
    series = profiles.kinds_of_row(table, texts)
    varies = profiles.kinds_of_row(table, [*texts, column]) > 5 * series
    return varies and profiles.kinds_of_row(table, [*times, *texts]) == len(table)


def _beside(targets: list[str], numeric: dict[str, Role], shape: Shape) -> list[Measure]:
    """`TOTAL B` beside `TOTAL A` is another count, and so no covariate; nor is a place's code."""

    def is_idle(column: str) -> bool:
        is_count = mentions(column, lex.TOTALS | lex.CUMULATIVE) or is_group(column)
        is_serial = len(shape.table) > 9 and profiles.is_serial(shape.table, column)
        return numeric[column] is Role.UNKNOWN and (is_count or is_serial or shape.is_key(column))

    others = {c: role for c, role in numeric.items() if c not in targets and not is_idle(c)}
    return side_measures(others) if targets else []


def _without(roles: dict[str, Role], taken: list[str]) -> dict[str, Role]:
    unavailable = set(taken)
    return {column: role for column, role in roles.items() if column not in unavailable}
