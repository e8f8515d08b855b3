"""Clustering arrays through the command, many at a time, for the paper's experiments."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from common import COMMAND, run
from datasets import Labelled
from scipy import sparse
from scipy.io import mmread, mmwrite

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class Outcome:
    labels: np.ndarray
    settings: dict[str, Any]
    matrix: np.ndarray


def in_parallel(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))


def cluster(
    points: np.ndarray, k: int, options: str = "", keep: str = "", verb: str = "cluster"
) -> Outcome:
    """Run on one thread. `keep` is a matrix to read back: affinity, representation or cleaned."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "--precomputed" in options:
            mmwrite(source := folder / "graph.mtx", sparse.coo_matrix(points))
        else:
            np.save(source := folder / "points.npy", points)
        kept = folder / ("kept.npy" if keep == "cleaned" else "kept.mtx")
        line = [verb, source, "-k", k, "--threads", 1, "--quiet", "--json", folder / "run.json"]
        printed = run(COMMAND, *line, *options.split(), *([f"--{keep}", kept] if keep else []))
        matrix = np.empty(0)
        if keep:
            matrix = np.load(kept) if keep == "cleaned" else mmread(kept).toarray()
        settings = json.loads((folder / "run.json").read_text())["settings"]
        return Outcome(np.array(printed.stdout.split(), int), settings, matrix)


def synth(options: str, source: np.ndarray | None = None) -> Labelled:
    """What `lnrsi synth` generates, or what it makes of `source`."""
    with tempfile.TemporaryDirectory() as name:
        folder, line = Path(name), options.split()
        if source is not None:
            np.save(folder / "source.npy", source)
            line += ["--from", str(folder / "source.npy")]
        run(COMMAND, "synth", *line, "-o", folder / "made.npz")
        with np.load(folder / "made.npz") as made:
            return made["points"], made["labels"]


def count(labels: np.ndarray) -> int:
    return len(np.unique(labels))
