"""What a saved model loses by holding averages of the training rows, and not the rows."""

import argparse
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

import lnrsi
import numpy as np
from common import error, print_table
from real_sets import RealSet, real_sets

SEEDS = 3
HELD_OUT = 0.3
TIMINGS = 3


def reloaded(fitted: lnrsi.LNRSI) -> lnrsi.LNRSI:
    with tempfile.TemporaryDirectory() as folder:
        fitted.save(Path(folder) / "model.npz")
        return lnrsi.load(Path(folder) / "model.npz")


def predicted(model: lnrsi.LNRSI, points: Any) -> tuple[np.ndarray, float]:
    """The labels, and the least processor time that they took, in milliseconds."""
    model.set_params(n_jobs=1)
    times = []
    for _ in range(TIMINGS):
        start = time.process_time()
        labels = model.predict(points)
        times.append(time.process_time() - start)
    return labels, 1000 * min(times)


def measure(real: RealSet) -> np.ndarray:
    """The errors on held-out points, with the rows and with averages, and then the two times."""
    points, truth = real.load()
    rounds = []
    for seed in range(SEEDS):
        order = np.random.default_rng(seed).permutation(len(truth))
        test, train = np.split(order, [int(HELD_OUT * len(truth))])
        rows = lnrsi.LNRSI(len(np.unique(truth)), keep_points=True).fit(points[train])
        averages = lnrsi.LNRSI(like=rows.summary_).fit(points[train])
        assert np.array_equal(averages.labels_, rows.labels_), f"like differs on {real.name}"
        runs = [predicted(reloaded(fitted), points[test]) for fitted in (rows, averages)]
        rounds.append([error(labels, truth[test]) for labels, _ in runs] + [ms for _, ms in runs])
    return np.mean(rounds, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="include the sets that are set aside")
    everything = parser.parse_args().all
    warnings.simplefilter("ignore")
    sets = [one for one in real_sets() if one.family != "added" and everything >= one.set_aside]
    results = []

    def rows() -> Any:
        for real in sets:
            results.append(measure(real))
            yield [real.name, *results[-1]]
        yield ["Mean", *np.mean(results, axis=0)]

    print_table(
        f"Held-out points, mean of {SEEDS} splits",
        [
            "Set",
            "Error with rows, %",
            "With averages, %",
            "Time with rows, ms",
            "With averages, ms",
        ],
        rows(),
    )


if __name__ == "__main__":
    main()
