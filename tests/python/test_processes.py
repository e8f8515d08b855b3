"""Threads, child processes, signals and the order of imports."""

import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import lnrsi
import numpy as np
import pytest

# Far more work than any test waits for.
ENDLESS = """
import lnrsi
X, _ = lnrsi.make_subspaces(1500, 40, noise=0.3)
endless = lnrsi.LNRSI(5, solver="ladmap", tolerance=1e-300, max_iterations=10**9)
"""


def test_the_thread_count_changes_nothing():
    X, _ = lnrsi.make_subspaces(1200, 20, noise=0.2)
    first, *others = (lnrsi.LNRSI(5, n_jobs=jobs).fit(X) for jobs in (1, None, -2, 7))
    for other in others:
        assert np.array_equal(other.labels_, first.labels_)
        assert np.array_equal(other.embedding_, first.embedding_)


def test_fits_run_side_by_side_in_threads(subspaces):
    X, truth = subspaces
    with ThreadPoolExecutor(4) as pool:
        for labels in pool.map(lambda _: lnrsi.LNRSI(3).fit_predict(X), range(8)):
            assert np.array_equal(labels, truth)


def test_joblib_workers_fit_and_return_estimators(subspaces):
    X, truth = subspaces
    tasks = (joblib.delayed(estimator.fit)(X) for estimator in (lnrsi.LNRSI(3), lnrsi.LSR(3)))
    for fitted in joblib.Parallel(n_jobs=2, max_nbytes=0)(tasks):
        assert np.array_equal(fitted.predict(X), truth)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_a_child_process_fits_after_its_parent_used_threads(start, python):
    script = f"""
import multiprocessing, lnrsi
if __name__ == "__main__":
    X, _ = lnrsi.make_subspaces(1200, 20)
    estimator = lnrsi.LNRSI(5, n_jobs=2)
    labels = estimator.fit_predict(X)
    with multiprocessing.get_context("{start}").Pool(1) as pool:
        print((pool.apply(estimator.fit_predict, [X]) == labels).all())
"""
    assert python(script) == "True\n"


@pytest.mark.parametrize("imports", ["lnrsi, cv2, numpy", "cv2, numpy, lnrsi"])
def test_it_shares_a_process_with_numpy_and_opencv(imports, python):
    script = f"""
import {imports}
X, truth = lnrsi.make_subspaces(300, 20)
cv2.imwrite("image.png", numpy.arange(20, dtype="u1").reshape(4, 5))
print(lnrsi.read_points("image.png").data.sum(), cv2.imread("image.png", 0).sum())
print(lnrsi.score(lnrsi.LNRSI().fit_predict(X), truth).error, numpy.linalg.matrix_rank(X[:60]))
"""
    assert python(script).split() == ["190.0", "190", "0.0", "4"]


def test_ctrl_c_stops_a_fit_and_leaves_the_package_usable(python):
    # The timer's thread can send the signal only if the fit has released the GIL.
    script = f"""{ENDLESS}
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    endless.fit(X)
except KeyboardInterrupt:
    print("stopped", hasattr(endless, "labels_"), lnrsi.LNRSI(2).fit(X[:600]).n_clusters_)
"""
    assert python(script) == "stopped False 2\n"


def test_verbose_names_the_stages_and_the_default_is_silent(subspaces, capfd):
    lnrsi.LNRSI(3).fit(subspaces[0])
    assert capfd.readouterr() == ("", "")
    fitted = lnrsi.LNRSI(3, verbose=True).fit(subspaces[0])
    printed = capfd.readouterr()
    assert printed.out == ""
    assert {line.split()[1] for line in printed.err.splitlines()} == set(fitted.summary_["stages"])


def test_an_error_while_showing_progress_reaches_the_caller(subspaces, monkeypatch, tmp_path):
    (tmp_path / "log").touch()
    with open(tmp_path / "log") as unwritable, pytest.raises(OSError, match="not writable"):
        monkeypatch.setattr(sys, "stderr", unwritable)
        lnrsi.LNRSI(3, verbose=True).fit(subspaces[0])
