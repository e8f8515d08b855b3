"""Robust shape interaction matrix (Ji, Salzmann and Li, ICCV 2015) in NumPy: the motion peer."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed
from scipy.linalg import eigh

EXPONENT = 3.5


def kmeans(points: np.ndarray, k: int, starts: int = 4) -> np.ndarray:
    """Best of a few Lloyd runs from farthest-point starts."""
    best = (np.inf, np.zeros(len(points), int))
    for first in np.linspace(0, len(points) - 1, starts).astype(int):
        centres = points[[first]]
        while len(centres) < k:
            farthest = ((points[:, None] - centres) ** 2).sum(2).min(1).argmax()
            centres = np.vstack([centres, points[farthest]])
        labels = np.full(len(points), -1)
        for _ in range(50):
            distances = ((points[:, None] - centres) ** 2).sum(2)
            previous, labels = labels, distances.argmin(1)
            if (labels == previous).all():
                break
            members = np.eye(k)[labels]
            centres = members.T @ points / np.maximum(members.sum(0), 1)[:, None]
        best = min(best, (distances.min(1).sum(), labels), key=lambda pair: pair[0])
    return best[1]


def segment(tracks: np.ndarray, k: int) -> np.ndarray:
    """Try each rank from k to 4k; keep the cut that is smallest against its eigengap."""
    n = len(tracks)
    homogeneous = np.concatenate([tracks, np.ones((n, tracks.shape[1], 1))], axis=2)
    basis = np.linalg.svd(homogeneous.reshape(n, -1), full_matrices=False)[0]
    best = (np.inf, np.zeros(n, int))
    for rank in range(k, 4 * k + 1):
        rows = basis[:, :rank] / np.linalg.norm(basis[:, :rank], axis=1, keepdims=True)
        affinity = np.maximum(rows @ rows.T, 0) ** EXPONENT
        degree = affinity.sum(1)
        # Padding the degrees keeps a few loosely tied points from taking a whole group.
        scaled = (affinity + np.eye(n) / 2) / np.sqrt(np.outer(degree + 1, degree + 1))
        values, vectors = eigh(scaled, subset_by_index=(n - k - 1, n - 1), check_finite=False)
        embedding = vectors[:, 1:] / np.linalg.norm(vectors[:, 1:], axis=1, keepdims=True)
        labels = kmeans(embedding, k)
        members = np.eye(k)[labels]
        cut = ((affinity @ members) * (1 - members)).sum()
        best = min(best, (cut / (values[1] - values[0]), labels), key=lambda pair: pair[0])
    return best[1]


def segment_all(cases: Sequence[tuple[np.ndarray, np.ndarray]]) -> list[np.ndarray]:
    """Pairs of tracks and labels, which give k. A process for each core is the fastest way."""
    return Parallel(-1)(delayed(segment)(tracks, truth.max() + 1) for tracks, truth in cases)
