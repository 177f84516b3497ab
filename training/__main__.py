"""Train the shipped weights on a CPU: `python -m training nowcast`, then `python -m training`."""

import os
from pathlib import Path

import cyclopts
import numpy as np

from epivane.core.nowcasting import estimation
from epivane.core.pretrained.features import INPUTS
from epivane.core.pretrained.network import Weights, forward, with_inputs
from epivane.core.pretrained.quantiles import SHIPPED
from epivane.core.pretrained.weights import load_networks, save_networks
from training.corpus import HELD_OUT, Epidemic, load
from training.examples import Examples, training_examples
from training.fit import Recipe, fit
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
    add: Path | None = None,
    examples: int = 2_500_000,
    steps: tuple[int, ...] = (1700, 1700),
    seed: int = 0,
    checkpoints: Path = CHECKPOINTS,
) -> None:
    """Train the forecast's networks and write their weights.

    Args:
        corpus: The folder of Parquet files to learn from.
        out: The file to write. By default the package's own, unless validating.
        validate: Leave the held-out sources out of training, and print the scores on them.
        add: Weights whose networks join the new ones in the average.
        examples: How many to draw. Each takes 1.5 kB of memory, and twice that for a moment.
        steps: Training steps, once for each network. Long runs recite the corpus, and do worse
            on new outbreaks.
        seed: Decides the examples and the networks' starting weights.
        checkpoints: Where finished networks wait, so that an interrupted run can go on.
    """
    epidemics = _loaded(corpus)
    held_out = [epidemic for epidemic in epidemics if validate and epidemic.source in HELD_OUT]
    kept = [epidemic for epidemic in epidemics if not (validate and epidemic.source in HELD_OUT)]
    print(f"Drawing {examples:,} examples from {len(kept)} panels")
    nowcaster, processes = load_networks(estimation.SHIPPED), examples // _EXAMPLES_A_PROCESS
    drawn = Examples.joined(
        [
            training_examples(kept, examples, seed),
            nowcasted_examples(kept, processes, nowcaster, seed),
        ]
    )
    added = [with_inputs(network, *INPUTS) for network in load_networks(add)] if add else []
    out = out or (checkpoints / "validation.safetensors" if validate else SHIPPED)
    _train(drawn, [Recipe(steps=count) for count in steps], added, seed, checkpoints, out)
    _report(out, held_out)


@app.command
def nowcast(
    *,
    corpus: Path = CORPUS,
    out: Path = estimation.SHIPPED,
    processes: int = 20_000,
    steps: tuple[int, ...] = (6000, 6000),
    seed: int = 0,
    checkpoints: Path = CHECKPOINTS,
) -> None:
    """Train the nowcast's networks and write their weights.

    Args:
        processes: How many reporting processes to simulate. Each gives about 65 examples.
        steps: Training steps, once for each network.
    """
    print(f"Simulating {processes:,} reporting processes")
    drawn = nowcast_examples(_loaded(corpus), processes, seed)
    recipes = [Recipe(width=96, head=48, batch=1024, steps=count) for count in steps]
    _train(drawn, recipes, [], seed, checkpoints, out)


def _loaded(corpus: Path) -> list[Epidemic]:
    if not (epidemics := load(corpus)):
        raise SystemExit(f"There are no Parquet files in {corpus}. Give the folder as --corpus.")
    return epidemics


def _train(
    drawn: Examples,
    recipes: list[Recipe],
    added: list[Weights],
    seed: int,
    checkpoints: Path,
    out: Path,
) -> None:
    checkpoints.mkdir(parents=True, exist_ok=True)
    paths = []
    for index, recipe in enumerate(recipes):
        paths.append(path := checkpoints / f"{drawn.digest(recipe)}-{index}.safetensors")
        if not path.exists():
            print(f"Training network {index + 1} of {len(recipes)} for {recipe.steps:,} steps")
            save_networks([fit(drawn, recipe, seed + index)], path)
    save_networks([*(each for path in paths for each in load_networks(path)), *added], out)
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
