"""What the commands write for videos and folders of frames."""

from pathlib import Path

import cv2
import numpy as np
import pytest


def texture(seed, size):
    noise = np.random.default_rng(seed).uniform(0, 255, (size[0] // 4, size[1] // 4))
    return cv2.resize(noise, size[::-1], interpolation=cv2.INTER_CUBIC).clip(0, 255).astype("u1")


@pytest.fixture
def frames(lnrsi):
    """Twelve frames in which a square crosses a still scene, numbered without leading zeros."""
    Path("frames").mkdir()
    for i in range(12):
        frame = texture(0, (64, 128)) // 2
        frame[20:36, 8 * i : 8 * i + 16] = 128 + texture(1, (16, 16)) // 2 | 192
        cv2.imwrite(f"frames/{i}.png", frame)
    return "frames"


def test_masks_come_in_frame_order_and_replace_an_earlier_run(lnrsi, frames):
    lnrsi("background", frames, "-o", "out", "--layers")
    for i, path in enumerate(sorted(Path("out/masks").iterdir())):
        assert np.nonzero(cv2.imread(str(path), 0) == 255)[1].mean() == pytest.approx(
            8 * i + 7.5, abs=2
        )
    assert len(list(Path("out/foreground").iterdir())) == 12
    difference = cv2.imread("out/background.png", 0) - texture(0, (64, 128)) // 2.0
    assert abs(difference).mean() < 2
    Path("frames/11.png").unlink()
    assert lnrsi.summary("background", frames, "-o", "out")["frames"] == 11
    assert len(list(Path("out/masks").iterdir())) == 11
    assert sorted(path.name for path in Path("out").iterdir()) == ["background.png", "masks"]


def files_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_a_failed_run_leaves_the_earlier_one_alone(lnrsi, frames):
    lnrsi("background", frames, "-o", "out", "--layers")
    earlier = files_in("out")
    cv2.imwrite("frames/12.png", texture(0, (32, 32)))
    assert "12.png" in lnrsi.refusal("background", frames, "-o", "out")
    assert "it is an input" in lnrsi.refusal("background", "out/masks", "-o", "out")
    assert files_in("out") == earlier


@pytest.mark.parametrize(
    "name", ["masks/00000500.png", "masks/00000003.png", "masks/notes.png", "background.png"]
)
def test_a_picture_that_the_user_added_or_changed_is_never_replaced(lnrsi, frames, name):
    lnrsi("background", frames, "-o", "out")
    drawn = cv2.imencode(".png", texture(2, (64, 128)))[1].tobytes()
    for own in (drawn, Path("out/masks/00000001.png").read_bytes(), b""):
        Path("out", name).write_bytes(own)
        before = files_in("out")
        assert name in lnrsi.refusal("background", frames, "-o", "out")
        assert files_in("out") == before


def test_earlier_layers_go_but_not_the_input_or_the_users_files(lnrsi, frames):
    lnrsi("background", frames, "-o", "out", "--layers")
    Path("out/background/00000500.png").write_text("mine")
    lnrsi("background", "out/foreground", "-o", "out")
    assert files_in("out/background") == {Path("out/background/00000500.png"): b"mine"}
    assert len(files_in("out/foreground")) == 12


def test_saved_tracks_give_the_videos_labels(lnrsi, frames):
    saving = ("--save-tracks", "tracks.npy", "--save-video", "seen.avi")
    labels = lnrsi.labels("motion", frames, "--rigid", "-k", 2, *saving)
    assert np.load("tracks.npy").shape == (len(labels), 12, 2)
    np.testing.assert_array_equal(lnrsi.labels("motion", "tracks.npy", "-k", 2), labels)
    assert cv2.VideoCapture("seen.avi").get(cv2.CAP_PROP_FRAME_COUNT) == 12
