"""Wide tables, with a column for each period, place or group, made long."""

from collections import Counter

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.columns.roles import Pins
from epivane.reading.formats.headers import GROUPED
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.cadence import period_question
from epivane.reading.periods.settling.years import is_season
from epivane.reading.periods.spellings import part_number, stamp
from epivane.reading.periods.time_columns import find_time_columns
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.questions import PROOF, STRONG, Question
from epivane.reading.wide.abbreviations import with_headings_in_full
from epivane.reading.wide.across import headings_across, weigh_across
from epivane.reading.wide.beside_places import places_only
from epivane.reading.wide.compound import Heading, cuts
from epivane.reading.wide.unpivoting import unpivoted
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, mentions, number_role, words
from epivane.reading.words.labels import is_total
from epivane.reading.words.time_words import month_named
from epivane.spec.options.data import DataOptions

# T is for tháng or tuần, which are the month and the week in Vietnamese.
_SERIES = (
    ("month", ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]),
    ("month", ["J", "F", "M", "A", "M (2)", "J (2)", "J (3)", "A (2)", "S", "O", "N", "D"]),
    ("number", [f"T{number}" for number in range(1, 54)]),
)
_KEYS = {"places": "(location)", "groups": "(group)", "diseases": "(disease)"}


def lengthened(table: Table, pins: Pins, options: DataOptions, log: Log) -> Table:
    """The table with one row for each cell, if it is wide."""
    answered = (log.judge.answers.get(key, "(") for key in ("location_column", "value_column"))
    is_told = bool(options.location_column or options.value_column)
    is_told = is_told or any(table.find(columns.split(",")[0]) for columns in answered)
    table = table if is_told else with_headings_in_full(table)
    kind, periods = _season_headings(table, options, log) or _period_headings(table)
    if len(periods) == 1 and find_time_columns(table, options, log.aside()):
        periods = {}
    rest = table.with_frame(table.frame.drop(periods)) if periods else table
    when = find_time_columns(rest, options, log.aside())
    if periods and kind in ("month", "week") and (margin := when.parts.get("number")):
        # Beside the periods, numbers that could be weeks are their sums.
        table, rest = (part.with_frame(part.frame.drop(margin)) for part in (table, rest))
        when = find_time_columns(rest, options, log.aside())
    asks = Message("layout.asks", "How is {name} laid out?", name=table.name)
    long = {"long": Message("layout.long", "Each column holds a different kind of thing.")}
    question = Question("layout", asks, long)
    lacks_year = bool(when) and when.whole is None and "year" not in when.parts
    if periods and (lacks_year if kind in ("year", "season") else not when):
        question.choices = {"periods": Message("layout.periods", "Each column is a period.")}
        why = Message("layout.dated", "{count} headings are periods.", count=len(periods))
        question.favour("periods", PROOF, why)
        log.decide(question)
        return _by_period(table, kind, periods, when, options, log)
    dated = {*when.used, *when.others, *when.ignored, *filter(None, [when.version])}
    headings = headings_across(table, when.used, dated) if when and not is_told else {}
    if headings:
        weigh_across(question, headings, table, when.used)
    if when:
        question.accepts = lambda answer: answer if answer in _KEYS else None
    if (layout := log.decide(question)) == "long":
        return table
    numbers = (c for c in table.columns if c not in dated and table.is_numeric(c))
    headings = headings or {column: Heading(column) for column in numbers}
    if layout == "places" and headings:
        headings = places_only(table, headings, dated, pins, log)
    log.say(
        "layout",
        Message(
            "layout.wide",
            "{name}: wide, with a column for each of {count} "
            "{layout, select, places {places} groups {groups} other {targets}}.",
            name=table.name,
            count=len({key for key, _ in headings.values()}),
            layout=layout,
        ),
    )
    return unpivoted(table, headings, _KEYS[layout])


def _by_period(
    table: Table,
    kind: str,
    periods: dict[str, Heading],
    when: TimeColumns,
    options: DataOptions,
    log: Log,
) -> Table:
    kind = _numbered_unit(table, periods, options, log) if kind == "number" else kind
    _refuse_strays(table, periods)
    log.say(
        "layout",
        Message(
            "layout.by_period",
            "{name}: wide, with a column for each of {count} periods.",
            name=table.name,
            count=len({key for key, _ in periods.values()}),
        ),
    )
    others = [column for column in table.columns if column not in periods]
    margins = [name for name in others if name not in when.used and _is_margin(table, name)]
    if unknown := [c for c in margins if number_role(c) is Role.UNKNOWN and not is_total(c)]:
        log.say("columns", Message("columns.unused", "Not used: {names, quoted}.", names=unknown))
    return unpivoted(table.with_frame(table.frame.drop(margins)), periods, f"({kind})")


def _season_headings(
    table: Table, options: DataOptions, log: Log
) -> tuple[str, dict[str, Heading]] | None:
    """Beside a column of weeks, `2022/23` is a season and not week 23."""
    seasons = {c: Heading(c) for c in table.columns if len(c) <= 9 and is_season(c)}
    if not seasons or len(seasons) < sum(bool(stamp(column)) for column in table.columns):
        return None
    when = find_time_columns(table.with_frame(table.frame.drop(seasons)), options, log.aside())
    return ("season", seasons) if when and when.whole is None and "year" not in when.parts else None


def _period_headings(table: Table) -> tuple[str, dict[str, Heading]]:
    """The kind of period that heads the most columns, and each such column's heading."""
    for unit, names in _SERIES:
        # Quarters and a month's weeks stop sooner.
        if {names[0], names[5]} <= set(table.columns) and "F (2)" not in table.columns:
            return unit, {c: Heading(str(names.index(c) + 1)) for c in table.columns if c in names}
    lone: tuple[str, dict[str, Heading]] = "date", {}
    for split in (_as_period, _with_period_inside):
        headings = {column: split(column) for column in table.columns}
        kinds = {column: _period_kind(heading.key) for column, heading in headings.items()}
        for kind, count in Counter(filter(None, kinds.values())).most_common(1):
            found = kind, {c: headings[c] for c in table.columns if kinds[c] == kind}
            if count > 1:
                return found
            # A year's first return has a single period, but one number or word could be anything.
            is_plain = kind == "date" or (split is _as_period and kind in ("week", "month"))
            lone = found if is_plain and not lone[1] else lone
    return lone


def _numbered_unit(
    table: Table, periods: dict[str, Heading], options: DataOptions, log: Log
) -> str:
    asks = Message(
        "layout.unit",
        "{name}: are the columns {columns, quoted} weeks or months?",
        name=table.name,
        columns=list(periods)[:3],
    )
    question = period_question(asks, ("month", "week"))
    question.key = "headings"
    if max(int(key) for key, _ in periods.values()) > 12:
        question.rule_out("month", Message("layout.past_twelve", "They go past 12."))
        return log.decide(question)
    if any(mentions(title, lex.TIME_PARTS["week"]) for title in table.titles):
        question.favour("week", STRONG, Message("layout.titled", "The title speaks of weeks."))
    return log.decide(question, options.period if options.period in question.choices else None)


def _as_period(heading: str) -> Heading:
    """Of two rows, either may hold the period; or both, as a year above its months."""
    above, _, below = heading.partition(GROUPED)
    if _period_kind(above) == "year" and _period_kind(whole := f"{above} {below}") == "date":
        return Heading(whole)
    is_below = _period_kind(below) and not _period_kind(above)
    return Heading(below, above) if is_below else Heading(above, below)


def _with_period_inside(heading: str) -> Heading:
    """`Malaria January 2024`, `2024-01_deaths`; or `Cases 2023`, but not `Population 2023`."""
    if not any(map(str.isdigit, heading)) and len(heading) > 24:
        return Heading("")
    halves = cuts(heading)
    longest_first = sorted([*halves, *(cut[::-1] for cut in halves)], key=lambda cut: -len(cut[0]))
    for period, measure in longest_first:
        kind = _period_kind(period)
        if kind == "date" or (kind not in (None, "number") and number_role(measure) is Role.COUNT):
            return Heading(period, measure)
    return Heading("")


def _period_kind(heading: str) -> str | None:
    if found := stamp(heading):
        return "year" if found.kind == "year" else "date"
    if heading.isdecimal():
        return "number" if part_number(heading, "week") else None
    return next((part for part in ("month", "week") if part_number(heading, part)), None)


def _is_margin(table: Table, column: str) -> bool:
    """Beside a column for each period, other numbers are sums of them or facts about the place."""
    kept = (Role.PLACE, Role.IDENTIFIER, Role.POPULATION, Role.TIME, Role.STRATUM, Role.VERSION)
    return table.is_numeric(column) and number_role(column) not in kept


def _refuse_strays(table: Table, periods: dict[str, Heading]) -> None:
    """A mistyped heading among the periods would otherwise lose its column."""
    columns, first, last = table.columns, next(iter(periods)), next(reversed(periods))
    months = {month_named(key) for key, _ in periods.values()} - {None}
    lacking = set(range(1, 13)) - months if months else set()
    for column in columns[max(columns.index(first) - 1, 0) : columns.index(last) + 2]:
        begun = {month_named(word[:3]) for word in words(column) if len(word) > 2}
        is_stray = sum(map(str.isdigit, column)) > 3 or bool(begun & lacking)
        if (
            is_stray
            and column not in periods
            and number_role(column) is Role.UNKNOWN
            and not mentions(column, lex.TOTALS)
        ):
            raise InputError(
                Message(
                    "layout.stray",
                    "{name}: the heading {column, quoted} stands among periods, but is not one or "
                    "repeats one. Correct it, or leave it out with "
                    "`answers=column:{column}=ignore`.",
                    name=table.name,
                    column=column,
                )
            )
