"""The options that every command shares for choosing and shaping its data."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

import epivane

if TYPE_CHECKING:
    from epivane.core.panel import Panel

_SELECTION = Parameter(group=Group("Selection", sort_key=1))
_SHAPING = Parameter(group=Group("Shaping", sort_key=2))
_REPEATABLE = Parameter(negative=(), show_default=False)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class DataOptions:
    """Which data to use, and how to read it.

    Attributes:
        locations: Names or codes in any case, with commas: "New Zealand,Japan". Default: all.
        target: What to forecast, with commas: cases,deaths. Default: every count in the file.
        first: The first period: 2022-01-31, 2022-W05, 2022-01, or 20w or 90d back from the last.
        last: The last period, in the same forms; 4w is four weeks before the end of the data.
        exclude: A range to treat as missing: 2020-03..2021-12. Repeatable.
        incomplete: Drop this many of the latest periods, whose reports are still coming in.
        date_column: The column of periods, or two: year,week. Or sheet or file, to take the
            period from that name. Default: found by name or content.
        location_column: The column of places, or several from widest to narrowest: state,district.
            Or sheet or file, to take the place from that name.
        value_column: The columns to forecast: cases,deaths. Or rows, if each row is one case.
            Default: found by name.
        where: Keep matching rows: sex=F, "disease=Dengue|Zika", age!=All, or
            disease~deng for all that contain it, as one. Repeatable.
        rename: Rename a column, place or disease: "Al Jawf=Al-Jawf". Repeatable.
        period: The length of a period; shorter ones are summed. Default: the file's own.
        level: The level of places to read, by column: province. Or total, for one sum.
        calendar: Numbered weeks start on Monday (iso) or Sunday (mmwr). Default: iso, unless the
            file shows otherwise.
        year: The year of a file that gives only weeks or months: 2024. Or name, to take each
            file's year from its name.
        cumulative: Whether the values are running totals. Default: judged from the data.
        absent: What a period with no row or an empty cell means. Default: zero in lists of cases
            or outbreaks, missing in tables of totals.
        duplicates: Whether differing rows for one place and period are summed, or the last stands.
        day_first: Whether 03/04/2024 is 3 April. Default: judged from the other dates.
        decimal: The decimal mark, where 1.234 could mean either.
        sheet: A workbook's sheets, by name, with commas. Default: the one with periods.
        encoding: A text file's encoding: cp1252. Default: detected.
        population: A file of populations by location, and optionally by year.
        covariates: A file of measurements, such as daily weather, to join by date. Repeatable.
        testing: A file of tests done, joined as the covariate "tests".
    """

    locations: Annotated[str | None, _SELECTION, Parameter(alias="-c")] = None
    target: Annotated[str | None, _SELECTION] = None
    first: Annotated[str | None, _SELECTION, Parameter(alias="-f")] = None
    last: Annotated[str | None, _SELECTION, Parameter(alias="-l")] = None
    exclude: Annotated[tuple[str, ...], _SELECTION, _REPEATABLE] = ()
    incomplete: Annotated[int, _SELECTION] = 0

    date_column: Annotated[str | None, _SHAPING] = None
    location_column: Annotated[str | None, _SHAPING] = None
    value_column: Annotated[str | None, _SHAPING] = None
    where: Annotated[tuple[str, ...], _SHAPING, _REPEATABLE] = ()
    rename: Annotated[tuple[str, ...], _SHAPING, _REPEATABLE] = ()
    period: Annotated[Literal["day", "week", "month"] | None, _SHAPING] = None
    level: Annotated[str | None, _SHAPING] = None
    calendar: Annotated[Literal["iso", "mmwr"] | None, _SHAPING] = None
    year: Annotated[int | Literal["name"] | None, _SHAPING] = None
    cumulative: Annotated[bool | None, _SHAPING] = None
    absent: Annotated[Literal["zero", "missing"] | None, _SHAPING] = None
    duplicates: Annotated[Literal["sum", "last"] | None, _SHAPING] = None
    day_first: Annotated[bool | None, _SHAPING, Parameter(negative="--month-first")] = None
    decimal: Annotated[Literal[".", ","] | None, _SHAPING] = None
    sheet: Annotated[str | None, _SHAPING] = None
    encoding: Annotated[str | None, _SHAPING] = None
    population: Annotated[str | None, _SHAPING] = None
    covariates: Annotated[tuple[str, ...], _SHAPING, _REPEATABLE] = ()
    testing: Annotated[str | None, _SHAPING] = None

    def read(self, files: list[str]) -> "Panel":
        given = {name: value for name, value in asdict(self).items() if value not in (None, ())}
        panel: Panel = epivane.read(files, **given)
        return panel
