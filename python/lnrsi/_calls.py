"""scikit-learn's conventions for seeds, cores, progress and warnings, in the core's terms."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from . import _core

RandomState = int | np.random.RandomState | None
PathLike = str | os.PathLike[str]


def seed_from(random_state: RandomState) -> int:
    """An integer is the command's --seed; anything else draws one."""
    if not isinstance(random_state, Integral):
        return int(check_random_state(random_state).randint(2**31))
    if not 0 <= int(random_state) < 2**64:
        raise ValueError(f"random_state is {random_state}, but must be from 0 to 2**64 - 1")
    return int(random_state)


def threads_from(n_jobs: int | None) -> int | None:
    if n_jobs is None:
        return None
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs is {n_jobs!r}, but must be an integer other than 0, or None")
    return n_jobs if n_jobs > 0 else max(1, _core.usable_cores() + 1 + n_jobs)


class Progress:
    """One line on standard error for each stage. On a terminal it also counts up."""

    def __init__(self) -> None:
        self._stage: str | None = None
        self._rewrites = sys.stderr.isatty()

    def __call__(self, stage: str, done: float) -> None:
        is_new = stage != self._stage
        if is_new:
            self.end_line()
            self._stage = stage
        if self._rewrites:
            print(f"\r[lnrsi] {stage} {done:4.0%}", end="", file=sys.stderr, flush=True)
        elif is_new:
            print(f"[lnrsi] {stage}", file=sys.stderr, flush=True)

    def end_line(self) -> None:
        if self._rewrites and self._stage is not None:
            print(f"\r[lnrsi] {self._stage}\x1b[K", file=sys.stderr, flush=True)


@contextmanager
def execution(
    n_jobs: int | None, memory_limit: int | None = None, verbose: bool = False
) -> Iterator[dict[str, Any]]:
    """The options that every call into the core takes."""
    progress = Progress() if verbose else None
    try:
        yield {"threads": threads_from(n_jobs), "memory_limit": memory_limit, "progress": progress}
    finally:
        if progress:
            progress.end_line()


def warn_about(summary: dict[str, Any], stacklevel: int) -> None:
    """Issue a run's warnings. `stacklevel` counts from the caller, as in `warnings.warn`."""
    for message, kind in zip(summary["warnings"], summary["warning_kinds"], strict=True):
        category = ConvergenceWarning if kind == "convergence" else UserWarning
        warnings.warn(message, category, stacklevel=stacklevel + 1)
