"""Masks of what moves in a video."""

from collections.abc import Callable, Sized

from sklearn.utils import Bunch

from . import _core
from ._arrays import Array
from ._calls import RandomState, execution, seed_from, warn_about
from ._video import Video, _footage, _Stack


def segment_video(
    video: Video,
    n_motions: int | None = None,
    *,
    on_frame: Callable[[Array], object] | None = None,
    tracks: bool = False,
    points: int | None = None,
    random_state: RandomState = 0,
    n_jobs: int | None = None,
    memory_limit: int | None = None,
    verbose: bool = False,
) -> Bunch:
    """Mask each object that moves against the scene, before any camera. Needs OpenCV.

    Parameters
    ----------
    video : path, or iterable of uint8 arrays of shape (H, W) or (H, W, 3)
        A path names a video or a folder of frames. Colour is red, green, blue.
    n_motions : int, optional
        The most motions to tell apart, the background among them. 2 gives all that moves the
        number 1.
    on_frame : callable, optional
        Gets each frame's mask in order. The masks are then not kept.
    tracks : bool, default=False
        Also return the points that were followed.
    points : int, optional
        About how many are followed at one time.
    random_state, n_jobs, memory_limit, verbose
        As for the estimators.

    Returns
    -------
    result : Bunch
        `masks` is F x H x W uint8: 0 is the background, and each object keeps one number.
        `labels` has that number for each followed point, and `tracks` is n x F x 2, with NaN where
        a point is unseen. `summary` is as in --json.
    """
    expected = len(video) if isinstance(video, Sized) and not isinstance(video, str) else 0
    masks = _Stack(expected)

    def keep(mask: Array) -> None:
        frames = max(expected, masks.count + 1)
        if masks.count == 0 or frames > expected:
            remedy = "take each as it comes, with on_frame"
            size = frames * mask.nbytes
            _core.require_memory(size, f"keeping {frames} masks", remedy, memory_limit=memory_limit)
        masks.add(mask)

    with execution(n_jobs, memory_limit, verbose) as options:
        result = _core.segment_video(
            _footage(video),
            on_frame or keep,
            n_motions=n_motions,
            points=points,
            tracks=tracks,
            seed=seed_from(random_state),
            **options,
        )
    warn_about(result["summary"], stacklevel=2)
    return Bunch(**result) if on_frame else Bunch(**result, masks=masks.whole())
