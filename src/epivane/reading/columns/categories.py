"""Which columns name what a row counts, such as its disease."""

from functools import partial

from epivane.core.messages.message import Message
from epivane.reading.columns.profiles import kinds_of_row, variety
from epivane.reading.columns.roles import columns_named
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.questions import HINT, STRONG, Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    count_kind,
    is_measure,
    mentions,
    names_disease,
    says_more_than,
    words,
)
from epivane.reading.words.labels import is_disease_name, is_no_place
from epivane.reading.words.verdicts import finding

NONE = "none"
_OWN_DISEASE = lex.CATEGORIES | lex.OF_A_DIAGNOSIS | lex.IDENTIFIERS


def find_categories(
    table: Table,
    roles: dict[str, Role],
    pinned: list[str],
    keys: list[str],
    is_personal: bool,
    log: Log,
) -> list[str]:
    """`keys` are the columns of periods and places."""
    found = [c for c, role in roles.items() if _is_category(table, c, role, is_personal)]
    found = [c for c in found if is_personal or not _only_describes(table, c, keys)]
    coded = [c for c, role in roles.items() if _is_coded_disease(table, c, role)]
    found = [*dict.fromkeys([*pinned, *found])] or coded[:1]
    if not found:
        return []
    # A person has one disease, though a form may ask for it twice: on admission and in the end.
    distinct = [c for c in found if len(table.labels(c).texts) > 1] or found
    most = max(len(table.labels(column).texts) for column in distinct)
    cross = is_personal and not pinned and kinds_of_row(table, distinct) > most
    sets = [[column] for column in distinct] if cross else [found]
    choices = {
        ",".join(columns): Message(
            "diseases.columns", "There is a target for each {columns, quoted}.", columns=columns
        )
        for columns in sets
    }
    if is_personal:
        choices[NONE] = Message("diseases.none", "All rows are of one disease.")

    asks = Message("diseases.asks", "Which column of {name} names the disease?", name=table.name)
    question = Question(
        "disease_column", asks, choices, accepts=partial(columns_named, table, NONE)
    )
    for choice in choices.keys() - {NONE}:
        column = table.named(choice)[0]
        known = table.share(column, names_disease)
        is_doubtful = is_personal and _is_vague(column) and not known and column not in pinned
        weight = -HINT if is_doubtful else STRONG + HINT * known
        if is_personal and column not in pinned and says_more_than(column, _OWN_DISEASE):
            weight = min(weight, HINT if known > 0.5 else -HINT)
        question.favour(choice, weight)
    choice = log.decide(question)
    return [] if choice == NONE else table.named(choice)


def _is_category(table: Table, column: str, role: Role, is_personal: bool) -> bool:
    if table.is_numeric(column) or not (labels := set(table.sample(column))):
        return False
    if role is Role.CATEGORY:
        is_known = table.share(column, is_disease_name) > 0.3
        if is_personal and table.share(column, is_no_place) > 0.5:
            return False  # How the patient is, or a yes and a no.
        return len(table) < 10 or is_known or variety(table, column) <= 0.5
    if is_personal or role in (Role.PLACE, Role.STRATUM, Role.PRIVATE):
        return False
    if not all(map(count_kind, labels)):
        return False
    labels = set(table.labels(column).texts) - {""}
    # A status of Confirmed, Recovered or Deceased says what the row counts.
    kinds = [count_kind(label) if len(words(label)) <= 2 else None for label in labels]
    is_classification = any(finding(label) in ("discarded", "negative") for label in labels)
    return None not in kinds and len(set(kinds)) == len(labels) and not is_classification


def _only_describes(table: Table, column: str, keys: list[str]) -> bool:
    """A `condition` or a `measure` that changes from row to row, but tells no two rows apart."""
    if not _is_vague(column) or len(table) < 20 or table.share(column, is_measure) > 0.5:
        return False
    return len(table.labels(column).texts) > 1 and kinds_of_row(table, keys) == len(table)


def _is_vague(column: str) -> bool:
    return not mentions(column, lex.CATEGORIES - lex.VAGUE_CATEGORIES)


def _is_coded_disease(table: Table, column: str, role: Role) -> bool:
    """`ID_AGRAVO` or `disease code`, where nothing else keeps the diseases apart."""
    is_named = role is Role.IDENTIFIER and mentions(column, lex.CATEGORIES)
    return is_named and variety(table, column) <= 0.5 and len(table.labels(column).texts) > 1
