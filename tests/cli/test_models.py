"""Saved models: what they hold, and how they label new points."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from common import error
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

GROUPS = np.repeat(np.arange(3), 100)
SAVE = ("--save-model", "model.npz")


def blobs(seed=0):
    return np.random.default_rng(seed).normal(size=(300, 4)) + 10 * np.eye(4)[GROUPS]


def survey(seed):
    """Each of six answers follows the group nine times in ten. Age does not."""
    rng = np.random.default_rng(seed)
    answers = np.where(rng.random((300, 6)) < 0.9, GROUPS[:, None], rng.integers(0, 3, (300, 6)))
    frame = pd.DataFrame(np.array(["yes", "no", "maybe"])[answers], columns=list("abcdef"))
    return frame.assign(age=rng.integers(20, 70, 300))


def exemplars_as_rows(path="model.npz"):
    """The exemplars of a model of a few plain columns, back in the input's units."""
    model = np.load(path)
    assert "parameters/projection" not in model
    return model["exemplars"] / model["parameters/scale"] + model["parameters/centre"]


def test_a_version_2_model_still_opens(lnrsi):
    """The fixture was fitted on survey(0), with --outliers. It must never be written again."""
    Path("new.csv").write_text(
        "age,f,e,d,c,b,a\n"
        "30,maybe,maybe,maybe,maybe,maybe,maybe\n"
        "40,no,no,no,no,no,no\n"
        "50,yes,yes,yes,yes,yes,yes\n"
        "9000,yes,yes,yes,yes,yes,yes\n"
    )
    labels = lnrsi.labels("predict", Path(__file__).with_name("model_v2.npz"), "new.csv")
    assert labels.tolist() == [2, 1, 0, -1]


def test_columns_are_matched_by_name_or_else_by_position(lnrsi):
    frame = pd.DataFrame(blobs(), columns=list("abcd"))
    frame.to_csv("fit.csv", index=False)
    lnrsi("cluster", "fit.csv", "-k", 3, *SAVE)
    frame.assign(extra=blobs(1)[:, 3])[["d", "c", "extra", "b", "a"]].to_csv("new.csv", index=False)
    done = lnrsi("predict", "model.npz", "new.csv")
    assert_array_equal(np.array(done.stdout.split(), int), GROUPS)
    assert "extra" in done.stderr
    frame.drop(columns="b").to_csv("short.csv", index=False)
    assert "'b'" in lnrsi.refusal("predict", "model.npz", "short.csv")
    np.save("plain.npy", blobs(2))
    assert_array_equal(lnrsi.labels("predict", "model.npz", "plain.npy"), GROUPS)
    lnrsi("cluster", "plain.npy", "-k", 3, *SAVE)
    assert_array_equal(lnrsi.labels("predict", "model.npz", "fit.csv"), GROUPS)


@pytest.mark.parametrize("method", ["lnrsi", "knn"])
def test_a_model_holds_the_rows_only_when_asked(lnrsi, method):
    np.save("a.npy", np.vstack([blobs(), blobs()[:50], blobs()[:50]]))
    space = ("--space", "euclidean") if method == "lnrsi" else ("--affine",)
    fit = ("cluster", "a.npy", "-k", 3, "--method", method, *space, *SAVE)
    assert "holds the points" not in lnrsi(*fit).stderr
    members = np.load("model.npz")["members"]
    assert members.min() >= 3 and members.sum() <= 300
    assert cdist(exemplars_as_rows(), blobs()).min() > 0.01
    for array in np.load("model.npz").values():
        if array.ndim == 2 and array.shape[1] == 4:
            assert cdist(array, blobs()).min() > 0.01

    assert "holds the points" in lnrsi(*fit, "--keep-points").stderr
    assert cdist(blobs(), exemplars_as_rows()).min(axis=1).max() < 1e-4
    assert "--save-model" in lnrsi.refusal("cluster", "a.npy", "--keep-points")


def test_a_group_too_small_to_hide_is_left_out_with_a_warning(lnrsi):
    pair = [[0, 0, 0, 90], [0, 0, 1, 91]]
    np.save("a.npy", np.vstack([blobs(), pair * 5]))
    np.savetxt("known.txt", np.r_[GROUPS, [3] * 10], "%d")
    fit = ("cluster", "a.npy", "--known", "known.txt", "--space", "euclidean", *SAVE)
    assert "leaves out group 3" in " ".join(lnrsi.summary(*fit)["warnings"])
    assert set(np.load("model.npz")["labels"]) == {0, 1, 2}
    assert cdist(exemplars_as_rows(), pair).min() > 50
    lnrsi(*fit, "--keep-points")
    assert lnrsi.labels("predict", "model.npz", "a.npy")[-1] == 3


def test_a_model_keeps_its_categories_and_an_unseen_one_is_missing(lnrsi):
    survey(0).to_csv("fit.csv", index=False)
    lnrsi("cluster", "fit.csv", "-k", 3, *SAVE)
    new = survey(1)
    new.to_csv("new.csv", index=False)
    labels = lnrsi.labels("predict", "model.npz", "new.csv")
    assert error(labels, GROUPS) < 2
    new[-1:].to_csv("one.csv", index=False)
    assert lnrsi.labels("predict", "model.npz", "one.csv") == labels[-1]
    tables = []
    for word in ("never", ""):
        new.assign(a=new.a.where(new.index % 2 == 0, word)).to_csv("new.csv", index=False)
        tables.append(lnrsi("predict", "model.npz", "new.csv", "-o", "l", "--table", "-").stdout)
    assert tables[0] == tables[1]


@pytest.mark.parametrize("options", [[], ["--method", "knn"], ["--keep-points"]])
def test_with_outliers_a_far_point_fits_no_group(lnrsi, options):
    np.save("a.npy", blobs())
    np.save("new.npy", np.vstack([blobs(1), [-900, 0, 0, 0], [900, 0, 0, 0], [0, 0, 0, 30]]))
    lnrsi("cluster", "a.npy", "-k", 3, "--outliers", *options, *SAVE)
    labels = lnrsi.labels("predict", "model.npz", "new.npy", "--table", "table.csv")
    assert labels[300:].tolist() == [-1] * 3
    assert np.mean(labels[:300] == GROUPS) > 0.97
    assert list(csv.DictReader(Path("table.csv").read_text().splitlines()))[-1]["confidence"] == "0"
    lnrsi("cluster", "a.npy", "-k", 3, *options, *SAVE)
    assert lnrsi.labels("predict", "model.npz", "new.npy").min() == 0


def test_embeddings_of_another_kind_of_text_fit_no_group(lnrsi, data):
    banking = np.load(data / "real/banking77_minilm.npz")["X"].astype("f4")
    np.save("fit.npy", banking[::2])
    np.save("same.npy", banking[1::2])
    lnrsi("cluster", "fit.npy", "-k", 77, "--outliers", *SAVE)
    assert np.mean(lnrsi.labels("predict", "model.npz", "same.npy") == -1) < 0.05
    news = lnrsi.labels("predict", "model.npz", data / "real/agnews_minilm.npz")
    assert np.mean(news == -1) > 0.95


def test_sparse_points_are_labelled_as_their_dense_copies_are(lnrsi):
    rates = np.kron(0.003 + 0.03 * np.eye(3), np.ones((200, 1000)))
    old, new = (np.random.default_rng(seed).poisson(rates).astype("f4") for seed in (0, 1))
    scipy.sparse.save_npz("old.npz", scipy.sparse.csr_array(old))
    scipy.sparse.save_npz("new.npz", scipy.sparse.csc_array(new))
    np.save("new.npy", new)
    lnrsi("cluster", "old.npz", "-k", 3, *SAVE)
    labels = lnrsi.labels("predict", "model.npz", "new.npz")
    assert error(labels, np.repeat(np.arange(3), 200)) < 2
    assert_array_equal(lnrsi.labels("predict", "model.npz", "new.npy"), labels)
