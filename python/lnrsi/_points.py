"""Whatever a clustering is given, as one matrix and what is known about its columns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from . import _core
from ._arrays import (
    CHECKS,
    ImageShape,
    anndata_parts,
    as_floats,
    canonical_csr,
    flattened,
    is_anndata,
    is_data_frame,
    is_ready,
    unmasked,
)
from ._choice import Known
from ._tables import Columns, table_features

MOST_SCREENED_CELLS = 2**16


@dataclass
class Points:
    rows: Any
    columns: Columns = ((), ())
    image_shape: ImageShape | None = None
    grid: ImageShape | None = None
    notes: list[str] = field(default_factory=list)
    known: Known = field(default_factory=Known)


def checked_matrix(rows: Any, **execution: Any) -> Any:
    """A float array or sparse rows, as the core reads them."""
    if is_ready(rows):  # scikit-learn's checks would take a third of a millisecond.
        return rows
    checked = check_array(unmasked(rows), **CHECKS)
    return canonical_csr(checked, **execution) if sparse.issparse(checked) else as_floats(checked)


def missing_code_warnings(rows: Any, points: Points) -> list[str]:
    """The codes that would be missing in a file. An array has NaN for that, so they are kept."""
    if not isinstance(rows, np.ndarray) or points.image_shape:
        return []
    some = rows[:: 1 + rows.size // MOST_SCREENED_CELLS]
    return [
        f"the value {code:g} is far from the others; if it means missing, replace it with NaN"
        for code in _core.missing_codes(some)
    ]


def points_of(X: Any, pixels: bool, columns: Any, model: dict[str, Any] | None = None) -> Points:
    """The rows are left unchecked. With a `model`, a DataFrame gives that model's columns."""
    if is_data_frame(X) and (model or not pixels):
        known = (model.get("columns"), model.get("features", 0)) if model else (None, 0)
        table = table_features(X, columns, *known)
        return Points(table.matrix, (table.names, table.categories), notes=table.notes)
    if columns is not None:
        raise ValueError("columns names the columns of a DataFrame, but X is not one")
    if is_anndata(X) and (model or not pixels):
        matrix, _, genes = anndata_parts(X)
        return Points(matrix, (genes, ()))
    if model:  # A loaded model does not say whether it was fitted on pixels, but the shape does.
        shape: tuple[int, ...] = np.shape(X) if pixels else getattr(X, "shape", ())
        pixels = len(shape) == 3 and (
            pixels or (shape[1] > 1 and shape[2] == model.get("features"))
        )
    if not pixels:
        rows, image_shape = flattened(X)
        return Points(rows, image_shape=image_shape)
    cube = unmasked(X if np.ma.isMaskedArray(X) else np.asarray(X))
    if cube.ndim != 3:
        raise ValueError(f"pixels needs an H x W x B array, but X has the shape {cube.shape}")
    return Points(cube.reshape(-1, cube.shape[2]), grid=cube.shape[:2])


def column_named(X: Any, known: Any) -> tuple[Any, Any]:
    """X and the known labels, when these may be the name of a column of X or of its `obs`."""
    if not isinstance(known, str):
        return X, known
    table = X.obs if is_anndata(X) else X
    if not is_data_frame(table) or known not in table.columns:
        raise ValueError(f"known is {known!r}, but X has no column of that name")
    return (X if is_anndata(X) else X.drop(columns=known)), table[known]
