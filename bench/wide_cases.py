"""The inputs of wide.py, each with its calls and its peers. No default was tuned on them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import lnrsi
import methods
import numpy as np
import rsim
import scenes
from common import error
from pyrpca import rpca_pcp_ialm
from scipy import sparse
from sklearn.cluster import SpectralClustering, spectral_clustering
from sklearn.neighbors import KNeighborsClassifier

from rpca import alternating_projections, corrupted_low_rank

GROUPS = 6
SEED = 31415
SPECTRAL = "SpectralClustering"
EIGEN_SOLVERS = ("amg", "lobpcg")
SUBSPACE_METHODS = ("sim", "rsi", "lrr", "lsr", "ssc", "omp")
NEIGHBOUR_METHODS = ("knn", "lle", "eigenmaps")
# The NumPy peers hold n x n matrices.
MOST_DENSE_POINTS = 10_000

Work = Callable[[], Any]


@dataclass
class Case:
    command: list[object]
    python: Callable[[int | None], Any]  # Takes n_jobs.
    error_of: Callable[[Any], float]
    peers: dict[str, Work] = field(default_factory=dict)  # Methods of the same kind.
    others: dict[str, Work] = field(default_factory=dict)  # For reference.
    inputs: str = ""  # Cases with the same inputs share their peers' runs.


def saved(folder: Path, data: np.ndarray) -> Path:
    np.save(folder / "input.npy", data)
    return folder / "input.npy"


def fitting(estimator: Any, data: Any) -> Callable[[int | None], np.ndarray]:
    return lambda n_jobs: estimator.set_params(n_jobs=n_jobs).fit_predict(data)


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
        f"{SPECTRAL}, {solver}": partial(
            SpectralClustering(GROUPS, eigen_solver=solver, **options).fit_predict, points
        )
        for solver in EIGEN_SOLVERS
    }


def cut(graph: sparse.spmatrix, solver: str) -> np.ndarray:
    return spectral_clustering(graph, n_clusters=GROUPS, eigen_solver=solver, random_state=0)


def numpy_method(name: str, points: np.ndarray, settings: methods.Settings) -> np.ndarray:
    graph = abs(getattr(methods, name)(points, settings))
    return cut(graph + graph.T, "lobpcg")


def subspace_peers(points: np.ndarray) -> dict[str, Work]:
    """The two fastest subspace methods in NumPy, with the settings that ours choose."""
    peers = {}
    for name in ("lsr", "omp") if len(points) <= MOST_DENSE_POINTS else ():
        settings = getattr(lnrsi, name.upper())(GROUPS).fit(points).summary_["settings"]
        peers[f"{name} in NumPy"] = partial(numpy_method, name, points, settings)
    return peers


def clustering(method: str, folder: Path, n: int, d: int) -> Case:
    points, truth = subspaces(n, d)
    estimator = getattr(lnrsi, "Eigenmaps" if method == "eigenmaps" else method.upper())(GROUPS)
    peers = spectral_peers(points)
    if method not in NEIGHBOUR_METHODS and d <= 100:
        peers |= subspace_peers(points)
    command = ["cluster", saved(folder, points), "-k", GROUPS, "--method", method]
    python, error_of = fitting(estimator, points), partial(error, truth=truth)
    return Case(command, python, error_of, peers, inputs="subspaces")


def precomputed(folder: Path, n: int, d: int) -> Case:
    points, truth = subspaces(n, d)
    graph = lnrsi.KNN(GROUPS).fit(points).affinity_matrix_
    sparse.save_npz(folder / "graph.npz", graph, compressed=False)
    return Case(
        ["cluster", folder / "graph.npz", "-k", GROUPS, "--precomputed"],
        fitting(lnrsi.GraphClustering(GROUPS), graph),
        partial(error, truth=truth),
        {f"spectral_clustering, {solver}": partial(cut, graph, solver) for solver in EIGEN_SOLVERS},
    )


def glyphs(n: int, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Zigzags of three strokes, whose corners wander about those of their group."""
    random = np.random.default_rng(SEED)
    truth = random.integers(GROUPS, size=n)
    corners = random.uniform(0.15, 0.85, (GROUPS, 4, 2))[truth] + random.normal(0, 0.02, (n, 4, 2))
    images = np.zeros((n, side, side), np.uint8)
    for image, path in zip(images, (16 * side * corners).astype(np.int32), strict=True):
        cv2.polylines(image, [path], False, 255, 1, cv2.LINE_AA, shift=4)
    return images, truth


def strokes(folder: Path, n: int, d: int) -> Case:
    """The peer is given the features ready-made."""
    images, truth = glyphs(n, round(d**0.5))
    return Case(
        ["cluster", saved(folder, images), "-k", GROUPS, "--features", "strokes"],
        fitting(lnrsi.LNRSI(GROUPS, features="strokes"), images),
        partial(error, truth=truth),
        spectral_peers(lnrsi.StrokeFeatures().fit_transform(images)),
    )


def predict(folder: Path, n: int, d: int) -> Case:
    points, truth = subspaces(10_000 + n, d)
    known, new = points[n:], points[:n]
    model = lnrsi.LNRSI(GROUPS).fit(known)
    model.save(folder / "model.npz")
    voter = KNeighborsClassifier(n_jobs=-1).fit(known, model.labels_)
    return Case(
        ["predict", folder / "model.npz", saved(folder, new)],
        lambda n_jobs: model.set_params(n_jobs=n_jobs).predict(new),
        partial(error, truth=truth[:n]),
        others={"KNeighborsClassifier": partial(voter.predict, new)},
    )


def motion(folder: Path, n: int, d: int) -> Case:
    tracks, truth = lnrsi.make_scene(n, d // 2, n_motions=3, random_state=SEED)
    return Case(
        ["motion", saved(folder, tracks), "-k", 3],
        fitting(lnrsi.MotionSegmentation(3), tracks),
        partial(error, truth=truth),
        {"RSIM": partial(rsim.segment, tracks, 3)} if n <= MOST_DENSE_POINTS else {},
    )


def pyrpca(data: np.ndarray) -> np.ndarray:
    return rpca_pcp_ialm(data, max(data.shape) ** -0.5, verbose=False)[0]


def robust_pca(folder: Path, n: int, d: int) -> Case:
    data, truth = corrupted_low_rank(n, d, 2)
    return Case(
        ["rpca", saved(folder, data), "-o", folder / "parts"],
        lambda n_jobs: lnrsi.RobustPCA(n_jobs=n_jobs).fit(data).low_rank_,
        lambda low_rank: 100 * np.linalg.norm(low_rank - truth) / np.linalg.norm(truth),
        {
            "pyrpca": partial(pyrpca, data),
            "rpca, given the rank": partial(alternating_projections, data, 2),
        },
    )


def mog2(frames: np.ndarray) -> np.ndarray:
    subtractor = cv2.createBackgroundSubtractorMOG2()
    return np.array([scenes.clean_mask(subtractor.apply(frame) == 255) for frame in frames])


def background(folder: Path, n: int, d: int) -> Case:
    """n pixels in each of d frames. The error is 1 less the F-measure of the later half."""
    size = (round(n**0.5),) * 2
    frames, truth = (
        np.array([cv2.resize(frame, size, interpolation=cv2.INTER_NEAREST) for frame in clip[-d:]])
        for clip in scenes.fixed_camera("noise", seed=SEED)
    )
    return Case(
        ["background", scenes.write_video(folder / "clip.avi", frames), "-o", folder / "layers"],
        lambda n_jobs: lnrsi.subtract_background(frames, n_jobs=n_jobs).masks,
        lambda masks: 100 * (1 - scenes.f_measure(masks[d // 2 :], truth[d // 2 :])),
        others={"MOG2": partial(mog2, frames)},
    )


Make = Callable[[Path, int, int], Case]


def cases(full: bool) -> Iterator[tuple[str, Make, list[tuple[int, int]]]]:
    sizes, million = [(100, 60), (10_000, 60)], (1_000_000, 60)
    widths = [(10_000, 10), (10_000, 1000), (10_000, 10_000)]
    yield "lnrsi", partial(clustering, "lnrsi"), [*sizes, *widths, million]
    for method in (*SUBSPACE_METHODS, *NEIGHBOUR_METHODS):
        scales = full and method not in ("ssc", "omp")
        yield method, partial(clustering, method), [*sizes, million] if scales else sizes
    yield "precomputed", precomputed, [*sizes, million]
    yield "strokes", strokes, [(100, 256), (10_000, 256), (1_000_000, 256)][: 3 if full else 2]
    yield "predict", predict, [*sizes, million]
    yield "motion", motion, [*sizes, (1_000_000, 20)]
    yield "rpca", robust_pca, [*sizes, (10_000, 10), (200, 10_000), (1_000_000, 30)]
    yield "background", background, [(10_000, 100), (1_000_000, 100)]
