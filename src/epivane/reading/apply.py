"""The order of work: source → tables → records → Panel → selection → joins.

Nothing here or below guesses. Wherever a file leaves something to decide, the evidence goes to the
log's Judge, whose rulings are the only difference between one reading and another.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from epivane.core.errors import EpivaneError, InputError, SettingError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.reading.columns import filters
from epivane.reading.columns.records import Records
from epivane.reading.extract import records_of
from epivane.reading.formats.merged import with_names_carried_down
from epivane.reading.formats.table import ROW, Table
from epivane.reading.judge import Judge
from epivane.reading.log import Log
from epivane.reading.merging.resent import superseded_rows
from epivane.reading.panel.assembly import assemble
from epivane.reading.panel.checks import (
    point_out_lookalikes,
    point_out_silences,
    point_out_unreported_days,
)
from epivane.reading.panel.joins import join_covariates, join_population
from epivane.reading.panel.ranges import extended_to_last, is_cut_by_last, selected_periods
from epivane.reading.panel.reports import with_reports
from epivane.reading.panel.selection import relevant, selected_series
from epivane.reading.periods.lengths import in_wanted_period
from epivane.reading.periods.time_columns import find_time_columns
from epivane.reading.places.hierarchy import summed_to
from epivane.reading.places.population import read_census
from epivane.reading.places.total_rows import with_parents_given, with_totals_marked
from epivane.reading.rows.arrivals import days_off
from epivane.reading.rows.ending import last_report
from epivane.reading.rows.lists import last_day
from epivane.reading.sources.loading import load, public_source, sources_in
from epivane.spec.options.data import DataOptions, Source
from epivane.spec.options.declaration import mention


class Shelf:
    """The files that have been opened, so that trying another answer opens none again."""

    def __init__(self) -> None:
        self._opened: list[tuple[Source, list[Table], Log]] = []

    @property
    def first_tables(self) -> list[Table]:
        return self._opened[0][1] if self._opened else []

    def tables(self, source: Source, options: DataOptions, log: Log) -> list[Table]:
        for earlier, tables, own in self._opened:
            if earlier is source and log.judge.would_repeat(own.judge):
                log.adopt(own)
                return tables
        own = log.aside()
        try:
            tables = [with_names_carried_down(table, own) for table in load(source, options, own)]
        finally:
            log.adopt(own)
        self._opened.append((source, tables, own))
        return tables


def apply(source: Source, options: DataOptions, judge: Judge, shelf: Shelf) -> Panel:
    """The Panel that a source gives by a judge's rulings."""
    return _Pass(options, Log(judge), shelf).run(source)


class _Pass:
    """One reading: its options, its log, and the renamings that have found their name."""

    def __init__(self, options: DataOptions, log: Log, shelf: Shelf) -> None:
        self.options, self.log, self.shelf = options, log, shelf
        self.renamings, self.renamed = filters.renamings(options), set[str]()
        # The other options describe the main file, but these are habits of a whole office.
        self.habits = DataOptions(
            calendar=options.calendar,
            day_first=options.day_first,
            decimal=options.decimal,
            year=options.year,
        )

    def run(self, source: Source) -> Panel:
        options, log, sources = self.options, self.log, sources_in(source)
        if len(sources) == 1 and isinstance(panel := sources[0], Panel):
            if options.shaping:
                raise SettingError(
                    Message(
                        "panel.shaping",
                        "{options} cannot be applied to a Panel, only to its source.",
                        options=[mention(name) for name in options.shaping],
                    )
                )
            log.extend(panel.notes)
            panel = in_wanted_period(panel, options, panel.absent_is_zero, log)
        else:
            panel = self._assembled(self._records(self._tables(source, options, log)))
        panel = self._joined(selected_series(with_parents_given(panel, log), options), sources)
        panel = selected_periods(panel, options, log)
        if unused := [at for at, old in enumerate(self.renamings, 1) if old not in self.renamed]:
            # By number, since a text that is in no file may be anyone's name.
            message = Message(
                "rename.idle", "Renaming number {numbers} matches nothing.", numbers=unused
            )
            log.warn("names", message)
        return replace(panel, notes=relevant(log, panel))

    def _tables(self, source: Source, options: DataOptions, log: Log) -> list[Table]:
        tables = self.shelf.tables(source, options, log)
        return [filters.renamed(table, self.renamings, self.renamed) for table in tables]

    def _records(self, tables: list[Table]) -> list[Records]:
        conditions = filters.conditions(self.options)
        kept = {table: filters.filtered(table, conditions, self.log) for table in tables}
        if not any(kept.values()):
            raise filters.no_rows_left(tables, conditions)
        wholes = {rows: table for table, rows in kept.items() if rows}
        parts = dict(zip(wholes, self._in_one_calendar([*wholes]), strict=True))
        void = [table for table, part in parts.items() if part.is_void]
        is_one_list = all(part.is_personal for part in parts.values()) and len(void) < len(parts)
        if len(parts) > 1 and is_one_list:
            parts = self._as_one_list(parts)
        elif void:
            records_of(void[0], self.options, self.log)  # On its own, it is refused.
        if not filters.picks_series(conditions):
            return [*parts.values()]
        return [
            self._reaching_the_end(part, wholes[rows]) if part.is_list else part
            for rows, part in parts.items()
        ]

    def _as_one_list(self, parts: dict[Table, Records]) -> dict[Table, Records]:
        """Downloads of a list's latest reports carry on from the earlier ones."""
        superseded = {} if self.options.duplicates else superseded_rows([*parts.values()])
        kept = {}
        for table, part in parts.items():
            if part.is_void:
                continue
            if (rows := superseded.get(part)) is None:
                kept[table] = part
                continue
            said = Message(
                "overlap.reports",
                "A later download replaces {count, plural, one {# row} other {# rows}} of {name}.",
                name=part.name,
                count=len(rows),
            )
            self.log.say("overlap", said)
            if part.fingerprints and len(rows) < len(part.fingerprints.rows):
                rest = table.filter(~np.isin(table.frame[ROW].to_numpy(), rows))
                kept[table] = records_of(rest, self.options, self.log.aside(), is_alone=False)
        latest = max(kept, key=lambda table: kept[table].last_day)
        end = last_report([each for part in kept.values() for each in part.readings], self.log)
        return kept | {latest: replace(kept[latest], reaches=max(end or 0, kept[latest].last_day))}

    def _reaching_the_end(self, part: Records, whole: Table) -> Records:
        """A rare disease has had no cases since its last row, rather than no reports."""
        with suppress(InputError):  # The fault lies in rows that were left out.
            when = find_time_columns(whole, self.options, self.log.aside())
            return replace(
                part, reaches=last_day(whole, when, self.options, self.log) or part.reaches
            )
        return part

    def _in_one_calendar(self, tables: list[Table]) -> list[Records]:
        """One file's week 53 settles the calendar of the files beside it."""
        log, is_alone = self.log.aside(), len(tables) == 1
        try:
            records = [records_of(table, self.options, log, is_alone=is_alone) for table in tables]
            shown = {part.weeks for part in records if part.weeks}
            if len(shown) == 1 and any(part.assumed_weeks for part in records):
                log, options = self.log.aside(), replace(self.options, calendar=shown.pop())
                records = [records_of(table, options, log, is_alone=False) for table in tables]
        finally:
            self.log.adopt(log)
        return records

    def _assembled(self, tables: list[Records]) -> Panel:
        options, log = self.options, self.log
        assembly = assemble(tables, options, log)
        panel = assembly.panel
        if depths := [table.depth for table in tables if table.depth is not None]:
            if options.population is not None and any(t.kind == "rate" for t in panel.targets):
                panel = self._with_population(panel, options.population)
                self.options = replace(options, population=None)
            panel = with_totals_marked(
                summed_to(panel, assembly.places, min(depths), log), None, log
            )
        point_out_lookalikes(panel, tables[0].is_list, log)
        if all(table.is_list for table in tables) and panel.absent_is_zero:
            panel = extended_to_last(panel, options)
        point_out_unreported_days(assembly.late, log)
        off = days_off(assembly.late)
        panel = in_wanted_period(panel, options, panel.absent_is_zero, log, off)
        if panel.absent_is_zero:
            point_out_silences(panel, log)
        return with_reports(panel, assembly.late, on_last_days=is_cut_by_last(panel, options))

    def _joined(self, panel: Panel, sources: list[Source]) -> Panel:
        given = self.options
        if given.population is not None:
            panel = self._with_population(panel, given.population)
        elif (public := public_source(sources[0])) and public.population:
            try:
                panel = self._with_population(panel, public.population)
            except EpivaneError as error:
                why = Message("population.failed", "No population: {why}", why=error.message)
                self.log.warn("joined", why)
        if given.covariates is not None:
            panel = self._with_covariates(panel, given.covariates, "covariates")
        if given.testing is not None:
            panel = self._with_covariates(panel, given.testing, "testing")
        return panel

    def _with_population(self, panel: Panel, source: Source) -> Panel:
        log = self.log.within("population")
        try:
            tables = self._tables(source, self.habits, log)
            if len(tables) > 1:
                raise SettingError(
                    Message(
                        "population.several",
                        "`population` takes one table, not {count}.",
                        count=len(tables),
                    )
                )
            return join_population(panel, read_census(tables[0], self.habits, log), log)
        finally:
            self.log.adopt(log)

    def _with_covariates(self, panel: Panel, source: Source, option: str) -> Panel:
        """Files with the same measurements, such as one for each year, are read as one."""
        options = replace(self.habits, calendar=self.habits.calendar or panel.calendar.weeks)
        log, quiet = self.log.within(option), self.log.within(option)
        groups: dict[frozenset[str], list[Records]] = {}
        try:
            for table in self._tables(source, self.habits, log):
                records = records_of(table, options, quiet, joined=True)
                groups.setdefault(frozenset(r.name for r in records.readings), []).append(records)
            for group in groups.values():
                panel = join_covariates(panel, group, options, log, option == "testing")
        finally:
            quiet[:] = [note for note in quiet if note.warning]
            self.log.adopt(quiet)
            self.log.adopt(log)
        return panel
