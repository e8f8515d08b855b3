"""Video files, against the frames that ffmpeg finds."""

import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

PICTURE = "-f lavfi -i testsrc=size=96x64:rate=10:duration=4"


def ffmpeg(line):
    command = ["ffmpeg", "-v", "error", "-y", *line.split()]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout


def frames_of(lnrsi, name):
    return lnrsi.summary("background", name, "-o", "out")["frames"]


def test_the_picture_may_pause_while_the_sound_goes_on(lnrsi):
    pause = r"-vf setpts=PTS+gte(N\,20)*15/TB -fps_mode vfr"
    ffmpeg(f"{PICTURE} -f lavfi -i sine=duration=19 {pause} -c:a pcm_s16le a.mkv")
    assert frames_of(lnrsi, "a.mkv") == 40


@pytest.mark.parametrize("extension", ["mpg", "mts", "webm", "wmv", "flv", "ogv", "gif", "3gp"])
def test_each_container_gives_all_its_frames(lnrsi, extension):
    ffmpeg(f"-f lavfi -i testsrc=size=128x96:duration=0.4 a.{extension}")
    assert frames_of(lnrsi, f"a.{extension}") == 10


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_video_is_upright_and_in_its_own_colours(lnrsi, angle):
    ffmpeg("-f lavfi -i smptebars=size=96x64:duration=0.2 -colorspace bt709 a.mp4")
    ffmpeg(f"-i a.mp4 -c copy -metadata:s:v rotate={angle} turned.mp4")
    ffmpeg("-i turned.mp4 -frames:v 1 first.png")
    lnrsi("background", "turned.mp4", "-o", "out")
    found, expected = (np.array(Image.open(n), float) for n in ("out/background.png", "first.png"))
    assert abs(found - expected).mean() < 1


def test_sixteen_bits_reach_the_background(lnrsi):
    wall = np.random.default_rng(0).integers(1000, 1100, (32, 48), np.uint16)
    Image.fromarray(wall).save("wall.png")
    ffmpeg("-loop 1 -i wall.png -frames:v 5 -c:v ffv1 a.mkv")
    lnrsi("background", "a.mkv", "-o", "out")
    found = np.array(Image.open("out/background.png"))
    assert np.corrcoef(found.ravel(), wall.ravel())[0, 1] > 0.95  # Their top 8 bits are all alike.


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.ts", "-c:v libx264"),
        ("a.ts", "-c:v mpeg2video"),
        ("a.mp4", "-movflags faststart"),
        ("a.mkv", ""),
        ("a.avi", ""),
        ("a.y4m", "-pix_fmt yuv420p"),
    ],
)
def test_a_cut_video_is_refused(lnrsi, name, options):
    ffmpeg(f"{PICTURE} {options} {name}")
    assert frames_of(lnrsi, name) == 40
    whole = Path(name).read_bytes()
    Path(name).write_bytes(whole[: len(whole) * 2 // 3 | 1])
    assert "cut short" in lnrsi.refusal("background", name, "-o", "out")


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_a_stream_that_is_cut_between_packets_within_a_frame_is_refused(lnrsi, codec, threads):
    noisy = f"{PICTURE} -vf noise=alls=60:allf=t -frames:v 8 -c:v {codec} -q:v 2 -bf 0 -f mpegts -"
    Path("a.ts").write_bytes(ffmpeg(noisy)[: -3 * 188])
    assert "cut short" in lnrsi.refusal("background", "a.ts", "-o", "out", "--threads", threads)


def test_a_change_of_size_is_refused(lnrsi):
    parts = (ffmpeg(f"{PICTURE} -s {size} -c:v libx264 -f mpegts -") for size in ("96x64", "64x48"))
    Path("a.ts").write_bytes(b"".join(parts))
    assert "changes size at frame 41" in lnrsi.refusal("background", "a.ts", "-o", "out")


@pytest.mark.parametrize("name", ["seen.mkv", "seen.mp4", "seen.avi"])
def test_a_full_disk_keeps_the_earlier_video(lnrsi, name):
    ffmpeg(f"{PICTURE} -frames:v 12 a.mp4")
    line = ("motion", "a.mp4", "-k", 1, "--save-video", name, "--threads", 1)
    lnrsi(*line)
    assert len(ffmpeg(f"-i {name} -f rawvideo -pix_fmt gray -")) == 12 * 96 * 64
    earlier = Path(name).read_bytes()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier) - 20,) * 2)

    assert "cannot write the video" in lnrsi.refusal(*line, status=1, preexec_fn=limit_files)
    assert Path(name).read_bytes() == earlier
    assert not list(lnrsi.folder.glob(".lnrsi-*"))
