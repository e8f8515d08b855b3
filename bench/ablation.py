"""LNRSI's dense Frobenius form in NumPy, so that each term can be taken out of it."""

import numpy as np
from experiment import cluster

STEPS, PENALTY, RELAXATION = 150, 5.0, 1.6
VARIANTS = ["the command", "all terms", "locality", "nonnegativity", "low-rank term", "cleaning"]


def represent(points: np.ndarray, fit: float, locality: float, without: str) -> np.ndarray:
    basis, singular, _ = np.linalg.svd(points.astype(np.float32), full_matrices=False)
    gains = fit * singular**2
    shape = basis * np.sqrt(gains / (gains + 1))
    shape /= np.maximum(np.linalg.norm(shape, axis=1, keepdims=True), 1e-30)
    cosines = shape @ shape.T
    cost = (without != "locality") * locality / PENALTY * np.sqrt(abs(2 - 2 * abs(cosines)))
    curvature = PENALTY + (without != "low-rank term")
    if without == "low-rank term":
        np.fill_diagonal(cost, np.inf)  # Or else the identity would be optimal.
    z, dual = np.zeros_like(cost), np.zeros_like(cost)
    for _ in range(STEPS):
        free = PENALTY / curvature * (z - dual)
        free += (basis - free @ basis) * (gains / (gains + curvature)) @ basis.T
        dual += z + RELAXATION * (free - z)
        signs = np.sign(dual if without == "nonnegativity" else cosines)
        z = signs * np.maximum(signs * dual - cost, 0)
        dual -= z
    return abs(z)


def ablated_labels(points: np.ndarray, k: int) -> list[np.ndarray]:
    """The labels for each of VARIANTS, all at the weights that the command chose."""
    full = cluster(points, k, "--solver admm", keep="cleaned")
    lengths = np.linalg.norm(points.reshape(len(points), -1), axis=1, keepdims=True)
    found = [full.labels]
    for without in VARIANTS[1:]:
        data = (points if without == "cleaning" else full.matrix).reshape(len(points), -1)
        z = represent(data / lengths, full.settings["fit"], full.settings["locality"], without)
        scales = np.maximum(2 * z.diagonal(), 1e-12) ** -0.5
        affinity = np.minimum((z + z.T) * np.outer(scales, scales), 1) ** 2
        if without == "low-rank term":
            affinity = z + z.T
        np.fill_diagonal(affinity, 0)
        found.append(cluster(affinity, k, "--precomputed --cut spectral").labels)
    return found
