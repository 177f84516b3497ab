"""`epivane compare`."""

from typing import TYPE_CHECKING, Any

from epivane.cli.console import worded
from epivane.cli.flags import with_flags
from epivane.cli.report_tables import say, say_path, show
from epivane.cli.runs import Config, Files, folder_of, groups_of, run_asking, spec_of
from epivane.spec.run_file import PAGE
from epivane.spec.run_spec import RunSpec

if TYPE_CHECKING:
    from epivane.api.comparing import Comparison


@with_flags(groups_of("compare"))
def compare(files: Files = None, *, config: Config = None, **options: Any) -> None:
    """Back-test models on your data, rank them, and forecast with the best.

    The default models are auto, arima, holt-winters, prophet and lstm; flat is always added.
    `-m arima,simple=arima` labels a second ARIMA, for `--set simple.order=1,1,1`. Training starts
    at a location's first case, unless --first says otherwise.

    ```
    epivane compare cases.csv
    epivane compare jhu -c "New Zealand,Japan" -m arima,prophet,lstm -l 2022-04-29 -r 4w
    epivane compare cases.csv -m arima --protocol walk-forward -r 8w --windows 20w,1y,all
    ```
    """
    run_and_summarise(spec_of("compare", files, config, options))


def run_and_summarise(spec: RunSpec) -> None:
    from epivane.api.steps.saving import UnsavedError

    try:
        _summarise(run_asking(spec).result)
    except UnsavedError as error:
        # A full disk must not cost the ranking as well.
        _summarise(error.result)
        raise
    say_undrawn(spec.charts.charts != "none")
    say_path("Report", folder_of(spec) / PAGE)


def say_undrawn(wanted: bool) -> None:
    from epivane.outputs.kit.chart import NO_FILES, can_draw

    if wanted and not can_draw():
        say(f"\n{worded(NO_FILES)}", "yellow")


def _summarise(result: "Comparison") -> None:
    from epivane.outputs.comparison import summary, tables

    say(worded(summary.what_was_tested(result)))
    for verdict in result.verdicts:
        target = verdict.target
        say(f"\n{target}: {worded(verdict.finding)}", "bold")
        say(" ".join(map(worded, verdict.evidence)))
        if result.sheet(target).common.any():
            for table in (tables.ranking, tables.all_scores, tables.extremes):
                show(table(result, target))
            for league in tables.leagues(result, target):
                show(league)
    for warning in dict.fromkeys(
        worded(each) for verdict in result.verdicts for each in verdict.warnings
    ):
        say(f"\n{warning}", "yellow")
    if len(result.failures):
        show(tables.failures(result))
