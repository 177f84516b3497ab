"""Lists, whose rows are cases or outbreaks and add up, unlike the rows of a table of totals."""

import numpy as np
import polars as pl

from epivane.core.arrays import Ints
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.columns import profiles
from epivane.reading.columns.layout import Layout
from epivane.reading.columns.profiles import kinds_of_row
from epivane.reading.columns.records import Fingerprints
from epivane.reading.formats.table import COLUMN, ROW, Table
from epivane.reading.log import Log
from epivane.reading.periods.settling.mistyped import STRAY_GAP_DAYS, run_of
from epivane.reading.periods.times import TOLERATED_IN_LISTS, UNDATED, Times, read_times
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.questions import SIGN, STRONG, Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import Role, mentions
from epivane.spec.options.data import DataOptions


def is_list(table: Table, layout: Layout, log: Log) -> bool:
    choices = {
        "table": Message("kind.table", "A table: each row is the total of a place and period."),
        "list": Message("kind.list", "A list: rows add up, and a period without one had no cases."),
    }
    asks = Message("kind.asks", "Is {name} a table of totals, or a list?", name=table.name)
    question = Question("kind", asks, choices, usual="table")
    if not layout.reported:
        question.rule_out("table", Message("kind.uncounted", "Each row is one case."))
    elif layout.when.version:
        question.rule_out("list", Message("kind.versions", "Its rows are versions of each other."))
    elif COLUMN not in table.frame.columns:
        _weigh(question, table, layout)
    return log.decide(question) == "list"


def _weigh(question: Question, table: Table, layout: Layout) -> None:
    when, where = layout.when.used, list(layout.where.levels)
    if layout.spare.get(layout.when.reported or "") is Role.STRATUM:
        question.favour("list", STRONG, Message("kind.reports", "Its rows are reports of cases."))
        return
    if any(mentions(column, lex.OUTBREAKS) for column in when):
        question.favour("list", STRONG, Message("kind.outbreaks", "Its rows are outbreaks."))
        return
    if _share_of(0, table, layout) > 0.02 and not layout.ids:
        is_named = any(mentions(column, lex.OUTBREAKS) for column in table.columns)
        if not is_named:
            question.favour("table", STRONG, Message("kind.zeros", "It reports zeros."))
            return
    possible = kinds_of_row(table, when) * kinds_of_row(table, where + layout.categories)
    cells = kinds_of_row(table, when + where + layout.categories)
    is_sparse = 2 * cells < possible
    if cells < len(table) and len(table) > 20 and _share_of(1, table, layout) > 0.97:
        question.favour("list", STRONG, Message("kind.ones", "Nearly every row counts 1."))
    elif layout.is_personal and (layout.ids or is_sparse or _share_of(1, table, layout) > 0.5):
        question.favour("list", STRONG, Message("kind.people", "Its columns describe people."))
    elif is_sparse and any(mentions(column, lex.OUTBREAKS) for column in table.columns):
        question.favour("list", STRONG, Message("kind.outbreaks", "Its rows are outbreaks."))
    elif 5 * cells < possible and cells < 0.99 * len(table) and not layout.having(Role.STRATUM):
        why = Message("kind.sparse", "Most places have no row in most periods, and some several.")
        question.favour("list", STRONG, why)
    elif not is_sparse:
        why = Message("kind.full", "Most places have a row in most periods.")
        question.favour("table", STRONG if cells == len(table) else SIGN, why)


def _share_of(count: int, table: Table, layout: Layout) -> float:
    values = profiles.some_numbers(table, layout.reported[0])
    return np.count_nonzero(values == count) / max(len(values), 1)


def last_day(table: Table, when: TimeColumns, options: DataOptions, log: Log) -> int | None:
    """Where a list ends, counting the rows that were left out: they show that it was kept up."""
    try:
        days = read_times(table, when, options, log.aside(), TOLERATED_IN_LISTS).days
    except InputError:  # The fault lies in rows that were left out.
        return None
    days = days[days != UNDATED]
    days = np.unique(days[days <= run_of(days, is_list=True)[1]])
    return int(days[-1]) if np.diff(days[-2:]).sum() < STRAY_GAP_DAYS else None


def fingerprints(table: Table, whole: Table, layout: Layout, times: Times) -> Fingerprints:
    """A digest is of what a later download would not have changed. `whole` has the non-cases."""
    strata = [c for c in layout.having(Role.STRATUM) if mentions(c, lex.AGES | lex.SEXES)]
    ids = [column for column in layout.ids[:1] if not profiles.is_serial(table, column)]
    columns = [*ids, *layout.where.levels, *layout.categories, *strata, *layout.when.others[:1]]
    days = times.days
    reported = days if times.reported is None else np.maximum(times.reported, days)
    found = Fingerprints(
        table.frame[ROW].to_numpy(), days, reported, _digests(table, columns, days)
    )
    if not (ids or (layout.ids and strata)):
        return found
    # Ids may start again in each file, so the person and the day must be the same too.
    key = [layout.ids[0], *layout.where.levels, *layout.categories, *strata, *layout.when.used]
    named = whole.filter(whole.frame[key[0]].is_not_null().to_numpy())
    fields = np.column_stack([_digests(table, [column]) for column in dict.fromkeys(key)])
    return found._replace(
        ids=_digests(table, key), every_id=_digests(named, key), fields=fields, is_serial=not ids
    )


def _digests(table: Table, columns: list[str], *more: Ints) -> Ints:
    texts = (pl.col(column).cast(pl.String) for column in dict.fromkeys(columns))
    cells = table.frame.select(*(pl.Series("(more)", each) for each in more), *texts)
    return cells.hash_rows().to_numpy().view(np.int64)
