"""Are the chances calibrated, and better than "this state continues"?"""

import epivane
from benchmarks.alerts.harness import COMMAND
from benchmarks.figures import report
from benchmarks.tasks import Task, load_tasks
from epivane.core.replay import Protocol, replay
from epivane.spec.options.alerts import AlertOptions
from epivane.surveillance.record import AlertRecord, alert_record, calibration
from epivane.surveillance.rules import Rule

TASKS = ["dengue_srilanka", "dengue_thailand"]
_EVERY = 2
_SHARES = {
    "onset_sensitivity": "New outbreaks that had an alert",
    "sensitivity": "All outbreaks that had one",
    "positive_predictive_value": "Alerts that came true",
}
_FORMATS = {
    **dict.fromkeys(("Brier score", "Of persistence", "Of the overall share"), "{:.3f}"),
    **dict.fromkeys(_SHARES.values(), "{:.0%}"),
    "False alerts a place and year": "{:.2f}",
}


def judge(task: Task, model: str, threshold: str) -> AlertRecord:
    panel = epivane.read(task.truth)
    first, *_, last = map(panel.calendar.index, task.origins)
    protocol = Protocol(task.horizon, tuple(range(first, last + 1, _EVERY)))
    past = replay(epivane.model(model), panel, protocol)
    return alert_record(past, Rule.of(panel, AlertOptions(threshold=threshold)))


def chances(*tasks: str, threshold: str = "auto", model: str = "auto") -> None:
    """At every second period of a task's range."""
    skills, bands = [], {}
    chosen = load_tasks(list(tasks) or TASKS)
    for task in chosen:
        record, label = judge(task, model, threshold), f"`{task.name}`"
        skills.append({"Task": label, **_skill(record)})
        for band, _, given, happened in calibration(record.windows).rows():
            bands.setdefault(band, {"Chance": band})[label] = (given, happened)
    run = {
        "command": f"{COMMAND} chances",
        "save": (tasks, threshold, model) == ((), "auto", "auto"),
    }
    report("alerts-chances", skills, _FORMATS, **run)
    pairs = {f"`{task.name}`": "{:.0%} given, {:.0%} came true" for task in chosen}
    report("alerts-calibration", bands.values(), pairs, **run)


def _skill(record: AlertRecord) -> dict[str, float]:
    summary, share = record.summary().row(0, named=True), record.windows["above"].mean()
    return {
        "Brier score": summary["brier"],
        "Of persistence": summary["brier_persistence"],
        "Of the overall share": share * (1 - share),
        **{heading: summary[name] for name, heading in _SHARES.items()},
        "False alerts a place and year": summary["false_alerts_per_place_year"],
    }
