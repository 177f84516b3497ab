"""Columns that a word of their heading would give the wrong role."""

import numpy as np
import pytest

import epivane
from tests.reading.builders import FEW, A, B, C, D, people, weekly
from tests.reading.views import cases, deaths, series, table, targets


def across(*headings):
    return weekly(",".join(["week", *headings]), *[A, B, C, D][: len(headings)], lead=())


@pytest.mark.parametrize("name", ["Sunshine Coast", "Lluvia de Oro", "Test Valley", "Long An"])
def test_a_place_with_a_measurement_in_its_name(read, name):
    panel = read(across("Gold Coast", name, "Cairns"))
    assert series(panel) == {"Gold Coast": [*A], name: [*B], "Cairns": [*C]}


@pytest.mark.parametrize(
    "headings",
    [("Cairns", "Wind River"), ("Cairns", "Mackay", "Wind River"), ("Ulm", "Rain", "Hof")],
)
def test_what_may_be_a_place_or_a_measurement_is_asked_about(write, headings):
    path = write(across(*headings))
    (question,) = epivane.inspect(path).open
    name = question.key.removeprefix("column:")
    assert set(series(epivane.read(path, answers={question.key: "place"}))) == set(headings)
    panel = epivane.read(path, answers={question.key: "covariate"})
    assert list(panel.covariates) == [name]
    assert name not in series(panel)


@pytest.mark.parametrize("name", ["Sunshine hours", "Rainfall (mm)", "Rain Cairns", "Tests done"])
def test_a_measurement_among_places_stays_one(read, name):
    assert series(read(across("Mackay", name, "Cairns"))) == {"Mackay": [*A], "Cairns": [*C]}


@pytest.mark.parametrize(
    "headings",
    [
        ("Cases 2024", "Cases 2023"),
        ("Cases", "Cases same week 2023"),
        ("Casos", "Casos año pasado"),
        ("Cas", "Cas an dernier"),
        ("Cases", "Cases PY"),
    ],
)
def test_an_earlier_year_beside_the_cases_is_no_target(read, headings):
    panel = read(across(*headings))
    assert (targets(panel), series(panel)) == (["cases"], {"All": [*A]})


def test_patients_in_hospital_are_no_admissions(read):
    assert targets(read(across("cases", "hospitalizedCurrently"))) == [
        "cases",
        "hospitalizedCurrently",
    ]
    admitted = "previous_day_admission_influenza_confirmed"
    panel = read(across(admitted, "total_patients_hospitalized_confirmed_influenza"))
    assert series(panel, admitted) == {"All": [*A]}


def test_every_type_of_influenza_is_a_target(read):
    names = ["A (2009 H1N1)", "A (H3)", "B", "H3N2v"]
    assert targets(read(weekly(",".join(["week", *names]), A, B, C, FEW, lead=()))) == names


@pytest.mark.parametrize(
    ("heading", "negative"),
    [("PCR Ct", "Not detected"), ("Ct", "Undetermined"), ("Parasite density", "Neg")],
)
def test_a_figure_beside_negatives_is_a_positive(write, heading, negative):
    cells = [negative if n % 4 == 0 else f"{18 + n / 2}" for n in range(40)]
    assert cases(epivane.inspect(write(people(heading, cells))).likeliest) == 30


@pytest.mark.parametrize("label", ["Control", "Ancien cas", "Seguimiento"])
def test_return_visits_are_asked_about(write, label):
    found = epivane.inspect(write(people("Visit type", [label, "New", "New", "New"])))
    assert [question.choices[0] for question in found.open] == [f"not:{label}"]
    assert cases(found.likeliest) == 30


RESULTS = ["Positive,Negative", "Negative,Positive", "Negative,Negative", "Positive,Positive"]


@pytest.mark.parametrize("side", ["IgG", "Widal", "Malaria RDT"])
def test_a_side_test_makes_no_case_unasked(write, side):
    path = write(people(f"PCR result,{side}", RESULTS))
    assert [question.key for question in epivane.inspect(path).open] == ["cases:PCR result"]
    assert cases(epivane.read(path, answers={"cases": "test:PCR result"})) == 20
    assert cases(epivane.read(path, answers={"cases": "valid"})) == 30


def test_either_of_two_diagnostic_tests_makes_a_case(read):
    assert cases(read(people("NS1,IgM", RESULTS))) == 30


def test_a_cause_of_death_may_stand_for_the_outcome(write, read):
    path = write(people("Cause of death", ["Shock", "", "N/A", "Not applicable"]))
    assert [question.key for question in epivane.inspect(path).open] == ["deaths_column"]
    assert deaths(epivane.read(path, answers={"deaths_column": "Cause of death"})) == 10
    both = people("Outcome,Cause of death", ["Died,Shock", "Died,", "Alive,", "Alive,"])
    assert deaths(read(both)) == 20


@pytest.mark.parametrize("name", ["Doses given", "River level", "Reports received", "Breteau"])
def test_other_counts_beside_places_are_no_cases(read, name):
    panel = read(across("Kisumu", "Siaya", "Busia", name))
    assert series(panel) == {"Kisumu": [*A], "Siaya": [*B], "Busia": [*C]}
    assert list(panel.covariates) == [name]


def test_an_unknown_phrase_among_names_is_asked_about(write, read):
    assert len(series(read(across("Kisumu", "Siaya", "Busia", "Kisumu east")))) == 4
    found = epivane.inspect(write(across("Kisumu", "Siaya", "Busia", "Wells chlorinated")))
    assert [question.key for question in found.open] == ["column:Wells chlorinated"]


@pytest.mark.parametrize("name", ["Death Valley", "Case-Pilote", "Marburg", "Sari"])
def test_a_place_that_is_named_like_a_count_is_asked_about(write, name):
    found = epivane.inspect(write(across("Kassel", name, "Fulda", "Amol")))
    assert [question.key for question in found.open] == ["layout"]
    assert series(found.likeliest)[name] == [*B]


def test_poblacion_is_a_place_if_it_is_no_population(read):
    assert series(read(across("Poblacion", "Mabini", "San Roque")))["Poblacion"] == [*A]
    steady = weekly("week,Poblacion,Mabini,San Roque", 9000 + np.arange(12), B, C, lead=())
    assert list(series(read(steady))) == ["Mabini", "San Roque"]


def test_man_is_a_city(read):
    places = {"Man": [4, 6], "Divo": [3, 1], "Daloa": [2, 8]}
    assert series(read(table(places))) == places


@pytest.mark.parametrize(
    "names", [["Influenza A", "Influenza B"], ["A (H1)", "A (H3)", "B Victoria", "B Yamagata"]]
)
def test_types_of_a_disease_are_no_places(read, names):
    assert sorted(targets(read(across(*names)))) == names


def test_a_disease_by_the_codes_of_places(read):
    assert set(series(read(across("Cases AR", "Cases PY", "Cases BR")))) == {"AR", "PY", "BR"}


def test_figures_beside_positives_are_asked_about(write):
    path = write(people("IgM result", ["Positive", "0.3", "0.8", "Positive"]))
    assert epivane.inspect(path).open
    assert cases(epivane.read(path, answers={"cases": "positive"})) == 20


def test_rows_that_an_answer_leaves_out_still_show_how_far_the_list_runs(write):
    text = people("Visit type", ["New"]) + "".join(
        f"\nQ{day},Bo,F,2024-02-{day:02},Follow-up" for day in range(1, 20)
    )
    panel = epivane.read(write(text), answers={"column:Visit type": "not:Follow-up"})
    assert (str(panel.last_date), cases(panel)) == ("2024-02-19", 40)


def test_such_a_place_under_a_measure(read):
    panel = read(across("Cases Cairns", "Cases Sunshine Coast", "Cases Long An", "Cases Mackay"))
    assert series(panel) == {
        "Cairns": [*A],
        "Sunshine Coast": [*B],
        "Long An": [*C],
        "Mackay": [*D],
    }
    panel = read(across("Malaria Bo", "Malaria Kono", "Malaria Tests", "Malaria Tests Bo"))
    assert list(series(panel)) == ["Bo", "Kono"]


@pytest.mark.parametrize("measure", ["", "Malaria cases "])
@pytest.mark.parametrize("name", ["Fever Hospital", "Cholera Treatment Centre"])
def test_a_facility_that_is_named_after_a_disease(read, measure, name):
    names = [name, "Bo Hospital", "Kenema Hospital", "Kono Clinic"]
    panel = read(across(*(measure + each for each in names)))
    assert series(panel) == dict(zip(names, map(list, [A, B, C, D]), strict=True))


def test_wards_are_no_sexes(write):
    wards = ["Male medical", "Female medical", "Male surgical", "Maternity"]
    assert set(series(epivane.inspect(write(across(*wards))).likeliest)) == set(wards)
    rows = {"Male": [4, 6], "Female": [3, 1], "Maternity": [2, 8], "Annex": [5, 5]}
    path = write(table(rows, header="ward,date,cases"))
    assert series(epivane.read(path, location_column="ward")) == rows


def test_an_age_band_below_a_maternity_hospital_is_no_place(read):
    places = {"Bo Hospital": [40, 46], "Maternity Hospital": [22, 19], "Kono Clinic": [9, 8]}
    assert series(read(table(places | {"Under 5": [17, 15]}))) == places


def test_one_disease_of_several_is_not_called_cases(read):
    names = ["Cough or cold", "Malaria", "Pneumonia", "Urinary tract infections"]
    assert sorted(targets(read(across(*names)))) == names


def test_a_density_of_zero_is_asked_about(write):
    cells = [str(n % 4 and 200 * n) for n in range(40)]
    found = epivane.inspect(write(people("Parasite density", cells)))
    assert (len(found.open), cases(found.likeliest)) == (1, 30)


def test_finding_no_parasites_is_no_disease(write):
    path = write(
        people("Diagnosis", ["P. falciparum", "P. vivax", "No parasites seen", "P. vivax"])
    )
    assert np.nansum(epivane.inspect(path).likeliest.values) == 30


def test_the_diagnostic_tests_can_be_chosen_together(write):
    cells = [f"{both},{igg}" for igg in ("Positive", "Negative") for both in RESULTS]
    path = write(people("NS1,IgM,IgG", cells))
    assert cases(epivane.read(path, answers={"cases": "test:NS1|IgM"})) == 30


@pytest.mark.parametrize(
    ("heading", "scale", "bound"),
    [
        ("Percentual de positivos", 1, 100),
        ("Proporción de positivos", 0.01, 1),
        ("Proporção de casos", 0.01, 1),
        ("Positividad", 1, 100),
        ("TPR", 1, 100),
    ],
)
def test_a_share_is_bounded_in_each_language(read, heading, scale, bound):
    (target,) = read(weekly(f"district,week,{heading}", (A + 0.5) * scale)).targets
    assert (target.kind, target.bound) == ("rate", bound)
