"""From a file, a frame or a public source to a Panel."""

from pathlib import Path
from typing import Any

from epivane.api.keywords import takes
from epivane.api.steps.provenance import as_sources, read_data
from epivane.core.panel import Panel
from epivane.reading.inspect import Inspection, inspect_source
from epivane.reading.sources.loading import fetch_source
from epivane.spec.options.data import DataOptions, Source
from epivane.spec.options.declaration import FilePath, options_of
from epivane.spec.run_spec import RunSpec


@takes(options_of(DataOptions).values())
def read(source: Source, **options: Any) -> Panel:
    """Read surveillance data. `panel.notes` says how it was understood.

    Args:
        source: A path, a URL, a public source's name, a Polars or pandas frame, or a list of
            those. A Panel is narrowed by the options that select, sum or join.

    Raises:
        NeedsDecision: If it can be read in more than one way. See `inspect` and `answers`.
        EpivaneError: If it cannot be read. The message names the cause.

    Example:
        epivane.read("cases.csv", locations="Tainan City", last="4w").to_frame()
    """
    panel, _ = read_data(RunSpec("forecast", as_sources(source), DataOptions.of(options)))
    return panel


@takes(options_of(DataOptions).values())
def inspect(source: Source, **options: Any) -> Inspection:
    """Say how a source would be read, and what is still to be asked. It takes `read`'s options.

    Raises:
        EpivaneError: If the source cannot be read in any way, but never for an ambiguity.

    Example:
        found = epivane.inspect("cases.csv")
        likeliest = {question.key: question.choices[0] for question in found.open}
        epivane.read("cases.csv", answers=likeliest)
    """
    return inspect_source(list(as_sources(source)), DataOptions.of(options))


def fetch(source: str, out: FilePath | None = None) -> list[Path]:
    """Download a public source or a URL afresh, and return its files.

    They are kept in the cache, where `read` finds them, and copied to the folder `out` if given.
    A download that fails leaves the earlier copy as it was.

    Example:
        epivane.fetch("jhu", out="data")
    """
    return fetch_source(source, None if out is None else Path(out))
