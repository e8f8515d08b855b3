"""Other clusterers, each behind the preparation that a practised user would give it."""

import random
from collections.abc import Callable

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier, kneighbors_graph
from sklearn.preprocessing import normalize, scale

Matrix = np.ndarray | sparse.csr_matrix
Peer = Callable[[np.ndarray, int, int], np.ndarray]

COMPONENTS = 50
WIDEST_TABLE = 64
# ARPACK factorises the graph, which is slower than LOBPCG beyond this.
MOST_ARPACK_POINTS = 3000


def prepared(points: Matrix, pictures: bool = False, faces: bool = False) -> np.ndarray:
    """Tables are standardised. The rest get 50 components, whitened for faces, at unit length."""
    if sparse.issparse(points):
        counts = np.all(points.data % 1 == 0)
        points = normalize(points.log1p() if counts else points)
    elif points.shape[1] <= WIDEST_TABLE and not pictures:
        return scale(points)
    return normalize(PCA(COMPONENTS, whiten=faces, random_state=0).fit_transform(points))


def kmeans(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    return KMeans(k, n_init=10, random_state=seed).fit_predict(points)


def mixture(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    return GaussianMixture(k, reg_covar=1e-4, random_state=seed).fit_predict(points.astype(float))


def spectral(points: np.ndarray, k: int, seed: int, jobs: int = -1) -> np.ndarray:
    solver = "arpack" if len(points) <= MOST_ARPACK_POINTS else "lobpcg"
    peer = SpectralClustering(k, affinity="nearest_neighbors", eigen_solver=solver, n_jobs=jobs)
    return peer.set_params(random_state=seed).fit_predict(points)


def leiden(points: np.ndarray, k: int | None, seed: int) -> np.ndarray:
    """At resolution 1, or at the one that bisection finds for k groups."""
    import igraph

    random.seed(seed)
    near = kneighbors_graph(points, 15, n_jobs=-1)
    graph = igraph.Graph(len(points), np.column_stack(sparse.triu(near + near.T).nonzero()))
    tries, exponent = [], 0.0
    for step in 3 * 0.5 ** np.arange(10 if k else 1):
        found = graph.community_leiden("modularity", resolution=4**exponent)
        tries.append(found)
        if len(found) == k:
            break
        exponent += step if len(found) < (k or 0) else -step
    return np.array(min(tries, key=lambda found: abs(len(found) - (k or 0))).membership)


def evoc(points: np.ndarray, k: int | None, seed: int | None) -> np.ndarray:
    """The points that it calls noise join their neighbours. Without a seed it uses all threads."""
    from evoc import EVoC

    peer = EVoC(approx_n_clusters=k, noise_level=0, random_state=seed)
    labels = peer.fit_predict(points.astype(np.float32))
    noise = labels < 0
    if noise.any() and not noise.all():
        voters = KNeighborsClassifier(5).fit(points[~noise], labels[~noise])
        labels[noise] = voters.predict(points[noise])
    return labels


PEERS: dict[str, Peer] = {
    "k-means": kmeans,
    "Mixture": mixture,
    "Spectral": spectral,
    "Leiden": leiden,
    "EVoC": evoc,
}
