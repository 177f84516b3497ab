"""Habits in offices' tables, each of which once gave a wrong number without a word."""

import datetime as dt
import json

import numpy as np
import pytest

import epivane
from epivane.reading.panel.account import account
from tests.reading.views import series, table, targets

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
BO, KONO = [5, 9, 4, 7, 3, 8, 6, 2, 9, 5, 7, 4], [31, 27, 44, 29, 35, 22, 41, 30, 26, 38, 33, 28]


def wide(headings=MONTHS, title="Malaria 2023", rows=(("Bo", BO), ("Kono", KONO))):
    lines = [[title], ["District", *headings], *([name, *counts] for name, counts in rows)]
    return "".join(",".join(map(str, line)) + "\n" for line in lines)


def page(*tables):
    def rows(text):
        return (f"<tr><td>{line.replace(',', '</td><td>')}</td></tr>" for line in text.split("\n"))

    return "<html>" + "".join(f"{top}<table>{''.join(rows(text))}</table>" for top, text in tables)


def test_a_footnote_is_no_digit_and_no_other_place(read):
    text = table({"Bo": [9, "75²", 7]})
    assert series(read(text.replace("Bo", "Bo¹", 1))) == {"Bo": [9, 75, 7]}
    assert series(read(page(("", text.replace("²", "<sup>2</sup>"))))) == {"Bo": [9, 75, 7]}


def test_a_guard_against_excel_is_no_part_of_a_code(read):
    text = table({'="01001"': [9, '="4"'], '"=""02000"""': [3, 5]})
    assert series(read(text)) == {"01001": [9, 4], "02000": [3, 5]}


@pytest.mark.parametrize(
    "headings", [["Jan", "Febuary", *MONTHS[2:]], ["Jan", *(f"Jan-{m}" for m in MONTHS[1:])]]
)
def test_a_month_is_not_lost_under_an_odd_heading(refusal, headings):
    assert f"'{headings[1]}' stands among periods" in refusal(wide(headings))


def test_a_quarter_among_its_months_is_their_sum(read):
    rows = [("Bo", [5, 9, 4, 18, 7])]
    assert series(read(wide([*MONTHS[:3], "Jan-Mar", "Apr"], rows=rows))) == {"Bo": [5, 9, 4, 7]}


@pytest.mark.parametrize(("form", "last"), [("KW {}/24", "2024-03-24"), ("{:02}.2024", "2024-12")])
def test_more_spellings_of_headings(read, form, last):
    assert str(read(wide(map(form.format, range(1, 13)), "Cases")).last_date).startswith(last)


def test_one_year_does_not_say_where_a_financial_year_starts(read, refusal):
    headings = MONTHS[9:] + MONTHS[:9]
    assert "which year" in refusal(wide(headings, "Malaria FY2024"))
    assert read(wide(headings, "Malaria 2023-24")).calendar.start == dt.date(2023, 10, 1)


@pytest.mark.parametrize("form", ["20{y}-01-{m:02}", "2025-{m:02}-{y}"])
def test_months_that_a_spreadsheet_made_days_of(read, refusal, form):
    dates = [form.format(y=y, m=m) for y in (22, 23) for m in range(1, 13)]
    text = "month,cases\n" + "".join(map("{},{}\n".format, dates, BO + KONO))
    assert "months:month=yes" in refusal(text)
    panel = read(text, answers="months=yes")
    assert (series(panel), panel.last_date) == ({"All": BO + KONO}, dt.date(2023, 12, 1))


@pytest.mark.parametrize("label", ["of which Bo Town", "в т.ч. дети", "Same month last year"])
def test_a_part_of_a_place_is_not_another(read, label):
    rows = [("Bo", BO), (label, [count // 2 for count in BO]), ("Kono", KONO)]
    assert series(read(wide(rows=rows))) == {"Bo": BO, "Kono": KONO}


def test_sections_for_each_disease(read):
    rows = [("MALARIA", []), ("Bo", KONO), ("TYPHOID", []), ("Bo", BO), ("Source: HMIS", [])]
    panel = read(wide(title="Cases 2023", rows=rows))
    assert (targets(panel), panel.values.tolist()) == (["MALARIA", "TYPHOID"], [KONO, BO])


@pytest.mark.parametrize(
    ("letters", "names", "counts"),
    [("C,D", ["cases", "deaths"], [9, 2]), ("L,P,L+P", ["L+P"], [11])],
)
def test_letters_under_each_month(read, letters, names, counts):
    width = letters.count(",") + 1
    lines = [
        "District" + "".join(f",{month} 2023" + "," * (width - 1) for month in MONTHS[:3]),
        f",{letters}" * 3,
        *(place + f",{'9,2,11'[: 3 * width - 3]}" * 3 for place in ("Bo", "Kono")),
    ]
    panel = read("\n".join(lines))
    assert (targets(panel), panel.cube[0, :, 0].tolist()) == (names, counts)


def test_every_page_of_a_web_page(read):
    header, *rows = table({"Bo": BO, "Kono": KONO}).strip().split("\n")
    pages = [("", "\n".join([header, *rows[at : at + 8]])) for at in (0, 8, 16)]
    assert series(read(page(("", "Home,Help"), *pages))) == {"Bo": BO, "Kono": KONO}


def test_a_web_page_with_a_table_for_each_year(read):
    years = {2022: BO, 2023: KONO}
    tables = [(f"<h2>Dengue {y}</h2>", wide(title="", rows=[("Bo", n)])) for y, n in years.items()]
    assert series(read(page(*((top, text.strip()) for top, text in tables)))) == {"Bo": BO + KONO}


def test_json_with_a_list_for_each_place(read):
    counts = {"Bo": BO, "Kono": KONO}
    lists = {
        place: {"series": [{"date": f"2023-{m:02}", "cases": n} for m, n in enumerate(own, 1)]}
        for place, own in counts.items()
    }
    assert series(read(json.dumps({"data": lists, "links": [{"rel": "self"}]}))) == counts


def test_a_total_that_the_latest_file_lacks_is_summed(write):
    sums = list(map(sum, zip(BO, KONO, strict=True)))
    first = wide(MONTHS[:11], rows=[("Bo", BO[:11]), ("Kono", KONO[:11]), ("TOTAL", sums[:11])])
    latest = f"District,Month,Cases\nBo,2023-12,{BO[-1]}\nKono,2023-12,{KONO[-1]}"
    panel = epivane.read([write(first, "a.csv"), write(latest, "b.csv")])
    assert series(panel)["TOTAL"] == sums
    assert str(account(panel)).startswith("2 places (Bo and Kono)")


def test_months_by_roman_numerals_or_a_letter(read):
    numerals = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"]
    assert series(read(wide(numerals))) == {"Bo": BO, "Kono": KONO}
    lettered = wide(f"T{month}" for month in range(1, 13))
    assert series(read(lettered, answers="headings=month")) == {"Bo": BO, "Kono": KONO}
    regions = f"week,{','.join(numerals)}\n" + "".join(
        f"2024-W0{week},{','.join(str(week * n) for n in KONO)}\n" for week in (1, 3, 2)
    )
    assert len(read(regions, answers="layout=places", cumulative=False).locations) == 12


@pytest.mark.parametrize("label", ["Deaths", "Total deaths", "Décès", "Tested", "Total 2022"])
def test_a_row_that_counts_something_else_is_no_place(read, label):
    panel = read(wide(rows=[("Bo", BO), ("Kono", KONO), (label, [1, 0, 2] * 4)]))
    assert series(panel) == {"Bo": BO, "Kono": KONO}


def test_a_title_says_what_is_counted_before_the_name_of_the_file(tmp_path):
    (path := tmp_path / "with deaths.csv").write_text(wide(title="Measles cases 2023"))
    assert targets(epivane.read(path)) == ["cases"]


def test_a_register_may_give_each_date_once(read):
    rows = [f"{f'2024-01-{n // 4 + 1:02}' * (n % 4 == 0)},Bo,{20 + n},F" for n in range(40)]
    assert series(read("\n".join(["date,district,age,sex", *rows]))) == {"Bo": [4] * 10}


def test_a_year_may_head_its_places(read):
    rows = [("2022", []), ("Bo", BO), ("Kono", KONO), ("2023", []), ("Bo", KONO), ("Kono", BO)]
    panel = read(wide(title="Malaria", rows=rows))
    assert series(panel) == {"Bo": BO + KONO, "Kono": KONO + BO}
    assert panel.calendar.start == dt.date(2022, 1, 1)


def test_a_pivot_table_has_each_year_and_quarter_above_its_months(read):
    lines = ["Row Labels,Bo,Kono"]
    for year in (2022, 2023):
        lines.append(f"{year},{sum(BO)},{sum(KONO)}")
        for at, month in enumerate(MONTHS):
            lines += [f"Qtr{at // 3 + 1},{sum(BO[at : at + 3])},90"] * (at % 3 == 0)
            lines.append(f"{month},{BO[at]},{KONO[at]}")
    assert series(read("\n".join(lines))) == {"Bo": BO * 2, "Kono": KONO * 2}


@pytest.mark.parametrize("now", ["Cases", "This week", "En la semana", "De la semaine"])
def test_years_may_stand_under_what_is_counted(read, now):
    rows = [
        f"Bo,{at + 1},{BO[at]},{KONO[at]},{sum(BO[: at + 1])},{sum(KONO[: at + 1])}"
        for at in range(12)
    ]
    panel = read("\n".join([f"District,Week,{now},,Cumulative,", ",,2023,2024,2023,2024", *rows]))
    assert targets(panel) == ["cases"]
    assert series(panel) == {"Bo": [*BO, *[None] * 40, *KONO]}


@pytest.mark.parametrize("heading", ["W/E", "WE date", "From"])
def test_a_table_is_not_dated_by_its_submission(read, heading):
    days = [dt.date(2024, 1, 7) + dt.timedelta(weeks=week) for week in range(12)]
    rows = [f"Bo,{day},{day + dt.timedelta(10)},{n}" for day, n in zip(days, BO, strict=True)]
    text = "\n".join([f"District,{heading},Submission date,Cases", *rows])
    assert read(text).last_date == days[-1]
    with pytest.raises(epivane.NeedsDecision):
        read(text.replace("Submission date", "Date").replace("From", "W/E"))


@pytest.mark.parametrize("week", ["S{0}-24", "W{0} ({1:%d %b} - {2:%d %b %Y})"])
def test_weeks_as_offices_write_them(read, week):
    days = [dt.date(2024, 1, 1) + dt.timedelta(weeks=at) for at in range(12)]
    names = [week.format(at + 1, day, day + dt.timedelta(6)) for at, day in enumerate(days)]
    panel = read("\n".join(["Week,Cases", *map("{},{}".format, names, BO)]))
    assert (panel.last_date, panel.values[0].tolist()) == (dt.date(2024, 3, 24), BO)


@pytest.mark.parametrize("restarts", [[2], [2, 54]])
def test_totals_may_start_again_by_another_reckoning_of_the_year(read, restarts):
    counts = np.random.default_rng(0).poisson(9, 55)
    totals = np.concatenate([part.cumsum() for part in np.split(counts, restarts)])
    panel = read(table({"Bo": totals, "Kono": 2 * totals}, start="2022-12-18"))
    assert series(panel)["Bo"][1:] == counts[1:].tolist()
