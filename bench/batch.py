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
        cost = run(command, "motion", *files, *counts, *options, "--quiet", "-o", f"{work}/out")
        return [np.loadtxt(f"{work}/out/{file.stem}.txt", int) for file in files], cost.seconds


def errors(found: Sequence[np.ndarray], cases: Sequence[Case]) -> np.ndarray:
    return np.array([error(labels, truth) for labels, (_, truth) in zip(found, cases, strict=True)])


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
