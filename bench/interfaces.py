"""What Python costs over C++, and what a second Dask worker gains."""

import tempfile
from pathlib import Path

import lnrsi
import lnrsi.dask
import numpy as np
from common import COMMAND, print_table, run, run_lnrsi, timed
from distributed import Client, LocalCluster

GROUPS = 10
ROUNDS = 3


def points(n: int, noise: float = 0.2) -> np.ndarray:
    X, _ = lnrsi.make_subspaces(n, 100, n_clusters=GROUPS, dimension=10, noise=noise)
    return np.random.default_rng(0).permutation(X).astype(np.float32)


def compare_interfaces(n: int, calls: int) -> list[object]:
    """The best round's median for each interface. They take turns, so drift affects them alike."""
    X = points(n)
    estimator = lnrsi.LNRSI(GROUPS)
    rounds = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "points.npy"
        np.save(path, X)
        for _ in range(ROUNDS):
            cpp = run(COMMAND.with_name("time_cluster"), path, GROUPS, calls).stdout.split()
            python = [timed(lambda: estimator.fit(X))[1] for _ in range(calls)]
            labels, _, command = run_lnrsi("cluster", path, "-k", GROUPS)
            rounds.append([np.median(np.array(cpp, float)), np.median(python), command.seconds])
    cpp_ms, python_ms, command_ms = 1000 * np.min(rounds, axis=0)
    same = np.array_equal(labels, estimator.labels_)
    return [f"{n:,}", cpp_ms, python_ms, python_ms - cpp_ms, python_ms / cpp_ms, command_ms, same]


def fit_on_workers(X: np.ndarray, workers: int) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and the best seconds for the features, the graph and the whole fit."""
    options = {"n_workers": workers, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        lnrsi.dask.fit(lnrsi.LNRSI(GROUPS), X[:2000], client)  # The workers import the package.
        rounds = []
        for _ in range(ROUNDS):
            fitted, whole = timed(lambda: lnrsi.dask.fit(lnrsi.LNRSI(GROUPS), X, client))
            stages = fitted.summary_["stages"]
            rounds.append([stages["prepare"], stages["graph"], whole])
    return fitted.labels_, np.min(rounds, axis=0)


def compare_workers(noise: float) -> list[list[object]]:
    """Noise lengthens the search, beside which the cost of each task counts for less."""
    X = points(200_000, noise)
    local = lnrsi.LNRSI(GROUPS).fit_predict(X)
    runs = {workers: fit_on_workers(X, workers) for workers in (1, 2)}
    return [
        [noise, workers, *seconds, runs[1][1][1] / seconds[1], np.array_equal(labels, local)]
        for workers, (labels, seconds) in runs.items()
    ]


def main() -> None:
    run("cmake", "--build", COMMAND.parent, "--target", "time_cluster")
    print_table(
        "One call from C++ and from Python, and the whole command, on 100 features",
        ["Points", "C++ ms", "Python ms", "Difference", "Ratio", "Command ms", "Same labels"],
        (compare_interfaces(n, calls) for n, calls in [(100, 200), (200_000, 1)]),
    )
    print_table(
        "One-thread Dask workers on 200,000 points",
        [
            "Noise",
            "Workers",
            "Features s",
            "Graph s",
            "Whole fit s",
            "Graph speed-up",
            "Same labels",
        ],
        (row for noise in (0.2, 0.6) for row in compare_workers(noise)),
    )


if __name__ == "__main__":
    main()
