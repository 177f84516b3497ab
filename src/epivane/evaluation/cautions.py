"""What could make a back-test flatter a model, or test something else than was asked."""

import datetime as dt
from collections.abc import Iterator, Sequence

import numpy as np

from epivane.core.arrays import Bools
from epivane.core.messages.message import Message
from epivane.core.replay import Backtest
from epivane.evaluation.design import Design
from epivane.evaluation.trials import Trial


def cautions(design: Design, trials: Sequence[Trial]) -> list[Message]:
    """Those that hold whichever target is scored."""
    own = [trial for trial in trials if not trial.is_submitted]
    found = [
        *_versions(own, len(own) < len(trials)),
        *(each for trial in own for each in _idle(trial)),
    ]
    found += _idle_options(design, trials[0].entry.protocol.origins)
    return [each for at, each in enumerate(found) if each not in found[:at]]


def overlaps_training(past: Backtest, trained_until: dt.date | None) -> bool:
    """Whether a model was trained beforehand on data that reaches into its back-test."""
    if trained_until is None or not past.protocol.origins:
        return False
    return past.panel.calendar.date(past.protocol.origins[0] + 1) <= trained_until


def saw_later_version(past: Backtest) -> Bools:
    """By origin: whether revised data has no version that ends there, so a later one stood in."""
    revisions, origins = past.panel.revisions, past.protocol.origins
    return (
        np.zeros(len(origins), bool) if revisions is None else ~np.isin(origins, revisions.reaches)
    )


def _versions(own: Sequence[Trial], has_entries: bool) -> Iterator[Message]:
    if not own:
        return
    past = own[0].backtest
    if count := int(saw_later_version(past).sum()):
        yield Message(
            "backtest.later_version",
            "At {count} of the {total} origins the data has no version of its own, so the models "
            "saw later revisions. That flatters them; the predictions mark those as later_version.",
            count=count,
            total=len(past.protocol.origins),
        )
    elif has_entries and past.panel.revisions is None:
        yield Message(
            "backtest.hindsight",
            "The forecasts of {models} were made from today's data, and the entries from what was "
            "known at the time. If the data has been revised, that flatters the former.",
            models=list(dict.fromkeys(trial.entry.label for trial in own)),
        )


def _idle_options(design: Design, origins: Sequence[int]) -> Iterator[Message]:
    if isinstance(design.origins, int) and design.origins > len(origins):
        yield Message(
            "backtest.fewer_origins",
            "The data has room for only {count} of the {asked} origins.",
            count=len(origins),
            asked=design.origins,
        )
    if len(origins) == 1 and (design.refit_every or design.fit_once or not design.update):
        yield Message(
            "backtest.one_fit",
            "With one origin, `refit_every`, `update` and `fit_once` have no effect.",
        )
    elif not design.update and design.refits_every(len(origins)) == 1:
        yield Message(
            "backtest.no_updates",
            "`update` has no effect: models are fitted afresh at every origin.",
        )


def _idle(trial: Trial) -> Iterator[Message]:
    """On what the model is given at the last origin."""
    past, protocol = trial.backtest, trial.entry.protocol
    seen = past.panel.until(
        protocol.origins[-1], known_ahead=protocol.horizon * protocol.known_covariates
    )
    seen = seen.latest(protocol.window)
    for remark in trial.entry.model.idle_settings(seen, protocol.horizon):
        is_named = trial.name == remark.parameters.get("model")
        yield (
            remark
            if is_named
            else Message("backtest.of_trial", "{trial}: {remark}", trial=trial.name, remark=remark)
        )
    history = vars(trial.entry.model).get("history")
    if protocol.window and history and history < seen.n_periods:
        yield Message(
            "backtest.history_cuts",
            "{trial} uses only the last {count} periods of its window, as its setting history "
            "asks.",
            trial=trial.name,
            count=history,
        )
    if protocol.window and protocol.window > protocol.origins[-1]:
        yield Message(
            "backtest.window_too_long",
            "The training window {window} holds all the data before every origin.",
            window=trial.entry.window,
        )
    if protocol.known_covariates and not past.panel.covariates:
        yield Message(
            "backtest.no_covariates",
            "`known_covariates` has no effect: the data has no covariates.",
        )
