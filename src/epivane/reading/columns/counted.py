"""What is counted: some columns of numbers, or the rows themselves."""

from functools import partial
from itertools import permutations

from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.columns.measures import without_earlier_years, without_running_totals
from epivane.reading.columns.people import record_ids
from epivane.reading.columns.roles import columns_named
from epivane.reading.columns.shape import Shape
from epivane.reading.formats.table import COLUMN
from epivane.reading.log import Log
from epivane.reading.questions import HINT, SIGN, STRONG, Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_plain_count,
    is_unqualified,
    mentions,
    names_disease,
    text_role,
    words,
)
from epivane.reading.words.labels import is_bare_disease
from epivane.spec.options.data import DataOptions

ROWS = "rows"
"""As `value_column`, says that each row is one case."""

_MOST_OFFERED, _FEWEST_FOR_A_PATTERN = 10, 10
_OF_REPORTING = lex.SERVICES | lex.vocabulary(
    "reports reporting facilities sites rapports reportes informes"
)
_WEIGHTS = lex.vocabulary("cases casos count n cantidad value")


def counted_columns(shape: Shape, pinned: list[str], options: DataOptions, log: Log) -> list[str]:
    """The columns of the targets: none if each row is one case."""
    table, given = shape.table, options.value_column
    if given and given != ROWS:
        given = ",".join(table.named(given))
    choice = log.decide(_question(shape, pinned), str(given) if given else None)
    return [] if choice == ROWS and not table.find(ROWS) else table.named(choice)


def _question(shape: Shape, pinned: list[str]) -> Question:
    named, others = _candidates(shape, pinned)
    if named:
        others = [column for column in others if _may_be_the_cases(shape, column, named)]
        sets = [others[:1] + named, others + named, named]
        sets += [[column] for column in others + named[:_MOST_OFFERED]]
    else:
        sets = [*([column] for column in others[:_MOST_OFFERED]), others]
    choices = {",".join(columns): _meaning(columns) for columns in sets if columns}
    has_versions = Role.VERSION in map(text_role, shape.times)
    if not choices or not (COLUMN in shape.table.frame.columns or has_versions or shape.is_full):
        choices[ROWS] = Message("counted.rows", "Each row is one case.")
    asks = Message("counted.asks", "What does {name} count?", name=shape.table.name)
    accepts = partial(columns_named, shape.table, ROWS)
    question = Question("value_column", asks, choices, accepts=accepts)
    if named:
        _weigh_named(question, named, [] if pinned else others[:1])
    elif len(shape.people) > 1 and ROWS in choices:
        _weigh_people(question, shape, others)
    elif others:
        _weigh_unnamed(question, shape, others[0])
    elif shape.is_even and not shape.people:
        question.is_wary = True
        question.mention(
            Message(
                "counted.even", "It has equally many rows in each period, but no column of counts."
            )
        )
    return question


def _weigh_named(question: Question, named: list[str], rivals: list[str]) -> None:
    why = Message("counted.named", "The headings of {columns, quoted} say so.", columns=named)
    question.favour(",".join(named), SIGN if rivals else STRONG, why)
    for column in rivals:
        why = Message("counted.rival", "But {column, quoted} has larger counts.", column=column)
        question.favour(",".join([column, *named]), SIGN, why)


def _weigh_people(question: Question, shape: Shape, others: list[str]) -> None:
    """A row with a name or an id is one case. Beside a mere age, small numbers may be counts."""
    ids = record_ids(shape.table, shape.roles)
    is_named = any(c in ids or shape.roles.get(c) is Role.PRIVATE for c in shape.people)
    has_tallies = any(
        shape.roles[column] is Role.COUNT or profiles.is_tally(shape.table, column)
        for column in others
    )
    is_sure = is_named or not others or (_is_more_than_strata(shape) and not has_tallies)
    why = Message("counted.people", "Its columns describe people.")
    question.favour(ROWS, STRONG if is_sure else SIGN, why)


def _weigh_unnamed(question: Question, shape: Shape, likeliest: str) -> None:
    table, role = shape.table, shape.roles[likeliest]
    question.mention(Message("counted.unnamed", "No heading says that its column holds the cases."))
    is_measured = role is Role.UNKNOWN and not profiles.is_whole(table, likeliest)
    question.is_wary = role is Role.WEATHER or (is_measured and bool(shape.numbers(Role.WEATHER)))
    if mentions(likeliest, lex.OVERLAPPING):
        question.is_wary = True
        question.mention(
            Message(
                "counted.overlapping",
                "{column, quoted} seems to count a case in several periods, so its values do not "
                "add up.",
                column=likeliest,
            )
        )
    if ROWS in question.choices and not profiles.is_tally(table, likeliest):
        question.favour(ROWS, HINT if shape.repeats else -HINT)


def _candidates(shape: Shape, pinned: list[str]) -> tuple[list[str], list[str]]:
    """The columns that are named as counts, and the others that could be."""
    named = list(dict.fromkeys(_named(shape) + pinned))
    others = [column for column in _unnamed(shape) if column not in named]
    if len(named + others) > _MOST_OFFERED or len(shape.people) > 1:
        return named, others
    # Of a count and its running total, the count also has the first period.
    pairs = permutations(named + others, 2)
    alike = ((a, b) for a, b in pairs if b in others or count_kind(a) == count_kind(b))
    parts = {total: part for total, part in alike if shape.accrues(part, total)}
    named = list(dict.fromkeys(c if c in pinned else parts.get(c, c) for c in named))
    return named, [column for column in others if column not in parts and column not in named]


def _named(shape: Shape) -> list[str]:
    """The columns whose headings say that they count something, and whose values agree."""
    table = shape.table
    counts, vague = _counting(shape, Role.COUNT), _counting(shape, Role.VALUE)
    if len(vague) == 1 and not mentions(vague[0], lex.CUMULATIVE):
        counts = [c for c in counts if count_kind(c) != "cases" or not mentions(c, lex.CUMULATIVE)]
    has_cases = any(count_kind(column) in ("cases", None) for column in counts)
    if shape.is_personal and not has_cases and not vague:
        counts = [column for column in counts if not profiles.is_flag(table, column)]
    if any(map(is_unqualified, counts + vague)):
        counts = [c for c in counts if is_unqualified(c) or not shape.is_static(c)]
    if plain := [column for column in vague if words(column) == ("value",)]:
        return plain + counts
    cases = [column for column in counts if count_kind(column) in ("cases", None)]
    diseases = list(filter(is_bare_disease, cases))
    is_among_diseases = not any(is_plain_count(column) for column in cases) and len(diseases) > 1
    if diseases and (diseases == cases or len(diseases) > 2 or is_among_diseases):
        # Beside a column for one disease, other whole numbers are further diseases.
        unknown = shape.numbers(Role.UNKNOWN)
        return counts + [
            column
            for column in unknown
            if table.share(column, str.isdecimal) == 1 and not mentions(column, _OF_REPORTING)
        ]
    if len(vague) != 1 or (counts and (has_cases or shape.is_sum(vague[0], counts))):
        return counts
    return vague + counts


def _unnamed(shape: Shape) -> list[str]:
    """The other columns that could be the values, the likeliest first."""
    table = shape.table
    unknown = [column for column in shape.numbers(Role.UNKNOWN) if not shape.is_key(column)]
    if len(table) >= _FEWEST_FOR_A_PATTERN and (len(unknown) > 1 or shape.people):
        varied = [c for c in unknown if not profiles.is_serial(table, c) and not shape.is_static(c)]
        unknown = varied if varied or len(shape.people) > 1 else unknown
    unknown.sort(key=lambda c: (not mentions(c, lex.TOTALS), not profiles.is_whole(table, c)))
    found = _counting(shape, Role.VALUE) + unknown
    if len(shape.people) > 1:
        counts = (column for column in shape.numbers(Role.COUNT) if mentions(column, _WEIGHTS))
        return found + [column for column in counts if not profiles.is_flag(table, column)]
    derived = shape.numbers(Role.TESTS) + shape.numbers(Role.DERIVED)
    return found or derived or shape.numbers(Role.WEATHER)


def _counting(shape: Shape, role: Role) -> list[str]:
    columns = [column for column in shape.numbers(role) if _could_count(shape, column)]
    return without_earlier_years(without_running_totals(columns))


def _could_count(shape: Shape, column: str) -> bool:
    """Beside a person, `confirmed` is a flag and `days admitted` is no count of cases."""
    table = shape.table
    if not shape.is_personal:
        return not (shape.repeats and profiles.is_flag(table, column) and shape.is_key(column))
    if len(table) >= _FEWEST_FOR_A_PATTERN and profiles.is_serial(table, column):
        return False
    if len(table) >= _FEWEST_FOR_A_PATTERN and set(table.sample(column)) == {
        table.text(column, 0)
    } != {"1"}:
        return False
    if profiles.is_flag(table, column):
        is_weight = mentions(column, _WEIGHTS) and is_unqualified(column)
        return is_weight or count_kind(column) not in ("cases", None)
    return is_unqualified(column) or not _is_more_than_strata(shape)


def _is_more_than_strata(shape: Shape) -> bool:
    """Ages and sexes alone may also be a table's."""
    return any(shape.roles.get(column) is not Role.STRATUM for column in shape.people)


def _may_be_the_cases(shape: Shape, column: str, named: list[str]) -> bool:
    """Whether the named columns may be only a part of one whose name is unknown."""

    def is_all_cases(heading: str) -> bool:
        is_cases = count_kind(heading) == "cases" and not mentions(heading, lex.SOME_CASES)
        is_of_disease = names_disease(heading) and count_kind(heading) is not None
        is_vague = shape.roles[heading] in (Role.VALUE, Role.UNKNOWN)
        return (is_cases and is_unqualified(heading)) or is_of_disease or is_vague

    has_cases = any(count_kind(heading) in ("cases", None) for heading in named)
    if (mentions(column, lex.SERVICES) and has_cases) or any(map(is_all_cases, named)):
        return False
    return shape.covers(column, named[0])


def _meaning(columns: list[str]) -> Message:
    return Message(
        "counted.columns",
        "{count, plural, one {The values are in {columns, quoted}.} "
        "other {Each of {columns, quoted} is a target.}}",
        count=len(columns),
        columns=columns,
    )
