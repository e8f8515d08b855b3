"""Cutting a graph of the user's own."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from . import _core
from ._arrays import canonical_csr, unmasked
from ._choice import Choosing, known_labels
from ._docs import documented


@documented
@dataclass(eq=False, repr=False)
class GraphClustering(Choosing):
    """Groups the nodes of an affinity matrix: the command's --precomputed."""

    _: KW_ONLY
    distances: bool = False

    def fit(self, X: ArrayLike, y: object = None, *, known: Any = None) -> "GraphClustering":
        """Cut the graph.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, n)
            Nonnegative weights, which are averaged with their transpose. Sparse input stays sparse.
            With `distances`, one that is NaN, masked or not stored is no link.
        y : ignored
        known : array-like of shape (n,), optional
            As for `LNRSI.fit`.

        Returns
        -------
        self
        """
        if np.ma.is_masked(X) and not self.distances:
            raise ValueError(
                "the affinity has masked entries; give them weights, as X.filled(0) does"
            )
        checked = validate_data(
            self,
            unmasked(X),
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            # For sparse input the core names the edge, and is faster.
            ensure_all_finite=not (sparse.issparse(X) or self.distances),
        )
        options = self._options()
        options.pop("distances", None)
        given = known_labels(known)
        with self._execution() as execution:
            if sparse.issparse(checked) or not self.distances:
                checked = canonical_csr(sparse.csr_array(checked), **execution)
            if self.distances:
                checked = _core.affinity_from_distances(checked, **execution)
            result = _core.cluster_graph(checked, known=given.labels, **options, **execution)
        given.record(result["summary"])
        self._store(result)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.distances
        tags.input_tags.pairwise = True
        tags.input_tags.positive_only = True
        return tags
