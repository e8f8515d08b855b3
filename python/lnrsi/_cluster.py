"""Clustering the rows of a matrix."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, flattened, image_shape_for
from ._base import Grouping
from ._calls import PathLike, threads_from
from ._docs import documented

MOST_BASIS_POINTS = 1000

Clusterer = TypeVar("Clusterer", bound="PointClustering")


def basis_rows(labels: Array) -> Array:
    """Evenly spaced members of each group, in input order."""
    if len(labels) <= MOST_BASIS_POINTS:
        return np.arange(len(labels))
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels + 1))[:-1])
    spaced = [group[:: 1 + max(len(group) - 1, 0) // MOST_BASIS_POINTS] for group in groups]
    return np.sort(np.concatenate(spaced))


@dataclass
class Subspaces:
    """The groups' bases, found on first use from a copy, since the caller's data may change."""

    points: Array
    labels: Array
    threads: int | None

    @cached_property
    def bases(self) -> list[Array]:
        return _core.group_bases(self.points, self.labels, threads=self.threads)


@dataclass(eq=False, repr=False)
class PointClustering(Grouping):
    n_clusters: int | None = None
    _: KW_ONLY
    neighbours: int | None = None
    affine: bool | None = None
    unit_length: bool | None = None
    features: Literal["raw", "strokes"] = "raw"
    image_shape: tuple[int, int] | None = None
    keep_cleaned: bool = False

    _method: ClassVar[str]
    _attributes = """
        subspaces_ : list of ndarray of shape (dimension, d)
            An orthonormal basis for each group, as rows.
        cleaned_ : ndarray or None
            With `keep_cleaned`, the features that were grouped, after filling and cleaning.
        """

    def fit(self: Clusterer, X: ArrayLike, y: object = None) -> Clusterer:
        """Group the points.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d), or array of shape (n, H, W)
            Points are rows, and NaN is a missing entry. It is never changed.
        y : ignored

        Returns
        -------
        self
        """
        rows, options = self._rows_and_options(X)
        points = self._points(rows, reset=True)
        with self._execution() as execution:
            result = _core.cluster(points, **options, **execution)
        self._store_model(result, points)
        self._store(result)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Label new points, each independently of the others.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, d), or array of shape (m, H, W)

        Returns
        -------
        labels : ndarray of shape (m,)
        """
        check_is_fitted(self)
        points = self._points(flattened(X)[0], reset=False)
        with self._execution() as execution:
            return _core.predict(self._model, points, **execution)

    def save(self, path: PathLike) -> None:
        """Write the model for `lnrsi.load` or `lnrsi predict`. It holds arrays and no code.

        Parameters
        ----------
        path : str or path-like
            Replaced atomically.
        """
        check_is_fitted(self)
        _core.save_model(self._model, path)

    @property
    def subspaces_(self) -> list[Array]:
        """An orthonormal basis for each group, from up to 1,000 of its points."""
        check_is_fitted(self)
        if not hasattr(self, "_subspaces"):
            raise AttributeError("a loaded model has no subspaces_; it can only predict")
        return self._subspaces.bases

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _rows_and_options(self, X: Any) -> tuple[Any, dict[str, Any]]:
        rows, shape = flattened(X)
        image_shape = image_shape_for(self.image_shape, shape)
        return rows, self._options() | {"method": self._method, "image_shape": image_shape}

    def _store_model(self, result: dict[str, Any], points: Any) -> None:
        """`points` is anything that gives a float array for a list of rows."""
        rows = basis_rows(result["labels"])
        self._subspaces = Subspaces(points[rows], result["labels"][rows], threads_from(self.n_jobs))
        self._model: dict[str, Any] = result["model"]
        self.cleaned_: Array | None = result["cleaned"]


@dataclass(kw_only=True, eq=False, repr=False)
class LnrsiModel:
    """The terms of the LNRSI objective, for points and for tracks."""

    low_rank: Literal["auto", "nuclear", "frobenius"] = "auto"
    solver: Literal["auto", "admm", "ladmap"] = "auto"
    loss: Literal["auto", "exact", "squared", "l21"] = "auto"
    locality: float | None = None
    fit_weight: float | None = None
    clean: float | None = None
    rank: int | None = None
    tolerance: float | None = None
    max_iterations: int | None = None


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class LNRSI(LnrsiModel, PointClustering):
    """Subspace clustering by a low-rank, local and nonnegative representation.

    Each point is written as a combination of points near it, and the graph of those weights is cut
    into groups. The settings are chosen from the data, and `summary_` reports them.
    """

    _method = "lnrsi"


def load(path: PathLike) -> LNRSI:
    """Read a model that `save` or `lnrsi cluster --save-model` wrote, with any method.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    estimator : LNRSI
        Ready for `predict` and `save`. Of the fitted attributes it has only `n_clusters_`.
    """
    estimator = LNRSI()
    estimator._model = _core.load_model(path)
    estimator.n_clusters_ = int(estimator._model["labels"].max()) + 1
    return estimator
