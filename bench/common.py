"""Running, timing and tabulating, shared by the benchmarks."""

import ctypes
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TextIO, TypeVar

import numpy as np
from scipy.optimize import linear_sum_assignment

ROOT = Path(__file__).resolve().parent.parent
COMMAND = ROOT / "build" / "lnrsi"
RESULTS = ROOT / "build" / "bench"

T = TypeVar("T")


@dataclass
class Run:
    seconds: float
    peak_mb: float
    stdout: str


def run(*arguments: object) -> Run:
    """Run a program to its end, measuring the whole process."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # GNU time starts the program, so that this process's own memory is not counted.
        line = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *map(str, arguments)]
        done, seconds = timed(lambda: subprocess.run(line, capture_output=True, text=True))
        if done.returncode != 0:
            raise RuntimeError(f"{' '.join(line[5:])} failed: {done.stderr}")
        return Run(seconds, int(peak.read()) / 1024, done.stdout)


def run_lnrsi(*arguments: object) -> tuple[np.ndarray, dict[str, Any], Run]:
    """Run a command that prints labels; return them, its JSON summary and its cost."""
    with tempfile.TemporaryDirectory() as folder:
        summary = Path(folder) / "summary.json"
        cost = run(COMMAND, *arguments, "--quiet", "--json", summary)
        return np.array(cost.stdout.split(), int), json.loads(summary.read_text()), cost


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def measured(work: Callable[[], T]) -> tuple[T, float, float]:
    """The result, the seconds, and the most MB that the work added to this process."""

    def peak_mb() -> float:
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = peak_mb()
    result, seconds = timed(work)
    return result, seconds, peak_mb() - before


def is_right(labels: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Whether each label is right under the best matching, independently of the library."""
    found = np.unique(labels, return_inverse=True)[1]
    true = np.unique(truth, return_inverse=True)[1]
    counts = np.zeros((found.max() + 1, true.max() + 1))
    np.add.at(counts, (found, true), 1)
    match = np.full(len(counts), -1)
    groups, classes = linear_sum_assignment(-counts)
    match[groups] = classes
    return match[found] == true


def error(labels: np.ndarray, truth: np.ndarray) -> float:
    """The percentage of points that are mislabelled."""
    return float(100 * np.mean(~is_right(labels, truth)))


@cache
def record() -> TextIO:
    """build/bench/NAME.md, which holds the tables of that script's last run."""
    RESULTS.mkdir(parents=True, exist_ok=True)
    return (RESULTS / f"{Path(sys.argv[0]).stem}.md").open("w")


def show(text: str) -> None:
    for stream in (sys.stdout, record()):
        print(text, file=stream, flush=True)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print and record a Markdown table, each row as soon as it is ready."""
    show(f"\n### {title} ({len(os.sched_getaffinity(0))} cores)\n")
    show("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        show("| " + " | ".join(cells) + " |")


def with_range(values: Sequence[float]) -> str:
    return f"{np.mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"
