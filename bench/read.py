"""Reading: each format beside its usual reader, and time and memory as the file grows.

--full adds files of 1 GB.
"""

import io
import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
from common import COMMAND, print_table, run, timed
from PIL import Image

MEGABYTE = 1 << 20
REAL = np.random.default_rng(0).normal(size=(2000, 50))
PIXELS = np.random.default_rng(0).integers(0, 256, (500, 784))
NAMED = pd.DataFrame(REAL[:, :10].round(3)).add_prefix("x").assign(id="Lee, A", label="oak")

# Only the call is timed, as it is for the command, so importing pandas costs it nothing.
PANDAS = """
import json, sys, time, pandas
start = time.perf_counter()
pandas.read_csv(sys.argv[1], **json.loads(sys.argv[2]))
print(time.perf_counter() - start)
"""


def as_text(values: np.ndarray, form: str) -> str:
    buffer = io.StringIO()
    np.savetxt(buffer, values, form, ",")
    return buffer.getvalue()


def text_kinds() -> Iterator[tuple[str, str, str, dict[str, object]]]:
    """The name, header, rows and pandas options of each kind of table."""
    plain = {"header": None}
    yield "6 decimals", "", as_text(REAL, "%.6f"), plain
    yield "18 digits", "", as_text(REAL, "%.18e"), plain
    yield "pixels", "", as_text(PIXELS, "%d"), plain
    european = as_text(REAL, "%.4f").translate(str.maketrans(",.", ";,")).replace("\n", "\r\n")
    yield "decimal commas, CRLF", "", european, {**plain, "sep": ";", "decimal": ","}
    header, rows = NAMED.to_csv(index=False).split("\n", 1)
    yield "quoted names, labels", header + "\n", rows, {}


def write_repeated(path: Path, header: bytes, rows: bytes, megabytes: int) -> float:
    with path.open("wb") as file:
        file.write(header)
        for _ in range(max(1, round(megabytes * MEGABYTE / len(rows)))):
            file.write(rows)
    return path.stat().st_size / MEGABYTE


def read_cost(path: Path, *options: object) -> tuple[float, float]:
    """The seconds that the command spends reading, and its peak memory in MB."""
    cost = run(COMMAND, "convert", path, "--check", "--json", "-", *options)
    return json.loads(cost.stdout)["stages"]["read"], cost.peak_mb


def best(measure: Callable[[], float]) -> float:
    return min(measure() for _ in range(2))


def against_pandas(path: Path) -> Iterator[list[object]]:
    for name, header, rows, options in text_kinds():
        write_repeated(path, header.encode(), rows.encode(), 50)
        line = (sys.executable, "-c", PANDAS, path, json.dumps(options))
        theirs = best(lambda line=line: float(run(*line).stdout))
        one = best(lambda: read_cost(path, "--threads", 1)[0])
        every = best(lambda: read_cost(path)[0])
        yield [name, theirs, one, every, theirs / one, theirs / every]


def other_formats(folder: Path) -> Iterator[tuple[str, Path, Callable[[], object]]]:
    """The name, path and usual reader of each."""
    generator = np.random.default_rng(0)
    columns = generator.integers(0, 2000, (50_000, 100)) + 2000 * np.arange(100)
    values = generator.random(columns.size, "f4")
    text = scipy.sparse.csr_matrix((values, columns.ravel(), 100 * np.arange(50_001)))
    scipy.sparse.save_npz(path := folder / "a.npz", text)
    yield "sparse .npz, 5 million entries", path, partial(scipy.sparse.load_npz, path)
    anndata.AnnData(text).write_h5ad(path := folder / "a.h5ad")
    yield "the same as .h5ad", path, partial(anndata.read_h5ad, path)
    rounded = generator.normal(size=(100_000, 100)).round(2)
    scipy.io.savemat(path := folder / "a.mat", {"X": rounded}, do_compression=True)
    yield "MAT v7, 80 MB", path, partial(scipy.io.loadmat, path)
    (path := folder / "images").mkdir()
    files = [path / f"{i}.png" for i in range(10_000)]
    for i, file in enumerate(files):
        Image.fromarray(PIXELS[i % len(PIXELS)].reshape(28, 28).astype("u1")).save(file)
    yield "10,000 small PNG files", path, lambda: np.array([Image.open(f) for f in files], "f4")


def against_usual_readers(folder: Path) -> Iterator[list[object]]:
    for name, path, read in other_formats(folder):
        theirs = best(lambda read=read: timed(read)[1])
        ours, peak = min(read_cost(path) for _ in range(2))
        yield [name, theirs, ours, theirs / ours, round(peak)]


def growth(folder: Path, sizes: list[int]) -> Iterator[list[object]]:
    rows = as_text(REAL, "%.6f").encode()
    for name in ("table.csv", "float32.npy"):
        for megabytes in sizes:
            path = folder / name
            if path.suffix == ".csv":
                size = write_repeated(path, b"", rows, megabytes)
            else:
                np.save(path, np.resize(REAL.astype("f4"), (megabytes * MEGABYTE // 200, 50)))
                size = float(megabytes)
            seconds, peak = read_cost(path)
            yield [
                path.suffix,
                round(size),
                seconds,
                round(size / seconds),
                round(peak),
                peak / size,
            ]
            path.unlink()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_table(
            "Seconds to read 50 MB of text",
            ["Table", "pandas", "One thread", "All threads", "Ratio, one", "Ratio, all"],
            against_pandas(folder / "table.csv"),
        )
        print_table(
            "Seconds to read other formats",
            ["Input", "Usual reader", "lnrsi", "Ratio", "Peak MB"],
            against_usual_readers(folder),
        )
        print_table(
            "Reading as the file grows",
            ["Format", "MB", "Seconds", "MB/s", "Peak MB", "Peak / file"],
            growth(folder, [10, 100, 1000] if "--full" in sys.argv else [10, 100]),
        )


if __name__ == "__main__":
    main()
