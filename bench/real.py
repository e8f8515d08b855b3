"""The default on real labelled sets, beside peers. Each figure is a mean over three row orders,
each with a seed of its own.

Name sections to run only those. --all adds the sets that are set aside: tune nothing on them.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from common import error, is_right, measured, print_table, show, timed
from lnrsi import LNRSI
from prepared_peers import PEERS, Matrix, leiden, prepared, spectral
from real_sets import RealSet, real_sets
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

SEEDS = range(3)
KNOWN_OF_EACH = 5
PLAIN_GRAPHS = ("ranked", "broad")
Row = list[object]


@dataclass
class Problem:
    source: RealSet
    points: Matrix
    truth: np.ndarray
    seed: int

    @property
    def k(self) -> int:
        return len(set(self.truth))

    def fit(self, **options: object) -> LNRSI:
        return LNRSI(**{"n_clusters": self.k, "random_state": self.seed} | options).fit(self.points)

    def error(self, **options: object) -> float:
        return error(self.fit(**options).labels_, self.truth)

    def prepared(self) -> np.ndarray:
        return prepared(self.points, self.source.family == "images", self.source.faces)


def problems(source: RealSet) -> list[Problem]:
    points, truth = source.load()
    orders = [np.random.default_rng(seed).permutation(len(truth)) for seed in SEEDS]
    return [Problem(source, points[o], truth[o], seed) for seed, o in enumerate(orders)]


@cache
def chosen_sets() -> list[RealSet]:
    return [one for one in real_sets() if "--all" in sys.argv or not one.set_aside]


def tabulate(
    title: str, header: list[str], row_of: Callable[[list[Problem]], Row], total: bool = False
) -> None:
    """A row for each set, and then the means or totals of each family."""
    families: dict[str, list[Row]] = {}

    def rows() -> Iterator[Row]:
        for source in chosen_sets():
            row = row_of(problems(source))
            family = f"{source.family}, {'set aside' if source.set_aside else 'tuned on'}"
            for name in [family, *["real, all"] * (source.family == "real")]:
                families.setdefault(name, []).append(row)
            yield [source.name + "*" * source.set_aside, *row]
        combine = np.sum if total else np.nanmean
        for name, members in sorted(families.items()):
            columns = zip(*members, strict=True)
            figures = [combine(c) if isinstance(c[0], float) else "" for c in columns]
            yield [f"**{name} ({len(members)})**", *figures]

    print_table(f"{title}; * is set aside", ["Set", *header], rows())


def name_of(candidate: dict[str, object]) -> str:
    return "{space} {graph} {cut}".format(**candidate)


def accuracy() -> None:
    def row(cases: list[Problem]) -> Row:
        fits = [case.fit() for case in cases]
        errors = [error(fit.labels_, case.truth) for fit, case in zip(fits, cases, strict=True)]
        case, summary = cases[0], fits[0].summary_
        whole = [c for c in summary["candidates"] if c["points"] == len(case.truth)]
        alone = {
            name_of(c): case.error(like=summary | {"candidates": [c | {"weight": 1}]})
            for c in whole
        }
        best = min(alone, key=alone.__getitem__)
        moved = np.mean(np.abs(errors - np.roll(errors, 1)))
        figures = [np.mean(errors), min(errors), max(errors), moved]
        return [*figures, name_of(summary["settings"]), alone[best], best]

    header = ["Error %", "Least", "Most", "Move by seed", "Leader", "Best in hindsight", "Which"]
    tabulate("With k", header, row)


def peers() -> None:
    def row(cases: list[Problem]) -> Row:
        ready = [(case, case.prepared()) for case in cases]
        errors = [
            np.mean([error(peer(points, case.k, case.seed), case.truth) for case, points in ready])
            for peer in PEERS.values()
        ]
        return [*errors, min(errors)]

    tabulate("Peers with k: error %", [*PEERS, "Best, picked with the truth"], row)


def graphs() -> None:
    names = ["even", "fitted", *PLAIN_GRAPHS]

    def row(cases: list[Problem]) -> Row:
        spaces = [(case, case.fit().summary_["settings"]["space"]) for case in cases]
        return [
            np.mean([case.error(space=space, graph=name, cut="tree") for case, space in spaces])
            for name in names
        ]

    tabulate("Each graph in the leading space, cut by the tree: error %", names, row)


def without_k() -> None:
    def row(cases: list[Problem]) -> Row:
        fits = [case.fit(n_clusters=None) for case in cases]
        ours = [nmi(case.truth, fit.labels_) for case, fit in zip(cases, fits, strict=True)]
        theirs = [nmi(case.truth, leiden(case.prepared(), None, case.seed)) for case in cases]
        found = " ".join(str(fit.n_clusters_) for fit in fits)
        return [cases[0].k, found, np.mean(ours), min(ours), max(ours), np.mean(theirs)]

    tabulate("Without k", ["True k", "Found", "NMI", "Least", "Most", "Leiden's NMI"], row)


def trust() -> None:
    runs: dict[str, list[tuple[float, bool]]] = {}

    def row(cases: list[Problem]) -> Row:
        figures = []
        for case in cases:
            fit = case.fit()
            right = is_right(fit.labels_, case.truth)
            area = np.nan if right.all() else roc_auc_score(right, fit.confidence_)
            wrong, warns = 100 * (1 - right.mean()), bool(fit.summary_["warnings"])
            figures.append([wrong, fit.summary_["agreement"], warns, area])
            runs.setdefault(case.source.family, []).append((wrong, warns))
        return list(np.nanmean(figures, axis=0))

    tabulate("Trust", ["Error %", "Agreement", "Share that warn", "AUC of confidence"], row)
    for family, found in runs.items():
        bad = [warns for wrong, warns in found if wrong > 40]
        good = [warns for wrong, warns in found if wrong < 10]
        show(
            f"\n{family}: {sum(bad)} of {len(bad)} runs over 40% warn, "
            f"and {sum(good)} of {len(good)} under 10%."
        )


def known() -> None:
    def errors(case: Problem) -> list[float]:
        labels = np.full(len(case.truth), -1)
        for group in set(case.truth):
            labels[np.flatnonzero(case.truth == group)[:KNOWN_OF_EACH]] = group
        given, points = labels >= 0, case.prepared()
        ours = LNRSI(random_state=case.seed).fit(case.points, known=labels).labels_
        theirs = LogisticRegression(C=10).fit(points[given], labels[given]).predict(points)
        return [100 * np.mean((found != case.truth)[~given]) for found in (ours, theirs)]

    title = f"{KNOWN_OF_EACH} known labels of each group: error % on the other points"
    header = ["lnrsi", "Logistic regression"]
    tabulate(title, header, lambda cases: list(np.mean([*map(errors, cases)], axis=0)))


def repeats() -> None:
    def row(cases: list[Problem]) -> Row:
        case = cases[0]
        fit, guess = case.fit(), case.fit(n_clusters=None)
        again = [LNRSI(like=one.summary_).fit_predict(case.points) for one in (fit, guess)]
        changed = np.mean(again[0] != fit.labels_) + np.mean(again[1] != guess.labels_)
        backwards = LNRSI(case.k, n_jobs=1).fit_predict(case.points[::-1])[::-1]
        dense = np.nan
        if sparse.issparse(case.points):
            copy = LNRSI(case.k).fit_predict(case.points.toarray())
            dense = abs(error(copy, case.truth) - error(fit.labels_, case.truth))
        return [100 * changed, error(backwards, fit.labels_), dense]

    header = ["By --like", "By reversed rows on one thread", "Error, by a dense copy"]
    tabulate("Labels that change, in %", header, row)


def speed() -> None:
    def row(cases: list[Problem]) -> Row:
        def cost(case: Problem) -> list[float]:
            _, ours, our_mb = measured(case.fit)
            unaided = timed(lambda: case.fit(n_clusters=None))[1]
            _, theirs, their_mb = measured(lambda: spectral(case.prepared(), case.k, case.seed))
            # On small sets the peer is often faster on one thread.
            with threadpool_limits(1):
                alone = timed(lambda: spectral(case.prepared(), case.k, case.seed, jobs=1))[1]
            return [ours, unaided, min(theirs, alone), our_mb, their_mb]

        return list(np.mean([*map(cost, cases)], axis=0))

    header = ["lnrsi, s", "Without k, s", "Spectral, s", "lnrsi, MB", "Spectral, MB"]
    tabulate("Time and added memory through Python, with preparation", header, row, total=True)


def peer_speed() -> None:
    def row(cases: list[Problem]) -> Row:
        case = cases[0]
        costs = [measured(lambda p=p: p(case.prepared(), case.k, 0))[1:] for p in PEERS.values()]
        return [figure for cost in costs for figure in cost]

    warm_up = np.random.default_rng(0).normal(size=(500, 20))
    for peer in PEERS.values():
        peer(warm_up, 3, 0)
    header = [f"{name}, {unit}" for name in PEERS for unit in ("s", "MB")]
    tabulate("Time and added memory of the peers", header, row, total=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = (accuracy, peers, graphs, without_k, trust, known, repeats, speed, peer_speed)
    sections = {part.__name__: part for part in parts}
    for section in [word for word in sys.argv[1:] if word != "--all"] or sections:
        sections[section]()
