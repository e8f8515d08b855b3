"""Readers, scoring, generators, robust PCA, video and plots, against independent answers."""

import lnrsi
import lnrsi.plot
import matplotlib
import numpy as np
import pytest
from PIL import Image
from scipy import sparse
from scipy.io import mmwrite, savemat
from sklearn import metrics

matplotlib.use("Agg")


def test_a_table_is_read_with_its_names_and_truth(tmp_path):
    (tmp_path / "é.csv").write_text("a,b,c,kind\n1,2.5,9,ox\n3,4.5,9,ewe\n5,6.5,9,ox\n")
    read = lnrsi.read_points(tmp_path / "é.csv", truth="kind", ignore=3)
    assert read.data.tolist() == [[1, 2.5], [3, 4.5], [5, 6.5]]
    assert read.feature_names == ["a", "b"]
    assert [read.target_names[number] for number in read.target] == ["ox", "ewe", "ox"]
    assert lnrsi.read_labels(f"{tmp_path}/é.csv:kind").tolist() == ["ox", "ewe", "ox"]


def test_containers_are_stacked_and_transposed(subspaces, tmp_path):
    X, path = subspaces[0], tmp_path / "both.mat"
    savemat(path, {"rows": X, "columns": X.T})
    assert np.array_equal(lnrsi.read_points(path, var="rows").data, X)
    assert np.array_equal(lnrsi.read_points(path, var="columns", transpose=True).data, X)
    assert np.array_equal(lnrsi.read_points([path, path], var="rows").data, np.vstack([X, X]))
    with pytest.raises(ValueError, match="several matrices"):
        lnrsi.read_points(path)
    with pytest.raises(TypeError, match="variable"):
        lnrsi.read_points(path, variable="rows")
    with pytest.raises(ValueError, match="absent"):
        lnrsi.read_points(tmp_path / "absent\udcff.csv")


def test_a_graph_is_read_as_a_sparse_array(tmp_path):
    graph = sparse.diags_array([1.0, 2.0, 3.0], offsets=1, shape=(4, 4))
    mmwrite(tmp_path / "graph.mtx", graph)
    assert (lnrsi.read_graph(tmp_path / "graph.mtx").data != graph).nnz == 0


def test_scores_match_scikit_learn_for_labels_of_any_type():
    labels, truth = [2**40, 2**40, 0, 0, 0, -1], list("aabbcc")
    expected = (
        1 / 6,
        metrics.normalized_mutual_info_score(truth, labels),
        metrics.adjusted_rand_score(truth, labels),
    )
    assert lnrsi.score(labels, truth) == pytest.approx(expected)
    with pytest.raises(ValueError, match="5"):
        lnrsi.score(labels, truth[1:])


def test_damage_leaves_its_source_alone(subspaces):
    X, truth = subspaces
    damaged, labels = lnrsi.make_damaged(X.reshape(-1, 4, 5), truth, outliers=0.1)
    assert damaged.shape == (150, 4, 5)
    assert np.array_equal((damaged.reshape(X.shape) != X).any(axis=1), labels == -1)
    assert np.sum(labels == -1) == 15
    assert np.isnan(lnrsi.make_damaged(X, missing=1)[0]).all()


def test_robust_pca_recovers_old_and_new_rows():
    columns = 2 - np.arange(20) / 20
    clean = np.outer(1 + np.arange(20) / 20, columns)
    errors = np.zeros((20, 20))
    errors[[2, 11, 16], [5, 17, 3]] = 10, -10, 10
    fitted = lnrsi.RobustPCA().fit(clean + errors)
    assert np.allclose(fitted.low_rank_, clean, atol=1e-4)
    assert np.allclose(fitted.sparse_, errors, atol=1e-4)
    new = 1.5 * columns + 10 * (np.arange(20) == 4)
    assert np.allclose(fitted.inverse_transform(fitted.transform([new])), 1.5 * columns, atol=1e-3)


def test_robust_pca_splits_and_scores_new_noisy_rows():
    random = np.random.default_rng(0)
    clean = random.normal(size=(210, 2)) @ random.normal(size=(2, 30))
    X = clean + 0.05 * random.normal(size=clean.shape)
    X[205, 3] += 5
    fitted = lnrsi.RobustPCA().fit(X[:200])
    assert np.allclose(fitted.low_rank_ + fitted.sparse_ + fitted.noise_, X[:200])
    low_rank, sparse = fitted.split(X[200:])
    assert np.allclose(low_rank, clean[200:], atol=0.1)
    assert np.argwhere(sparse).tolist() == [[5, 3]]
    assert fitted.score_samples(X[200:]).argmin() == 5
    assert not lnrsi.RobustPCA(noise=0).fit(X[:40]).noise_.any()


def test_robust_pca_of_zeros_has_no_components():
    fitted = lnrsi.RobustPCA().fit(np.zeros((4, 3)))
    assert fitted.transform(np.ones((2, 3))).shape == (2, 0)


@pytest.fixture
def crossing():
    """A white square that crosses a still, textured scene, and where it is in each frame."""
    scene = np.random.default_rng(0).integers(0, 120, (48, 96, 3), np.uint8)
    where = np.zeros((20, 48, 96), bool)
    for frame in range(20):
        where[frame, 16:32, 4 * frame : 4 * frame + 16] = True
    return np.where(where[..., None], np.uint8(255), scene), where


def test_a_moving_square_is_foreground_from_arrays_and_from_files(crossing, tmp_path):
    video, where = crossing
    result = lnrsi.subtract_background(video)
    assert np.mean((result.masks == 255) != where) < 0.01
    assert result.backgrounds.shape == video.shape
    for number, frame in enumerate(video):
        Image.fromarray(frame).save(tmp_path / f"{number:02}.png")
    streamed = []
    lnrsi.subtract_background(tmp_path, on_frame=lambda mask, *_: streamed.append(mask))
    assert np.array_equal(streamed, result.masks)


@pytest.mark.parametrize("kind", ["<u2", ">u2"])
def test_sixteen_bit_arrays_keep_their_depth(crossing, kind):
    video, where = crossing
    deep = (video + np.uint16(30_000)).astype(kind)
    result = lnrsi.subtract_background(deep)
    assert np.mean((result.masks == 255) != where) < 0.01
    assert np.abs(result.backgrounds[~where] - deep[~where].astype(int)).max() <= 1


def test_frames_of_unknown_number_give_the_same_arrays(crossing):
    counted = lnrsi.subtract_background(crossing[0])
    uncounted = lnrsi.subtract_background(iter(crossing[0]))
    assert np.array_equal(uncounted.masks, counted.masks)
    assert np.array_equal(uncounted.backgrounds, counted.backgrounds)


def test_bad_frames_and_failing_callbacks_reach_the_caller(crossing):
    video = crossing[0]
    with pytest.raises(ValueError, match="uint8"):
        lnrsi.subtract_background(video / 255)
    with pytest.raises(ValueError, match="one size"):
        lnrsi.subtract_background([video[0], video[1, 1:]])
    with pytest.raises(ZeroDivisionError):
        lnrsi.subtract_background(video, on_frame=lambda *_: 1 / 0)


def test_corners_follow_a_sliding_picture():
    picture = np.kron(np.random.default_rng(0).integers(0, 256, (16, 24)), np.ones((8, 8)))
    video = (picture[:, shift : shift + 160].astype(np.uint8) for shift in range(6))
    steps = np.diff(lnrsi.track_corners(video, corners=50), axis=1)
    assert np.allclose(np.nanmedian(steps, axis=(0, 1)), [-1, 0], atol=0.05)


def test_plots_show_the_fit():
    X, _ = lnrsi.make_subspaces(800, 20, n_clusters=2)
    fitted = lnrsi.LNRSI(2).fit(np.random.default_rng(0).permutation(X))
    picture = lnrsi.plot.affinity(fitted).images[0].get_array()
    assert picture[:200, :200].sum() > 0 == picture[:200, 200:].sum()
    assert np.array_equal(lnrsi.plot.spectrum(fitted).lines[0].get_ydata(), fitted.eigenvalues_)
    places = lnrsi.plot.embedding(fitted).collections[0].get_offsets()
    assert np.allclose(places[:, 0], 1 - 2 * fitted.labels_, atol=1e-3)

    ax = lnrsi.plot.tracks(*lnrsi.make_scene(60, broken=0.3, outliers=0.1))
    assert len(np.unique(ax.collections[0].get_colors(), axis=0)) == 4
    assert ax.yaxis_inverted()
    for number in matplotlib.pyplot.get_fignums():
        matplotlib.pyplot.figure(number).canvas.draw()
    matplotlib.pyplot.close("all")
