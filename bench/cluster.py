"""The default on handwriting, generated subspaces, shapes and a cube, beside peers.

Our times are of the whole command, reading included. A peer's is its fit on ready-made features.
"""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import datasets
import lnrsi
import numpy as np
from common import error, print_table, run_lnrsi, timed, with_range
from genieclust import Genie
from prepared_peers import kmeans, prepared, spectral
from shapes import shapes
from sklearn.metrics import roc_auc_score

SCRATCH = tempfile.TemporaryDirectory()
SEEDS = range(3)
# On MNIST the seed decides whether the crossed sevens join the twos, so three would mislead.
HANDWRITING_SEEDS = range(16)
Row = list[object]


def saved(points: np.ndarray) -> Path:
    path = Path(SCRATCH.name) / "points.npy"
    np.save(path, points.astype(np.float32))
    return path


def ours(points: np.ndarray, truth: np.ndarray, *options: object, seeds: range = SEEDS) -> Row:
    line = ["cluster", saved(points), "-k", len(set(truth)), *options]
    runs = [run_lnrsi(*line, "--seed", seed) for seed in seeds]
    costs = np.mean([[cost.seconds, cost.peak_mb] for *_, cost in runs], axis=0)
    return [with_range([error(labels, truth) for labels, *_ in runs]), *costs]


def peer(points: np.ndarray, truth: np.ndarray) -> Row:
    runs = [timed(lambda seed=seed: spectral(points, len(set(truth)), seed)) for seed in SEEDS]
    errors = [error(labels, truth) for labels, _ in runs]
    return [with_range(errors), np.mean([seconds for _, seconds in runs])]


def comparisons() -> Iterator[Row]:
    for name, (images, truth) in (("USPS", datasets.usps()), ("MNIST", datasets.mnist())):
        figures = ours(images, truth, "--features", "strokes", seeds=HANDWRITING_SEEDS)
        features = lnrsi.StrokeFeatures().fit_transform(images)
        yield [f"{name}, strokes", *figures, *peer(features, truth)]
    points, truth = lnrsi.make_subspaces(5000, 9, dimension=6)
    yield ["5 subspaces of dimension 6 in R^9", *ours(points, truth), *peer(points, truth)]
    for n in (100_000, 1_000_000):
        points, truth = lnrsi.make_subspaces(n, 50, n_clusters=10, dimension=5, noise=0.05)
        yield [f"{n:,} points on 10 subspaces of R^50", *ours(points, truth)]


def shape_errors() -> Iterator[Row]:
    errors: dict[str, list[list[float]]] = {}
    for seed in SEEDS:
        for name, points, truth in shapes(seed):
            k, scored = int(truth.max()) + 1, truth >= 0
            found = (method(k).fit_predict(points) for method in (lnrsi.LNRSI, Genie))
            errors.setdefault(name, []).append([error(f[scored], truth[scored]) for f in found])
    yield from ([name, *np.mean(runs, axis=0)] for name, runs in errors.items())
    yield ["mean", *np.mean(list(errors.values()), axis=(0, 1))]


def cube_errors() -> Iterator[Row]:
    with np.load(datasets.folder("indian_pines") / "indian_pines.npz") as file:
        cube, truth = file["cube"].astype(np.float32), file["truth"].ravel()
    spectra = cube.reshape(len(truth), -1)
    methods = {
        "lnrsi, --pixels": lambda s: lnrsi.LNRSI(16, pixels=True, random_state=s).fit_predict(cube),
        "lnrsi, spectra alone": lambda s: lnrsi.LNRSI(16, random_state=s).fit_predict(spectra),
        "k-means": lambda s: kmeans(prepared(spectra), 16, s),
    }
    for name, method in methods.items():
        errors = [error(method(seed).ravel()[truth > 0], truth[truth > 0]) for seed in range(5)]
        yield [name, with_range(errors)]


def other_jobs() -> Iterator[Row]:
    random = np.random.default_rng(0)
    right = 0
    for seed in range(95):
        k, dimension, each = 2 + seed % 19, random.integers(2, 7), random.integers(40, 200)
        points, _ = lnrsi.make_subspaces(
            k * each, random.integers(20, 100), n_clusters=k, dimension=dimension, noise=0.05,
            random_state=seed,
        )  # fmt: skip
        right += lnrsi.LNRSI().fit(points).n_clusters_ == k
    yield ["k right, of 95 problems with 2 to 20 subspaces", right]
    for k, dimension, features in ((5, 6, 9), (10, 5, 50)):
        points, truth = lnrsi.make_subspaces(
            5000, features, n_clusters=k, dimension=dimension, noise=0.05, outliers=0.1
        )
        area = roc_auc_score(truth < 0, lnrsi.LNRSI(k).fit(points).outlier_scores_)
        yield [
            f"AUC, 10% outliers, {k} subspaces of dimension {dimension} in R^{features}",
            f"{area:.4f}",
        ]
    model = Path(SCRATCH.name) / "model.npz"
    train = saved(datasets.usps("train")[0])
    run_lnrsi("cluster", train, "-k", 10, "--features", "strokes", "--save-model", model)
    images, truth = datasets.usps("test")
    yield [
        "Error of `predict` on USPS's test part",
        error(run_lnrsi("predict", model, saved(images))[0], truth),
    ]


def main() -> None:
    warnings.simplefilter("ignore")
    header = ["Data", "Error %", "Seconds", "Peak MB", "SpectralClustering's error", "Seconds"]
    print_table("Handwriting and subspaces", header, comparisons())
    print_table("Shapes: error %", ["Shape", "lnrsi", "Genie"], shape_errors())
    print_table("Indian Pines, all pixels grouped", ["Method", "Error %"], cube_errors())
    print_table("Estimating k, outliers and new points", ["Job", "Result"], other_jobs())


if __name__ == "__main__":
    main()
