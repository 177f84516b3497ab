"""Which of a workbook's sheets, or of an archive's files, hold data, and what their names say."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.places.names import by_fold, folded, listed, split_names
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.settling.years import names_one_year
from epivane.reading.periods.spellings import part_number
from epivane.reading.periods.time_columns import find_time_columns
from epivane.reading.periods.titles import period_in
from epivane.reading.questions import HINT, STRONG, Question
from epivane.reading.wide.lengthening import lengthened
from epivane.spec.options.data import DataOptions

SHEET, FILE = "sheet", "file"
_ALL = "(all)"
_ROLES = {
    "(places)": "(location name)",
    "(diseases)": "(disease name)",
    "(periods)": "(period name)",
}
_MOST_OFFERED = 12


def chosen_parts(tables: list[Table], name: str, options: DataOptions, log: Log) -> list[Table]:
    """`tables` are all those of one file."""
    members: dict[str, list[Table]] = {}
    for table in tables:
        members.setdefault(table.member or "", []).append(table)
    kept = {
        member: _chosen({t.sheet or "": [t] for t in sheets}, SHEET, name, options, log)
        for member, sheets in members.items()
    }
    chosen = _chosen(kept, FILE, name, options, log)
    for parsing in (parsing for table in chosen for parsing in table.logs):
        log.adopt(parsing)
    return chosen


def with_names(table: Table, file: str, options: DataOptions) -> Table:
    """The name of a sheet or a file serves as a column, for an option that asks for it."""
    for column, name in ((SHEET, table.sheet), (FILE, _stem(table.member or file))):
        if name and column in _named_columns(options) and table.find(column) is None:
            is_period = column in ",".join(listed(options.date_column)).split(",")
            table = _labelled(table, column, (is_period and period_in(name)) or name)
    return table


def dated_by_names(tables: dict[Table, str], options: DataOptions, log: Log) -> list[Table]:
    """A file for each week or year may say which only in its name."""
    if len(tables) == 1 or options.date_column:
        return list(tables)
    stems = [_stem(table.member or file) for table, file in tables.items()]
    if len(set(stems)) == len(stems) and all(map(names_one_year, stems)):
        return [
            replace(t, titles=t.titles or (stem,)) for t, stem in zip(tables, stems, strict=True)
        ]
    periods = [period_in(_stem(name)) for name in tables.values()]
    undated = {
        table: period
        for table, period in zip(tables, periods, strict=True)
        if period and not _has_periods(table, options, log)
    }
    # Files that all name one period may be places, and a file may have been sent twice.
    if not undated or len(set(undated.values())) == 1 < len(undated) == len(tables):
        return list(tables)
    log.say("periods", Message("files.dated_by_names", "Each file is dated by its name."))
    return [_labelled(t, _ROLES["(periods)"], undated[t]) if t in undated else t for t in tables]


def _chosen(
    parts: dict[str, list[Table]], kind: str, name: str, options: DataOptions, log: Log
) -> list[Table]:
    if len(parts) == 1:
        return next(iter(parts.values()))
    dated = [part for part, tables in parts.items() if _has_periods(tables[0], options, log)]
    # A new year's sheet may have too little in it yet to look dated.
    series = set(map(_series_name, dated)) - {None}
    dated = [part for part in parts if part in dated or _series_name(part) in series]
    alike = _alike(parts, dated or list(parts))
    question = _question(parts, dated, alike, kind, name)
    is_told = kind in _named_columns(options) or (kind == SHEET and options.sheet)
    choice = log.decide(question, _ALL if is_told else None)
    if choice == _ALL or choice in _ROLES:
        names = list(parts) if kind == SHEET and options.sheet else alike
    else:
        names = split_names(choice, parts.__contains__)
    said = Message(
        "parts.read",
        "{name}: read {parts, quoted} of {count} {kind, select, sheet {sheets} other {files}}.",
        name=name,
        parts=names,
        count=len(parts),
        kind=kind,
    )
    log.say("file", said)
    if choice not in _ROLES:
        return [table for part in names for table in parts[part]]
    labels = {part: part if kind == SHEET else _stem(part) for part in names}
    if choice == "(periods)":
        labels = {part: period_in(label) or label for part, label in labels.items()}
    return [_labelled(t, _ROLES[choice], labels[part]) for part in names for t in parts[part]]


def _alike(parts: dict[str, list[Table]], names: list[str]) -> list[str]:
    """The most parts that are named as a series, or else that start with the same column."""
    keys: tuple[Callable[[str], object], ...] = (_series_name, lambda n: parts[n][0].columns[0])
    for key in keys:
        usual, count = Counter(map(key, names)).most_common(1)[0]
        if count > 1 and usual is not None:
            return [name for name in names if key(name) == usual]
    return names


def _series_name(name: str) -> str | None:
    """What is left of a name without its period. `Dengue 2024` and `Zika 2024` differ in that."""
    stem = _stem(name).replace("_", "-")
    if period := period_in(stem):
        return folded(re.sub(r"\d", "", stem.replace(period, "")))
    is_yearly = names_one_year(stem) or part_number(stem, "year")
    return folded(re.sub(r"[\d/]", "", stem)) if is_yearly else None


def _question(
    parts: dict[str, list[Table]], dated: list[str], alike: list[str], kind: str, name: str
) -> Question:
    def accepts(answer: str) -> str | None:
        known = by_fold(parts)
        wanted = [known.get(folded(n)) for n in split_names(answer, lambda n: folded(n) in known)]
        return ",".join(filter(None, wanted)) if wanted and all(wanted) else None

    offered = (dated or list(parts))[:_MOST_OFFERED]
    choices = {part: Message("parts.one", "Only {part, quoted}.", part=part) for part in offered}
    if len(alike) > 1:
        choices |= {
            _ALL: Message("parts.all", "{parts, quoted}, as one table.", parts=alike),
            "(places)": Message(
                "parts.places", "Each of those, as the place that it is named for."
            ),
            "(diseases)": Message("parts.diseases", "Each of those, as a disease."),
        }
    series = set(map(_series_name, alike))
    is_series = len(alike) > len(series) == 1 and None not in series
    if is_series and not dated:
        choices["(periods)"] = Message("parts.periods", "Each of those, as a period.")
    asks = Message(
        "parts.which",
        "{name} has data {kind, select, sheet {on several sheets, or in several blocks} other {in "
        "several files}}. Which is to be read?",
        name=name,
        kind=kind,
    )
    question = Question(kind, asks, choices, accepts=accepts)
    if len(dated) == 1:
        question.favour(dated[0], STRONG, Message("parts.dated", "No other has periods."))
    elif is_series:
        why = Message("parts.series", "Their names differ only in a period.")
        weight = STRONG if len(alike) >= len(dated) else HINT
        question.favour(_ALL if dated else "(periods)", weight, why)
    return question


def _stem(file: str) -> str:
    return re.sub(r"(\.[a-zA-Z]\w{1,7})+$", "", PurePosixPath(file).name if "." in file else file)


def _named_columns(options: DataOptions) -> list[str]:
    return ",".join([*listed(options.location_column), *listed(options.date_column)]).split(",")


def _labelled(table: Table, column: str, label: str) -> Table:
    return table.with_frame(table.frame.select(pl.lit(label).alias(column), pl.all()))


def _has_periods(table: Table, options: DataOptions, log: Log) -> bool:
    lenient, trial = DataOptions(period=options.period or "week"), log.aside()
    try:
        return bool(find_time_columns(lengthened(table, {}, lenient, trial), lenient, trial))
    except InputError:
        return True
