"""The command's readers. docs/formats.md describes the formats."""

import os
from collections.abc import Sequence
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

from . import _core
from ._arrays import Array
from ._calls import PathLike, threads_from

LISTED_OPTIONS = ("var", "truth", "known", "missing", "columns", "ignore")


def _reading(options: dict[str, Any]) -> dict[str, Any]:
    for name in LISTED_OPTIONS:
        given = options.get(name)
        if given is not None:
            is_one = isinstance(given, str | Number | os.PathLike)
            options[name] = [str(item) for item in ([given] if is_one else given)]
    options["threads"] = threads_from(options.pop("n_jobs", None))
    return options


def read_points(inputs: PathLike | Sequence[PathLike], **options: Any) -> Bunch:
    """Read points from files of any supported format, or from folders of images.

    Parameters
    ----------
    inputs : path, or list of paths
        Several are stacked in order.
    **options
        As the command's options of the same names:

        - var : str or list. The variable of a MAT, HDF5 or .npz file.
        - truth : str, path or list. A variable, a column or a file of true labels.
        - known : the same, for the labels of some points.
        - missing : number, str or list. Values that mean a missing entry; "none" stops guessing.
        - pixels : bool. The points are the pixels of an H x W x B array or image.
        - keep_sparse : bool. A sparse file gives a float32 `csr_array`.
        - categories : bool, default=True. Columns of a few words may be features.
        - transpose : bool. The points are columns.
        - image_shape : (int, int). The rows are flattened images.
        - grey : bool. Colour image files are read as their brightness.
        - columns, ignore : list. Names, numbers from 1, or ranges such as "2-65".
        - header : bool, and decimal : "." or ",". Needed where a table leaves them open.
        - n_jobs, memory_limit : as for the estimators.

    Returns
    -------
    dataset : Bunch
        `data` is n x d. With `truth`, point i has the label `target_names[target[i]]`, or none
        where `target` is -1. With `known`, that holds the final labels, and `known_names` the word
        for each if they are words. `names`, `feature_names`, `image_shape` and `pixel_grid` hold
        what the file says, and `notes` what was left out or interpreted. If any feature is a
        category, `categories` lists each feature's words, and `data` holds their places.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    return Bunch(**_core.read_points(paths, **_reading(options)))


def read_tracks(path: PathLike, **options: Any) -> Bunch:
    """Read feature tracks in any supported layout.

    Parameters
    ----------
    path : str or path-like
    **options
        As for `read_points`.

    Returns
    -------
    dataset : Bunch
        As from `read_points`, but `data` is n x F x 2, with NaN where a point is unseen.
        With `keep_sparse`, a table of many short tracks gives a sparse n x 2F matrix.
    """
    read = Bunch(**_core.read_tracks(path, **_reading(options)))
    if isinstance(read.data, np.ndarray):
        read.data = read.data.reshape(len(read.data), -1, 2)
    return read


def read_graph(path: PathLike, **options: Any) -> Bunch:
    """Read an affinity matrix, for `GraphClustering`.

    Parameters
    ----------
    path : str or path-like
    **options
        As for `read_points`. With `distances=True`, a matrix of distances is made an affinity.

    Returns
    -------
    dataset : Bunch
        `data` is an n x n `csr_array`; `target`, `target_names`, `names` and `notes` are as from
        `read_points`.
    """
    return Bunch(**_core.read_graph(path, **_reading(options)))


def read_labels(source: PathLike) -> Array:
    """Read labels, spelled as in their file.

    Parameters
    ----------
    source : str or path-like
        FILE, or FILE:NAME for a variable or a column.

    Returns
    -------
    labels : ndarray of str
        Empty where a label is missing.
    """
    numbers, names = _core.read_labels(source)
    return np.array([*names, ""])[numbers]


def save_label_map(labels: ArrayLike, path: PathLike) -> None:
    """Write the labels of a picture's pixels as a PNG file, with a colour for each group.

    Parameters
    ----------
    labels : integer array of shape (H, W)
        -1 becomes black.
    path : str or path-like
        Replaced atomically.
    """
    grid = np.asarray(labels)
    if grid.ndim != 2 or grid.dtype.kind not in "iu":
        raise ValueError(f"labels must be H x W integers, but are {grid.shape} of {grid.dtype}")
    _core.save_label_map(grid.astype(np.int32).ravel(), grid.shape[0], grid.shape[1], path)
