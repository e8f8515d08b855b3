"""Background subtraction beside OpenCV and pyrpca.

pyrpca takes minutes on the whole highway clip, so it gets the first frames unless --full is given.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import datasets
import numpy as np
import scenes
from common import COMMAND, Run, print_table, run, timed

PEERS = {"MOG2": cv2.createBackgroundSubtractorMOG2, "KNN": cv2.createBackgroundSubtractorKNN}
# OpenCV's models start empty, so masks are also scored without the first frames.
WARM_UP = 100
PYRPCA_FRAMES = 100
PYRPCA_THRESHOLDS = (3, 5, 10, 15, 20, 30)


def subtract(source: Path, output: Path) -> tuple[np.ndarray, Run]:
    shutil.rmtree(output, ignore_errors=True)
    cost = run(COMMAND, "background", source, "-o", output, "--quiet")
    return scenes.read_images(output / "masks"), cost


def frame_folder(folder: Path, files: Sequence[Path]) -> Path:
    folder.mkdir()
    for number, file in enumerate(files):
        shutil.copyfile(file, folder / f"{number:06}{file.suffix}")
    return folder


def peer_seconds(name: str, files: Sequence[Path], output: Path) -> float:
    """The same job as the command's: read, subtract, clean and write."""

    def job() -> None:
        model = PEERS[name]()
        for file in files:
            mask = scenes.clean_mask(model.apply(cv2.imread(str(file))) > 0)
            cv2.imwrite(str(output / f"{file.stem}.png"), mask)

    output.mkdir()
    return timed(job)[1]


def peer_masks(name: str, frames: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Cleaned masks, with shadows counted in whichever way scores better."""
    model = PEERS[name]()
    levels = [model.apply(frame) for frame in frames]
    choices = [np.array([scenes.clean_mask(m > shadow) for m in levels]) for shadow in (0, 127)]
    return max(choices, key=lambda masks: scenes.f_measure(masks, truth))


def score(masks: np.ndarray, truth: np.ndarray, first: int = 0) -> str:
    return f"{scenes.f_measure(masks[first:], truth[first:]):.3f}"


def highway_rows(clip: Path, truth: np.ndarray, work: Path) -> Iterator[list[object]]:
    masks, cost = subtract(clip, work / "ours")
    yield [
        "`lnrsi background`",
        score(masks, truth),
        score(masks, truth, WARM_UP),
        cost.seconds,
        1.0,
    ]
    frames = scenes.read_images(clip, cv2.IMREAD_COLOR)
    for name in PEERS:
        seconds = peer_seconds(name, sorted(clip.iterdir()), work / name)
        masks = peer_masks(name, frames, truth)
        yield [
            name,
            score(masks, truth),
            score(masks, truth, WARM_UP),
            seconds,
            seconds / cost.seconds,
        ]


def pyrpca_rows(clip: Path, truth: np.ndarray, work: Path) -> Iterator[list[object]]:
    from pyrpca import rpca_pcp_ialm

    part = frame_folder(work / "part", sorted(clip.iterdir())[: len(truth)])
    masks, cost = subtract(part, work / "ours")
    yield ["`lnrsi background`, colour, files to files", score(masks, truth), cost.seconds, 1.0]
    pixels = scenes.read_images(part).reshape(len(truth), -1).T.astype(float)
    (_, sparse), seconds = timed(lambda: rpca_pcp_ialm(pixels, len(pixels) ** -0.5, verbose=False))
    sizes = np.abs(sparse.T).reshape(truth.shape)
    best = max(
        score(np.array([scenes.clean_mask(size > threshold) for size in sizes]), truth)
        for threshold in PYRPCA_THRESHOLDS
    )
    yield ["pyrpca, grey, the call alone, best threshold", best, seconds, seconds / cost.seconds]


def length_rows(clip: Path, work: Path) -> Iterator[list[object]]:
    files = sorted(clip.iterdir())
    for repeats in (1, 10):
        source = frame_folder(work / f"times{repeats}", files * repeats)
        cost = run(COMMAND, "background", source, "-o", work / f"out{repeats}", "--quiet")
        yield [len(files) * repeats, cost.seconds, cost.peak_mb]


def nuisance_rows(work: Path) -> Iterator[list[object]]:
    for kind in scenes.FIXED_CAMERA_SCENES:
        _, truth = scene = scenes.fixed_camera(kind, seed=1)
        video = scenes.write_video(work / "scene.avi", scene[0], "FFV1")
        found = [subtract(video, work / "ours")[0], *(peer_masks(name, *scene) for name in PEERS)]
        yield [kind, *(score(masks, truth, WARM_UP) for masks in found)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="give pyrpca the whole clip")
    full = parser.parse_args().full
    clip = datasets.folder("cdnet_highway") / "input"
    truth = scenes.read_images(clip.with_name("groundtruth"))
    shared = truth if full else truth[:PYRPCA_FRAMES]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        print_table(
            f"Highway, {len(truth)} frames, from files to cleaned masks",
            ["Program", "F-measure", f"After frame {WARM_UP}", "Seconds", "Time / ours"],
            highway_rows(clip, truth, work),
        )
        print_table(
            f"Highway, first {len(shared)} frames",
            ["Program", "F-measure", "Seconds", "Time / ours"],
            pyrpca_rows(clip, shared, work),
        )
        print_table("Highway, repeated", ["Frames", "Seconds", "Peak MB"], length_rows(clip, work))
        print_table(
            f"Generated fixed-camera scenes, F-measure after frame {WARM_UP}",
            ["Nuisance", "lnrsi", *PEERS],
            nuisance_rows(work),
        )


if __name__ == "__main__":
    main()
