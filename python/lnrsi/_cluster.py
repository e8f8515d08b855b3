"""Clustering the rows of a matrix."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, image_shape_for
from ._calls import PathLike, threads_from
from ._choice import Choosing, known_labels
from ._options import MethodOptions, method
from ._points import Points, checked_matrix, column_named, missing_code_warnings, points_of
from ._tables import Columns

MOST_BASIS_POINTS = 1000

Clusterer = TypeVar("Clusterer", bound="PointClustering")


def basis_rows(labels: Array) -> Array:
    """Evenly spaced members of each group, in input order."""
    if len(labels) <= MOST_BASIS_POINTS:
        return np.arange(len(labels))
    order = np.argsort(labels, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    spaced = [group[:: 1 + max(len(group) - 1, 0) // MOST_BASIS_POINTS] for group in groups]
    return np.sort(np.concatenate(spaced))


class Trait(NamedTuple):
    """One way in which a group differs from the other points: a row of the command's --profile."""

    group: int
    feature: str
    effect: float
    mean: float
    others: float


@dataclass
class Subspaces:
    """What is found on first use from a copy of some points, since the caller's may change."""

    points: Any
    labels: Array
    threads: int | None
    columns: Columns = ((), ())

    @cached_property
    def bases(self) -> list[Array]:
        return _core.group_bases(self.points, self.labels, threads=self.threads)

    @cached_property
    def traits(self) -> list[Trait]:
        return self.traits_of(self.points, self.labels)

    def traits_of(self, points: Any, labels: Array) -> list[Trait]:
        rows = _core.profile_groups(points, labels, self.columns, threads=self.threads)
        return list(map(Trait._make, rows))


@dataclass(kw_only=True, eq=False, repr=False)
class PointClustering(MethodOptions, Choosing):
    features: Literal["raw", "strokes"] = "raw"
    image_shape: tuple[int, int] | None = None
    columns: Sequence[str] | None = None
    pixels: bool = False
    keep_cleaned: bool = False
    keep_points: bool = False

    _method: ClassVar[str]
    _attributes = """
        subspaces_ : list of ndarray of shape (dimension, d)
            An orthonormal basis for each group, as rows.
        profile_ : list of (group, feature, effect, mean, others)
            What sets each group apart, as in --profile.
        classes_ : ndarray of shape (k,)
            The groups' labels, ascending: one for each column of `predict_proba`.
        cleaned_ : ndarray or None
            With `keep_cleaned`, the features that were grouped, after filling and cleaning.
        """

    def fit(
        self: Clusterer,
        X: ArrayLike,
        y: object = None,
        *,
        known: Any = None,
        feature_names: Sequence[str] | None = None,
    ) -> Clusterer:
        """Group the points.

        Parameters
        ----------
        X : array-like, sparse matrix, DataFrame or AnnData of shape (n, d), or array (n, H, W)
            Points are rows, and NaN is a missing entry. It is never changed.
        y : ignored
        known : array-like of shape (n,), or the name of a column of X or of its `obs`, optional
            The labels of some points, and -1, None or NaN for the others. The groups keep these
            numbers. Words are numbered by first appearance, as `summary_["known"]` says.
        feature_names : list of str, optional
            Names for the columns, such as a vectoriser's `get_feature_names_out()`.

        Returns
        -------
        self
        """
        points, options = self._points_and_options(X, known, feature_names)
        with self._execution() as execution:
            rows = checked_matrix(points.rows, **execution)
            result = _core.cluster(rows, **options, **execution)
        self._store_model(result, rows, points)
        self._store(result)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Label new points, each independently of the others.

        Parameters
        ----------
        X : anything that `fit` takes
            Where both it and the fitted data have names, columns are matched by name.

        Returns
        -------
        labels : ndarray of shape (m,)
            With `outliers`, -1 for a point that fits no group.
        """
        return self._prediction(X, keep_probabilities=False)["labels"]

    def predict_proba(self, X: ArrayLike) -> Array:
        """How likely each group is for new points.

        Parameters
        ----------
        X : anything that `fit` takes

        Returns
        -------
        probabilities : ndarray of shape (m, k)
            One column for each of `classes_`. Each row sums to 1.
        """
        return self._prediction(X, keep_probabilities=True)["probabilities"]

    def save(self, path: PathLike) -> None:
        """Write the model for `lnrsi.load` or `lnrsi predict`. It holds arrays and no code.

        Without `keep_points` it holds no training row, and so no group of under three points.

        Parameters
        ----------
        path : str or path-like
            Replaced atomically.
        """
        check_is_fitted(self)
        remarks = _core.save_model(self._model, path)
        for remark in remarks["notes"] + remarks["warnings"]:
            warnings.warn(remark, stacklevel=2)

    @property
    def subspaces_(self) -> list[Array]:
        """An orthonormal basis for each group, from up to 1,000 of its points."""
        return self._kept_points("subspaces_").bases

    @property
    def profile_(self) -> list[Trait]:
        """What sets each group apart, as in --profile."""
        return self._kept_points("profile_").traits

    @property
    def classes_(self) -> Array:
        """The groups' labels, ascending."""
        check_is_fitted(self)
        return np.unique(self._model["labels"])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _kept_points(self, wanted: str) -> Subspaces:
        check_is_fitted(self)
        if not hasattr(self, "_subspaces"):
            raise AttributeError(f"a loaded model has no {wanted}; it can only predict")
        return self._subspaces

    def _points_and_options(
        self, X: Any, known: Any, feature_names: Sequence[str] | None = None
    ) -> tuple[Points, dict[str, Any]]:
        X, known = column_named(X, known)
        points = points_of(X, self.pixels, self.columns)
        if feature_names is not None:
            points.columns = list(map(str, feature_names)), points.columns[1]
        points.known = known_labels(known)
        given = {
            "method": self._method,
            "image_shape": image_shape_for(self.image_shape, points.image_shape),
            "columns": points.columns,
            "pixels": points.grid,
            "known": points.known.labels,
        }
        return points, self._options() | given

    def _prediction(self, X: Any, keep_probabilities: bool) -> dict[str, Any]:
        check_is_fitted(self)
        points = points_of(X, self.pixels, None, self._model)
        with self._execution() as execution:
            rows = checked_matrix(points.rows, **execution)
            by_name = points.columns[0] and hasattr(self, "feature_names_in_")
            if not by_name and rows.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {rows.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input"
                )
            options = {"columns": points.columns, "pixels": points.grid}
            result = _core.predict(
                self._model, rows, keep_probabilities=keep_probabilities, **options, **execution
            )
        for note in points.notes + result["notes"]:
            warnings.warn(note, stacklevel=3)
        return result

    def _adopt(self, model: dict[str, Any]) -> None:
        self._model = model
        self.n_features_in_: int = model["features"]
        self.__dict__.pop("feature_names_in_", None)
        if names := model["columns"][0]:
            self.feature_names_in_ = np.array(names, object)

    def _store_model(self, result: dict[str, Any], rows: Any, points: Points) -> None:
        """`rows` is the checked matrix, or anything that gives one for a list of rows."""
        kept = basis_rows(result["labels"])
        threads = threads_from(self.n_jobs)
        self._subspaces = Subspaces(
            checked_matrix(rows[kept]), result["labels"][kept], threads, points.columns
        )
        if len(kept) < len(result["labels"]) and (
            isinstance(rows, np.ndarray) or sparse.issparse(rows)
        ):
            self._subspaces.traits = self._subspaces.traits_of(rows, result["labels"])
        self._adopt(result["model"])
        self.cleaned_: Array | None = result["cleaned"]
        summary = result["summary"]
        points.known.record(summary)
        summary["notes"][:0] = points.notes
        for warning in missing_code_warnings(self._subspaces.points, points):
            summary["warnings"].append(warning)
            summary["warning_kinds"].append("other")


@method
class LNRSI(PointClustering):
    """Subspace clustering by a low-rank, local and nonnegative representation.

    Each point is written as a combination of points near it, and the graph of those weights is cut
    into groups. Several spaces, graphs and cuts are tried, and those that agree decide.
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
        Ready for `predict` and `save`. It has none of the attributes of the fitted points.
    """
    estimator = LNRSI()
    estimator._adopt(_core.load_model(path))
    estimator.n_clusters_ = len(estimator.classes_)
    return estimator
