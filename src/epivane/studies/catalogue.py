"""The studies by name, and running one."""

import pkgutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from epivane.core.errors import InputError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.places.names import split_names
from epivane.core.work.workers import Jobs
from epivane.studies.findings import Findings
from epivane.studies.papers.paper import Paper
from epivane.studies.rerun import Rerun, Study
from epivane.studies.results import YARDSTICKS

NAMES = (
    "new-zealand-covid",
    "india-covid-deep",
    "covid-hybrid",
    "india-diarrhoea-dengue",
    "koronadal-dengue",
)
_NO_BUDGET = Message("study.no_budget", "A full run of this study is the same as the default one.")


def load(name: str) -> tuple[Study, Paper]:
    if name not in NAMES:
        raise SettingError(
            Message(
                "study.unknown",
                "Unknown study '{name}'.",
                name=name,
                advice=suggestions(name, NAMES),
            )
        )
    module = name.replace("-", "_")
    return (
        pkgutil.resolve_name(f"epivane.studies.{module}:STUDY"),
        pkgutil.resolve_name(f"epivane.studies.papers.{module}:PAPER"),
    )


def run_study(
    name: str,
    data: Path | None = None,
    *,
    locations: str | None = None,
    models: str | None = None,
    full: bool = False,
    seed: int = 0,
    jobs: Jobs = None,
    checkpoints: Path | None = None,
) -> Findings:
    """Rerun a paper. `locations` and `models` are comma lists that narrow it."""
    study, paper = load(name)
    if data is not None and not data.is_dir():
        raise InputError(
            Message(
                "study.not_a_folder", "`data` must be a folder, and {path} is not one.", path=data
            )
        )
    rerun = Rerun(
        data=data,
        locations=_narrowed("location", locations, study.locations),
        models=_narrowed("model", models, study.models, always=YARDSTICKS),
        full=full,
        seed=seed,
        jobs=jobs,
        checkpoints=checkpoints,
    )
    results = study.run(rerun)
    results = replace(results, printed=paper.printed(results))
    failures = pl.concat(comparison.failures for comparison in rerun.comparisons).drop("window")
    complete = rerun.locations == list(study.locations) and set(results.models) >= set(study.models)
    budget = (
        [f"This run had the default budget. {study.budget}"] if study.budget and not full else []
    )
    idle = [_NO_BUDGET] if full and not study.budget else []
    return Findings(
        name=name,
        paper=paper.title,
        protocol=study.protocol,
        claims=[
            replace(claim, on_stand_in=not paper.has_own_data)
            for claim in (paper.claims(results) if complete else ())
        ],
        cautions=[*budget, *map(str, (*idle, *_cautions(rerun, failures, complete)))],
        departures=[*study.departures, *budget],
        sections=[section for section in paper.sections(results) if section.items],
        results=results.beside_paper,
        tables={
            "scores": results.scores,
            "predictions": results.predictions,
            "failures": failures,
            **results.tables,
        },
    )


def _narrowed(
    kind: str, asked: str | None, valid: Sequence[str], always: Sequence[str] = ()
) -> list[str]:
    known = {name.casefold() for name in (*valid, *always)}
    wanted = {name.casefold(): name for name in split_names(asked, lambda _: False)}
    for key, name in wanted.items():
        if key not in known:
            raise SettingError(
                Message(
                    "study.unknown_part",
                    "{kind, select, model {Unknown model of this study '{name}'.} "
                    "other {Unknown location of this study '{name}'.}}",
                    kind=kind,
                    name=name,
                    advice=suggestions(name, valid),
                )
            )
    return [name for name in valid if not wanted or name.casefold() in wanted]


def _cautions(rerun: Rerun, failures: pl.DataFrame, complete: bool) -> Iterator[Message]:
    if not complete:
        yield Message(
            "study.partial",
            "This run lacks some models or locations, so it does not judge the paper's claims.",
        )
    marked = [each.ranking.filter("in_training_range")["model"] for each in rerun.comparisons]
    if names := pl.concat(marked).unique(maintain_order=True).to_list():
        yield Message(
            "study.in_training_range",
            "Some or all of these dates are inside the training range of {models}, whose "
            "training data may include these very series. Its scores may flatter it.",
            models=names,
        )
    for (model,), own in failures.partition_by("model", as_dict=True).items():
        yield Message(
            "study.model_failed",
            "{model} has no score where it failed (see failures.csv). {reason}",
            model=model,
            reason=own["reason"][0],
        )
