"""Which columns say when. Where several could, their headings and their values are weighed."""

from dataclasses import replace

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods import candidates
from epivane.reading.periods.dated_rows import days_or_none
from epivane.reading.periods.delays import is_pending
from epivane.reading.periods.settling.date_column import (
    OF_A_CASE,
    date_question,
    preference,
    spans_decades,
)
from epivane.reading.periods.settling.era_choice import refuse_hijri
from epivane.reading.periods.ways import TimeColumns, named_way, ways_in_parts, whole_ways
from epivane.reading.questions import PROOF, Question
from epivane.reading.words.headings import Role, text_role
from epivane.reading.words.time_headings import event_of, part_of
from epivane.spec.options.data import DataOptions

_BEFORE_A_REPORT = ("onset", "care", "other")


def find_time_columns(table: Table, options: DataOptions, log: Log) -> TimeColumns:
    """What there is, which may be nothing, or a year alone."""
    dated = candidates.dated_columns(table)
    if not dated:
        refuse_hijri(table)
    named = candidates.part_columns(table, [c for c in table.columns if c not in dated])
    in_parts = ways_in_parts(table, named, has_dates=bool(dated))
    versions = [column for column in dated if text_role(column) is Role.VERSION]
    version = versions[0] if versions and (len(dated) > 1 or in_parts) else None
    dated = sorted((c for c in dated if c != version), key=lambda c: preference(table, c))
    ways = {",".join(way.used): way for way in (*whole_ways(table, dated), *in_parts)}
    question = date_question(table, ways)
    _doubt_pending(table, question, ways, options, log)
    given = ",".join(table.named(options.date_column)) or None
    if question.ranked or given or "date_column" in log.judge.answers:
        question.choices = question.choices or {"": question.asks}
        choice = log.decide(question, given)
        chosen = ways.get(choice) or named_way(table, table.named(choice))
    else:
        chosen = _years_alone(table, question, named)
    spare = [column for column in dated if column not in chosen.used]
    others = [c for c in spare if event_of(c) in OF_A_CASE and not spans_decades(table, c)]
    reports = [c for c in others if event_of(c) == "report"]
    is_earlier = chosen.whole is not None and event_of(chosen.whole) in _BEFORE_A_REPORT
    unused = [c for columns in named.values() for c in columns if _is_about_time(table, c, named)]
    return replace(
        chosen,
        version=None if version in chosen.used else version,
        others=tuple(others if chosen.whole else ()),
        reported=reports[0] if reports and is_earlier else None,
        ignored=tuple(
            c
            for c in (*spare, *unused)
            if c not in chosen.used and not (chosen.whole and c in others)
        ),
    )


def _doubt_pending(
    table: Table, question: Question, ways: dict[str, TimeColumns], options: DataOptions, log: Log
) -> None:
    """Dated by a step that the latest have yet to reach, those would pile up on an earlier one."""
    columns = [c for c in question.ranked if ways[c].whole == c and event_of(c) in OF_A_CASE]
    if len(columns) < 2 or event_of(best := columns[0]) == "onset":
        return
    if "" not in table.labels(best).texts:
        return
    later, earlier = (days_or_none(table, column, options, log) for column in columns[:2])
    if later is None or earlier is None:
        return
    if (later >= earlier).mean() > 0.5 and is_pending(later, earlier):
        why = Message("dates.pending", "The latest cases have no {column, quoted}.", column=best)
        question.doubt(best, PROOF, why)


def _is_about_time(table: Table, column: str, named: dict[str, list[str]]) -> bool:
    """Small counts under `Weeks Bay` or a lone `Day` are a place's, unless they tick over."""
    is_lone_day = column in named.get("day", []) and "month" not in named
    is_doubtful = table.is_numeric(column) and (is_lone_day or event_of(column) == "other")
    return not is_doubtful or candidates.ticks_over(table, column)


def _years_alone(table: Table, question: Question, named: dict[str, list[str]]) -> TimeColumns:
    if question.impossible and not any(
        part_of(c) for c in table.columns if c not in question.choices
    ):
        raise InputError(next(iter(question.impossible.values())))
    return TimeColumns(parts={"year": named["year"][0]} if "year" in named else {})
