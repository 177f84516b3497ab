"""The file of alert rules by disease: a table with a row for each."""

from difflib import SequenceMatcher
from itertools import product, zip_longest
from pathlib import Path

from epivane.core.errors import InputError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.panel import Panel, Target
from epivane.core.places.names import folded, plain
from epivane.reading.formats.table import Table
from epivane.reading.words.lexicon import NO, YES
from epivane.surveillance.diseases.catalogue import Interval, disease_called, disease_of
from epivane.surveillance.diseases.target_rule import Stated
from epivane.surveillance.methods.choice import METHODS, named_method
from epivane.surveillance.methods.official import first_table

_COLUMNS = ("disease", "threshold", "min_cases", "single_case", "generation_interval")
_OTHER_NAMES = {"disease": "target", "threshold": "method"}
_ANSWERS = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
_ALIKE = 0.8
_LAYOUT = Message(
    "rules.layout",
    "It is a table, such as a CSV file, with the column disease and any of threshold, min_cases, "
    "single_case and generation_interval.",
)


def read_rules(path: Path, panel: Panel, disease: str | None) -> dict[str, Stated]:
    """By the name of each target that it speaks of. It may list diseases that the data lacks."""
    table = first_table(path)
    columns = {
        name: table.find(name) or table.find(_OTHER_NAMES.get(name, name)) for name in _COLUMNS
    }
    if columns["disease"] is None or set(table.columns) - set(columns.values()):
        raise InputError(
            Message(
                "rules.columns",
                "{name} has the columns {columns, quoted}.",
                name=path.name,
                columns=table.columns,
                advice=_LAYOUT,
            )
        )
    rows: dict[str, Stated] = {}
    for row in range(len(table)):
        name = _text(table, columns["disease"], row)
        if name and folded(name) in map(folded, rows):
            raise InputError(
                Message(
                    "rules.twice",
                    "{name} has two rows for {disease}.",
                    name=path.name,
                    disease=name,
                )
            )
        if name:
            rows[name] = _stated(table, columns, row)
    found = {target.name: _row_for(target, list(rows), disease) for target in panel.targets}
    _refuse_misspelt(path, rows.keys() - found.values(), [key for key in found if not found[key]])
    if not any(found.values()):
        names = [target.disease or target.name for target in panel.targets]
        raise InputError(
            Message(
                "rules.no_match",
                "{name} names none of the data's diseases: {targets, some}.",
                name=path.name,
                targets=names,
                advice=Message(
                    "rules.name_it", "If the data does not name its disease, add `disease=NAME`."
                ),
            )
        )
    return {target: rows[name] for target, name in found.items() if name}


def _refuse_misspelt(path: Path, unused: set[str], without_rule: list[str]) -> None:
    """Or a disease would keep the default without a word. Hepatitis A is not B misspelt."""
    for name, target in product(sorted(unused), without_rule):
        written, meant = plain(name).split(), plain(target).split()
        pairs = [pair for pair in zip_longest(written, meant, fillvalue="") if pair[0] != pair[1]]
        if all(SequenceMatcher(None, *pair).ratio() > _ALIKE for pair in pairs):
            raise InputError(
                Message(
                    "rules.misspelt",
                    "{name} has a row for {disease, quoted}, which the data lacks.",
                    name=path.name,
                    disease=name,
                    advice=suggestions(name, [target]),
                )
            )


def _row_for(target: Target, names: list[str], disease: str | None) -> str | None:
    """By the target's own name if possible, or else by any name of the same disease."""
    for own in filter(None, (target.name, target.disease, disease)):
        if same := [name for name in names if folded(name) == folded(own)]:
            return same[0]
    known = disease_of(target, disease)
    return next((name for name in names if known and disease_called(name) == known), None)


def _stated(table: Table, columns: dict[str, str | None], row: int) -> Stated:
    cells = {name: _text(table, column, row) for name, column in columns.items()}

    def refusal(name: str, advice: Message) -> InputError:
        return InputError(
            Message(
                "rules.cell",
                "{cell}: {text, quoted} is not understood.",
                cell=table.cell(columns[name] or name, row),
                text=cells[name],
                advice=advice,
            )
        )

    method, least = named_method(cells["threshold"]), cells["min_cases"].removesuffix(".0")
    if cells["threshold"] and method is None:
        raise refusal("threshold", suggestions(cells["threshold"], METHODS))
    if least and not least.isdecimal():
        raise refusal("min_cases", Message("rules.whole", "Write a whole number."))
    if (single := cells["single_case"]) and folded(single) not in _ANSWERS:
        raise refusal("single_case", Message("rules.yes_or_no", "Write yes or no."))
    try:
        interval = Interval.written(cells["generation_interval"] or None)
    except SettingError as error:
        raise refusal("generation_interval", error.message) from None
    return Stated(method, int(least) if least else None, _ANSWERS.get(folded(single)), interval)


def _text(table: Table, column: str | None, row: int) -> str:
    if column is None:
        return ""
    texts, codes = table.labels(column)
    return texts[int(codes[row])]
