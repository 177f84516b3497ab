"""Ranking forecasts that were made elsewhere."""

import re

from epivane.api.comparing import Comparison, saved
from epivane.api.steps.judging import entries_of, scoring_of
from epivane.api.steps.provenance import read_data
from epivane.api.steps.saving import check_out
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.evaluation.design import Design
from epivane.evaluation.trials import BASELINE, run_trials
from epivane.models import registry
from epivane.spec.run_file import PAGE
from epivane.spec.run_spec import RunSpec

_SAYS_BASELINE = re.compile(r"baseline|(^|-)flat$", re.IGNORECASE)


def run_scoring(spec: RunSpec) -> Comparison:
    """The spec's files are what was observed. Entries without a baseline get the flat forecast."""
    options = spec.scoring
    panel, spec = read_data(spec)
    check_out(spec, [PAGE])
    entries = entries_of(options, panel)
    if entries is None:
        raise SettingError(
            Message("score.no_entries", "Name the forecasts to score, as `entries`.")
        )
    baseline = options.baseline or next(filter(_SAYS_BASELINE.search, entries.names), BASELINE)
    is_run = baseline == BASELINE and BASELINE not in entries.names
    models = {BASELINE: registry.create(BASELINE)} if is_run else {}
    scoring = scoring_of(options, list(models), entries, baseline)
    design = Design(protocol="rolling", horizon=entries.protocol.horizon, origins=entries.rounds)
    trials = (
        *entries.trials(),
        *run_trials(design.entries(models, entries.panel), entries.panel, 0),
    )
    return saved(Comparison(entries.panel, design, scoring, trials, notes=entries.notes, spec=spec))
