"""Tracks that are incomplete, mismatched or long: KT3DMoSeg, Adelaide and generated ones."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import batch
import datasets
import numpy as np
from common import error, print_table, run_lnrsi

SEEDS = range(5)
SET_ASIDE = ("book", "carchipscube", "game")
Cases = Callable[[np.random.Generator], list[batch.Case]]


def summary_row(name: str, make: Cases, *options: object) -> list[object]:
    errors, times = [], []
    for seed in SEEDS:
        cases = make(np.random.default_rng(seed))
        found, seconds = batch.segment(cases, "--seed", seed, *options)
        errors.append(batch.errors(found, cases).mean())
        times.append(seconds)
    return [name, *batch.mean_and_range(errors), float(np.mean(times))]


def length_rows() -> Iterator[list[object]]:
    for frames in (100, 3000):
        rows, truth = batch.passing_tracks(frames, k=3)
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder) / "tracks.csv"
            np.savetxt(table, rows, "%g", ",", header="track,frame,x,y")
            labels, _, cost = run_lnrsi("motion", table, "-k", 3)
        yield [frames, len(rows), error(labels, truth), cost.seconds, cost.peak_mb]


def main() -> None:
    driving = batch.kt3dmoseg()
    files: list[batch.Case] = [(path, truth) for path, (_, truth) in driving.items()]
    errors = batch.errors(batch.segment(files)[0], files)
    estimated, _ = batch.segment(files, estimate=True)
    print_table(
        "KT3DMoSeg",
        ["Sequence", "Tracks", "Motions", "Error %, k given", "k estimated"],
        (
            [
                path.stem.removesuffix("_Tracks"),
                len(truth),
                truth.max() + 1,
                error,
                labels.max() + 1,
            ]
            for (path, (_, truth)), error, labels in zip(
                driving.items(), errors, estimated, strict=True
            )
        ),
    )

    hopkins = [(tracks, truth) for _, tracks, truth in datasets.hopkins()]
    pairs = list(batch.adelaide().items())
    sets: dict[str, Cases] = {
        "KT3DMoSeg": lambda _: files,
        "KT3DMoSeg, a quarter dropped": lambda r: [batch.thinned(*c, r) for c in driving.values()],
        "Hopkins 155, half cut short": lambda r: [batch.cut_short(*c, r) for c in hopkins],
    }
    rows = [summary_row(name, make) for name, make in sets.items()]
    aside = [pair for pair in pairs if pair[0].stem in SET_ASIDE]
    rows.append(summary_row("Adelaide, mismatches as a group", lambda _: pairs, "--outliers"))
    rows.append(summary_row("Its pairs that were set aside", lambda _: aside, "--outliers"))
    header = ["Tracks", "Mean error %", "Range", "Seconds"]
    print_table(f"Broken and mismatched tracks, k given, {len(SEEDS)} seeds", header, rows)
    header = ["Frames", "Rows", "Error %", "Seconds", "Peak MB"]
    print_table("A long table: 300 tracks in view, each for 30 frames", header, length_rows())


if __name__ == "__main__":
    main()
