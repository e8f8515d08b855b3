"""Arrays of every kind give the plain array's result, and are left as they were."""

import tracemalloc

import lnrsi
import numpy as np
import pandas as pd
import pytest
from scipy import linalg, sparse


def field_of_records(X):
    records = np.zeros(X.shape, [("flag", "i1"), ("value", "f8")])
    records["value"] = X
    return records["value"]


FORMS = {
    "columns first": np.asfortranarray,
    "every other": lambda X: np.kron(X, np.ones((2, 2)))[::2, ::2],
    "backwards": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": lambda X: X.astype(">f8"),
    "unaligned": field_of_records,
    "objects": lambda X: X.astype(object),
    "lists": lambda X: X.tolist(),
    "images": lambda X: X.reshape(-1, 4, 5),
    "data frame": pd.DataFrame,
    "nullable data frame": lambda X: pd.DataFrame(X).astype("Float64"),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_input_changes_nothing(form, subspaces):
    X, truth = subspaces
    fitted = lnrsi.LNRSI(3).fit(FORMS[form](X))
    assert np.array_equal(fitted.labels_, truth)
    assert (fitted.affinity_matrix_ != lnrsi.LNRSI(3).fit(X).affinity_matrix_).nnz == 0


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.coo_array])
def test_a_sparse_copy_gives_the_same_groups(form, subspaces):
    X, truth = subspaces
    assert np.array_equal(lnrsi.LNRSI(3).fit_predict(form(X)), truth)


@pytest.mark.parametrize("dtype", ["f2", "f4", "i2", "i8", np.longdouble])
def test_any_real_type_is_taken(dtype, subspaces):
    X, truth = subspaces
    assert np.array_equal(lnrsi.LNRSI(3).fit_predict((1000 * X).astype(dtype)), truth)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_a_read_only_memory_map_is_not_copied(dtype, order, subspaces, tmp_path):
    X, truth = subspaces
    fitted = lnrsi.LNRSI(3).fit(X)
    np.save(tmp_path / "X.npy", np.tile(X, (100, 1)).astype(dtype, order=order))
    mapped = np.load(tmp_path / "X.npy", mmap_mode="r")
    tracemalloc.start()  # It sees NumPy's buffers.
    labels = fitted.predict(mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(labels, np.tile(truth, 100))
    assert peak < mapped.nbytes / 10


def test_masked_and_absent_entries_are_missing_ones(subspaces):
    X = subspaces[0].copy()
    gaps = np.random.default_rng(0).random(X.shape) < 0.05
    X[gaps] = np.nan
    expected = lnrsi.LNRSI(3, keep_cleaned=True).fit(X).cleaned_
    assert np.isfinite(expected).all()
    assert np.array_equal(np.isnan(X), gaps)
    for form in np.ma.array(np.nan_to_num(X, nan=1e6), mask=gaps), pd.DataFrame(X).convert_dtypes():
        assert np.array_equal(lnrsi.LNRSI(3, keep_cleaned=True).fit(form).cleaned_, expected)


def test_infinity_is_refused_by_its_place(subspaces):
    X = subspaces[0].copy()
    X[6, 2] = np.inf
    with pytest.raises(ValueError, match="row 7, column 3"):
        lnrsi.LNRSI(3).fit(X)


def test_a_sparse_matrix_too_large_to_be_dense_is_refused_by_a_dense_method():
    with pytest.raises(ValueError, match="1000000 x 1000000 points needs about"):
        lnrsi.SSC(3).fit(sparse.eye_array(10**6, format="csr"))


def test_a_graph_is_cut_alike_in_any_sparse_form():
    bridge = linalg.block_diag(*2 * [1 - np.eye(3)])
    bridge[2, 3] = bridge[3, 2] = 0.1
    wide = sparse.csr_array(bridge)
    wide.indices, wide.indptr = wide.indices.astype("i8"), wide.indptr.astype("i8")
    # Every entry stored twice, zeros among them, with the columns descending.
    parts = np.tile(bridge[:, ::-1] / 2, 2).ravel(), np.tile(np.arange(6)[::-1], 12)
    untidy = sparse.csr_array((parts[0].copy(), parts[1].copy(), np.arange(7) * 12))
    for graph in bridge, wide, untidy, untidy.tocoo():
        fitted = lnrsi.GraphClustering(2).fit(graph)
        assert fitted.labels_.tolist() == [0, 0, 0, 1, 1, 1]
        assert np.allclose(fitted.affinity_matrix_.toarray(), bridge)
    assert np.array_equal(untidy.data, parts[0])
    assert np.array_equal(untidy.indices, parts[1])


@pytest.mark.parametrize(
    ("part", "value", "cause"),
    [
        ("indices", 3, "indices must be < 3"),
        ("indices", -1, "indices must be >= 0"),
        ("indptr", 99, "indptr must be a non-decreasing"),
        ("data", np.nan, "row 1, column 2 .* is nan"),
    ],
)
def test_a_damaged_sparse_graph_is_refused(part, value, cause):
    graph = sparse.csr_array(np.ones((3, 3)))
    getattr(graph, part)[1] = value
    with pytest.raises(ValueError, match=cause):
        lnrsi.GraphClustering(2).fit(graph)


def test_subspaces_span_their_groups_even_if_the_data_changes_later():
    X, truth = lnrsi.make_subspaces(2600, 12, n_clusters=2, dimension=3)
    given = X.copy()
    fitted = lnrsi.LNRSI(2).fit(given)
    given[:] = 0
    assert [basis.shape for basis in fitted.subspaces_] == [(3, 12), (3, 12)]
    for group, basis in enumerate(fitted.subspaces_):
        assert np.allclose(X[truth == group] @ basis.T @ basis, X[truth == group], atol=1e-5)


def test_shapes_that_disagree_are_refused(subspaces):
    images = subspaces[0].reshape(-1, 4, 5)
    with pytest.raises(ValueError, match=r"images are \(4, 5\)"):
        lnrsi.LNRSI(image_shape=(5, 4)).fit(images)
    with pytest.raises(ValueError, match=r"images are \(5, 4\)"):
        lnrsi.StrokeFeatures().fit(images).transform(images.reshape(-1, 5, 4))
    with pytest.raises(ValueError, match="need \\(height, width\\)"):
        lnrsi.StrokeFeatures().fit(subspaces[0])
    with pytest.raises(ValueError, match="n x F x 2"):
        lnrsi.MotionSegmentation().fit(images)


def test_a_masked_affinity_is_refused():
    with pytest.raises(ValueError, match="masked"):
        lnrsi.GraphClustering(2).fit(np.ma.masked_greater(np.kron(np.eye(2), np.ones((3, 3))), 0))
