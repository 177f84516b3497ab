"""Numbers such as -9 and 9999, which stand among counts for a report that is missing."""

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.messages.message import Message
from epivane.reading.log import Log
from epivane.reading.questions import HINT, STRONG, Question

_BELOW, _ABOVE = (-1, -8, -9, -88, -99), (999, 9999, 99999)
_FAR_ABOVE = 5


def without_codes(counts: Floats, column: str, log: Log) -> Floats:
    """A code stands apart from all the counts: the only one below zero, or far above the rest."""
    low, high = np.fmin.reduce(counts, initial=0), np.fmax.reduce(counts, initial=0)
    if high in _ABOVE and 0 < _FAR_ABOVE * counts[counts < high].max(initial=0) < high:
        code, is_plain = high, high > 999 or np.count_nonzero(counts == high) > 1
    elif (
        low in _BELOW
        and not ((counts > low) & (counts < 0)).any()
        and _is_no_correction(counts, low)
    ):
        code, is_plain = low, low < -1
    else:
        return counts
    asks = Message(
        "codes.asks",
        "In {column, quoted}, does {code, plain} mean that nothing was reported?",
        column=column,
        code=int(code),
    )
    choices = {
        "missing": Message("codes.missing", "Yes: it is a code for missing."),
        "number": Message("codes.number", "No: it is the number that was reported."),
    }
    question = Question(f"code:{column}", asks, choices)
    question.favour("missing", STRONG if is_plain else HINT)
    if log.decide(question) == "number":
        return counts
    said = Message(
        "codes.read",
        "In {column, quoted}, {code, plain} was read as missing.",
        column=column,
        code=int(code),
    )
    log.warn("missing", said)
    return np.where(counts == code, np.nan, counts)


def _is_no_correction(counts: Floats, low: float) -> bool:
    """Corrections differ in size, unless the counts are so small that one case is all there is."""
    return bool(np.count_nonzero(counts == low) > 2 and (low < -1 or np.nanmedian(counts) >= 5))
