"""What the next export does to a project's data, and how a mistake is taken back."""

import datetime as dt
import html

import numpy as np
import polars as pl
import pytest

from epivane.web import tasks
from epivane.web.projects import Project
from tests.runs import cases
from tests.web.conftest import create, finished

WEEK = pl.col("date").rank("dense")


class Office:
    """A project that has had a bulletin, used through the app's forms."""

    def __init__(self, app, first):
        self.client = app.client(app.address)
        reply, name = create(app, self.client, "first.csv", first.write_csv())
        self.address, self.project = reply.url, Project(app.home / name)
        self.make_bulletin()

    def press(self, button, **fields):
        return self.client.post(f"{self.address}/{button}", data=fields)

    def make_bulletin(self):
        self.press("forecast")
        finished(self.client, self.address)

    def drop(self, frame, name="next.csv"):
        """Why it stopped for a look, if it did."""
        files = {"files": (name, frame.write_csv())}
        reply = self.client.post(f"{self.address}/files", files=files)
        finished(self.client, self.address)
        return reply.url.partition("?doubt=")[2]

    def remove_last(self):
        self.press("remove", file="/".join(self.project.spec().files[-1].split("/")[-2:]))

    @property
    def found(self):
        return tasks.inspected(self.project)

    @property
    def total(self):
        return np.nansum(self.found.panel.values)

    @property
    def files(self):
        return len(self.project.spec().files)


@pytest.fixture
def office(app):
    return Office(app, cases(120))


def test_an_export_that_lacks_a_place_keeps_its_history(office):
    for weeks, doubt in ((121, "partial"), (122, "")):
        assert office.drop(cases(weeks).filter(pl.col("location") != "B"), f"{weeks}.csv") == doubt
        lacking = (pl.col("location") == "B") & (WEEK > 120)
        assert (office.total, office.files) == (cases(weeks).filter(~lacking)["value"].sum(), 2)
        office.make_bulletin()


def test_a_whole_export_with_a_place_renamed_counts_nothing_twice(office):
    assert office.drop(cases(121).with_columns(pl.col("location").replace("B", "Bo"))) == ""
    assert (office.total, office.files) == (cases(121)["value"].sum(), 1)


def test_another_disease_does_not_replace_the_projects(app):
    office = Office(app, cases().with_columns(disease=pl.lit("Malaria")))
    assert office.drop(cases().with_columns(disease=pl.lit("Typhoid"))) == "unrelated"
    assert [target.name for target in office.found.panel.targets] == ["Malaria", "Typhoid"]
    office.make_bulletin()
    assert office.drop(cases(121).with_columns(disease=pl.lit("Typhoid"))) == "partial"


def test_an_export_with_quite_other_numbers_is_asked_about(office):
    office.drop(cases(121).with_columns(pl.col("value") // 10))
    assert [each.key for each in office.found.open] == ["overlap"]
    assert len(office.project.weeks) == 1


def test_a_week_that_was_skipped_and_a_name_that_changed_are_pointed_out(app):
    def named(frame, name):
        return frame.with_columns(pl.col("location").replace("B", name))

    office = Office(app, named(cases(120), "Gulu"))
    assert office.drop(named(cases(122), "Gulu").filter(WEEK == 122)) == "gap"
    office.remove_last()
    assert office.drop(named(cases(121), "Gulu City").filter(WEEK == 121)) == "noted"
    assert len(office.project.weeks) == 1


def test_removing_a_wrong_export_brings_back_what_it_replaced(office):
    assert office.drop(cases(120).with_columns(pl.col("value") + 1)) == ""
    office.drop(cases(110), "also wrong.csv")
    for _ in range(2):
        office.remove_last()
    assert (office.total, office.files) == (cases(120)["value"].sum(), 1)
    page = office.client.get(f"{office.address}/bulletins/{office.project.latest}").text
    assert "files have changed" in page


def test_a_bulletin_from_a_wrong_file_gives_way_and_can_be_deleted(office):
    office.drop(cases(129))
    office.remove_last()
    office.drop(cases(121))
    wrong, right, first = office.project.weeks
    assert office.project.latest == right == first + dt.timedelta(weeks=1)
    office.press(f"delete/{wrong}")
    assert office.project.weeks == [right, first]


def test_a_setting_may_have_the_quotes_of_its_example(office):
    office.press("settings", locations='"A,B"', title='"Dengue"')
    spec = office.project.spec()
    assert (spec.data.locations, spec.bulletin.title) == ("A,B", '"Dengue"')


def test_official_thresholds_can_be_uploaded_and_removed(office):
    files = {"files": ("official.csv", "location,threshold\nA,1\nB,2\nC,3\n")}
    reply = office.client.post(f"{office.address}/attach", {"option": "threshold"}, files=files)
    assert "official.csv" in html.unescape(reply.text)
    office.make_bulletin()
    alerts = pl.read_csv(office.project.week(office.project.latest) / "alerts.csv")
    assert alerts.sort("location")["threshold"].to_list() == [1, 2, 3]
    office.press("remove", option="threshold")
    assert office.project.spec().alerts.threshold == "auto"


def test_one_offices_export_stands_in_for_its_own_file_alone(app):
    office = Office(app, cases(120).filter(location="A"))
    office.drop(cases(120).filter(location="B"))
    office.make_bulletin()
    for place in "AB":
        office.drop(cases(121).filter(location=place), f"{place}.csv")
    office.make_bulletin()
    both = cases(121).filter(pl.col("location") != "C")
    assert (office.total, office.files) == (both["value"].sum(), 2)


def test_one_of_two_sources_that_add_up_replaces_only_itself(app):
    def private(weeks):
        return cases(weeks).with_columns(pl.col("value") // 5)

    office = Office(app, cases(120))
    office.drop(private(120), "private.csv")
    office.press("answer", key="overlap", choice="sum")
    office.make_bulletin()
    assert office.drop(cases(121)) == "noted"
    truth = cases(121)["value"].sum() + private(120)["value"].sum()
    assert (office.total, office.files) == (truth, 2)


def test_a_new_name_in_place_of_an_old_one_is_pointed_out(office):
    latest = cases(121).filter(WEEK == 121).with_columns(pl.col("location").replace("B", "Koidu"))
    assert office.drop(latest) == "renamed"
