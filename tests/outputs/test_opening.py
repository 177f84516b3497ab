"""The first page of any bulletin agrees with its tables, with itself and with the data."""

import datetime as dt
import os
import re
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from epivane.core.messages.message import Message
from epivane.core.panel import Target
from epivane.outputs.bulletin.document import Document
from epivane.outputs.bulletin.page import write_page
from epivane.outputs.bulletin.rounding import percent, rounded, threshold_beside
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words.amounts import chance
from epivane.outputs.kit.table import Table
from epivane.outputs.locales.languages import wording_for
from tests.outputs.bulletins import in_provinces, levels, opening_of, text_of, write
from tests.panels import make_panel

ENDINGS = {
    "steady": [1, 1, 1, 1],
    "outbreak": [2, 4, 8, 16],
    "falling": [8, 6, 4, 3],
    "lagging": [1, 1, 1, np.nan],
    "silent": [np.nan] * 4,
    "zero": [0, 0, 0, 0],
}


@st.composite
def panels(draw):
    places, diseases = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    endings = [draw(st.sampled_from(list(ENDINGS))) for _ in range(places * diseases)]
    means = np.full(
        (len(endings), draw(st.sampled_from([5, 30, 70]))),
        draw(st.sampled_from([0.3, 20.0, 3000.0])),
    )
    means[:, -4:] *= [ENDINGS[ending] for ending in endings]
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    values = np.where(np.isnan(means), np.nan, rng.poisson(np.nan_to_num(means)))
    names = ("dengue", "typhus", "measles")[:diseases]
    panel = make_panel(values, draw(st.sampled_from(["day", "week", "month"])), targets=names)
    if draw(st.integers(0, 5)) == 5:
        panel = replace(
            panel, values=values / 7, targets=tuple(Target(name, "rate") for name in names)
        )
    if places > 2 and draw(st.booleans()):
        panel = in_provinces(panel, ["North", "South", "North", "South", "East"][:places])
    return panel


def messages(value):
    """Every message in a text, at any depth."""
    if isinstance(value, Message):
        yield value
        value = list(value.parameters.values())
    for part in value if isinstance(value, list | tuple) else ():
        yield from messages(part)


def number(value):
    """The one in a message such as "12 cases"."""
    return next(
        iter(value.parameters.get(key) for key in ("count", "value") if key in value.parameters)
    )


def tables(document):
    return [item for part in document.situation for item in part.items if isinstance(item, Table)]


@given(panels(), st.sampled_from(["es", "fr", "pt"]))
@settings(max_examples=20, phases=[Phase.generate])
def test_the_opening_agrees_with_the_tables_and_the_data(panel, language):
    with tempfile.TemporaryDirectory() as folder:
        bulletin = write(Path(folder), panel, horizon=2)
        alerts, text = pl.read_csv(Path(folder, "alerts.csv")), text_of(Path(folder))
    assert not re.search(r"\b(nan|None|inf|null)\b|[-−]0%|[{}]", text)
    document = Document.of(Scope(bulletin))
    opening, districts = document.opening, [place.id for place in panel.locations]
    alerts = alerts.filter(pl.col("location").is_in(districts))
    on_alert = alerts.filter(status="alert")
    tiles = [[tile.label, tile.value, tile.detail] for tile in opening.figures]
    said = {
        each.code: each.parameters for each in messages([opening.headline, opening.lead, tiles])
    }

    check_counts(document, said, on_alert, alerts)
    check_sums(document, said, panel)
    check_words(document, said)
    check_translated(document, language)


def check_counts(document, said, on_alert, alerts):
    opening = document.opening
    for code in {"headline.places", "headline.diseases", "headline.many_diseases"} & set(said):
        assert said[code]["count"] == len(on_alert) > 0
    if len(on_alert):
        assert "alert" in str(opening.headline).lower()
        assert not str(opening.headline).startswith("No ")
        assert document.scope.worst.target.name == on_alert[0, "target"]
    if "tile.alerts" in said:
        assert number(opening.figures[0].value) == len(on_alert)
        assert said["tile.watch"]["count"] == len(alerts.filter(status="watch"))
        printed = pl.concat(
            table.on_paper().frame.select("location", "target", "status")
            for table in tables(document)
        )
        assert on_alert.join(printed, printed.columns, "anti").is_empty()
    if "lead.urgent" in said:
        urgent, first = said["lead.urgent"], alerts.row(0, named=True)
        assert urgent["place"] == first["location"]
        assert (number(urgent["amount"]) > urgent["threshold"]) == first["above_now"]


def check_sums(document, said, panel):
    disease = document.scope.worst
    if disease.whole is None or disease.measure == "rate":
        return
    own = panel.cube[:, [each.name for each in panel.targets].index(disease.target.name)]
    ends = [
        panel.calendar.bounds(at)[1] - dt.timedelta(3 * (panel.calendar.period == "week"))
        for at in range(panel.n_periods)
    ]
    this_year = np.array([end.year == ends[-1].year for end in ends])
    tiles = {
        next(
            each for each in messages(tile.label) if each.code != "names.labelled"
        ).code: tile.value
        for tile in document.opening.figures
    }
    if "column.observed" in tiles:
        assert number(tiles["column.observed"]) == np.nansum(own[:, -1])
    if "column.to_date" in tiles:
        assert number(tiles["column.to_date"]) == np.nansum(own[:, this_year])
    for table in tables(document):
        if table.foot and table.frame[0, "target"] == disease.target.name:
            assert table.frame[:-1, "to_date"].sum() == (table.frame[-1, "to_date"] or 0)
            if "total.expected" in said:
                assert number(said["total.expected"]["amount"]) == table.frame[-1, "total"]


def check_words(document, said):
    whole = document.scope.worst.whole
    if "risk.standing" in said and not document.scope.has_places:
        assert said["risk.standing"]["above"] == (
            whole["observed"] > said["risk.standing"]["threshold"]
        )
    if "course.ends" in said and document.scope.period != "day":
        way, end = said["course.ends"]["way"], number(said["course.ends"]["end"])
        now = whole["estimate"] or whole["observed"]
        assert {"up": end > now, "down": end < now}.get(way, True)
    if "amount.spread" in said and "total.expected" in said:
        spread = said["total.expected"]["spread"].parameters
        assert spread["lower"] <= number(said["total.expected"]["amount"]) <= spread["upper"]


def check_translated(document, language):
    class Complete(dict):
        def get(self, key, english):
            assert key in self
            return self[key]

    wording = wording_for(language, with_advice=False)
    complete = replace(wording, catalogue=Complete(wording.catalogue))
    write_page(document, Path(os.devnull), complete)


@given(st.floats(0, 1e5), st.floats(0.9, 1.1), st.booleans())
@settings(max_examples=300)
def test_rounding_never_takes_a_value_across_its_threshold(value, ratio, whole):
    values = np.array([round(value) if whole else max(value, 1e-6)], float)
    threshold, whole = values * ratio, np.array([whole])
    above = values > threshold
    shown = threshold_beside(threshold, values, above, whole)
    assert (rounded(values, whole) > shown) == above
    assert abs(shown - threshold) <= max(whole, 0.02 * threshold)


def test_rounding_never_takes_a_chance_across_a_limit():
    shares = pl.DataFrame({"p": [0.4966, 0.5, 0.196, 0.306, 0.996, 0.004]})
    shown = shares.select(percent(pl.col("p"), (0.5, 0.2))).to_series()
    assert [str(chance(each)) for each in shown] == ["49%", "50%", "19%", "31%", ">99%", "<1%"]


def test_a_percentage_has_its_sign_in_sentences(tmp_path):
    panel = replace(levels(12.5), targets=(Target("positivity", "rate", 100),))
    write(tmp_path, panel, threshold=20)
    said = opening_of(tmp_path)
    assert "12.5% in week 30, against 12.5% the week before" in said
    assert "threshold of 20%" in said
    assert not re.search(r"12\.5(?!%)", said)


def test_a_running_totals_backlog_is_not_quoted_as_one_weeks_cases(tmp_path):
    values = np.repeat([[300.0], [100], [100]], 70, axis=1)
    values[0, -4:] = np.nan, np.nan, np.nan, 1200
    write(tmp_path, replace(make_panel(values), accrues=True), horizon=2)
    said = opening_of(tmp_path)
    assert re.search(r"1,400 cases reported in week \d+, with a backlog .* estimate is 500\.", said)
    assert "with late reports" not in said


def test_the_most_urgent_place_says_so_if_its_report_is_an_earlier_weeks(tmp_path):
    values = np.repeat([[300.0], [100], [100]], 70, axis=1)
    values[1, -4:] = 900, 900, 900, np.nan
    panel = make_panel(values)
    write(tmp_path, panel, horizon=2)
    end = panel.calendar.bounds(68)[1]
    assert f"That is for the week ending {end.day} {end:%B %Y}, its latest" in opening_of(tmp_path)


def test_a_total_that_lacks_a_place_is_estimated_without_a_range(tmp_path):
    values = np.repeat([[300.0], [100], [100]], 70, axis=1)
    values[1, -1] = np.nan
    write(tmp_path, make_panel(values), horizon=2)
    text = text_of(tmp_path)
    assert "With the places that have not reported, the estimate is 500." in text
    assert "None" not in text
