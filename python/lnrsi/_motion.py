"""Grouping feature tracks by rigid motion."""

from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import Tags

from . import _core
from ._arrays import canonical_csr, flattened
from ._base import Grouping
from ._docs import documented
from ._options import LnrsiModel


@documented
@dataclass(eq=False, repr=False)
class MotionSegmentation(LnrsiModel, Grouping):
    """Groups feature tracks by the rigid body that they lie on."""

    n_motions: int | None = None
    _: KW_ONLY
    affine: bool | None = None
    refine: bool = True

    _attributes = """
        n_motions_ : int
            The same as `n_clusters_`.
        """

    def fit(self, X: ArrayLike, y: object = None) -> "MotionSegmentation":
        """Group the tracks.

        Parameters
        ----------
        X : array-like of shape (n, F, 2) or (n, 2 * F)
            x and y in each frame, in any one unit, with NaN where the point is unseen.
            A sparse matrix, which has no entry there, is never made dense as a whole.
        y : ignored

        Returns
        -------
        self
        """
        rows, shape = flattened(X)
        if shape and shape[1] != 2:
            raise ValueError(
                f"the tracks are {len(rows)} x {shape[0]} x {shape[1]}, but must be n x F x 2"
            )
        with self._execution() as execution:
            if sparse.issparse(rows):
                tracks = canonical_csr(rows, **execution)
                self.n_features_in_ = tracks.shape[1]
            else:
                tracks = self._points(rows, reset=True)
            result = _core.segment_motion(tracks, **self._options(), **execution)
        self.n_motions_: int = result["summary"]["k"]
        self._store(result)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags
