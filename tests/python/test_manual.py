"""The manual's examples give what it shows."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def whole_build(command):
    pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    if "spectra" not in command("--help"):
        pytest.skip("built without spectra")


def test_the_python_page(command):
    command("gen", "tweets", "--out", "tweets.json", "--size", "4M")
    failed, attempted = doctest.testfile(str(DOCS / "python.md"), module_relative=False, encoding="utf-8")
    assert attempted > 5 and not failed


def test_the_recipes():
    import muster
    path = os.pathsep.join([os.path.dirname(muster.__file__), os.path.dirname(sys.executable), os.environ["PATH"]])
    recipes = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", (DOCS / "recipes.md").read_text(), re.MULTILINE)
    assert len(recipes) > 15
    for line, shown in recipes:
        run = subprocess.run(line, shell=True, env={**os.environ, "PATH": path}, capture_output=True, text=True)
        assert (run.returncode, run.stdout, run.stderr) == (0, shown, ""), line
