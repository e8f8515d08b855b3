"""Generated videos with exact truth, and the scores of masks and tracks against it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

HEIGHT, WIDTH = 240, 320
FIXED_CAMERA_SCENES = ("plain", "dusk", "cloud", "switch", "leaves", "water", "noise", "grey")


def texture(random: np.random.Generator, height: int, width: int, grain: float) -> np.ndarray:
    """Coloured blotches about `grain` pixels wide, with a deviation of 1."""
    noise = random.normal(size=(height, width, 1)) + 0.5 * random.normal(size=(height, width, 3))
    smooth = cv2.GaussianBlur(noise.astype(np.float32), (0, 0), grain)
    return smooth / smooth.std()


def as_frame(values: np.ndarray) -> np.ndarray:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)


def fixed_camera(kind: str, frames: int = 240, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Frames and true masks of discs that cross a scene with one kind of nuisance."""
    random = np.random.default_rng(seed)
    still = 120 + 20 * texture(random, HEIGHT, WIDTH, 12) + 8 * texture(random, HEIGHT, WIDTH, 1.5)
    foliage = np.where(
        texture(random, HEIGHT, WIDTH, 3)[..., :1] > 0, (40, 90, 30), (230, 200, 170)
    )
    waves = texture(random, HEIGHT, WIDTH, 2)
    sensor = random.standard_normal((2 * HEIGHT, WIDTH, 3), np.float32) * (
        12 if kind == "noise" else 2
    )
    y, x = np.mgrid[:HEIGHT, :WIDTH].astype(np.float32)
    discs = [
        (
            start,
            random.uniform(30, HEIGHT - 30),
            random.choice([-1, 1]) * random.uniform(1.5, 5),
            random.uniform(14, 28),
            random.choice([40, 200], 3) + 15 * texture(random, HEIGHT, WIDTH, 2),
        )
        for start in range(0, frames, 30)
    ]
    video, masks = [], []
    for t in range(frames):
        scene = still.copy()
        top = HEIGHT // 3
        if kind == "leaves":
            sway = 3 * np.sin(t / 6 + x / 50) + 1.5 * np.sin(t / 2.3 + y / 20)
            swayed = cv2.remap(as_frame(foliage), x + sway, y + sway / 2, cv2.INTER_LINEAR, None, 1)
            scene[:top] = swayed[:top]
        if kind == "water":
            scene[:top] += 16 * (np.roll(waves, t, 0) + np.roll(waves, -2 * t, 1))[:top]
        mask = np.zeros((HEIGHT, WIDTH), bool)
        for start, row, speed, radius, skin in discs:
            centre = WIDTH / 2 + speed * (t - start)
            if -radius < centre < WIDTH + radius:
                inside = (x - centre) ** 2 + (y - row) ** 2 < radius**2
                scene[inside] = np.roll(skin, int(centre), 1)[inside]
                mask |= inside
        if kind == "dusk":
            scene *= 1.6 - 1.1 * t / frames
        if kind == "cloud":
            scene *= (1 - 0.4 * np.exp(-(((x - WIDTH * t / frames) / 120) ** 2)))[..., None]
        if kind == "switch" and t > 0.45 * frames:
            scene *= (1.1 + 0.5 * x / WIDTH)[..., None]
        offset = random.integers(HEIGHT)
        frame = as_frame(scene + sensor[offset : offset + HEIGHT])
        video.append(frame[..., 1] if kind == "grey" else frame)
        masks.append(mask)
    return np.array(video), 255 * np.array(masks, np.uint8)


def moving_camera(
    objects: int, frames: int = 40, seed: int = 0, speed: float = 1.3, turn: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """Frames of textured cards that slide and turn before a panning, zooming camera, and for each
    frame the number of the card at every pixel (0 is the backdrop). With a `turn` of 0
    everything slides at a constant velocity, which is a degenerate motion."""
    random = np.random.default_rng(seed)

    def placed(image: np.ndarray, centre: np.ndarray, degrees: float, zoom: float) -> np.ndarray:
        middle = np.array(image.shape[1::-1]) / 2
        warp = cv2.getRotationMatrix2D(tuple(middle), degrees, zoom)
        warp[:, 2] += centre - middle
        return cv2.warpAffine(image, warp, (WIDTH, HEIGHT))

    backdrop = 120 + 40 * texture(random, 2 * HEIGHT, 2 * WIDTH, 2)
    cards = [random.uniform(80, 170, 3) + 45 * texture(random, 70, 80, 1.6) for _ in range(objects)]
    heading = random.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(objects + 1) / (objects + 1)
    velocity = speed * np.stack([np.cos(heading), np.sin(heading)], 1)
    spin = turn * random.uniform(-0.6, 0.6, objects)
    video, owners = [], []
    for t in np.arange(frames) - frames / 2:
        pan = velocity[0] * t + (WIDTH / 2, HEIGHT / 2 + turn * 3 * np.sin(t / 6))
        scene = placed(backdrop, pan, turn * 0.08 * t, 1 + turn * 0.002 * t)
        owner = np.zeros((HEIGHT, WIDTH), np.uint8)
        for i, card in enumerate(cards):
            home = (WIDTH * (i + 1) / (objects + 1), HEIGHT * (0.3 + 0.4 * (i % 2)))
            pose = (home + velocity[i + 1] * t, spin[i] * t, 1.0)
            cover = placed(np.ones(card.shape, np.float32), *pose)
            scene = scene * (1 - cover) + placed(card, *pose)
            owner[cover[..., 0] > 0.5] = i + 1
        video.append(as_frame(scene + random.normal(0, 2, scene.shape)))
        owners.append(owner)
    return np.array(video), np.array(owners)


def track_owners(tracks: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """The object that each of the n x F x 2 tracks lies on for most of its frames."""
    track, frame = np.nonzero(np.isfinite(tracks[..., 0]))
    x, y = np.rint(tracks[track, frame]).astype(int).T
    votes = np.zeros((len(tracks), owners.max() + 1))
    np.add.at(votes, (track, owners[frame, y, x]), 1)
    return votes.argmax(1)


def clean_mask(mask: np.ndarray) -> np.ndarray:
    """The usual clean-up of a peer's mask: a 5 x 5 median, a 5 x 5 closing and hole filling."""
    smooth = cv2.medianBlur(mask.astype(np.uint8), 5)
    padded = np.pad(cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8)), 1)
    cv2.floodFill(padded, None, (0, 0), 2)
    return (padded[1:-1, 1:-1] != 2) * np.uint8(255)


def f_measure(masks: np.ndarray, truth: np.ndarray) -> float:
    """By changedetection.net's rule: 255 is moving, up to 50 is background, the rest is ignored."""
    found = masks > 0
    hits = np.count_nonzero(found & (truth == 255))
    wrong = np.count_nonzero(found & (truth <= 50)) + np.count_nonzero(~found & (truth == 255))
    return 2 * hits / (2 * hits + wrong)


def write_video(path: Path, frames: Sequence[np.ndarray] | np.ndarray, codec: str = "MJPG") -> Path:
    size, colour = frames[0].shape[1::-1], frames[0].ndim == 3
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 25, size, colour)
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def read_video(path: Path) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(str(path))
    while (frame := capture.read()[1]) is not None:
        yield frame


def read_images(folder: Path, mode: int = cv2.IMREAD_GRAYSCALE) -> np.ndarray:
    return np.array([cv2.imread(str(path), mode) for path in sorted(folder.iterdir())])
