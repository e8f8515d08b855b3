"""Many track sets through one `lnrsi motion`, and the damaged copies that test it."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from common import COMMAND, error, run
from datasets import folder
from scipy.io import loadmat

# A file or n x F x 2 tracks, and the true labels.
Case = tuple[Path | np.ndarray, np.ndarray]
HOPKINS_PIXEL = 1 / 320


def segment(
    cases: Sequence[Case], *options: object, estimate: bool = False, command: Path = COMMAND
) -> tuple[list[np.ndarray], float]:
    """The labels of each case, and the seconds that the whole process took."""
    with tempfile.TemporaryDirectory() as work:
        files = []
        for i, (tracks, _) in enumerate(cases):
            files.append(tracks if isinstance(tracks, Path) else Path(work, f"{i}.npy"))
            if not isinstance(tracks, Path):
                np.save(files[-1], tracks)
        counts = (
            [] if estimate else [word for _, truth in cases for word in ("-k", truth.max() + 1)]
        )
        cost = run(command, "motion", *files, *counts, *options, "--quiet", "-o", f"{work}/out/")
        return [np.loadtxt(f"{work}/out/{file.stem}.txt", int) for file in files], cost.seconds


def errors(found: Sequence[np.ndarray], cases: Sequence[Case]) -> np.ndarray:
    return np.array([error(labels, truth) for labels, (_, truth) in zip(found, cases, strict=True)])


def mean_and_range(values: Sequence[float]) -> tuple[float, str]:
    return float(np.mean(values)), f"{min(values):.2f} to {max(values):.2f}"


def right_counts(found: Sequence[np.ndarray], cases: Sequence[Case]) -> float:
    """The percentage of cases with the true number of motions."""
    pairs = zip(found, cases, strict=True)
    return 100 * float(np.mean([labels.max() == truth.max() for labels, (_, truth) in pairs]))


def kt3dmoseg() -> dict[Path, tuple[np.ndarray, np.ndarray]]:
    """Each driving sequence's tracks, with NaN where unseen, and its labels."""
    sequences = {}
    for path in sorted(folder("kt3dmoseg").glob("*.mat")):
        data = loadmat(path, simplify_cells=True)["Data"]
        tracks = np.where(data["visibleSparse"], data["ySparse"][:2], np.nan).transpose(1, 2, 0)
        sequences[path] = tracks, data["GtLabel"].astype(int) - 1
    return sequences


def rearranged(tracks: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> Case:
    """In another order, unit and origin."""
    order = random.permutation(len(tracks))
    return tracks[order] * random.uniform(100, 1000) + random.uniform(-500, 500, 2), truth[order]


def thinned(tracks: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> Case:
    """Three quarters of the tracks."""
    kept = random.random(len(tracks)) < 0.75
    return tracks[kept], truth[kept]


def cut_short(tracks: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> Case:
    """Half of the tracks lose up to half of their frames at one end."""
    tracks = tracks.copy()
    n, frames, _ = tracks.shape
    for i in random.permutation(n)[: n // 2]:
        from_one_end = tracks[i, :: random.choice([1, -1])]
        from_one_end[: random.integers(1, frames // 2 + 1)] = np.nan
    return tracks, truth


def noisy(tracks: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> Case:
    """Hopkins 155's tracks with a pixel of noise."""
    return tracks + random.normal(0, HOPKINS_PIXEL, tracks.shape), truth


def impoverished(tracks: np.ndarray, truth: np.ndarray, random: np.random.Generator) -> Case:
    """70% of Hopkins 155's tracks, in the first three quarters of the frames, with some noise."""
    kept = random.random(len(tracks)) < 0.7
    tracks = tracks[kept, : 3 * tracks.shape[1] // 4]
    return tracks + random.normal(0, 0.3 * HOPKINS_PIXEL, tracks.shape), truth[kept]


def adelaide() -> dict[Path, np.ndarray]:
    """The labels of each pair of pictures, in which -1 is a mismatch."""
    return {path: np.load(path)["labels"] - 1 for path in sorted(folder("adelaide").glob("*.npz"))}


def passing_tracks(
    frames: int, in_view: int = 300, life: int = 30, k: int = 2, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of track, frame, x and y for short tracks on k swaying bodies, and their labels."""
    random = np.random.default_rng(seed)
    n = in_view * (frames + life - 4) // life
    truth = random.integers(k, size=n)
    time = np.linspace(2 - life, frames - 2, n).astype(int)[:, None] + np.arange(life)
    points = random.uniform(-1, 1, (n, 1, 3)) * np.where(truth == 0, 250, 70)[:, None, None]
    periods, phases = random.uniform(0.5 * life, 1.5 * life, (k, 4)), random.uniform(0, 6, (k, 4))
    sway = np.sin(time[..., None] / periods[truth, None] + phases[truth, None])
    places = points[..., :2] + 0.3 * sway[..., :2] * points[..., 2:] + 80 * sway[..., 2:]
    places += random.normal(320, 0.3, places.shape)
    track, step = np.nonzero((time >= 0) & (time < frames))
    return np.column_stack([track, time[track, step], places[track, step]]), truth
