"""Features for handwriting and line shapes."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, flattened, image_shape_for
from ._base import Estimator
from ._calls import RandomState
from ._docs import documented


@documented
@dataclass(eq=False, repr=False)
class StrokeFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """Describes images of handwriting or line shapes by their strokes.

    The ink may be dark or light, in any unit. One side of `image_shape` may be -1, as in `reshape`.
    """

    image_shape: tuple[int, int] | None = None
    _: KW_ONLY
    n_components: int | None = None
    random_state: RandomState = 0

    _attributes = """
        image_shape_ : tuple of (int, int)
            The images' height and width.
        n_components_ : int
            The number of features, which is smaller if the images vary in fewer directions.
        """

    def fit(self, X: ArrayLike, y: object = None) -> "StrokeFeatures":
        """Learn the projection from stroke descriptors to features.

        Parameters
        ----------
        X : array-like of shape (n, H * W) or (n, H, W)
        y : ignored

        Returns
        -------
        self
        """
        rows, of_stack = flattened(X)
        images = self._points(rows, reset=True)
        shape = image_shape_for(self.image_shape, of_stack)
        if np.shape(shape) != (2,):
            raise ValueError(f"image_shape is {shape}, but flattened images need (height, width)")
        if -1 in shape:
            shape = images[0].reshape(shape).shape
        options = self._options() | {"image_shape": shape}
        with self._execution() as execution:
            self._mean, self._projection = _core.fit_strokes(images, **options, **execution)
        self.image_shape_: tuple[int, int] = (int(shape[0]), int(shape[1]))
        self.n_components_ = self._n_features_out = self._projection.shape[1]
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Describe each image, independently of the others.

        Parameters
        ----------
        X : array-like of shape (m, H * W) or (m, H, W)

        Returns
        -------
        features : float32 ndarray of shape (m, n_components_)
        """
        check_is_fitted(self, "image_shape_")
        rows, of_stack = flattened(X)
        shape = image_shape_for(self.image_shape_, of_stack)
        images = self._points(rows, reset=False)
        with self._execution() as execution:
            return _core.stroke_features(
                self._mean, self._projection, images, image_shape=shape, **execution
            )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
