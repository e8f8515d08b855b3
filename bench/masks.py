"""Masks of moving objects: DAVIS, generated scenes, speed and memory.

The argument `speed` gives only the timing.
"""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import datasets
import moving_scenes
import numpy as np
import scenes
from batch import mean_and_range
from common import COMMAND, Run, print_table, run

SEEDS = range(5)
DAVIS_SEEDS = range(3)
SET_ASIDE = ("car-roundabout", "drift-straight", "paragliding-launch")
SPEEDS = ((1.0, 0.3), (-3.0, 0.0), (7.0, -0.5))
Pictures = Sequence[np.ndarray] | np.ndarray


def zoomed(pictures: np.ndarray, interpolation: int) -> list[np.ndarray]:
    """The middle of each picture, twice as large."""
    height, width = pictures.shape[1:3]
    middles = pictures[:, height // 4 : 3 * height // 4, width // 4 : 3 * width // 4]
    return [cv2.resize(middle, (width, height), interpolation=interpolation) for middle in middles]


CHANGES: dict[str, Callable[[np.ndarray, int], Pictures]] = {
    "Zoomed in twice": zoomed,
    "Every third frame": lambda pictures, _: pictures[::3],
}


def save_frames(frames: Pictures, folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number, frame in enumerate(frames):
        cv2.imwrite(str(folder / f"{number:05}.jpg"), frame)
    return folder


def mask(source: Path, work: Path, *options: object) -> tuple[np.ndarray, Run]:
    cost = run(COMMAND, "motion", source, "--masks", work / "masks", "--quiet", *options)
    return scenes.read_images(work / "masks"), cost


def overlap(masks: Pictures, truth: Pictures) -> float:
    """J: the mean over frames of intersection over union, in %."""
    pairs = ((found > 0, true > 0) for found, true in zip(masks, truth, strict=True))
    return 100 * float(
        np.mean([(a & b).sum() / (a | b).sum() if (a | b).any() else 1 for a, b in pairs])
    )


def point_f_measure(tracks: np.ndarray, labels: np.ndarray, truth: Pictures) -> float:
    """The mean over frames that hold an object; one with no points on it scores 0."""
    scores = []
    for places, true in zip(tracks.transpose(1, 0, 2), truth, strict=True):
        seen = np.isfinite(places[:, 0])
        x, y = np.rint(places[seen]).astype(int).T
        on_object, moving = true[y, x] > 0, labels[seen] > 0
        if true.any():
            scores.append(2 * (on_object & moving).sum() / max(on_object.sum() + moving.sum(), 1))
    return float(np.mean(scores))


def kept_numbers(masks: np.ndarray, owners: np.ndarray) -> float:
    """The percentage of the objects' pixels that hold their object's own number."""
    on_objects = owners > 0
    counts = np.zeros((owners.max(), 256))
    np.add.at(counts, (owners[on_objects] - 1, masks[on_objects]), 1)
    # Each number is credited to one object at most.
    numbers = counts[:, 1:].argmax(1) + 1
    return 100 * sum(counts[:, number].max() for number in set(numbers)) / counts.sum()


def clip_scores(clip: Path, work: Path) -> np.ndarray:
    """Seeds x measures: J after each change, and then F at the points."""
    frames = scenes.read_images(clip / "input", cv2.IMREAD_COLOR)
    truth = scenes.read_images(clip / "groundtruth")
    scores = np.zeros((len(DAVIS_SEEDS), 2 + len(CHANGES)))
    for seed in DAVIS_SEEDS:
        tracks = work / "tracks.npy"
        masks, cost = mask(clip / "input", work, "-k", 2, "--save-tracks", tracks, "--seed", seed)
        labels = np.array(cost.stdout.split(), int)
        scores[seed, 0] = overlap(masks, truth)
        scores[seed, -1] = 100 * point_f_measure(np.load(tracks), labels, truth)
    for column, change in enumerate(CHANGES.values(), 1):
        folder = save_frames(change(frames, cv2.INTER_LINEAR), work / "frames")
        changed = change(truth, cv2.INTER_NEAREST)
        for seed in DAVIS_SEEDS:
            scores[seed, column] = overlap(mask(folder, work, "--seed", seed)[0], changed)
    return scores


def davis_rows(clips: list[Path], work: Path) -> Iterator[list[object]]:
    def row(name: str, scores: np.ndarray) -> list[object]:
        return [name, *("{:.1f} ({})".format(*mean_and_range(each)) for each in scores.T)]

    scores = []
    for clip in clips:
        scores.append(clip_scores(clip, work))
        yield row(clip.name, scores[-1])
    aside = np.array([clip.name in SET_ASIDE for clip in clips])
    yield row("Tuned on", np.array(scores)[~aside].mean(0))
    yield row("Set aside", np.array(scores)[aside].mean(0))
    yield row("All", np.mean(scores, 0))


def speed_row(clips: list[Path], work: Path) -> list[object]:
    runs = ((len(masks), cost.seconds) for masks, cost in (mask(c / "input", work) for c in clips))
    frames, seconds = map(sum, zip(*runs, strict=True))
    return [frames, seconds, frames / seconds]


def generated_rows(work: Path) -> Iterator[list[object]]:
    def row(name: str, make: Callable[..., moving_scenes.Clip], score: Callable) -> list[object]:
        values = []
        for frames, owners in (make(seed=seed) for seed in SEEDS):
            values.append(score(mask(save_frames(frames, work / "frames"), work)[0], owners))
        return [name, *mean_and_range(values)]

    def marked(masks: np.ndarray, _: np.ndarray) -> float:
        return 100 * float((masks > 0).mean())

    crossing = partial(moving_scenes.crossing, SPEEDS)
    yield row("Three objects cross: numbers kept", crossing, kept_numbers)
    for path in moving_scenes.PATHS:
        yield row(f"Still street, {path}: marked", partial(moving_scenes.street, path), marked)
    for kind in moving_scenes.LAYERS:
        yield row(f"Still {kind}: marked", partial(moving_scenes.layers, kind), marked)
    for path in moving_scenes.PATHS:
        yield row(
            f"An object in the street, {path}: J",
            partial(moving_scenes.street, path, True),
            overlap,
        )


def length_rows(work: Path) -> Iterator[list[object]]:
    frames = scenes.read_images(datasets.folder("davis") / "dog" / "input", cv2.IMREAD_COLOR)
    for repeats in (1, 10):
        to_and_fro = [frame for i in range(repeats) for frame in frames[:: (-1) ** i]]
        summary = work / "summary.json"
        cost = mask(save_frames(to_and_fro, work / "frames"), work, "--json", summary)[1]
        objects = json.loads(summary.read_text())["settings"]["objects"]
        yield [len(to_and_fro), objects, len(to_and_fro) / cost.seconds, cost.peak_mb]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        clips = sorted(datasets.folder("davis").iterdir())
        header = ["Frames", "Seconds", "Frames a second"]
        print_table("DAVIS 2016, files to files", header, [speed_row(clips, work)])
        if sys.argv[1:] == ["speed"]:
            return
        header = ["Clip", "J", *(f"J, {name.lower()}" for name in CHANGES), "F at the points"]
        print_table(f"DAVIS 2016 in %, {len(DAVIS_SEEDS)} seeds", header, davis_rows(clips, work))
        header = ["Scene and measure, in %", "Mean", "Range"]
        print_table(f"Generated scenes, {len(SEEDS)} seeds", header, generated_rows(work))
        header = ["Frames", "Objects", "Frames a second", "Peak MB"]
        print_table("One clip, played to and fro", header, length_rows(work))


if __name__ == "__main__":
    main()
