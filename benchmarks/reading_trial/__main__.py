"""Try the reader on generated files, and count misreads, dead ends and questions.

    python -m benchmarks.reading_trial [--files 5000] [--first 0] [--keep FOLDER]

A file is wrong if it is read without a question and any count, period or place differs from the
truth. It is a dead end if it is refused, if a choice leads to an error or back to its question, or
if no answers lead to the truth.
"""

import argparse
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.figures import report
from benchmarks.reading_trial.trial import Verdict, try_file

OUTCOMES = ("right", "asked", "wrong", "dead end")
_FILES = 5000


def tabulate(verdicts: list[Verdict], by: str, save: bool) -> None:
    groups = {name: [] for name in (*sorted({getattr(v, by) for v in verdicts}), "all")}
    for verdict in verdicts:
        for name in (getattr(verdict, by), "all"):
            groups[name].append(verdict.outcome)
    rows = []
    for name, outcomes in groups.items():
        right, asked, wrong, dead = map(outcomes.count, OUTCOMES)
        shares = {"Right at once": right / len(outcomes), "After questions": asked / len(outcomes)}
        label = {by.title(): name.replace("_", " ").capitalize(), "Files": len(outcomes)}
        rows.append(label | shares | {"Wrong": wrong, "Dead end": dead})
    formats, command = dict.fromkeys(shares, "{:.0%}"), "python -m benchmarks.reading_trial"
    report("reading-trial", rows, formats, command=command, save=save)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, default=_FILES)
    parser.add_argument("--first", type=int, default=0, help="the first file's seed")
    parser.add_argument("--keep", type=Path, help="a folder for the files that fail")
    options = parser.parse_args()
    verdicts = []
    for seed in range(options.first, options.first + options.files):
        with tempfile.TemporaryDirectory() as folder:
            verdicts.append(verdict := try_file(seed, Path(folder)))
            if verdict.outcome in ("wrong", "dead end"):
                print(verdict, flush=True)
                if options.keep:
                    shutil.copytree(folder, options.keep / str(seed), dirs_exist_ok=True)
    tabulate(verdicts, "layout", save=(options.first, options.files) == (0, _FILES))
    tabulate(verdicts, "locale", save=False)
    asked = (key for v in verdicts if v.outcome == "asked" for key in v.detail.split(", "))
    print("\nQuestions:", dict(Counter(key.partition(":")[0] for key in asked).most_common()))


if __name__ == "__main__":
    main()
