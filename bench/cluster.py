"""`lnrsi cluster` beside scikit-learn: error, time and memory on the same features and threads.

Our times are of the whole process, reading included; scikit-learn's are of the fit alone.
--full adds the raw pixels of all 70,000 MNIST and Fashion-MNIST images, on which the peer is slow.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import datasets
import lnrsi
import numpy as np
from common import error, print_table, run_lnrsi
from peers import run_peer, run_spectral
from sklearn import datasets as bundled
from sklearn.metrics import roc_auc_score

SCRATCH = tempfile.TemporaryDirectory()
Row = list[object]


def saved(points: np.ndarray, name: str = "points") -> Path:
    path = Path(SCRATCH.name) / f"{name}.npy"
    np.save(path, points.astype(np.float32))
    return path


def cell(labels: np.ndarray, truth: np.ndarray, seconds: float, peak_mb: float) -> str:
    return f"{error(labels, truth):.2f}, {seconds:.2f} s, {peak_mb:.0f} MB"


def compare(name: str, truth: np.ndarray, features: Path, *ours: object) -> Row:
    """One row. The peers get `features`; we get the same, unless other arguments are given."""
    k = len(set(truth))
    labels, summary, cost = run_lnrsi("cluster", *(ours or [features]), "-k", k)
    spectral = run_spectral(features, k, len(truth))
    solver, peer_labels, seconds, peak_mb = spectral[0]
    centres, *centres_cost = run_peer("k-means", features, k)
    return [
        name,
        "{space}, {graph}".format(**summary["settings"]),
        cell(labels, truth, cost.seconds, cost.peak_mb),
        f"{cell(peer_labels, truth, seconds, peak_mb)} ({solver})",
        cell(centres, truth, *centres_cost),
        min(error(found, truth) for found in [centres, *(run[1] for run in spectral)]),
        f"{seconds / cost.seconds:.1f}",
    ]


def last_10000(images: np.ndarray, truth: np.ndarray) -> datasets.Labelled:
    return images[-10000:], truth[-10000:]


def raw_sets() -> Iterator[tuple[str, datasets.Labelled]]:
    yield "Yale B, 38 people", datasets.yale_b()
    yield "Yale B, 10 people", datasets.yale_b_10()
    yield "ORL", datasets.orl()
    yield "COIL-20", datasets.coil20()
    yield "optdigits", datasets.optdigits()
    yield "USPS, raw", datasets.usps()
    yield "MNIST test, raw", last_10000(*datasets.mnist())
    yield "Fashion-MNIST test, raw", last_10000(*datasets.fashion())
    if "--full" in sys.argv:
        yield "MNIST 70,000, raw", datasets.mnist()
        yield "Fashion-MNIST 70,000, raw", datasets.fashion()
    for name in ("iris", "wine", "breast_cancer", "digits"):
        yield name, getattr(bundled, f"load_{name}")(return_X_y=True)
    yield "5 subspaces of dimension 6 in R^9", lnrsi.make_subspaces(5000, 9, dimension=6)


def handwriting() -> Iterator[tuple[str, datasets.Labelled, list[Path]]]:
    images, truth = datasets.usps()
    yield "USPS, strokes", (images, truth), [saved(images, "usps")]
    files = datasets.idx_files(datasets.folder("mnist"), "images")
    yield "MNIST 70,000, strokes", datasets.mnist(), files


def comparisons() -> Iterator[Row]:
    for name, (images, truth), files in handwriting():
        strokes = lnrsi.StrokeFeatures(image_shape=images.shape[1:])
        features = saved(strokes.fit_transform(images.reshape(len(images), -1)))
        yield compare(name, truth, features, *files, "--features", "strokes")
        labels, _, cost = run_lnrsi("cluster", features, "-k", 10, "--method", "knn")
        yield ["  our `knn` on those features", "", cell(labels, truth, cost.seconds, cost.peak_mb)]
    for name, (points, truth) in raw_sets():
        yield compare(name, truth, saved(points.reshape(len(points), -1)))


def scaling() -> Iterator[Row]:
    for n in (100_000, 1_000_000):
        points, truth = lnrsi.make_subspaces(n, 50, n_clusters=10, dimension=5, noise=0.05)
        for threads in ([], ["--threads", 1]):
            labels, _, cost = run_lnrsi("cluster", saved(points), "-k", 10, *threads)
            yield [
                f"{n:,}",
                1 if threads else "all",
                error(labels, truth),
                cost.seconds,
                cost.peak_mb,
            ]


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
    header = ["Data", "Chosen", "lnrsi", "Spectral", "k-means", "Best peer error", "Speed-up"]
    print_table("Clustering: error %, time, peak memory", header, comparisons())
    header = ["Points", "Threads", "Error %", "Seconds", "Peak MB"]
    print_table("10 subspaces of dimension 5 in R^50, 5% noise", header, scaling())
    print_table("Estimating k, outliers and new points", ["Job", "Result"], other_jobs())


if __name__ == "__main__":
    main()
