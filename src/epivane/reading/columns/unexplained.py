"""Columns whose headings say nothing, but which cannot be passed over."""

import numpy as np

from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.columns.layout import Layout
from epivane.reading.columns.profiles import kinds_of_row
from epivane.reading.columns.roles import (
    MOST_STATUSES,
    Pins,
    commonest,
    may_be_no_case,
    role_question,
    status_question,
    unexplained_labels,
)
from epivane.reading.formats.table import COLUMN, Table
from epivane.reading.periods.spellings import stamp
from epivane.reading.questions import HINT, SIGN, STRONG, Question
from epivane.reading.rows.cells import is_fractional
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_measure,
    is_translated,
    mentions,
    number_role,
    text_role,
    words,
)
from epivane.reading.words.labels import is_no_place, is_total_of_groups
from epivane.reading.words.time_headings import event_of
from epivane.reading.words.verdicts import (
    findings,
    is_case_status,
    is_code_word,
    is_denial,
    is_known_status,
)

_MOST_LABELS, _MOST_ASKED = 8, 4
_MAY_BE_STATUS = (Role.STATUS, Role.OTHER, Role.UNKNOWN)
_SILENT = (Role.UNKNOWN, Role.IDENTIFIER)


def separating_column(table: Table, layout: Layout, pins: Pins) -> tuple[str, Question] | None:
    """In a table of totals, the column that tells apart rows of one place, period and target."""
    where = layout.where
    known = [*layout.when.used, *filter(None, [layout.when.version, where.code]), *where.levels]
    strata = [c for c in layout.having(Role.STRATUM) if c in pins or _adds_up(table, c, layout)]
    known += [*where.aliases[:1], *layout.categories, *strata]
    cells = kinds_of_row(table, known)
    if cells == len(table) or kinds_of_row(table, [*known, *layout.reported]) == cells:
        return None
    stamps = [column for column in layout.when.ignored if event_of(column) == "bookkeeping"]
    candidates = [*layout.when.others, *stamps, *layout.spare]
    gains = {
        column: kinds_of_row(table, [*known, column]) - cells
        for column in candidates
        if column not in pins and column not in known and _recurs(table, column, layout)
    }
    gains = {column: gain for column, gain in gains.items() if 4 * gain > len(table) - cells}
    if not gains:
        return None
    column = min(gains, key=lambda c: (-gains[c], table.is_numeric(c), len(table.labels(c).texts)))
    return column, _question(table, column, layout)


def unknown_in_list(table: Table, layout: Layout, pins: Pins) -> tuple[str, Question] | None:
    finders = (_foreign_status, _foreign_column, _lone_split)
    return next(filter(None, (find(table, layout, pins) for find in finders)), None)


def _lone_split(table: Table, layout: Layout, pins: Pins) -> tuple[str, Question] | None:
    """A column that parts the rows in two or three may be a result, whatever it is called.

    Among many such columns it is likelier to be a symptom, and beside a result it is no other.
    """

    def splits(column: str) -> bool:
        is_known = mentions(column, lex.ATTRIBUTES | lex.SERVICES | lex.STRUCK | lex.STRUCK_BY_ZERO)
        is_known |= any(
            count_kind(text) in ("deaths", "recovered") for text in table.sample(column)
        )
        is_known |= table.share(column, lambda text: len(text.split()) > 4) > 0.5  # Remarks.
        return not is_known and column[0] != "(" and 1 < len(set(table.sample(column))) <= 3

    found = [c for c in layout.having(Role.UNKNOWN) if c not in layout.died and splits(c)]
    has_verdicts = any(mentions(column, lex.VERDICTS) for column in layout.spare)
    has_verdicts |= any(_has_findings(table, column) for column in found)
    if len(table) < 20 or len(found) > 2 or has_verdicts:
        return None
    for column in (column for column in found if column not in pins):
        labels = commonest(table, column, 3)
        question = role_question(
            table, column, ["ignore", "disease"], labels, labels * (len(labels) > 2)
        )
        question.favour("ignore", HINT, may_be_no_case(labels))
        return column, question
    return None


def _foreign_status(table: Table, layout: Layout, pins: Pins) -> tuple[str, Question] | None:
    """A status or a result with a label that is not known to be a case, nor to be none."""
    for column in (c for c in layout.spare if c not in pins and _is_status(table, c, layout)):
        labels = commonest(table, column, MOST_STATUSES)
        verdicts = findings(labels, column)
        # If a single label is not ruled out, that one is the cases.
        is_choice = len(labels) - verdicts.count("discarded") - verdicts.count("negative") > 1
        if is_choice and unexplained_labels(table, column) and not all(map(is_code_word, labels)):
            return column, status_question(table, column)
    return None


def _is_status(table: Table, column: str, layout: Layout) -> bool:
    """By its heading, or by any of its labels."""
    labels = set(table.sample(column))
    is_other = mentions(column, lex.OTHER_STATUSES | lex.ATTRIBUTES | lex.OUTCOMES | lex.STRUCK)
    if is_other or layout.spare[column] not in _MAY_BE_STATUS or table.is_numeric(column):
        return False
    if not labels or len(labels) > MOST_STATUSES or profiles.variety(table, column) > 0.5:
        return False
    is_told = any(is_denial(text) or is_case_status(text) for text in labels)
    return is_told or mentions(column, lex.VERDICTS) or _has_findings(table, column)


def _has_findings(table: Table, column: str) -> bool:
    return any(findings(list(set(table.sample(column))), column))


def _foreign_column(table: Table, layout: Layout, pins: Pins) -> tuple[str, Question] | None:
    """In a list, a column of a few labels may be the place, the disease or a test's result."""
    unknown = layout.having(Role.UNKNOWN)
    is_foreign = 2 * sum(map(_is_unknown, table.columns)) > len(table.columns)
    is_foreign |= not layout.categories and sum(map(is_translated, table.columns)) > 1
    if (layout.where.levels and not is_foreign) or len(pins) >= _MOST_ASKED:
        return None
    varied = [
        column
        for column in unknown
        if column not in pins
        and not table.is_numeric(column)
        and profiles.variety(table, column) <= 0.5
        and len(table.labels(column).texts) > 1
        and table.share(column, is_no_place) < 0.5
        and not _has_findings(table, column)
        and not profiles.is_free_text(table, column)
        and (is_foreign or table.share(column, _is_proper) > 0.8)
    ]
    if not varied:
        return None
    column = max(varied, key=lambda column: len(table.labels(column).texts))
    labels = commonest(table, column, _MOST_LABELS + 1)
    roles = (
        ["ignore", "disease", "place"] if layout.where.levels else ["place", "disease", "ignore"]
    )
    few = labels if len(labels) <= 4 else []
    question = role_question(table, column, roles, few, few if few[2:] else [])
    question.favour(roles[0], HINT, _examples(labels))
    return column, question


def _question(table: Table, column: str, layout: Layout) -> Question:
    labels = commonest(table, column, _MOST_LABELS + 1)
    is_dated = column in layout.when.others or table.share(column, _is_date) > 0.5
    roles = ["version", "group"] if is_dated else _possible_roles(table, column, layout)
    is_unnamed = not layout.where.levels and layout.spare.get(column) in _SILENT
    question = role_question(
        table, column, roles, [] if is_dated or is_unnamed else labels[:_MOST_LABELS]
    )
    question.mention(
        Message(
            "role.separates",
            "Rows of one place and period differ in {column, quoted}.",
            column=column,
            advice=_examples(labels),
        ),
    )
    if is_dated:
        question.choices["group"] = Message(
            "role.reported", "Each row holds the cases that were reported on that date."
        )
        are_few = np.median(profiles.some_numbers(table, layout.reported[0]).tolist() or 0) <= 2
        question.favour("group" if are_few and len(table) > 50 else "version", HINT)
        return question
    if any(map(is_total_of_groups, labels)) and layout.where.levels and "group" in roles:
        question.favour("group", HINT)
    if (
        mentions(column, lex.CLASSIFICATIONS)
        and all(map(is_known_status, labels))
        and "group" in roles
    ):
        question.favour("group", SIGN)
    if all(map(is_no_place, labels)) and "group" in roles:
        question.favour("group", SIGN)
    if layout.where.levels and layout.spare.get(column) is Role.IDENTIFIER:
        question.favour("place", SIGN, Message("role.namesakes", "It may tell namesakes apart."))
        return question
    if not is_unnamed:
        question.doubt("place", SIGN)
        return question
    question.favour("place", SIGN, Message("role.no_place", "No other column names places."))
    is_understood = COLUMN in table.frame.columns or not all(map(_is_unknown, layout.reported))
    if is_understood and (table.is_numeric(column) or table.share(column, _is_proper) > 0.8):
        question.favour("place", STRONG - SIGN)
    return question


def _possible_roles(table: Table, column: str, layout: Layout) -> list[str]:
    may_be_people = lex.NAMES.issuperset(words(column)) and not table.share(column, is_measure)
    is_possible = {
        "place": layout.spare.get(column) is not Role.STRATUM,
        "disease": not may_be_people,
        "group": _adds_up(table, column, layout),
    }
    return [role for role, holds in is_possible.items() if holds]


def _adds_up(table: Table, column: str, layout: Layout) -> bool:
    """The rates of groups make no whole, unless it has its own row or they have populations."""
    kinds = {measure.column: measure.kind for measure in layout.measures}
    has_rates = any(
        kinds[c] == "rate"
        or (number_role(c) is not Role.COUNT and is_fractional(profiles.some_numbers(table, c)))
        for c in layout.reported
        if kinds[c] != "covariate"
    )
    has_total = any(map(is_total_of_groups, table.labels(column).texts))
    return not has_rates or has_total or "population" in kinds.values()


def _recurs(table: Table, column: str, layout: Layout) -> bool:
    """A place or a group comes back period after period, unlike a row's id or a remark."""
    role = layout.spare.get(column, Role.TIME)
    is_measured = role in (Role.COUNT, Role.VALUE, Role.DERIVED, Role.TESTS, Role.POPULATION)
    if role is Role.PRIVATE or mentions(column, lex.COORDINATES):
        return False
    if is_measured and not profiles.is_flag(table, column):
        return False
    if profiles.is_row_number(table, column) and table.is_numeric(column):
        return False
    is_one_period = kinds_of_row(table, layout.when.used) == 1
    return is_one_period or profiles.variety(table, column) <= 0.67


def _is_unknown(heading: str) -> bool:
    return text_role(heading) is number_role(heading) is Role.UNKNOWN and heading[0] != "("


def _is_proper(text: str) -> bool:
    """A name starts with a capital, where its script has them."""
    return not text[0].islower() and not is_no_place(text)


def _is_date(text: str) -> bool:
    return (found := stamp(text)) is not None and found.kind in ("day", "slashed")


def _examples(labels: list[str]) -> Message:
    return Message("role.examples", "It holds {labels, quoted}.", labels=labels[:4])
