"""The estimators keep scikit-learn's contract."""

import inspect
import pickle

import lnrsi
import numpy as np
import pytest
from lnrsi._cluster import PointClustering
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_estimator,
    check_estimator_sparse_array,
    check_estimator_sparse_matrix,
)

EXPORTED = [getattr(lnrsi, name) for name in lnrsi.__all__]
ESTIMATORS = [one for one in EXPORTED if isinstance(one, type) and issubclass(one, BaseEstimator)]
CLUSTERERS = [one for one in ESTIMATORS if issubclass(one, PointClustering)]

EXCEPTIONS = {
    "OMP": {"check_clustering": "any two points of a plane rebuild any other, blobs or not"},
    "GraphClustering": {
        "check_clustering": "the check passes points, not a square affinity",
        "check_positive_only_tag_during_fit": "the refusal names the entry, in its own words",
    },
    "TracksFromAnyRows": {"check_clustering": "blobs are not rigid motions"},
}
# These ask whatever has predict_proba for a classifier's tags, and so are run without it.
SPARSE_CHECKS = check_estimator_sparse_array, check_estimator_sparse_matrix


class TracksFromAnyRows(lnrsi.MotionSegmentation):
    """The checks pass rows of any length, and tracks need two numbers in each of two frames."""

    def fit(self, X, y=None):
        return super().fit(X.toarray() if sparse.issparse(X) else X)

    def _points(self, X, *, reset):
        return np.tile(super()._points(X, reset=reset), 4)


CHECKED = [
    *(cls() for cls in CLUSTERERS),
    lnrsi.GraphClustering(),
    lnrsi.RobustPCA(),
    lnrsi.StrokeFeatures((1, -1)),
    TracksFromAnyRows(),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", CHECKED, ids=repr)
def test_check_estimator_passes(estimator, monkeypatch):
    results = check_estimator(estimator, on_fail=None)
    failed = {one["check_name"]: one["exception"] for one in results if one["status"] == "failed"}
    assert len(results) > 40
    if isinstance(estimator, PointClustering):
        monkeypatch.delattr(PointClustering, "predict_proba")
        for check in SPARSE_CHECKS:
            check(type(estimator).__name__, estimator)
            failed.pop(check.__name__, None)
    assert failed.keys() <= EXCEPTIONS.get(type(estimator).__name__, {}).keys(), failed


def test_every_method_of_the_core_has_an_estimator():
    assert sorted(cls._method for cls in CLUSTERERS) == sorted(lnrsi._core.method_names())


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_every_parameter_is_documented(cls):
    for name in inspect.signature(cls).parameters:
        assert f"\n{name} : " in cls.__doc__


@pytest.mark.parametrize("cls", CLUSTERERS)
def test_a_pickle_keeps_the_fit_and_a_clone_repeats_it(cls, subspaces):
    X, _ = subspaces
    fitted = cls(3).fit(X)
    revived = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(revived.predict(X), fitted.predict(X))
    assert (revived.affinity_matrix_ != fitted.affinity_matrix_).nnz == 0
    assert np.array_equal(revived.subspaces_[0], fitted.subspaces_[0])
    assert np.array_equal(clone(fitted).fit_predict(X), fitted.labels_)


def test_a_pipeline_groups_handwritten_digits():
    X, digits = load_digits(return_X_y=True)
    pipeline = make_pipeline(lnrsi.StrokeFeatures((8, 8)), lnrsi.LNRSI(10))
    labels = pipeline.fit_predict(X)
    assert lnrsi.score(labels, digits).error < 0.2
    assert np.mean(pipeline.predict(X) == labels) > 0.95


@pytest.mark.filterwarnings("ignore:the graph")
def test_a_grid_of_numpy_scalars_is_searched(subspaces):
    X, truth = subspaces
    grid = {"n_clusters": np.arange(2, 5), "affine": np.array([False])}
    folds = [(np.arange(0, 150, 2), np.arange(1, 150, 2))]
    search = GridSearchCV(lnrsi.LNRSI(), grid, scoring="adjusted_rand_score", cv=folds)
    assert search.fit(X, truth).best_params_["n_clusters"] == 3


def test_an_unfitted_estimator_says_so(tmp_path):
    with pytest.raises(NotFittedError):
        lnrsi.LNRSI().save(tmp_path / "model")
    assert not hasattr(lnrsi.LNRSI(), "subspaces_")


@pytest.mark.parametrize(
    "estimator",
    [
        lnrsi.LNRSI(3, solver="admm", max_iterations=2, tolerance=1e-12),
        lnrsi.RobustPCA(max_iterations=2, tolerance=1e-12),
    ],
)
def test_an_iteration_limit_warns_at_the_callers_line(estimator, subspaces):
    with pytest.warns(ConvergenceWarning, match="in 2 iterations") as caught:
        estimator.fit(subspaces[0])
    assert caught[0].filename == __file__
    assert estimator.summary_["convergence"]["status"] == "iteration_limit"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 151}, "from 1 to 150"),
        ({"n_clusters": 2.5}, "n_clusters is 2.5, but must be an integer"),
        ({"n_clusters": 2**40}, "must be an integer up to"),
        ({"solver": "newton"}, "auto, admm, ladmap"),
        ({"features": "hog"}, "raw, strokes"),
        ({"locality": "high"}, "locality is 'high', but must be a number"),
        ({"outliers": "no"}, "True or False"),
        ({"image_shape": 4}, "height, width"),
        ({"n_jobs": 0}, "n_jobs is 0"),
        ({"random_state": -1}, "random_state is -1"),
        ({"memory_limit": 100}, "of memory"),
    ],
)
def test_a_bad_parameter_is_a_value_error(options, message, subspaces):
    with pytest.raises(ValueError, match=message):
        lnrsi.LNRSI(**options).fit(subspaces[0])


def test_ssc_offers_no_neighbours_but_accepts_none_for_them():
    assert "neighbours" not in lnrsi.SSC(3, neighbours=None).get_params()
    with pytest.raises(ValueError, match="does not apply"):
        lnrsi.SSC(3, neighbours=5)
