"""Cutting a graph of the user's own."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from . import _core
from ._base import Grouping
from ._docs import documented


def canonical(graph: sparse.csr_array, execution: dict[str, Any]) -> sparse.csr_array:
    """The graph with its indices checked and sorted, and its repeated entries summed."""
    if graph.indices.dtype == graph.indptr.dtype == np.int32 and _core.is_canonical_csr(
        graph.indices, graph.indptr, graph.shape[1], **execution
    ):
        return graph
    graph.check_format(full_check=True)
    if not graph.has_canonical_format:
        graph = graph.copy()
        graph.sum_duplicates()
    if graph.nnz > np.iinfo(np.int32).max:
        raise ValueError(f"the graph has {graph.nnz} edges, but the limit is 2**31 - 1")
    return graph


@documented
@dataclass(eq=False, repr=False)
class GraphClustering(Grouping):
    """Spectral clustering of an affinity matrix: the command's --precomputed."""

    n_clusters: int | None = None

    def fit(self, X: ArrayLike, y: object = None) -> "GraphClustering":
        """Cut the graph.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n, n)
            Nonnegative weights, which are averaged with their transpose. Sparse input stays sparse.
        y : ignored

        Returns
        -------
        self
        """
        checked = validate_data(
            self,
            X,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            ensure_all_finite=not sparse.issparse(X),  # The core names the edge, and is faster.
        )
        with self._execution() as execution:
            graph = canonical(sparse.csr_array(checked), execution)
            result = _core.cluster_graph(
                graph.data,
                graph.indices,
                graph.indptr,
                graph.shape[1],
                **self._options(),
                **execution,
            )
        self._store(result)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        tags.input_tags.pairwise = True
        tags.input_tags.positive_only = True
        return tags
