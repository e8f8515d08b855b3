"""Fixtures for testing the installed package."""

import subprocess
import sys
from pathlib import Path

import lnrsi
import pytest


@pytest.fixture(scope="session")
def subspaces():
    """Noisy points on three subspaces, and their labels. Neither can be written to."""
    X, labels = lnrsi.make_subspaces(150, 20, n_clusters=3, dimension=3, noise=0.02)
    X.flags.writeable = labels.flags.writeable = False
    return X, labels


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs the package's own copy of the command in an empty folder, and gives what it prints."""
    monkeypatch.chdir(tmp_path)
    program = Path(lnrsi.__file__).with_name("lnrsi")

    def run(*arguments):
        return subprocess.check_output([program, *map(str, arguments)], text=True)

    return run


@pytest.fixture
def python(tmp_path):
    """Runs a script in a new interpreter, and gives what it prints."""

    def run(script):
        (tmp_path / "script.py").write_text(script)
        line = [sys.executable, "script.py"]
        return subprocess.check_output(line, cwd=tmp_path, text=True, timeout=300)

    return run
