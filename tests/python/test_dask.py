"""Worker processes on loopback give the local run's labels."""

import os
import signal

import dask.array as da
import lnrsi
import lnrsi.dask
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits

pytestmark = pytest.mark.filterwarnings("ignore:the graph")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture(scope="module")
def hard():
    """More points than are planned on, some missing, copied or zero, and their local fit."""
    X, _ = lnrsi.make_subspaces(4200, 15, n_clusters=4, noise=0.4)
    X[4100:] = X[:100]
    X[1234] = 0
    X[2000, 3] = np.nan
    with pytest.warns(UserWarning, match="isolated"):
        return X, lnrsi.LNRSI(4, space="angular", random_state=5).fit(X)


def assert_same_fit(found, local):
    assert np.array_equal(found.labels_, local.labels_)
    assert (found.representation_ != local.representation_).nnz == 0
    assert np.array_equal(found.outlier_scores_, local.outlier_scores_)
    assert found.summary_["settings"] == local.summary_["settings"]
    assert found.summary_["stages"].keys() == local.summary_["stages"].keys()


@pytest.mark.filterwarnings("ignore:.*isolated")
@pytest.mark.parametrize("block_size", [None, 197, 4199, 10**6])
def test_any_block_size_gives_the_local_fit(block_size, client, hard):
    X, local = hard
    assert_same_fit(lnrsi.dask.fit(clone(local), X, client, block_size=block_size), local)


def test_a_few_points_give_the_local_fit(client, subspaces):
    X = subspaces[0][::3]
    assert_same_fit(lnrsi.dask.fit(lnrsi.LNRSI(), X, client, block_size=1), lnrsi.LNRSI().fit(X))


def test_the_approximate_search_gives_the_local_fit(client):
    X, _ = lnrsi.make_subspaces(20_000, 30, noise=0.2)
    X[5000:5100] = X[:100]
    chunked = da.from_array(X, chunks=((7001, 0, 12_999), (11, 19)))
    found, local = lnrsi.dask.fit(lnrsi.LNRSI(5), chunked, client), lnrsi.LNRSI(5).fit(X)
    assert_same_fit(found, local)
    assert np.array_equal(found.subspaces_[0], local.subspaces_[0])
    assert np.array_equal(found.predict(X[:50]), local.predict(X[:50]))


def test_sparse_points_and_known_labels_give_the_local_fit(client):
    groups = np.arange(6000) % 3
    words = np.random.default_rng(0).integers(0, 2000, (6000, 30)) + 1000 * groups[:, None]
    X = sparse.csr_array((np.ones(words.size), words.ravel(), 30 * np.arange(6001)), (6000, 10**6))
    known = np.where(np.arange(6000) < 9, 2 * groups, -1)
    found = lnrsi.dask.fit(lnrsi.LNRSI(), X, client, known=known)
    assert_same_fit(found, lnrsi.LNRSI().fit(X, known=known))
    assert np.mean(found.predict(X[:300]) == 2 * groups[:300]) > 0.95


def test_workers_compute_stroke_features(client):
    digits = load_digits().images[:1400].astype(np.uint8)
    images = np.concatenate([digits, digits[:, ::-1], digits[:, :, ::-1]])
    estimator = lnrsi.LNRSI(10, features="strokes")
    found = lnrsi.dask.fit(clone(estimator), da.from_array(images, chunks=(1701, 8, 8)), client)
    assert_same_fit(found, estimator.fit(images))


def test_errors_reach_the_caller(client, hard):
    X = hard[0].copy()
    X[1006, 0] = np.inf
    with pytest.raises(ValueError, match="first 1000 rows: row 7, column 1"):
        lnrsi.dask.fit(lnrsi.LNRSI(4), da.from_array(X, chunks=1000), client)
    with pytest.raises(ValueError, match="only the default method and solver"):
        lnrsi.dask.fit(lnrsi.LNRSI(solver="admm"), hard[0], client)
    with pytest.raises(ValueError, match="block_size is 0"):
        lnrsi.dask.fit(lnrsi.LNRSI(), X, client, block_size=0)
    with pytest.raises(TypeError, match="fit_many"):
        lnrsi.dask.fit(lnrsi.SSC(), X, client)


def test_many_problems_come_back_in_order(client):
    scenes = [lnrsi.make_scene(90, n_motions=k, random_state=k)[0] for k in (2, 3, 4)]
    estimators = [lnrsi.MotionSegmentation(k) for k in (2, 3, 4)]
    problems = [scenes[0], da.from_array(scenes[1]), client.submit(np.copy, scenes[2])]
    fitted = lnrsi.dask.fit_many(estimators, problems, client)
    for found, local in zip(fitted, lnrsi.dask.fit_many(estimators, scenes), strict=True):
        assert_same_fit(found, local)
        assert found.get_params() == local.get_params()


def test_without_a_client_no_port_is_opened(python):
    script = """
import dask.array as da, psutil, lnrsi, lnrsi.dask
X = da.from_array(lnrsi.make_subspaces(100, n_clusters=2)[0], chunks=30)
fitted = [lnrsi.dask.fit(lnrsi.LNRSI(), X), *lnrsi.dask.fit_many(lnrsi.LNRSI(), [X])]
print([one.n_clusters_ for one in fitted], psutil.Process().net_connections())
"""
    assert python(script) == "[2, 2] []\n"


@pytest.mark.parametrize("task", ["embed", "share", "rows"])
def test_killing_a_worker_midway_changes_nothing(task, client, tmp_path):
    class DiesOnce(WorkerPlugin):
        """The first worker to start its third such task kills itself, results and all."""

        started = 0

        def transition(self, key, start, finish, **_):
            self.started += finish == "executing" and task in str(key)
            if self.started == 3:
                try:
                    with open(tmp_path / "victim", "x") as file:
                        file.write(str(os.getpid()))
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    X = lnrsi.make_subspaces(16_000, 30, noise=0.2)[0]  # Enough for an index with cells.
    local = lnrsi.LNRSI(5).fit(X)
    client.register_plugin(DiesOnce(), name="dies-once")
    found = lnrsi.dask.fit(clone(local), X, client, block_size=1600)
    client.wait_for_workers(2)
    client.unregister_worker_plugin("dies-once")
    assert not psutil.pid_exists(int((tmp_path / "victim").read_text()))
    assert_same_fit(found, local)
