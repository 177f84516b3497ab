"""The studies by name, and running one."""

import pkgutil
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from epivane.core.errors import InputError, SettingError, unknown
from epivane.core.workers import Jobs
from epivane.evaluation.verdict import listing
from epivane.outputs.study import Findings
from epivane.studies.rerun import Rerun, Study
from epivane.studies.results import YARDSTICKS

NAMES = (
    "new-zealand-covid",
    "india-covid-deep",
    "covid-hybrid",
    "india-diarrhoea-dengue",
    "koronadal-dengue",
)


def study(name: str) -> Study:
    if name not in NAMES:
        raise SettingError(unknown("study", name, NAMES))
    found: Study = pkgutil.resolve_name(f"epivane.studies.{name.replace('-', '_')}:STUDY")
    return found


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
    chosen = study(name)
    if data is not None and not data.is_dir():
        raise InputError(f"--data must be a folder, and {data} is not one.")
    rerun = Rerun(
        data=data,
        locations=_narrowed("location", locations, chosen.locations),
        models=_narrowed("model", models, chosen.models, always=YARDSTICKS),
        full=full,
        seed=seed,
        jobs=jobs,
        checkpoints=checkpoints,
    )
    output = chosen.run(rerun)
    failures = pl.concat(comparison.failures for comparison in rerun.comparisons)
    scored = set(output.results.scores["model"])
    complete = rerun.locations == list(chosen.locations) and scored >= set(chosen.models)
    return Findings(
        name=name,
        paper=chosen.paper,
        protocol=chosen.protocol,
        claims=chosen.claims(output) if complete else [],
        cautions=_cautions(rerun, failures, complete),
        departures=output.departures,
        sections=output.sections,
        results=output.results.beside_paper,
        tables={
            "scores": output.results.scores,
            "predictions": output.results.predictions,
            "failures": failures.drop("window"),
            **output.tables,
        },
    )


def _narrowed(
    kind: str, asked: str | None, valid: Sequence[str], always: Sequence[str] = ()
) -> list[str]:
    wanted = {
        name.strip().casefold(): name.strip() for name in (asked or "").split(",") if name.strip()
    }
    known = {name.casefold() for name in (*valid, *always)}
    for key, name in wanted.items():
        if key not in known:
            raise SettingError(unknown(f"{kind} of this study", name, valid))
    return [name for name in valid if not wanted or name.casefold() in wanted]


def _cautions(rerun: Rerun, failures: pl.DataFrame, complete: bool) -> list[str]:
    cautions = []
    if not complete:
        cautions.append(
            "This run lacks some models or locations, so it does not judge the paper's claims."
        )
    if not rerun.full:
        cautions.append("This is the default budget. The departures say what --full adds.")
    marked = [each.ranking.filter("in_training_range")["model"] for each in rerun.comparisons]
    if names := pl.concat(marked).unique(maintain_order=True).to_list():
        cautions.append(
            f"Some or all of these dates are inside the training range of {listing(names)}, whose "
            "training data may include these very series. Its scores may flatter it."
        )
    for (model,), own in failures.partition_by("model", as_dict=True).items():
        cautions.append(
            f"{model} has no score where it failed (see failures.csv). {own['reason'][0]}"
        )
    return cautions
