"""Scope: the places and diseases that one bulletin is about, in the order of their urgency."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast
from urllib.parse import quote

import polars as pl

from epivane.core.messages.message import Message
from epivane.core.panel import KEYS, Panel, Target
from epivane.core.periods import Calendar, Period
from epivane.core.places.totals import whole_row
from epivane.evaluation.track_record import record_means
from epivane.outputs.bulletin.charts.fan_data import HISTORY, Fans
from epivane.outputs.bulletin.content import Bulletin
from epivane.outputs.bulletin.words import names, periods
from epivane.outputs.bulletin.words.amounts import Measure, percentage
from epivane.outputs.kit.text import Text
from epivane.surveillance.record import AlertRecord
from epivane.surveillance.status import ALERT, LONG_SILENT, SILENT, WATCH
from epivane.surveillance.thresholds import QUIET, spanning

Row = Mapping[str, Any]
"""A row of `Bulletin.figures`."""

ON_ALERT, ON_WATCH = pl.col("status") == ALERT, pl.col("status") == WATCH
NOTABLE = ON_ALERT | ON_WATCH | pl.col("change").is_not_null()
MOST_ROWS = 7000
"""In all the tables of places together, though no alert is ever left out."""

# About 7 MB of chart data, which leaves a page that can be e-mailed and opens at once.
_MOST_NUMBERS = 2_000_000
_SET_ASIDE = pl.col("last_report").is_null() | pl.col("reason").eq_missing(LONG_SILENT)


@dataclass(frozen=True, eq=False)
class Disease:
    """A target, with its `rows` at every level. `whole` is None if its places do not add up."""

    target: Target
    name: Text
    anchor: str
    rows: pl.DataFrame
    whole: Row | None

    @cached_property
    def measure(self) -> Measure:
        return names.measure(self.target)

    @cached_property
    def places(self) -> pl.DataFrame:
        return self.rows.filter("is_lowest")

    @property
    def chief(self) -> Row:
        """The series that stands for it: the whole, or else its most urgent place."""
        return self.whole or self.places.row(0, named=True)


@dataclass(frozen=True, eq=False)
class Scope:
    """All of a run, or with `place`, an id, only that place and those inside it."""

    bulletin: Bulletin
    place: str | None = None

    @classmethod
    def of(cls, bulletin: Bulletin) -> "Scope":
        """All of a run; the same each time."""
        scope: Scope = bulletin.views.setdefault(cls, cls(bulletin))
        return scope

    @property
    def panel(self) -> Panel:
        return self.bulletin.panel

    @cached_property
    def targets(self) -> list[Target]:
        given = self.bulletin.disease
        return [replace(each, disease=each.disease or given) for each in self.panel.targets]

    @property
    def calendar(self) -> Calendar:
        return self.panel.calendar

    @property
    def period(self) -> Period:
        return self.calendar.period

    @property
    def horizon(self) -> Message:
        return spanning(self.period, self.bulletin.forecast.horizon)

    @cached_property
    def ahead(self) -> Message:
        return periods.ahead(self.bulletin.forecast.horizon, self.period)

    @cached_property
    def top(self) -> str | None:
        """The place that contains all the others."""
        row = whole_row(self.panel) if self.place is None else self.panel.tree.rows[self.place]
        return None if row is None else self.panel.locations[row].id

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Its figures, without the series that stopped long ago.

        `within` is the place above, `is_lowest` says that a series has no parts, and `link` is its
        address on the page.
        """
        kept = self._inside.filter(~_SET_ASIDE)
        kept = self._inside if kept.is_empty() else kept
        places, targets = (kept[key].unique().to_list() for key in KEYS)
        tree = self.panel.tree
        parents = [(place != self.place and tree[place].parent) or None for place in places]
        lineages = {parent: self._lineage(parent) for parent in set(parents)}
        lineage = pl.Series(list(lineages.values()), dtype=pl.List(pl.String))
        position = {parent: at for at, parent in enumerate(lineages)}
        by_place = {"location": places, "lineage": lineage.gather([position[p] for p in parents])}
        kept = kept.join(pl.DataFrame(by_place), "location", maintain_order="left")
        totals = kept.select(location="lineage", target="target").explode("location").unique()
        link = "#place=" + pl.col("location").replace_strict(_quoted(places))
        if len(self.targets) > 1:
            link += "&disease=" + pl.col("target").replace_strict(_quoted(targets))
        return (
            kept.join(totals.with_columns(has_parts=True), KEYS, "left", maintain_order="left")
            .with_columns(
                within=pl.col("lineage").list.first(),
                depth=pl.col("lineage").list.len(),
                is_lowest=pl.col("has_parts").is_null(),
                link=link,
            )
            .drop("lineage", "has_parts")
        )

    @cached_property
    def set_aside(self) -> pl.DataFrame:
        """The series that once reported, and have not for a year."""
        return self._inside.drop_nulls("last_report").join(self.rows, "series", "anti")

    @cached_property
    def places(self) -> pl.DataFrame:
        """The lowest level, at which alerts are counted."""
        return self.rows.filter("is_lowest")

    @cached_property
    def lost_on_alert(self) -> pl.DataFrame:
        """The places that have lately fallen silent in an outbreak."""
        lately = self.calendar.date(self.panel.n_periods - 1 - 2 * QUIET[self.period])
        lost = self.places.filter(pl.col("last_report") >= lately, status=SILENT)
        return lost.drop_nulls("alert_since")

    @cached_property
    def diseases(self) -> Mapping[str, Disease]:
        """By target: those with an alert or a watch by their worst, then the others by size."""
        found = {}
        targets = {target.name: (at, target) for at, target in enumerate(self.targets, 1)}
        for (name,), rows in self.rows.partition_by("target", as_dict=True).items():
            at, target = targets[name]
            whole = next(
                rows.filter(pl.col("location").eq_missing(self.top)).iter_rows(named=True), None
            )
            found[name] = Disease(target, self.disease_name(name), f"disease-{at}", rows, whole)
        urgent = self.places.filter(ON_ALERT | ON_WATCH)["target"]
        by_size = sorted(found, key=lambda name: -found[name].places["observed"].sum())
        return {name: found[name] for name in dict.fromkeys([*urgent, *by_size])}

    @cached_property
    def paged(self) -> list[Disease]:
        """Those with a page of their own. Deaths with nothing amiss are on their cases' page."""
        notable = {self.worst.target.name, *self.places.filter(NOTABLE)["target"]}
        return [
            each
            for name, each in self.diseases.items()
            if name in notable or each.target.deaths_among not in self.diseases
        ]

    @property
    def worst(self) -> Disease:
        return next(iter(self.diseases.values()))

    @property
    def quotes_forecast(self) -> bool:
        """Whether the first page does. After a first case, a forecast of none would mislead."""
        return not self.worst.places[0, "follows_a_case"]

    @property
    def has_diseases(self) -> bool:
        return len(self.diseases) > 1

    @cached_property
    def is_one_disease(self) -> bool:
        """Also if it has several targets, such as its cases and its deaths."""
        return sum(each.measure in ("cases", "rate") for each in self.diseases.values()) <= 1

    @cached_property
    def has_places(self) -> bool:
        return self.rows["location"].n_unique() > 1

    @cached_property
    def charted(self) -> pl.DataFrame:
        """The rows that have a chart: if not all, then the most urgent and the totals."""
        numbers = 4 * HISTORY[self.period] + 9 * self.bulletin.forecast.horizon
        most = max(min(_MOST_NUMBERS // numbers, MOST_ROWS), len(self.diseases))
        chiefs = [disease.chief["series"] for disease in self.diseases.values()]
        is_chief = pl.col("series").is_in(chiefs)
        order = pl.arg_sort_by(~is_chief, ~(ON_ALERT | ON_WATCH), "is_lowest", maintain_order=True)
        return self.rows[self.rows.select(order.head(most)).to_series()]

    @cached_property
    def fans(self) -> Fans:
        previous, series = self.bulletin.previous, self.charted["series"].to_numpy()
        return Fans.of(
            self.bulletin.forecast,
            series,
            self.bulletin.rule,
            previous.forecast if previous else None,
        )

    @cached_property
    def scores(self) -> pl.DataFrame:
        """The forecast's track record for its own series, as `alert_record` is the alerts'."""
        return self.own(self.bulletin.record.scores)

    @cached_property
    def record(self) -> pl.DataFrame:
        """The means of `scores`, by target."""
        return self.scores.group_by("target", maintain_order=True).agg(record_means())

    @cached_property
    def alert_record(self) -> AlertRecord:
        record = self.bulletin.alert_record
        return replace(record, periods=self.own(record.periods))

    def own(self, table: pl.DataFrame) -> pl.DataFrame:
        """The rows of a table that are about its series."""
        return table.join(self.rows, KEYS, "semi", maintain_order="left")

    def level(self, rows: pl.DataFrame) -> str:
        """The word that fits nearly all of these places."""
        places = self._levels.filter(pl.col("location").is_in(rows["location"].implode()))
        parts = places.filter(pl.col("location").ne_missing(self.top))
        words = (parts if len(parts) else places)["level"].value_counts(sort=True, normalize=True)
        word, share = words.row(0) if len(words) else (None, 0)
        return names.level(word if share >= 0.9 else None)

    def place_name(self, place: str, /) -> Text:
        return names.place(self.panel.tree, place)

    def disease_name(self, target: str, /) -> Text:
        return self._disease_names[target]

    def subject(self, target: str) -> Text:
        """For a chart to name. Where the file names no disease, the user's title does."""
        name, title = self.disease_name(target), self.bulletin.options.title
        if not title or names.named_disease(self.diseases[target].target, self.targets):
            return name
        return names.qualified(title, name) if self.has_diseases else title

    def needs_name(self, target: str) -> bool:
        """Beside only their own deaths, the cases of a disease go without saying."""
        is_plain = self.is_one_disease and self.diseases[target].measure == "cases"
        return self.has_diseases and not is_plain

    def figure(self, row: Row, name: str) -> float | Message:
        """A value of the series itself, for a sentence: a percentage has its sign."""
        is_percentage = self.diseases[row["target"]].target.bound == 100
        return percentage(row[name]) if is_percentage else cast(float, row[name])

    def label(self, row: Row) -> Text:
        """As much of a series' place and disease as tells it from the others."""
        place, disease = self.place_name(row["location"]), self.disease_name(row["target"])
        if not self.has_places:
            return disease
        return names.qualified(disease, place) if self.needs_name(row["target"]) else place

    def labels(self, rows: pl.DataFrame, most: int) -> list[Text]:
        first = rows.select(KEYS).head(most + 1).to_dicts()
        return names.first_few(list(map(self.label, first)), most, len(rows))

    @cached_property
    def _disease_names(self) -> dict[str, Text]:
        return {target.name: names.disease(target, self.targets) for target in self.targets}

    @cached_property
    def _levels(self) -> pl.DataFrame:
        places, tree = self._inside["location"].unique(), self.panel.tree
        words = pl.Series([tree[place].level for place in places.to_list()], dtype=pl.String)
        return pl.DataFrame({"location": places, "level": words})

    @cached_property
    def _inside(self) -> pl.DataFrame:
        if self.place is None:
            return self.bulletin.figures
        tree = self.panel.tree
        rows = [tree.rows[self.place], *tree.rows_within(self.place)]
        return self.bulletin.figures.filter(
            (pl.col("series") // len(self.panel.targets)).is_in(rows)
        )

    def _lineage(self, place: str | None) -> list[str]:
        """A place and those that contain it, as far as they have rows and are in the scope."""
        tree = self.panel.tree
        above = [] if place is None else [place, *(each.id for each in tree.ancestors(place))]
        above = [each for each in above if each in tree.rows]
        return above[: above.index(self.place) + 1] if self.place in above else above


def _quoted(names: list[str]) -> dict[str, str]:
    return {name: quote(name, safe="") for name in names}
