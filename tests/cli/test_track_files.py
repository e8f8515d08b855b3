"""Every layout of tracks gives the same n x F x 2 array."""

from pathlib import Path

import batch
import numpy as np
import pytest
import scipy.io
from common import error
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


def smooth_tracks(n=12, frames=9):
    """Whole-pixel points that drift, each with a few frames unseen; and where they are seen."""
    random = np.random.default_rng(1)
    starts, speeds = random.uniform(100, 500, (n, 1, 2)), random.uniform(-3, 3, (n, 1, 2))
    seen = (np.arange(frames) + np.arange(n)[:, None]) % 7 > 0
    return np.round(starts + speeds * np.arange(frames)[:, None], 1), seen


def hidden(tracks, seen, marker=np.nan):
    return np.where(seen[..., None], tracks, marker)


@pytest.mark.parametrize("marker", [0, -1, -999, 1e6])
def test_a_place_that_tracks_jump_to_means_unseen(lnrsi, marker):
    tracks, seen = smooth_tracks()
    np.save("marked.npy", hidden(tracks, seen, marker))
    assert_allclose(tracks_in(lnrsi, "marked.npy"), hidden(tracks, seen))


def test_the_origin_is_also_a_place(lnrsi):
    tracks = smooth_tracks()[0]
    tracks[:6] -= tracks[:6, 4:5]
    tracks[6] = 0
    np.save("tracks.npy", tracks)
    assert_allclose(tracks_in(lnrsi, "tracks.npy"), tracks)


def test_point_trackers_layouts(lnrsi):
    tracks, seen = smooth_tracks()
    by_frame = tracks.transpose(1, 0, 2)
    np.savez("tapir.npz", tracks=tracks, visibles=seen, query_points=tracks[:, 0])
    np.savez("logits.npz", tracks=tracks[None], occlusion=np.where(seen, -4.0, 0.3)[None])
    np.savez("cotracker.npz", pred_tracks=by_frame[None], pred_visibility=seen.T[None])
    np.save("frames.npy", hidden(by_frame, seen.T, 0))
    for name in ("tapir.npz", "logits.npz", "cotracker.npz", "frames.npy"):
        assert_allclose(tracks_in(lnrsi, name), hidden(tracks, seen))
    np.save("rough.npy", TRACKS.transpose(1, 0, 2))
    assert_allclose(tracks_in(lnrsi, "rough.npy", "--transpose"), TRACKS)
    np.savez("wrong.npz", tracks=tracks, visibles=seen[1:])
    assert "'visibles' is 11 x 9" in lnrsi.refusal("motion", "wrong.npz")


@pytest.mark.parametrize("levels", [["bodyparts"], ["individuals", "bodyparts"]])
def test_deeplabcut_tables(lnrsi, levels):
    tracks, seen = smooth_tracks()
    cells = np.dstack([tracks, np.where(seen, 0.99, 0.02)]).transpose(1, 0, 2).reshape(9, -1)
    lines = [["scorer", *36 * ["DLC_resnet50"]]]
    lines += [[level, *np.repeat([f"{level[0]}{i}" for i in range(12)], 3)] for level in levels]
    lines += [
        ["coords", *12 * ["x", "y", "likelihood"]],
        *([t, *row] for t, row in enumerate(cells)),
    ]
    Path("poses.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    assert_allclose(tracks_in(lnrsi, "poses.csv"), hidden(tracks, seen))
    lnrsi("motion", "poses.csv", "-k", 1, "--table", "table.csv")
    assert " ".join(f"{level[0]}11" for level in levels) + ",0," in Path("table.csv").read_text()


def test_brox_tracks(lnrsi):
    lines = ["5", "7"]
    for track in range(7):
        lines.append(f"{track % 2} {SEEN[track].sum()}")
        lines += [f"{x} {y} {frame}" for t, frame, x, y in ROWS if t == track]
    Path("Tracks5.dat").write_text("\n".join(lines))
    assert_allclose(tracks_in(lnrsi, "Tracks5.dat"), TRACKS)
    summary = lnrsi.summary("motion", "Tracks5.dat", "-k", 1, "--truth", "label")
    assert summary["scores"]["error"] == pytest.approx(3 / 7)
    Path("Tracks5.dat").write_text("\n".join(lines[:-1]))
    assert "cut short" in lnrsi.refusal("motion", "Tracks5.dat")


def test_short_lives_over_many_frames_need_no_dense_table(lnrsi):
    # As a dense table, these would take 38 MB.
    rows, truth = batch.passing_tracks(frames=500, in_view=60, life=6)
    np.savetxt("long.csv", rows, "%g", ",", header="track,frame,x,y")
    labels = lnrsi.labels("motion", "long.csv", "-k", 2, "--memory", "36M", "--report", "page.html")
    assert error(labels, truth) < 1
