"""Save the benchmarks' tables, and write them into the docs: `python -m benchmarks.figures`.

A benchmark calls `report`, which saves `results/NAME.json`. A page takes the whole table between
two comments:

    <!-- table: accuracy -->
    <!-- end -->

A sentence takes one cell as a reference link. Its target is the section that gives the method, and
its title is `table | row | column`, with `| format` to show the cell otherwise than the table does:

    The ratio is [0.90][flusight].

    [flusight]: docs/accuracy.md#the-default-model "accuracy | FluSight | Log WIS ratio | {:.2f}"
"""

import json
import os
import platform
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
RESULTS = Path(__file__).parent / "results"
_TABLE = re.compile(r"^<!-- table: ([\w-]+) -->\n.*?^<!-- end -->$", re.S | re.M)
_DEFINITION = re.compile(r'^\[([\w-]+)\]: \S+ "(.+ \| .+)"$', re.M)
_FIGURE = re.compile(r"\[[^][]*\]\[([\w-]+)\]")


@dataclass(frozen=True)
class Table:
    """Rows of raw values, with where they came from."""

    command: str
    commit: str
    machine: str
    formats: dict[str, str]
    rows: list[dict[str, Any]]

    @classmethod
    def load(cls, name: str) -> "Table":
        return cls(**json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8")))

    def save(self, name: str) -> None:
        text = json.dumps(asdict(self), ensure_ascii=False, indent=1, allow_nan=False)
        (RESULTS / f"{name}.json").write_text(text + "\n", encoding="utf-8")

    def markdown(self) -> str:
        columns = list(dict.fromkeys(column for row in self.rows for column in row))
        cells = [[self._shown(row, column) for column in columns] for row in self.rows]
        head, *body = (f"| {' | '.join(line)} |" for line in [columns, *cells])
        source = f"From `{self.command}` at commit {self.commit}, on {self.machine}."
        return "\n".join([head, "|---" * len(columns) + "|", *body, "", source])

    def figure(self, label: str, column: str, template: str | None = None) -> str:
        """A cell of the one row that `label` names, by any of its texts, without * and `."""
        rows = [row for row in self.rows if label in map(_plain, row.values())]
        if len(rows) != 1 or rows[0].get(column) is None:
            raise LookupError(f"No single figure has the row {label!r} and the column {column!r}.")
        return self._shown(rows[0], column, template)

    def _shown(self, row: dict[str, Any], column: str, template: str | None = None) -> str:
        value = row.get(column)
        if value is None or isinstance(value, str):
            return "–" if value is None else value
        template = template or self.formats.get(column, "{:,}")
        return template.format(*value) if isinstance(value, list) else template.format(value)


def report(
    name: str,
    rows: Iterable[Mapping[str, Any]],
    formats: Mapping[str, str],
    *,
    command: str,
    save: bool = True,
) -> None:
    """Print a table, and save it for the docs.

    Args:
        name: Of the file under `results/`.
        rows: Each maps headings to a text, a number, a tuple of numbers or None.
        formats: By heading, as `str.format` takes them: `"{:.1f} s"`, or `"{:.2f}–{:.2f}"` for a
            pair. Texts are shown as they are.
        command: What a reader types to get this table.
        save: False for a partial or thinned run, which must not replace the published one.
    """
    stored = [{heading: _stored(value) for heading, value in row.items()} for row in rows]
    table = Table(command, _commit(), _machine(), dict(formats), stored)
    print(f"\n{table.markdown()}", flush=True)
    if save:
        table.save(name)


def pages() -> list[Path]:
    return [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def filled(page: str) -> str:
    """A page's text, with the saved results in its marked places."""
    figures = {}
    for key, title in _DEFINITION.findall(page):
        name, *cell = title.split(" | ")
        figures[key] = Table.load(name).figure(*cell)
    page = _FIGURE.sub(lambda found: f"[{figures[found[1]]}][{found[1]}]", page)
    return _TABLE.sub(
        lambda found: (
            f"<!-- table: {found[1]} -->\n{Table.load(found[1]).markdown()}\n<!-- end -->"
        ),
        page,
    )


def tables_in(page: str) -> list[str]:
    return _TABLE.findall(page)


def _plain(value: Any) -> str | None:
    return re.sub(r"[*`]", "", value) if isinstance(value, str) else None


def _stored(value: Any) -> Any:
    """As JSON holds it. Five digits are more than any table shows."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_stored(part) for part in value]
    if isinstance(value, float):
        return None if value != value else float(f"{value:.5g}")
    return value


def _commit() -> str:
    words = ["git", "-C", str(ROOT), "rev-parse", "--short=7", "HEAD"]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


def _machine() -> str:
    about = Path("/proc/cpuinfo")
    named = about.exists() and re.search(r"model name\s*: (.*)", about.read_text("utf-8"))
    processor = named[1] if named else platform.processor()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{cores} {'core' if cores == 1 else 'cores'} of {processor}"


if __name__ == "__main__":
    for path in pages():
        before = path.read_text(encoding="utf-8")
        if (after := filled(before)) != before:
            path.write_text(after, encoding="utf-8")
            print(f"Rewrote {path.relative_to(ROOT)}")
