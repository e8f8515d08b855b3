"""Motion segmentation on Hopkins 155, beside RSIM. The argument `speed` gives only the timing."""

import sys
from collections.abc import Callable, Iterator

import batch
import broken_tracks
import datasets
import numpy as np
import rsim
from common import print_table, timed

CATEGORIES = ("checkerboard", "traffic", "articulated")
SEEDS = range(5)
NUCLEAR = ("--low-rank", "nuclear", "--no-refine")


def category(name: str) -> str:
    if name[0].isdigit() or name.startswith("three-cars"):
        return "checkerboard"
    return (
        "traffic" if name.startswith(("cars", "truck", "kanatani1", "kanatani2")) else "articulated"
    )


def category_rows(
    names: list[str], counts: np.ndarray, methods: list[np.ndarray]
) -> Iterator[list[object]]:
    kinds = np.array([category(name) for name in names])
    for kind in (*CATEGORIES, "all"):
        for k in (2, 3, "all") if kind == "all" else (2, 3):
            chosen = ((kinds == kind) | (kind == "all")) & (counts == k if k != "all" else True)
            figures = [float(f(errors[chosen])) for errors in methods for f in (np.mean, np.median)]
            yield [kind, k, chosen.sum(), *figures]


def row(name: str, cases: list[batch.Case], *options: object, seeds: range = SEEDS) -> list[object]:
    runs = [batch.segment(cases, "--seed", seed, *options) for seed in seeds]
    errors = [batch.errors(found, cases).mean() for found, _ in runs]
    return [name, *batch.mean_and_range(errors), min(seconds for _, seconds in runs)]


def model_rows(cases: list[batch.Case]) -> Iterator[list[object]]:
    yield row("The default", cases)
    yield row("Frobenius form, no refinement", cases, "--no-refine")
    yield row("Nuclear norm, no refinement, ADMM", cases, *NUCLEAR, "--solver", "admm")
    yield row("The same by LADMAP, one seed", cases, *NUCLEAR, "--solver", "ladmap", seeds=range(1))


def changed_row(
    name: str, change: Callable, cases: list[tuple[np.ndarray, np.ndarray]]
) -> list[object]:
    ours, theirs = [], []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        changed = [change(*case, random) for case in cases]
        ours.append(batch.errors(batch.segment(changed, "--seed", seed)[0], changed).mean())
        theirs.append(batch.errors(rsim.segment_all(changed), changed).mean())
    return [name, *batch.mean_and_range(ours), *batch.mean_and_range(theirs)]


def main() -> None:
    sequences = list(datasets.hopkins())
    cases: list[batch.Case] = [(path, truth) for path, _, truth in sequences]
    arrays = [(tracks, truth) for _, tracks, truth in sequences]
    rsim.segment_all(arrays[:20])  # Starts its processes.
    found, seconds = batch.segment(cases)
    peer, peer_seconds = timed(lambda: rsim.segment_all(arrays))
    ours, theirs = batch.errors(found, cases), batch.errors(peer, cases)
    print_table(
        "Hopkins 155 as one batch",
        ["Method", "Mean error %", "Seconds", "Times as fast as RSIM"],
        [
            ["lnrsi, reading included", float(ours.mean()), seconds, peer_seconds / seconds],
            ["RSIM on all cores, reading left out", float(theirs.mean()), peer_seconds, 1.0],
        ],
    )
    if sys.argv[1:] == ["speed"]:
        return
    print_table(
        "Hopkins 155, k given: error in %",
        ["Category", "Motions", "Sequences", "lnrsi mean", "median", "RSIM mean", "median"],
        category_rows(
            [path.name for path, _, _ in sequences],
            np.array([truth.max() + 1 for _, truth in cases]),
            [ours, theirs],
        ),
    )

    header = ["Mean error %", "Range", "Seconds"]
    print_table(f"Models, {len(SEEDS)} seeds", ["Model", *header], model_rows(cases))

    changes = {
        "Shuffled, scaled and shifted": batch.rearranged,
        "A quarter dropped": batch.thinned,
        "1 pixel of noise": batch.noisy,
        "70% of tracks, 75% of frames, 0.3 pixel of noise": batch.impoverished,
    }
    print_table(
        f"Changed tracks: mean error in % over {len(SEEDS)} seeds",
        ["Tracks", "lnrsi", "Range", "RSIM", "Range"],
        (changed_row(name, change, arrays) for name, change in changes.items()),
    )

    found, seconds = batch.segment(cases, estimate=True)
    print_table(
        "Hopkins 155, k estimated",
        ["k right %", "Mean error %", "Seconds"],
        [[batch.right_counts(found, cases), float(batch.errors(found, cases).mean()), seconds]],
    )
    broken_tracks.main()


if __name__ == "__main__":
    main()
