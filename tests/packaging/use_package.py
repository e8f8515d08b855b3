"""Uses an installed lnrsi, with nothing but its environment on the PATH."""

import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import lnrsi
import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

# What the manylinux standard lets a wheel take from the system.
SYSTEM_LIBRARY = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|z|gcc_s|stdc\+\+))\.so")


def check_clustering():
    assert Path(lnrsi.__file__).is_relative_to(sys.prefix)
    assert lnrsi.__version__ == importlib.metadata.version("lnrsi")
    assert Path(lnrsi.__file__).with_name("_core.pyi").exists()

    angles = np.pi * np.arange(20) / 20
    planes = np.kron(np.eye(3), np.column_stack([np.cos(angles), np.sin(angles)]))
    assert np.array_equal(lnrsi.LNRSI().fit_predict(planes), np.arange(60) // 20)

    X, digits = load_digits(return_X_y=True)
    labels = lnrsi.LNRSI(10).fit_predict(X)
    assert adjusted_rand_score(digits, labels) > 0.6
    np.save("digits.npy", X)
    printed = subprocess.check_output(["lnrsi", "cluster", "digits.npy", "-k", "10", "--quiet"])
    assert np.array_equal(np.array(printed.split(), int), labels)


def check_own_libraries():
    """Asks the loader where it finds each library."""
    folder = Path(lnrsi.__file__).parent
    loader = re.search(r"/\S*ld-linux\S*", Path("/proc/self/maps").read_text())[0]
    for binary in folder / "lnrsi", *folder.glob("_core.*.so"):
        listed = subprocess.check_output([loader, "--list", binary], text=True)
        found = [Path(path).resolve() for path in re.findall(r"=> (\S+)", listed)]
        assert any("openblas" in path.name for path in found)
        for path in found:
            assert path.is_relative_to(sys.prefix) or SYSTEM_LIBRARY.match(path.name), path
    licences = [file.name for file in importlib.metadata.files("lnrsi") if "bundled" in file.parts]
    assert any("openblas" in name for name in licences)


def check_images():
    """This machine built the package, so it has the OpenCV that images need."""
    Path("image.pgm").write_bytes(b"P5 3 2 255\n" + bytes(range(6)))
    assert lnrsi.read_points("image.pgm").data.tolist() == [list(range(6))]
    assert subprocess.check_output(["lnrsi", "convert", "image.pgm", "--quiet"]) == b"0,1,2,3,4,5\n"


check_clustering()
if "--self-contained" in sys.argv:
    check_own_libraries()
check_images()
print(f"The installed package works: lnrsi {lnrsi.__version__}.")
