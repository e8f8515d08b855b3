"""Masks of moving objects: DAVIS, generated scenes, speed and memory."""

import json
import shutil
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
SPEEDS = ((1.0, 0.3), (-3.0, 0.0), (7.0, -0.5))
Pictures = Sequence[np.ndarray] | np.ndarray


def zoomed(pictures: np.ndarray, interpolation: int) -> list[np.ndarray]:
    """The middle of each picture, twice as large."""
    height, width = pictures.shape[1:3]
    middles = pictures[:, height // 4 : 3 * height // 4, width // 4 : 3 * width // 4]
    return [cv2.resize(middle, (width, height), interpolation=interpolation) for middle in middles]


CHANGES: dict[str, Callable[[np.ndarray, int], Pictures]] = {
    "As filmed": lambda pictures, _: pictures,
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


def davis_rows(work: Path) -> Iterator[list[object]]:
    scores = []
    for clip in sorted(datasets.folder("davis").iterdir()):
        frames = scenes.read_images(clip / "input", cv2.IMREAD_COLOR)
        truth = scenes.read_images(clip / "groundtruth")
        masks, cost = mask(clip / "input", work, "-k", 2, "--save-tracks", work / "tracks.npy")
        labels = np.array(cost.stdout.split(), int)
        row = [overlap(masks, truth)]
        for change in list(CHANGES.values())[1:]:
            folder = save_frames(change(frames, cv2.INTER_LINEAR), work / "frames")
            row.append(overlap(mask(folder, work)[0], change(truth, cv2.INTER_NEAREST)))
        row.append(point_f_measure(np.load(work / "tracks.npy"), labels, truth))
        scores.append([*row, len(frames) / cost.seconds])
        yield [clip.name, *scores[-1]]
    yield ["Mean", *map(float, np.mean(scores, 0))]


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
        header = ["Clip", *(f"J, {name.lower()}" for name in CHANGES), "F at the points"]
        print_table("DAVIS 2016", [*header, "Frames a second"], davis_rows(work))
        header = ["Scene and measure, in %", "Mean", "Range"]
        print_table(f"Generated scenes, {len(SEEDS)} seeds", header, generated_rows(work))
        header = ["Frames", "Objects", "Frames a second", "Peak MB"]
        print_table("One clip, played to and fro", header, length_rows(work))


if __name__ == "__main__":
    main()
