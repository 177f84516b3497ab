"""Reading submitted quantiles: a hubverse `model-output` folder, or any long table of them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.work.progress import track

HEADINGS = {
    "model": ("model", "model_id"),
    "location": ("location",),
    "target": ("target", "target_type"),
    "round": ("origin", "reference_date", "origin_date", "forecast_date"),
    "horizon": ("horizon",),
    "date": ("date", "target_end_date", "target_date"),
    "level": ("quantile", "quantile_level", "output_type_id"),
    "value": ("value", "predicted", "prediction"),
}
"""What each column may be called: by epivane, by hubverse and by scoringutils."""

_READERS: dict[str, Callable[[bytes], pl.DataFrame]] = {
    ".csv": partial(pl.read_csv, infer_schema=False),
    ".parquet": pl.read_parquet,
    ".arrow": pl.read_ipc,
}
_ROUND_FILE = re.compile(r"\d{4}-\d\d-\d\d-(.+)")


def read_entries(given: Any) -> pl.DataFrame:
    """From folders, files or frames: the columns of `HEADINGS`, null where a table lacks one.

    `counts_from_zero` says that a row's horizon 0 is the first period after its origin.
    """
    sources = given if isinstance(given, list | tuple) else [given]
    parts = [part for source in sources for part in _tables(source) if len(part)]
    if not parts:
        raise InputError(
            Message("entries.no_quantiles", "The entries hold no quantiles of a dated period.")
        )
    return pl.concat(parts, rechunk=True)


def entry_files(path: Path) -> list[Path]:
    """A file itself, or the tables in a folder, which may be a hub's whole repository."""
    if not path.is_dir():
        return [path]
    root = path / "model-output" if (path / "model-output").is_dir() else path
    found = (each for each in sorted(root.rglob("*")) if each.suffix.lower() in _READERS)
    return [
        each
        for each in found
        if not any(part.startswith(".") for part in each.relative_to(root).parts)
    ]


def _tables(source: Any) -> Iterator[pl.DataFrame]:
    if not isinstance(source, str | os.PathLike):
        frame = (
            source
            if isinstance(source, pl.DataFrame)
            else pl.DataFrame({name: source[name].astype(str).tolist() for name in source.columns})
        )
        yield _standard(frame, "entry", "entry")
        return
    paths = entry_files(Path(source))
    if not paths:
        raise InputError(
            Message(
                "entries.empty_folder", "{path} holds no CSV, Parquet or Arrow files.", path=source
            )
        )
    for path in track(paths, len(paths), Message("progress.entries", "Reading the entries")):
        dated = _ROUND_FILE.fullmatch(path.stem)
        in_own_folder = path != Path(source) and path.parent != Path(source)
        model = dated[1] if dated else path.parent.name if in_own_folder else path.stem
        yield _standard(_read(path), model, str(path))


def _read(path: Path) -> pl.DataFrame:
    if not path.is_file():
        raise InputError(Message("entries.absent", "There is no file or folder {path}.", path=path))
    try:
        return _READERS.get(path.suffix.lower(), _READERS[".csv"])(path.read_bytes())
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(
            Message(
                "entries.unreadable",
                "Cannot read {path} as CSV, Parquet or Arrow: {why}",
                path=path,
                why=str(error).splitlines()[0],
            )
        ) from error


def _standard(frame: pl.DataFrame, model: str, name: str) -> pl.DataFrame:
    headings = {heading.strip().lower(): heading for heading in frame.columns}
    found = {
        role: next((headings[each] for each in names if each in headings), None)
        for role, names in HEADINGS.items()
    }
    _check_columns(found, name, frame.columns)

    def typed(role: str, kind: pl.DataType) -> pl.Expr:
        if (heading := found[role]) is None:
            return pl.lit(None, kind)
        given = frame.schema[heading]
        is_ready = given.is_numeric() if kind.is_numeric() else given == kind != pl.String
        column = pl.col(heading) if is_ready else pl.col(heading).cast(pl.String).str.strip_chars()
        if kind == pl.Date and not is_ready:
            return column.str.head(10).str.to_date("%Y-%m-%d", strict=False)
        return column.cast(kind, strict=False)

    text, number, date = (
        partial(typed, kind=kind) for kind in (pl.String(), pl.Float64(), pl.Date())
    )
    if "output_type" in headings:
        frame = frame.filter(pl.col(headings["output_type"]).cast(pl.String) == "quantile")
    label = text("model").fill_null(model)
    if found["model"] and (window := headings.get("window")):
        is_swept = pl.n_unique(window).over(found["model"]) > 1
        label = pl.when(is_swept).then(pl.format("{} ({})", label, window)).otherwise(label)
    table = frame.with_columns(
        model=label,
        location=text("location"),
        target=text("target"),
        round=date("round"),
        horizon=number("horizon").cast(pl.Int64, strict=False),
        date=date("date"),
        level=number("level").round(6),
        value=number("value"),
        counts_from_zero=found["round"] is not None
        and found["round"] == headings.get("reference_date"),
    ).select(*HEADINGS, "counts_from_zero")
    # A target without a date, such as a season's peak, has no observation to meet.
    dated = table.filter(
        pl.col("date").is_not_null() | pl.all_horizontal(pl.col("round", "horizon").is_not_null())
    )
    if dated["level"].has_nulls() or not dated["level"].is_between(0, 1).all():
        raise InputError(
            Message(
                "entries.bad_level",
                "In {name}, the column {column, quoted} must hold quantile levels from 0 to 1.",
                name=name,
                column=found["level"],
            )
        )
    return dated


def _check_columns(found: dict[str, str | None], name: str, columns: Sequence[str]) -> None:
    needed = [role for role in ("level", "value") if not found[role]]
    timing = [role for role in ("date", "round", "horizon") if not found[role]]
    if lacking := needed or timing[: len(timing) // 2]:
        raise InputError(
            Message(
                "entries.no_column",
                "{name} is not a table of quantiles: it has no column {wanted, or}. Its columns "
                "are {columns, quoted}.",
                name=name,
                wanted=HEADINGS[lacking[0]],
                columns=list(columns),
            )
        )
