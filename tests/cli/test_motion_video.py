"""Moving objects in video files."""

from pathlib import Path

import numpy as np
import pytest
import scenes
from common import error


@pytest.mark.parametrize(("objects", "turn"), [(2, 1), (1, 0)])
def test_objects_before_a_moving_camera_are_told_apart(lnrsi, objects, turn):
    frames, owners = scenes.moving_camera(objects, frames=24, seed=9, turn=turn)
    video = scenes.write_video(Path("scene.mp4"), frames, "mp4v")
    labels = lnrsi.labels("motion", video, "-k", objects + 1, "--save-tracks", "tracks.npy")
    truth = scenes.track_owners(np.load("tracks.npy"), owners)
    assert np.bincount(truth).min() >= 30
    assert error(labels, truth) <= 2
