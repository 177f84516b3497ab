"""Which records are cases: not the discarded, the negative, the deleted or the repeated."""

import numpy as np

from epivane.core.arrays import Bools
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.columns.layout import Layout
from epivane.reading.columns.roles import commonest
from epivane.reading.formats.table import NUMBER, Table, is_blank
from epivane.reading.log import Log
from epivane.reading.questions import HINT, SIGN, STRONG, Question
from epivane.reading.rows.cells import ticked
from epivane.reading.rows.repeated_ids import once_each
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import (
    Role,
    is_disease_word,
    mentions,
    names_disease,
    says_more_than,
    words,
)
from epivane.reading.words.verdicts import (
    LOADS,
    Finding,
    finding,
    findings,
    finds_nothing,
    has_figures,
    is_code_word,
    is_denial,
)

ALL = "all"
_MOST_LABELS, _MOST_CODES = 25, 8
_MAY_HOLD_VERDICTS = (Role.STATUS, Role.OTHER, Role.UNKNOWN, Role.CATEGORY, Role.STRATUM)
_NOES = lex.NO | {"d"}
_BESIDE_THE_POINT = lex.OTHER_STATUSES - lex.vocabulary("patient epi outcome")
_FINDINGS = lex.vocabulary("discarded descartado excluded")
_REPEATED = lex.vocabulary("repeat retest")
_DEFINED = lex.vocabulary("definition")
_OF_THE_CASE = (lex.CLASSIFICATIONS | lex.RESULTS | lex.OF_A_DIAGNOSIS | lex.SAMPLES).union(
    lex.CATEGORIES,
    lex.vocabulary(
        "caso record registro data laboratory laboratorio laboratoire labo repeat retest "
        "notification report estado situacion epidemiological outcome confirmation rapid antigen "
        "summary resumen gene antibody serology prueba teste exame examen blood stool"
    ),
) - {"initial", "inicial", "provisional"}
_USUAL_CODES = {"classi fin": {"5"}, "estatus caso": {"3"}, "ajuste": {"6", "d"}}
"""Discarded dengue in Brazil, Mexico and Colombia. Other diseases have others, so it is asked."""


class NoCasesError(InputError):
    """Every row is ruled out."""


def only_cases(table: Table, layout: Layout, log: Log) -> Table:
    """A repeated record updates the first, so it is settled before its classification is read."""
    table = _without_struck_rows(table, layout, log)
    for column in layout.categories if layout.is_personal else []:
        is_out = _rows(table, column, "discarded", "negative") | _denied(table, column)
        is_doubtful = table.labels(column).rows(finds_nothing) & ~is_out
        table = _without(table, is_out | is_doubtful, column, log, is_sure=not is_doubtful.any())
    if layout.is_personal:
        table = _without_ticked_negatives(table, layout, log)
    verdicts = _verdict_columns(table, layout)
    classes = [c for c in verdicts if _has(table, c, "discarded") or _classifies(c)]
    tests = [column for column in verdicts if _is_test(table, column)]
    if tests and not [column for column in classes if column not in tests]:
        repeats = [c for c in verdicts if mentions(c, _REPEATED) and c not in tests]
        table = _tested(table, tests + repeats, log)
    elif tests:
        classes += [column for column in tests if _classifies(column) and column not in classes]
    if layout.ids:
        table = once_each(table, layout, log)
    for column in classes:
        is_out = _rows(table, column, "discarded", "negative")
        table = _without(table, is_out, column, log, is_sure=_is_own(column))
    if layout.is_personal and not classes and not tests:
        table = _by_code(table, layout, log)
    return table


def _without_struck_rows(table: Table, layout: Layout, log: Log) -> Table:
    for column in (c for c in table.columns if c not in layout.reported and _marks_struck_rows(c)):
        is_count = mentions(column, _FINDINGS) or not profiles.is_flag(table, column)
        if table.is_numeric(column) and is_count and not layout.is_personal:
            continue
        is_struck = table.labels(column).rows(lambda t: not is_blank(t) and t.lower() not in _NOES)
        is_flagged = ticked(table, column)
        table = _without(
            table, is_flagged if is_flagged.any() or is_struck.all() else is_struck, column, log
        )
    for column in (c for c in table.columns if mentions(c, lex.STRUCK_BY_ZERO)):
        table = _without(table, table.labels(column).rows("0".__eq__), column, log)
    return table


def _marks_struck_rows(column: str) -> bool:
    """`deleted`, `deleted_at` and `duplicate_of`, where anything but a no strikes the row out."""
    said = set(words(column)) - lex.vocabulary(
        "is at of on date flag id de fecha data motivo reason"
    )
    return bool(said) and said <= lex.STRUCK


def _without_ticked_negatives(table: Table, layout: Layout, log: Log) -> Table:
    """A register may have a column for each result. One positive test makes a case."""
    headed = {column: finding(column) for column in layout.spare}
    positives = [column for column, found in headed.items() if found == "positive"]
    for column, found in headed.items():
        is_of_another = names_disease(column) or mentions(column, _BESIDE_THE_POINT)
        if found == "negative" and not is_of_another:
            is_positive = np.any([ticked(table, each) for each in positives], axis=0)
            table = _without(table, ticked(table, column) & ~is_positive, column, log)
    return table


def _verdict_columns(table: Table, layout: Layout) -> list[str]:
    """The columns of a few labels, of which some say that a record is a case or is none."""

    def is_likely(column: str, role: Role) -> bool:
        sample = list(set(table.sample(column)))
        if mentions(column, lex.REMARKS):
            return layout.is_personal and any(findings(sample, column))
        if role not in _MAY_HOLD_VERDICTS or _is_beside_the_point(column):
            return False
        if sum(not NUMBER.fullmatch(text) for text in sample) > _MOST_LABELS:
            return False
        if table.is_numeric(column):
            return layout.is_personal and any(findings(sample, column))
        return role is Role.STATUS or any(findings(sample, column))

    found = [
        column
        for column, role in layout.spare.items()
        if (mentions(column, LOADS) or not table.frame[column].dtype.is_numeric())
        and is_likely(column, role)
        and any(findings(table.labels(column).texts, column))
    ]
    has_own = any(mentions(column, lex.VERDICTS) and _is_own(column) for column in found)
    return [c for c in found if _is_own(c) or not (has_own and mentions(c, lex.RESULTS))]


def _is_beside_the_point(column: str) -> bool:
    is_of_sample = mentions(column, lex.SAMPLES) and not mentions(column, lex.RESULTS)
    return (mentions(column, _BESIDE_THE_POINT) or is_of_sample) and not mentions(column, _DEFINED)


def _is_own(column: str) -> bool:
    """Whether it is about the case itself, as `Day 14 result` and `Insurance status` are not."""
    is_short = len(words(column)) == 1 or mentions(column, lex.REMARKS)
    is_numbered = mentions(column, lex.TIME_PARTS["day"] | lex.TIME_PARTS["month"])
    return is_short or not (is_numbered or says_more_than(column, _OF_THE_CASE))


def _rows(table: Table, column: str, *wanted: Finding) -> Bools:
    texts, codes = table.labels(column)
    return np.array([found in wanted for found in findings(texts, column)], dtype=bool)[codes]


def _denied(table: Table, column: str) -> Bools:
    """`Not measles` beside `Measles` is no second disease."""
    labels = table.labels(column)
    named = {said for said in map(words, labels.texts) if said and is_disease_word(said[0])}
    return labels.rows(lambda text: is_denial(text) and words(text)[1:] in named)


def _has(table: Table, column: str, wanted: Finding) -> bool:
    return wanted in findings(table.labels(column).texts, column)


def _is_test(table: Table, column: str) -> bool:
    """Beside `Positive`, a figure may be one below the cut-off."""
    return _has(table, column, "negative") or has_figures(table.labels(column).texts)


def _classifies(column: str) -> bool:
    return mentions(column, lex.CLASSIFICATIONS) and not mentions(column, lex.RESULTS)


def _question(table: Table, column: str, choices: dict[str, Message]) -> Question:
    asks = Message(
        "cases.asks",
        "Which rows of {name} are cases, going by {column, quoted}?",
        name=table.name,
        column=column,
    )
    return Question(f"cases:{column}", asks, choices | {ALL: Message("cases.all", "Every row.")})


def _without(table: Table, is_out: Bools, column: str, log: Log, is_sure: bool = True) -> Table:
    if not is_out.any():
        return table
    valid = {"valid": Message("cases.valid", "Those that are not discarded, negative or deleted.")}
    question = _question(table, column, valid)
    why = Message(
        "cases.marked",
        "It rules out {count, plural, one {# row} other {# rows}}.",
        count=int(is_out.sum()),
    )
    question.favour("valid", STRONG if is_sure else HINT, why)
    return table if log.decide(question) == ALL else _leaving_out(table, is_out, column, log)


def _leaving_out(table: Table, is_out: Bools, column: str, log: Log) -> Table:
    advice = Message("cases.count_all", "To count them, add `answers=cases:{c}=all`.", c=column)
    if is_out.all():
        raise NoCasesError(
            Message(
                "cases.none",
                "{name} has no cases: every row is ruled out.",
                name=table.name,
                advice=advice,
            )
        )
    if is_out.any():
        log.say(
            "rows",
            Message(
                "cases.left_out",
                "{name}: left out {count, plural, one {# row} other {# rows}} that "
                "{column, quoted} does not show to be cases.",
                name=table.name,
                count=int(is_out.sum()),
                column=column,
                advice=advice,
            ),
        )
    return table.filter(~is_out)


def _tested(table: Table, columns: list[str], log: Log) -> Table:
    positives, negatives = (
        {column: _rows(table, column, found) for column in columns}
        for found in ("positive", "negative")
    )

    def negative_in(tests: list[str]) -> Bools:
        """With several tests, one that is positive makes a case."""
        return _in_any(negatives, tests) & ~_in_any(positives, tests)

    positive, negative = _in_any(positives, columns), negative_in(columns)
    choices = {"valid": Message("cases.not_negative", "Those that did not test negative.")}
    if (undecided := ~positive & ~negative).any() and positive.any():
        choices["positive"] = Message("cases.positive", "Only those that tested positive.")
    rivals = [some for some in _rival_tests(columns) if (negative_in(some) != negative).any()]
    alone = {f"test:{'|'.join(some)}": some for some in rivals}
    for choice, some in alone.items():
        choices[choice] = Message(
            "cases.one_test", "Those that are not negative in {column, quoted}.", column=some
        )
    question = _question(table, columns[0], choices)
    why = Message(
        "cases.results",
        "Positive: {positive}. Negative: {negative}. Neither: {undecided}.",
        positive=int(positive.sum()),
        negative=int(negative.sum()),
        undecided=int(undecided.sum()),
    )
    # A test for malaria in a list of cholera rules nobody out.
    is_own = not any(map(names_disease, columns)) and mentions(
        columns[0], lex.RESULTS | lex.CLASSIFICATIONS
    )
    is_own = is_own and all(map(_is_own, columns)) and not alone
    question.favour("valid", STRONG if is_own else SIGN, why)
    if "positive" in choices and undecided.sum() > 0.02 * positive.sum():
        question.favour("positive", SIGN)
    choice = log.decide(question)
    if choice == ALL:
        return table
    if choice in alone:
        return _leaving_out(table, negative_in(alone[choice]), alone[choice][0], log)
    return _leaving_out(table, negative if choice == "valid" else ~positive, columns[0], log)


def _rival_tests(columns: list[str]) -> list[list[str]]:
    """Those that could stand alone, if one may be for another disease or for an old infection."""

    def may_be_aside(column: str) -> bool:
        return names_disease(column) or "igg" in words(column) or not mentions(column, lex.RESULTS)

    main = [column for column in columns if not may_be_aside(column)]
    if main == columns:
        return []
    return [some for some in (main, *([column] for column in columns)) if some]


def _in_any(rows: dict[str, Bools], columns: list[str]) -> Bools:
    return np.asarray(np.any([rows[column] for column in columns], axis=0))


def _by_code(table: Table, layout: Layout, log: Log) -> Table:
    """A classification or a result in codes, whose meanings the file does not give."""
    coded = [
        column
        for column, role in layout.spare.items()
        if _holds_verdicts(column, role)
        and table.share(column, is_code_word) > 0.9
        and 1 < len(set(table.sample(column))) <= _MOST_CODES
    ]
    if not coded:
        return table
    column = min(coded, key=lambda column: not _classifies(column))
    codes = sorted(filter(is_code_word, commonest(table, column, _MOST_CODES)))
    known = _USUAL_CODES.get(" ".join(words(column)), _NOES)
    usual = "|".join(code for code in codes if code.lower() in known)
    choices = {
        f"not:{code}": Message(
            "cases.not_code", "All but those coded {codes, or}.", codes=code.split("|")
        )
        for code in filter(None, [usual, *codes])
    }
    for code in codes if len(codes) > 2 else []:
        choices[f"only:{code}"] = Message("cases.code", "Only those coded {code}.", code=code)
    question = _question(table, column, choices)
    question.accepts = _accepted_codes
    question.covers = lambda choice: () if choice.startswith("only:") else codes
    why = Message("cases.coded", "One of its codes may mean discarded or negative.")
    question.favour(f"not:{usual}" if usual else ALL, HINT, why)
    if (choice := log.decide(question)) == ALL:
        return table
    how, _, listed = choice.partition(":")
    is_listed = table.labels(column).rows(listed.split("|").__contains__)
    return _leaving_out(table, is_listed if how == "not" else ~is_listed, column, log)


def _holds_verdicts(column: str, role: Role) -> bool:
    is_other = mentions(column, lex.OTHER_STATUSES | lex.ELSEWHERE) and not mentions(
        column, _DEFINED
    )
    if role is Role.PRIVATE or is_other:
        return False
    is_flag = set(words(column)) - {"is"} in ({"case"}, {"caso"})
    return is_flag or mentions(column, lex.VERDICTS | lex.vocabulary("positive positivo positif"))


def _accepted_codes(answer: str) -> str | None:
    how, _, codes = answer.partition(":")
    return answer if how in ("not", "only") and all(map(is_code_word, codes.split("|"))) else None
