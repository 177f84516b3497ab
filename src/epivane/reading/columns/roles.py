"""The role of a column, as a person names it in an answer such as `column:ward=place`."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from epivane.core.errors import InputError, SettingError
from epivane.core.messages.message import Message
from epivane.core.places.names import folded
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.questions import HINT, PROOF, Question
from epivane.reading.words.headings import Role, text_role
from epivane.reading.words.verdicts import findings, is_denial, is_known_status
from epivane.spec.recipe import digest

Pins = dict[str, str]
"""By column, the role that an answer has given it."""

ONLY, NOT = "only:", "not:"
MOST_STATUSES, _FEW_LABELS = 12, 15


def meanings() -> dict[str, Message]:
    return {
        "place": Message("role.place", "It names places."),
        "disease": Message("role.disease", "It names what is counted: each label is a target."),
        "group": Message("role.group", "It names groups, such as ages, which add up."),
        "count": Message("role.count", "It holds counts to forecast."),
        "rate": Message("role.rate", "It holds rates to forecast."),
        "covariate": Message("role.covariate", "It holds measurements, such as weather."),
        "tests": Message("role.tests", "It holds the number of tests done."),
        "population": Message("role.population", "It holds populations."),
        "id": Message("role.id", "It holds each case's id."),
        "status": Message(
            "role.status", "They are all cases, unless plainly discarded or negative."
        ),
        "version": Message("role.version", "It holds the date on which each row was published."),
        "ignore": Message("role.ignore", "It is not used."),
    }


def role_question(
    table: Table,
    column: str,
    roles: list[str],
    only: Sequence[str] = (),
    without: Sequence[str] = (),
) -> Question:
    """It offers some roles, and some labels whose rows to keep or drop. Others can be given."""
    known = meanings()
    choices = {role: known[role] for role in roles}
    for label in without:
        choices[NOT + label] = Message(
            "role.not",
            "Leave out the rows in which it is {labels, or}.",
            labels=[f"'{text}'" for text in label.split("|")],
        )
    for label in only:
        choices[ONLY + label] = Message(
            "role.only", "Keep only the rows in which it is {label, quoted}.", label=label
        )

    def accepts(answer: str) -> str | None:
        if not answer.startswith((ONLY, NOT)):
            return answer.lower() if answer.lower() in known else None
        how, texts = answer.partition(":")[0], table.labels(column).texts
        meant = [text for text in texts if _is_meant(text, answer)]
        # A label to leave out need not be in every week's file.
        if answer.startswith(f"{NOT}#"):
            return answer
        return f"{how}:{'|'.join(meant)}" if meant else None

    def covers(choice: str) -> list[str]:
        return unexplained_labels(table, column) if _sorts_statuses(column, choice) else []

    asks = Message("role.asks", "What does the column {column, quoted} hold?", column=column)
    key = f"column:{column}"
    return Question(key, asks, choices, accepts=accepts, stores=_concealed, covers=covers)


def status_question(table: Table, column: str, before: str = "") -> Question:
    """Which of its unexplained labels are no cases. `before` is the answer for an earlier file."""
    labels, odd = commonest(table, column, MOST_STATUSES), unexplained_labels(table, column)
    likely = [text for text in odd if is_denial(text) or _is_meant(text, before)]
    sets = [likely, *([text] for text in odd), *([*likely, t] for t in odd if t not in likely)]
    sets += [odd] if len(odd) < len(labels) else []
    without = list(dict.fromkeys("|".join(texts) for texts in sets if texts))
    only = odd if len(odd) == len(labels) > 2 else []
    question = role_question(table, column, ["status"], only, without)
    question.favour(NOT + without[0] if likely else "status", HINT, may_be_no_case(odd))
    return question


def may_be_no_case(labels: list[str]) -> Message:
    return Message(
        "role.verdicts",
        "{count, plural, one {{labels, quoted}} other {One of {labels, quoted}}} may mean that a "
        "row is not a case.",
        count=len(labels),
        labels=labels,
    )


def unexplained_labels(table: Table, column: str) -> list[str]:
    """Of a column of statuses, those that are not known to be a case, nor to be none."""
    labels = commonest(table, column, MOST_STATUSES)
    pairs = zip(labels, findings(labels, column), strict=True)
    odd = [text for text, found in pairs if not (found or is_known_status(text))]
    return odd if len(set(table.sample(column))) <= MOST_STATUSES else []


def pinned_roles(table: Table, log: Log) -> Pins:
    """The roles that were answered, now or for an earlier file."""
    columns = filter(None, map(table.find, log.subjects("column")))
    return {
        column: log.decide(_asked_again(table, column, log)) for column in dict.fromkeys(columns)
    }


def with_columns_chosen(table: Table, pins: Pins) -> Table:
    for column in (column for column in table.columns if column in pins):
        if pins[column] == "version" and table.find("as_of") is None:
            table = table.with_frame(table.frame.rename({column: "as_of"}))
        elif pins[column] == "ignore":
            table = table.with_frame(table.frame.drop(column))
    return table


def with_rows_chosen(table: Table, pins: Pins, log: Log) -> Table:
    for column, role in pins.items():
        if column in table.columns and role.startswith((ONLY, NOT)):
            is_meant = table.labels(column).rows(partial(_is_meant, choice=role))
            keep = is_meant if role.startswith(ONLY) else ~is_meant
            if not keep.any():
                raise InputError(
                    Message(
                        "role.no_rows",
                        "The answer on {column, quoted} leaves no rows.",
                        column=column,
                    )
                )
            said = Message(
                "role.left_out",
                "{name}: the answer on {column, quoted} left out "
                "{count, plural, one {# row} other {# rows}}.",
                name=table.name,
                column=column,
                count=int((~keep).sum()),
            )
            log.say("rows", said)
            table = table.filter(keep)
    return table


def record_role(table: Table, column: str, role: str, others: list[str], log: Log) -> None:
    """Other decisions gave the column this role. It is shown so that it can be overridden."""
    question = role_question(table, column, [role, *others])
    question.favour(role, PROOF)
    question.is_kept = False
    log.decide(question)


def columns_named(table: Table, word: str, answer: str) -> str | None:
    """The standard form of an answer that names columns, or is a `word` in place of them."""
    try:
        return word if word and answer == word else ",".join(table.named(answer)) or None
    except SettingError:
        return None


def commonest(table: Table, column: str, most: int) -> list[str]:
    texts, codes = table.labels(column)
    uses = np.bincount(codes, minlength=len(texts))
    return [texts[at] for at in np.argsort(-uses, kind="stable")[:most] if uses[at] and texts[at]]


def _sorts_statuses(column: str, choice: str) -> bool:
    is_status = text_role(column) not in (Role.PLACE, Role.CATEGORY, Role.STRATUM)
    return choice == "status" or (choice.startswith(NOT) and is_status)


def _asked_again(table: Table, column: str, log: Log) -> Question:
    before = log.judge.stored.answered.get(f"column:{column}", "")
    if _sorts_statuses(column, before) and unexplained_labels(table, column):
        return status_question(table, column, before)
    roles = ["count", "covariate"] if table.is_numeric(column) else ["place", "disease", "group"]
    is_few = len(set(table.sample(column))) < _FEW_LABELS
    labels = commonest(table, column, 6) if is_few else []
    return role_question(table, column, [*roles, "ignore"], labels)


def _concealed(choice: str) -> str:
    """A Recipe is passed on with the run, so it keeps the digests of labels and not the labels."""
    how, colon, labels = choice.partition(":")
    hidden = (text if text[:1] == "#" else f"#{digest(text)}" for text in labels.split("|"))
    return f"{how}:{'|'.join(hidden)}" if colon else choice


def _is_meant(label: str, choice: str) -> bool:
    wanted = choice.partition(":")[2]
    own = (f"#{digest(label)}", folded(label))
    return any(text in own or folded(text) in own for text in (wanted, *wanted.split("|")))
