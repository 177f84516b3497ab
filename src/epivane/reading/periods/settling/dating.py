"""From stamps to dates. What one stamp leaves open, the others in its column settle."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.messages.message import Message
from epivane.core.periods import WeekSystem
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.cadence import period_question
from epivane.reading.periods.candidates import dated_columns
from epivane.reading.periods.eras import Era, Span
from epivane.reading.periods.settling.agreement import holds_days, system_shown
from epivane.reading.periods.settling.era_choice import era_of
from epivane.reading.periods.settling.orders import months_restored, order_of, regularity, unswapped
from epivane.reading.periods.settling.weeks import Weeks, true_years, week_system
from epivane.reading.periods.settling.years import given_year, season_start, turn_of_year
from epivane.reading.periods.stamps import FIRST_WEEKDAY, Stamp, has_kind, span_of
from epivane.reading.questions import PROOF, STRONG, Question
from epivane.reading.words.headings import mentions
from epivane.reading.words.time_headings import part_of
from epivane.spec.options.data import DataOptions

Stamps = Sequence[Stamp | None]


@dataclass
class Dating:
    """Turns the distinct stamps of one column into first and last days. `codes` gives each row's.

    Afterwards, `weeks` is the week system if anything showed it, `surplus` lists the stamps of a
    week 53 in a year that has none, and `moved` those that went to a neighbouring year.
    """

    table: Table
    column: str
    codes: Ints
    options: DataOptions
    log: Log
    weeks: WeekSystem | None = None
    assumed_weeks: bool = False
    surplus: list[int] = field(default_factory=list)
    moved: list[int] = field(default_factory=list)

    def spans(self, stamps: Stamps, language: str | None = None) -> list[Span | None]:
        """`language` is that of the months' names."""
        stamps = self._settle_numbered(self._settle_short(stamps))
        stamps = months_restored(stamps, self.column, self.log)
        era = era_of(self.table, [found for found in stamps if found], language, self.log)
        order = "dmy"
        if slashed := {at: s for at, s in enumerate(stamps) if s and s.kind == "slashed"}:
            order = order_of(
                slashed, era, self.column, self._quote, self.options.day_first, self.log
            )
            stamps = unswapped(stamps, order, self.column, self.log)
        if any(has_kind(found, "week") for found in stamps):
            stamps = self._settle_weeks(stamps, era)
        system = self.weeks or "iso"
        return [
            s and span_of(s, order, system, None if s.kind == "serial" else era) for s in stamps
        ]

    def _quote(self, at: int) -> Message:
        row = int(np.argmax(self.codes == at))
        cell, text = self.table.cell(self.column, row), self.table.text(self.column, row)
        return Message("cell.quoted", "{cell}: {text, quoted}", cell=cell, text=text)

    def _settle_short(self, stamps: Stamps) -> Stamps:
        """Mar-24 is a month, unless it stands beside Mar-17 and Mar-31."""
        short = [found.numbers for found in stamps if found and found.kind == "short"]
        if not short:
            return stamps
        question = Question(
            "two_digits",
            Message(
                "dates.year_or_day",
                "In {column, quoted}, is the number beside each month its year or its day?",
                column=self.column,
            ),
            {
                "year": Message("dates.of_year", "Its year: Mar-24 is March 2024."),
                "day": Message("dates.of_day", "Its day: Mar-24 is 24 March."),
            },
        )
        readings = (
            [span_of(Stamp("month", pair), "dmy", "iso") for pair in short],
            [span_of(Stamp("day", (2024, m, d)), "dmy", "iso") for d, m in short],
        )
        months = {month for _, month in short}
        by_year, by_day = (regularity(s[0] for s in spans if s) * all(spans) for spans in readings)
        by_day *= len(months) < len(short)  # One day in each month is no calendar of days.
        if by_year != by_day and max(by_year, by_day) >= 0.6:
            why = Message("dates.regular", "One way makes a regular calendar.")
            question.favour("year" if by_year > by_day else "day", PROOF, why)
        if len({number for number, _ in short}) <= 2 or any(has_kind(s, "month") for s in stamps):
            question.favour("year", STRONG * (len(months) > 1 or len(short) == 1))
        if self.log.decide(question) == "year":
            return [s and (s._replace(kind="month") if s.kind == "short" else s) for s in stamps]
        year = given_year(self.table, self.column, self.options, self.log)
        start = season_start(np.array([month for _, month in short], dtype=np.int32))
        start = start or (12 if months == {12, 1} else 0)
        return [
            Stamp("day", (year + (s.numbers[1] < start), *s.numbers[::-1]))
            if s and s.kind == "short"
            else s
            for s in stamps
        ]

    def _settle_numbered(self, stamps: Stamps) -> Stamps:
        """202403 is a month or a week, and so is 2024-03 beside 2024-37."""
        numbered = {found.numbers for found in stamps if found and found.kind == "numbered"}
        months = {found.numbers for found in stamps if found and found.kind == "month"}
        part = part_of(self.column)
        is_weekly = part == "week" and not mentions(self.column, frozenset({"month"}))
        if not numbered and not (is_weekly and months):
            return stamps
        asks = Message(
            "period.week_or_month",
            "{table}: are the numbers in {column, quoted} weeks or months?",
            table=self.table.name,
            column=self.column,
        )
        question = period_question(asks, ("month", "week"))
        every = numbered | months
        beyond = [pair for pair in every if pair[1] > 12]
        turns_year = any(number == 12 and (year + 1, 1) in every for year, number in every)
        if turns_year and 20 * len(beyond) < len(every):
            why = Message("period.twelve", "After number 12 comes a new year.")
            question.favour("month", PROOF, why)
        elif beyond:
            question.rule_out("month", Message("period.past_twelve", "Some are over 12."))
        if is_weekly or part == "month":
            why = Message("period.heading", "The heading says so.")
            question.favour("week" if is_weekly else "month", STRONG, why)
        given = self.options.period if not question.shown else None
        if self.log.decide(question, given if given in question.ranked else None) == "week":
            return [
                s and (s._replace(kind="week") if has_kind(s, "numbered", "month") else s)
                for s in stamps
            ]
        return [s and (s._replace(kind="month") if s.kind == "numbered" else s) for s in stamps]

    def _system_by_dates(self, stamps: Stamps) -> WeekSystem | None:
        beside = [c for c in dated_columns(self.table) if holds_days(self.table, c)]
        if not beside:
            return None
        numbers = np.array([found.numbers[-1] if found else 0 for found in stamps])[self.codes]
        return next(filter(None, (system_shown(self.table, c, numbers) for c in beside)), None)

    def _settle_weeks(self, stamps: Stamps, era: Era) -> Stamps:
        def weeks_in(stamps: Stamps) -> dict[int, Stamp]:
            return {
                at: s
                for at, s in enumerate(stamps)
                if s and s.kind == "week" and span_of(s, "dmy", "iso", era)
            }

        found = weeks_in(stamps)
        years = true_years(Weeks({s.numbers for s in found.values()}, era), self.column, self.log)
        if years:
            self.moved = [at for at, week in found.items() if week.numbers in years]
            stamps = list(stamps)
            for at in self.moved:
                stamps[at] = found[at]._replace(
                    numbers=(years[found[at].numbers], found[at].numbers[1])
                )
            self.log.say("periods", turn_of_year(int(np.isin(self.codes, self.moved).sum())))
            found = weeks_in(stamps)
        weeks = Weeks({week.numbers for week in found.values()}, era)
        system, is_shown = week_system(
            weeks,
            [*found.values()],
            self._system_by_dates(stamps),
            self.table,
            self.column,
            self.options,
            self.log,
        )
        self.weeks, self.assumed_weeks = (system if is_shown else None), not is_shown
        self.surplus = [
            at
            for at, week in found.items()
            if weeks.overruns(
                week.numbers, FIRST_WEEKDAY[system] if week.weekday is None else week.weekday
            )
        ]
        return stamps
