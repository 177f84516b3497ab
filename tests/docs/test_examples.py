"""The examples in the manual and in `--help` run, and print what the manual shows."""

import importlib
import os
import pkgutil
import re
import shlex
import subprocess
import sys
from functools import partialmethod
from pathlib import Path

import pytest
import requests
from statsmodels.tsa.statespace.mlemodel import MLEModel

import epivane
from benchmarks.figures import pages
from epivane.cli.app import COMMANDS, main
from epivane.models.neural.settings import NeuralSettings

# The commands that are not run here, by a part of each, with what does run them.
ELSEWHERE = {
    "run.py test": "CI",
    "-m benchmarks.": "Whoever saves their results. test_figures.py checks the pages.",
    "-m training": "tests/test_training.py",
    "pip install": "tests/test_installing.py",
    "uv build": "tests/test_installing.py, through the same build backend",
    "HOST": "tests/cli/test_workers.py, with a scheduler on this machine",
    "chap": "Nothing. tests/outputs/test_chap.py calls the model as CHAP does.",
}


@pytest.fixture(autouse=True)
def _thrift(monkeypatch):
    """One process, networks that train for two epochs, and as many steps to a likelihood."""
    # Their default networks are made on import, and would stay short for every later test.
    importlib.import_module("epivane.models.compositions.hybrids")
    check = NeuralSettings.__post_init__

    def shortened(settings):
        check(settings)
        for name in ("epochs", "final_epochs", "update_epochs"):
            if epochs := getattr(settings, name):
                object.__setattr__(settings, name, min(epochs, 2))

    monkeypatch.setattr(NeuralSettings, "__post_init__", shortened)
    monkeypatch.setattr(MLEModel, "fit", partialmethod(MLEModel.fit, maxiter=2))
    monkeypatch.setattr(os, "cpu_count", lambda: 1)


def run_python(code, names):
    """A block that opens with a file's name is that file."""
    if file := re.match(r"# (\w+\.py)\n", code):
        Path(file[1]).write_text(code, encoding="utf-8")
    else:
        exec(code, names)


def run_command(line):
    if any(part in line for part in ELSEWHERE):
        return
    line = re.sub("^python run.py", "epivane", line).partition(" > ")[0]
    program, *words = shlex.split(line, comments=True)
    assert program == "epivane", f"Nothing runs: {line}"
    if words[0] == "app":
        open_the_app(words)
    else:
        main(words)
    if "--out" in words:
        assert Path(words[words.index("--out") + 1]).exists()


def open_the_app(words):
    command = [sys.executable, "-m", "epivane", *words]
    without_browser = os.environ | {"BROWSER": f"{sys.executable} -c pass %s"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=without_browser) as app:
        try:
            assert "Try the example" in requests.get(app.stdout.readline().strip()).text
        finally:
            app.terminate()


def run_session(text, capsys):
    """A command after `$`, then what it prints, in which … stands for anything."""
    line, _, shown = text.removeprefix("$ ").partition("\n")
    capsys.readouterr()
    if shown.startswith("Error:"):
        with pytest.raises(SystemExit, match="1"):
            run_command(line)
    else:
        run_command(line)
    pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("…"))
    assert re.search(pattern, " ".join("".join(capsys.readouterr()).split()))


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, folder, capsys):
    names = {"epivane": epivane, "__name__": __name__}
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", text, re.S | re.M):
        if language == "python":
            run_python(code, names)
        elif language == "console":
            run_session(code, capsys)
        elif language == "sh":
            for line in re.findall(r"^[^#\n].*", code, re.M):
                run_command(line)
        else:
            assert not re.search(r"^epivane ", code, re.M), "A command outside `sh` is not run."


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_a_commands_help_run(name, folder):
    described = pkgutil.resolve_name(f"epivane.cli.commands.{name}:{name}").__doc__
    manual = "".join(page.read_text(encoding="utf-8") for page in pages())
    for line in re.findall(rf"^ *(epivane {name} .*)", described, re.M):
        if not re.search(rf"^{re.escape(line)} *(#|$)", manual, re.M):
            run_command(line)
