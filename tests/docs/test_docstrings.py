"""Every public name has a docstring with an example, which runs."""

import inspect
import re
import textwrap

import pytest

import epivane

# An array cannot carry a docstring. The example of `LocalModel` uses it.
NAMES = sorted(set(dir(epivane)) - {"LEVELS"})


@pytest.mark.parametrize("name", NAMES)
def test_a_public_names_example_runs(name, folder):
    described = inspect.cleandoc(getattr(epivane, name).__doc__)
    example = re.search(r"^Example:\n((?:(?: {4}.*)?\n)+)", described + "\n", re.M)
    assert example, "It has no section `Example:`."
    exec(textwrap.dedent(example[1]), {"epivane": epivane, "__name__": __name__})
