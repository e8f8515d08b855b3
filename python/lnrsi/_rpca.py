"""Robust principal component analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from . import _core
from ._arrays import Array
from ._base import Estimator
from ._calls import warn_about
from ._docs import documented

Result = TypeVar("Result")


@documented
@dataclass(kw_only=True, eq=False, repr=False)
class RobustPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Splits a matrix into a low-rank part, sparse errors (Candes and others, 2011) and noise.

    The data is not centred, and NaN is a missing entry.
    """

    norm: Literal["l1", "l21"] = "l1"
    weight: float | None = None
    noise: float | None = None
    rank: int | None = None
    tolerance: float | None = None
    max_iterations: int | None = None

    _attributes = """
        low_rank_ : ndarray of shape (n, d)
            With missing entries filled in.
        sparse_ : ndarray of shape (n, d)
            Zero at missing entries.
        noise_ : ndarray of shape (n, d)
            What the other two leave of the data. All zero if the split is exact.
        components_ : ndarray of shape (n_components_, d)
            The right singular vectors of `low_rank_`.
        singular_values_ : ndarray of shape (n_components_,)
            Largest first.
        n_components_ : int
            The rank of `low_rank_`.
        summary_ : dict
            The settings chosen, convergence, stage times and warnings, as in --json.
        """

    def fit(self, X: ArrayLike, y: object = None) -> "RobustPCA":
        """Split the matrix.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, d)
        y : ignored

        Returns
        -------
        self
        """
        points = self._points(X, reset=True)
        with self._execution() as execution:
            result = _core.robust_pca(points, **self._options(), **execution)
        self._model: dict[str, Any] = result["model"]
        self.low_rank_: Array = result["low_rank"]
        self.sparse_: Array = result["sparse"]
        self.noise_: Array = result["noise"]
        self.components_: Array = self._model["components"]
        self.singular_values_: Array = self._model["singular_values"]
        self.n_components_ = self._n_features_out = len(self.components_)
        self.summary_: dict[str, Any] = result["summary"]
        warn_about(self.summary_, stacklevel=2)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Find each row's coordinates, unmoved by its gross errors and missing entries.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, d)

        Returns
        -------
        coordinates : ndarray of shape (m, n_components_)
        """
        return self._apply(_core.robust_transform, X)

    def split(self, X: ArrayLike) -> tuple[Array, Array]:
        """Take new rows apart, each on its own. What the two parts leave is noise.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, d)

        Returns
        -------
        low_rank, sparse : ndarrays of shape (m, d)
        """
        return self._apply(_core.robust_split, X)

    def score_samples(self, X: ArrayLike) -> Array:
        """Say how ordinary each row is.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (m, d)

        Returns
        -------
        scores : ndarray of shape (m,)
            Minus the root mean square of a row's coordinates and residuals, each in its usual
            size: about -1 or more without errors, and lower for an odd row.
        """
        return self._apply(_core.robust_scores, X)

    def _apply(self, function: Callable[..., Result], X: ArrayLike) -> Result:
        check_is_fitted(self, "components_")
        points = self._points(X, reset=False)
        with self._execution() as execution:
            return function(self._model, points, **execution)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Rebuild clean rows from their coordinates.

        Parameters
        ----------
        X : array-like of shape (m, n_components_)

        Returns
        -------
        rows : ndarray of shape (m, d)
        """
        check_is_fitted(self, "components_")
        return check_array(X, ensure_min_features=0) @ self.components_
