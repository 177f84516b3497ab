"""What a period without a row means."""

from collections.abc import Sequence

import numpy as np

from epivane.core.arrays import Bools, Floats, median_observed
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.reading.columns.records import Records
from epivane.reading.log import Log
from epivane.reading.questions import HINT, STRONG, Question

_FEWEST_ONES, _SMALL = 10, 4


def zero_targets(
    panel: Panel, absent: Bools, tables: Sequence[Records], given: str | None, log: Log
) -> list[bool]:
    """For each target, whether its `absent` cells are zero. DHIS2 is told so for each element."""
    if all(table.omits_zeros and not table.is_list for table in tables):
        return [
            _are_zeros(
                f"absent:{target.name}", panel.cube[:, at], absent[:, at], tables, given, log
            )
            for at, target in enumerate(panel.targets)
        ]
    counts = [at for at, target in enumerate(panel.targets) if target.kind == "count"]
    chosen = counts if 0 < len(counts) < len(panel.targets) else slice(None)
    values = panel.cube[:, chosen].reshape(-1, panel.n_periods)
    is_zero = _are_zeros(
        "absent", values, absent[:, chosen].reshape(values.shape), tables, given, log
    )
    return [is_zero and (given is not None or target.kind == "count") for target in panel.targets]


def _are_zeros(
    key: str, values: Floats, absent: Bools, tables: Sequence[Records], given: str | None, log: Log
) -> bool:
    choices = {
        "missing": Message("absent.missing", "Nothing was reported."),
        "zero": Message("absent.zero", "There were no cases."),
    }
    asks = Message("absent.asks", "What does a period without a row mean?")
    question = Question(key, asks, choices, usual="missing")
    is_list, has_zeros = all(table.is_list for table in tables), bool((values == 0).any())
    if is_list:
        question.favour("zero", STRONG, Message("absent.list", "A list has rows only for cases."))
    elif has_zeros:
        question.favour(
            "missing", STRONG, Message("absent.stored", "Zeros have rows of their own.")
        )
    elif all(table.omits_zeros for table in tables):
        question.favour(
            "zero", STRONG, Message("absent.dhis2", "DHIS2 stores no zeros by default.")
        )
    elif absent.any() and (ones := int((values == 1).sum())) >= _FEWEST_ONES // 2:
        # Counts so small would often be zero, and it is the quiet places that lack rows.
        gaps = absent.sum(1)
        is_quiet = np.sum(gaps * (median_observed(values) <= _SMALL)) > 0.5 * gaps.sum()
        is_clear = (
            ones >= _FEWEST_ONES
            and ones >= (values == 2).sum() * 0.7
            and gaps.sum() >= _FEWEST_ONES
        )
        why = Message("absent.ones", "It has {ones} ones, and never a zero.", ones=ones)
        question.favour(
            "zero",
            (STRONG if is_clear else HINT)
            * bool(is_quiet or (is_clear and gaps.sum() < 20 * ones)),
            why,
        )
    is_zero = log.decide(question, given) == "zero"
    if is_zero:
        message = Message(
            "absent.read_zero",
            "{is_list, select, true {In a list} other {This table stores no zeros, so}} a period "
            "with no row is zero.",
            is_list=is_list,
            advice=Message("absent.keep", "To leave them missing, add `absent=missing`."),
        )
        log.say("missing", message)
    elif absent.any():
        message = Message(
            "absent.read_missing",
            "In a table of totals a period with no row is missing, as "
            "{count, plural, one {# is} other {# are}}.",
            count=int(absent.sum()),
            advice=Message("absent.fill", "To read them as zero, add `absent=zero`."),
        )
        is_doubtful = given is None and not has_zeros and (values == 1).any()
        (log.warn if is_doubtful else log.say)("missing", message)
    return is_zero
