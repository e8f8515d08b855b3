"""Generated videos from a camera that moves through a scene with depth, with exact masks."""

from collections.abc import Sequence

import cv2
import numpy as np
from scenes import as_frame, texture

# Frames, and for each the number of the moving object at every pixel.
Clip = tuple[np.ndarray, np.ndarray]

# Where the camera goes in a frame, in metres to the right and ahead.
PATHS = {
    "sideways": (0.06, 0.0),
    "forward": (0.0, 0.07),
    "diagonal": (0.04, 0.04),
    "orbit": (0.06, 0.0),
}
LAYERS = ("bands", "hills", "poles")
EYE_HEIGHT = 1.5


def blotches(random: np.random.Generator, height: int, width: int) -> np.ndarray:
    coarse, fine = (texture(random, height, width, grain) for grain in (7, 1.5))
    return (random.uniform(70, 180, 3) + 22 * coarse + 18 * fine).astype(np.float32)


def cut_out(random: np.random.Generator, picture: np.ndarray) -> np.ndarray:
    """A rounded shape with a flat foot; its fourth channel is its cover."""
    y, x = np.mgrid[1 : -0.3 : picture.shape[0] * 1j, -1 : 1 : picture.shape[1] * 1j]
    rim = 0.87 + 0.1 * np.sin(5 * np.arctan2(y, x) + random.uniform(0, 6))
    return np.dstack([picture, np.hypot(x, y) < rim]).astype(np.float32)


def street(
    path: str,
    has_walker: bool = False,
    *,
    frames: int = 16,
    seed: int = 0,
    size: tuple[int, int] = (427, 240),
) -> Clip:
    """Ground, a far wall and rocks at all depths between. The walker is a flat card that crosses
    the ground while the camera keeps it in view. On an orbit, the camera turns as it goes."""
    random = np.random.default_rng(seed)
    step = np.array([PATHS[path][0], 0, PATHS[path][1]])
    lens = np.array([[size[0], 0, size[0] / 2], [0, size[0], size[1] / 3], [0, 0, 1]])

    def upright(picture: np.ndarray, x: float, z: float, height: float) -> tuple:
        width = height * picture.shape[1] / picture.shape[0]
        return picture, (x - width / 2, EYE_HEIGHT - height, z), (width, 0, 0), (0, height, 0)

    def opaque(picture: np.ndarray) -> np.ndarray:
        return np.dstack([picture, np.ones(picture.shape[:2])]).astype(np.float32)

    wall = upright(opaque(blotches(random, 300, 900)), 0, 25, 14)
    ground = opaque(blotches(random, 900, 1200)), (-18, EYE_HEIGHT, 25), (36, 0, 0), (0, 0, -22.5)
    depths = random.uniform(4.5, 16, 7)
    rocks = [
        upright(
            cut_out(random, blotches(random, 90, 110)), x * z + 0.5, z, random.uniform(0.5, 1.3)
        )
        for x, z in zip(random.uniform(-0.5, 0.5, 7), depths, strict=True)
    ]
    walker = cut_out(random, blotches(random, 110, 90))
    wobble = random.uniform(0, 6, 6)
    video, owners = [], []
    for t in range(frames):
        sway = np.sin(wobble + t / np.array([3.1, 2.3, 4.0, 2.9, 3.7, 5.0]))
        eye = step * t + 0.015 * sway[:3]
        turn = cv2.Rodrigues(0.004 * sway[3:] + (0, eye[0] / 8 if path == "orbit" else 0, 0))[0]
        things = list(rocks)
        if has_walker:
            across = 0.02 * t - 0.3 if path == "forward" else 0
            place = (0.6 if path == "orbit" else 1.2) * step * t + (across, 0, 6.5)
            things.append(upright(walker, place[0], place[2], 1.5))
        mover = things[-1] if has_walker else None
        scene = np.zeros((size[1], size[0], 3), np.float32)
        owner = np.zeros(scene.shape[:2], np.uint8)
        for thing in [wall, ground, *sorted(things, key=lambda thing: -thing[1][2])]:
            picture, corner, across, down = thing
            plane = np.column_stack(
                [np.divide(across, picture.shape[1]), np.divide(down, len(picture)), corner - eye]
            )
            seen = cv2.warpPerspective(picture, lens @ turn @ plane, size)
            scene += seen[..., 3:] * (seen[..., :3] - scene)
            owner[seen[..., 3] > 0.5] = thing is mover
        video.append(as_frame(scene + random.normal(0, 1.5, scene.shape)))
        owners.append(owner)
    return np.array(video), np.array(owners)


def crossing(
    speeds: Sequence[tuple[float, float]],
    *,
    frames: int = 60,
    seed: int = 0,
    pan: tuple[float, float] = (-0.7, 0.2),
    size: tuple[int, int] = (427, 240),
) -> Clip:
    """Cards with these velocities in pixels, which pass over each other before a panning camera.
    The fast ones enter and leave."""
    random = np.random.default_rng(seed)
    margin = int(np.abs(pan).max() * frames / 2) + 1
    backdrop = blotches(random, size[1] + 2 * margin, size[0] + 2 * margin)
    cards = [cut_out(random, blotches(random, 70, 80)) for _ in speeds]

    def shifted(picture: np.ndarray, centre: np.ndarray) -> np.ndarray:
        corner = centre - np.array(picture.shape[1::-1]) / 2
        return cv2.warpAffine(picture, np.column_stack([np.eye(2), corner]), size)

    middle = np.array(size) / 2
    video, owners = [], []
    for t in np.arange(frames) - frames / 2:
        scene = shifted(backdrop, middle + np.multiply(pan, t))
        owner = np.zeros(scene.shape[:2], np.uint8)
        for i, (card, speed) in enumerate(zip(cards, speeds, strict=True)):
            lane = (i - (len(cards) - 1) / 2) * np.array([40, 35])
            seen = shifted(card, middle + lane + np.multiply(speed, t))
            scene += seen[..., 3:] * (seen[..., :3] - scene)
            owner[seen[..., 3] > 0.5] = i + 1
        video.append(as_frame(scene + random.normal(0, 1.5, scene.shape)))
        owners.append(owner)
    return np.array(video), np.array(owners)


def layers(
    kind: str, *, frames: int = 12, seed: int = 0, size: tuple[int, int] = (427, 240)
) -> Clip:
    """A still scene of flat layers, which a camera passes at an even speed."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[: size[1], : size[0] + 8 * frames].astype(np.float32)
    height = y / size[1]
    covers = {
        "bands": [height > 0.45, height > 0.75],
        "hills": [height > 0.4 + 0.15 * np.sin(x / 40), height > 0.8 + 0.15 * np.sin(x / 25)],
        "poles": [(x + 40) % 170 < 22, x % 260 > 225],
    }[kind]
    sheets = [np.dstack([blotches(random, *x.shape), c]) for c in [height >= 0, *covers]]
    video = np.zeros((frames, size[1], size[0], 3), np.float32)
    for t, scene in enumerate(video):
        for speed, sheet in zip((1.2, 2.7, 5.3), sheets, strict=True):
            seen = cv2.warpAffine(sheet, np.array([[1, 0, -speed * t], [0, 1, 0]]), size)
            scene += seen[..., 3:] * (seen[..., :3] - scene)
    return as_frame(video + random.normal(0, 1.5, video.shape)), np.zeros(video.shape[:3], np.uint8)
