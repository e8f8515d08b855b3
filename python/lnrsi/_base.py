"""What the estimators have in common. Each is a dataclass, whose fields are its parameters."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from . import _core
from ._arrays import CHECKS, Array, as_floats, canonical_csr, is_ready, unmasked
from ._calls import RandomState, execution, seed_from, warn_about


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator):
    n_jobs: int | None = None
    memory_limit: int | None = None
    verbose: bool = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags

    def _execution(self) -> AbstractContextManager[dict[str, Any]]:
        return execution(self.n_jobs, self.memory_limit, self.verbose)

    def _options(self) -> dict[str, Any]:
        """The parameters that decide the result, by the names that the core takes."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        for field in fields(Estimator):
            del options[field.name]
        if "random_state" in options:
            options["seed"] = seed_from(options.pop("random_state"))
        return options

    def _points(self, X: Any, *, reset: bool) -> Array:
        if reset and is_ready(X):  # scikit-learn's checks would take a third of a millisecond.
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            return X
        checked = validate_data(self, unmasked(X), reset=reset, **CHECKS)
        return as_floats(checked, self.memory_limit)


@dataclass(kw_only=True, eq=False, repr=False)
class Grouping(ClusterMixin, Estimator):
    outliers: bool = False
    random_state: RandomState = 0

    _attributes = """
        labels_ : ndarray of shape (n,)
            Numbered from 0 by first appearance; -1 for a rejected point.
        n_clusters_ : int
            The number of groups found.
        representation_ : csr_array of shape (n, n)
            Row i holds the weights with which the other points represent point i.
        affinity_matrix_ : csr_array of shape (n, n)
            The symmetric, nonnegative graph that was cut.
        embedding_ : ndarray of shape (n, k)
            The spectral coordinates of each point.
        eigenvalues_ : ndarray
            The smallest of the normalised Laplacian, ascending.
        outlier_scores_ : ndarray of shape (n,)
            Higher for a point that its group explains worse.
        confidence_ : ndarray of shape (n,)
            How sure each label is, from 0 to 1.
        levels_ : ndarray of shape (n, levels)
            The few nested labellings worth looking at, coarsest first; `labels_` is among them.
        summary_ : dict
            The agreement, candidates, settings, times and warnings, as in --json.
        """

    @cached_property
    def levels_(self) -> Array:
        """Found on first use."""
        with self._execution() as execution:
            affinity = canonical_csr(self.affinity_matrix_, **execution)
            levels = _core.group_levels(affinity, self.labels_, self._centres, **execution)
        return np.column_stack(levels)

    def _store(self, result: dict[str, Any]) -> None:
        self.labels_: Array = result["labels"]
        self.n_clusters_: int = result["summary"]["k"]
        self.representation_ = result["representation"]
        self.affinity_matrix_ = result["affinity"]
        self.embedding_: Array = result["embedding"]
        self.eigenvalues_: Array = result["eigenvalues"]
        self.outlier_scores_: Array = result["outlier_scores"]
        self.confidence_: Array = result["confidence"]
        self._centres: Array = result["centres"]
        self.__dict__.pop("levels_", None)
        self.summary_: dict[str, Any] = result["summary"]
        warn_about(self.summary_, stacklevel=3)
