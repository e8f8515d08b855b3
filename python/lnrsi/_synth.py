"""Test data with its truth, equal to that of `lnrsi synth` for the same seed."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, column_or_1d

from . import _core
from ._arrays import CHECKS, Array, as_floats, flattened, image_shape_for
from ._calls import RandomState, seed_from


def make_subspaces(
    n_samples: int | None = None,
    n_features: int | None = None,
    *,
    n_clusters: int | None = None,
    dimension: int | None = None,
    arrangement: Literal["random", "independent", "dependent", "intersecting"] | None = None,
    shared: int | None = None,
    random_state: RandomState = 0,
    **damage: Any,
) -> tuple[Array, Array]:
    """Draw points from the unit spheres of random subspaces. None is the command's default.

    Parameters
    ----------
    n_samples, n_features : int, optional
        The shape of the data. Groups are consecutive, and as equal in size as can be.
    n_clusters, dimension : int, optional
        The number of subspaces, and the dimension of each.
    arrangement : {"random", "independent", "dependent", "intersecting"}, optional
    shared : int, optional
        The dimension that intersecting subspaces share.
    random_state : int, RandomState or None, default=0
    **damage
        As for `make_damaged`.

    Returns
    -------
    X : ndarray of shape (n_samples, n_features)
    labels : ndarray of shape (n_samples,)
        -1 for an outlier.
    """
    return _core.make_subspaces(
        n_samples=n_samples,
        n_features=n_features,
        n_clusters=n_clusters,
        dimension=dimension,
        arrangement=arrangement,
        shared=shared,
        seed=seed_from(random_state),
        **damage,
    )


def make_damaged(
    X: ArrayLike, labels: ArrayLike | None = None, *, random_state: RandomState = 0, **damage: Any
) -> tuple[Array, Array]:
    """Make a damaged copy of your own points.

    Parameters
    ----------
    X : array-like of shape (n, d) or (n, H, W)
    labels : array-like of int, optional
    random_state : int, RandomState or None, default=0
    **damage
        `noise` is a multiple of each point's length. `corrupted_points` (with noise of size
        `corruption`), `corrupted_entries`, `occluded` (with blocks of area `occlusion`; it needs
        `image_shape`), `outliers` and `missing` are shares from 0 to 1.

    Returns
    -------
    X : ndarray of the same shape
    labels : ndarray of shape (n,)
        -1 for an outlier.
    """
    rows, shape = flattened(X)
    damage["image_shape"] = image_shape_for(damage.get("image_shape"), shape)
    known = np.zeros(0) if labels is None else column_or_1d(labels)
    if not np.array_equal(known, known.astype(np.int32)):
        raise ValueError("the labels must be integers of at most 32 bits")
    points, groups = _core.make_damaged(
        as_floats(check_array(rows, **CHECKS)), known, seed=seed_from(random_state), **damage
    )
    return points.reshape(-1, *shape) if shape else points, groups


def make_scene(
    n_tracks: int | None = None,
    n_frames: int | None = None,
    *,
    n_motions: int | None = None,
    noise: float | None = None,
    perspective: float | None = None,
    broken: float | None = None,
    outliers: float | None = None,
    random_state: RandomState = 0,
) -> tuple[Array, Array]:
    """Track rigid bodies that move before a moving camera. None is the command's default.

    Parameters
    ----------
    n_tracks, n_frames, n_motions : int, optional
    noise : float, optional
        The standard deviation of the tracking noise, in pixels of a 640 x 480 image.
    perspective : float, optional
        From 0, an affine camera, to 1, a wide lens close to the scene.
    broken, outliers : float, optional
        The shares of tracks that lose frames at one end, and that are random walks.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    tracks : ndarray of shape (n_tracks, n_frames, 2)
    labels : ndarray of shape (n_tracks,)
        -1 for an outlier.
    """
    tracks, labels = _core.make_scene(
        n_tracks=n_tracks,
        n_frames=n_frames,
        n_motions=n_motions,
        noise=noise,
        perspective=perspective,
        broken=broken,
        outliers=outliers,
        seed=seed_from(random_state),
    )
    return tracks.reshape(len(tracks), -1, 2), labels
