"""Comparing labels with the truth."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import column_or_1d

from . import _core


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
        Numbers or strings.

    Returns
    -------
    score : Score
    """
    found, known = (np.unique(column_or_1d(one), return_inverse=True)[1] for one in (labels, truth))
    return Score(*_core.score(found, known))
