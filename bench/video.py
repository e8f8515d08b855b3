"""Background subtraction beside OpenCV's MOG2 and KNN, and a per-pixel median.

The peers' masks are cleaned, and get the better of their settings on each set of clips. OpenCV's
models start empty, so they see the first frames once before they are scored; that is not
timed. The argument `speed` gives only the timings.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import datasets
import lnrsi
import numpy as np
import scenes
from common import COMMAND, print_table, run, timed

OPENCV = {"MOG2": cv2.createBackgroundSubtractorMOG2, "KNN": cv2.createBackgroundSubtractorKNN}
WARM_UP = 100
SHADOW_LEVEL = 127
MEDIAN_THRESHOLDS = (15, 20, 30, 40)
SET_ASIDE = ("CAVIAR1", "IBMtest2")
SCENE_SEEDS = (11, 12, 13)

Clip = tuple[np.ndarray, np.ndarray]


def opencv_levels(name: str, frames: np.ndarray) -> list[np.ndarray]:
    model = OPENCV[name]()
    for frame in frames[:WARM_UP]:
        model.apply(frame)
    return [model.apply(frame) for frame in frames]


def median_levels(frames: np.ndarray) -> list[np.ndarray]:
    median = np.median(frames[::2], 0).astype(np.uint8)
    return [np.atleast_3d(cv2.absdiff(frame, median)).max(2) for frame in frames]


PEERS: dict[str, tuple[Callable[[np.ndarray], list[np.ndarray]], Sequence[int]]] = {
    **{name: (partial(opencv_levels, name), (0, SHADOW_LEVEL)) for name in OPENCV},
    "Median": (median_levels, MEDIAN_THRESHOLDS),
}


def f_measures(clips: Iterable[Clip]) -> np.ndarray:
    """Clips x programs, ours first."""
    ours, theirs = [], {name: [] for name in PEERS}
    for frames, truth in clips:
        ours.append(scenes.f_measure(lnrsi.subtract_background(frames).masks, truth))
        for name, (levels_of, thresholds) in PEERS.items():
            levels = levels_of(frames)
            masks = (np.array([scenes.clean_mask(one > t) for one in levels]) for t in thresholds)
            theirs[name].append([scenes.f_measure(each, truth) for each in masks])
    best = (np.array(tried)[:, np.mean(tried, 0).argmax()] for tried in theirs.values())
    return np.column_stack([ours, *best])


def row(name: str, scores: np.ndarray) -> list[object]:
    return [name, *(f"{score:.3f}" for score in np.atleast_2d(scores).mean(0))]


def real_rows(highway: Clip) -> Iterator[list[object]]:
    files = sorted(datasets.folder("sbi").glob("*.mp4"))
    scores = f_measures(
        (np.array([*scenes.read_video(file)]), np.load(file.with_suffix(".npz"))["masks"])
        for file in files
    )
    aside = np.array([file.stem in SET_ASIDE for file in files])
    for file, own in zip(files, scores, strict=True):
        yield row(file.stem, own)
    yield row("SBI, tuned on", scores[~aside])
    yield row("SBI, set aside", scores[aside])
    yield row("SBI, all", scores)
    yield row("Highway, tuned on", f_measures([highway]))


def nuisance_rows() -> Iterator[list[object]]:
    for kind in scenes.FIXED_CAMERA_SCENES:
        scores = f_measures(scenes.fixed_camera(kind, seed=seed) for seed in SCENE_SEEDS)
        yield [*row(kind, scores), f"{scores[:, 0].min():.3f} to {scores[:, 0].max():.3f}"]


def opencv_job(name: str, frames: Iterable[np.ndarray], output: Path | None = None) -> None:
    model = OPENCV[name]()
    for number, frame in enumerate(frames):
        mask = scenes.clean_mask(model.apply(frame) > SHADOW_LEVEL)
        if output:
            cv2.imwrite(str(output / f"{number:08}.png"), mask)


def speed_rows(sources: Iterable[Path], work: Path) -> Iterator[list[object]]:
    def frames_of(source: Path) -> Iterator[np.ndarray]:
        if source.is_dir():
            return (cv2.imread(str(file)) for file in sorted(source.iterdir()))
        return scenes.read_video(source)

    for source in sources:
        name = source.parent.name if source.is_dir() else source.stem
        ours = run(COMMAND, "background", source, "-o", work / name, "--quiet").seconds
        peers = [timed(partial(opencv_job, peer, frames_of(source), work))[1] for peer in OPENCV]
        yield [name, "files to files", ours, *(seconds / ours for seconds in peers)]
        frames = np.array([*frames_of(source)])
        ours = timed(partial(lnrsi.subtract_background, frames, on_frame=lambda *_: None))[1]
        peers = [timed(partial(opencv_job, peer, frames))[1] for peer in OPENCV]
        yield [name, "in memory", ours, *(seconds / ours for seconds in peers)]


def length_rows(clip: Path, work: Path) -> Iterator[list[object]]:
    for repeats in (1, 10):
        files = sorted(clip.iterdir()) * repeats
        source = work / f"times{repeats}"
        source.mkdir()
        for number, file in enumerate(files):
            shutil.copyfile(file, source / f"{number:06}{file.suffix}")
        cost = run(COMMAND, "background", source, "-o", work / f"out{repeats}", "--quiet")
        yield [len(files), cost.seconds, cost.peak_mb]


def main() -> None:
    clip = datasets.folder("cdnet_highway") / "input"
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            "Time to cleaned masks",
            ["Clip", "Job", "Seconds", *(f"{name} / ours" for name in OPENCV)],
            speed_rows([clip, *sorted(datasets.folder("sbi").glob("*.mp4"))], Path(folder)),
        )
        if sys.argv[1:] == ["speed"]:
            return
        rows = length_rows(clip, Path(folder))
        print_table("Highway, repeated", ["Frames", "Seconds", "Peak MB"], rows)
    truth = scenes.read_images(clip.with_name("groundtruth"))
    highway = scenes.read_images(clip, cv2.IMREAD_COLOR), truth
    print_table("Real clips, F-measure", ["Clip", "lnrsi", *PEERS], real_rows(highway))
    print_table(
        f"Generated scenes, mean F-measure of {len(SCENE_SEEDS)} seeds",
        ["Nuisance", "lnrsi", *PEERS, "Our range"],
        nuisance_rows(),
    )


if __name__ == "__main__":
    main()
