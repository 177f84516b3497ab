"""Rules of the design that no linter checks."""

import ast
import re
import sys
import tomllib
from collections import defaultdict
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import epivane
from epivane.core.messages.syntax import Fork, OptionName, Slot, parse, walk
from epivane.spec.run_spec import GROUPS, RunSpec

SOURCE = Path(epivane.__file__).parent
TREES = {
    path.relative_to(SOURCE).as_posix(): ast.parse(path.read_text(encoding="utf-8"))
    for path in sorted(SOURCE.rglob("*.py"))
}
OF_EXTRAS = {"chronos", "distributed", "torch", "transformers"}
USED_UNSEEN = {"python-multipart", "vl-convert-python", "xgboost", "xgboost-cpu"}
OPTIONS = {name for command in GROUPS for name in RunSpec(command).declared} | {"config"}


def nodes(kind):
    return [
        (f"{name}:{node.lineno}", node)
        for name, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, kind)
    ]


def calls(*names):
    return [(at, call) for at, call in nodes(ast.Call) if ast.unparse(call.func) in names]


MESSAGES = [
    (at, call.args[0].value, call.args[1].value, call.keywords)
    for at, call in calls("Message", "ReaderMessage")
    if all(isinstance(argument, ast.Constant) for argument in call.args)
]


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("epivane", cache_dir=None)
    # The package's own file only lists the public names, which load on first use.
    modules = graph.modules - {"epivane"}
    imports = {name: graph.find_modules_directly_imported_by(name) & modules for name in modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(modules)


def test_only_the_command_line_names_a_flag():
    flag = re.compile(r"(?<![\w(-])--(?:no-)?([a-z][a-z-]+)\b(?!:)|(?<!\S)-[mcflpr] ")
    texts = [(at, node.value) for at, node in nodes(ast.Constant) if isinstance(node.value, str)]
    texts += [(path.name, path.read_text("utf-8")) for path in SOURCE.rglob("*.html")]
    named = [at for at, text in texts if flag.search(text) and not at.startswith("cli/")]
    assert named == []


def test_errors_are_raised_with_messages():
    kinds = "EpivaneError", "InputError", "SettingError", "ModelError", "WorkerLostError"
    texts = ast.Constant | ast.JoinedStr | ast.BinOp
    assert [at for at, call in calls(*kinds) if isinstance(call.args[0], texts)] == []


def test_a_code_has_one_pattern():
    patterns = defaultdict(set)
    for _, code, pattern, _ in MESSAGES:
        patterns[code].add(pattern)
    assert {code: texts for code, texts in patterns.items() if len(texts) > 1} == {}


def test_every_message_has_its_parameters_and_names_real_options():
    faults = []
    for at, _, pattern, keywords in MESSAGES:
        parts, given = list(walk(parse(pattern))), {keyword.arg for keyword in keywords}
        needed = {part.name for part in parts if isinstance(part, Slot | Fork)}
        named = {part.name for part in parts if isinstance(part, OptionName)}
        faults += [(at, name) for name in (set() if None in given else needed - given)]
        faults += [(at, name) for name in named - OPTIONS]
    assert faults == []


@pytest.mark.parametrize("name", dir(epivane))
def test_every_public_name_loads(name):
    assert getattr(epivane, name) is not None


def test_the_requirements_are_the_libraries_that_the_source_imports():
    project = tomllib.loads((SOURCE.parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    modules = [alias.name for _, node in nodes(ast.Import) for alias in node.names]
    modules += [node.module for _, node in nodes(ast.ImportFrom)]
    foreign = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    homes = packages_distributions()
    imported = {
        canonicalize_name(homes.get(name, [name])[0]) for name in foreign - OF_EXTRAS - {"epivane"}
    }
    assert imported - declared == set()
    assert declared - imported <= USED_UNSEEN
