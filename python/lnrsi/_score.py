"""Comparing labels with the truth."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from . import _core
from ._arrays import unmasked


class Score(NamedTuple):
    """How well two labellings agree.

    Attributes
    ----------
    error : float
        The share of points mislabelled under the best one-to-one matching, from 0 to 1.
    nmi : float
        Mutual information over the mean of the two entropies.
    ari : float
        The adjusted Rand index.
    """

    error: float
    nmi: float
    ari: float


def score(labels: ArrayLike, truth: ArrayLike) -> Score:
    """Compare two labellings of the same points, as `lnrsi score` does.

    Parameters
    ----------
    labels, truth : array-like of shape (n,)
        Numbers or strings. A point whose true label is NaN, None or masked is left out.

    Returns
    -------
    score : Score
    """
    found, known = column_or_1d(labels), column_or_1d(truth)
    if len(found) == len(known):  # Otherwise the core names the lengths.
        is_absent = np.ma.getmaskarray(truth).ravel() if np.ma.isMaskedArray(truth) else False
        known = unmasked(known)
        is_absent = is_absent | (known != known)
        if known.dtype == object:
            is_absent |= np.array([label is None for label in known], bool)
        found, known = found[~is_absent], known[~is_absent]
    return Score(*_core.score(*(np.unique(one, return_inverse=True)[1] for one in (found, known))))
