"""Statuses through real epidemics, week by week, each week without the last one's run."""

import datetime as dt

import numpy as np

import epivane
from benchmarks.alerts.harness import COMMAND
from benchmarks.figures import report
from benchmarks.tasks import FOLDER
from epivane.core.arrays import Bools
from epivane.core.panel import Panel

_REPLAYS = {
    "Brazil, November 2023 to June 2024": ("brazil", dt.date(2023, 11, 4), dt.date(2024, 6, 29)),
    "Sri Lanka, October 2023 to February 2024": (
        "srilanka",
        dt.date(2023, 10, 6),
        dt.date(2024, 2, 23),
    ),
    "Sri Lanka, January 2023 to February 2024": (
        "srilanka",
        dt.date(2023, 1, 6),
        dt.date(2024, 2, 23),
    ),
}
_RETURN_WITHIN = 4
_FORMATS = {
    "Mean week of their first alert": "{:.1f}",
    "Ended alerts back within four weeks": "{} of {}",
    "Time on alert, with an epidemic": "{:.0%}",
    "And without": "{:.0%}",
}


def epidemics() -> None:
    """Beside a plainer rule: an even chance of touching the mean plus 2 deviations.

    A place went on to an epidemic if its peak was twice the median peak of the five years before.
    Weeks count from the replay's start, and a place that is never on alert counts its length.
    """
    rows, replayed = [], {}
    for title, (name, first, last) in _REPLAYS.items():
        panel = epivane.read(FOLDER / "tasks" / f"dengue_{name}.parquet")
        origins = range(panel.calendar.index(first), panel.calendar.index(last) + 1)
        for origin in origins:
            if (name, origin) not in replayed:
                replayed[name, origin] = _on_alert(panel.until(origin))
        years = panel.values[:, origins[0] - 260 : origins[0]].reshape(-1, 5, 52)
        usual_peak = np.median(np.nanmax(years, axis=-1), axis=1)
        went_on = np.nanmax(panel.values[:, origins], axis=1) > 2 * usual_peak
        by_rule = np.stack([replayed[name, origin] for origin in origins], axis=-1)
        for rule, alerts in zip(("`auto`", "`mean+2sd`"), by_rule, strict=True):
            rows.append({"Replay": title, "Rule": rule, **_scores(alerts, went_on)})
    report("alerts-epidemics", rows, _FORMATS, command=f"{COMMAND} epidemics")


def _on_alert(panel: Panel) -> Bools:
    """By rule and series."""
    result = epivane.forecast(panel, jobs=1)
    new, old = (
        epivane.outlook(result, name).alerts.sort("location") for name in ("auto", "mean+2sd")
    )
    order = np.argsort(np.argsort([place.id for place in panel.locations]))
    return np.array([new["status"] == "alert", old["probability"].fill_null(0) >= 0.5])[:, order]


def _scores(alerts: Bools, went_on: Bools) -> dict[str, object]:
    first = np.where(alerts.any(1), alerts.argmax(1), alerts.shape[1])
    # An alert that ends in the last weeks has had no time to come back.
    rows, weeks = np.nonzero((alerts[:, :-1] & ~alerts[:, 1:])[:, :-_RETURN_WITHIN])
    back = alerts[rows[:, None], weeks[:, None] + 2 + np.arange(_RETURN_WITHIN)].any(1)
    return {
        "Epidemics": went_on.sum(),
        "Mean week of their first alert": first[went_on].mean(),
        "Ended alerts back within four weeks": (back.sum(), len(back)),
        "Time on alert, with an epidemic": alerts[went_on].mean(),
        "And without": alerts[~went_on].mean(),
    }
