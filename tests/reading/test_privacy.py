"""No cell of a line list leaves in an output, unless it is the name of a place or a disease."""

import csv
import datetime as dt
import io
import random
import zipfile

import pytest

import epivane
from epivane.reading.inspect import inspect_source, read_source
from epivane.reading.panel.cleaning_log import cleaning_log
from epivane.spec.options.data import DataOptions
from tests.reading.views import series

MARK = "zq"
"""In every planted text, and in nothing else."""

HEADERS = [
    "case_id,patient_name,onset,report_date,district,disease,age,sex,address,status,notes",
    "no.,Nombre,Fecha de inicio,Fecha de notificación,Municipio,Evento,Edad,Sexo,Dirección,"
    "Clasificación,Observaciones",
    "id,name,date,date 2,place of residence,diagnosis,age group,gender,location,result,other",
]
DISTRICTS = ["Alpha", "Port Bravo", "Cedar"]


def planted(rng):
    first, last = rng.choice(["Ann", "José", "Li", "Amina"]), f"Zq{rng.randbytes(3).hex()}"
    last = last.translate(str.maketrans("0123456789", "ghijklmnop"))
    return {
        "name": f"{first} {last}",
        "address": f"{rng.randint(1, 99)} {last} Road, Flat {rng.randint(1, 9)}",
        "notes": rng.choice(
            [f"{last} discarded after HIV test", f"measles, says mother {last}", f"neg {last}"]
        ),
    }


def line_list(seed):
    """Some planted texts stand in the wrong column, and some rows or the header are broken."""
    rng = random.Random(seed)
    rows = []
    for number in range(rng.choice([12, 60, 200])):
        onset, own = dt.date(2024, 1, 1) + dt.timedelta(rng.randint(0, 120)), planted(rng)
        rows.append(
            [
                *(f"ZQ{7000 + number}", own["name"], onset, onset + dt.timedelta(2)),
                *(rng.choice(DISTRICTS), rng.choice(["Measles", "Dengue"])),
                *(rng.randint(0, 80), rng.choice("FM"), own["address"], "Confirmed", own["notes"]),
            ]
        )
    column, kind = seed % len(rows[0]), rng.choice(list(own))
    fault = rng.choice(["cell", "cells", "twice", "column", "left", "right", "swap", "none"])
    same = planted(rng)[kind]
    for row in rows if fault == "column" else rng.sample(rows, 1 if fault == "cell" else 3):
        if fault in ("cell", "cells", "column", "twice"):
            row[column] = same if fault == "twice" else planted(rng)[kind]
        elif fault == "left":
            row[:] = [*row[:column], *row[column + 1 :], ""]
        elif fault == "right":
            row[:] = [*row[:column], planted(rng)[kind], *row[column:-1]]
        elif fault == "swap":
            row[1], row[column] = row[column], row[1]
    header = [] if rng.random() < 0.15 else [rng.choice(HEADERS).split(",")]
    title, footer = ([[planted(rng)[kind]]] * (rng.random() < 0.3) for _ in range(2))
    text = io.StringIO()
    csv.writer(text).writerows([*title, *header, *rows, *footer])
    return text.getvalue()


def likeliest_answers(path):
    """None if the file is refused, which only its owner sees."""
    has_header = any(header in path.read_text(encoding="utf-8") for header in HEADERS)
    answers = {} if has_header else {"header": "none"}
    try:
        while (found := epivane.inspect(path, answers=answers)).open:
            answers[found.open[0].key] = found.open[0].choices[0]
    except epivane.EpivaneError:
        return None
    return answers


def test_nothing_planted_reaches_a_panel_or_its_recipe(write):
    readable = 0
    for seed in range(66):
        path = write(line_list(seed))
        if (answers := likeliest_answers(path)) is not None:
            found = epivane.inspect(path, answers=answers)
            panel, readable = found.panel, readable + 1
            groups = [list(groups) for groups in panel.breakdowns.values()]
            said = list(panel.tree), panel.targets, groups, cleaning_log(panel).rows(), found.recipe
            assert MARK not in str(said).lower(), seed
    assert readable > 50


@pytest.mark.parametrize("seed", [5, 15])
def test_nothing_planted_reaches_the_files_of_a_run(write, tmp_path, seed):
    path = write(line_list(seed))
    options = {"answers": likeliest_answers(path), "period": "week", "models": "flat"}
    epivane.forecast(path, **options).write(tmp_path / "out")
    files = [each for each in (tmp_path / "out").rglob("*") if each.is_file()]
    assert {".html", ".xlsx", ".csv", ".toml"} <= {each.suffix for each in files}
    cells = {cell for row in csv.reader(io.StringIO(line_list(seed))) for cell in row}
    secrets = {word for cell in cells for word in cell.split() if MARK in word.lower()}
    for file in files:
        contents = file.read_bytes()
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                contents = b"".join(map(archive.read, archive.namelist()))
        assert [word for word in secrets if word.encode() in contents] == [], file.name


def people(districts):
    rows = (f"P{n} Doe,2024-01-{1 + n % 28:02},{name}" for n, name in enumerate(districts))
    return "\n".join(["patient name,onset,district", *rows])


def test_a_place_with_one_case_is_kept_once_a_person_has_seen_it(read, refusal):
    anonymous = people(["Bo"] * 30 + ["Kono"]).replace("patient name", "patient id")
    assert "'Kono'" in refusal(anonymous)
    assert sum(series(read(anonymous, answers="rare:district=publish"))["Kono"]) == 1
    among_small = people(["Bo"] * 30 + ["Pujehun"] * 4 + ["Kono"]).replace(" name", " id")
    assert sum(series(read(among_small))["Kono"]) == 1
    text = people(["Bo"] * 30 + ["Port Loko"])
    assert "'Port Loko'" in refusal(text)
    assert list(series(read(text, answers="rare:district=publish"))) == ["Bo", "Port Loko"]
    assert list(series(read(text, answers="rare:district=withhold"))) == ["Bo", "Unknown"]


def test_addresses_are_never_offered_as_places(write):
    found = epivane.inspect(write(people([f"{n} High Street" for n in range(30)])))
    assert list(series(found.panel)) == ["All"]
    assert {d.key: d.choices for d in found.decisions}["location_column"] == ("none",)


def test_leave_to_publish_covers_only_the_names_that_were_shown(write):
    usual = ["Bo"] * 30 + ["Port Loko"]
    recipe = read_source(write(people(usual)), DataOptions(answers="rare:district=publish")).recipe
    assert "Loko" not in str(recipe)
    assert not inspect_source(write(people(usual)), DataOptions(), recipe).open
    (question,) = inspect_source(write(people([*usual, "Maria"])), DataOptions(), recipe).open
    assert question.question.parameters["labels"] == ["'Maria'"]


@pytest.mark.parametrize("heading", ["history", "x", "diagnosis"])
def test_a_remark_that_mentions_a_disease_is_no_target(read, heading):
    notes = ["contact of Mary Zq (dengue)", "fever - call Zq 0779912345"]
    rows = (f"2024-01-{1 + n % 28:02},F,{notes[n % 2]}" for n in range(40))
    assert "Zq" not in str(read("\n".join([f"onset,sex,{heading}", *rows])).targets)


def test_a_value_typed_for_a_private_column_is_not_repeated(read):
    panel = read(people(["Bo"] * 9), where="patient name!=Zq Perera", rename="Zq Silva=X")
    assert "Zq" not in str(cleaning_log(panel).rows())
