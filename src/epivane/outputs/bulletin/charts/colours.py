"""Warm against cool, and darker with risk, so that the order survives colour blindness."""

from collections.abc import Mapping

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.kit.chart import ALERT_FILL, WATCH_FILL, Spec
from epivane.outputs.kit.text import Text
from epivane.surveillance.status import ALERT, LOW, NO_HISTORY, NO_THRESHOLD, SILENT, WATCH

COOL, PALE, GREY = "#cfe3f1", "#d9d9d9", "#9aa1ab"
STATUSES = {
    ALERT: ALERT_FILL,
    WATCH: WATCH_FILL,
    LOW: COOL,
    NO_HISTORY: PALE,
    NO_THRESHOLD: PALE,
    SILENT: GREY,
}


def key(field: str, fills: Mapping[ReaderMessage, str], title: Text | None = None) -> Spec:
    """The colour of a field, with a legend that fits the width."""
    legend = {
        "title": title,
        "titleLimit": 300,
        "columns": 3 if len(fills) <= 3 else {"expr": "(containerSize()[0] || 720) < 560 ? 2 : 6"},
        "symbolType": "square",
        "symbolStrokeColor": GREY,
        "symbolStrokeWidth": 0.5,
    }
    scale = {"domain": list(fills), "range": list(fills.values())}
    return {"field": field, "type": "nominal", "scale": scale, "legend": legend}
