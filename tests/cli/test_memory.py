"""--memory bounds the readers: each input is read within the limit, or refused within it."""

import gzip
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from PIL import Image

LIMIT_MB = 50
FIXED_MB = 64
MEDIA_MB = 32
ZEROS = np.zeros((2000, 2500))


def peak_mb(lnrsi, *arguments):
    """The exit status, and the most memory that the command held."""
    line = ["/usr/bin/time", "-o", "peak", "-f", "%M", *lnrsi.line(*arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0 or done.stderr.count("\n") == 1, done.stderr
    return done.returncode, int(Path("peak").read_text().split()[-1]) / 1024


def one_huge_chunk():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=ZEROS, chunks=ZEROS.shape, compression=1, shuffle=True)
    return ["a.h5"]


def tiny_chunks():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("X", data=ZEROS.reshape(-1, 100)[:40_000], chunks=(1, 100))
    return ["a.h5"]


def large_images():
    Path("set").mkdir()
    Image.new("RGB", (1800, 1800), "red").save("set/0.png")
    for i in range(1, 8):
        os.link("set/0.png", f"set/{i}.png")
    return ["set"]


def long_lines():
    Path("a.csv").write_text(('"1""",' * 1_900_000 + "1\n") * 3)
    return ["a.csv"]


def many_inputs():
    scipy.io.savemat("a.mat", {"s": {"X": ZEROS[:900]}}, do_compression=True)
    return ["a.mat"] * 8


def sparse_columns():
    scipy.sparse.save_npz("a.npz", scipy.sparse.csc_array(ZEROS[:1200] + 1), compressed=False)
    return ["a.npz"]


@pytest.mark.parametrize(
    "save", [one_huge_chunk, tiny_chunks, large_images, long_lines, many_inputs, sparse_columns]
)
def test_the_limit_holds(lnrsi, save):
    status, peak = peak_mb(lnrsi, "convert", *save(), "--check", "--memory", f"{LIMIT_MB}M")
    assert status in ((0,) if save is tiny_chunks else (0, 2))
    assert peak < 1.1 * LIMIT_MB + FIXED_MB + MEDIA_MB * (save is large_images)


def test_an_endless_line_is_refused_early(lnrsi):
    Path("a.gz").write_bytes(gzip.compress(b"1," * 2**22) * 500)
    assert "a line is longer than the limit" in lnrsi.refusal("convert", "a.gz")
    assert peak_mb(lnrsi, "convert", "a.gz")[1] < 200
