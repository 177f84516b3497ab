"""Questions, answers, and what a Recipe keeps of them."""

import io

import numpy as np
import pytest

import epivane
from epivane.cli.app import main
from epivane.reading.inspect import inspect_source, read_source
from epivane.spec.options.data import DataOptions
from tests.reading.views import endings, said, series, table

GROWING = table({"A": [round(20 * 1.3**week) for week in range(16)]})
WAVERING = table({"A": [5, 9, 4, 8, 3, 9, 2, 7, 1, 8, 4, 9, 3, 7, 2, 6]})
CLIMBING = table({"A": 500 + np.cumsum([3, 1, 4, 1, 5, 2] * 8)})


def repeated(write, text, recipe):
    return inspect_source(write(text, "next week.csv"), DataOptions(), recipe)


def test_a_plain_table_asks_nothing_and_shows_what_it_decided(write):
    found = epivane.inspect(write(WAVERING))
    decided = {decision.key: decision.value for decision in found.decisions}
    assert not found.open
    assert decided.items() >= {"value_column": "cases", "cumulative:cases": "no"}.items()


def test_each_choice_says_what_it_would_give(write):
    (question,) = epivane.inspect(write(GROWING)).open
    assert (question.value, question.choices) == (None, ("no", "yes"))
    assert "4,369 in all" in str(question.outcomes["no"])
    assert "1,004 in all" in str(question.outcomes["yes"])
    with pytest.raises(epivane.NeedsDecision) as error:
        epivane.read(write(GROWING))
    assert error.value.decisions == (question,)


@pytest.mark.parametrize(
    "answers", [{"cumulative:cases": True}, "cumulative:Cases=YES", "cumulative=yes"]
)
def test_an_answer_overrides_a_sure_decision(read, answers):
    assert series(read(WAVERING, answers=answers))["A"][:3] == [None, 4, -5]


def test_a_mistyped_answer_is_refused(refusal):
    assert "Did you mean 'cumulative:cases'" in refusal(WAVERING, answers="cumulativ:cases=no")
    assert "Choose from: no, yes" in refusal(WAVERING, answers="cumulative:cases=perhaps")


def test_an_answer_that_another_has_made_idle_is_no_error(write):
    path = write("date,alue,tapaukset,kuolemat\n2024-01-01,A,5,1\n2024-01-08,A,3,0\n")
    assert (
        epivane.read(path, answers={"layout": "long", "value_column": "tapaukset"}).values.sum()
        == 8
    )


def test_choices_that_give_the_same_are_not_asked_about(write):
    rows = (f"{n},2024-01-{1 + n % 9:02},{'AB'[n % 2]},{'AB'[n % 2]}" for n in range(30))
    found = epivane.inspect(
        write("\n".join(["case id,onset,state of residence,reporting state", *rows]))
    )
    assert {d.key: d.status for d in found.decisions}["location_column"] == "assumed"


def test_a_stored_decision_holds_where_the_next_file_is_silent(write):
    recipe = read_source(write(CLIMBING), DataOptions()).recipe
    assert series(repeated(write, table({"A": [700, 704]}), recipe).panel) == {"A": [None, 4]}
    recipe = read_source(write(GROWING), DataOptions(answers="cumulative:cases=no")).recipe
    again = repeated(write, GROWING, recipe)
    assert (again.open, again.recipe) == ((), recipe)


def test_a_stored_decision_that_the_next_file_contradicts_is_asked_again(write):
    recipe = read_source(write(CLIMBING), DataOptions()).recipe
    (question,) = repeated(write, WAVERING, recipe).open
    assert (question.key, question.evidence[0].code) == (
        "cumulative:cases",
        "decision.contradicted",
    )


def test_an_override_is_not_asked_again_on_the_same_evidence(write):
    recipe = read_source(write(CLIMBING), DataOptions(answers="cumulative:cases=no")).recipe
    assert series(repeated(write, CLIMBING, recipe).panel)["A"][0] == 503


def test_a_recipe_keeps_a_chosen_label_without_naming_it(write):
    text = "area,date,source,cases\nA,2024-01-01,lab,4\nA,2024-01-01,GP,9\nA,2024-01-02,lab,1\n"
    recipe = read_source(write(text), DataOptions(answers="column:source=only:lab")).recipe
    assert "lab" not in str(recipe)
    assert series(repeated(write, text, recipe).panel) == {"A": [4, 1]}
    assert repeated(write, text.replace("lab", "school"), recipe).open[0].key == "column:source"


def test_headings_in_an_unknown_language_are_asked_about(write):
    text = table({"Espoo": [5, 2, 7], "Oulu": [1, 4, 0]}, header="Alue,Pvm,Tapaukset")
    (answers, panel), *_ = endings(write(text))
    assert (answers, series(panel)) == (
        {"column:Alue": "place"},
        {"Espoo": [5, 2, 7], "Oulu": [1, 4, 0]},
    )


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ({"layout": "diseases"}, {"All": [5, 3]}),
        ({"column:South": "ignore", "column:West": "ignore"}, {"All": [5, 3]}),
        ({"layout": "groups"}, {"All": [12, 5]}),
        ({"level": "total"}, {"All": [12, 5]}),
        ({"level": "total", "total:North": "yes"}, {"All": [5, 3]}),
    ],
)
def test_the_shape_of_a_table_can_be_overridden(read, answers, expected):
    text = "date,North,South,West\n2024-01-01,5,1,6\n2024-01-08,3,2,0\n"
    assert series(read(text, answers=answers)) == expected


def test_a_parent_can_be_given(read):
    panel = read(table({"A": [5, 3], "B": [2, 0]}), answers=["parent:A=North", "parent:B=A"])
    assert [place.id for place in panel.tree.ancestors("B")] == ["A", "North"]


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_at_a_terminal_the_question_is_asked_until_it_is_answered(write, monkeypatch, capfd):
    monkeypatch.setattr("sys.stdin", Terminal("\n7\n2\n"))
    monkeypatch.setattr("sys.stderr", shown := Terminal())
    main(["tidy", str(write(GROWING))])
    assert shown.getvalue().count("Choose 1 to 2") == 3
    assert "--answer cumulative:cases=yes" in shown.getvalue()
    assert capfd.readouterr().out.splitlines()[2] == "A,cases,2024-01-08,6"


def test_elsewhere_the_choices_are_listed_and_nothing_waits(write, monkeypatch, capfd):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    with pytest.raises(SystemExit):
        main(["tidy", str(write(GROWING))])
    assert "--answer cumulative:cases=no" in capfd.readouterr().err


def test_dropping_copies_does_not_settle_rows_that_differ(write):
    recipe = read_source(write(WAVERING + "A,2024-01-08,9\n"), DataOptions()).recipe
    assert repeated(write, WAVERING + "A,2024-01-08,4\n", recipe).open[0].key == "duplicates"


def statuses(*labels):
    rows = (f"P{n},2024-01-{1 + n % 28:02},F,{labels[n % len(labels)]}" for n in range(60))
    return "\n".join(["patient id,onset,sex,classification", *rows])


@pytest.mark.parametrize(
    ("key", "answer", "known", "new", "then"),
    [
        ("column:classification", "status", ("Confirmed", "Grade A"), "Withdrawn", "not:Withdrawn"),
        ("column:classification", "not:Old", ("Confirmed", "Old"), "Gone", "not:Old|Gone"),
        ("cases:classification", "not:5", ("1", "5"), "8", "only:1"),
    ],
)
def test_an_answer_on_statuses_covers_no_new_label(write, key, answer, known, new, then):
    recipe = read_source(write(statuses(*known)), DataOptions(answers={key: answer})).recipe
    assert not inspect_source(write(statuses(*known)), DataOptions(), recipe).open
    later = write(statuses(*known, new))
    (question,) = inspect_source(later, DataOptions(), recipe).open
    assert then in question.choices
    found = read_source(later, DataOptions(answers={key: then}), recipe)
    assert found.panel.values.sum() == (40 if answer == "status" else 20)
    assert not inspect_source(later, DataOptions(), found.recipe).open


def test_choices_with_the_same_places_and_total_are_told_apart(write):
    rows = (f"2024-01-{1 + n % 28:02},F,{n},{'AB'[n % 3 == 0]}x,{'AB'[n % 2]}x" for n in range(60))
    path = write("\n".join(["onset,sex,age,district of residence,reporting district", *rows]))
    (question,) = epivane.inspect(path).open
    assert [str(said).endswith("Ax has the most: 40.") for said in question.outcomes.values()] == [
        True,
        False,
    ]


def test_rows_that_an_answer_leaves_out_are_counted_in_the_log(read):
    panel = read(statuses("Confirmed", "NC"), answers="column:classification=not:NC")
    assert "the answer on 'classification' left out 30 rows" in said(panel)
