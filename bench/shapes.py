"""Generated shapes in 2 and 3 dimensions. Scattered noise has the label -1, and is not scored."""

from collections.abc import Callable, Iterator

import numpy as np

Random = np.random.Generator
Shape = Callable[[Random], list[np.ndarray]]


def blob(random: Random, n: int, centre: list[float], spread: float | list[float]) -> np.ndarray:
    return centre + random.normal(size=(n, len(centre))) * spread


def jittered(random: Random, spread: float, *coordinates: np.ndarray) -> np.ndarray:
    points = np.column_stack(coordinates)
    return points + spread * random.normal(size=points.shape)


def rings(random: Random) -> list[np.ndarray]:
    turns = [(radius, random.uniform(0, 2 * np.pi, 200 * radius)) for radius in (1, 2, 3)]
    return [jittered(random, 0.08, r * np.cos(t), r * np.sin(t)) for r, t in turns]


def linked_rings(random: Random) -> list[np.ndarray]:
    s, t = random.uniform(0, 2 * np.pi, (2, 500))
    return [
        jittered(random, 0.08, np.cos(s), np.sin(s), 0 * s),
        jittered(random, 0.08, 1 + np.cos(t), 0 * t, np.sin(t)),
    ]


def moons(random: Random) -> list[np.ndarray]:
    s, t = random.uniform(0, np.pi, (2, 400))
    return [
        jittered(random, 0.1, np.cos(s), np.sin(s)),
        jittered(random, 0.1, 1 - np.cos(t), 0.5 - np.sin(t)),
    ]


def spirals(random: Random) -> list[np.ndarray]:
    arms = [(2 * np.pi * arm / 3, np.sqrt(random.uniform(2, 70, 400))) for arm in range(3)]
    return [jittered(random, 0.1, t * np.cos(t + a), t * np.sin(t + a)) for a, t in arms]


def zigzags(random: Random) -> list[np.ndarray]:
    runs = enumerate(random.uniform(0, 8, (3, 400)))
    return [jittered(random, 0.05, t, np.abs(t % 2 - 1) + row) for row, t in runs]


def parallel_lines(random: Random) -> list[np.ndarray]:
    runs = enumerate(random.uniform(0, 10, (4, 250)))
    return [jittered(random, 0.08, t, 0.3 * t + row) for row, t in runs]


def crossing_lines(random: Random) -> list[np.ndarray]:
    runs = zip((0.2, 1.2, 2.3), random.uniform(-1, 1, (3, 250)), strict=True)
    return [jittered(random, 0.01, t * np.cos(angle), t * np.sin(angle)) for angle, t in runs]


def core_and_shell(random: Random) -> list[np.ndarray]:
    shell = random.normal(size=(400, 3))
    shell *= random.normal(10, 0.4, (400, 1)) / np.linalg.norm(shell, axis=1, keepdims=True)
    return [blob(random, 400, [0, 0, 0], 1), shell]


def touching_blobs(random: Random) -> list[np.ndarray]:
    return [blob(random, 150, [4.2 * x, 4.2 * y], 1) for x in range(3) for y in range(3)]


def unequal_blobs(random: Random) -> list[np.ndarray]:
    parts = ((1000, [0, 0], 2), (100, [9, 0], 0.6), (60, [8, 5], 0.6), (300, [-9, 6], 1.2))
    return [blob(random, *part) for part in parts]


def long_blobs(random: Random) -> list[np.ndarray]:
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    return [blob(random, 300, [0, 0, 2.6 * i], [3, 2, 0.5]) @ turn for i in range(3)]


def blobs_in_a_ring(random: Random) -> list[np.ndarray]:
    t = random.uniform(0, 2 * np.pi, 500)
    inside = [blob(random, 150, [x, 0], 0.4) for x in (-1.1, 1.1)]
    return [jittered(random, 0.15, 4 * np.cos(t), 4 * np.sin(t)), *inside]


SHAPES: list[Shape] = [
    *(rings, linked_rings, moons, spirals, zigzags, parallel_lines, crossing_lines),
    *(core_and_shell, touching_blobs, unequal_blobs, long_blobs, blobs_in_a_ring),
]


def shapes(seed: int) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each shape's name, points and labels: as it is, and with 5% of scattered noise."""
    for shape in SHAPES:
        random = np.random.default_rng(seed)
        groups = shape(random)
        points = np.vstack(groups)
        labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        name = shape.__name__.replace("_", " ")
        yield name, points, labels
        noise = random.uniform(points.min(0), points.max(0), (len(points) // 20, points.shape[1]))
        yield f"{name}, noise", np.vstack([points, noise]), np.append(labels, [-1] * len(noise))
