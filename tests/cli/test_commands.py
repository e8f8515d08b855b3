"""Each command's options and outputs, read back with other tools."""

import csv
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from common import error
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def truth(lnrsi, planes):
    """Saves planes.npy and truth.txt, and returns the true labels."""
    np.save("planes.npy", planes[0])
    np.savetxt("truth.txt", planes[1], "%d")
    return planes[1]


def test_labels_go_to_standard_output_and_the_summary_to_standard_error(lnrsi, truth):
    done = lnrsi("cluster", "planes.npy", "-k", 3)
    assert done.stdout == Path("truth.txt").read_text()
    assert "60 points x 6 features: 3 groups of 20, 20, 20" in done.stderr
    done = lnrsi("cluster", "planes.npy", "-o", "labels.txt", "--quiet")
    assert (done.stdout, done.stderr) == ("", "")
    assert_array_equal(np.loadtxt("labels.txt"), truth)


def test_the_json_summary(lnrsi, truth):
    summary = lnrsi.summary("cluster", "planes.npy", "--truth", "truth.txt")
    assert (summary["points"], summary["features"], summary["k"]) == (60, 6, 3)
    assert summary["k_candidates"][0]["k"] == 3
    assert summary["scores"] == pytest.approx({"error": 0, "nmi": 1, "ari": 1})
    assert summary["settings"]["method"] == "lnrsi"
    assert "read" in summary["stages"]


def test_the_truth_is_never_a_feature_and_stacks_by_name(lnrsi, planes):
    words = np.array(["ash", "elm", "oak"])[planes[1]]
    rows = [",".join([*map(str, row), word]) for row, word in zip(planes[0], words, strict=True)]
    Path("a.csv").write_text("\n".join(rows[:30]))
    Path("b.csv").write_text("\n".join(rows[:29:-1]))
    summary = lnrsi.summary("cluster", "a.csv", "b.csv", "--truth", 7)
    assert (summary["features"], summary["scores"]["error"]) == (6, 0)
    assert "'kind' is neither" in lnrsi.refusal("cluster", "a.csv", "--truth", "kind")


def test_a_truth_that_names_the_points_may_be_in_any_order(lnrsi, planes):
    rows = [f"p{i}," + ",".join(map(str, row)) for i, row in enumerate(planes[0])]
    Path("a.csv").write_text("\n".join(rows))
    Path("truth.csv").write_text("\n".join(sorted(f"p{i},{i // 20}" for i in range(60))))
    summary = lnrsi.summary("cluster", "a.csv", "--truth", "truth.csv", "--table", "table.csv")
    assert summary["scores"]["error"] == 0
    assert lnrsi.summary("score", "table.csv", "truth.csv")["scores"]["error"] == 0


def test_transposed_data_is_pointed_out_and_never_guessed(lnrsi, planes):
    scipy.io.savemat("a.mat", {"X": planes[0].T, "y": planes[1]})
    message = lnrsi.refusal("cluster", "a.mat", "-k", 3, "--truth", "y")
    assert "6 points x 60 features" in message and "--transpose" in message
    assert_array_equal(lnrsi.labels("cluster", "a.mat", "-k", 3, "--transpose"), planes[1])


def test_graphs_bases_and_cleaned_data(lnrsi, truth, planes):
    outputs = [
        "--affinity",
        "w.mtx",
        "--representation",
        "z.mtx",
        "--bases",
        "b.npz",
        "--cleaned",
        "d.npy",
    ]
    lnrsi("cluster", "planes.npy", "-k", 3, "--space", "angular", *outputs)
    for name in ("w.mtx", "z.mtx"):
        graph = abs(scipy.io.mmread(name).toarray())
        assert graph[truth[:, None] != truth].sum() < 0.01 * graph.sum()
    for group in range(3):
        basis = np.load("b.npz")[f"group_{group}"]
        assert_allclose(basis.T @ basis, np.diag(np.arange(6) // 2 == group), atol=1e-5)
    assert_allclose(np.load("d.npy"), planes[0], atol=1e-3)
    assert_array_equal(lnrsi.labels("cluster", "w.mtx", "--precomputed", "-k", 3), truth)


def test_a_precomputed_graph_in_any_form(lnrsi):
    bridge = np.kron(np.eye(2), 1 - np.eye(3))
    bridge[2, 3] = bridge[3, 2] = 0.1
    np.savetxt("w.txt", bridge)
    np.save("tiny.npy", bridge * 1e-60)
    scipy.io.savemat("w.mat", {"W": scipy.sparse.csc_array(bridge)})
    for name in ("w.txt", "tiny.npy", "w.mat"):
        assert lnrsi.labels("cluster", name, "--precomputed", "-k", 2).tolist() == [
            0,
            0,
            0,
            1,
            1,
            1,
        ]
    np.save("w.npy", bridge[:5])
    assert "5 x 6" in lnrsi.refusal("cluster", "w.npy", "--precomputed")
    assert "rank does not" in lnrsi.refusal("cluster", "w.txt", "--precomputed", "--rank", 2)


def test_a_name_never_becomes_a_formula(lnrsi, planes):
    names = ["=1+1", "+A1", "-2", "@SUM(A1)", 'a,"b"', "x;=1", *map("p{}".format, range(54))]
    with open("a.csv", "w", newline="") as file:
        rows = ([name, *row] for name, row in zip(names, planes[0], strict=True))
        csv.writer(file).writerows([["id", *"abcdef"], *rows])
    lnrsi("cluster", "a.csv", "-k", 3, "--table", "table.csv")
    table = list(csv.DictReader(Path("table.csv").read_text().splitlines()))
    safe = ["'=1+1", "'+A1", "'-2", "'@SUM(A1)", 'a,"b"', "x;'=1"]
    assert [row["name"] for row in table] == safe + names[6:]
    assert_array_equal([int(row["label"]) for row in table], planes[1])
    assert np.isfinite([float(row["outlier_score"]) for row in table]).all()


def test_a_saved_model_opens_in_numpy_and_labels_new_points(lnrsi, truth):
    lnrsi("cluster", "planes.npy", "-k", 3, "--save-model", "model.npz")
    arrays = dict(np.load("model.npz", allow_pickle=False))
    assert arrays["lnrsi_model_version"] == 2
    angles = np.pi * (np.arange(20) + 0.5) / 20
    np.save("new.npy", np.kron(np.eye(3), np.column_stack([np.cos(angles), np.sin(angles)])))
    np.savez_compressed("again.npz", **{name: a.copy("F") for name, a in arrays.items()})
    for model in ("model.npz", "again.npz"):
        assert_array_equal(lnrsi.labels("predict", model, "new.npy"), truth)

    whole = Path("model.npz").read_bytes()
    Path("cut.npz").write_bytes(whole[: len(whole) // 2])
    np.savez("foreign.npz", X=np.eye(3))
    np.savez("newer.npz", **{**arrays, "lnrsi_model_version": 3})
    np.savez("uneven.npz", **{**arrays, "labels": arrays["labels"][1:]})
    causes = {
        "cut.npz": "cut short",
        "foreign.npz": "not an lnrsi model",
        "planes.npy": "not an lnrsi model",
        "newer.npz": "version 3, which is newer",
        "uneven.npz": "label",
    }
    for name, cause in causes.items():
        message = lnrsi.refusal("predict", name, "new.npy")
        assert message.startswith(f"lnrsi: {name}: ") and cause in message


def test_a_motion_batch_equals_single_runs(lnrsi):
    for k in (2, 3):
        lnrsi("synth", "motion", "-n", 90, "--frames", 12, "-k", k, "-o", f"scene{k}.npz")
    batch = ("motion", "scene2.npz", "scene3.npz", "-k", 2, "-k", 3)
    runs = lnrsi.summary(*batch, "--truth", "labels", "-o", "new/labels")["runs"]
    for k, run in zip((2, 3), runs, strict=True):
        labels = lnrsi.labels("motion", f"scene{k}.npz", "-k", k)
        assert_array_equal(np.loadtxt(f"new/labels/scene{k}.txt"), labels)
        true = np.load(f"scene{k}.npz")["labels"]
        assert 100 * run["scores"]["error"] == pytest.approx(error(labels, true))
    assert "-o DIR" in lnrsi.refusal(*batch)
    assert "3 times for 2" in lnrsi.refusal(*batch, "-k", 2, "-o", "out")
    assert "scene3.npz: k is 91" in lnrsi.refusal(*batch[:-1], 91, "-o", "out")
    assert "two outputs" in lnrsi.refusal("motion", "scene2.npz", "./scene2.npz", "-o", "out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("shape", "options"), [((20, 24), []), ((20, 24), ["--transpose"]), ((20, 4, 6), [])]
)
def test_rpca_is_oriented_as_its_input(lnrsi, shape, options):
    low_rank = np.outer(1 + np.arange(20) / 20, 2 - np.arange(24) / 20)
    sparse = np.zeros((20, 24))
    sparse[2, 5], sparse[11, 17] = 10, -10
    np.save("m.npy", (low_rank + sparse).reshape(shape))
    lnrsi("rpca", "m.npy", "-o", "parts", *options)
    assert_allclose(np.load("parts/low_rank.npy"), low_rank.reshape(shape), atol=1e-4)
    assert_allclose(np.load("parts/sparse.npy"), sparse.reshape(shape), atol=1e-4)


def test_synth_writes_the_same_data_in_each_format(lnrsi):
    options = ("synth", "-n", 40, "-k", 2, "-d", 9, "--dimension", 3, "--seed", 5)
    lnrsi(*options, "-o", "a.npy", "--truth", "truth.txt")
    points, labels = np.load("a.npy"), np.loadtxt("truth.txt")
    assert [np.linalg.matrix_rank(points[labels == group]) for group in (0, 1)] == [3, 3]
    assert_array_equal(lnrsi.read("-", input=lnrsi(*options).stdout), points)
    lnrsi("synth", "--from", "a.npy", "--missing", 0.25, "-o", "b.npy")
    assert 0.15 < np.isnan(np.load("b.npy")).mean() < 0.35


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no command"),
        ("clutser a", "'clutser' is not a command"),
        ("cluster", "INPUT"),
        ("cluster absent.npy", "absent.npy: cannot be read: No such file"),
        ("cluster planes.npy --wrong", "--wrong"),
        ("cluster planes.npy -k 61", "from 1 to 60"),
        ("cluster planes.npy -k 0", "from 1 to 60"),
        ("cluster planes.npy -k 2.5", "-k: '2.5'"),
        ("cluster planes.npy -k 2 -k 3", "-k"),
        ("cluster planes.npy --seed -1", "--seed"),
        ("cluster planes.npy --threads -1", "threads is -1"),
        ("cluster planes.npy --memory lots", "--memory: 'lots'"),
        ("cluster planes.npy --fit nan", "--fit: 'nan'"),
        ("cluster planes.npy --method best", "lnrsi"),
        ("cluster planes.npy --solver quick", "ladmap"),
        ("cluster planes.npy --method knn --l1-ratio 0.5", "does not apply"),
        ("cluster planes.npy --affine --no-affine", "opposite"),
        ("cluster planes.npy --columns 1", "text only"),
        ("cluster planes.npy --cleaned a.mat", ".npy"),
        ("motion planes.npy --corners 5", "does not apply"),
        ("rpca planes.npy", "--output"),
        ("synth --frames 3", "does not apply"),
    ],
)
def test_bad_usage_gets_one_line(lnrsi, truth, line, cause):
    assert cause in lnrsi.refusal(*line.split())


def test_help_and_version(lnrsi):
    assert "OpenBLAS" in lnrsi("--version").stdout
    assert "--save-model" in lnrsi("cluster", "--help").stdout
    assert "background" in lnrsi("--help").stdout
