"""Pictures of a fitted estimator. Needs matplotlib: the extra `plot`."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted

from ._arrays import Array
from ._base import Grouping

try:
    from matplotlib import colormaps, pyplot
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.colors import PowerNorm, to_rgba
    from matplotlib.ticker import MaxNLocator
except ImportError as error:
    raise ImportError("lnrsi.plot needs matplotlib: pip install matplotlib") from error

__all__ = ["affinity", "embedding", "spectrum", "tracks"]

MOST_PIXELS = 400
MOST_MARKS = 20_000
REJECTED_COLOUR = "black"


def _axes(ax: Axes | None) -> Axes:
    return ax if ax is not None else pyplot.subplots(layout="constrained")[1]


def _colours(labels: Array) -> Array:
    groups = labels.max() + 1
    colours = colormaps["tab10"](labels) if groups <= 10 else colormaps["turbo"](labels / groups)
    colours[labels < 0] = to_rgba(REJECTED_COLOUR)
    return colours


def _marked(n: int) -> slice:
    return slice(None, None, -(-n // MOST_MARKS))


def affinity(estimator: Grouping, *, ax: Axes | None = None) -> Axes:
    """Draw the graph with its points sorted by group, so that good groups are diagonal blocks.

    Parameters
    ----------
    estimator : fitted clustering estimator
        A large graph is averaged into 400 x 400 cells, and is never made dense.
    ax : matplotlib Axes, optional

    Returns
    -------
    ax : matplotlib Axes
    """
    check_is_fitted(estimator, "affinity_matrix_")
    n = len(estimator.labels_)
    side = min(n, MOST_PIXELS)
    cells = np.arange(n) * side // n
    order = np.argsort(estimator.labels_, kind="stable")
    mean = sparse.csr_array((1 / np.bincount(cells)[cells], (cells, order)), shape=(side, n))
    picture = (mean @ estimator.affinity_matrix_ @ mean.T).toarray()
    ax = _axes(ax)
    ax.imshow(picture, cmap="Greys", norm=PowerNorm(0.5, vmin=0), extent=(0, n, n, 0))
    ax.set(title="Affinity", xlabel="Points, sorted by group")
    return ax


def spectrum(estimator: Grouping, *, ax: Axes | None = None) -> Axes:
    """Draw the Laplacian's smallest eigenvalues. A jump after the k-th supports k groups.

    Parameters
    ----------
    estimator : fitted clustering estimator
    ax : matplotlib Axes, optional

    Returns
    -------
    ax : matplotlib Axes
    """
    check_is_fitted(estimator, "eigenvalues_")
    values, k = estimator.eigenvalues_, estimator.n_clusters_
    ax = _axes(ax)
    ax.plot(np.arange(1, len(values) + 1), values, "o")
    ax.axvline(k + 0.5, color="grey", linestyle="--", label=f"k = {k}")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(title="Spectrum", xlabel="Index", ylabel="Eigenvalue")
    ax.legend()
    return ax


def embedding(estimator: Grouping, *, ax: Axes | None = None) -> Axes:
    """Draw the points' spectral coordinates in the plane.

    The projection puts the groups' centres evenly on a circle, so that any number of them fits and
    a doubtful point lies between its candidates.

    Parameters
    ----------
    estimator : fitted clustering estimator
        At most 20,000 evenly spaced points are drawn.
    ax : matplotlib Axes, optional

    Returns
    -------
    ax : matplotlib Axes
    """
    check_is_fitted(estimator, "embedding_")
    labels, k = estimator.labels_, max(estimator.n_clusters_, 1)
    rows = normalize(estimator.embedding_)
    centres = normalize([rows[labels == group].sum(axis=0) for group in range(k)])
    angles = 2 * np.pi * np.arange(k) / k
    shown = _marked(len(labels))
    x, y = (rows[shown] @ centres.T @ np.column_stack([np.cos(angles), np.sin(angles)])).T
    ax = _axes(ax)
    ax.scatter(x, y, s=8, c=_colours(labels)[shown], linewidths=0)
    ax.set(title="Embedding", aspect="equal", xticks=[], yticks=[])
    return ax


def tracks(X: ArrayLike, labels: ArrayLike | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw each track as a line in its group's colour, with y downwards as in an image.

    Parameters
    ----------
    X : array-like of shape (n, F, 2) or (n, 2 * F)
        NaN leaves a gap. At most 20,000 evenly spaced tracks are drawn.
    labels : array-like of shape (n,), optional
        Rejected tracks are black.
    ax : matplotlib Axes, optional

    Returns
    -------
    ax : matplotlib Axes
    """
    paths = np.asarray(X, dtype=float)
    paths = paths.reshape(len(paths), -1, 2)
    groups = np.zeros(len(paths), int) if labels is None else np.asarray(labels)
    if groups.shape != (len(paths),):
        raise ValueError(f"there are {groups.size} labels for {len(paths)} tracks")
    shown = _marked(len(paths))
    ax = _axes(ax)
    ax.add_collection(
        LineCollection(list(paths[shown]), colors=_colours(groups)[shown], linewidths=0.8)
    )
    ax.autoscale_view()
    ax.yaxis.set_inverted(True)
    ax.set(title="Tracks", xlabel="x", ylabel="y", aspect="equal")
    return ax
