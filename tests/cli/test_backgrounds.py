"""Backgrounds of real clips, and of generated ones that each hold one difficulty."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import scenes
from sklearn.datasets import load_sample_image

SIDE = 24


def masks_of(lnrsi, source, *options):
    if isinstance(source, np.ndarray):
        Path("frames").mkdir()
        for number, frame in enumerate(source):
            cv2.imwrite(f"frames/{number:03}.tif", frame, [cv2.IMWRITE_TIFF_COMPRESSION, 1])
        source = "frames"
    lnrsi("background", source, "-o", "out", *options)
    return scenes.read_images(Path("out/masks"))


def test_highway(lnrsi, data):
    truth = scenes.read_images(data / "cdnet_highway" / "groundtruth")
    assert scenes.f_measure(masks_of(lnrsi, data / "cdnet_highway" / "input"), truth) >= 0.95


@pytest.mark.parametrize("clip", ["Candela", "Foliage", "HighwayI", "IBMtest2"])
def test_people_who_pause_clutter_and_shadows(lnrsi, data, clip):
    truth = np.load(data / "sbi" / f"{clip}.npz")["masks"]
    assert scenes.f_measure(masks_of(lnrsi, data / "sbi" / f"{clip}.mp4"), truth) >= 0.89


@pytest.mark.parametrize("nuisance", ["dusk", "cloud", "switch", "leaves", "water"])
def test_light_and_repetitive_motion_stay_background(lnrsi, nuisance):
    frames, truth = scenes.fixed_camera(nuisance, frames=100, seed=2)
    assert scenes.f_measure(masks_of(lnrsi, frames), truth) >= 0.97


def wall(height=120, width=160):
    return 115 + 15 * scenes.texture(np.random.default_rng(0), height, width, 1.5)


def crossing(lefts, scene, level=230, shadow=1.0):
    """A square at each of these places in turn, with its shadow below it, and the true masks."""
    frames = np.repeat(np.float32(scene)[None], len(lefts), 0)
    truth = np.zeros(frames.shape[:3], np.uint8)
    for time, left in enumerate(lefts):
        frames[time, 40 : 40 + SIDE, left : left + SIDE] = level
        frames[time, 40 + SIDE : 40 + 2 * SIDE, left : left + SIDE] *= shadow
        truth[time, 40 : 40 + SIDE, left : left + SIDE] = 255
    return scenes.as_frame(frames + np.random.default_rng(1).normal(0, 2, frames.shape)), truth


STEADILY = range(10, 130, 2)
CLIPS = {
    "a conveyor": lambda: crossing([5 * (time % 25) for time in range(200)], wall()),
    "a shadow": lambda: crossing(STEADILY, wall(), shadow=0.6),
    "a dark square with a shadow": lambda: crossing(STEADILY, wall(), level=70, shadow=0.6),
    "a dark square on a plain wall": lambda: crossing(STEADILY, np.full((120, 160), 110), 70),
    "a square that waits and leaves": lambda: crossing(75 * [10] + [*range(10, 85, 3)], wall()),
    "six frames": lambda: crossing(STEADILY[::10], wall()),
}


@pytest.mark.parametrize("clip", CLIPS)
def test_the_square_and_nothing_else_is_found(lnrsi, clip):
    frames, truth = CLIPS[clip]()
    assert scenes.f_measure(masks_of(lnrsi, frames), truth) > 0.97


def test_a_square_that_stops_leaves_no_ghost(lnrsi):
    frames, truth = crossing([10 + 2 * min(time, 30) for time in range(100)], wall())
    assert scenes.f_measure(masks_of(lnrsi, frames), truth) > 0.99
    assert np.abs(cv2.imread("out/background.png") - wall()).max() < 10


@pytest.mark.parametrize(("black", "step"), [(0, 1), (0, 257), (30_000, 2)])
def test_sixteen_bits_in_any_range_with_a_hot_pixel(lnrsi, black, step):
    frames, truth = crossing(STEADILY, wall()[..., 0], shadow=0.6)
    deep = black + step * np.uint16(frames)
    deep[:, 5, 5] = 65535
    assert scenes.f_measure(masks_of(lnrsi, deep, "--report", "report.html"), truth) > 0.97
    found = cv2.imread("out/background.png", cv2.IMREAD_UNCHANGED)
    assert np.abs(found - (black + step * wall()[..., 0]))[10:].mean() < step


def test_a_change_too_faint_for_eight_bits_is_found_in_sixteen(lnrsi):
    frames, truth = crossing(STEADILY, wall()[..., 0])
    deep = np.uint16(frames + np.linspace(0, 60_000, 160))
    assert scenes.f_measure(masks_of(lnrsi, deep), truth) > 0.95


@pytest.mark.parametrize("scene", ["wall", "photograph"])
def test_a_shaken_camera(lnrsi, scene):
    picture = wall(128, 168) if scene == "wall" else load_sample_image("china.jpg")[170:298, 60:228]
    corners = np.random.default_rng(2).integers(0, 9, (len(STEADILY), 2))
    frames, truth = (
        np.array([one[y : y + 120, x : x + 160] for one, (x, y) in zip(clip, corners, strict=True)])
        for clip in crossing(STEADILY, picture, level=(40, 250, 40))
    )
    assert scenes.f_measure(masks_of(lnrsi, frames), truth) > 0.95


@pytest.mark.parametrize("clip", ["cows", "dog"])
def test_a_camera_that_follows_its_subject_is_refused(lnrsi, data, clip):
    message = lnrsi.refusal("background", data / "davis" / clip / "input", "-o", "out")
    assert "lnrsi motion VIDEO --masks" in message and not Path("out").exists()


def test_a_pan_after_a_steady_window_is_a_warning(lnrsi):
    scene = scenes.as_frame(wall(120, 300))
    frames = [scene[:, left : left + 160] for left in [*30 * [0], *range(0, 120, 4)]]
    video = scenes.write_video(Path("pan.avi"), frames)
    summary = lnrsi.summary("background", video, "-o", "out", "--window", 30)
    assert "the camera moves, first in the window that starts at frame 30" in summary["warnings"][0]
