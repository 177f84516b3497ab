"""`epivane study`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from epivane.cli.commands.compare import say_undrawn
from epivane.cli.flags import with_flags
from epivane.cli.report_tables import say, say_path, show
from epivane.cli.runs import Config, folder_of, groups_of, spec_of
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.spec.options.declaration import options_of
from epivane.spec.options.study import StudyOptions
from epivane.spec.run_file import PAGE

if TYPE_CHECKING:
    from epivane.studies.findings import Findings

Name = Annotated[str | None, Parameter(help=options_of(StudyOptions)["name"].pattern)]


@with_flags(groups_of("study"))
def study(name: Name = None, *, config: Config = None, **options: Any) -> None:
    """Rerun one of the five papers, and set its figures beside ours, flat's and auto's.

    Finished fits are kept in the output folder, so the same command resumes after an interruption.

    ```
    epivane study covid-hybrid
    epivane study new-zealand-covid -c "New Zealand" -m arima
    epivane study india-covid-deep --data studies -c Kerala -m cnn
    ```
    """
    from epivane.api.steps.saving import check_out, recording
    from epivane.studies.catalogue import NAMES, run_study

    spec = spec_of("study", (), config, options | ({"name": name} if name else {}))
    chosen, out = spec.study, folder_of(spec)
    if chosen.name is None:
        raise SettingError(Message("study.unnamed", "Name a study: {names, or}.", names=NAMES))
    check_out(spec, [PAGE])
    findings = run_study(
        chosen.name,
        None if chosen.data is None else Path(chosen.data),
        locations=chosen.locations,
        models=chosen.models,
        full=chosen.full,
        seed=chosen.seed,
        jobs=spec.running.workers,
        checkpoints=out / "checkpoints",
    )
    with recording(spec, out) as draft:
        findings.write(draft, spec.charts.charts, spec.charts.size)
    _summarise(findings)
    say_undrawn(spec.charts.charts != "none")
    say_path("Report", out / PAGE)


def _summarise(findings: "Findings") -> None:
    from epivane.outputs.kit.table import Table

    say(findings.paper, "bold")
    say(findings.protocol)
    for item in findings.sections[0].items:
        if isinstance(item, Table) and len(item.frame):
            show(item)
    for claim in findings.claims:
        say(f"\n{claim.finding.capitalize()}: {claim.text}", "bold")
        say(claim.evidence)
    for caution in findings.cautions:
        say(f"\n{caution}", "yellow")
