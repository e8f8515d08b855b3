"""Every layout of tracks gives the same n x F x 2 array."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
from numpy.testing import assert_allclose

TRACKS = np.round(np.random.default_rng(0).uniform(0, 640, (7, 5, 2)), 2)
TRACKS[1, :2] = TRACKS[4, 3:] = np.nan
SEEN = ~np.isnan(TRACKS[..., 0])
ROWS = [(t, f, *TRACKS[t, f]) for t, f in zip(*np.nonzero(SEEN), strict=True)]


def tracks_in(lnrsi, *arguments):
    lnrsi("convert", "--tracks", *arguments, "-o", "out.npy")
    return np.load("out.npy")


def long_table(header, row, rows=ROWS):
    Path("t.csv").write_text(header + "\n" + "".join(row.format(*r) + "\n" for r in rows))
    return "t.csv"


def test_array_layouts(lnrsi):
    planes = np.concatenate([TRACKS.transpose(2, 0, 1), np.ones((1, 7, 5))])
    np.save("cube.npy", TRACKS)
    np.save("wide.npy", TRACKS.reshape(7, 10))
    np.save("tall.npy", TRACKS.reshape(7, 10).T)
    scipy.io.savemat("cube.mat", {"tracks": TRACKS, "K": np.eye(3)})
    scipy.io.savemat("hopkins.mat", {"y": planes + 1, "x": 2 * planes, "K": np.eye(3)})
    sparse = {"yAll": planes, "ySparse": np.nan_to_num(planes), "visibleSparse": SEEN}
    scipy.io.savemat("driving.mat", {"Data": sparse})
    for name in ("cube.npy", "wide.npy", "cube.mat", "hopkins.mat", "driving.mat"):
        assert_allclose(tracks_in(lnrsi, name), TRACKS)
    assert_allclose(tracks_in(lnrsi, "tall.npy", "--transpose"), TRACKS)
    assert "--transpose" in lnrsi.refusal("motion", "tall.npy")
    np.save("odd.npy", np.ones((7, 5, 4)))
    assert "7 x 5 x 4" in lnrsi.refusal("motion", "odd.npy")


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("track,frame,x,y", "{},{},{},{}"),
        ("", "{} {} {} {}"),
        ("Y (px);X (px);Frame;Track ID;quality", "{3};{2};{1}0;T{0};0.5"),
        (",y,x,mass,frame,particle", "7,{3},{2},1.5,{1},{0}"),
        ("Exported tracks\n\nid\tt\tx\ty\n\ts\tpx\tpx", "{}\t0.{}\t{}\t{}"),
    ],
)
def test_long_tables(lnrsi, header, row):
    assert_allclose(tracks_in(lnrsi, long_table(header, row)), TRACKS)


def test_tracks_are_in_order_of_first_appearance(lnrsi):
    table = long_table("track,frame,x,y", "{},{},{},{}", ROWS[::-1])
    assert_allclose(tracks_in(lnrsi, table), TRACKS[::-1])


def test_wide_tables_pair_their_columns_by_name(lnrsi):
    header = ",".join(f"{axis}{frame}" for axis in "xy" for frame in range(5))
    np.savetxt("t.csv", TRACKS.transpose(0, 2, 1).reshape(7, 10), delimiter=",", header=header)
    assert_allclose(tracks_in(lnrsi, "t.csv"), TRACKS)


def test_unclear_long_tables_are_refused(lnrsi):
    table = long_table("bild,spur,u,v", "{1},{0},{2},{3}")
    assert "--columns" in lnrsi.refusal("motion", table)
    assert_allclose(tracks_in(lnrsi, table, "--columns", "spur,bild,u,v"), TRACKS)
    table = long_table("track,frame,x,y", "{},{},{},{}", [*ROWS, (2, 1, 5, 5)])
    assert f"line {len(ROWS) + 2} gives track '2' a second" in lnrsi.refusal("motion", table)
