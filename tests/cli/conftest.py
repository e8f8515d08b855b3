"""Fixtures for testing the command as its users run it."""

import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

BUILT = Path(__file__).resolve().parents[2] / "build" / "lnrsi"


class Command:
    """Runs `lnrsi` in a test's own folder. LNRSI_COMMAND names another build of it."""

    def __init__(self, folder):
        self.folder = folder
        self.path = str(Path(os.environ.get("LNRSI_COMMAND", BUILT)).resolve())

    def line(self, *arguments):
        return [self.path, *map(str, arguments)]

    def __call__(self, *arguments, status=0, **options):
        """Run to the end and check the exit status. `options` go to subprocess.run."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            self.line(*arguments),
            cwd=self.folder,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=600,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    def labels(self, *arguments, **options):
        """The labels that a command prints."""
        return np.array(self(*arguments, **options).stdout.split(), int)

    def summary(self, *arguments, **options):
        """The --json summary of a command."""
        self(*arguments, "--json", "summary.json", **options)
        return json.loads((self.folder / "summary.json").read_text())

    def refusal(self, *arguments, status=2, **options):
        """The one line with which a command refuses to run."""
        done = self(*arguments, status=status, **options)
        assert not done.stdout
        assert done.stderr.startswith("lnrsi: ") and done.stderr.count("\n") == 1, done.stderr
        return done.stderr

    def read(self, *arguments, **options):
        """The matrix that the command finds in its inputs."""
        printed = self("convert", *arguments, **options).stdout
        return np.loadtxt(io.StringIO(printed), delimiter=",", ndmin=2)

    def array(self, *arguments):
        """The same, in its own precision and shape."""
        self("convert", *arguments, "-o", "out.npy")
        return np.load("out.npy")

    def notes(self, *arguments):
        """What the command says about its inputs."""
        return "\n".join(self.summary("convert", *arguments, "--check")["notes"])


@pytest.fixture
def lnrsi(tmp_path, monkeypatch):
    """The command. The test runs in the same empty folder, so files need only a name."""
    command = Command(tmp_path)
    monkeypatch.chdir(tmp_path)
    return command


@pytest.fixture
def planes():
    """Sixty points on three planes in six dimensions, and their labels."""
    angles = np.pi * np.arange(20) / 20
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.kron(np.eye(3), circle), np.repeat(np.arange(3), 20)
