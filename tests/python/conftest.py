import os
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    """Runs the muster command, and gives its output."""
    def run(*words):
        return subprocess.check_output([sys.executable, "-m", "muster", *words], text=True)
    return run


@pytest.fixture
def unsanitized():
    if "asan" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("the sanitizer holds on to freed memory")
