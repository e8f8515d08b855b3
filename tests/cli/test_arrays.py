"""Binary formats, against the values that NumPy, SciPy and h5py find."""

import gzip
import io
import struct
import zipfile
from pathlib import Path

import datasets
import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal

VALUES = np.arange(1, 25).reshape(6, 4) ** 2 % 101
NOISE = np.random.default_rng(0).normal(size=(40, 30))


def idx_bytes(images):
    return struct.pack(">4I", 0x803, *images.shape) + images.astype("u1").tobytes()


def save_hdf5(name, values, **options):
    with h5py.File(name, "w") as file:
        file.create_dataset("group/X", data=values, **options)
        file["group/y"], file["title"] = np.arange(len(values)), "text"


def save_mat73(name, values):
    with h5py.File(name, "w", userblock_size=512) as file:
        file.create_dataset("X", data=values.T).attrs["MATLAB_class"] = np.bytes_("double")
    with open(name, "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_mat(**options):
    return lambda name, x: scipy.io.savemat(name, {"n": 3, "X": x, "y": x[:, :1]}, **options)


SAVERS = {
    "a.npy": np.save,
    "a.npz": lambda name, x: np.savez(name, y=x[0], X=x, title="text"),
    "packed.npz": np.savez_compressed,
    "v4.mat": save_mat(format="4"),
    "v5.mat": save_mat(),
    "v7.mat": save_mat(do_compression=True),
    "v73.mat": save_mat73,
    "a.h5": save_hdf5,
    "chunked.h5": lambda name, x: save_hdf5(name, x, chunks=(7, 9), compression="gzip"),
    "dense.mtx": scipy.io.mmwrite,
    "sparse.mtx": lambda name, x: scipy.io.mmwrite(name, scipy.sparse.coo_array(x)),
    **{
        f"{form}.npz": lambda name, x, form=form: scipy.sparse.save_npz(
            name, scipy.sparse.coo_array(x).asformat(form)
        )
        for form in ("csr", "csc", "coo", "bsr", "dia")
    },
}


@pytest.mark.parametrize("name", SAVERS)
def test_each_format_is_exact_and_is_refused_when_cut(lnrsi, name):
    SAVERS[name](name, NOISE)
    assert_array_equal(lnrsi.array(name), NOISE)
    assert_array_equal(lnrsi.array(name, "--transpose"), NOISE.T)
    whole = Path(name).read_bytes()
    for length in (len(whole) // 2, len(whole) - 40):
        Path(name).write_bytes(whole[:length])
        assert name in lnrsi.refusal("convert", name)


@pytest.mark.parametrize(
    "kind",
    [
        "?",
        "i1",
        "u1",
        "<i2",
        ">u2",
        ">i4",
        "<u4",
        "<i8",
        ">u8",
        "<f2",
        ">f2",
        "<f4",
        ">f4",
        ">f8",
        "g",
    ],
)
def test_numpy_types_and_orders(lnrsi, kind):
    values = (VALUES - 50 * (np.dtype(kind).kind in "if")).astype(kind)
    np.save("a.npy", np.asfortranarray(values) if kind[0] == ">" else values)
    found = lnrsi.array("a.npy")
    assert_array_equal(found, values)
    assert found.dtype == (np.float32 if np.can_cast(kind, np.float32) else np.float64)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (VALUES + 1j, "complex"),
        (np.array([[1], None], object), "pickled"),
        (np.zeros(3, "f4,i4"), "records"),
        (np.array([["a", "b"]] * 2), "text"),
        (np.zeros((0, 3)), "empty"),
    ],
)
def test_what_is_not_a_real_matrix_is_refused(lnrsi, values, cause):
    np.save("a.npy", values)
    assert cause in lnrsi.refusal("convert", "a.npy")


def test_a_choice_of_variables_is_listed(lnrsi):
    scipy.io.savemat("a.mat", {"A": VALUES, "s": {"B": NOISE}})
    assert "'A' (6 x 4), 's.B' (40 x 30)" in lnrsi.refusal("convert", "a.mat")
    assert "'s.B'" in lnrsi.refusal("convert", "a.mat", "--var", "C")
    assert_array_equal(lnrsi.array("a.mat", "--var", "B"), NOISE)


def test_stacking_mixes_types_and_orders(lnrsi):
    np.savez("a.npz", a=VALUES.astype("u1"), b=np.asfortranarray(VALUES / 7))
    for order in ("ab", "ba", "aab"):
        found = lnrsi.array("a.npz", *(f"--var={name}" for name in order))
        assert_array_equal(found, np.vstack([np.load("a.npz")[name] for name in order]))


def test_images_stay_upright_in_every_format(lnrsi):
    images = VALUES.reshape(2, 3, 4)
    scipy.io.savemat("a.mat", {"images": images})
    scipy.io.savemat("last.mat", {"images": images.transpose(1, 2, 0)})
    np.save("a.npy", np.asfortranarray(images[:, None]))
    Path("a.gz").write_bytes(gzip.compress(idx_bytes(images)))
    for source in (["a.mat"], ["last.mat", "--transpose"], ["a.npy"], ["a.gz"]):
        assert_array_equal(lnrsi.array(*source), images)


def test_images_flattened_by_columns_are_not_scrambled(lnrsi):
    images = np.random.default_rng(0).normal(size=(5, 12, 9)).cumsum(1).cumsum(2)
    for stored in (images, images.transpose(0, 2, 1)):
        np.save("a.npy", stored.reshape(5, -1))
        assert_array_equal(lnrsi.array("a.npy", "--image-shape", "12x9"), stored)
    assert "108 features" in lnrsi.refusal("convert", "a.npy", "--image-shape", "10x10")


def test_a_header_cannot_claim_more_than_the_file_holds(lnrsi):
    header = io.BytesIO()
    fields = {"descr": "<f8", "fortran_order": False, "shape": (2**40, 2**40)}
    np.lib.format.write_array_header_1_0(header, fields)
    Path("a.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile("a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("X.npy", header.getvalue())
    Path("a.idx").write_bytes(struct.pack(">4I", 0x803, 2**31, 2**31, 9))
    Path("a.mtx").write_text("%%MatrixMarket matrix coordinate real general\n9 9 2000000000\n")
    scipy.io.savemat("a.mat", {"X": VALUES / 7})
    sizes = struct.pack("<2i", *VALUES.shape), struct.pack("<2i", 2**20, 2**20)
    Path("a.mat").write_bytes(Path("a.mat").read_bytes().replace(*sizes))
    for name in ("a.npy", "a.npz", "a.idx", "a.mtx", "a.mat"):
        assert "cut short" in lnrsi.refusal("convert", name)


def test_a_mat_array_cannot_borrow_its_neighbours_bytes(lnrsi):
    sizes = struct.pack("<2i", *VALUES.shape), struct.pack("<2i", 7, 4)
    scipy.io.savemat("a.mat", {"X": VALUES / 7, "y": NOISE[0]})
    Path("a.mat").write_bytes(Path("a.mat").read_bytes().replace(*sizes))
    assert "damaged" in lnrsi.refusal("convert", "a.mat")


def test_nothing_expands_past_the_memory_limit(lnrsi):
    zeros = np.zeros((1000, 500))
    for name in ("packed.npz", "v7.mat", "chunked.h5", "sparse.mtx"):
        SAVERS[name](name, zeros) if "h5" not in name else save_hdf5(name, zeros, compression=1)
        assert "the limit is 1" in lnrsi.refusal("convert", name, "--memory", "1M")
    Path("a.gz").write_bytes(gzip.compress(b"0,0\n" * 10**6))
    assert "the limit is 1" in lnrsi.refusal("convert", "a.gz", "--memory", "1M")


def test_damage_within_compressed_data_is_noticed(lnrsi):
    np.save("a.npy", NOISE)
    Path("a.npy.gz").write_bytes(gzip.compress(Path("a.npy").read_bytes()))
    np.savez("a.npz", NOISE)
    scipy.io.savemat("a.mat", {"X": NOISE}, do_compression=True)
    for name in ("a.npy.gz", "a.npz", "a.mat"):
        content = bytearray(Path(name).read_bytes())
        content[-2 if name == "a.mat" else len(content) // 2] ^= 1
        Path(name).write_bytes(content)
        assert "damaged" in lnrsi.refusal("convert", name)


def test_nesting_is_limited(lnrsi):
    nested = VALUES
    for _ in range(70):
        nested = {"a": nested}
    scipy.io.savemat("a.mat", nested)
    with h5py.File("a.h5", "w") as file:
        file["a/" * 70 + "X"] = VALUES
    for name in ("a.mat", "a.h5"):
        assert "limit of 64" in lnrsi.refusal("convert", name)


def test_words_serve_as_labels_in_containers(lnrsi):
    words = ["cat", "cat", "émeu", "dog", "dog", "émeu"]
    np.savetxt("labels.txt", [0, 0, 1, 2, 2, 1], "%d")
    np.save("a.npy", words)
    scipy.io.savemat("a.mat", {"X": VALUES, "words": np.array(words, object)})
    with h5py.File("a.h5", "w") as file:
        file["words"] = words
    for source in ("a.npy", "a.mat:words", "a.h5"):
        assert lnrsi.summary("score", "labels.txt", source)["scores"]["error"] == 0


def numeric_leaves(name, value):
    """The name and value of each array of numbers within what scipy.io.loadmat returns."""
    if scipy.sparse.issparse(value):
        yield name, value.toarray()
    elif value.dtype.names:
        for i, element in enumerate(value.ravel("F"), 1):
            for field in value.dtype.names:
                place = f"({i})" if value.size > 1 else ""
                yield from numeric_leaves(f"{name}{place}.{field}", element[field])
    elif value.dtype == object:
        for i, cell in enumerate(value.ravel("F"), 1):
            yield from numeric_leaves(f"{name}{{{i}}}", cell)
    elif value.dtype.kind in "biufc":
        yield name, value


def test_every_numeric_variable_of_the_public_mat_files(lnrsi, data):
    checked = 0
    for path in sorted((data / "matfiles").glob("*/*.mat")):
        # SciPy cannot read v7.3, but each such file has a twin in v7.
        twin = str(path).replace("_v7.3", "_v7")
        expected = (
            {"testdouble": np.arange(9)[None] * np.pi / 4}
            if "testhdf5" in path.name
            else scipy.io.loadmat(twin)
        )
        for top in (name for name in expected if not name.startswith("__")):
            for name, value in numeric_leaves(top, expected[top]):
                if value.size == 0 or np.iscomplexobj(value):
                    cause = "empty" if value.size == 0 else "complex"
                    assert cause in lnrsi.refusal("convert", path, "--var", name).split(": ")[2]
                elif "partial" in path.name and twin != str(path):  # Its values are random.
                    with h5py.File(path) as file:
                        assert_array_equal(lnrsi.array(path, "--var", name), file[name][()].T)
                else:
                    found = lnrsi.array(path, "--var", name)
                    assert_array_equal(
                        found.reshape(len(found), -1),
                        value.reshape(len(value), -1),
                        f"{path} {name}",
                    )
                    checked += 1
    assert checked > 100


def test_public_data_sets(lnrsi, data):
    files = datasets.idx_files(data / "mnist", "images")
    assert_array_equal(
        lnrsi.array(files[1]).ravel(),
        np.frombuffer(gzip.decompress(files[1].read_bytes())[16:], "u1"),
    )
    usps = lnrsi.array(data / "usps/usps.h5", "--var", "train/data", "--var", "test/data")
    assert_array_equal(usps, datasets.usps()[0].reshape(-1, 256))
    digits = lnrsi.array(data / "optdigits/optdigits.tra", data / "optdigits/optdigits.tes")
    assert_array_equal(digits, datasets.optdigits()[0])
    faces = lnrsi.array(data / "yaleb/yaleb10.mat", "--transpose")
    assert_array_equal(faces, datasets.yale_b_10()[0])


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_a_long_sparse_graph_with_empty_rows_is_read_whole(lnrsi, form):
    dense = np.triu(np.random.default_rng(1).integers(4, size=(600, 600)), 1).astype(np.float32)
    dense[np.r_[:3, 290:300, 595:600]] = dense[:, np.r_[:3, 290:300, 595:600]] = 0
    dense += dense.T
    scipy.sparse.save_npz("graph.npz", scipy.sparse.coo_array(dense).asformat(form))
    lnrsi("cluster", "graph.npz", "--precomputed", "-k", 2, "--affinity", "cut.mtx")
    assert_array_equal(scipy.io.mmread("cut.mtx").toarray(), dense)


@pytest.mark.parametrize("starts", [[0, 3, 1, 3], [1, 1, 2, 3], [0, 1, 2, 2], [0, np.nan, 2, 3]])
def test_damaged_row_starts_are_refused(lnrsi, starts):
    parts = {"data": np.ones(3), "indices": [1, 2, 0], "shape": [3, 3], "format": b"csr"}
    np.savez("graph.npz", indptr=starts, **parts)
    assert "damaged (indices)" in lnrsi.refusal("convert", "graph.npz")
