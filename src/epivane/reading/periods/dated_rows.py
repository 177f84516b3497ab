"""The rows of a table that have a usable period, with that period."""

from dataclasses import replace

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.periods import Period
from epivane.reading.formats.merged import carried_down, has_gaps, is_merged, is_written_once
from epivane.reading.formats.table import NUMBER, ROW, Table
from epivane.reading.log import Log
from epivane.reading.periods.cadence import period_question, unforecastable
from epivane.reading.periods.delays import awaited_onsets
from epivane.reading.periods.settling.mistyped import checked_against, stray_rows
from epivane.reading.periods.times import (
    TOLERATED,
    TOLERATED_IN_LISTS,
    UNDATED,
    Times,
    read_dates,
    read_times,
)
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.questions import HINT, STRONG, Question
from epivane.reading.words.headings import mentions
from epivane.reading.words.labels import is_statistic, is_total
from epivane.reading.words.lexicon import TOTALS
from epivane.reading.words.time_headings import event_of
from epivane.spec.options.data import DataOptions


def dated_rows(
    table: Table, columns: TimeColumns, values: list[str], options: DataOptions, log: Log
) -> tuple[Table, Times, Period | None]:
    """Also returns the period, if the table states it. `values` are the targets' columns."""
    if values or (not columns.others and is_written_once(table, columns.used[0])):
        table = _with_blanks_settled(table, columns, values, log)
    times = read_times(table, columns, options, log, TOLERATED if values else TOLERATED_IN_LISTS)
    if not values:
        times = _with_other_dates(table, columns, times, options, log)
    keep = times.days != UNDATED
    if not keep.any():
        raise InputError(
            Message(
                "dates.none",
                "{table} has no row with a period in {column, quoted}.",
                table=table.name,
                column=columns.used[0],
            )
        )
    if not keep.all():
        _report_undated(table, columns.used, ~keep, values, log)
    period, keep = _one_period(table, times.lengths, keep, options, log)
    keep &= ~stray_rows(table, columns.used[0], times.days, keep, not values, options, log)
    if not keep.all():
        table, times = table.filter(keep), times.filter(keep)
    return table, times, period


def _with_blanks_settled(table: Table, columns: TimeColumns, values: list[str], log: Log) -> Table:
    """A count with no period beside it is lost, unless it shares the period above."""
    for column in columns.used:
        if not has_gaps(table, column):
            continue
        texts, codes = table.labels(column)
        blank = codes == texts.index("")
        lost = np.flatnonzero(blank)[~_are_notes(table.filter(blank), [column], values, blank[-1])]
        is_block = is_merged(table, column, once=column == columns.whole)
        if not is_block and not len(lost):
            continue
        question = Question(
            f"undated:{column}",
            Message(
                "undated.what",
                "{cell} has no period{others, plural, =0 {} one {, nor has # more row} other {, "
                "nor have # more rows}}. What do such rows mean?",
                cell=table.cell(column, lost[0] if len(lost) else blank.argmax()),
                others=max(len(lost) - 1, 0),
            ),
            {
                "skip": Message("undated.skip", "They cannot be dated: leave them out."),
                "above": Message("undated.above", "They have the period of the row above."),
            },
        )
        if is_block:
            why = Message("undated.blocks", "Each period stands atop a block of rows.")
            question.favour("above", STRONG, why)
        else:
            question.favour("skip", STRONG if len(lost) <= TOLERATED * len(table) else HINT)
        if log.decide(question) == "above":
            table = carried_down(table, column, log)
    return table


def _with_other_dates(
    table: Table, columns: TimeColumns, times: Times, options: DataOptions, log: Log
) -> Times:
    """A case with no date of onset still has one of notification."""
    if (times.lengths != 1).any():
        return times
    unknown = (column for column in columns.others if event_of(column) == "other")
    witness = columns.reported or next(unknown, None)
    for column in columns.others:
        if column != witness and not (times.days == UNDATED).any():
            continue
        if (days := days_or_none(table, column, options, log)) is None:
            continue
        both = (days != UNDATED) & (times.days != UNDATED)
        comes_first = 2 * np.count_nonzero(both & (days < times.days)) > np.count_nonzero(both)
        if comes_first and event_of(columns.used[0]) == "onset":
            continue  # It is of infection or exposure, and says little of when a case was seen.
        if column == witness and not comes_first:
            checked = checked_against(table, columns.used[0], column, times.days, days, log)
            times = replace(times, days=checked, reported=days if columns.reported else None)
            times = _with_awaited_onsets(columns, times, days, log)
        lacking = times.days == UNDATED
        if found := int(np.count_nonzero(lacking & (days != UNDATED))):
            said = Message(
                "dates.fallback",
                "{count, plural, one {# case} other {# cases}} with no {first, quoted} took "
                "{second, quoted}.",
                count=found,
                first=columns.whole,
                second=column,
            )
            log.say("periods", said)
            times = replace(times, days=np.where(lacking, days, times.days))
    return times


def _with_awaited_onsets(columns: TimeColumns, times: Times, reported: Ints, log: Log) -> Times:
    at, likely = awaited_onsets(times.days, reported)
    if not len(at):
        return times
    said = Message(
        "dates.awaited",
        "{count} of the latest cases have no {column, quoted} yet, and were dated by the others' "
        "delays.",
        count=len(at),
        column=columns.whole,
    )
    log.say("periods", said)
    days = times.days.copy()
    days[at] = likely
    return replace(times, days=days)


def days_or_none(table: Table, column: str, options: DataOptions, log: Log) -> Ints | None:
    """A second column of dates is written as the first is, and must not stop the reading."""
    taken = {ruling.question.key: ruling.taken for ruling in log.judge.rulings}
    trial = log.aside()
    trial.judge.answers = {**taken, **trial.judge.answers}
    try:
        times = read_dates(table, column, options, trial, tolerated=1)
    except InputError:
        return None
    return times.days if not trial.judge.open and (times.lengths == 1).all() else None


def _report_undated(
    table: Table, used: list[str], undated: Bools, values: list[str], log: Log
) -> None:
    """Totals and notes have no date. A report without one is a loss, and must not pass quietly."""
    lost = table.filter(undated)
    is_note = _are_notes(lost, used, values, ends_table=bool(undated[-1]))
    if is_note.any():
        rows = lost.frame[ROW].filter(is_note).unique().sort().cast(str).to_list()
        said = Message(
            "undated.notes",
            "{table}: skipped {count, plural, one {# row} other {# rows}} of totals or notes "
            "({rows, some}).",
            table=table.name,
            count=len(rows),
            rows=rows,
        )
        log.say("file", said)
    if not is_note.all():
        said = Message(
            "undated.left_out",
            "{cell} has no period{others, plural, =0 {, and was left out} one {, nor has # more "
            "row; they were left out} other {, nor have # more rows; they were left out}}.",
            cell=lost.cell(used[-1], int(np.argmin(is_note))),
            others=int((~is_note).sum()) - 1,
        )
        log.warn("unreadable", said)


def _are_notes(lost: Table, used: list[str], values: list[str], ends_table: bool) -> Bools:
    """Undated rows that are totals, the header again, or words with no numbers."""
    marks = [lost.labels(column).rows(column.__eq__) for column in lost.columns]
    marks += [lost.labels(column).rows(_says_total) for column in lost.columns]
    marks += [lost.labels(column).rows(lambda text: mentions(text, TOTALS)) for column in used]
    if values:
        marks.append(~np.any([lost.labels(c).rows(NUMBER.fullmatch) for c in values], axis=0))
        only_numbers = all(lost.is_numeric(c) or not lost.sample(c) for c in lost.columns)
        marks.append(np.full(len(lost), ends_table and len(lost) == 1 and only_numbers))
    return np.asarray(np.any(marks, axis=0))


def _says_total(text: str) -> bool:
    return is_statistic(text) or (is_total(text) and text.lower() not in ("all", "both"))


def _one_period(
    table: Table, lengths: Ints, dated: Bools, options: DataOptions, log: Log
) -> tuple[Period | None, Bools]:
    """Rows of different lengths cover the same cases, so only one length is read."""
    if len(lengths) > 1 and lengths.min() == lengths.max():
        return _one_period(table, lengths[:1], np.array([True]), options, log)[0], dated
    by_period = {
        Period.DAY: lengths == 1,
        Period.WEEK: (lengths > 1) & (lengths <= 9),
        Period.MONTH: (lengths >= 28) & (lengths <= 31),
    }
    rows = {
        period: chosen & dated for period, chosen in by_period.items() if (chosen & dated).any()
    }
    if not rows:
        raise unforecastable(table.name, int(lengths[dated][0]))
    period = max(rows, key=lambda period: rows[period].sum())
    if len(rows) > 1:
        asks = Message(
            "period.mixed",
            "{table} mixes periods of different lengths, which must not be added together. Which "
            "are to be read?",
            table=table.name,
        )
        question = period_question(asks, rows)
        question.favour(period, HINT)
        given = options.period if options.period in rows else None
        period = Period(log.decide(question, given))
    if others := int((dated & ~rows[period]).sum()):
        said = Message(
            "period.others_left_out",
            "Left out {count, plural, one {# row} other {# rows}} whose period is not a {period, "
            "select, day {day} week {week} other {month}}.",
            count=others,
            period=period,
        )
        log.say("periods", said)
    return (None if period is Period.DAY else period), rows[period]
