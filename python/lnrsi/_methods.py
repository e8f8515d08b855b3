"""The other clustering methods."""

from ._cluster import PointClustering
from ._options import method, still_accept_none


@method
class RSI(PointClustering):
    """Robust shape interaction (Wei and Lin, 2011): `SIM` after column-sparse cleaning."""

    _method = "rsi"


@method
class SIM(PointClustering):
    """The shape interaction matrix (Costeira and Kanade, 1998)."""

    _method = "sim"


@method
class LRR(PointClustering):
    """Low-rank representation (Liu, Lin and Yu, 2010)."""

    _method = "lrr"


@method
class SSC(PointClustering):
    """Sparse subspace clustering (Elhamifar and Vidal, 2013), with an elastic net."""

    _method = "ssc"


still_accept_none(SSC, "neighbours")


@method
class OMP(PointClustering):
    """Sparse subspace clustering by orthogonal matching pursuit (You and others, 2016)."""

    _method = "omp"


@method
class LSR(PointClustering):
    """Subspace clustering by least squares regression (Lu and others, 2012)."""

    _method = "lsr"


@method
class KNN(PointClustering):
    """Spectral clustering of the nearest-neighbour graph."""

    _method = "knn"


@method
class LLE(PointClustering):
    """Spectral clustering of locally linear weights (Roweis and Saul, 2000)."""

    _method = "lle"


@method
class Eigenmaps(PointClustering):
    """Spectral clustering of a heat kernel on near neighbours (Belkin and Niyogi, 2003)."""

    _method = "eigenmaps"
