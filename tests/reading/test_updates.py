"""Tables that are kept up: forms for a whole year, versions, and corrections sent later."""

import datetime as dt

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal

import epivane
from tests.panels import make_panel
from tests.reading.views import series, table

BUSY = np.random.default_rng(0).poisson([[30], [50]], (2, 52))


def form(weeks, reported):
    values = np.where(np.arange(52) < reported, BUSY, 0)[:, :weeks]
    return make_panel(values, start=dt.date(2024, 1, 1)).to_frame()


def test_a_years_form_ends_at_its_last_report():
    assert_array_equal(epivane.read(form(52, 44)).values, BUSY[:, :44])
    assert epivane.read(form(52, 44), answers={"last_zeros": "zero"}).n_periods == 52


def test_months_of_zeros_within_a_year_are_asked_about():
    assert [each.key for each in epivane.inspect(form(40, 30)).open] == ["last_zeros"]


def test_zeros_stand_over_a_holiday_and_after_an_outbreak_that_died_down():
    assert epivane.read(form(52, 50)).n_periods == 52
    wave = make_panel([40, 90, 60, 25, 8, 2, *[0] * 46], start=dt.date(2024, 1, 1))
    assert epivane.read(wave.to_frame()).n_periods == 52


def test_versions_that_leave_their_zeros_out_are_read_like_those_that_have_them():
    rng = np.random.default_rng(0)
    final = np.vstack([rng.poisson(0.8, (3, 60)), rng.integers(2, 6, 60)])
    first = np.vstack([rng.binomial(final[:3], 0.5), final[3]])
    versions = []
    for count in range(50, 61):
        panel = make_panel(np.hstack([final[:, : count - 1], first[:, count - 1 : count]]))
        versions.append(panel.to_frame().with_columns(as_of=panel.calendar.date(count)))
    whole = pl.concat(versions)
    full, sparse = (epivane.read(each) for each in (whole, whole.filter(pl.col("value") > 0)))
    for origin in (52, 59):
        assert_array_equal(sparse.until(origin).values, full.until(origin).values)
    assert_array_equal(epivane.nowcast(sparse).grid, epivane.nowcast(full).grid)


@pytest.mark.parametrize(("choice", "third"), [("short", 4), ("long", 140)])
def test_a_short_file_after_a_long_one_may_correct_it(tmp_path, choice, third):
    files = [tmp_path / "export.csv", tmp_path / "late.csv"]
    files[0].write_text(table({"Bo": [5, 9, 140, 7, 3], "Kono": [31, 27, 44, 29, 35]}))
    files[1].write_text(table({"Bo": [None, None, 4]}))
    assert [each.key for each in epivane.inspect(files).open] == ["corrections"]
    found = series(epivane.read(files, answers={"corrections": choice}))
    assert found == {"Bo": [5, 9, third, 7, 3], "Kono": [31, 27, 44, 29, 35]}
    assert series(epivane.read(files[::-1]))["Bo"][2] == 140


@pytest.mark.parametrize("heading", ["Fecha de corte", "Date d'extraction"])
def test_a_date_of_extraction_that_tells_rows_apart_may_be_their_version(heading):
    panels = [make_panel(BUSY[:, :count] + count) for count in (20, 21, 22)]
    frame = pl.concat(p.to_frame().with_columns(pl.lit(p.last_date).alias(heading)) for p in panels)
    (question,) = epivane.inspect(frame).open
    assert (question.key, question.choices[0]) == (f"column:{heading}", "version")
    panel = epivane.read(frame, answers={question.key: "version"})
    assert_array_equal(panel.until(19).values, panels[0].values)


PUBLIC, PRIVATE = np.random.default_rng(1).poisson([[[60], [90]], [[20], [15]]], (2, 2, 30))


@pytest.fixture
def send(tmp_path):
    """Writes some weeks of a table, each time in a new folder, and gives all the files so far."""
    files = []

    def sent(name, values, first, last, places="AB"):
        rows = make_panel(values).to_frame().drop("target")
        rows = rows.filter((pl.col("date").rank("dense") - 1).is_between(first, last, "left"))
        (folder := tmp_path / str(len(files))).mkdir()
        names = dict(zip("AB", places, strict=True))
        rows.with_columns(pl.col("location").replace(names)).write_csv(folder / name)
        files.append(folder / name)
        return files

    return sent


@pytest.mark.parametrize("first", [0, 20, 28])
@pytest.mark.parametrize("relation", ["sum", "diseases"])
def test_each_source_replaces_its_own_files_and_no_others(send, first, relation):
    send("public_2018.csv", PUBLIC, 0, 28)
    send("private.csv", PRIVATE, 0, 28)
    send("private (1).csv", PRIVATE, first, 29)
    send("public week 29.csv", PUBLIC, first, 29)
    send("public.csv", PUBLIC, 29, 30)
    panel = epivane.read(send("private.csv", PRIVATE, 29, 30), answers={"overlap": relation})
    if relation == "sum":
        assert_array_equal(panel.values, PUBLIC + PRIVATE)
    else:
        assert [target.name for target in panel.targets] == ["private", "public"]
        assert_array_equal(panel.cube, np.stack([PRIVATE, PUBLIC], 1))


def test_a_later_export_replaces_a_correction_too(send):
    send("export.csv", PUBLIC, 0, 28)
    send("fix.csv", PUBLIC + 5, 25, 26)
    panel = epivane.read(send("latest.csv", PUBLIC, 22, 30), answers={"corrections": "short"})
    assert_array_equal(panel.values, PUBLIC)


def test_a_place_that_is_renamed_in_the_latest_weeks_is_not_counted_twice(send):
    send("export.csv", PUBLIC, 0, 29)
    assert np.nansum(epivane.read(send("latest.csv", PUBLIC, 22, 30, "AZ")).values) == PUBLIC.sum()


def test_a_value_that_a_later_dhis2_export_lacks_has_been_deleted(tmp_path):
    def export(name, months, without=None):
        rows = [
            f"Dysentery,2024-{month:02}-01,{place},{40 if (place, month) == ('Bo', 8) else month}"
            for place in ("Bo", "Kono")
            for month in months
            if (place, month) != without
        ]
        (tmp_path / name).write_text("\n".join(["dataelement,period,orgunit,value", *rows]))
        return tmp_path / name

    files = [export("old.csv", range(1, 10)), export("new.csv", range(5, 11), ("Bo", 8))]
    assert series(epivane.read(files))["Bo"] == [1, 2, 3, 4, 5, 6, 7, 0, 9, 10]


def test_a_total_that_sums_empty_cells_is_no_report():
    places = {"Bo": [*PUBLIC[0], None, None], "Kono": [*PUBLIC[1], None, None]}
    text = table(places | {"Total": [*PUBLIC.sum(0), 0, 0]})
    assert epivane.read(pl.read_csv(text.encode())).n_periods == 30


def test_a_file_that_is_dated_by_its_name_may_follow_others_and_be_sent_again(tmp_path):
    texts = {
        "history.csv": table({"Bo": [5, 9, 4], "Kono": [31, 27, 44]}),
        "cases_2024-W04.csv": "location,cases\nBo,7\nKono,29\n",
        "cases_2024-W04 (1).csv": "location,cases\nBo,8\nKono,29\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    panel = epivane.read([tmp_path / name for name in texts])
    assert series(panel) == {"Bo": [5, 9, 4, 8], "Kono": [31, 27, 44, 29]}


def register(hospital, days):
    rows = [
        (f"{hospital}{day}-{n}", "Bo", 7 * day % 80 + n, dt.date(2024, 1, 1) + dt.timedelta(day))
        for day in range(days)
        for n in range(1 + day % 3 if hospital == "A" else 1)
    ]
    frame = pl.DataFrame(rows, ["case id", "district", "age", "onset"], orient="row")
    return frame.with_columns(pl.col("age") + ord(hospital), classification=pl.lit("Confirmed"))


def saved(folder, *frames):
    for number, frame in enumerate(frames):
        frame.write_csv(folder / f"{number}.csv")
    return sorted(folder.glob("*.csv"))


def test_one_hospitals_next_list_replaces_its_own_alone(tmp_path):
    lists = [register("A", 60), register("B", 60), register("A", 67)]
    assert epivane.read(saved(tmp_path, *lists)).values.sum() == len(lists[1]) + len(lists[2])


def test_a_file_of_discarded_records_strikes_them_off(tmp_path):
    whole = register("A", 60)
    discarded = whole[20:26].with_columns(classification=pl.lit("Discarded"))
    assert epivane.read(saved(tmp_path, whole, discarded)).values.sum() == len(whole) - 6
    with pytest.raises(epivane.EpivaneError, match="every row is ruled out"):
        epivane.read(saved(tmp_path, discarded, discarded))


def test_a_correction_of_one_place_reaches_the_total_row(tmp_path):
    files = [tmp_path / "export.csv", tmp_path / "correction.csv"]
    files[0].write_text(table({"Bo": PUBLIC[0], "Kono": PUBLIC[1], "Total": PUBLIC.sum(0)}))
    files[1].write_text(table({"Bo": [*[None] * 29, PUBLIC[0, -1] + 40]}))
    assert series(epivane.read(files))["Total"][-1] == PUBLIC[:, -1].sum() + 40


def test_the_form_with_the_latest_reports_replaces_the_others(tmp_path):
    for name, weeks in (("August", 35), ("July", 30), ("June", 26)):
        form(52, weeks).write_csv(tmp_path / f"{name}.csv")
    assert_array_equal(epivane.read(str(tmp_path / "*.csv")).values, BUSY[:, :35])


@pytest.mark.parametrize(
    ("later", "earlier"),
    [("w9 corrected", "w9"), ("2023_final", "2023_provisional"), ("report (1)", "report")],
)
def test_a_name_can_say_which_of_two_files_is_the_later(tmp_path, later, earlier):
    for name, last in ((later, 8), (earlier, 7)):
        (tmp_path / f"{name}.csv").write_text(table({"Bo": [5, 9, 4, last]}))
    assert series(epivane.read(str(tmp_path / "*.csv"))) == {"Bo": [5, 9, 4, 8]}


def test_short_rolling_exports_whose_latest_weeks_grow_are_one_source(send):
    for last in range(4, 31):
        shares = np.append(np.ones(last - 2), [0.9, *[0.7] * (31 - last)])
        files = send(f"week {last}.csv", np.round(PUBLIC * shares), last - 4, last)
    assert_array_equal(epivane.read(files).values[:, :28], PUBLIC[:, :28])


@pytest.mark.parametrize(
    "correction",
    [pl.col("age") + 1, pl.col("onset") - dt.timedelta(2), pl.lit("Kono").alias("district")],
)
def test_a_case_that_is_sent_again_with_a_correction_counts_once(tmp_path, correction):
    whole = register("A", 67)
    update = pl.concat([whole[90:105].with_columns(correction), whole[120:]])
    panel = epivane.read(saved(tmp_path, whole[:120], update))
    assert panel.values.sum() == len(whole)


def test_lists_that_share_some_ids_count_each_once(tmp_path):
    whole = register("A", 67).with_row_index()
    lists = (whole.filter(pl.col("index") % 5 != left).drop("index") for left in (0, 1))
    assert epivane.read(saved(tmp_path, *lists)).values.sum() == len(whole)


def test_two_hospitals_may_give_the_same_ids_to_other_people(tmp_path):
    ids = pl.format("C{}", pl.int_range(pl.len())).alias("case id")
    lists = [register(hospital, 60).with_columns(ids) for hospital in "AB"]
    assert epivane.read(saved(tmp_path, *lists)).values.sum() == sum(map(len, lists))


def test_a_hospital_whose_list_stops_early_is_pointed_out(tmp_path):
    panel = epivane.read(saved(tmp_path, register("A", 90), register("B", 60)))
    assert any(note.warning and "1.csv ends at" in note.message for note in panel.notes)


def test_a_few_records_sent_after_a_list_correct_it(tmp_path):
    whole = register("A", 67).with_row_index()
    moved = whole.filter(pl.col("index") % 20 == 3).with_columns(district=pl.lit("Kono"))
    panel = epivane.read(saved(tmp_path, whole.drop("index"), moved.drop("index")))
    assert panel.values.sum(1).tolist() == [len(whole) - len(moved), len(moved)]


@pytest.mark.parametrize("sizes", [(110, 100, 120), (40, 130), (3, 4, 2)])
def test_bare_lists_that_number_their_rows_alike_lose_no_case(tmp_path, sizes):
    rng = np.random.default_rng(0)

    def hospital(size):
        onsets = np.datetime64("2024-05-01") + np.sort(rng.integers(6, size=size))
        cases = {"No": np.arange(size) + 1, "onset": onsets, "sex": rng.choice(["F", "M"], size)}
        return pl.DataFrame(cases).with_columns(district=pl.lit("Bo"))

    panel = epivane.read(saved(tmp_path, *map(hospital, sizes)), answers={"overlap": "sum"})
    assert panel.values.sum() == sum(sizes)


def test_downloads_by_a_report_date_that_they_lack_are_joined_by_id(tmp_path):
    whole = register("A", 90).with_row_index()
    later = whole.filter((pl.col("index") >= 66) | (pl.col("index") == 60))
    lists = whole[:150].drop("index"), later.drop("index")
    assert epivane.read(saved(tmp_path, *lists)).values.sum() == len(whole)
