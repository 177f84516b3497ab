"""The five papers' claims, and their best models beside `flat` and `auto`.

python -m benchmarks.studies
"""

from pathlib import Path

import cyclopts
import polars as pl

from benchmarks.figures import report
from benchmarks.tasks import SHARED
from epivane.studies.catalogue import run_study
from epivane.studies.findings import Findings
from epivane.studies.new_zealand_covid import COUNTRIES, MODELS, WINDOWS
from epivane.studies.results import KEYS, YARDSTICKS

MAIN_SCORES = {
    "new-zealand-covid": "wsm",
    "india-covid-deep": "mape",
    "covid-hybrid": "rmse",
    "india-diarrhoea-dengue": "rmse",
    "koronadal-dengue": "mse",
}
_COMMAND = "python -m benchmarks.studies"


def main(keep: Path = Path("checkpoints/studies")) -> None:
    """Rerun each study with its default budget and seed.

    Args:
        keep: The folder for finished fits, from which a second run resumes.
    """
    rows = []
    for name, score in MAIN_SCORES.items():
        findings = run_study(name, SHARED / "studies", checkpoints=keep / name)
        claims = findings.claim_table.rename(str.capitalize)
        report(f"study-{name}", claims.to_dicts(), {}, command=_COMMAND)
        rows.append({"Study": f"`{name}`", "Score": score.upper(), **_yardsticks(findings, score)})
        if name == "new-zealand-covid":
            formats = {"flat": "{:.3f}", **dict.fromkeys(MODELS, "{:.3f} ({:.3f})")}
            report("study-new-zealand-wsm", _table_3(findings), formats, command=_COMMAND)
    report("study-yardsticks", rows, {}, command=_COMMAND)


def _yardsticks(findings: Findings, score: str) -> dict[str, int]:
    model, value = pl.col("model"), pl.col(score)
    tests = (
        findings.tables["scores"]
        .group_by(KEYS)
        .agg(
            best=value.filter(~model.is_in(YARDSTICKS)).min(),
            **{name: value.filter(model == name).first() for name in YARDSTICKS},
        )
    )
    return {
        "Tests": len(tests),
        "`flat` equals or beats the paper's best": (tests["flat"] <= tests["best"]).sum(),
        "`auto` beats `flat`": (tests["auto"] < tests["flat"]).sum(),
        "`auto` beats the paper's best": (tests["auto"] < tests["best"]).sum(),
    }


def _table_3(findings: Findings) -> list[dict]:
    scores, rows = findings.results.filter(score="wsm", location=COUNTRIES[0]), []
    for window in WINDOWS:
        own = scores.filter(test=window)
        pairs = {model: own.filter(model=model).select("ours", "paper").row(0) for model in MODELS}
        rows.append({"Window": window, **pairs, "flat": own["flat"][0]})
    return rows


if __name__ == "__main__":
    cyclopts.run(main)
