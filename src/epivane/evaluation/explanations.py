"""What each model fitted to the latest data, for the locations that a report shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.errors import reason
from epivane.core.messages.message import Message
from epivane.core.model.contract import Model, Tables
from epivane.core.model.local import LocalModel
from epivane.core.panel import Panel
from epivane.core.work.workers import WorkerLostError
from epivane.evaluation.checkpoints import FAILED, Checkpoints, work_key
from epivane.evaluation.resuming import resumed

SHOWN_LOCATIONS = 6


class Subject(NamedTuple):
    """A model to fit to a panel and explain."""

    model: Model
    panel: Panel
    horizon: int
    seed: int


def busiest(panel: Panel, count: int = SHOWN_LOCATIONS) -> list[int]:
    """The positions of the locations with the largest totals, in the panel's order."""
    totals = np.nansum(panel.cube, axis=(1, 2))
    return sorted(np.argsort(-totals, kind="stable")[:count].tolist())


def explanations(subjects: Sequence[Subject], checkpoints: Path | None = None) -> list[Tables]:
    """Each model's own tables. One that fails has a table `failed`, with the reason."""
    store = None if checkpoints is None else Checkpoints(checkpoints)
    label = Message("progress.explanations", "Explaining the models")
    return resumed(store, _explained, subjects, _key, label, kind=lambda each: each.model.label)


def can_explain(model: Model) -> bool:
    """Whether there is anything to be had from fitting it again."""
    return type(model).explain is not Model.explain


def _key(subject: Subject) -> str | None:
    model, panel, *rest = subject
    return work_key(model, panel, "explanation", rest)


def _explained(subject: Subject) -> Tables:
    model, panel, horizon, seed = subject
    shown = panel.take(busiest(panel))
    try:
        # A pooled model learns from every location, so it must be fitted to them all.
        fitted = model.fit(shown if isinstance(model, LocalModel) else panel, horizon, seed)
        return fitted.explain(shown)
    except WorkerLostError:
        raise
    except Exception as error:  # The ranking stands without an explanation.
        return {FAILED: pl.DataFrame({"reason": [str(reason(error))]})}
