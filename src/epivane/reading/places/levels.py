"""Which level of places to read."""

from collections import Counter

import numpy as np

from epivane.core.errors import SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.places.names import folded
from epivane.reading.columns.records import Place
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.questions import Question
from epivane.reading.words import lexicon as lex
from epivane.reading.words.headings import mentions
from epivane.spec.options.data import DataOptions

TOTAL = "total"
_NATIONAL = ("national", "country")


def widest_varied(table: Table, levels: list[str]) -> int:
    """A list's narrow levels are mostly zeros. A few cases from abroad do not make it worldwide."""
    for depth, column in enumerate(levels, 1):
        commonest = np.bincount(table.labels(column).codes).max() / len(table)
        if commonest < (0.9 if mentions(column, lex.COUNTRIES) else 1):
            return depth
    return len(levels)


def wanted_depth(
    table: Table, levels: list[str], likely: list[int], options: DataOptions, log: Log
) -> tuple[int, bool]:
    """How many levels to read, and whether that was asked for. Several `likely` are a question."""
    names = [TOTAL, *levels]
    choices = {TOTAL: Message("level.total", "One sum of everything.")} | {
        column: Message("level.column", "A series for each {column, quoted}.", column=column)
        for column in levels
    }
    if len(likely) > 1:
        choices = {names[depth]: choices[names[depth]] for depth in likely}
    asks = Message("level.asks", "At which level of places should {name} be read?", name=table.name)
    usual = names[likely[0]] if len(likely) == 1 else None
    question = Question("level", asks, choices, usual, lambda text: _level_named(levels, text))
    if len(likely) > 1:
        question.mention(Message("level.mixed", "It mixes rows of several levels."))
    given = options.level and _level_named(levels, options.level)
    if options.level and given is None:
        raise SettingError(
            Message(
                "level.unknown",
                "{name}: Unknown level {level, quoted}.",
                name=table.name,
                level=options.level,
                advice=suggestions(options.level, [*levels, TOTAL]),
            )
        )
    choice = log.decide(question, given or None)
    depth = levels.index(choice) + 1 if choice in levels else 0
    _describe(levels, depth, log)
    return depth, bool(given) or choice != usual


def _level_named(levels: list[str], level: str) -> str | None:
    wanted = folded(level)
    exact = [column for column in levels if folded(column) == wanted]
    if matches := exact or [column for column in levels if wanted in folded(column)]:
        return matches[0]
    return TOTAL if wanted in (TOTAL, *_NATIONAL) else None


def usual_depths(levels: list[str], places: list[Place]) -> list[int]:
    """The narrowest level, unless many places of the level above are not divided at all."""
    depths = Counter(len(place.path) for place in places)
    if len(depths) > 2:
        return sorted(depths, reverse=True)
    deepest, widest = max(depths), min(depths)
    divided = {place.path[:widest] for place in places if len(place.path) == deepest}
    undivided = sum(len(place.path) == widest and place.path not in divided for place in places)
    is_by_country = bool(levels) and widest == 1 and mentions(levels[0], lex.COUNTRIES)
    is_coarse = undivided and (is_by_country or undivided > len(places) / 2)
    return [widest if is_coarse else min(deepest, len(levels))]


def _describe(levels: list[str], depth: int, log: Log) -> None:
    if not depth:
        message = Message("level.one", "Everything is one location.")
        log.say("places", message)
    elif not (column := levels[depth - 1]).startswith("("):
        others = [*(f"'{other}'" for other in levels if other != column), TOTAL]
        advice = Message("level.others", "`level` chooses {others, or}.", others=others)
        log.say(
            "places",
            Message(
                "level.read",
                "Locations are from {column, quoted}.",
                column=column,
                advice=advice if len(others) > 1 else None,
            ),
        )
