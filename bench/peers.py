"""Runs one of scikit-learn's methods in a process of its own, so that its memory can be measured.

usage: peers.py METHOD POINTS.npy K; prints the seconds that the fit took, then the labels.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from common import run, timed

EIGEN_SOLVERS = ("lobpcg", "amg", "arpack")
# ARPACK factorises the graph, which takes minutes and gigabytes beyond this.
MOST_ARPACK_POINTS = 3000


def run_peer(method: str, points: Path, k: int) -> tuple[np.ndarray, float, float]:
    """Labels, seconds without start-up or reading, and peak MB."""
    cost = run(sys.executable, __file__, method, points, k)
    seconds, *labels = cost.stdout.split()
    return np.array(labels, int), float(seconds), cost.peak_mb


def run_spectral(points: Path, k: int, n: int) -> list[tuple[str, np.ndarray, float, float]]:
    """The name and run_peer's result for each eigen-solver that suits the size, fastest first."""
    solvers = [name for name in EIGEN_SOLVERS if name != "arpack" or n <= MOST_ARPACK_POINTS]
    return sorted(((name, *run_peer(name, points, k)) for name in solvers), key=lambda r: r[2])


def main() -> None:
    from sklearn.cluster import KMeans, SpectralClustering

    method, points, k = sys.argv[1], np.load(sys.argv[2]), int(sys.argv[3])
    warnings.simplefilter("ignore")
    if method == "k-means":
        peer = KMeans(k, random_state=0)
    else:
        peer = SpectralClustering(
            k, affinity="nearest_neighbors", eigen_solver=method, random_state=0, n_jobs=-1
        )
    labels, seconds = timed(lambda: peer.fit_predict(points.reshape(len(points), -1)))
    print(seconds, *labels)


if __name__ == "__main__":
    main()
