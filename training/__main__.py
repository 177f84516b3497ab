"""Train the shipped weights on a CPU: `python -m training nowcast`, then `python -m training`."""

import os
from dataclasses import replace
from pathlib import Path

import cyclopts
import numpy as np

from epivane.core.nowcasting import estimation
from epivane.core.pretrained.network import forward
from epivane.core.pretrained.quantiles import SHIPPED
from epivane.core.pretrained.weights import load_networks, save_networks
from training.corpus import HELD_OUT, Epidemic, load
from training.examples import Examples, training_examples
from training.fit import Recipe, distil, fit
from training.triangles import nowcast_examples, nowcasted_examples
from training.validation import score, validation_examples

CORPUS = Path(os.environ.get("EPIVANE_SHARED", Path(__file__).parents[2] / "shared")) / "corpus"
CHECKPOINTS = Path("checkpoints/training")
_EXAMPLES_A_PROCESS = 700

app = cyclopts.App()


@app.default
def main(
    *,
    corpus: Path = CORPUS,
    out: Path | None = None,
    validate: bool = False,
    examples: int = 3_500_000,
    steps: int = 2500,
    seed: int = 0,
    checkpoints: Path = CHECKPOINTS,
) -> None:
    """Train the forecast's network and write its weights.

    Args:
        corpus: The folder of Parquet files to learn from.
        out: The file to write. By default the package's own, unless validating.
        validate: Leave the held-out sources out of training, and print the scores on them.
        examples: How many to draw. Each takes 1.5 kB of memory, and twice that for a moment.
        steps: Those of the shortest teachers; the others' are in proportion. Long runs recite
            the corpus, and do worse on new outbreaks.
        seed: Decides the examples and the networks' starting weights.
        checkpoints: Where finished teachers wait, so that an interrupted run can go on.
    """
    epidemics = _loaded(corpus)
    held_out = [epidemic for epidemic in epidemics if validate and epidemic.source in HELD_OUT]
    kept = [epidemic for epidemic in epidemics if not (validate and epidemic.source in HELD_OUT)]
    print(f"Drawing {examples:,} examples from {len(kept)} panels")
    nowcaster, processes = load_networks(estimation.SHIPPED), examples // _EXAMPLES_A_PROCESS
    drawn = Examples.joined(
        [
            *training_examples(kept, examples, seed),
            *nowcasted_examples(kept, processes, nowcaster, seed),
        ]
    )
    teachers = [
        *[Recipe(4 * steps, batch=256, muon=False, learning_rate=0.002)] * 4,
        *[Recipe(steps)] * 3,
        *[Recipe(times * steps, width=160) for times in (3, 3, 6, 6)],
    ]
    student = Recipe(8 * steps, width=192, dropout=0, learning_rate=0.002, weight_decay=0.01)
    out = out or (checkpoints / "validation.safetensors" if validate else SHIPPED)
    _train(drawn, teachers, student, seed, checkpoints, out)
    _report(out, held_out)


@app.command
def nowcast(
    *,
    corpus: Path = CORPUS,
    out: Path = estimation.SHIPPED,
    processes: int = 16_000,
    steps: int = 4000,
    seed: int = 0,
    checkpoints: Path = CHECKPOINTS,
) -> None:
    """Train the nowcast's network and write its weights.

    Args:
        processes: How many reporting processes to simulate. Each gives about 65 examples.
        steps: Those of each teacher.
    """
    print(f"Simulating {processes:,} reporting processes")
    drawn = nowcast_examples(_loaded(corpus), processes, seed)
    teacher = Recipe(steps, head=48, batch=1024)
    student = replace(teacher, steps=2 * steps, dropout=0, learning_rate=0.002, weight_decay=0.01)
    _train(drawn, [teacher] * 4, student, seed, checkpoints, out)


def _loaded(corpus: Path) -> list[Epidemic]:
    if not (epidemics := load(corpus)):
        raise SystemExit(f"There are no Parquet files in {corpus}. Give the folder as --corpus.")
    return epidemics


def _train(
    drawn: Examples,
    teachers: list[Recipe],
    student: Recipe,
    seed: int,
    checkpoints: Path,
    out: Path,
) -> None:
    checkpoints.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, recipe in enumerate(teachers):
        paths.append(path := checkpoints / f"{drawn.digest(recipe)}-{index}.safetensors")
        if not path.exists():
            print(f"Training teacher {index + 1} of {len(teachers)} for {recipe.steps:,} steps")
            save_networks([fit(drawn, recipe, seed + index)], path)
    print(f"Distilling for {student.steps:,} steps")
    taught = [each for path in paths for each in load_networks(path)]
    save_networks([distil(drawn, taught, student, seed)], out)
    print(f"Wrote {out}")
    for path in paths:
        path.unlink()


def _report(weights: Path, held_out: list[Epidemic]) -> None:
    for source, examples in validation_examples(held_out).items():
        inputs = examples.past.astype(np.float32), examples.ahead.astype(np.float32)
        quantiles = np.mean([forward(network, *inputs) for network in load_networks(weights)], 0)
        log_wis, half, most = score(examples, quantiles)
        print(f"{source:28} log WIS {log_wis:.4f}, coverage {half:.0%} and {most:.0%}")


if __name__ == "__main__":
    app()
