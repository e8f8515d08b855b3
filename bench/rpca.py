"""Robust PCA on clean, noisy and real data, beside the rpca and pyrpca packages and plain NumPy."""

import contextlib
import importlib.util
import io
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path

import cv2
import datasets
import numpy as np
import scenes
from common import COMMAND, Run, print_table, run, timed

ROWS, COLUMNS, RANK = 10_000, 400, 10
ERROR_SHARE, ERROR_SIZE = 0.05, 50
NOISY_SHAPES = ((200, 100, 2), (500, 30, 3), (60, 2000, 5), (300, 300, 20))
NOISE_SHARES = (0.01, 0.03, 0.1)
NOISY_SEEDS = range(100, 120)
FRAMES = 100
MASK_THRESHOLDS = (15, 30)


def corrupted_low_rank(
    rows: int, columns: int, rank: int, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The data, and its low-rank part."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns))
    errors = random.uniform(-ERROR_SIZE, ERROR_SIZE, truth.shape)
    return truth + errors * (random.random(truth.shape) < ERROR_SHARE), truth


@cache
def rpca_package() -> type:
    """PyPI's `rpca`, which this script's own name hides."""
    source = Path(sysconfig.get_path("purelib"), "rpca", "__init__.py")
    spec = importlib.util.spec_from_file_location("rpca_package", source)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.RobustPCA


def alternating_projections(data: np.ndarray, rank: int) -> np.ndarray:
    """The package centres the data, which adds one to its rank."""
    with contextlib.redirect_stdout(io.StringIO()):
        fitted = rpca_package()(n_components=rank + 1, verbose=False).fit(data)
    return fitted.low_rank_ + fitted.mean_


def inexact_lagrangian(data: np.ndarray) -> np.ndarray:
    """The sparse part of a wide matrix (Lin, Chen and Ma, 2010), through its small Gram matrix."""
    weight, top = data.shape[1] ** -0.5, np.linalg.eigvalsh(data @ data.T)[-1] ** 0.5
    dual, step = data / max(top, np.abs(data).max() / weight), top / 1.25
    low_rank, goal = np.zeros_like(data), 1e-7 * np.linalg.norm(data)
    while True:
        shifted = data + step * dual
        sparse = shifted - low_rank
        sparse -= np.clip(sparse, -weight * step, weight * step)
        shifted -= sparse
        squares, vectors = np.linalg.eigh(shifted @ shifted.T)
        kept = vectors[:, squares > step**2]
        low_rank = (kept * (1 - step / np.sqrt(squares[squares > step**2]))) @ (kept.T @ shifted)
        residual = data - low_rank - sparse
        if np.linalg.norm(residual) < goal:
            return sparse
        dual += residual / step
        step /= 1.5


def run_rpca(data: np.ndarray, folder: Path, part: str) -> tuple[np.ndarray, Run]:
    np.save(folder / "data.npy", np.ascontiguousarray(data))
    with tempfile.TemporaryDirectory(dir=folder) as parts:
        cost = run(COMMAND, "rpca", folder / "data.npy", "-o", parts, "--quiet")
        return np.load(Path(parts, f"{part}.npy")), cost


def clean_rows(folder: Path) -> Iterator[list[object]]:
    import lnrsi
    from pyrpca import rpca_pcp_ialm

    data, truth = corrupted_low_rank(ROWS, COLUMNS, RANK)
    rpca_package()
    low_rank, cost = run_rpca(data, folder, "low_rank")
    results = {
        "`lnrsi rpca`, file to files": (low_rank, cost.seconds),
        "`RobustPCA`": timed(lambda: lnrsi.RobustPCA().fit(data).low_rank_),
        "rpca, given the rank": timed(partial(alternating_projections, data, RANK)),
        "pyrpca": timed(lambda: rpca_pcp_ialm(data, ROWS**-0.5, verbose=False)[0]),
    }
    for name, (low_rank, seconds) in results.items():
        error = np.linalg.norm(low_rank - truth) / np.linalg.norm(truth)
        yield [name, f"{error:.1e}", seconds, seconds / cost.seconds]


def noisy_rows() -> Iterator[list[object]]:
    import lnrsi

    for (rows, columns, rank), share in product(NOISY_SHAPES, NOISE_SHARES):
        right, ratios = 0, []
        for seed in NOISY_SEEDS:
            data, truth = corrupted_low_rank(rows, columns, rank, seed)
            noise = share * truth.std() * np.random.default_rng([seed, 1]).normal(size=data.shape)
            fitted = lnrsi.RobustPCA().fit(data + noise)
            left, values, components = np.linalg.svd(truth + noise, full_matrices=False)
            best = (left * values)[:, :rank] @ components[:rank]
            right += fitted.n_components_ == rank
            ratios.append(np.linalg.norm(fitted.low_rank_ - truth) / np.linalg.norm(best - truth))
        yield [f"{rows} x {columns}", rank, f"{share:.0%}", right, np.mean(ratios), max(ratios)]


def real_clips() -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    highway = datasets.folder("cdnet_highway")
    yield "highway", *(scenes.read_images(highway / part) for part in ("input", "groundtruth"))
    for file in sorted(datasets.folder("sbi").glob("*.mp4")):
        frames = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) for frame in scenes.read_video(file)]
        yield file.stem, np.array(frames), np.load(file.with_suffix(".npz"))["masks"]


def frame_rows(folder: Path) -> Iterator[list[object]]:
    for name, *clip in real_clips():
        first = max(0, len(clip[0]) - FRAMES) // 2
        frames, truth = (part[first : first + FRAMES].reshape(-1, part[0].size) for part in clip)
        theirs, seconds = timed(partial(inexact_lagrangian, frames.astype(float)))
        ours, as_rows = run_rpca(frames.astype(float), folder, "sparse")
        as_columns = run_rpca(frames.T.astype(float), folder, "sparse")[1]
        scores = (
            " / ".join(f"{scenes.f_measure(abs(part) > t, truth):.2f}" for part in (ours, theirs))
            for t in MASK_THRESHOLDS
        )
        yield [name, *scores, seconds, seconds / as_rows.seconds, seconds / as_columns.seconds]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            f"{ROWS:,} x {COLUMNS}, rank {RANK}, {ERROR_SHARE:.0%} gross errors",
            ["Program", "Relative error", "Seconds", "Time / the command's"],
            clean_rows(Path(folder)),
        )
        print_table(
            f"With dense noise, {len(NOISY_SEEDS)} seeds; error over PCA's without gross errors",
            ["Shape", "Rank", "Noise", "Rank found", "Mean error", "Largest"],
            noisy_rows(),
        )
        masks = (f"F above {threshold}, ours / NumPy" for threshold in MASK_THRESHOLDS)
        print_table(
            f"The middle {FRAMES} grey frames of each clip",
            ["Clip", *masks, "NumPy, seconds", "Times faster, as rows", "As columns"],
            frame_rows(Path(folder)),
        )


if __name__ == "__main__":
    main()
