"""Fitting, saving and predicting with DataFrames, sparse text, AnnData and cubes."""

import anndata
import lnrsi
import numpy as np
import pandas as pd
import pytest
from common import error
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

GROUPS = np.repeat(np.arange(3), 200)

pytestmark = pytest.mark.usefixtures("command")


def counts(seed):
    """Each group uses its own third of 3,000 words ten times as often as the rest."""
    rates = np.kron(0.003 + 0.03 * np.eye(3), np.ones((200, 1000)))
    return sparse.csr_matrix(np.random.default_rng(seed).poisson(rates).astype("f4"))


def reloaded(fitted):
    fitted.save("model.npz")
    return lnrsi.load("model.npz")


def test_a_saved_model_matches_a_frames_columns_by_name():
    points = np.random.default_rng(0).normal(size=(600, 4)) + 10 * np.eye(4)[GROUPS]
    frame = pd.DataFrame(points, columns=list("abcd"))
    fitted = lnrsi.LNRSI(3).fit(frame)
    for model in (fitted, reloaded(fitted)):
        assert_array_equal(model.predict(frame[list("dcba")]), GROUPS)
        with pytest.warns(UserWarning, match="extra"):
            assert_array_equal(model.predict(frame.assign(extra=1.5)), GROUPS)
        with pytest.raises(ValueError, match="'b'"):
            model.predict(frame.drop(columns="b"))
    with pytest.warns(UserWarning, match="holds the points"):
        lnrsi.LNRSI(3, keep_points=True).fit(frame).save("model.npz")


def test_a_survey_of_words_is_grouped_as_well_as_by_its_true_model(command):
    gaps = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        strays = (GROUPS[:, None] + rng.integers(1, 3, (600, 8))) % 3
        answers = np.where(rng.random((600, 8)) < 0.75, GROUPS[:, None], strays)
        votes = (answers[:, :, None] == np.arange(3)).sum(axis=1)
        frame = pd.DataFrame(np.array(["yes", "no", "maybe"])[answers], columns=list("abcdefgh"))
        labels = lnrsi.LNRSI(3).fit_predict(frame)
        gaps.append(error(labels, GROUPS) - error(votes.argmax(axis=1), GROUPS))
    assert np.mean(gaps) < 1
    frame.to_csv("a.csv", index=False)
    assert command("cluster", "a.csv", "-k", 3).split() == list(map(str, labels))


@pytest.mark.filterwarnings("error:used as categories")
def test_an_unseen_category_counts_as_missing():
    answers = np.where(np.random.default_rng(0).random((600, 6)) < 0.8, GROUPS[:, None], 0)
    frame = pd.DataFrame(np.array(["yes", "no", "maybe"])[answers], columns=list("abcdef"))
    model = reloaded(lnrsi.LNRSI(3).fit(frame))
    unseen, missing = (frame.assign(a=frame.a.where(GROUPS > 0, word)) for word in ("never", None))
    assert_array_equal(model.predict_proba(unseen), model.predict_proba(missing))


def test_probabilities_follow_the_known_numbers_and_the_predictions():
    points = np.random.default_rng(0).normal(size=(600, 4)) + 4 * np.eye(4)[GROUPS]
    known = np.where(np.arange(600) % 40 == 0, np.array([8, 2, 5])[GROUPS], -1)
    model = reloaded(lnrsi.LNRSI().fit(points, known=known))
    probabilities = model.predict_proba(points + 0.1)
    assert model.classes_.tolist() == [2, 5, 8]
    assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(points + 0.1))
    amid, between = model.predict_proba([[4, 0, 0, 0], [2, 2, 0, 0]]).max(axis=1)
    assert amid > 0.9 > between


def test_sparse_text_is_profiled_by_its_words_and_predicted():
    fitted = lnrsi.LNRSI(3).fit(counts(0), feature_names=[f"w{j}" for j in range(3000)])
    assert error(fitted.labels_, GROUPS) < 2
    for trait in fitted.profile_:
        assert (int(trait.feature[1:]) // 1000 == trait.group) == (trait.effect > 0)
    labels = reloaded(fitted).predict(counts(1).tocoo())
    assert error(labels, GROUPS) < 2
    assert_array_equal(fitted.predict(counts(1)), labels)


def test_anndata_gives_its_names_to_the_outputs_and_its_genes_are_matched(command):
    kinds = np.array(["T", "B", "NK"])[GROUPS]
    obs = {"kind": kinds, "seen": pd.Categorical(np.where(np.arange(600) % 50, None, kinds))}
    cells = anndata.AnnData(
        counts(0),
        obs=pd.DataFrame(obs, index=[f"cell{i}" for i in range(600)]),
        var=pd.DataFrame(index=[f"gene{j}" for j in range(3000)]),
        obsm={"X_umap": np.zeros((600, 2))},
    )
    cells.write_h5ad("a.h5ad")
    outputs = ("--table", "table.csv", "--profile", "profile.csv", "--save-model", "model.npz")
    command("cluster", "a.h5ad", "--known", "seen", "--truth", "kind", *outputs)
    table = pd.read_csv("table.csv")
    assert list(table.name) == list(cells.obs_names)
    assert np.mean(table.label == GROUPS) > 0.98
    fitted = lnrsi.LNRSI().fit(cells, known="seen")
    assert_array_equal(fitted.labels_, table.label)
    assert fitted.summary_["known"] == {"T": 0, "B": 1, "NK": 2}
    assert [trait.feature for trait in fitted.profile_] == list(pd.read_csv("profile.csv").feature)

    backwards = cells[:, ::-1].copy()
    backwards.write_h5ad("b.h5ad")
    labels = fitted.predict(cells)
    assert_array_equal(lnrsi.load("model.npz").predict(backwards), labels)
    assert command("predict", "model.npz", "b.h5ad").split() == list(map(str, labels))


def test_a_cube_is_grouped_as_by_the_command(command):
    rng = np.random.default_rng(0)
    cube = rng.random((3, 12))[GROUPS].reshape(30, 20, 12) + 0.2 * rng.normal(size=(30, 20, 12))
    np.save("cube.npy", cube)
    fitted = lnrsi.LNRSI(3, pixels=True).fit(cube)
    assert command("cluster", "cube.npy", "--pixels", "-k", 3).split() == list(
        map(str, fitted.labels_)
    )
    assert error(reloaded(fitted).predict(cube[::-1]), GROUPS) < 3


def test_like_and_levels_agree_with_the_command(command):
    X, _ = lnrsi.make_subspaces(300, 12, n_clusters=4, noise=0.4)
    np.save("a.npy", X)
    command("cluster", "a.npy", "-k", 4, "--seed", 5, "--json", "run.json", "--tree", "tree.csv")
    fitted = lnrsi.LNRSI(like="run.json").fit(X)
    assert_array_equal(fitted.levels_, pd.read_csv("tree.csv"))
    assert_array_equal(lnrsi.LNRSI(like=fitted.summary_).fit_predict(X), fitted.labels_)
