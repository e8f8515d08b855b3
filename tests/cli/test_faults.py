"""Faults while running leave earlier outputs whole and no temporary file behind."""

import os
import pty
import re
import resource
import select
import signal
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def unchanged(lnrsi, planes):
    """Saves planes.npy and earlier outputs, and checks at the end that no file has changed."""
    np.save("planes.npy", planes[0])
    Path("labels.txt").write_text("earlier\n")
    Path("w.mtx").write_text("earlier\n")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in lnrsi.folder.rglob("*")}

    before = contents()
    yield
    assert contents() == before


CLUSTER = ("cluster", "planes.npy", "-k", 3, "-o", "labels.txt")


def test_a_full_disk_replaces_no_output(lnrsi, unchanged):
    def limit_files():  # The labels fit, but the graph does not.
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    message = lnrsi.refusal(*CLUSTER, "--affinity", "w.mtx", status=1, preexec_fn=limit_files)
    assert "cannot write w.mtx" in message
    lnrsi.refusal("rpca", "planes.npy", "-o", "new/parts", status=1, preexec_fn=limit_files)


def test_full_standard_output_is_a_failure(lnrsi, unchanged):
    with open("/dev/full", "w") as full:
        assert "No space left" in lnrsi.refusal(*CLUSTER[:4], status=1, stdout=full)


def test_bad_input_replaces_no_output(lnrsi, unchanged):
    lnrsi.refusal(*CLUSTER, "--neighbours", 60)
    assert "line 2" in lnrsi.refusal("cluster", "-", "-o", "labels.txt", input="1,2\n3,inf\n")


@pytest.mark.parametrize("output", ["absent/a.txt", "labels.txt/a.txt", ".", "new/"])
def test_an_unwritable_output_is_found_before_the_input_is_read(lnrsi, unchanged, output):
    assert f"cannot write {output}" in lnrsi.refusal("cluster", "absent.npy", "--json", output)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused(lnrsi):
    Path("locked").mkdir(0o555)
    assert "Permission denied" in lnrsi.refusal("rpca", "absent.npy", "-o", "locked/parts")


def test_no_output_replaces_an_input_or_another_output(lnrsi, unchanged, tmp_path_factory):
    link = tmp_path_factory.mktemp("elsewhere") / "link"
    link.symlink_to(lnrsi.folder / "planes.npy")
    for output in ("./planes.npy", link):
        assert "it is an input" in lnrsi.refusal(*CLUSTER, "--affinity", output)
    assert "it is an input" in lnrsi.refusal(*CLUSTER, "--truth", "labels.txt")
    assert "two outputs" in lnrsi.refusal(*CLUSTER, "--json", "./labels.txt")
    with open("planes.npy") as points:
        assert "it is an input" in lnrsi.refusal("cluster", "-", "-o", "planes.npy", stdin=points)


def test_a_replaced_file_keeps_its_link_and_its_mode(lnrsi, planes):
    np.save("planes.npy", planes[0])
    Path("private.txt").touch(0o600)
    Path("labels.txt").symlink_to("private.txt")
    lnrsi(*CLUSTER)
    assert Path("labels.txt").is_symlink()
    assert Path("private.txt").stat().st_mode & 0o777 == 0o600
    assert len(np.loadtxt("private.txt")) == 60


def test_a_closed_pipe_still_leaves_the_files(lnrsi, planes):
    np.save("planes.npy", planes[0])
    reader, writer = os.pipe()
    os.close(reader)
    message = lnrsi.refusal(*CLUSTER[:4], "--affinity", "w.mtx", status=1, stdout=writer)
    os.close(writer)
    assert "Broken pipe" in message
    assert Path("w.mtx").read_text().startswith("%%MatrixMarket")


def read_until(terminal, word):
    shown = b""
    while word not in shown:
        assert select.select([terminal], [], [], 60)[0], shown
        shown += os.read(terminal, 1000)


@pytest.mark.parametrize("stage", [b"read", b"represent"])
def test_a_terminal_shows_progress_and_ctrl_c_ends_the_run(lnrsi, unchanged, stage):
    terminal, screen = pty.openpty()
    endless = ("--solver", "ladmap", "--tolerance", 1e-300, "--max-iterations", 10**9)
    line = lnrsi.line("cluster", "-", "-o", "labels.txt", *endless)
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=screen) as process:
        os.close(screen)
        if stage != b"read":
            np.savetxt(process.stdin, np.random.default_rng(0).normal(size=(200, 9)))
            process.stdin.close()
        try:
            read_until(terminal, stage)
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    read_until(terminal, b"interrupted")
    os.close(terminal)


def test_the_next_run_clears_what_a_killed_one_left(lnrsi, planes):
    Path("frames").mkdir()
    Image.effect_noise((400, 300), 50).save("frames/0.png")
    for i in range(1, 2000):
        os.link("frames/0.png", f"frames/{i}.png")
    np.save("planes.npy", planes[0])
    again = ("convert", "planes.npy", "-o", "out/copy.npy")

    def leftovers():
        return [path for path in Path("out").glob(".lnrsi-*") if path.is_dir()]

    with subprocess.Popen(lnrsi.line("background", "frames", "-o", "out")) as process:
        while not leftovers():
            assert process.poll() is None
        process.send_signal(signal.SIGSTOP)
        Path("out/.lnrsi-notes").touch()
        lnrsi(*again)
        assert leftovers(), "those of a living run must stay"
        process.kill()
    lnrsi(*again)
    assert sorted(os.listdir("out")) == [".lnrsi-notes", "copy.npy"]


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_any_address_space_limit_gives_a_result_or_a_refusal(lnrsi, limit):
    np.save("a.npy", np.random.default_rng(0).normal(size=(1200, 50)))
    statuses = []
    for megabytes in (120, 200, 250, 300, 380, 600, 1500):
        done = subprocess.run(
            lnrsi.line("cluster", "a.npy", "-k", 3, "-q", "--threads", 8),
            preexec_fn=partial(resource.setrlimit, limit, (megabytes << 20,) * 2),
            capture_output=True,
            text=True,
            timeout=120,
        )
        statuses.append(done.returncode)
        assert len(done.stdout.split()) == 1200 or re.match("lnrsi: .*(ulimit|memory)", done.stderr)
    assert statuses[0] == 2 and statuses[-2:] == [0, 0]


def test_a_name_in_brackets_is_a_file(lnrsi):
    Path("[a]").write_text("1.5,2\n")
    Path("a").write_text("3.5,4\n")
    assert lnrsi.read("[a]", "a", "--threads", 1, "[a]")[:, 0].tolist() == [1.5, 3.5, 1.5]
