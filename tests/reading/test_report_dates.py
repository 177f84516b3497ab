"""Lists whose dates of report are kept as offices keep them, beside a known truth."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import epivane
from epivane.core.nowcasting.earlier_runs import versions_table, with_earlier_runs
from epivane.core.places.totals import with_whole

START, DAYS, DAILY = dt.date(2023, 1, 2), 420, 40
SUNDAY = START + dt.timedelta(DAYS - 1)
WEEKLY = {"period": "week", "calendar": "iso"}


@pytest.fixture(scope="module")
def cases():
    """Steady onsets in two districts, which are reported six days later on average."""
    rng = np.random.default_rng(0)
    days = np.repeat(np.arange(DAYS), rng.poisson(DAILY, DAYS))
    onsets = np.datetime64(START) + days
    return pl.DataFrame(
        {
            "onset": onsets,
            "report_date": onsets + rng.negative_binomial(3, 1 / 3, len(days)),
            "district": rng.choice(["East", "West"], len(days)),
            "sex": rng.choice(["F", "M"], len(days)),
        }
    )


def exported(cases, day=SUNDAY):
    return cases.filter(pl.col("report_date") <= day)


def last_weeks(frame, **options):
    """The estimates of the last two weeks, as shares of the usual."""
    found = epivane.nowcast(epivane.read(frame, **WEEKLY, **options))
    return found.point[:, -2:].sum(0) / (7 * DAILY)


@pytest.mark.parametrize("loaded", [True, pl.col("district") == "East"])
def test_old_cases_that_were_loaded_at_once_teach_no_delay(cases, loaded):
    day = pl.when(loaded).then(SUNDAY - dt.timedelta(weeks=8))
    frame = exported(cases).with_columns(pl.max_horizontal("report_date", day))
    assert last_weeks(frame) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("ahead", [30, 100, 365])
def test_a_mistyped_date_of_report_is_not_the_day_of_export(cases, ahead):
    frame = exported(cases)
    frame[len(frame) - 5, "report_date"] = SUNDAY + dt.timedelta(ahead)
    panel = epivane.read(frame, **WEEKLY)
    assert panel.values.sum() == len(frame)
    assert "lies well after all other reports" in " ".join(map(str, panel.notes))
    assert last_weeks(frame) == pytest.approx(last_weeks(exported(cases)), abs=0.02)


def test_cases_with_no_date_of_report_came_in_like_the_others(cases):
    whole = exported(cases)
    frame = whole.with_columns(pl.when(pl.int_range(pl.len()) % 5 < 3).then("report_date"))
    assert last_weeks(frame) == pytest.approx(last_weeks(whole), rel=0.07)


def test_a_past_week_is_the_same_whatever_the_day_of_export(cases):
    last = SUNDAY - dt.timedelta(weeks=6)
    first, *others = (
        epivane.nowcast(
            epivane.read(exported(cases, SUNDAY - dt.timedelta(back)), **WEEKLY, last=last)
        )
        for back in (0, 2, 5)
    )
    assert first.panel.values.sum() == len(exported(cases, last))
    for other in others:
        assert_array_equal(other.panel.values, first.panel.values)
        assert other.point[:, -4:] == pytest.approx(first.point[:, -4:], rel=0.03)


def test_fridays_export_from_an_office_that_shuts_at_weekends_has_that_week(cases):
    weekday = pl.col("report_date").dt.weekday()
    wait = pl.duration(days=pl.when(weekday > 5).then(8 - weekday).otherwise(0))
    frame = exported(cases.with_columns(pl.col("report_date") + wait))
    assert epivane.read(frame, **WEEKLY).n_periods == DAYS // 7
    assert last_weeks(frame) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("days", [3, 7, 16])
def test_the_latest_reports_may_not_have_been_dated_yet(cases, days):
    whole, report = exported(cases), pl.col("report_date")
    frame = whole.with_columns(pl.when(report <= SUNDAY - dt.timedelta(days)).then(report))
    assert last_weeks(frame) == pytest.approx(last_weeks(whole), rel=0.1)


def test_dates_of_report_may_have_been_kept_only_lately(cases):
    whole, report = exported(cases), pl.col("report_date")
    frame = whole.with_columns(pl.when(report > SUNDAY - dt.timedelta(11)).then(report))
    assert epivane.nowcast(frame).point[:, -7:].sum() == pytest.approx(7 * DAILY, rel=0.2)


@pytest.mark.parametrize("period", ["day", "week"])
def test_the_late_cases_before_an_export_by_date_of_report_are_not_the_usual(cases, period):
    since = SUNDAY - dt.timedelta(weeks=15) + dt.timedelta(1)
    frame = exported(cases).filter(pl.col("report_date") >= since)
    result = epivane.forecast(frame, period=period, calendar="iso")
    assert result.panel.values.sum() == len(frame)
    assert result.panel.calendar.bounds(result.panel.n_cut_off)[0] == since
    alerts, days = epivane.outlook(result).alerts, result.panel.calendar.period.days
    assert "alert" not in alerts["status"]
    assert alerts["expected"].to_numpy() == pytest.approx(DAILY / 2 * days, rel=0.2)


def test_an_outbreak_that_was_found_late_keeps_its_first_weeks(cases):
    found = START + dt.timedelta(weeks=6)
    frame = exported(cases).with_columns(pl.max_horizontal("report_date", found))
    assert epivane.read(frame, **WEEKLY).n_cut_off == 0
    assert epivane.read(exported(cases), **WEEKLY).n_cut_off == 0


@pytest.mark.parametrize("heading", ["data_entry_date", "DT_DIGITA"])
def test_a_case_is_known_only_once_it_has_been_entered(cases, heading):
    typed = exported(cases).rename({"report_date": heading})
    assert last_weeks(typed.with_columns(report_date="onset")) == pytest.approx(1, abs=0.15)


def test_a_death_is_known_only_once_it_has_happened(cases):
    rng = np.random.default_rng(1)
    day = pl.col("onset") + pl.duration(days=pl.Series(rng.poisson(14, len(cases))))
    dies = pl.Series(rng.random(len(cases)) < 0.25)
    frame = exported(cases.with_columns(date_of_death=pl.when(dies, day <= SUNDAY).then(day)))
    assert last_weeks(frame, target="deaths") == pytest.approx(0.25, rel=0.25)


@pytest.mark.parametrize("late", [0, 2, 3, 5])
def test_a_version_that_is_some_days_late_is_no_rise(cases, late):
    def version(day, extra=0):
        known = exported(cases, day + dt.timedelta(extra)).filter(pl.col("onset") <= day)
        weeks = known.group_by(date=pl.col("onset").dt.truncate("1w")).agg(cases=pl.len())
        return weeks.with_columns(as_of=day + dt.timedelta(extra))

    earlier = [version(SUNDAY - dt.timedelta(weeks=back)) for back in range(20, 0, -1)]
    found = epivane.nowcast(pl.concat([*earlier, version(SUNDAY, late)]))
    truth = (cases["onset"] > SUNDAY - dt.timedelta(7)).sum()
    assert found.point[0, -1] == pytest.approx(truth, rel=0.12)


@pytest.mark.parametrize("heading", ["date_received", "fecha_recepcion", "diagnosis_date"])
def test_a_step_that_every_case_has_had_stands_in_for_its_report(cases, heading):
    frame = exported(cases)
    assert_array_equal(last_weeks(frame.rename({"report_date": heading})), last_weeks(frame))


def test_a_step_that_only_some_have_had_does_not(cases):
    admitted = pl.when(pl.col("sex") == "F").then("report_date")
    frame = exported(cases).with_columns(admission_date=admitted).drop("report_date")
    assert epivane.read(frame).revisions is None


def tailing_off(daily):
    """After a year of almost nothing. The last reports come ten days after the last onset."""
    days = np.repeat(np.arange(len(daily)), daily)
    days = np.append(np.arange(-360, 0, 45), days)
    onsets = np.datetime64(SUNDAY) - len(daily) - 9 + days
    delays = np.resize([10, 0, 3, 6, 8, 5, 12, 2], len(days))[::-1]
    return exported(pl.DataFrame({"onset": onsets, "report_date": onsets + delays, "sex": "F"}))


def test_an_outbreak_that_has_died_down_is_not_forecast_to_go_on():
    frame = tailing_off([1, 3, 6, 12, 19, 24, 25, 23, 18, 11, 6, 3, 1])
    result = epivane.forecast(frame, **WEEKLY)
    assert result.panel.last_date == SUNDAY
    assert result.point.sum() < 20


def test_a_list_that_stops_at_full_pace_was_cut_off():
    assert epivane.read(tailing_off([20] * 30)).last_date == SUNDAY - dt.timedelta(10)


def test_a_list_that_stops_at_a_lower_pace_may_be_either():
    frame = tailing_off([20] * 20 + [15, 12, 10, 9, 8, 8, 7])
    panel = epivane.read(frame)
    assert panel.last_date == SUNDAY - dt.timedelta(10)
    assert any(note.warning and "ends=report" in note.message for note in panel.notes)
    assert epivane.read(frame, answers={"ends": "report"}).last_date == SUNDAY


@pytest.mark.parametrize(
    ("onset", "report"),
    [
        ("onset", "Date de signalement"),
        ("onset", "Fecha de apertura"),
        ("onset", "Timestamp"),
        ("onset", "Date de saisie"),
        ("Episode date", "Date reported"),
        ("Episode date", "Date of interview"),
    ],
)
def test_a_later_date_that_every_case_has_is_its_report_under_any_heading(cases, onset, report):
    frame = exported(cases).rename({"onset": onset, "report_date": report})
    found = last_weeks(frame, answers={"date_column": onset})
    assert_array_equal(found, last_weeks(exported(cases)))


@pytest.mark.parametrize("days", [14, pl.int_range(pl.len()) % 9 + 7])
def test_an_appointment_is_no_report(cases, days):
    later = {"Next contact": pl.col("onset") + pl.duration(days=days)}
    assert epivane.read(cases.drop("report_date").with_columns(**later)).revisions is None


def test_a_place_that_is_first_reported_later_changes_no_past_nowcast(cases):
    last, frame = SUNDAY - dt.timedelta(weeks=6), exported(cases)
    newcomer = frame.filter(pl.col("report_date") > last).with_columns(district=pl.lit("North"))
    plain, wider = (
        epivane.nowcast(epivane.read(each, **WEEKLY, last=last)).quantiles()
        for each in (frame, pl.concat([frame, newcomer]))
    )
    assert plain.equals(wider)


def test_one_case_weeks_after_a_list_at_full_pace_is_asked_about(cases):
    frame = exported(cases)
    for column, days in (("onset", 24), ("report_date", 28)):
        frame[5, column] = SUNDAY + dt.timedelta(days)
    assert [each.key for each in epivane.inspect(frame, **WEEKLY).open] == ["stray_dates"]
    panel = epivane.read(frame, **WEEKLY, answers={"stray_dates": "skip"})
    assert (panel.last_date, panel.values.sum()) == (SUNDAY, len(frame) - 1)


def test_discarded_reports_show_how_far_a_list_runs(cases):
    status = pl.when(report_date=SUNDAY).then(pl.lit("Discarded")).otherwise(pl.lit("Confirmed"))
    frame = exported(cases).filter(pl.col("onset") < SUNDAY).with_columns(classification=status)
    panel = epivane.read(frame, **WEEKLY)
    assert panel.last_date == SUNDAY
    assert panel.values.sum() == len(frame.filter(classification="Confirmed"))


@pytest.mark.parametrize("is_lost", [True, False])
def test_a_missing_download_is_pointed_out_and_a_holiday_is_not(cases, is_lost):
    first, last = SUNDAY - dt.timedelta(13), SUNDAY - dt.timedelta(7)
    inside, frame = pl.col("report_date").is_between(first, last), exported(cases)
    delayed = pl.max_horizontal("report_date", pl.when(inside).then(last + dt.timedelta(1)))
    frame = frame.filter(~inside) if is_lost else frame.with_columns(delayed)
    notes = [note.message for note in epivane.read(frame, **WEEKLY).notes]
    assert any("download may be missing" in note for note in notes) == is_lost


@pytest.mark.parametrize("cut_short", ["00001", "11110", "01011", "10110"])
def test_weekly_runs_compare_like_ages_though_some_lose_their_last_week(cases, cut_short):
    """With no date of report, a Sunday's export ends on Saturday unless someone fell ill then."""
    kept = None
    for back, is_short in zip(range(4, -1, -1), map(int, cut_short), strict=True):
        day = SUNDAY - dt.timedelta(weeks=back)
        frame = exported(cases, day).filter(pl.col("onset") < day).drop("report_date")
        if not is_short:
            frame = pl.concat([frame, frame.tail(1).with_columns(onset=day)])
        panel = epivane.read(frame, **WEEKLY)
        assert panel.last_date == day - dt.timedelta(weeks=is_short)
        panel = panel if kept is None else with_earlier_runs(panel, kept)
        kept = versions_table(panel)
    assert epivane.nowcast(panel).point[:, -1].sum() == pytest.approx(7 * DAILY, rel=0.15)


def test_a_total_is_its_parts_where_one_sends_its_list_each_month(cases):
    monthly = pl.when(district="East").then(pl.col("report_date").dt.month_end())
    frame = exported(cases.with_columns(report_date=monthly.otherwise("report_date")))
    whole = with_whole(epivane.read(frame, **WEEKLY))
    *parts, total = epivane.nowcast(whole).point[:, -1]
    assert total == sum(parts) == pytest.approx(7 * DAILY, rel=0.2)


def after(column, mean, seed=1):
    def later(days):
        delays = np.random.default_rng(seed).negative_binomial(2, 2 / (2 + mean), len(days))
        return pl.Series(days.to_numpy() + delays)

    return pl.col(column).map_batches(later, pl.Date)


@pytest.mark.parametrize("first", ["onset", "Date of visit", "Fecha de consulta"])
def test_cases_that_await_their_report_are_neither_scaled_up_nor_piled_up(cases, first):
    pending = pl.when(pl.col("report_date") <= SUNDAY).then("report_date")
    panel = epivane.read(cases.with_columns(pending).rename({"onset": first}))
    assert panel.revisions is None
    assert_array_equal(panel.values, epivane.read(cases.drop("report_date")).values)


@pytest.mark.parametrize("heading", ["Date of result", "Date of confirmation", "Date of discharge"])
def test_a_case_that_is_listed_only_after_a_later_step_is_known_from_then(cases, heading):
    frame = cases.with_columns(after("report_date", 4).alias(heading))
    assert last_weeks(frame.filter(pl.col(heading) <= SUNDAY)) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("is_pending", [True, False])
def test_a_step_that_came_after_the_list_was_closed_delays_no_case(cases, is_pending):
    frame = exported(cases).with_columns(result_date=after("report_date", 4))
    if is_pending:
        frame = frame.with_columns(pl.when(pl.col("result_date") <= SUNDAY).then("result_date"))
    assert_array_equal(last_weeks(frame), last_weeks(exported(cases)))


def test_a_visit_stands_in_for_a_report_that_is_only_the_day_of_export(cases):
    visit = pl.when(pl.int_range(pl.len()) % 7 > 0).then("report_date")
    frame = exported(cases).with_columns(date_of_visit=visit, report_date=SUNDAY)
    assert last_weeks(frame) == pytest.approx(last_weeks(exported(cases)), rel=0.05)


def test_onsets_that_await_an_investigation_do_not_pile_up_at_the_end(cases):
    frame = exported(cases)
    frame = frame.with_columns(pl.when(after("report_date", 4) <= SUNDAY).then("onset"))
    assert epivane.read(frame).values.sum() == len(frame)
    assert last_weeks(frame) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("transit", [0, 5])
def test_earlier_runs_show_whether_rows_arrive_after_their_date_of_report(cases, transit):
    frame, kept = cases.with_columns(arrived=after("report_date", transit)), None
    for back in range(4, -1, -1):
        known = frame.filter(pl.col("arrived") <= SUNDAY - dt.timedelta(weeks=back))
        panel = epivane.read(known.drop("arrived"), **WEEKLY)
        panel = panel if kept is None else with_earlier_runs(panel, kept)
        kept = versions_table(panel)
    assert panel.revisions.inferred == (transit == 0)
    assert epivane.nowcast(panel).point[:, -2:].sum(0) == pytest.approx(7 * DAILY, rel=0.2)


@pytest.mark.parametrize("share", [1, 0.3])
@pytest.mark.parametrize("heading", ["FEC_AJU", "LastSaveTime", "Date of outcome", "Test date"])
def test_a_date_that_is_overwritten_later_is_not_when_a_case_came_in(cases, heading, share):
    edited = after("report_date", 10) + pl.duration(days=20)
    is_edited = (edited <= SUNDAY) & (pl.int_range(pl.len()) % 10 < 10 * share)
    stamp = pl.when(is_edited).then(edited).otherwise("report_date").alias(heading)
    assert_array_equal(last_weeks(exported(cases).with_columns(stamp)), last_weeks(exported(cases)))


def test_an_overwritten_date_does_not_stand_in_for_a_report(cases):
    edited = after("report_date", 10) + pl.duration(days=20)
    stamp = pl.when(edited <= SUNDAY).then(edited).otherwise("report_date").alias("Review date")
    frame = exported(cases).with_columns(stamp).drop("report_date")
    assert epivane.read(frame).revisions is None


@pytest.mark.parametrize("heading", ["report_date", "Enrollment date", "Date of visit"])
def test_a_year_of_reports_ends_with_them_though_entry_runs_on(cases, heading):
    frame = exported(cases).with_columns(data_entry_date=after("report_date", 10))
    frame = frame.rename({"report_date": heading})
    assert_array_equal(last_weeks(frame), last_weeks(exported(cases)))


def test_earlier_runs_show_that_records_are_struck_off_later(cases):
    suspected, kept = cases.gather_every(2), None
    for back in range(6, -1, -1):
        day = SUNDAY - dt.timedelta(weeks=back)
        pending = suspected.filter(pl.col("report_date") > day - dt.timedelta(10))
        panel = epivane.read(exported(pl.concat([cases, pending]), day), **WEEKLY)
        panel = panel if kept is None else with_earlier_runs(panel, kept)
        kept = versions_table(panel)
    assert epivane.nowcast(panel).point[:, -2:].sum(0) == pytest.approx(7 * DAILY, rel=0.15)


def test_an_outbreak_of_a_few_days_runs_to_its_last_report():
    assert epivane.read(tailing_off([2, 14, 40, 45, 22, 5])).last_date == SUNDAY


def test_an_outbreak_that_came_in_three_batches_is_not_scaled_up():
    frame = tailing_off([1, 4, 8, 27, 26, 19, 10, 4, 3])[8:]
    frame = frame.with_columns(pl.col("report_date").dt.truncate("1w") + dt.timedelta(7))
    assert epivane.read(frame).revisions is None
