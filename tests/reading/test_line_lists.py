"""Which rows of a list are cases, where they belong, and when they came in."""

import datetime as dt

import numpy as np
import pytest

import epivane
from tests.reading.views import endings, series, targets


def listing(header, row, count=60):
    """`row` gets each case's number, date and district."""
    days = (dt.date(2024, 1, 1) + dt.timedelta(n * 7 % 45) for n in range(count))
    return "\n".join([header, *(row(n, day, "ABC"[n % 3]) for n, day in enumerate(days))])


@pytest.mark.parametrize(
    ("heading", "labels", "cases"),
    [
        ("status", ["Confirmed", "Suspected", "Discarded", "Not a case"], 30),
        ("Clasificación final", ["CONFIRMADO", "DESCARTADO"], 30),
        ("result", ["Not detected", "Detected", "Not detected", "Not detected"], 15),
        ("HIV status", ["Negative", "Positive"], 60),
        (
            "Classification",
            ["LNG_CASE_CLASSIFICATION_PROBABLE", "LNG_CASE_CLASSIFICATION_NOT_A_CASE"],
            30,
        ),
        ("deleted_at", ["2024-03-01", "", ""], 40),
        ("duplicate_of", ["", "C7", ""], 40),
        ("mRDT", ["+", "-", "-"], 20),
        ("Type", ["Case", "Contact"], 30),
        ("Remarks", ["", "Duplicate", "seen at home"], 40),
        ("deleted", ["true", "", "false", ""], 45),
        ("notes", ["the first sample was discarded at the lab", ""], 60),
    ],
)
def test_records_that_are_no_cases(read, heading, labels, cases):
    text = listing(
        f"onset,district,sex,{heading}", lambda n, d, p: f"{d},{p},F,{labels[n % len(labels)]}"
    )
    assert read(text).values.sum() == cases
    assert cases == 60 or read(text, answers={f"cases:{heading}": "all"}).values.sum() == 60


def test_a_classification_in_codes_is_asked_about(write):
    text = listing(
        "onset,district,sex,CLASSI_FIN", lambda n, d, p: f"{d},{p},F,{(5, 10, 10, 11)[n % 4]}"
    )
    (answers, panel), *_ = endings(write(text))
    assert (answers, panel.values.sum()) == ({"cases:CLASSI_FIN": "not:5"}, 45)


def test_the_last_record_of_a_case_stands(read):
    text = listing("case id,onset,district,status", lambda n, d, p: f"C{n},{d},{p},Suspected")
    assert read(text + "\nC0,2024-01-01,A,Confirmed\nC1,2024-01-08,B,Discarded").values.sum() == 59


def test_ids_that_start_again_are_different_cases(read):
    text = listing("case id,onset,district,age", lambda n, d, p: f"{n % 31},{d},{p},{n}")
    assert read(text).values.sum() == 60


@pytest.mark.parametrize("heading", ["Case #", "Case no.", "S/N", "TIP_CAS", "days hospitalised"])
def test_a_persons_numbers_are_not_summed(read, heading):
    text = listing(f"{heading},onset,district,age,sex", lambda n, d, p: f"{n + 1},{d},{p},{n},F")
    assert (read(text).values.sum(), targets(read(text))) == (60, ["cases"])


@pytest.mark.parametrize(
    ("heading", "labels"),
    [
        ("specimen site", ["Blood", "Swab"]),
        ("area", ["1", "2"]),
        ("state", ["isolated", "released"]),
    ],
)
def test_not_all_that_sounds_like_a_place_is_one(read, heading, labels):
    text = listing(f"onset,district,age,{heading}", lambda n, d, p: f"{d},{p},{n},{labels[n % 2]}")
    assert list(series(read(text))) == ["A", "B", "C"]


def test_lists_of_different_people_add_up_and_downloads_do_not(write):
    def cases(name, first, count):
        text = listing("case id,onset,district", lambda n, d, p: f"C{first + n},{d},{p}", count)
        return write(text, name)

    assert epivane.read([cases("a.csv", 0, 60), cases("b.csv", 100, 50)]).values.sum() == 110
    assert epivane.read([cases("a.csv", 0, 50), cases("b.csv", 0, 60)]).values.sum() == 60


def test_last_extends_a_list_with_zeros(read):
    panel = read(listing("onset,sex", lambda n, d, p: f"{d},F"), period="week", last="2024-03-31")
    assert (panel.n_periods, panel.values.sum(), panel.filled[0, -1]) == (13, 60, True)


@pytest.mark.parametrize("period", ["day", "week", "month"])
def test_report_dates_give_the_counts_as_they_stood(read, period):
    rng = np.random.default_rng(0)
    onsets = np.datetime64("2024-01-01") + rng.integers(0, 182, 600).astype("timedelta64[D]")
    reports, places = (
        onsets + rng.integers(0, 40, 600).astype("timedelta64[D]"),
        rng.choice(["A", "B"], 600),
    )
    rows = (",".join(map(str, row)) for row in zip(onsets, reports, places, strict=True))
    panel = read("\n".join(["onset,report date,district", *rows]), period=period)
    starts = panel.calendar.starts(np.arange(panel.n_periods + 1)).astype(int)
    assert panel.revisions.versions[-1] == reports.max()
    for back, version in list(enumerate(panel.revisions.versions[::-1]))[::3]:
        then = panel.revisions.undo(panel.values, version.item())
        known = [onsets[(reports <= version) & (places == place)].astype(int) for place in "AB"]
        expected = np.array([np.histogram(days, starts - 0.5)[0] for days in known], float)
        # Every version ends as long before its date as the last does.
        expected[:, max(panel.n_periods - back, 0) :] = np.nan
        np.testing.assert_array_equal(then, expected)


def test_ages_and_sexes_are_breakdowns_that_add_up(read):
    text = listing("onset,district,age,sex", lambda n, d, p: f"{d},{p},{n % 20},{'FM?'[n % 4 % 3]}")
    panel = read(text, period="week", locations="B")
    assert {by: list(groups) for by, groups in panel.breakdowns.items()} == {
        "age": ["0-4", "5-14", "15-24"],
        "sex": ["female", "male", "unknown"],
    }
    for groups in panel.breakdowns.values():
        np.testing.assert_array_equal(sum(group.values for group in groups.values()), panel.values)


def test_a_status_in_unknown_words_is_asked_about(write):
    labels = ["Vahvistettu", "Todennäköinen", "Hylätty"]
    text = listing("onset,district,sex,status", lambda n, d, p: f"{d},{p},F,{labels[n // 20]}")
    totals = {
        answers["column:status"]: panel.values.sum() for answers, panel in endings(write(text))
    }
    assert totals.items() >= {"status": 60, "not:Hylätty": 40, "only:Vahvistettu": 20}.items()


def test_a_list_runs_to_its_last_report_unless_it_was_cut_at_an_onset(read):
    def last_date(rows):
        first = dt.date(2024, 1, 1)
        dates = (f"{first + dt.timedelta(a)},{first + dt.timedelta(b)},F" for a, b in rows)
        return (read("\n".join(["onset,report date,sex", *dates])).last_date - first).days

    rows = [(day, day + delay) for day in range(60) for delay in (3, 12)]
    rows += [(day, day) for day in range(0, 60, 7)]
    assert (last_date([row for row in rows if row[1] <= 50]), last_date(rows)) == (50, 59)


@pytest.mark.parametrize(("heading", "is_asked"), [("GeneXpert", True), ("pregnant", False)])
def test_an_unknown_column_that_parts_the_rows_is_asked_about(write, heading, is_asked):
    text = listing(f"onset,district,sex,{heading}", lambda n, d, p: f"{d},{p},F,{n % 4 // 3}")
    totals = {panel.values.sum() for _, panel in endings(write(text))}
    assert totals == ({60, 45, 15} if is_asked else {60})


@pytest.mark.parametrize(
    ("heading", "labels"),
    [("outcome", ["Died", "Recovered", ""]), ("date of death", ["2024-03-01", "", ""])],
)
def test_an_outcome_gives_the_deaths(read, heading, labels):
    text = listing(f"onset,district,sex,{heading}", lambda n, d, p: f"{d},{p},F,{labels[n // 20]}")
    panel = read(text)
    assert (panel.cube.sum((0, 2)).tolist(), panel.targets[1].deaths_among) == ([60, 20], "cases")
    assert targets(read(text, answers="deaths_column=none")) == ["cases"]


def test_an_unknown_label_beside_known_ones_is_asked_about(write):
    labels = ["Confirmed", "Discarded", "Withdrawn", "No organism seen"]
    text = listing("onset,district,sex,x", lambda n, d, p: f"{d},{p},F,{labels[n // 15]}")
    totals = {answers["column:x"]: panel.values.sum() for answers, panel in endings(write(text))}
    assert next(iter(totals)) == "not:No organism seen"
    assert totals.items() >= {"status": 45, "not:No organism seen|Withdrawn": 15}.items()


def test_a_later_record_may_hold_only_what_is_new(read):
    def both(n, day, place):
        return f"R{n},{day},{place},{n},\nR{n},,,,{day + dt.timedelta(3)}"

    panel = read(listing("record_id,onset,district,age,lab_date", both))
    assert (panel.values.sum(1).tolist(), str(panel.calendar.start)) == ([20, 20, 20], "2024-01-01")
