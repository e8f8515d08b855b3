"""The settings and post-processing with which SSC, LRR and LSR were published on Hopkins 155."""

from collections.abc import Callable
from functools import partial

import numpy as np
from experiment import cluster
from scipy.linalg import eigh
from sklearn.cluster import KMeans


def homogeneous(tracks: np.ndarray) -> np.ndarray:
    return np.column_stack([tracks, np.ones(len(tracks))])


def ssc(tracks: np.ndarray, k: int, solver: str, mass: float = 0.7) -> np.ndarray:
    """Affine, at 800 times the least useful fit; each point keeps `mass` of its l1 norm."""
    products = abs(tracks @ tracks.T)
    np.fill_diagonal(products, 0)
    fit = 800 / products.max(axis=1).min()
    options = f"--method ssc --affine --no-unit-length --fit {fit} --solver {solver}"
    sizes = abs(cluster(tracks, k, options, keep="representation").matrix)
    order = np.argsort(-sizes, axis=1)
    ranked = np.take_along_axis(sizes, order, axis=1)
    ranked[ranked.cumsum(axis=1) - ranked > mass * ranked.sum(axis=1, keepdims=True)] = 0
    np.put_along_axis(sizes, order, ranked / np.maximum(ranked[:, :1], 1e-30), axis=1)
    return cluster(sizes + sizes.T, k, "--precomputed --cut spectral").labels


def lrr(tracks: np.ndarray, k: int) -> np.ndarray:
    """Weight 4. The method's own affinity is the published one."""
    return cluster(homogeneous(tracks), k, "--method lrr --no-unit-length --fit 4").labels


def lsr(tracks: np.ndarray, k: int) -> np.ndarray:
    """Twelve directions and a ridge of 0.0048, then k-means on the random walk's eigenvectors."""
    options = f"--method lsr --no-unit-length --rank 12 --fit {1 / 4.8e-3}"
    affinity = cluster(homogeneous(tracks), k, options, keep="affinity").matrix
    n, scales = len(affinity), affinity.sum(axis=1, keepdims=True) ** -0.5
    vectors = eigh(scales * affinity * scales.T, subset_by_index=(n - k, n - 1))[1]
    return KMeans(k, n_init=3, random_state=0).fit_predict(scales * vectors)


# Each with the mean error that it is compared with. LSR's was measured with its authors' code.
PROTOCOLS: dict[str, tuple[Callable[[np.ndarray, int], np.ndarray], float]] = {
    "ssc, 200 steps of ADMM as published": (partial(ssc, solver="admm"), 2.18),
    "ssc, at the exact optimum instead": (partial(ssc, solver="auto"), 2.18),
    "lrr": (lrr, 1.59),
    "lsr": (lsr, 3.14),
}
