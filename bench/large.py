"""Large inputs of the kinds that users bring, through Python, beside the fastest peer.

Name sections to run only those. EVoC is timed after a first call has compiled it.
"""

import sys
import warnings
from collections.abc import Callable, Iterator

import datasets
import numpy as np
from common import error, measured, print_table, with_range
from lnrsi import LNRSI
from prepared_peers import evoc, spectral
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.decomposition import TruncatedSVD
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.preprocessing import normalize

SEEDS = range(3)
TOPICS = 20
Row = list[object]


def row(
    name: str, truth: np.ndarray, work: Callable[[int], np.ndarray], seeds: range = SEEDS
) -> Row:
    runs = [measured(lambda seed=seed: work(seed)) for seed in seeds]
    errors = [error(labels, truth) for labels, _, _ in runs]
    return [
        name,
        " ".join(str(len(set(labels))) for labels, _, _ in runs),
        with_range(errors),
        *np.mean([[nmi(truth, labels), *cost] for labels, *cost in runs], axis=0),
    ]


def ours(points: object, k: int | None) -> Callable[[int], np.ndarray]:
    return lambda seed: LNRSI(k, random_state=seed).fit_predict(points)


def compiled_evoc(points: np.ndarray, k: int | None) -> Callable[[int], np.ndarray]:
    evoc(points[:3000], k, None)
    return lambda _: evoc(points, k, None)


def digits() -> Iterator[Row]:
    images, truth = datasets.mnist()
    points = images.reshape(len(images), -1).astype(np.float32)
    yield row("Raw MNIST", truth, ours(points, 10))
    yield row("  without k", truth, ours(points, None))
    yield row("  EVoC, without k", truth, compiled_evoc(points, None))


def mixture(n: int) -> datasets.Labelled:
    """Gaussians in 384 dimensions whose spectrum decays, as an embedding's does."""
    random = np.random.default_rng(0)
    centres = 0.6 * random.standard_normal((TOPICS, 384), np.float32)
    truth = random.integers(0, TOPICS, n)
    points = random.standard_normal((n, 384), np.float32)
    for group, centre in enumerate(centres):
        points[truth == group] += centre
    points *= np.arange(1, 385, dtype=np.float32) ** -0.5
    return points, truth


def embeddings() -> Iterator[Row]:
    points, truth = mixture(200_000)
    yield row("Mixture, 200,000 x 384, without k", truth, ours(points, None))
    yield row("  EVoC", truth, compiled_evoc(points, None), range(1))
    points, truth = mixture(1_000_000)
    yield row("Mixture, 1,000,000 x 384, without k", truth, ours(points, None), range(1))


def documents(n: int, words: int = 200_000) -> tuple[sparse.csr_matrix, np.ndarray]:
    """100 words each by Zipf's law, a third of them in their topic's own order of frequency."""
    random = np.random.default_rng(0)
    truth = random.integers(0, TOPICS, n)
    ranks = (10 * (words / 10 + 1) ** random.random((n, 100)) - 10).astype(np.int32)
    ranks[:, :33] = (ranks[:, :33] + (truth[:, None] + 1) * (words // (TOPICS + 1))) % words
    starts = np.arange(n + 1) * 100
    counts = sparse.csr_matrix((np.ones(ranks.size, np.float32), ranks.ravel(), starts), (n, words))
    counts.sum_duplicates()
    return counts, truth


def text() -> Iterator[Row]:
    counts, truth = documents(50_000)

    def peer(seed: int) -> np.ndarray:
        reduced = TruncatedSVD(100, random_state=seed).fit_transform(normalize(counts))
        return spectral(normalize(reduced), TOPICS, seed)

    yield row("Sparse, 50,000 x 200,000", truth, ours(counts, TOPICS))
    yield row("  TruncatedSVD and SpectralClustering", truth, peer, range(1))
    counts, truth = documents(500_000)
    yield row("Sparse, 500,000 x 200,000", truth, ours(counts, TOPICS), range(1))


def many_groups() -> Iterator[Row]:
    for name, spread in (("apart", 1), ("touching", 5)):
        for k in (100, 1000):
            points, truth = make_blobs(20_000, 32, centers=k, cluster_std=spread, random_state=0)
            yield row(f"20,000 points in {k:,} blobs, {name}", truth, ours(points, k))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sections = {part.__name__: part for part in (digits, embeddings, text, many_groups)}
    rows = (one for name in sys.argv[1:] or sections for one in sections[name]())
    header = ["Job", "Groups", "Error %", "NMI", "Seconds", "Added MB"]
    print_table("Large inputs", header, rows)
