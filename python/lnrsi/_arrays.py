"""Users' data as the arrays that the core reads, copied only where it cannot be read in place."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from . import _core

Array = NDArray[Any]
ImageShape = tuple[int, int]

# The core checks values itself, and names the row and the column of a bad one.
CHECKS: dict[str, Any] = {"accept_sparse": True, "ensure_all_finite": False}


def is_ready(X: Any) -> bool:
    """Whether X is a matrix that the core reads as it is."""
    if type(X) is not np.ndarray or X.ndim != 2:
        return False
    return X.size > 0 and X.dtype in (np.float32, np.float64) and X.flags.aligned


def is_data_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and hasattr(X, "columns")


_is_pandas_na = np.frompyfunc(lambda cell: type(cell).__name__ == "NAType", 1, 1)


def unmasked(X: Any) -> Any:
    """A masked entry or pandas.NA is missing. scikit-learn would use the value under a mask."""
    if is_data_frame(X) and any(dtype.kind == "O" for dtype in set(X.dtypes)):
        return X.apply(lambda cells: unmasked(cells.to_numpy()) if cells.dtype == object else cells)
    if type(X) is np.ndarray and X.dtype == object:
        return np.where(np.asarray(_is_pandas_na(X), bool), np.nan, X)
    if not np.ma.isMaskedArray(X):
        return X
    return np.ma.filled(X.astype(np.promote_types(X.dtype, np.float32)), np.nan)


def flattened(X: Any) -> tuple[Any, ImageShape | None]:
    """An n x H x W (x 3) stack as rows, and (H, W). Anything else as it is, and None."""
    if isinstance(X, list | tuple):
        X = np.asarray(X)
    if getattr(X, "ndim", 2) < 3 or X.shape[3:] not in ((), (3,)):
        return unmasked(X), None
    return unmasked(X).reshape(X.shape[0], math.prod(X.shape[1:])), X.shape[1:3]


def image_shape_for(given: Any, of_stack: ImageShape | None) -> Any:
    if given is None or of_stack is None:
        return of_stack or given
    if not np.array_equal(given, of_stack):
        raise ValueError(f"image_shape is {given}, but the images are {of_stack}")
    return of_stack


def as_floats(X: Any, memory_limit: int | None = None) -> Array:
    """A checked matrix in the precision that the command would read it in."""
    dtype = np.dtype(np.float32 if np.can_cast(X.dtype, np.float32) else np.float64)
    if sparse.issparse(X):
        n, d = X.shape
        _core.require_memory(
            float(n) * d * dtype.itemsize,
            f"the dense form of a sparse {n} x {d} matrix",
            "reduce its features first, as with TruncatedSVD",
            memory_limit=memory_limit,
        )
        return X.astype(dtype, copy=False).toarray()
    return np.require(X, dtype, ["ALIGNED", "ENSUREARRAY"])


def canonical_csr(X: Any, **execution: Any) -> sparse.csr_array:
    """A SciPy matrix as the core reads it: float32 rows with sorted int32 columns, none twice.

    It shares the caller's arrays where it can, and never changes them.
    """
    if X.ndim != 2 or X.dtype.kind not in "biuf":
        raise ValueError(f"a sparse matrix needs 2 axes of real numbers, not {X.ndim} of {X.dtype}")
    if max(X.nnz, *X.shape) > np.iinfo(np.int32).max:
        raise ValueError(f"the matrix is {X.shape} with {X.nnz} entries, past the limit of 2**31")
    if X.format in ("csc", "bsr"):  # SciPy converts without checking, and its check changes them.
        type(X)((X.data, X.indices, X.indptr), shape=X.shape).check_format(full_check=True)
    rows = sparse.csr_array(X)
    if not rows.indices.dtype == rows.indptr.dtype == np.int32:
        rows.check_format(full_check=True)
    rows.data = np.ascontiguousarray(rows.data, np.float32)
    rows.indices = np.ascontiguousarray(rows.indices, np.int32)
    rows.indptr = np.ascontiguousarray(rows.indptr, np.int32)
    if not _core.is_canonical_csr(rows.indices, rows.indptr, rows.shape[1], **execution):
        rows.check_format(full_check=True)
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def is_anndata(X: Any) -> bool:
    return hasattr(X, "obs_names") and hasattr(X, "var_names") and hasattr(X, "obs")


def anndata_parts(cells: Any) -> tuple[Any, list[str], list[str]]:
    """An AnnData object's X, dense or sparse, and the names of its cells and of its genes."""
    X = cells.X
    if X is None:
        raise ValueError("the AnnData object has no X; pass one of its layers or obsm instead")
    if hasattr(X, "to_memory"):  # Sparse, and still in its file.
        X = X.to_memory()
    names = [list(map(str, index)) for index in (cells.obs_names, cells.var_names)]
    return X if sparse.issparse(X) else np.asarray(X), names[0], names[1]
