"""Robust PCA, backgrounds and motion in video files, against independent answers."""

from pathlib import Path

import cv2
import cvxpy as cp
import numpy as np
import pytest
import scenes
from sklearn.datasets import load_wine

from rpca import corrupted_low_rank


def noisy_with_gaps():
    random = np.random.default_rng(1)
    data = corrupted_low_rank(36, 26, 2)[0] + 0.1 * random.normal(size=(36, 26))
    return np.where(random.random(data.shape) < 0.1, np.nan, data)


MATRICES = {
    "noisy with gaps": noisy_with_gaps(),
    "no structure": np.random.default_rng(2).normal(size=(12, 20)),
    "uneven columns": load_wine().data[::6],
}


@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize(("norm", "weight"), [("l1", 0.2), ("l21", 0.6)])
def test_rpca_reaches_the_optimum_that_cvxpy_finds(lnrsi, matrix, norm, weight):
    data = MATRICES[matrix]

    def objective(low_rank):
        errors = cp.multiply(np.isfinite(data), np.nan_to_num(data) - low_rank)
        size = cp.sum(cp.abs(errors) if norm == "l1" else cp.norm(errors, axis=1))
        return cp.normNuc(low_rank) + weight * size

    optimum = cp.Problem(cp.Minimize(objective(cp.Variable(data.shape)))).solve(cp.SCS, eps=1e-6)
    np.save("data.npy", data)
    summary = lnrsi.summary("rpca", "data.npy", "-o", "parts", "--norm", norm, "--weight", weight)
    assert objective(np.load("parts/low_rank.npy")).value == pytest.approx(optimum, rel=1e-4)
    assert summary["convergence"]["objective"] == pytest.approx(optimum, rel=1e-4)


def test_rpca_recovers_a_large_matrix_with_no_options(lnrsi):
    data, truth = corrupted_low_rank(10_000, 400, 10)
    np.save("data.npy", data)
    lnrsi("rpca", "data.npy", "-o", "parts")
    assert np.linalg.norm(np.load("parts/low_rank.npy") - truth) < 1e-6 * np.linalg.norm(truth)


def test_a_videos_frames_are_rows_and_its_three_parts_add_up(lnrsi, picture):
    frames = scenes.as_frame(
        picture[::4, ::4] + np.random.default_rng(5).normal(0, 2, (20, 30, 40, 3))
    )
    frames[7, 5:10, 5:10] = 255
    lnrsi("rpca", scenes.write_video(Path("clip.avi"), frames, "HFYU"), "-o", "parts")
    low_rank, sparse, noise = (
        np.load(f"parts/{name}.npy") for name in ("low_rank", "sparse", "noise")
    )
    np.testing.assert_allclose(low_rank + sparse + noise, frames[..., ::-1], atol=1e-9)
    assert sparse[7, 5:10, 5:10].all() and np.count_nonzero(sparse) < 120
    assert noise.std() == pytest.approx(2, abs=0.1)


def masks_of(lnrsi, source, *options):
    lnrsi("background", source, "-o", "out", *options)
    return scenes.read_images(Path("out/masks"))


@pytest.fixture
def picture():
    return scenes.as_frame(128 + 40 * scenes.texture(np.random.default_rng(3), 120, 160, 2))


def save_frames(frames, suffix=".png"):
    Path("frames").mkdir()
    for number, frame in enumerate(frames):
        cv2.imwrite(f"frames/{number:02}{suffix}", frame)
    return "frames"


def test_a_still_scene_has_no_foreground_and_one_motion(lnrsi, picture):
    noise = np.random.default_rng(4).normal(0, 2, (12, *picture.shape))
    folder = save_frames(scenes.as_frame(picture + noise))
    assert not masks_of(lnrsi, folder).any()
    assert not lnrsi.labels("motion", folder).any()


def test_a_drawing_on_a_clear_sheet_is_read(lnrsi):
    drawing = np.zeros((2, 2, 4), np.uint8)
    drawing[0, 1, 3] = 255
    assert lnrsi.read(save_frames([drawing])).round().tolist() == [[255, 0, 255, 255]]


@pytest.mark.parametrize("command", [["background", "-o", "out"], ["motion"]], ids=lambda c: c[0])
class TestBadFootage:
    def test_a_single_frame(self, lnrsi, command, picture):
        assert "at least 2 frames" in lnrsi.refusal(*command, save_frames([picture]))

    def test_mixed_sizes(self, lnrsi, command, picture):
        message = lnrsi.refusal(*command, save_frames([picture, picture, picture[:100]]))
        assert "02.png" in message and "160 wide by 100 high" in message

    def test_a_cut_jpeg(self, lnrsi, command, picture):
        last = Path(save_frames(3 * [picture], ".jpg")) / "02.jpg"
        last.write_bytes(last.read_bytes()[:-1000])
        assert "02.jpg" in lnrsi.refusal(*command, "frames")

    @pytest.mark.parametrize(("name", "codec"), [("cut.avi", "MJPG"), ("cut.mp4", "mp4v")])
    def test_a_cut_video(self, lnrsi, command, picture, name, codec):
        video = scenes.write_video(Path(name), [np.roll(picture, t, 1) for t in range(20)], codec)
        video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
        message = lnrsi.refusal(*command, video)
        assert name in message and "cut short" in message
