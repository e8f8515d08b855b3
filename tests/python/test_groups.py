"""Generated points whose groups are known by construction, and that once went wrong."""

import lnrsi.dask
import numpy as np
import pytest
import shapes
from common import error
from lnrsi import LNRSI, make_subspaces
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs
from sklearn.preprocessing import scale

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
seeds = pytest.mark.parametrize("seed", range(3))


def error_of(points, truth, **options):
    return error(LNRSI(len(set(truth)), **options).fit_predict(points), truth)


def count_of(points):
    return LNRSI().fit(points).n_clusters_


def blobs(random, sizes):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return random.normal(size=(len(truth), 4)) + 10 * np.eye(4)[truth], truth


@seeds
def test_map_coordinates_are_grouped_as_if_unmoved(seed):
    truth = np.repeat(np.arange(3), 100)
    points = np.random.default_rng(seed).normal(300 * np.eye(3, 2)[truth], 20)
    assert error_of(points + np.array([500_000, 5_400_000]), truth) == 0


def test_a_group_of_five_is_found_beside_large_ones():
    errors = [error_of(*blobs(np.random.default_rng(seed), (300, 300, 5))) for seed in range(20)]
    assert errors == [0] * 20


@seeds
def test_components_are_merged_by_nearness(seed):
    random = np.random.default_rng(seed)
    blob = np.repeat(np.arange(4), random.integers(50, 200, 4))
    points = random.normal(size=(len(blob), 2))
    points[:, 0] += np.array([0, 15, 1000, 1015])[blob]
    assert error_of(points, blob // 2) == 0


def test_weak_groups_under_uneven_noise_are_found_as_by_k_means():
    random = np.random.default_rng(0)
    truth = random.integers(0, 10, 60_000)
    points = random.standard_normal((60_000, 384), np.float32)
    points += 0.2 * random.normal(size=(10, 384))[truth]
    points *= np.arange(1, 385) ** -0.25
    peer = error(KMeans(10, random_state=0).fit_predict(scale(points)), truth)
    assert error_of(points, truth) <= peer + 0.25


@pytest.mark.parametrize(("copied", "copies"), [(1797, 11), (30, 14)])
def test_near_copies_change_little(copied, copies):
    points, truth = load_digits(return_X_y=True)
    random = np.random.default_rng(0)
    rows = np.r_[np.arange(1797), np.repeat(random.permutation(1797)[:copied], copies)]
    jittered = random.normal(points[rows], 0.001)
    labels = LNRSI(10).fit_predict(jittered)[:1797]
    assert error(labels, truth) <= error_of(points, truth) + 2


def yes_or_no(n, seed):
    """Three patterns of seven answers, each of which is changed one time in ten."""
    random = np.random.default_rng(seed)
    patterns = np.array([[0, 0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0, 0], [1, 1, 0, 0, 1, 1, 1]])
    truth = random.integers(0, 3, n)
    answers = patterns[truth] ^ (random.random((n, 7)) < 0.1)
    nearest = (answers[:, None] != patterns).sum(axis=2).argmin(axis=1)
    return answers.astype(float), truth, error(nearest, truth)


@pytest.mark.parametrize("n", [500, 3000, 120_000])
def test_a_few_yes_or_no_answers_are_grouped_by_how_often_they_occur(n):
    answers, truth, least = yes_or_no(n, 0)
    fit = LNRSI().fit(answers)
    assert fit.n_clusters_ == 3 and not fit.summary_["warnings"]
    assert error(fit.labels_, truth) <= least + 1
    assert error_of(answers, truth) <= least + 1
    assert (LNRSI(like=fit.summary_).fit_predict(answers) == fit.labels_).all()
    assert (lnrsi.dask.fit(LNRSI(), answers).labels_ == fit.labels_).all()


@pytest.mark.parametrize("share", [0.5, 0.2])
def test_unrelated_answers_are_one_group(share):
    answers = np.random.default_rng(0).random((2000, 7)) < share
    assert count_of(answers.astype(float)) == 1
    assert LNRSI(3).fit(answers.astype(float)).summary_["warnings"]


def test_a_thousand_groups():
    assert error_of(*make_blobs(20_000, 32, centers=1000, random_state=0)) == 0


def test_outliers_do_not_gather_in_one_subspace():
    for seed in range(6):
        points, _ = make_subspaces(250, 100, noise=0.05, random_state=seed)
        random = np.random.default_rng(seed)
        points[::5] += 0.4 * random.normal(size=(50, 100)) * np.linalg.norm(points, axis=1).mean()
        assert np.bincount(LNRSI(5).fit_predict(points)[::5]).max() < 25


def test_shapes():
    errors = {}
    for name, points, truth in shapes.shapes(0):
        errors[name] = error(
            LNRSI(truth.max() + 1).fit_predict(points)[truth >= 0], truth[truth >= 0]
        )
    assert np.mean(list(errors.values())) < 7
    assert max(errors[name] for name in ("rings", "linked rings", "spirals", "zigzags")) < 1


def plain_cloud(kind, n, d):
    random = np.random.default_rng(d)
    if kind == "subspace":
        flat = random.normal(size=(n, min(d, 5)))
        return random.normal(flat @ random.normal(size=(flat.shape[1], 30)), 0.01)
    return getattr(random, kind)(size=(n, d))


@pytest.mark.parametrize("kind", ["normal", "uniform", "subspace"])
@pytest.mark.parametrize(("n", "d"), [(200, 2), (1000, 2), (1000, 3), (6000, 5), (500, 200)])
def test_a_plain_cloud_is_one_group_and_more_get_a_warning(kind, n, d):
    points = plain_cloud(kind, n, d)
    assert count_of(points) == 1
    assert "groups" in LNRSI(3).fit(points).summary_["warning_kinds"]


@pytest.mark.parametrize("d", [3, 10, 100])
def test_sixty_blobs_are_counted(d):
    points, _ = make_blobs(1800, d, centers=60, center_box=(-200, 200), random_state=1)
    assert count_of(points) == 60


def test_groups_that_overlap_are_counted_among_many_points():
    random = np.random.default_rng(0)
    centres = random.normal(0, 3, (8, 50))
    assert count_of(random.normal(centres[random.integers(0, 8, 30_000)], 5.1)) == 8


@pytest.mark.parametrize("noise", [0, 0.005, 0.05])
def test_lines_in_a_plane_are_counted(noise):
    random = np.random.default_rng(0)
    angles = random.choice([0.2, 1.2, 2.3], 600)
    points = random.normal(size=(600, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    assert count_of(random.normal(points, noise)) == 3


@pytest.mark.parametrize("k", range(2, 21, 3))
def test_subspaces_are_counted(k):
    points, _ = make_subspaces(80 * k, 40, n_clusters=k, dimension=2 + k % 5, noise=0.05)
    assert count_of(points) == k


def test_small_tables_are_counted():
    assert count_of(load_iris().data) in (2, 3)
    assert count_of(load_wine().data) == 3


@pytest.mark.parametrize("n", [1500, 6000])
@pytest.mark.parametrize("k", [None, 7])
def test_neither_row_order_nor_threads_change_the_groups(n, k):
    points, _ = make_blobs(n, 12, centers=7, cluster_std=6, random_state=0)
    order = np.random.default_rng(0).permutation(n)
    shuffled = LNRSI(k, n_jobs=1).fit_predict(points[order])
    assert error(shuffled, LNRSI(k, n_jobs=3).fit_predict(points)[order]) == 0
