"""Public data sets, read from the folder that LNRSI_DATA names, without using our own readers."""

import gzip
import os
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from scipy.io import loadmat

Labelled = tuple[np.ndarray, np.ndarray]


def folder(name: str) -> Path:
    if "LNRSI_DATA" not in os.environ:
        raise SystemExit("Set LNRSI_DATA to the data folder; docs/benchmarks.md gives its layout.")
    return Path(os.environ["LNRSI_DATA"]) / name


def hopkins() -> Iterator[tuple[Path, np.ndarray, np.ndarray]]:
    """The file, n x F x 2 tracks and labels of each of the 155 sequences with 2 or 3 motions."""
    for path in sorted(folder("hopkins155").glob("*_truth.mat")):
        file = loadmat(path)
        labels = file["s"].ravel().astype(int) - 1
        if labels.max() < 3:
            yield path, file["x"][:2].transpose(1, 2, 0), labels


def idx_files(where: Path, kind: str) -> list[Path]:
    """The training file, then the test file, of `kind` "images" or "labels"."""
    return sorted(where.glob(f"*-{kind}-*.gz"), reverse=True)


def idx_images(where: Path) -> Labelled:
    def read(kind: str, header: int) -> np.ndarray:
        parts = (gzip.decompress(path.read_bytes())[header:] for path in idx_files(where, kind))
        return np.frombuffer(b"".join(parts), np.uint8)

    return read("images", 16).reshape(-1, 28, 28), read("labels", 8).astype(int)


def mnist() -> Labelled:
    return idx_images(folder("mnist"))


def usps(*parts: str) -> Labelled:
    """Both parts, unless "train" or "test" is named."""
    with h5py.File(folder("usps") / "usps.h5") as file:
        groups = [file[part] for part in parts or ("train", "test")]
        images = np.concatenate([group["data"] for group in groups]).reshape(-1, 16, 16)
        return images, np.concatenate([group["target"] for group in groups])


def optdigits() -> Labelled:
    paths = [folder("optdigits") / f"optdigits.{part}" for part in ("tra", "tes")]
    table = np.vstack([np.loadtxt(path, delimiter=",", skiprows=1) for path in paths])
    return table[:, :-1], table[:, -1].astype(int)


def _features_and_labels(path: Path) -> Labelled:
    file = loadmat(path)
    return file["fea"].astype(float), file["gnd"].ravel().astype(int)


def yale_b() -> Labelled:
    return _features_and_labels(folder("yaleb") / "YaleB_32x32_ori.mat")


def yale_b_10() -> Labelled:
    file = loadmat(folder("yaleb") / "yaleb10.mat", simplify_cells=True)["obj"]
    return file["X"].T.astype(float), file["cids"].astype(int)


def orl() -> Labelled:
    return _features_and_labels(folder("orl") / "ORL_32x32.mat")


def coil20() -> Labelled:
    return _features_and_labels(folder("coil20") / "COIL20.mat")
