"""The other clustering methods, each with the parameters that it adds."""

from dataclasses import dataclass
from typing import Literal

from ._cluster import PointClustering
from ._docs import documented


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class RSI(PointClustering):
    """Robust shape interaction (Wei and Lin, 2011): `SIM` after column-sparse cleaning."""

    _method = "rsi"
    clean: float | None = None
    rank: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class SIM(PointClustering):
    """The shape interaction matrix (Costeira and Kanade, 1998)."""

    _method = "sim"
    rank: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LRR(PointClustering):
    """Low-rank representation (Liu, Lin and Yu, 2010)."""

    _method = "lrr"
    loss: Literal["auto", "exact", "squared", "l21"] = "auto"
    fit_weight: float | None = None
    rank: int | None = None
    tolerance: float | None = None
    max_iterations: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class SSC(PointClustering):
    """Sparse subspace clustering (Elhamifar and Vidal, 2013), with an elastic net."""

    _method = "ssc"
    fit_weight: float | None = None
    l1_ratio: float | None = None
    solver: Literal["auto", "admm"] = "auto"
    rank: int | None = None
    tolerance: float | None = None
    max_iterations: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class OMP(PointClustering):
    """Sparse subspace clustering by orthogonal matching pursuit (You and others, 2016)."""

    _method = "omp"
    rank: int | None = None
    tolerance: float | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LSR(PointClustering):
    """Subspace clustering by least squares regression (Lu and others, 2012)."""

    _method = "lsr"
    fit_weight: float | None = None
    zero_diagonal: bool | None = None
    rank: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class KNN(PointClustering):
    """Spectral clustering of the nearest-neighbour graph."""

    _method = "knn"


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LLE(PointClustering):
    """Spectral clustering of locally linear weights (Roweis and Saul, 2000)."""

    _method = "lle"


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class Eigenmaps(PointClustering):
    """Spectral clustering of a heat kernel on near neighbours (Belkin and Niyogi, 2003)."""

    _method = "eigenmaps"
