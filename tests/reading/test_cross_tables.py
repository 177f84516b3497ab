"""Tables whose headings cross several things, and groups that do not simply add up."""

import numpy as np
import pytest

import epivane
from tests.reading.builders import FEW, A, B, C, D, csv, weekly
from tests.reading.views import series, targets

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def monthly(under, *columns):
    top = "District," + "".join(month + "," * len(columns) for month in MONTHS)
    below = ("," + ",".join([row] * 12) for row in under)
    cells = np.transpose(columns).ravel()
    return csv("Malaria 2024", top, *below, ["Bo", *cells], ["Kono", *2 * cells])


def grouped(heading, groups):
    rows = (
        ["Cholera", f"2024W{at + 1}", "Bo", group, values[at]]
        for at in range(12)
        for group, values in groups.items()
    )
    return csv(f"dataelement,period,orgunit,{heading},value", *rows)


def of_bo(panel):
    return {name: series(panel, name)["Bo"] for name in targets(panel)}


def listed(counts):
    return {name: list(values) for name, values in counts.items()}


@pytest.mark.parametrize(
    ("heading", "columns", "truth"),
    [
        ("M,F", (A, B), {"cases": A + B}),
        ("H,M,T", (A, B, A + B), {"cases": A + B}),
        ("Male,Female,Deaths", (A, B, FEW), {"cases": A + B, "deaths": FEW}),
        ("Children,Adults", (A, B), {"cases": A + B}),
        ("Under 5,All ages", (C, C + D), {"cases": C + D}),
        ("Male,Female,Under 5", (A, B, C), {"cases": A + B}),
        ("M_0_4,F_0_4,M_5_14,F_5_14", (A, B, C, D), {"cases": A + B + C + D}),
        ("<5,,5+,\n,,M,F,M,F", (A, B, C, D), {"cases": A + B + C + D}),
        ("Cases,,Deaths,\n,,<5,>=5,<5,>=5", (A, B, FEW, FEW), {"cases": A + B, "deaths": 2 * FEW}),
        (
            "Malaria,,,,Cholera,,,\n,,Cases,,Deaths,,Cases,,Deaths,\n,," + "<5,5+," * 4,
            (A, B, FEW, FEW, C, D, FEW, 0 * A),
            {
                "Malaria Cases": A + B,
                "Malaria Deaths": 2 * FEW,
                "Cholera Cases": C + D,
                "Cholera Deaths": FEW,
            },
        ),
        ("Cases <5,Cases 5+,Total deaths", (A, B, FEW), {"cases": A + B, "deaths": FEW}),
        ("Total cases,Deaths <5,Deaths 5+", (A, FEW, FEW), {"cases": A, "deaths": 2 * FEW}),
        ("M,F,Total cases,Total deaths", (A, B, A + B, FEW), {"cases": A + B, "deaths": FEW}),
        ("M,F,<5,5+,Deaths", (A, B, C, A + B - C, FEW), {"cases": A + B, "deaths": FEW}),
        ("<5,5+,Total consultations", (A, B, 9 * D), {"cases": A + B}),
        ("M,F,Total,Total to date", (A, B, A + B, (A + B).cumsum()), {"cases": A + B}),
        ("<1,01-Apr,May-14,15+", (A, B, C, D), {"cases": A + B + C + D}),
        ("Cases (M/F)", ([f"{a}/{b}" for a, b in zip(A, B, strict=True)],), {"cases": A + B}),
        (
            "Cases,,,Deaths,\n,,This week,,To date,This week,To date\n,,M,F,,,",
            (A, B, (A + B).cumsum(), FEW, FEW.cumsum()),
            {"Cases This week": A + B, "Deaths / This week": FEW},
        ),
        (
            "Measles,,,Cholera,,\n,,Cases,,Deaths,Cases,,Deaths\n,,<5,5+,,<5,5+,",
            (A, B, FEW, C, D, FEW),
            {
                "Measles Cases": A + B,
                "Measles / Deaths": FEW,
                "Cholera Cases": C + D,
                "Cholera / Deaths": FEW,
            },
        ),
        ("M,F,D", (A, B, FEW), {"cases": A + B, "deaths": FEW}),
        ("S,C,D", (D, C, FEW), {"Suspected": D, "Cases": C, "deaths": FEW}),
        ("M,C", (A, FEW), {"cases": A, "deaths": FEW}),
        ("Cases,Discarded", (A, A % 3), {"cases": A}),
        ("Cases,Remarks", (A, ["", "2 cases discarded", "1 doublon"] * 4), {"cases": A}),
        ("Male,Female,Unknown", (A, B, FEW), {"cases": A + B + FEW}),
        ("Cases male,Cases female,Cases unknown sex", (A, B, FEW), {"cases": A + B + FEW}),
        ("0-19,20-59,60 e +,Em branco/IGN", (A, B, C, FEW), {"cases": A + B + C + FEW}),
        ("0-28 days,29 days-4 yrs,5-9 yrs,10 yrs +", (A, B, C, D), {"cases": A + B + C + D}),
        ("Male,Female,Mosquito index", (A, B, C), {"cases": A + B}),
        ("C,D", (A, FEW), {"cases": A, "deaths": FEW}),
        ("Casos,Def.", (A, FEW), {"cases": A, "deaths": FEW}),
        ("Morbidity,Mortality", (A, FEW), {"cases": A, "deaths": FEW}),
        ("Hepatitis C,Hepatitis D", (A, FEW), {"Hepatitis C": A, "Hepatitis D": FEW}),
        ("Dengue,Chik,Deaths", (A, C, FEW), {"Dengue": A, "Chik": C, "deaths": FEW}),
        ("Cases,Mortality", (A, FEW + 0.5), {"cases": A}),
    ],
)
def test_columns_of_groups_add_up_within_what_they_count(read, heading, columns, truth):
    assert of_bo(read(weekly(f"District,Week,{heading}", *columns))) == listed(truth)


@pytest.mark.parametrize(
    ("under", "columns", "truth"),
    [
        (["<5,5+"], (A, B), {"cases": A + B}),
        (["M,F,T"], (A, B, A + B), {"cases": A + B}),
        (["Male,Female,Unknown"], (A, B, FEW), {"cases": A + B + FEW}),
        (["Week 1,Week 2,Total"], (A, B, A + B), {"cases": A + B}),
        (["No.,%"], (A, B), {"cases": A}),
        (["W1,W2,W3,W4"], (A, B, C, D), {"cases": A + B + C + D}),
        (["Cases,,Deaths,", "<5,5+,<5,5+"], (A, B, FEW, FEW), {"cases": A + B, "deaths": 2 * FEW}),
    ],
)
def test_so_do_those_under_each_month(read, under, columns, truth):
    assert of_bo(read(monthly(under, *columns))) == listed(truth)


def test_unknown_names_under_each_month_are_asked_about(write):
    path = write(monthly(["OPD,IPD"], A, B))
    (question,) = epivane.inspect(path).open
    assert of_bo(epivane.read(path, answers={question.key: "group"})) == listed({"cases": A + B})


@pytest.mark.parametrize(
    "top", ["Bo,,Kono,\n,2023,2024,2023,2024", "2023,,2024,\n,Bo,Kono,Bo,Kono"]
)
def test_places_and_years_may_head_the_columns_together(read, top):
    columns = (A, B, C, D) if top.startswith("Bo") else (A, C, B, D)
    panel = read(csv(f"Month,{top}", *zip(MONTHS, *columns, strict=True)))
    assert series(panel) == {"Bo": [*A, *B], "Kono": [*C, *D]}


@pytest.mark.parametrize("sums", ["Total cases", "Total,Deaths", "Deaths"])
def test_places_stay_places_beside_their_sums(read, sums):
    columns = [FEW if name == "Deaths" else A + B + C + D for name in sums.split(",")]
    panel = read(weekly(f"Week,Bo,Kono,SE,Falaba,{sums}", A, B, C, D, *columns, lead=()))
    assert series(panel)["Kono"] == list(B)
    assert series(panel)["SE"] == list(C)
    assert "Deaths" not in sums or series(panel, "deaths")["Total"] == list(FEW)


def test_two_parts_of_a_total_may_be_no_places(write):
    path = write(weekly("Week,Pf,Pv,Total cases", A, B, A + B, lead=()))
    assert epivane.inspect(path).open[0].key == "layout"


@pytest.mark.parametrize(
    ("groups", "truth"),
    [
        ({"Cases": A, "Deaths": FEW}, {"Cholera": A, "Cholera Deaths": FEW}),
        ({"C": A, "D": FEW}, {"Cholera": A, "Cholera Deaths": FEW}),
        (
            {"<5, Cas": A, "5+, Cas": B, "<5, Décès": FEW, "5+, Décès": FEW},
            {"Cholera": A + B, "Cholera Décès": 2 * FEW},
        ),
        ({"Tested": D, "Positive": C}, {"Cholera": C}),
        ({"Suspected": D, "Confirmed": C}, {"Cholera": C, "Cholera Suspected": D}),
        ({"Alive": A, "Dead": FEW}, {"Cholera": A + FEW}),
        ({"OPD cases": A, "IPD cases": B}, {"Cholera": A + B}),
    ],
)
def test_what_a_combination_counts_is_never_summed(read, groups, truth):
    assert of_bo(read(grouped("categoryoptioncombo", groups))) == listed(truth)


@pytest.mark.parametrize(
    ("groups", "choice", "truth"),
    [
        ({"<5": A, "5+": B, "Pregnant women": FEW}, "once", A + B),
        ({"<5": A, "5+": B, "Pregnant women": FEW}, "all", A + B + FEW),
        ({"0-4": A, "5+": B, "Infants": FEW, "Unknown": FEW}, "once", A + B + FEW),
        ({"0-4": A, "60+": FEW, "Geral": A + D + B}, "yes", A + D + B),
    ],
)
def test_a_group_that_may_overlap_the_others_is_asked_about(write, groups, choice, truth):
    path = write(grouped("age group", groups))
    (question,) = epivane.inspect(path).open
    assert series(epivane.read(path, answers={question.key: choice}))["Bo"] == list(truth)


def test_an_unknown_age_is_one_more_group(read):
    text = grouped("age group", {"<5": A, "5+": B, "Not stated": FEW})
    assert series(read(text))["Bo"] == list(A + B + FEW)


def by_month(*rows):
    return csv("Malaria 2024", ["District", *MONTHS], *([name, *cells] for name, cells in rows))


@pytest.mark.parametrize(
    "below",
    [
        [("Male", C), ("Female", A + B - C)],
        [("Under 5", C)],
        [("Change", np.diff(A + B, prepend=70))],
        [("Zona de alerta", D)],
    ],
)
def test_rows_below_the_total_are_no_places(read, below):
    panel = read(by_month(("Bo", A), ("Kono", B), ("Total", A + B), *below))
    assert series(panel) == listed({"Bo": A, "Kono": B, "Total": A + B})


def test_male_alone_is_a_place(read):
    assert set(series(read(by_month(("Male", A), ("Addu", B))))) == {"Male", "Addu"}


@pytest.mark.parametrize(
    "rows",
    [
        [("Bo", A + B), ("Cholera", A), ("Measles", B), ("Kono", C), ("Cholera", C)],
        [("Cholera", A + C), ("Bo", A), ("Kono", C), ("Measles", B), ("Bo", B)],
    ],
)
def test_a_pivot_table_nests_diseases_and_places_in_one_column(read, rows):
    panel = read(by_month(*rows, ("Grand Total", A + B + C)))
    assert series(panel, "Cholera") == listed({"Bo": A, "Kono": C})
    assert series(panel, "Measles")["Bo"] == list(B)


def test_cases_and_deaths_may_each_head_their_places(read):
    rows = [("CASES", []), ("Bo", A), ("Kono", B), ("DEATHS", []), ("Bo", FEW), ("Kono", FEW)]
    assert of_bo(read(by_month(*rows))) == listed({"cases": A, "deaths": FEW})


def test_a_label_typed_in_the_middle_holds_for_its_block(read):
    top = ["District", *[""] * 5, 2023, *[""] * 11, 2024, *[""] * 6]
    assert series(read(csv(top, ["", *MONTHS * 2], ["Bo", *A, *B]))) == {"Bo": [*A, *B]}
    rows = (
        [name * (at == 5), f"2024-W{at + 1:02}", values[at]]
        for name, values in (("Bo", A), ("Kono", B))
        for at in range(12)
    )
    assert series(read(csv("District,Week,Cases", *rows))) == listed({"Bo": A, "Kono": B})


def test_a_subtotal_with_no_region_is_no_unknown_place(read):
    places = [("South", "Bo", A), ("South", "Bonthe", B), ("", "Sub-total", A + B)]
    places += [("East", "Kono", C), ("East", "Kenema", D), ("", "Sub-total", C + D)]
    rows = ([*names, f"2024-W{at + 1:02}", own[at]] for at in range(12) for *names, own in places)
    panel = read(csv("Region,District,Week,Cases", *rows))
    assert series(panel) == listed({"Bo": A, "Bonthe": B, "Kono": C, "Kenema": D})


def test_months_may_be_initials(read):
    text = csv("Malaria 2024", ["District", *"JFMAMJJASOND"], ["Bo", *A])
    assert series(read(text)) == {"Bo": list(A)}


def test_a_forms_edition_is_not_the_year_of_its_data(write):
    path = write(by_month(("Bo", A)).replace("Malaria 2024", "Form 105 (revised 2019)"))
    assert epivane.inspect(path).open[0].key == "year"


def test_each_element_has_its_own_combinations(read):
    text = grouped("categoryoptioncombo", {"Cases": A, "Deaths": FEW})
    more = grouped("categoryoptioncombo", {"Alive": B, "Dead": FEW}).replace("Cholera", "Measles")
    truth = {"Cholera": A, "Cholera Deaths": FEW, "Measles": B + FEW}
    assert of_bo(read(text + more.partition("\n")[2])) == listed(truth)


def test_a_places_code_is_no_word_for_deaths(read):
    panel = read(weekly("Week,DC,MD,VA,WV,Total cases", FEW, B, C, D, FEW + B + C + D, lead=()))
    assert series(panel)["DC"] == list(FEW)


def test_a_heading_may_take_four_rows(read):
    top = "District," + "".join(f"{year}" + "," * 48 for year in (2023, 2024))
    below = ["," + "".join(month + "," * 4 for month in MONTHS * 2)]
    below += ["," + "Cases,,Deaths,," * 24, "," + "<5,5+," * 48]
    cells = np.hstack([(A, B, FEW, FEW), (C, D, FEW, 0 * A)]).T.ravel()
    truth = {"cases": [*A + B, *C + D], "deaths": [*2 * FEW, *FEW]}
    assert of_bo(read(csv(top, *below, ["Bo", *cells], ["Kono", *2 * cells]))) == truth


def test_deaths_may_follow_under_a_title_of_their_own(read):
    rows = [("Bo", A), ("Kono", B), ("Deaths 2024", []), ("Bo", FEW), ("Kono", FEW)]
    assert of_bo(read(by_month(*rows))) == listed({"cases": A, "deaths": FEW})


def test_a_channel_beside_the_places_is_none_of_them(read):
    heading, total = "Week,Bo,Kono,Falaba,Total,Cumulative,Alert line", A + B + C
    panel = read(weekly(heading, A, B, C, total, total.cumsum(), D, lead=()))
    assert series(panel) == listed({"Bo": A, "Kono": B, "Falaba": C, "Total": total})


def test_all_patients_are_not_the_total_of_the_ill(read):
    heading = "REGION,WEEK,AGE 0-4,AGE 5-24,AGE 65,ILITOTAL,NUM. OF PROVIDERS,TOTAL PATIENTS"
    assert of_bo(read(weekly(heading, A, B, C, A + B + C, D, 99 * D))) == listed(
        {"ILITOTAL": A + B + C}
    )


def test_january_of_a_season_may_be_of_either_year(write):
    path = write(csv("Influenza 2023/24", ["District", *MONTHS[:4]], ["Bo", *A[:4]]))
    assert epivane.inspect(path).open[0].key == "year"
