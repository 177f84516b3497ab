"""Methods, for the analyst: what each word and number of the bulletin means."""

from collections.abc import Iterator

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin.parts.prospects import GROWTH, PEAK
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import names
from epivane.outputs.kit.report import Fact, Facts, Section
from epivane.outputs.kit.text import Text, paragraph
from epivane.surveillance import growth
from epivane.surveillance.peak import LOOK_BACK
from epivane.surveillance.status import ALERT, WATCH
from epivane.surveillance.thresholds import spanning

_MOST_LINES = 12


def methods(scope: Scope) -> Section:
    bulletin, panel = scope.bulletin, scope.panel
    statuses = bulletin.rule.statuses(panel)
    intervals = bulletin.rule.generation_intervals(panel)
    sources = [intervals[name] for name in scope.diseases if name in intervals]
    facts = [
        Fact(ReaderMessage("methods.model", "Model"), _model(scope)),
        Fact(ReaderMessage("column.threshold", "Threshold"), bulletin.rule.describe(panel)),
        Fact(ReaderMessage("tile.alerts", "On alert"), statuses[ALERT]),
        Fact(ReaderMessage("change.on_watch", "On watch"), statuses[WATCH]),
        Fact(ReaderMessage("methods.late", "Late reports"), _nowcast(scope)),
        Fact(ReaderMessage("methods.totals", "Totals"), _totals(scope)),
        Fact(
            GROWTH,
            paragraph(growth.describe(scope.period), *dict.fromkeys(sources[:_MOST_LINES])),
        ),
        Fact(PEAK, _peak(scope)),
        Fact(ReaderMessage("section.record", "Track record"), _record(scope)),
        Fact(
            ReaderMessage("methods.run", "Run"),
            ReaderMessage(
                "methods.fingerprint",
                "Seed {seed, plain}; data fingerprint {fingerprint}.",
                seed=bulletin.result.seed,
                fingerprint=bulletin.fingerprint,
            ),
        ),
    ]
    title = ReaderMessage("section.methods", "Methods")
    return Section(
        title, [Facts([fact for fact in facts if fact.value]), *_adaptations(scope)], "methods"
    )


def _model(scope: Scope) -> Text:
    name = scope.bulletin.model.name
    model = ReaderMessage(
        "methods.model_name",
        "{name, select, auto {A network pretrained on many epidemics, and adapted to this data "
        "where a back-test shows that this helps (auto).} "
        "other {The forecast is by the model {name}.}}",
        name=name,
    )
    ranges = ReaderMessage("methods.ranges", "A 95% range should hold the outcome 19 times in 20.")
    return paragraph(model, *scope.bulletin.idle_settings, ranges)


def _adaptations(scope: Scope) -> Iterator[Section]:
    """What the model tried on this data, with what it then applied first."""
    tried = [each for each in scope.bulletin.adaptations if each[0] in scope.diseases]
    lines = [
        names.labelled(scope.disease_name(target), said) if scope.has_diseases else said
        for target, _, said in sorted(tried, key=lambda each: not each[1])
    ]
    if lines and scope.place is None:
        title = ReaderMessage("methods.adaptations", "How the model was adapted")
        yield Section(title, [tuple(lines[:_MOST_LINES])])


def _nowcast(scope: Scope) -> Text:
    if (nowcast := scope.bulletin.nowcast) is None:
        return ""
    return ReaderMessage(
        "methods.nowcast",
        "The last {length} are estimated from how late reports have come in before. Statuses, "
        "trends and the forecast rest on those estimates; the year to date counts only reports.",
        length=spanning(scope.period, nowcast.periods),
    )


def _totals(scope: Scope) -> Text:
    if not scope.has_places:
        return ""
    return ReaderMessage(
        "methods.sums",
        "A total that the data does not give is the sum of the places that reported. It has its "
        "own threshold and status, which are not counted among the alerts. Its forecast is summed "
        "along simulated futures, so medians and ranges need not add up.",
    )


def _peak(scope: Scope) -> Text:
    return ReaderMessage(
        "methods.peak",
        "The highest {period, select, day {7-day average} week {week} other {month}} of the past "
        "{length} and the forecast, along each simulated future.",
        period=scope.period,
        length=spanning(scope.period, LOOK_BACK[scope.period]),
    )


def _record(scope: Scope) -> Text:
    return paragraph(
        ReaderMessage(
            "methods.record",
            "{revised, select, "
            "true {Each past forecast and alert used only what was known on its own date.} "
            "other {Each past forecast and alert used only the data up to its own date, though "
            "as it stands now: first reports may have been less complete.}}",
            revised=scope.panel.revisions is not None,
        ),
        ReaderMessage("methods.brier", "The Brier score is the mean squared error of the chances."),
    )
