"""Sparse points, AnnData, known labels, categories and cubes, as the readers give them."""

import os
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import anndata
import h5py
import lnrsi
import numpy as np
import pandas as pd
import pytest
import scipy.io
import tifffile
from lnrsi._arrays import anndata_parts, canonical_csr, is_anndata, unmasked
from lnrsi._tables import table_features
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import sparse
from scipy.spatial.distance import cdist

X = np.random.default_rng(0).poisson(0.4, (12, 8)).astype("f4")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save_sparse(name, values):
    matrix = sparse.coo_array(values)
    if name.endswith("npz"):
        sparse.save_npz(name, matrix.tobsr((2, 2)) if "bsr" in name else matrix.asformat(name[:3]))
    elif name.endswith("mat"):
        scipy.io.savemat(name, {"X": matrix}, format=name[1])
    else:
        scipy.io.mmwrite(name, matrix)


@pytest.mark.parametrize(
    "name", ["csr.npz", "csc.npz", "coo.npz", "bsr.npz", "dia.npz", "v4.mat", "v5.mat", "a.mtx"]
)
def test_sparse_files_stay_sparse(name):
    save_sparse(name, X)
    np.save("dense.npy", X)
    for inputs, transpose, expected in (
        (name, False, X),
        (name, True, X.T),
        (["dense.npy", name, name, "dense.npy"], False, np.vstack([X] * 4)),
    ):
        found = lnrsi.read_points(inputs, transpose=transpose, keep_sparse=True).data
        assert found.has_canonical_format and found.dtype == np.float32
        assert_array_equal(found.toarray(), expected)
    assert_array_equal(lnrsi.read_points(name).data, X)


def test_a_vast_sparse_matrix_needs_memory_only_for_its_entries():
    vast = sparse.coo_array(([1, 2, 4], ([5, 5, 0], [7, 7, 10**8])), shape=(10**5, 10**9))
    sparse.save_npz("a.npz", vast)
    found = lnrsi.read_points("a.npz", keep_sparse=True, memory_limit=10**7).data
    assert (found.data.tolist(), found.indices.tolist()) == ([4, 3], [10**8, 7])


def test_a_scipy_matrix_is_made_canonical_and_left_unchanged():
    def given(kind):
        return sparse.csr_matrix((np.array([1, 2, 4], kind), [2, 0, 2], [0, 3, 3]), shape=(2, 3))

    for matrix in (given("f8"), given("f4"), given("i8").tocoo(), given("u1").tocsc()):
        before = matrix.copy()
        rows = canonical_csr(matrix)
        assert (rows.data.tolist(), rows.indices.tolist()) == ([2, 5], [0, 2])
        assert_array_equal(matrix.data, before.data)
    assert np.shares_memory(canonical_csr(rows).data, rows.data)
    rows.indices[0] = 3
    with pytest.raises(ValueError, match="ind"):
        canonical_csr(rows)


def cells(values):
    kinds = ["T", "B", None] * 4
    obs = {"kind": pd.Categorical(kinds), "batch": np.arange(12) % 2, "n": pd.array([1, None] * 6)}
    return anndata.AnnData(
        values,
        obs=pd.DataFrame(obs, index=[f"cell{i}" for i in range(12)]),
        var=pd.DataFrame({"kind": range(8)}, index=pd.Index(list("abcdefgh"), name="gene")),
        obsm={"X_umap": X[:, :2] + 0.5},
        layers={"counts": 2 * X},
    )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("compression", [None, "lzf"])
def test_anndata_files_and_objects(form, compression):
    made = cells(form(X))
    made.write_h5ad("a.h5ad", compression=compression)
    read = lnrsi.read_points("a.h5ad", truth="kind", known="n", keep_sparse=True)
    assert sparse.issparse(read.data) == (form is not np.asarray)
    assert (read.target_names, read.target[:3].tolist()) == (["T", "B"], [0, 1, -1])
    assert read.known.tolist() == [1, -1] * 6
    backed = anndata.read_h5ad("a.h5ad", backed="r")
    assert is_anndata(made)
    for values, names, genes in (
        (read.data, read.names, read.feature_names),
        *map(anndata_parts, (made, backed)),
    ):
        assert_array_equal(sparse.csr_array(values).toarray(), X)
        assert (names, genes) == (list(made.obs_names), list("abcdefgh"))
    backed.file.close()
    umap = lnrsi.read_points("a.h5ad", var="X_umap", truth="batch")
    assert (umap.data.shape, umap.names[1], umap.target[1]) == ((12, 2), "cell1", 1)


def test_anndata_without_its_matrix_or_a_column_is_refused():
    cells(None).write_h5ad("a.h5ad")
    with pytest.raises(ValueError, match=r"no matrix 'X'.*layers/counts"):
        lnrsi.read_points("a.h5ad")
    with pytest.raises(ValueError, match=r"'type' is neither.*obs/kind"):
        lnrsi.read_points("a.h5ad", var="counts", truth="type")


def test_cell_ranger_has_cells_as_columns():
    genes_by_cells = sparse.csc_array(X.T)
    with h5py.File("a.h5", "w") as file:
        for part in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{part}"] = getattr(genes_by_cells, part)
        file["matrix/barcodes"] = np.array(list("ABCDEFGHIJKL"), "S")
        file["matrix/features/name"] = np.array(list("abcdefgh"), "S")
    read = lnrsi.read_points("a.h5")
    assert_array_equal(read.data, X)
    assert (read.names[1], read.feature_names[1]) == ("B", "b")


@pytest.mark.parametrize(
    ("content", "labels", "words"),
    [
        ("7\n-1\n3\n7.0\n-1\n", [7, -1, 3, 7, -1], []),
        ("\ndog\n\ncat\n\n", [-1, 0, -1, 1, -1], ["dog", "cat"]),
        ('seed\n""\n2.0\n""\n""\n5.0\n', [-1, 2, -1, -1, 5], []),
        ("kind\n\n\ndog\nNA\ndog\n", [-1, -1, 0, -1, 0], ["dog"]),
        ("name,kind\ne,cat\nb,dog\n", [-1, 0, -1, -1, 1], ["dog", "cat"]),
        ("who,kind\nd,4\nA,9\n", [9, -1, -1, 4, -1], []),
        ("who,kind\nd,cat\n", [-1, -1, -1, 0, -1], ["cat"]),
        ("c,cat\n", [-1, -1, 0, -1, -1], ["cat"]),
        ("name,label\na,\nb,1\nc,\nd,\ne,\n", [-1, 1, -1, -1, -1], []),
    ],
)
def test_known_labels(content, labels, words):
    Path("a.csv").write_text("id,x\n" + "".join(f"{name},1.5\n" for name in "abcde"))
    Path("known.csv").write_text(content)
    read = lnrsi.read_points("a.csv", known="known.csv")
    assert (read.known.tolist(), read.known_names) == (labels, words)


def test_a_known_column_is_no_feature_and_a_stranger_is_refused():
    Path("a.csv").write_text("id,seed,x\na,4,1.5\nb,,2.5\nc,0,3.5\n")
    read = lnrsi.read_points("a.csv", known="seed")
    assert (read.known.tolist(), read.feature_names) == ([4, -1, 0], ["x"])
    Path("known.csv").write_text("name,label\na,1\nz,2\n")
    with pytest.raises(ValueError, match="'z'"):
        lnrsi.read_points("a.csv", known="known.csv")


def survey(questions=3):
    generator = np.random.default_rng(0)
    answers = {f"q{i}": generator.choice(["option 1", "none", "yes"], 40) for i in range(questions)}
    frame = pd.DataFrame({"who": [f"p{i}" for i in range(40)], **answers})
    frame.loc[3, "q0"] = None
    return frame.assign(group=["a", "b"] * 20, day=["2024-01-31", "2024-02-01"] * 20)


def both_ways(frame, columns=None):
    """What the file and the DataFrame give, which must agree."""
    frame.to_csv("a.csv", index=False)
    read = lnrsi.read_points("a.csv", columns=columns)
    table = table_features(frame, columns)
    assert_array_equal(table.matrix, read.data)
    assert (table.names, table.categories) == (read.feature_names, read.categories)
    return table


def test_categories_are_used_when_they_are_most_of_the_table_or_named():
    frame = survey()
    table = both_ways(frame)
    assert table.names == ["q0", "q1", "q2"]
    assert table.categories == [["none", "option 1", "yes"]] * 3
    assert_array_equal(table.matrix[:, 0], frame.q0.map({"none": 0, "option 1": 1, "yes": 2}))
    assert_array_equal(both_ways(frame[::-1]).matrix, table.matrix[::-1])
    assert both_ways(frame[["q0", "q1"]]).names == ["q0", "q1"]
    assert "'Yes' and 'yes'" in both_ways(frame.assign(q2=["Yes", "yes"] * 20)).notes[-1]
    assert both_ways(frame[["q0", "q1"]].assign(**{"": None})).matrix.shape == (40, 2)
    assert both_ways(frame.assign(doors=["2", "3", "4", "5more"] * 10)).names[-1] == "doors"
    mixed = frame.assign(a=1.5, b=np.arange(40) > 9, c=pd.array([7, None] * 20), year=2007)
    table = both_ways(mixed)
    assert (table.names, table.categories) == (["a", "b", "c"], [])
    assert "columns=" in table.notes[1]
    assert "--columns 2-4,7-9" in lnrsi.read_points("a.csv").notes[1]
    assert both_ways(mixed, ["q1", "year"]).categories == [["none", "option 1", "yes"], []]
    assert table_features(mixed.astype({"q1": "category", "group": "category"})).names[0] == "q1"


def test_what_cannot_be_a_feature_is_refused():
    frame = pd.DataFrame({"who": [f"p{i}" for i in range(99)], "x": [*np.arange(98) / 7, "oops"]})
    frame.to_csv("a.csv", index=False)
    for read in (
        lambda c: lnrsi.read_points("a.csv", columns=c),
        lambda c: table_features(frame, c),
    ):
        for columns, cause in ((["who"], "too many"), (["x"], "'oops'"), (["y"], "no column 'y'")):
            with pytest.raises(ValueError, match=cause):
                read(columns)


def test_pandas_na_in_a_column_of_objects_is_missing():
    frame = pd.DataFrame({"a": [1.5, pd.NA, 3], "b": [True, None, False]}, dtype=object)
    assert_array_equal(table_features(frame).matrix, [[1.5, 1], [np.nan, np.nan], [3, 0]])
    assert_array_equal(unmasked(frame).a.astype(float), [1.5, np.nan, 3])


def test_a_missing_true_label_is_not_scored():
    masked = np.ma.masked_equal([2**60, 7, 2**60 + 1, 7], 7)
    for truth in (masked, [1, np.nan, 2, np.nan], ["a", None, "b", pd.NA]):
        assert lnrsi.score([0, 0, 1, 1], truth).error == 0


def test_reading_images_leaves_standard_error_to_the_program(capfd):
    Path("set").mkdir()
    for i in range(300):
        Image.effect_noise((64, 64), 50).save(f"set/{i}.png", icc_profile=b"bad")
    lines = 0
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(lnrsi.read_points, "set")
        while not wait([reading], 0.001).done or not lines:
            lines += os.write(2, b"\n")
    assert len(reading.result().data) == 300
    assert capfd.readouterr().err == "\n" * lines


def test_a_model_says_which_columns_are_read():
    frame = pd.DataFrame({"extra": [1], "q": [3], "id": [5], "year": [2007]})
    table = table_features(frame, model=(["year", "q", "id"], [[], ["3", "4+"], []]))
    assert (table.names, table.categories) == (["q", "id", "year"], [["3"], [], []])
    assert table.matrix.tolist() == [[0, 5, 2007]] and "'extra'" in table.notes[0]


def test_stacked_tables_share_their_categories():
    frame = survey()
    frame[:39].to_csv("a.csv", index=False)
    frame[39:].assign(q1="maybe").to_csv("b.csv", index=False)
    read = lnrsi.read_points(["a.csv", "b.csv"])
    assert [read.categories[1][int(place)] for place in read.data[:, 1]] == [
        *frame.q1[:39],
        "maybe",
    ]


def test_penguins_as_published(data):
    path = data / "tables/penguins.csv"
    read = lnrsi.read_points(path, truth="species")
    assert read.data.shape == (344, 4)
    assert_array_equal(table_features(pd.read_csv(path)).matrix, read.data)


MAP = np.arange(9 * 7).reshape(9, 7) // 20
CUBE = (
    np.random.default_rng(0).integers(99, 4000, (4, 6))[MAP] + X.ravel()[:63].reshape(9, 7, 1)
).astype("i2")
PIXELS = CUBE.reshape(-1, 6)


def save_envi(order, cube=CUBE, more=""):
    axes = {"bip": (0, 1, 2), "bil": (0, 2, 1), "bsq": (2, 0, 1)}[order]
    Path("a.img").write_bytes(b"\x1f\x8b." + cube.transpose(axes).astype(">i2").tobytes())
    Path("a.hdr").write_text(
        "ENVI\r\ndescription = {two\r\n lines = 99}\r\nsamples = 7\r\nlines   = 9\r\nbands = 6\r\n"
        f"header offset = 3\r\ndata type = 2\r\ninterleave = {order}\r\nbyte order = 1\r\n"
        f"wavelength = {{400, 500, 600,\r\n 700, 800, 900}}\r\n{more}"
    )


def test_a_cube_in_each_container():
    bands = np.moveaxis(CUBE, 2, 0)
    np.save("a.npy", CUBE)
    np.save("first.npy", bands)
    scipy.io.savemat("a.mat", {"cube": CUBE, "map": MAP})
    tifffile.imwrite("contig.tif", CUBE, planarconfig="contig")
    tifffile.imwrite("planar.tif", bands, planarconfig="separate")
    tifffile.imwrite("pages.tif", bands)
    tifffile.imwrite("rows.tif", CUBE)
    Path("bands").mkdir()
    for i, band in enumerate(bands):
        tifffile.imwrite(f"bands/{i}.tif", band)
    for name in [
        "a.npy",
        "first.npy",
        "a.mat",
        "contig.tif",
        "planar.tif",
        "pages.tif",
        "rows.tif",
        "bands",
    ]:
        read = lnrsi.read_points(name, pixels=True, transpose=name == "first.npy")
        assert_array_equal(read.data, PIXELS, name)
        assert (read.pixel_grid, read.image_shape, read.names) == ((9, 7), None, [])
    assert "--transpose" in lnrsi.read_points("first.npy", pixels=True).notes[0]
    assert "6 bands, add --pixels" in lnrsi.read_points("a.npy").notes[0]


@pytest.mark.parametrize("order", ["bip", "bil", "bsq"])
def test_envi(order):
    save_envi(order)
    for name in ("a.hdr", "a.img"):
        read = lnrsi.read_points(name, pixels=True)
        assert_array_equal(read.data, PIXELS)
        assert read.feature_names[3] == "700"
    for more, cause in (
        ("bands = 7", "cut short"),
        ("lines = 8", "more than"),
        ("data type = 6", "real"),
        ("samples = x", "'samples'"),
    ):
        save_envi(order, more=more)
        with pytest.raises(ValueError, match=cause):
            lnrsi.read_points("a.hdr")


def test_pixels_without_data_are_nan():
    def blanked(value):
        return np.where(MAP[..., None] == 1, value, CUBE).astype("i2")

    save_envi("bsq", blanked(50), "data ignore value = 50")
    tifffile.imwrite("a.tif", blanked(50), planarconfig="contig", extratags=[(42113, "s", 0, "50")])
    np.save("zero.npy", blanked(0))
    np.save("code.npy", blanked(-9999))
    Image.fromarray(np.dstack([CUBE[..., :3] // 16, 255 * (MAP != 1)]).astype("u1")).save("a.png")
    for name in ("a.hdr", "a.tif", "zero.npy", "code.npy", "a.png"):
        absent = np.isnan(lnrsi.read_points(name, pixels=True).data)
        assert (absent == (MAP == 1).reshape(-1, 1)).all(), name


def test_labels_may_be_a_map():
    np.savez("a.npz", cube=CUBE, map=MAP)
    np.savetxt("map.csv", MAP, "%d", ",")
    picture = Image.fromarray(MAP.astype("u1"))
    picture.putpalette([9, 9, 9, 255, 0, 0, 0, 255, 0, 0, 0, 255])
    picture.save("map.png")
    for source in ("map", "a.npz", "map.csv", "map.png"):
        read = lnrsi.read_points("a.npz", pixels=True, truth=source, known=source)
        assert_array_equal(read.target, MAP.ravel() - 1)
        assert_array_equal(read.known, np.where(MAP > 0, MAP, -1).ravel())
    np.save("map.npy", MAP.T)
    with pytest.raises(ValueError, match="7 x 9, but must be a vector or a map of 9 x 7"):
        lnrsi.read_points("a.npz", pixels=True, truth="map.npy")
    with pytest.raises(ValueError, match="H x W x B, but this one is 7 x 9"):
        lnrsi.read_points("map.npy", pixels=True)


def test_each_group_of_a_map_has_its_own_colour():
    labels = np.arange(-1, 599).reshape(20, 30)
    lnrsi.save_label_map(labels, "map.png")
    colours = np.array(Image.open("map.png"))
    assert colours.shape == (20, 30, 3) and not colours[0, 0].any()
    assert len(np.unique(colours.reshape(-1, 3), axis=0)) == 600


GROUPS = np.arange(150) % 3
BLOBS = np.random.default_rng(0).normal(size=(150, 4)) + 10 * np.eye(4)[GROUPS]


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "cityblock"])
def test_distances_are_refused_as_an_affinity_and_cut_when_declared(metric):
    distances = cdist(BLOBS, BLOBS, metric)
    np.save("a.npy", np.triu(distances))
    with pytest.raises(ValueError, match="--distances"):
        lnrsi.read_graph("a.npy")
    with pytest.raises(ValueError, match="distances=True"):
        lnrsi.GraphClustering(3).fit(distances)
    near = sparse.csr_array(np.where(distances < np.quantile(distances, 0.2), distances, 0))
    for labels in (
        lnrsi.GraphClustering(3, distances=True).fit_predict(distances),
        lnrsi.GraphClustering(3).fit_predict(lnrsi.read_graph("a.npy", distances=True).data),
    ):
        assert_array_equal(labels, GROUPS)
    assert lnrsi.GraphClustering(3, distances=True).fit(near).affinity_matrix_.nnz <= near.nnz


@pytest.mark.parametrize("width", [1, 10, 1000])
def test_an_affinity_with_an_empty_diagonal_is_not_taken_for_distances(width):
    affinity = np.exp(-cdist(BLOBS, BLOBS) / width)
    with pytest.raises(ValueError, match="is the matrix an affinity"):
        lnrsi.GraphClustering(3, distances=True).fit(affinity)
    np.fill_diagonal(affinity, 0)
    assert_array_equal(lnrsi.GraphClustering(3).fit_predict(affinity), GROUPS)
    with pytest.raises(ValueError, match="masked"):
        lnrsi.GraphClustering(3).fit(np.ma.masked_less(affinity, 0.1))
