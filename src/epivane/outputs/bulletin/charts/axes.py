"""What makes a chart stand alone: a title with the date of the data, and an axis with its unit."""

from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel, Target
from epivane.core.periods import Period
from epivane.outputs.bulletin.words import names, periods
from epivane.outputs.kit.chart import Spec
from epivane.outputs.kit.text import Text

DISCREET = {
    "subtitleFontSize": 11.5,
    "subtitlePadding": 4,
    "offset": 10,
    "limit": {"expr": "containerSize()[0] || 700"},
}


def title(text: Text, panel: Panel, about: Text | None = None) -> Spec:
    dated: Text = periods.title(panel.calendar, panel.last_date)
    if about is not None:
        dated = ReaderMessage("chart.subtitle", "{about} · {dated}", about=about, dated=dated)
    return {"text": text, "subtitle": dated, **DISCREET}


def unit(target: Target, period: Period) -> Message:
    return ReaderMessage(
        "chart.unit",
        "{measure, select, rate {Rate} other {{what} "
        "{period, select, day {a day} week {a week} other {a month}}}}",
        measure=names.measure(target),
        what=ReaderMessage(
            "chart.measure",
            "{measure, select, cases {Cases} deaths {Deaths} other {Count}}",
            measure=names.measure(target),
        ),
        period=period,
    )
