"""One text at a time: the period that it names, in any language and calendar."""

import datetime as dt

import pytest
from babel.dates import format_date

from epivane.reading.periods.eras import date_in
from epivane.reading.periods.spellings import part_number, stamp
from epivane.reading.periods.stamps import span_of
from epivane.reading.words.time_words import TABLE, in_one_language

SPELLINGS = {
    "2024-03-05 2024-03-05": [
        *(
            "05MAR2024",
            "วันอังคารที่ 5 มีนาคม ค.ศ. 2024",
            "2024年3月5日火曜日",
            "martes, 5 de marzo de 2024",
            "terça-feira, 5 de março de 2024",
            "05MAR2024:00:00:00",
            "5 de marzo de 2024",
            "5. März 2024",
            "05032024",
        ),
        *("2024年3月5日", "2024년 3월 5일", "2024. 3. 5.", "令和6年3月5日", "R6.3.5", "113/03/05"),
        *("民國113年3月5日", "1130305", "5 มี.ค. 2567", "๐๕/๐๓/๒๕๖๗", "٢٠٢٤/٠٣/٠٥", "1402/12/15"),
        *("5 марта 2024 г.", "ngày 5 tháng 3 năm 2024", "5 tháng 3, 2024", "2024. március 5."),
        *(
            "45356",
            "1709596800000",
            "2024/03/05 00:00:00+00",
            "Week ending 5 Mar 2024",
            "'2024-03-05",
        ),
        *(
            "Tue, 05 Mar 2024 10:00:00 GMT",
            "05/03/2024 3:05 p. m.",
            "2024年3月5日(火)",
            "5 thg 3 2024",
        ),
    ],
    "2024-01-29 2024-02-04": [
        *(
            "2024W5",
            "2024. 01. 29. - 2024. 02. 04.",
            "EW202405",
            "2024-W05",
            "2024年第5周",
            "2024年05週",
            "2024년 5주차",
            "Tuần 5/2024",
            "W05-24",
        ),
        *("Minggu ke-5 2024", "Semana epidemiológica 5 de 2024", "KW 5/2024", "2024 Epi week 5"),
        *(
            "29 Jan - 4 Feb 2024",
            "Jan 29, 2024 to Feb 4, 2024",
            "29/01 - 04/02/2024",
            "5th week 2024",
        ),
        *(
            "2024/01/29~2024/02/04",
            "2024年1月29日～2月4日",
            "2024-W05 (29/01 - 04/02)",
            "2024-KW05",
        ),
        "Week 5 2024-01-29 - 2024-02-04",
    ],
    "2024-03-04 2024-03-10": ["4-10 Mar 2024", "March 4–10, 2024", "du 4 au 10 mars 2024"],
    "2024-12-30 2025-01-05": ["30 Dec - 5 Jan 2025", "2025W1"],
    "2024-03-01 2024-03-31": [
        *(
            "2024M3",
            "2024年3月",
            "2024년 3월",
            "Tháng 3/2024",
            "Maret 2024",
            "มีนาคม 2567",
            "Mar-24",
        ),
        *("Март 2024", "مارس 2024", "آذار ٢٠٢٤", "2024 Machi", "113年3月", "mar/2024", "2024.03"),
    ],
    "2024-01-03 2024-01-09": ["2024WedW1"],
    "2024-01-04 2024-01-10": ["2024ThuW1"],
    "2023-12-29 2024-01-04": ["2024FriW1"],
    "2023-12-30 2024-01-05": ["2024SatW1"],
    "2023-12-31 2024-01-06": ["2024SunW1"],
}


@pytest.mark.parametrize("days", SPELLINGS)
def test_spellings(days):
    spans = {text: stamp(text) and span_of(stamp(text), "dmy", "iso") for text in SPELLINGS[days]}
    expected = tuple(map(dt.date.fromisoformat, days.split()))
    assert {text: span for text, span in spans.items() if span != expected} == {}


def test_names_and_codes_are_no_periods():
    texts = ["Ward 12", "District 2024", "5-14", "15+", "1.5", "B.1.617", "A90", "Region 10", "12"]
    texts += ["2024-02-32", "555-0100", "TH-10", "Quận 12", "H5N1", "Zone 3 2024", "1,234"]
    assert [text for text in texts if stamp(text)] == []


@pytest.mark.parametrize(
    ("part", "texts"),
    [
        (
            "week",
            [
                "3",
                "SE 03",
                "Week 3 (15-21 Jan)",
                "3rd week",
                "03週",
                "第3周",
                "3주",
                "Неделя 3",
                "3. hét",
                "EW3",
                "๓",
            ],
        ),
        ("month", ["3月", "三月", "3월", "Tháng 3", "03 Mar", "März", "มี.ค.", "Mart", "मार्च"]),
    ],
)
def test_parts(part, texts):
    assert [text for text in texts if part_number(text, part) != 3] == []


@pytest.mark.parametrize(
    "locale",
    [
        "am",
        "bn",
        "cs",
        "el",
        "fa",
        "fi",
        "he",
        "hi",
        "hr",
        "ka",
        "km",
        "lo",
        "pl",
        "rw",
        "so",
        "ta",
        "tr",
        "uk",
    ],
)
@pytest.mark.parametrize("pattern", ["LLLL", "MMMM", "LLL"])
def test_months_in_any_language(locale, pattern):
    names = [format_date(dt.date(2024, month, 1), pattern, locale) for month in range(1, 13)]
    assert [part_number(name, "month") for name in in_one_language(names)[0]] == [*range(1, 13)]


def test_the_table_of_words_keeps_its_credit():
    assert "Unicode License" in TABLE.read_text(encoding="utf-8").partition("\n")[0]


@pytest.mark.parametrize(
    ("era", "written", "day"),
    [
        # From the packages nepali-datetime, jdatetime and ethiopian-date.
        ("nepali", (2081, 1, 1), "2024-04-13"),
        ("nepali", (2080, 2, 32), "2023-06-15"),
        ("nepali", (2076, 10, 10), "2020-01-24"),
        ("persian", (1403, 1, 1), "2024-03-20"),
        ("persian", (1403, 12, 30), "2025-03-20"),
        ("ethiopian", (2016, 1, 1), "2023-09-12"),
        ("ethiopian", (2015, 13, 6), "2023-09-11"),
        ("buddhist", (2567, 2, 29), "2024-02-29"),
        ("buddhist", (69, 1, 1), "2026-01-01"),
    ],
)
def test_other_calendars(era, written, day):
    assert str(date_in(era, *written)) == day
