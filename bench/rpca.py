"""Robust PCA beside pyrpca: 10,000 x 400, rank 10, with 5% gross errors."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import COMMAND, print_table, run, timed

ROWS, COLUMNS, RANK = 10_000, 400, 10
ERROR_SHARE, ERROR_SIZE = 0.05, 50


def corrupted_low_rank(rows: int, columns: int, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """The data, and its low-rank part."""
    random = np.random.default_rng(0)
    truth = random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns))
    errors = random.uniform(-ERROR_SIZE, ERROR_SIZE, truth.shape)
    return truth + errors * (random.random(truth.shape) < ERROR_SHARE), truth


def rows(folder: Path) -> Iterator[list[object]]:
    from pyrpca import rpca_pcp_ialm

    data, truth = corrupted_low_rank(ROWS, COLUMNS, RANK)

    def relative_error(low_rank: np.ndarray) -> str:
        return f"{np.linalg.norm(low_rank - truth) / np.linalg.norm(truth):.1e}"

    (low_rank, _), peer_seconds = timed(lambda: rpca_pcp_ialm(data, ROWS**-0.5, verbose=False))
    yield ["pyrpca, the call alone", relative_error(low_rank), peer_seconds, 1.0, ""]
    for kind in (np.float64, np.float32):
        stored = data.astype(kind)
        np.save(folder / "data.npy", stored)
        cost = run(COMMAND, "rpca", folder / "data.npy", "-o", folder / "parts", "--quiet")
        yield [
            f"`lnrsi rpca`, {stored.dtype} file to files",
            relative_error(np.load(folder / "parts" / "low_rank.npy")),
            cost.seconds,
            peer_seconds / cost.seconds,
            cost.peak_mb * 2**20 / stored.nbytes,
        ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            f"Robust PCA, {ROWS:,} x {COLUMNS}, rank {RANK}, {ERROR_SHARE:.0%} gross errors",
            ["Program", "Relative error", "Seconds", "Times faster", "Peak memory / input"],
            rows(Path(folder)),
        )


if __name__ == "__main__":
    main()
