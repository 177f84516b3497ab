"""Habits in lists of cases, each of which once gave a wrong number without a word."""

import datetime as dt

import numpy as np
import pytest

import epivane
from tests.reading.builders import people
from tests.reading.views import cases, deaths, series, targets


@pytest.mark.parametrize(
    ("heading", "living"), [("death_date", "1900-01-01"), ("date of death", 0), ("fec_def", "- -")]
)
def test_what_stands_for_no_date_of_death(read, heading, living):
    assert deaths(read(people(heading, ["2024-02-01", *[living] * 9]))) == 4


def test_an_outcome_that_is_not_understood_is_pointed_out(read):
    panel = read(people("outcome", ["DCD", "DOA", "Kufa", *["Discharged"] * 7]))
    assert deaths(panel) == 8
    (note,) = (note for note in panel.notes if note.said.code == "deaths.unknown")
    assert note.warning
    assert note.message.startswith("4 cells")
    assert "Kufa" not in note.message


def test_d_may_be_dead_or_discharged(read, refusal):
    text = people("outcome", "DAAA")
    assert "deaths_column=outcome" in refusal(text)
    assert deaths(read(text, answers="deaths_column=outcome")) == 10


def test_a_template_has_an_example(read):
    text = people("age", [30, 41, 7]).replace("\n", "\nEXAMPLE,Bo,M,2023-11-15,25\n", 1)
    assert np.nansum(read(text).values) == 40


@pytest.mark.parametrize("later", [[(84, 91)], [(70, 91)], [(84, 88), (70, 91)]])
def test_downloads_of_the_latest_reports_carry_a_list_on(write, later):
    random, start = np.random.default_rng(0), dt.date(2024, 1, 1)
    onsets = random.integers(0, 90, 900).tolist()
    cases = [
        (onset, onset + delay)
        for onset, delay in zip(onsets, random.poisson(2, 900).tolist(), strict=True)
    ]

    def download(first, end):
        rows = (
            f"C{n},Bo,{start + dt.timedelta(onset)},{start + dt.timedelta(report)}\n"
            for n, (onset, report) in enumerate(cases)
            if first <= report < end
        )
        header = "Case ID,District,Date of onset,Date reported\n"
        return write(header + "".join(rows), f"list{first}x{end}.csv")

    whole = epivane.read(download(0, 91), period="week")
    parts = epivane.read([download(0, 84), *(download(*days) for days in later)], period="week")
    assert (series(parts), parts.last_date) == (series(whole), whole.last_date)
    assert len(parts.revisions.previous) == len(whole.revisions.previous)


def test_a_case_that_is_sent_again_as_discarded_counts_no_more(write):
    first = people("classification", ["Confirmed"])
    header, again, *_ = first.replace("Confirmed", "Discarded").split("\n")
    new = [f"Q{n},Bo,F,2024-02-0{1 + n},Confirmed" for n in range(5)]
    files = write(first, "a.csv"), write("\n".join([header, again, *new]), "b.csv")
    assert np.nansum(epivane.read(files).values) == 44


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Confirmado,Descartado", [",X", "X,", "X,", "X,"]),
        ("Positive,Negative", [",x", "x,", "x,", "x,"]),
        ("Positive,Negative", [",1", "1,", "1,", "1,"]),
        ("Positive,Negative", ["x,✓", "✓,x", "✓,x", "✓,x"]),
        ("Remarks", ["Discarded - lab negative", "", "Sample discarded", "Malaria ruled out"]),
        ("Pathogen", ["None detected", "RSV", "RSV", "RSV"]),
        ("Virus", ["None", "RSV", "RSV", "RSV"]),
    ],
)
def test_a_tick_or_a_remark_rules_a_row_out(read, heading, cells):
    panel = read(people(heading, cells))
    assert (len(panel.targets), cases(panel)) == (1, 30)


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Disposition", ["Died", "Admitted", "Discharged", "Referred"]),
        ("Destino", ["Fallecida", "Domicilio", "Domicilio", "Hospital"]),
        ("Patient condition", ["Died", "Stable", "Stable", "Critical"]),
        ("Alive", ["No", "Yes", "Yes", ""]),
        ("Alive,Dead", [",✓", "✓,", "✓,", "✓,"]),
        ("FECHA_DEF", ["2024-02-01", *["9999-99-99"] * 3]),
    ],
)
def test_deaths_are_found_under_any_heading(read, heading, cells):
    panel = read(people(heading, cells))
    assert (targets(panel), cases(panel), deaths(panel)) == (["cases", "deaths"], 40, 10)


def test_the_death_of_an_animal_is_not_the_patients(read):
    assert targets(read(people("Animal status", ["Died", "Alive"]))) == ["cases"]


def test_a_health_unit_is_a_place(read):
    text = people("age", [30, 41, 5]).replace("district", "Public health unit")
    assert set(series(read(text.replace("Bo,M", "Peel,M")))) == {"Bo", "Peel"}


def test_a_place_may_head_its_cases(read):
    rows = [f"{n},{20 + n},F,2024-01-{n % 10 + 1:02}" for n in range(30)]
    lines = ["No,Age,Sex,Onset", "Bo District", *rows[:20], "Kono District", *rows[20:]]
    assert series(read("\n".join(lines))) == {"Bo District": [2] * 10, "Kono District": [1] * 10}


@pytest.mark.parametrize(
    ("labels", "kept"),
    [
        (["Measles", "Not measles"], 20),
        (["Dengue", "Non-dengue", "Severe dengue", "No dengue"], 20),
        (["Polio", "Non-polio AFP"], 40),
        (["Severe dengue", "Non-severe dengue"], 40),
    ],
)
def test_a_disease_denied_is_no_second_disease(read, labels, kept):
    assert np.nansum(read(people("diagnosis", labels)).values) == kept


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Other diseases", ["HIV", "TB"]),
        ("Enfermedad de base", ["VIH", "Diabetes"]),
        ("Disease severity", ["Mild", "Severe"]),
        ("Disease surveillance officer", ["Ana Silva", "Joao Costa"]),
        ("Diagnosis by", ["Ana Silva", "Joao Costa"]),
        ("Village head", ["Ana Silva", "Joao Costa"]),
        ("Referral district", ["Kono", "Kenema"]),
        ("Département", ["Pédiatrie", "Urgences"]),
        ("Death in household", ["Yes", "No"]),
        ("Exposure", ["Dead poultry", "None"]),
        ("Hospitalized for illness", ["Yes", "No"]),
        ("Date of discharge or death", ["2024-02-03", "2024-02-09"]),
        ("Status of source case", ["Dead", "Alive"]),
        ("Water sample result", ["Negative", "Positive"]),
        ("Sample status", ["Rejected", "Accepted"]),
        ("Remarks", ["Leftover food discarded", "Mother died last year", ""]),
        ("Remarks", ["possible duplicate", "not a duplicate", ""]),
    ],
)
def test_one_word_of_a_heading_does_not_make_the_column(read, heading, cells):
    panel = read(people(heading, cells))
    assert (targets(panel), list(series(panel)), panel.values.sum()) == (["cases"], ["Bo"], 40)


@pytest.mark.parametrize(
    ("heading", "cells", "key"),
    [
        ("Disease of the spouse", ["Malaria", "Typhoid"], "disease_column"),
        ("Death in the compound", ["Yes", "No"], "deaths_column"),
        ("Day 14 result", ["Negative", "Positive"], "cases:Day 14 result"),
        ("Insurance status", ["Confirmed", "Rejected"], "cases:Insurance status"),
        ("Parish priest", ["Ana Silva", "Joao Costa"], "location_column"),
    ],
)
def test_a_heading_that_says_more_than_is_known_is_asked_about(write, heading, cells, key):
    text = people(heading, cells)
    text = text.replace("district,", "").replace("Bo,", "") if "location" in key else text
    assert [question.key for question in epivane.inspect(write(text)).open] == [key]


@pytest.mark.parametrize(
    "remark",
    ["duplicate of P3", "Doublon", "Entered twice", "Test record", "No cumple definición de caso"],
)
def test_a_remark_may_strike_a_record_out(read, remark):
    assert read(people("Remarks", ["", "seen twice", "", remark])).values.sum() == 30


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("RECSTATUS", [1, 0]),
        ("ReviewState", ["approved", "rejected"]),
        ("Case/Contact", ["Case", "Contact"]),
    ],
)
def test_records_that_a_program_has_struck_out_are_no_cases(read, heading, cells):
    assert read(people(heading, cells)).values.sum() == 20


def test_a_death_counts_once_whichever_columns_tell_of_it(read):
    cells = ["Dead,", "Dead,2024-02-03", ",2024-02-04", "Alive,"]
    assert deaths(read(people("outcome,date of death", cells))) == 30


@pytest.mark.parametrize("heading", ["Outcome (2=Dead; 1=Alive)", "Décès (2=oui 1=non)"])
def test_a_heading_may_explain_its_codes(read, heading):
    assert deaths(read(people(heading, [1, 1, 1, 2]))) == 10


def test_a_positive_retest_makes_a_case(read):
    cells = ["Positive,", "Negative,Positive", "Negative,", "Negative,"]
    assert read(people("result,retest result", cells)).values.sum() == 20


def test_a_case_with_two_specimens_is_one(read):
    rows = (f"S{n},C{n // 2},Bo,2024-01-{1 + n // 2:02},F" for n in range(40))
    assert read("\n".join(["Specimen ID,Case ID,district,onset,sex", *rows])).values.sum() == 20
