"""Each comparison method at 5,000 points, beside the same graph from scikit-learn or NumPy."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from common import COMMAND, error, print_table, run, run_lnrsi, timed
from joblib import Parallel, delayed
from scipy import sparse
from scipy.io import mmread
from sklearn.linear_model import lars_path
from sklearn.manifold._locally_linear import barycenter_kneighbors_graph
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

POINTS, GROUPS = 5000, 5
CORES = len(os.sched_getaffinity(0))
GRAPH_STAGES = ("decompose", "neighbours", "represent")

Settings = dict[str, float]
Peer = Callable[[np.ndarray, Settings], sparse.spmatrix]


def from_rows(columns: np.ndarray, weights: np.ndarray) -> sparse.csr_matrix:
    n, width = columns.shape
    return sparse.csr_matrix((weights.ravel(), columns.ravel(), np.arange(n + 1) * width), (n, n))


def lasso_rows(points: np.ndarray, rows: np.ndarray, fit: float) -> sparse.spmatrix:
    """By least-angle regression, which is far faster here than coordinate descent."""
    atoms, codes = np.asfortranarray(points.T.copy()), []
    for i in rows:
        atoms[:, i] = 0
        options = {"alpha_min": 1 / (fit * points.shape[1]), "return_path": False}
        codes.append(sparse.csr_matrix(lars_path(atoms, points[i], method="lasso", **options)[2]))
        atoms[:, i] = points[i]
    return sparse.vstack(codes)


def ssc(points: np.ndarray, settings: Settings) -> sparse.spmatrix:
    unit = normalize(points)
    shares = np.array_split(np.arange(len(unit)), CORES)
    tasks = (delayed(lasso_rows)(unit, rows, settings["fit"]) for rows in shares)
    return sparse.vstack(Parallel(CORES)(tasks))


def omp(points: np.ndarray, settings: Settings) -> sparse.spmatrix:
    """All points in step, which is several times faster than scikit-learn's orthogonal_mp."""
    unit = normalize(points)
    residuals, chosen = unit, np.empty((len(unit), 0), int)
    for _ in range(int(settings["neighbours"])):
        correlations = residuals @ unit.T
        np.fill_diagonal(np.abs(correlations, out=correlations), 0)
        chosen = np.column_stack([chosen, correlations.argmax(axis=1)])
        atoms = unit[chosen]
        weights = np.linalg.solve(atoms @ atoms.mT, atoms @ unit[:, :, None])
        residuals = unit - (weights.mT @ atoms)[:, 0]
    return from_rows(chosen, weights)


def lsr(points: np.ndarray, settings: Settings) -> sparse.spmatrix:
    unit, kept = normalize(points), int(settings["neighbours"])
    left = np.linalg.solve(unit.T @ unit + np.eye(unit.shape[1]) / settings["fit"], unit.T).T
    z = left / (1 - (left * unit).sum(axis=1, keepdims=True)) @ unit.T
    np.fill_diagonal(z, 0)
    columns = np.argpartition(abs(z), -kept, axis=1)[:, -kept:]
    return from_rows(columns, np.take_along_axis(z, columns, axis=1))


def knn(points: np.ndarray, settings: Settings) -> sparse.spmatrix:
    return kneighbors_graph(points, int(settings["neighbours"]), n_jobs=CORES)


def lle(points: np.ndarray, settings: Settings) -> sparse.spmatrix:
    return barycenter_kneighbors_graph(points, int(settings["neighbours"]), n_jobs=CORES)


def eigenmaps(points: np.ndarray, settings: Settings) -> sparse.spmatrix:
    graph = kneighbors_graph(points, int(settings["neighbours"]), mode="distance", n_jobs=CORES)
    distances = graph.data.reshape(len(points), -1)
    graph.data = np.exp(-((distances / distances.mean(axis=1, keepdims=True)) ** 2)).ravel()
    return graph


def compare(peer: Peer, file: Path, truth: np.ndarray) -> list[object]:
    """Both times run from points in memory to the symmetric graph, and are the best of several."""
    options = ["cluster", file, "-k", GROUPS, "--method", peer.__name__]
    written = file.with_name("z.mtx")
    labels, summary, _ = run_lnrsi(*options, "--representation", written)
    runs = [run_lnrsi(*options) for _ in range(3)]
    ours = min(sum(each["stages"].get(name, 0) for name in GRAPH_STAGES) for _, each, _ in runs)
    points = np.load(file)

    def build() -> tuple[sparse.spmatrix, sparse.spmatrix]:
        z = peer(points, summary["settings"])
        return z, (abs(z) + abs(z).T) / 2

    times: list[float] = []
    while len(times) < 3 and sum(times) < 3:
        (z, _), seconds = timed(build)
        times.append(seconds)
    difference = abs(mmread(written) - z).sum() / abs(z).sum()
    whole = min(cost.seconds for _, _, cost in runs)
    speed = [f"{ours:.3f}", f"{min(times):.3f}", min(times) / ours]
    return [peer.__name__, *speed, 100 * difference, error(labels, truth), whole]


def rows(names: list[str]) -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        file, truth = Path(folder) / "points.npy", Path(folder) / "truth.txt"
        run(COMMAND, "synth", "-n", POINTS, "--noise", 0.05, "-o", file, "--truth", truth)
        for peer in (ssc, omp, lsr, lle, eigenmaps, knn):
            if not names or peer.__name__ in names:
                yield compare(peer, file, np.loadtxt(truth))


if __name__ == "__main__":
    print_table(
        "Graphs of 5,000 points on 5 subspaces of dimension 4 in R^100, with 5% noise",
        [
            "Method",
            "Ours, s",
            "Peer, s",
            "Ratio",
            "Weight that differs, %",
            "Error, %",
            "Command, s",
        ],
        rows([name for name in sys.argv[1:] if not name.startswith("-")]),
    )
