"""Every method on the paper's experiments: synthetic data, Hopkins 155 and handwritten digits.

Name sections to run only those. --full takes more seeds and more images. Plots go to build/bench.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import datasets
import numpy as np
from ablation import VARIANTS, ablated_labels
from common import RESULTS, error, print_table
from datasets import Labelled
from experiment import cluster, count, in_parallel, synth
from matplotlib.figure import Figure
from protocols import PROTOCOLS

FULL = "--full" in sys.argv
SEEDS = range(10 if FULL else 3)
IMAGE_SEEDS = range(3 if FULL else 1)
OTHERS = ["rsi", "sim", "lrr", "ssc", "omp", "lsr", "knn", "lle", "eigenmaps"]
METHODS = {
    "lnrsi": "",
    "lnrsi, dense Frobenius": "--solver admm",
    "lnrsi, nuclear": "--low-rank nuclear",
    **{name: f"--method {name}" for name in OTHERS},
}

NUCLEAR, RIVALS = "lnrsi, nuclear", ("rsi", "lrr", "ssc")
# For each column printed so far, whether the nuclear form was no worse than all of its rivals.
LEADS: list[bool] = []

Source = Callable[[float, int], Labelled]


def noisy(level: float, seed: int) -> Labelled:
    return synth(f"-n 250 --noise {level} --seed {seed}")


def corrupted(share: float, seed: int, size: float = 2) -> Labelled:
    return synth(
        f"-n 250 --noise 0.05 --corrupted-points {share} --corruption {size} --seed {seed}"
    )


def occluded(area: float, seed: int) -> Labelled:
    rows, labels = datasets.yale_b_10()
    options = f"--occluded 0.3 --occlusion {area} --seed {seed}"
    return synth(options, rows.reshape(-1, 42, 48))[0], labels


@cache
def mean_errors(source: Source, level: float, seeds: range, *more: float) -> list[float]:
    """For each method."""
    problems = [source(level, seed, *more) for seed in seeds]

    def mean_error(options: str) -> float:
        return float(np.mean([error(cluster(x, count(y), options).labels, y) for x, y in problems]))

    return in_parallel(mean_error, METHODS.values())


def print_columns(title: str, columns: dict[str, Sequence[float]]) -> None:
    print_table(title, ["Method", *columns], zip(METHODS, *columns.values(), strict=True))
    for column in columns.values():
        errors = dict(zip(METHODS, np.round(column, 2), strict=True))
        LEADS.append(errors[NUCLEAR] <= min(errors[rival] for rival in RIVALS))


def save(figure: Figure, name: str) -> None:
    RESULTS.mkdir(parents=True, exist_ok=True)
    figure.savefig(RESULTS / name, dpi=110)
    print(f"\nPlot: {RESULTS / name}")


def curves() -> None:
    sweeps = [
        ("Noise, as a share of a point's length", noisy, [0.05, 0.5, 0.8, 1.1, 1.4, 1.7], SEEDS),
        ("Share of points corrupted", corrupted, [0, 0.2, 0.4, 0.6, 0.8], SEEDS),
        ("Area occluded in 30% of 10 people's faces", occluded, [0, 0.2, 0.4], IMAGE_SEEDS),
    ]
    figure = Figure((14, 4.2), layout="constrained")
    for axes, (title, source, levels, seeds) in zip(figure.subplots(1, 3), sweeps, strict=True):
        columns = {str(level): mean_errors(source, level, seeds) for level in levels}
        print_columns(f"{title}: error in %", columns)
        for name, *errors in zip(METHODS, *columns.values(), strict=True):
            ours = name.startswith("lnrsi")
            dashes = {"lnrsi, dense Frobenius": "--", "lnrsi, nuclear": ":"}.get(name, "-")
            style = (
                {"color": "black", "zorder": 3}
                if ours
                else {"marker": "x" if name == "rsi" else "."}
            )
            axes.plot(levels, errors, dashes, label=name, **style)
        axes.set(xlabel=title, ylabel="Error, %")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    save(figure, "paper_errors.png")


def robust() -> None:
    columns = {"Yale B 10, occluded": mean_errors(occluded, 0.2, IMAGE_SEEDS)}
    for size in (0.3, 1, 2, 4):
        columns[f"20% corrupted, {size} x length"] = mean_errors(corrupted, 0.2, SEEDS, size)
    print_columns("Robust by default: error in %", columns)


def affinities() -> None:
    points, labels = synth("-n 200 --noise 0.3 --corrupted-points 0.1 --arrangement dependent")
    figure = Figure((12, 9.6), layout="constrained")
    for axes, (name, options) in zip(figure.subplots(3, 4).flat, METHODS.items(), strict=True):
        found = cluster(points, count(labels), options, keep="affinity")
        between = found.matrix[labels[:, None] != labels].sum() / found.matrix.sum()
        top = np.quantile(found.matrix[found.matrix > 0], 0.95)
        axes.imshow(found.matrix, cmap="gray_r", vmax=top, interpolation="nearest")
        figures = f"error {error(found.labels, labels):.1f}%, {between:.0%} between groups"
        axes.set(title=f"{name}\n{figures}", xticks=[], yticks=[])
    save(figure, "paper_affinities.png")


def hopkins() -> None:
    sequences = [(tracks, labels) for _, tracks, labels in datasets.hopkins()]
    two = np.array([count(labels) == 2 for _, labels in sequences])

    def row(name: str, segment: Callable[[np.ndarray, int], np.ndarray]) -> list[object]:
        def error_of(sequence: Labelled) -> float:
            tracks, labels = sequence
            return error(segment(tracks.reshape(len(tracks), -1), count(labels)), labels)

        errors = np.array(in_parallel(error_of, sequences))
        return [name, errors[two].mean(), errors[~two].mean(), errors.mean(), np.median(errors)]

    def motion(tracks: np.ndarray, k: int, options: str) -> np.ndarray:
        return cluster(tracks.reshape(len(tracks), -1, 2), k, options, verb="motion").labels

    def rows() -> Iterator[list[object]]:
        for options in ("", "--low-rank nuclear --no-refine"):
            yield [*row(f"lnrsi motion {options}".strip(), partial(motion, options=options)), ""]
        for name, (protocol, published) in PROTOCOLS.items():
            yield [*row(f"{name} (published settings)", protocol), published]
        for name in OTHERS:
            options = f"--method {name} --affine"
            yield [*row(f"{name} --affine", lambda x, k, o=options: cluster(x, k, o).labels), ""]

    header = ["Method", "2 motions", "3 motions", "Mean", "Median", "Published mean"]
    print_table("Hopkins 155: error in %", header, rows())


def digit_images(size: int) -> Labelled:
    images, labels = datasets.usps("test")
    return images[:size], labels[:size]


def digits() -> None:
    images, labels = digit_images(2007 if FULL else 700)

    def column(features: str) -> list[float]:
        lines = [f"{options} --features {features}" for options in METHODS.values()]
        return in_parallel(lambda line: error(cluster(images, 10, line).labels, labels), lines)

    columns = {"Pixels": column("raw"), "Strokes": column("strokes")}
    print_columns(f"{len(images)} USPS test digits: error in %", columns)


def ablations() -> None:
    problems = {
        "Noise 1.1": [noisy(1.1, seed) for seed in SEEDS],
        "40% corrupted": [corrupted(0.4, seed) for seed in SEEDS],
        "6 in 9": [synth(f"-n 400 -d 9 --dimension 6 --seed {seed}") for seed in SEEDS],
        "Yale B 10, occluded": [occluded(0.2, seed) for seed in IMAGE_SEEDS],
        "USPS pixels": [digit_images(700)],
    }

    def column(cases: list[Labelled]) -> np.ndarray:
        errors = [[error(found, y) for found in ablated_labels(x, count(y))] for x, y in cases]
        return np.mean(errors, axis=0)

    names = VARIANTS[:2] + [f"no {term}" for term in VARIANTS[2:]]
    table = zip(names, *in_parallel(column, problems.values()), strict=True)
    print_table("Dense LNRSI without one term: error in %", ["Variant", *problems], table)


if __name__ == "__main__":
    sections = {f.__name__: f for f in (curves, robust, affinities, hopkins, digits, ablations)}
    for section in [word for word in sys.argv[1:] if word != "--full"] or sections:
        sections[section]()
    if LEADS:
        rivals = ", ".join(RIVALS)
        print(
            f"\nThe nuclear form is no worse than {rivals} in {sum(LEADS)} of {len(LEADS)} columns."
        )
