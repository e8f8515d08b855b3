"""Every feature at many sizes, through the command and Python, beside its fastest peer.

No default was tuned on these inputs. "C++" is the time inside the core, as the command reports it.
A peer is left out where it would take minutes. Name features to run only those.
"""

import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import lnrsi
import numpy as np
import rsim
from common import error, print_table, run_lnrsi, timed
from pyrpca import rpca_pcp_ialm
from sklearn.cluster import SpectralClustering, spectral_clustering

import methods
from rpca import corrupted_low_rank

GROUPS = 6
SEED = 2718
OUTSIDE_THE_CORE = ("read", "write")
MOST_PEER_POINTS = 10_000

Work = Callable[[], Any]


@dataclass
class Case:
    data: np.ndarray
    command: list[object]
    python: Work
    peers: dict[str, Work]
    error_of: Callable[[Any], float]


def best_time(work: Work) -> tuple[Any, float]:
    """The best of up to five runs that fit in a second."""
    result, seconds = timed(work)
    repeats = min(4, int(1 / seconds))
    return result, min([seconds, *(timed(work)[1] for _ in range(repeats))])


def subspaces(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    points, truth = lnrsi.make_subspaces(
        n, d, n_clusters=GROUPS, dimension=3 if n < 1000 or d < 20 else 7, noise=0.15,
        random_state=SEED,
    )  # fmt: skip
    order = np.random.default_rng(SEED).permutation(n)
    return points.astype(np.float32)[order], truth[order]


def spectral_peers(points: np.ndarray) -> dict[str, Work]:
    options = {"affinity": "nearest_neighbors", "random_state": 0, "n_jobs": -1}
    return {
        f"SpectralClustering, {solver}": partial(
            SpectralClustering(GROUPS, eigen_solver=solver, **options).fit_predict, points
        )
        for solver in ("lobpcg", "amg")
    }


def clustering(method: str, n: int, d: int) -> Case:
    points, truth = subspaces(n, d)
    estimator = getattr(lnrsi, "Eigenmaps" if method == "eigenmaps" else method.upper())(GROUPS)
    peers = spectral_peers(points)
    if hasattr(methods, method) and method != "knn" and n <= MOST_PEER_POINTS:

        def from_parts(settings: methods.Settings) -> np.ndarray:
            graph = abs(getattr(methods, method)(points.astype(float), settings))
            options = {"eigen_solver": "lobpcg", "random_state": 0}
            return spectral_clustering(graph + graph.T, n_clusters=GROUPS, **options)

        chosen = estimator.fit(points).summary_["settings"]
        peers = {"the same graph from parts": partial(from_parts, chosen)}
    return Case(
        points,
        ["cluster", "-k", GROUPS, "--method", method],
        partial(estimator.fit_predict, points),
        peers if n <= MOST_PEER_POINTS else {},
        partial(error, truth=truth),
    )


def motion(n: int, d: int) -> Case:
    tracks, truth = lnrsi.make_scene(n, d // 2, n_motions=3, random_state=SEED)
    return Case(
        tracks,
        ["motion", "-k", 3],
        partial(lnrsi.MotionSegmentation(3).fit_predict, tracks),
        {"RSIM": partial(rsim.segment, tracks, 3)} if n <= 1000 else {},
        partial(error, truth=truth),
    )


def robust_pca(n: int, d: int) -> Case:
    data, truth = corrupted_low_rank(n, d, 2)
    peer = partial(rpca_pcp_ialm, data, max(n, d) ** -0.5, verbose=False)
    return Case(
        data,
        ["rpca", "-o", "parts"],
        lambda: lnrsi.RobustPCA().fit(data).low_rank_,
        {"pyrpca": lambda: peer()[0]} if data.size <= 2e6 else {},
        lambda low_rank: 100 * np.linalg.norm(low_rank - truth) / np.linalg.norm(truth),
    )


def cases() -> Iterator[tuple[str, Callable[[int, int], Case], list[tuple[int, int]]]]:
    sizes = [(100, 60), (10_000, 60)]
    widths = [(10_000, 10), (10_000, 1000), (10_000, 10_000)]
    yield "lnrsi", partial(clustering, "lnrsi"), [*sizes, *widths, (1_000_000, 60)]
    for method in ("sim", "rsi", "lrr", "ssc", "omp", "lsr", "knn", "lle", "eigenmaps"):
        yield method, partial(clustering, method), sizes
    yield "motion", motion, [(100, 60), (1000, 60), (10_000, 60), (1_000_000, 20)]
    yield "rpca", robust_pca, [(100, 60), (10_000, 60), (200, 10_000), (1_000_000, 30)]


def measure(case: Case, folder: Path) -> tuple[list[object], dict[str, float]]:
    np.save(folder / "input.npy", case.data)
    line = [folder / "parts" if word == "parts" else word for word in case.command]
    _, summary, cost = run_lnrsi(*line, folder / "input.npy")
    stages = {name: s for name, s in summary["stages"].items() if name not in OUTSIDE_THE_CORE}
    result, seconds = best_time(case.python)
    times = [f"{1000 * s:,.1f}" for s in (sum(stages.values()), cost.seconds, seconds)]
    row: list[object] = [*times, f"{cost.peak_mb:.0f}", case.error_of(result)]
    runs = {name: best_time(peer) for name, peer in case.peers.items()}
    if runs:
        name = min(runs, key=lambda name: runs[name][1])
        found, peer_seconds = runs[name]
        row += [name, case.error_of(found), f"{peer_seconds / seconds:.1f}"]
    return row, stages


def machine_limits() -> tuple[float, float]:
    """Float operations per second in a large product, and bytes per second in a one-thread copy."""
    square = np.ones((3000, 3000), np.float32)
    source = np.ones(50_000_000, np.float32)
    copy = partial(np.copyto, source.copy(), source)
    return 2 * 3000**3 / best_time(lambda: square @ square)[1], 2 * source.nbytes / best_time(copy)[
        1
    ]


def stage_shares(stages: dict[str, float], n: int, d: int) -> Iterator[list[object]]:
    """Each stage's least traffic, reading its inputs and writing its outputs once, as a rate."""
    products, bandwidth = machine_limits()
    points, edges = 4 * n * d, 8 * n * 10
    least_bytes = {
        "prepare": 2 * points,
        "graph": points + edges,
        "affinity": 3 * edges,
        "spectral": 2 * edges + 4 * n * GROUPS,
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

    def rows(folder: Path) -> Iterator[list[object]]:
        for name, make, shapes in cases():
            for n, d in shapes if not wanted or name in wanted else []:
                row, stages = measure(make(n, d), folder)
                if name == "lnrsi":
                    default_stages[n, d] = stages
                yield [name, f"{n:,} x {d:,}", *row]

    header = ["Feature", "Size", "C++ ms", "Command ms", "Python ms", "Peak MB", "Error %"]
    with tempfile.TemporaryDirectory() as folder:
        peer_header = ["Fastest peer", "Its error %", "Python's speed-up"]
        print_table("Every feature", header + peer_header, rows(Path(folder)))
    if default_stages:
        largest = max(default_stages)
        shares = stage_shares(default_stages[largest], *largest)
        print_table(
            "The default's stages at its most points", ["Stage", "Seconds", "Share"], shares
        )


if __name__ == "__main__":
    main()
