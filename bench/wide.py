"""Every feature at many sizes, through the command and Python, beside its fastest peer.

Name features to run only those. --full takes more of them to a million points.
"""

import multiprocessing
import signal
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from common import print_table, run_lnrsi, timed
from wide_cases import GROUPS, Case, Work, cases

OUTSIDE_THE_CORE = ("read", "write")
# A peer is stopped after this long, or after this many times our time if that is longer.
PEER_SECONDS = 20
PEER_MULTIPLE = 4
LEAST_STOPPABLE_POINTS = 10_000
# Ours is run this many times more, on one thread and on all, if one thread takes less than this.
TURNS = 4
LONGEST_REPEATED_SECONDS = 5

Outcome = tuple[Any, float]  # The result, or None if it was stopped, and the seconds.


def best_time(work: Work) -> Outcome:
    """The best of up to five runs that fit in three seconds."""
    result, seconds = timed(work)
    repeats = min(4, int(3 / seconds))
    return result, min([seconds, *(timed(work)[1] for _ in range(repeats))])


def run_in_child(work: Work, parent: Connection) -> None:
    warnings.simplefilter("ignore")
    parent.send("started")
    parent.send(best_time(work))


def stopped_after(seconds: float, work: Work) -> Outcome:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    child = context.Process(target=run_in_child, args=(work, theirs))
    child.start()
    theirs.close()
    ours.recv()
    outcome = ours.recv() if ours.poll(seconds) else (None, seconds)
    child.kill()
    child.join()
    return outcome


def longest_deafness(work: Work) -> tuple[float, float]:
    """The seconds that the work takes, and the longest that a signal such as Ctrl-C waits."""
    heard = [time.perf_counter()]
    signal.signal(signal.SIGALRM, lambda *_: heard.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    work()
    signal.setitimer(signal.ITIMER_REAL, 0)
    heard.append(time.perf_counter())
    return heard[-1] - heard[0], float(np.diff(heard).max())


class Rivals:
    """Runs each peer once for all of the features that share its input."""

    def __init__(self) -> None:
        self.known: dict[tuple[object, ...], Outcome] = {}

    def fastest(self, case: Case, rivals: dict[str, Work], n: int, d: int, ours: float) -> str:
        """Its name, its error and our speed-up over it."""
        limit = max(PEER_SECONDS, PEER_MULTIPLE * ours)
        runs = {}
        for name, work in rivals.items():
            key = (case.inputs or case.command[0], name, n, d)
            result, seconds = self.known.get(key, (None, 0))
            if result is None and seconds < limit * 3 / 4:
                stoppable = n >= LEAST_STOPPABLE_POINTS
                self.known[key] = stopped_after(limit, work) if stoppable else best_time(work)
            runs[name] = self.known[key]
        if not runs:
            return ""
        name = min(runs, key=lambda name: (runs[name][0] is None, runs[name][1]))
        result, seconds = runs[name]
        if result is None:
            return f"none finished in {seconds:.0f} s"
        return f"{seconds / ours:.1f} x {name} ({case.error_of(result):.2f}%)"


def measure(case: Case, n: int, d: int, rivals: Rivals) -> tuple[list[object], dict[str, float]]:
    _, summary, cost = run_lnrsi(*case.command)
    stages = {name: s for name, s in summary["stages"].items() if name not in OUTSIDE_THE_CORE}
    result, seconds = timed(lambda: case.python(None))
    alone, deaf = longest_deafness(lambda: case.python(1))
    if alone < LONGEST_REPEATED_SECONDS:
        # By turns, so that a change in the machine's load reaches both.
        for _ in range(TURNS):
            alone = min(alone, timed(lambda: case.python(1))[1])
            seconds = min(seconds, timed(lambda: case.python(None))[1])
    times = [f"{1000 * s:,.1f}" for s in (sum(stages.values()), cost.seconds, seconds)]
    row = [*times, f"{cost.peak_mb:.0f}", case.error_of(result), alone / seconds, deaf]
    return [
        *row,
        *(rivals.fastest(case, r, n, d, seconds) for r in (case.peers, case.others)),
    ], stages


def machine_limits() -> tuple[float, float]:
    """Float operations per second in a large product, and bytes per second in a one-thread copy."""
    square = np.ones((3000, 3000), np.float32)
    source = np.ones(50_000_000, np.float32)
    target = source.copy()
    product = best_time(lambda: square @ square)[1]
    copy = best_time(lambda: np.copyto(target, source))[1]
    return 2 * 3000**3 / product, 2 * source.nbytes / copy


def stage_shares(stages: dict[str, float], n: int, d: int) -> Iterator[list[object]]:
    """Each stage's least traffic, reading its inputs and writing its outputs once, as a rate."""
    products, bandwidth = machine_limits()
    points, edges = 4 * n * d, 8 * n * 10
    least_bytes = {
        "prepare": 2 * points,
        "graph": points + edges,
        "cut": points + 5 * edges + 4 * n * GROUPS,
        "refine": points + edges,
    }
    for stage, moved in least_bytes.items():
        share = f"{moved / stages[stage] / bandwidth:.1%} of {bandwidth / 1e9:.0f} GB/s"
        if stage == "graph":
            rate = 2 * n * n * d / stages[stage] / products
            share += f"; an exact search would need {rate:.0%} of {products / 1e9:.0f} GFLOP/s"
        yield [stage, stages[stage], share]


def main() -> None:
    warnings.simplefilter("ignore")
    wanted = [word for word in sys.argv[1:] if not word.startswith("-")]
    default_stages = {}
    rivals = Rivals()

    def rows(folder: Path) -> Iterator[list[object]]:
        for name, make, shapes in cases("--full" in sys.argv):
            for n, d in shapes if not wanted or name in wanted else []:
                row, stages = measure(make(folder, n, d), n, d, rivals)
                if name == "lnrsi":
                    default_stages[n, d] = stages
                yield [name, f"{n:,} x {d:,}", *row]

    header = ["Feature", "Size", "C++ ms", "Command ms", "Python ms", "Peak MB", "Error %"]
    header += ["Gain of threads", "Ctrl-C wait, s", "Speed over the fastest peer", "For reference"]
    with tempfile.TemporaryDirectory() as folder:
        print_table("Every feature", header, rows(Path(folder)))
    if default_stages:
        largest = max(default_stages)
        shares = stage_shares(default_stages[largest], *largest)
        print_table(
            "The default's stages at its most points", ["Stage", "Seconds", "Share"], shares
        )


if __name__ == "__main__":
    main()
