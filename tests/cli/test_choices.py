"""The options that steer a clustering, and the outputs that explain it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from common import error
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.datasets import load_digits

CLOUDS = np.repeat(np.arange(6), 40)


@pytest.fixture
def families(lnrsi):
    """Saves a.csv: two families of three clouds, each of which is high in a column of its own."""
    points = np.random.default_rng(0).normal(size=(240, 7))
    points += np.column_stack([12 * np.eye(6)[CLOUDS], 30 * (CLOUDS // 3)])
    frame = pd.DataFrame(points, columns=list("abcdefg"))
    frame.to_csv("a.csv", index=False)
    return frame


@pytest.mark.parametrize(
    "options", ["", "-k 7 --seed 3 --outliers --rank 20", "-k 10 --method lsr", "-k 10 --cut tree"]
)
def test_like_repeats_a_run_with_only_the_candidates_that_made_it(lnrsi, options):
    np.save("a.npy", load_digits().data[:600])
    first = lnrsi.summary("cluster", "a.npy", *options.split(), "-o", "first.txt")
    Path("first.json").write_text(json.dumps(first))
    again = lnrsi.summary("cluster", "a.npy", "--like", "first.json", "-o", "again.txt")
    assert Path("again.txt").read_text() == Path("first.txt").read_text()
    assert again["candidates"] == [one for one in first["candidates"] if one["weight"] > 0]
    assert lnrsi.summary("cluster", "a.npy", "--like", "first.json", "-k", 4)["k"] == 4


def test_like_refuses_what_is_no_summary_of_a_clustering(lnrsi, families):
    summary = lnrsi.summary("cluster", "a.csv")
    like = ("cluster", "a.csv", "--like", "summary.json")
    assert "like settles" in lnrsi.refusal(*like, "--cut", "tree")
    for one in summary["candidates"]:
        one["space"] = "outer"
    for content, cause in (
        (json.dumps(summary), "'outer'"),
        (json.dumps(lnrsi.summary("convert", "a.csv", "--check")), "not the summary"),
        ("{", "not the summary"),
    ):
        Path("summary.json").write_text(content)
        assert cause in lnrsi.refusal(*like)


def test_a_named_space_and_cut_are_the_only_ones_tried(lnrsi, families):
    summary = lnrsi.summary("cluster", "a.csv", "--space", "euclidean", "--cut", "tree")
    assert {(one["space"], one["cut"]) for one in summary["candidates"]} == {("euclidean", "tree")}


def test_known_labels_keep_their_numbers_and_leave_room_for_new_groups(lnrsi, families):
    numbers = np.array([40, 7, 0, 12, 3, 9])[CLOUDS]
    np.savetxt("known.txt", np.where(np.arange(240) % 20 == 0, numbers, -1), "%d")
    assert_array_equal(lnrsi.labels("cluster", "a.csv", "--known", "known.txt"), numbers)
    assert "6 groups" in lnrsi.refusal("cluster", "a.csv", "--known", "known.txt", "-k", 5)

    words = np.full(240, "", object)
    words[[45, 50, 200]] = "oak", "oak", "elm"
    families.assign(kind=words).to_csv("b.csv", index=False)
    fit = ("cluster", "b.csv", "--known", "kind", "-k", 6, "-o", "l.txt", "--save-model", "m.npz")
    assert lnrsi.summary(*fit)["known"] == {"oak": 0, "elm": 1}
    labels = np.loadtxt("l.txt")
    assert (labels[45], labels[200], error(labels, CLOUDS)) == (0, 1, 0)
    assert_array_equal(lnrsi.labels("predict", "m.npz", "a.csv"), labels)


def test_the_tree_holds_nested_levels_and_the_result(lnrsi, families):
    labels = lnrsi.labels("cluster", "a.csv", "-k", 6, "--tree", "tree.csv")
    tree = pd.read_csv("tree.csv")
    assert_array_equal(tree["6"], labels)
    assert_array_equal(tree["2"], CLOUDS // 3)
    assert [int(name) for name in tree] == sorted(tree.nunique())
    for coarse, fine in zip(tree, tree.columns[1:], strict=False):
        assert tree.groupby(fine)[coarse].nunique().max() == 1


def test_the_profile_names_what_sets_each_group_apart(lnrsi, families):
    lnrsi("cluster", "a.csv", "-k", 6, "--profile", "profile.csv")
    first = pd.read_csv("profile.csv").groupby("group").first()
    assert list(first.feature) == list("abcdef")
    own, others = families.a[:40].mean(), families.a[40:].mean()
    expected = [(own - others) / families.a.std(), own, others]
    assert_allclose(first.loc[0, ["effect", "mean", "others"]].astype(float), expected, rtol=0.01)


def test_confidence_is_low_between_groups(lnrsi):
    points = np.random.default_rng(0).normal(size=(600, 2)) + np.repeat([[-2, 0], [2, 0]], 300, 0)
    np.save("a.npy", points)
    lnrsi("cluster", "a.npy", "-k", 2, "--table", "table.csv")
    table = pd.read_csv("table.csv")
    assert list(table) == ["name", "label", "outlier_score", "confidence"]
    assert table.confidence.between(0, 1).all()
    between, within = (
        table.confidence[rows] for rows in (abs(points[:, 0]) < 0.3, points[:, 0] > 2)
    )
    assert between.mean() < within.mean() - 0.1


def test_the_pixels_of_a_cube_are_grouped_mapped_and_predicted(lnrsi):
    rng = np.random.default_rng(0)
    fields = np.repeat([[1, 2, 3]], 24, 0).repeat(10, 1)
    cube = rng.random((4, 12))[fields] + 0.25 * rng.normal(size=(24, 30, 12))
    cube[:2, :5], fields[:2, :5] = np.nan, 0
    np.savez("a.npz", cube=cube, fields=fields)
    given = ("a.npz", "--var", "cube", "--pixels", "--truth", "fields", "--map", "map.png")
    for line in (
        ("cluster", *given, "-k", 3, "--save-model", "m.npz"),
        ("predict", "m.npz", *given),
    ):
        assert lnrsi.summary(*line, "-o", "labels.txt")["scores"]["error"] < 0.03
        labels = np.loadtxt("labels.txt").reshape(24, 30)
        assert_array_equal(labels == -1, fields == 0)
        colours = np.asarray(Image.open("map.png").convert("RGB"), int) @ [65536, 256, 1]
        assert error(colours.ravel(), labels.ravel()) == 0
    np.save("flat.npy", cube[5])
    assert "--pixels" in lnrsi.refusal("cluster", "flat.npy", "--map", "map.png")


def test_cleaned_data_is_what_the_method_grouped(lnrsi):
    lnrsi("synth", "-n", 90, "-d", 20, "-k", 3, "--noise", 0.1, "-o", "a.npy")
    for option in ("--affine", "--no-affine"):
        lnrsi(
            "cluster",
            "a.npy",
            "-k",
            3,
            "--method",
            "rsi",
            "--clean",
            0.3,
            option,
            "--cleaned",
            f"c{option}.npy",
        )
    assert not np.array_equal(np.load("c--affine.npy"), np.load("c--no-affine.npy"))
