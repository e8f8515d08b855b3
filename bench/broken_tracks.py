"""Motion segmentation on incomplete tracks: KT3DMoSeg, and Hopkins 155 cut short at random."""

from collections.abc import Iterator

import batch
import datasets
import numpy as np
from common import print_table


def summary_rows(sets: dict[str, list[batch.Case]]) -> Iterator[list[object]]:
    for name, cases in sets.items():
        found, seconds = batch.segment(cases)
        errors = batch.errors(found, cases)
        yield [name, len(cases), float(errors.mean()), float(np.median(errors)), seconds]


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

    random = np.random.default_rng(0)
    sets = {
        "KT3DMoSeg": files,
        "KT3DMoSeg, a quarter dropped": [batch.thinned(*case, random) for case in driving.values()],
        "Hopkins 155, half cut short": [
            batch.cut_short(t, s, random) for _, t, s in datasets.hopkins()
        ],
    }
    header = ["Tracks", "Sequences", "Mean error %", "Median", "Seconds"]
    print_table("Broken tracks, k given", header, summary_rows(sets))


if __name__ == "__main__":
    main()
