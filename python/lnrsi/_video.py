"""Background subtraction and feature tracking."""

import os
from collections.abc import Callable, Iterable, Iterator, Sized

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Bunch

from . import _core
from ._arrays import Array
from ._calls import PathLike, execution, warn_about

Video = PathLike | Iterable[ArrayLike]


def _frame(given: ArrayLike, deep: bool) -> Array:
    frame = np.asarray(given)
    if frame.ndim not in (2, 3):
        raise ValueError(f"a frame's shape is {frame.shape}, but must be H x W or H x W x 3")
    if deep and frame.dtype.str[1:] == "u2":
        frame = frame.astype(np.uint16, copy=False)  # It may be big-endian.
    elif frame.dtype != np.uint8:
        raise ValueError(f"a frame holds {frame.dtype}; scale it to 0-255 and convert it to uint8")
    return np.ascontiguousarray(np.atleast_3d(frame))


def _footage(video: Video, deep: bool = False) -> PathLike | Iterator[Array]:
    if isinstance(video, str | os.PathLike):
        return video
    return (_frame(frame, deep) for frame in video)


class _Stack:
    """Frames gathered into one array. Those that were expected are written straight into it."""

    def __init__(self, expected: int) -> None:
        self.expected = expected
        self.count = 0
        self.blocks: list[Array] = []

    def add(self, frame: Array) -> None:
        if self.count >= self.expected:
            self.blocks.append(frame[None])
        else:
            if not self.blocks:
                self.blocks.append(np.empty((self.expected, *frame.shape), frame.dtype))
            self.blocks[0][self.count] = frame
        self.count += 1

    def whole(self) -> Array:
        if len(self.blocks) == 1:
            return self.blocks[0][: self.count]
        return np.concatenate(self.blocks)


def subtract_background(
    video: Video,
    *,
    window: int | None = None,
    threshold: float | None = None,
    clean_masks: bool = True,
    on_frame: Callable[[Array, Array, Array], object] | None = None,
    n_jobs: int | None = None,
    memory_limit: int | None = None,
    verbose: bool = False,
) -> Bunch:
    """Split a fixed camera's video into a low-rank background and what moves before it.

    Parameters
    ----------
    video : path, or iterable of uint8 or uint16 arrays of shape (H, W) or (H, W, 3)
        A path names a video or a folder of frames, and needs OpenCV.
    window : int, optional
        Frames that share one model. What stops stays foreground for at least this long.
    threshold : float, optional
        The least change of a channel that counts as foreground, from 1 to 254.
    clean_masks : bool, default=True
        Weigh each pixel's evidence with its neighbours', which removes specks and fills holes.
    on_frame : callable, optional
        Gets each frame's (mask, background, foreground) in order. Nothing is then kept, so memory
        does not grow with the video.
    n_jobs, memory_limit, verbose
        As for the estimators.

    Returns
    -------
    result : Bunch
        `summary` is as in --json. Without `on_frame`, `masks` is F x H x W, with 255 for
        foreground, and `backgrounds` has the video's shape and depth.
    """
    expected = len(video) if isinstance(video, Sized) and not isinstance(video, str) else 0
    masks, backgrounds = _Stack(expected), _Stack(expected)

    def keep(mask: Array, background: Array, foreground: Array) -> None:
        frames = max(expected, masks.count + 1)
        if masks.count == 0 or frames > expected:  # Room for the stack, or for joining its blocks.
            _core.require_memory(
                frames * (mask.nbytes + background.nbytes),
                f"keeping {frames} frames",
                "take each as it comes, with on_frame",
                memory_limit=memory_limit,
            )
        masks.add(mask)
        backgrounds.add(background)

    with execution(n_jobs, memory_limit, verbose) as options:
        summary = _core.subtract_background(
            _footage(video, deep=True),
            on_frame or keep,
            window=window,
            threshold=threshold,
            clean_masks=clean_masks,
            **options,
        )
    warn_about(summary, stacklevel=2)
    if on_frame:
        return Bunch(summary=summary)
    return Bunch(summary=summary, masks=masks.whole(), backgrounds=backgrounds.whole())


def track_corners(video: Video, *, corners: int | None = None, n_jobs: int | None = None) -> Array:
    """Follow corners through a video, for `MotionSegmentation`. Needs OpenCV.

    Parameters
    ----------
    video : path, or iterable of uint8 arrays of shape (H, W) or (H, W, 3)
    corners : int, optional
        The most points followed at one time. Lost ones are replaced.
    n_jobs : int, optional
        As for the estimators.

    Returns
    -------
    tracks : ndarray of shape (n, F, 2)
        x and y in pixels, with NaN where a point is unseen.
    """
    with execution(n_jobs) as options:
        return _core.track_corners(_footage(video), corners=corners, **options)
