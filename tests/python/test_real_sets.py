"""The defaults on the real sets that they were tuned on. Each bound notices a lost candidate."""

import datasets
import numpy as np
import pytest
from common import error, is_right
from lnrsi import LNRSI
from real_sets import shared
from sklearn.metrics import normalized_mutual_info_score, roc_auc_score

pytestmark = [pytest.mark.filterwarnings("ignore::UserWarning"), pytest.mark.usefixtures("data")]


def error_of(points, truth, **options):
    return error(LNRSI(len(set(truth)), **options).fit_predict(points), truth)


@pytest.mark.parametrize(
    ("name", "most_error", "least_area", "least_nmi", "most_with_known"),
    [
        ("banking77_minilm", 36, 0.68, 0.75, 22),
        ("bbc_counts", 4, 0.88, 0.75, 5),
        ("dermatology", 23, 0.6, 0.9, 6),
        ("isolet", 27, 0.66, 0.77, 14),
        ("penguins", 3, 0.9, 0.9, 3),
        ("sc_bladder_counts", 30, 0.78, 0.75, 21),
        ("segment", 28, 0.7, 0.6, 16),
        ("splice_onehot", 10, 0.82, 0.55, 11),
    ],
)
def test_real_set(name, most_error, least_area, least_nmi, most_with_known):
    points, truth = shared(name)
    fit = LNRSI(len(set(truth))).fit(points)
    assert error(fit.labels_, truth) <= most_error
    assert roc_auc_score(is_right(fit.labels_, truth), fit.confidence_) >= least_area
    assert normalized_mutual_info_score(truth, LNRSI().fit_predict(points)) >= least_nmi
    known = np.full(len(truth), -1)
    order = np.random.default_rng(0).permutation(len(truth))
    for group in set(truth):
        known[order[truth[order] == group][:5]] = group
    wrong = LNRSI().fit(points, known=known).labels_ != truth
    assert 100 * wrong[known < 0].mean() <= most_with_known


@pytest.mark.parametrize(("name", "warns"), [("tox171", True), ("bbc_tfidf", False)])
def test_a_poor_result_warns_and_a_good_one_does_not(name, warns):
    points, truth = shared(name)
    assert bool(LNRSI(len(set(truth))).fit(points).summary_["warnings"]) == warns


@pytest.mark.parametrize("seed", range(6))
def test_subsets_of_ten_faces(seed):
    points, truth = datasets.yale_b_10()
    random = np.random.default_rng(seed)
    rows = random.permutation(640)[: random.integers(320, 480)]
    assert error_of(points[rows], truth[rows]) <= 8


def test_an_option_switches_no_candidate_off():
    assert error_of(*datasets.coil20(), neighbours=10) <= 2


def test_faces_are_counted_by_person_and_not_by_light():
    points, truth = datasets.yale_b()
    assert normalized_mutual_info_score(truth, LNRSI().fit_predict(points)) >= 0.9


def test_a_few_hundred_digits():
    images, truth = datasets.usps("test")
    assert error_of(images[:700], truth[:700], features="strokes") <= 3
