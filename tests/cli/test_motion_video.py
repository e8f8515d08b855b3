"""Moving objects in video files: their masks, their points and their rigid motions."""

from pathlib import Path

import cv2
import masks
import moving_scenes
import numpy as np
import pytest
import scenes
from common import error


def masks_of(lnrsi, frames, *options):
    folder = masks.save_frames(frames, Path("frames"))
    labels = lnrsi.labels("motion", folder, "--masks", "masks", *options)
    return scenes.read_images(Path("masks")), labels


@pytest.fixture(scope="module")
def card():
    """A short clip of one object, smaller than the working size."""
    return moving_scenes.crossing([(-2.5, 1)], frames=8, size=(240, 160))


def test_objects_keep_their_numbers_as_they_enter_cross_and_leave(lnrsi):
    # Longer than one window.
    frames, owners = moving_scenes.crossing([(1, 0.3), (-3, 0), (11, -0.5)], frames=58)
    assert not (owners[0] == 3).any() and not (owners[-1] == 3).any()
    found, labels = masks_of(lnrsi, frames, "--save-tracks", "tracks.npy")
    assert np.unique(found).tolist() == [0, 1, 2, 3]
    assert masks.kept_numbers(found, owners) >= 95
    assert masks.overlap(found, owners) >= 90
    tracks = np.load("tracks.npy")
    track, frame = np.nonzero(np.isfinite(tracks[..., 0]))
    x, y = np.rint(tracks[track, frame]).astype(int).T
    assert np.array_equal(found[frame, y, x], labels[track])
    steps = np.diff(tracks[labels == 0], axis=1)
    assert np.nanmedian(steps, (0, 1)) == pytest.approx((-0.7, 0.2), abs=0.05)


@pytest.mark.parametrize(
    ("make", "kind"),
    [(moving_scenes.street, "sideways"), (moving_scenes.street, "orbit")]
    + [(moving_scenes.layers, kind) for kind in ("hills", "poles")],
)
def test_depth_alone_is_no_motion(lnrsi, make, kind):
    assert masks_of(lnrsi, make(kind, frames=7, seed=7)[0])[0].astype(bool).mean() < 0.01


def test_an_object_is_found_among_depths(lnrsi):
    frames, owners = moving_scenes.street("sideways", True, frames=8, seed=7)
    assert masks.overlap(masks_of(lnrsi, frames)[0], owners) >= 80


def test_a_real_animal_and_the_points_on_it(lnrsi, data):
    clip = data / "davis" / "dog"
    frames = scenes.read_images(clip / "input", cv2.IMREAD_COLOR)[:20]
    truth = scenes.read_images(clip / "groundtruth")[:20]
    found, labels = masks_of(lnrsi, frames, "-k", 2, "--save-tracks", "tracks.npy")
    assert masks.overlap(found, truth) >= 80
    assert masks.point_f_measure(np.load("tracks.npy"), labels, truth) >= 0.9


def test_people_who_fill_a_fixed_cameras_view(lnrsi, data):
    frames = [*scenes.read_video(data / "sbi" / "Board.mp4")][30:80]
    truth = np.load(data / "sbi" / "Board.npz")["masks"][30:80]
    assert scenes.f_measure(masks_of(lnrsi, frames)[0] > 0, truth) > 0.85


def test_each_shot_is_on_its_own(lnrsi, card):
    other = moving_scenes.crossing([(2, -2)], frames=8, size=(240, 160), seed=1)
    frames, owners = map(np.concatenate, zip(card, other, strict=True))
    found, labels = masks_of(lnrsi, frames, "--save-tracks", "tracks.npy")
    assert masks.overlap(found, owners) >= 85
    assert [np.unique(shot).tolist() for shot in (found[:8], found[8:])] == [[0, 1], [0, 3]]
    seen = np.isfinite(np.load("tracks.npy")[..., 0])
    assert set(labels[seen[:, :8].any(1)]) == {0, 1} and set(labels[seen[:, 8:].any(1)]) == {2, 3}
    assert masks_of(lnrsi, frames, "-k", 2)[0].max() == 1


def test_threads_change_nothing_and_only_our_masks_are_replaced(lnrsi, card):
    first, labels = masks_of(lnrsi, card[0], "--threads", 1)
    again, same_labels = masks_of(lnrsi, card[0], "--threads", 3)
    assert np.array_equal(first, again) and np.array_equal(labels, same_labels)
    assert len(masks_of(lnrsi, card[0][:2])[0]) == 2
    cv2.imwrite("masks/00000500.png", first[0])
    assert "00000500.png" in lnrsi.refusal("motion", "frames", "--masks", "masks")
    assert Path("masks/00000500.png").exists()


def test_the_saved_video_tints_the_masks(lnrsi, card):
    found = masks_of(lnrsi, card[0], "--save-video", "over.avi")[0]
    change = cv2.absdiff(cv2.VideoCapture("over.avi").read()[1], card[0][0]).mean(2)
    assert change[found[0] > 0].mean() > 3 * change[found[0] == 0].mean()


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (30, 40)])
def test_blank_frames_of_any_shape_hold_nothing(lnrsi, shape):
    found, labels = masks_of(lnrsi, np.zeros((3, *shape), np.uint8))
    assert found.shape == (3, *shape) and not found.any() and not labels.any()


def test_masks_need_one_video_and_no_rigid_option(lnrsi, card):
    folder = masks.save_frames(card[0], Path("frames"))
    assert "--fit" in lnrsi.refusal("motion", folder, "--masks", "masks", "--fit", 1e5)
    np.save("tracks.npy", np.ones((5, 3, 2)))
    assert "a file of tracks" in lnrsi.refusal("motion", "tracks.npy", "--masks", "masks")
    assert not Path("masks").exists()


@pytest.mark.parametrize(
    ("objects", "turn", "options"), [(2, 1, ["--rigid"]), (1, 0, ["--rigid"]), (2, 1, [])]
)
def test_objects_before_a_moving_camera_are_told_apart(lnrsi, objects, turn, options):
    frames, owners = scenes.moving_camera(objects, frames=24, seed=9, turn=turn)
    video = scenes.write_video(Path("scene.mp4"), frames, "mp4v")
    labels = lnrsi.labels(
        "motion", video, "-k", objects + 1, "--save-tracks", "tracks.npy", *options
    )
    truth = scenes.track_owners(np.load("tracks.npy"), owners)
    assert np.bincount(truth).min() >= 30
    assert error(labels, truth) <= 2
