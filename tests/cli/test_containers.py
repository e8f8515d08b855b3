"""Which array of a container is read, in files as their usual writers make them."""

import struct
from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

X = np.random.default_rng(0).normal(size=(9, 6)).clip(0)
SIDE = np.ones((9, 2))


def test_the_array_that_was_taken_is_named(lnrsi):
    np.savez("a.npz", points=X, y=X[:, 0], mask=X > 0, settings={"k": 3})
    assert_array_equal(lnrsi.array("a.npz"), X)
    assert "'points'" in lnrsi.notes("a.npz")


def save_hdf5(**arrays):
    with h5py.File("a.h5", "w") as file:
        file.update(arrays)
    return "a.h5"


def save_npz(**arrays):
    np.savez("a.npz", **arrays)
    return "a.npz"


def save_mat(**arrays):
    scipy.io.savemat("a.mat", arrays)
    return "a.mat"


@pytest.mark.parametrize(
    ("save", "main", "cause"),
    [
        (save_hdf5, X + 1j, "complex"),
        (save_npz, X + 1j, "complex"),
        (save_mat, X + 1j, "complex"),
        (save_hdf5, h5py.ExternalLink("other.h5", "X"), "link"),
        (save_hdf5, h5py.SoftLink("/nothing"), "link"),
        (save_hdf5, np.zeros(9, "f8,f8,i4"), "records"),
        (save_npz, np.zeros(9, "f8,f8,i4"), "records"),
        (save_npz, scipy.sparse.csr_matrix(X), "pickled"),
    ],
)
def test_a_side_array_is_never_taken_for_one_that_cannot_be_read(lnrsi, save, main, cause):
    name = save(main=main, side=SIDE)
    assert "choose with --var: 'main'" in lnrsi.refusal("convert", name)
    assert cause in lnrsi.refusal("convert", name, "--var", "main")
    assert_array_equal(lnrsi.array(name, "--var", "side"), SIDE)


def test_a_link_within_the_file_is_another_name(lnrsi):
    name = save_hdf5(**{"raw/X": X, "data": h5py.SoftLink("/raw/X"), "up": h5py.SoftLink("/")})
    assert_array_equal(lnrsi.array(name), X)
    assert_array_equal(lnrsi.array(name, "--var", "data"), X)


def test_a_pandas_frame_of_several_blocks_is_not_read_in_part(lnrsi):
    name = save_hdf5(**{"df/block0_values": X, "df/block1_values": SIDE[:, :1].astype(int)})
    with h5py.File(name, "r+") as file:
        file["df"].attrs["pandas_type"] = np.bytes_("frame")
    assert "to_csv" in lnrsi.refusal("convert", name)


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, scipy.sparse.csc_array])
def test_the_parts_of_a_sparse_matrix_are_one_array(lnrsi, form):
    parts = {part: getattr(form(X), part) for part in ("data", "indices", "indptr", "shape")}
    for name in (
        save_npz(y=X[:, 0], **{f"X_{part}": value for part, value in parts.items()}),
        save_hdf5(y=X[:, 0], **{f"X/{part}": value for part, value in parts.items()}),
    ):
        assert_array_equal(lnrsi.array(name), X)


@pytest.mark.parametrize("form", ["csr", "coo", "csc"])
@pytest.mark.parametrize("version", ["4", "5"])
def test_sparse_mat_files(lnrsi, form, version):
    scipy.io.savemat("a.mat", {"X": scipy.sparse.coo_matrix(X).asformat(form)}, format=version)
    assert_array_equal(lnrsi.array("a.mat"), X)


def test_mat73_beside_a_mask_text_and_objects(lnrsi):
    words = np.array(["émeu", "cat", "cat"] * 3, object)
    hdf5storage.savemat("a.mat", {"X": X, "mask": X > 0, "title": "Survey", "words": words})
    with h5py.File("a.mat", "r+") as file:
        for sort in ("string", "datetime"):
            file[sort] = np.ones((2, 6), "u4")
            file[sort].attrs.update(MATLAB_class=np.bytes_(sort), MATLAB_object_decode=3)
        file["f/function_handle/workspace"] = SIDE
        file["f"].attrs.update(MATLAB_class=np.bytes_("function_handle"), MATLAB_object_decode=1)
    assert_array_equal(lnrsi.array("a.mat"), X)
    assert "class 'string'" in lnrsi.refusal("convert", "a.mat", "--var", "string")
    np.savetxt("labels.txt", [0, 1, 1] * 3, "%d")
    assert lnrsi.summary("score", "labels.txt", "a.mat:words")["scores"]["error"] == 0


def element(kind, data):
    return struct.pack("<2I", kind, len(data)) + data + bytes(-len(data) % 8)


def mat_object(name, sort):
    """An object of a class, as the MAT-file format's class 17 holds it."""
    numbers = element(6, struct.pack("<2I", 13, 0)) + element(5, struct.pack("<2i", 6, 1))
    numbers += element(1, b"") + element(6, bytes(24))
    words = b"".join(element(1, word) for word in (name, b"MCOS", sort))
    return element(14, element(6, struct.pack("<2I", 17, 0)) + words + element(14, numbers))


def test_mat7_beside_objects(lnrsi):
    old_object = scipy.io.matlab.MatlabObject(np.array([(SIDE,)], [("field", object)]), "thing")
    whole = Path(save_mat(X=X, old=old_object)).read_bytes()
    objects = mat_object(b"s", b"string") + mat_object(b"t", b"datetime")
    Path("a.mat").write_bytes(whole[:128] + objects + whole[128:])
    assert_array_equal(scipy.io.loadmat("a.mat", variable_names=["X"])["X"], X)
    assert_array_equal(lnrsi.array("a.mat"), X)
    Path("a.mat").write_bytes(whole + mat_object(b"T", b"table"))
    assert "class 'table'" in lnrsi.refusal("convert", "a.mat")


def test_hdf5_is_read_or_refused_by_the_true_cause(lnrsi):
    values = np.tile(X, (50, 1))
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("lzf", data=values, compression="lzf", shuffle=True, chunks=(64, 4))
        file.create_dataset("blosc", (9, 6), "f8", compression=32001, allow_unknown_filter=True)
    assert_array_equal(lnrsi.array("a.h5", "--var", "lzf"), values)
    assert "filter 32001" in lnrsi.refusal("convert", "a.h5", "--var", "blosc")
    with h5py.File("a.h5", "w", libver="latest") as file:
        file.create_dataset("X", data=values, compression="gzip")
    try:
        assert_array_equal(lnrsi.array("a.h5"), values)
    except AssertionError:  # This machine's HDF5 is older than h5py's.
        assert "libver='latest'" in lnrsi.refusal("convert", "a.h5")


def test_netcdf_marks_missing_values_and_packs_reals(lnrsi):
    with h5py.File("a.nc", "w") as file:
        file["X"] = np.where(X > 0, (X * 1000).round(), 5).astype("i2")
        file["X"].attrs.update(_FillValue=np.int16(5), scale_factor=0.001, add_offset=2.0)
    assert_allclose(lnrsi.array("a.nc"), np.where(X > 0, X + 2, np.nan), atol=1e-3)


@pytest.mark.parametrize("save", [save_npz, save_hdf5, save_mat])
@pytest.mark.parametrize("kind", ["i8", "u8"])
def test_long_integers_are_different_labels(lnrsi, save, kind):
    np.savetxt("labels.txt", [0, 1, 2] * 2, "%d")
    name = save(y=np.array([2**60, 2**60 + 1, 7] * 2, kind))
    assert lnrsi.summary("score", "labels.txt", name)["scores"]["error"] == 0


BLOBS = np.random.default_rng(0).normal(size=(300, 4)) + 10 * np.eye(4)[np.arange(300) % 3]


@pytest.mark.parametrize("code", [-999, -9999.9, 9999, -32768, 9.96921e36])
def test_a_code_for_missing_values_is_not_data(lnrsi, code):
    holes = np.random.default_rng(1).random(BLOBS.shape) < 0.05
    np.save("a.npy", np.where(holes, code, BLOBS).astype("f4", order="F"))
    np.savetxt("a.csv", np.where(holes, code, BLOBS), delimiter=",")
    for name in ("a.npy", "a.csv"):
        assert_array_equal(np.isnan(lnrsi.array(name)), holes)
    assert "--missing none" in lnrsi.notes("a.csv")
    assert not np.isnan(lnrsi.array("a.npy", "--missing", "none")).any()


def test_a_code_in_a_single_row_is_missing(lnrsi):
    assert_array_equal(lnrsi.read("-", input="1.5,-999,99\n"), [[1.5, np.nan, 99]])


def test_values_that_only_look_like_codes_are_data(lnrsi):
    generator = np.random.default_rng(0)
    scores = generator.integers(0, 100, (500, 8))
    ink = np.where(
        generator.random((500, 64)) < 0.5, 65535, generator.integers(0, 65535, (500, 64))
    )
    ink[:, 0] = [0] * 490 + [300] * 5 + [65535] * 5
    for values in (scores, -scores, ink, generator.geometric(0.02, (500, 2000))):
        np.save("a.npy", values)
        assert_array_equal(lnrsi.array("a.npy"), values)
    np.save("a.npy", scores)
    assert_array_equal(np.isnan(lnrsi.array("a.npy", "--missing", 7)), scores == 7)
