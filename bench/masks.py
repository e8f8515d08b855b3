"""Moving objects in video files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scenes
from common import error, print_table, run_lnrsi

# Objects, frames, pixels a frame, turning.
MOVING_SCENES = ((1, 40, 1.3, 1), (2, 40, 1.3, 1), (3, 40, 0.4, 0), (2, 20, 6, 1), (2, 120, 1, 1))


def moving_camera_rows(work: Path) -> Iterator[list[object]]:
    for seed, (objects, count, speed, turn) in enumerate(MOVING_SCENES):
        frames, owners = scenes.moving_camera(objects, count, seed, speed, turn)
        video = scenes.write_video(work / "scene.mp4", frames, "mp4v")
        saved = work / "tracks.npy"
        labels, _, cost = run_lnrsi("motion", video, "-k", objects + 1, "--save-tracks", saved)
        right = 100 - error(labels, scenes.track_owners(np.load(saved), owners))
        yield [objects, count, float(speed), len(labels), right, cost.seconds]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        print_table(
            "Generated objects before a moving camera, from file to labels",
            ["Objects", "Frames", "Pixels a frame", "Tracks", "Right, %", "Seconds"],
            moving_camera_rows(work),
        )


if __name__ == "__main__":
    main()
