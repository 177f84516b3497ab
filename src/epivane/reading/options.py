"""What a caller may say about a source. Whatever is left unsaid is worked out from the data."""

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, Self, get_args

from epivane.core.errors import SettingError, unknown
from epivane.core.periods import Period, WeekSystem
from epivane.reading.limits import YEARS

Names = str | Sequence[str]
"""One name, several in a list, or several in one text with commas between them."""

Source = Any
"""A path, URL or source name, a Polars or pandas frame, or a list of those."""

Absent = Literal["zero", "missing"]
Duplicates = Literal["sum", "last"]
DecimalMark = Literal[".", ","]

SELECTION = ("locations", "target", "first", "last", "exclude", "incomplete")
JOINS = ("population", "covariates", "testing")
_SEVERAL = ("locations", "target", "exclude", "date_column", "location_column", "value_column")
_CHOICES = {
    "period": tuple(Period),
    "calendar": get_args(WeekSystem),
    "absent": get_args(Absent),
    "duplicates": get_args(Duplicates),
    "decimal": get_args(DecimalMark),
    "cumulative": (True, False),
    "day_first": (True, False),
}


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of `epivane.read`, whose docstring explains them."""

    locations: Names | None = None
    target: Names | None = None
    first: str | dt.date | None = None
    last: str | dt.date | None = None
    exclude: Names | None = None
    incomplete: int = 0

    date_column: Names | None = None
    location_column: Names | None = None
    value_column: Names | None = None
    where: Names | Mapping[str, Any] | None = None
    rename: Names | Mapping[str, str] | None = None
    period: Period | Literal["day", "week", "month"] | None = None
    level: str | None = None
    calendar: WeekSystem | None = None
    year: int | Literal["name"] | None = None
    cumulative: bool | None = None
    absent: Absent | None = None
    duplicates: Duplicates | None = None
    day_first: bool | None = None
    decimal: DecimalMark | None = None
    sheet: str | None = None
    encoding: str | None = None

    population: Source = None
    covariates: Source = None
    testing: Source = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            given = getattr(self, name)
            if given is not None and given not in choices:
                raise SettingError(unknown(name, str(given), map(str, choices)))
        if self.year not in (None, "name", *YEARS):
            raise SettingError(f"--year takes a year such as 2024, or 'name', not {self.year!r}.")
        if not isinstance(self.incomplete, int) or self.incomplete < 0:
            raise SettingError(f"--incomplete counts periods, so it cannot be {self.incomplete!r}.")

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        valid = [field.name for field in fields(cls)]
        for name in given:
            if name not in valid:
                raise SettingError(unknown("option", name, valid))
        return cls(
            **{
                name: _as_list(value) if name in _SEVERAL else value
                for name, value in given.items()
            }
        )

    @property
    def wanted_period(self) -> Period | None:
        return None if self.period is None else Period(self.period)

    @property
    def shaping(self) -> list[str]:
        """The options given that only make sense while a table is being read."""
        return [
            field.name
            for field in fields(self)
            if field.name not in (*SELECTION, *JOINS, "period", "calendar", "rename")
            and getattr(self, field.name) is not None
        ]


def listed(names: Names | None) -> list[str]:
    """The entries of an option that takes one or several, without splitting any at commas."""
    if names is None:
        return []
    return [str(name) for name in names] if isinstance(names, list | tuple) else [str(names)]


def _as_list(names: Any) -> Any:
    """Names may come as a set, an array or a column of a frame."""
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else names
