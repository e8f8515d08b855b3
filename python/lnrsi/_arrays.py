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


def unmasked(X: Any) -> Any:
    """A masked entry is a missing one. scikit-learn would use the value under the mask."""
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
