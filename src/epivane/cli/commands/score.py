"""`epivane score`."""

from typing import Annotated, Any

from cyclopts import Parameter

from epivane.cli.commands.compare import run_and_summarise
from epivane.cli.flags import with_flags
from epivane.cli.runs import Config, groups_of, spec_of
from epivane.spec.options.backtest import ScoringOptions
from epivane.spec.options.declaration import options_of

Entries = Annotated[str | None, Parameter(help=options_of(ScoringOptions)["entries"].pattern)]
Observed = Annotated[
    list[str] | None,
    Parameter(help="What happened, such as the hub's target data.", metavar="OBSERVED"),
]


@with_flags(groups_of("score"))
def score(
    entries: Entries = None, files: Observed = None, *, config: Config = None, **options: Any
) -> None:
    """Rank forecasts that were made elsewhere, with the scores, tests and report of compare.

    Each pair of models is compared on the forecasts that both made, so a missing round neither
    helps nor harms a team.

    ```
    epivane score model-output target-hospital-admissions.csv
    epivane score quantiles.csv cases.csv --rank-by wis --baseline ours
    ```
    """
    given = options | ({"entries": entries} if entries else {})
    run_and_summarise(spec_of("score", files, config, given))
