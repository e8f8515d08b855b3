"""Python and the command give the same answers, and exchange models."""

import json
from pathlib import Path

import lnrsi
import moving_scenes
import numpy as np
import pytest
import scenes
from scipy.io import mmread
from sklearn.datasets import load_digits

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def numbers(printed):
    return np.array(printed.split(), int)


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (lnrsi.LNRSI(), ""),
        (lnrsi.LNRSI(4, random_state=7, outliers=True), "-k 4 --seed 7 --outliers"),
        (
            lnrsi.LNRSI(
                4, locality=0.2, fit_weight=3, neighbours=7, rank=9, affine=True, clean=0.3
            ),
            "-k 4 --locality 0.2 --fit 3 --neighbours 7 --rank 9 --affine --clean 0.3",
        ),
        (
            lnrsi.LNRSI(4, low_rank="frobenius", solver="ladmap", loss="l21", tolerance=0.01),
            "-k 4 --low-rank frobenius --solver ladmap --loss l21 --tolerance 0.01",
        ),
        (lnrsi.RSI(4, clean=0.4), "-k 4 --method rsi --clean 0.4"),
        (lnrsi.SIM(4, unit_length=False), "-k 4 --method sim --no-unit-length"),
        (lnrsi.LRR(4, max_iterations=9), "-k 4 --method lrr --max-iterations 9"),
        (lnrsi.SSC(4, l1_ratio=0.5), "-k 4 --method ssc --l1-ratio 0.5"),
        (lnrsi.OMP(4), "-k 4 --method omp"),
        (lnrsi.LSR(4, zero_diagonal=False), "-k 4 --method lsr --no-zero-diagonal"),
        (lnrsi.KNN(4), "-k 4 --method knn"),
        (lnrsi.LLE(4), "-k 4 --method lle"),
        (lnrsi.Eigenmaps(4), "-k 4 --method eigenmaps"),
    ],
)
def test_labels_settings_and_graph_agree(estimator, options, command):
    X, _ = lnrsi.make_subspaces(120, 12, n_clusters=4, noise=0.4, outliers=0.05)
    np.save("X.npy", X)
    printed = command(
        "cluster", "X.npy", *options.split(), "--json", "s.json", "--affinity", "A.mtx"
    )
    assert np.array_equal(estimator.fit_predict(X), numbers(printed))
    with open("s.json") as file:
        assert estimator.summary_["settings"] == json.load(file)["settings"]
    assert np.allclose(estimator.affinity_matrix_.toarray(), mmread("A.mtx").toarray())


def test_models_of_handwriting_pass_both_ways(command):
    images = load_digits().images.astype(np.uint8)
    np.save("old.npy", images[:500])
    np.save("new.npy", images[500:700])
    printed = command(
        "cluster", "old.npy", "-k", 10, "--features", "strokes", "--save-model", "theirs"
    )
    fitted = lnrsi.LNRSI(10, features="strokes").fit(images[:500])
    assert np.array_equal(fitted.labels_, numbers(printed))

    expected = fitted.predict(images[500:700])
    fitted.save("ours")
    assert np.array_equal(numbers(command("predict", "ours", "new.npy")), expected)
    assert np.array_equal(lnrsi.load("theirs").predict(images[500:700]), expected)
    assert lnrsi.load("theirs").n_clusters_ == 10
    with pytest.raises(ValueError, match="expecting 64 features"):
        lnrsi.load("theirs").predict(np.ones((2, 5)))


def test_a_bad_model_file_or_place_is_refused(subspaces, tmp_path):
    (tmp_path / "model").write_text("1,2,3")
    with pytest.raises(ValueError, match="not an lnrsi model"):
        lnrsi.load(tmp_path / "model")
    with pytest.raises((ValueError, OSError), match="absent"):
        lnrsi.LNRSI(3).fit(subspaces[0]).save(tmp_path / "absent" / "model")


def test_scenes_and_their_motions_agree(command):
    command("synth", "motion", "-o", "tracks.npy", "--broken", 0.2, "--seed", 3)
    tracks, truth = lnrsi.make_scene(broken=0.2, random_state=3)
    assert np.array_equal(tracks, np.load("tracks.npy"), equal_nan=True)
    fitted = lnrsi.MotionSegmentation(3).fit(lnrsi.read_tracks("tracks.npy").data)
    assert np.array_equal(fitted.labels_, numbers(command("motion", "tracks.npy", "-k", 3)))
    assert fitted.n_motions_ == 3
    assert lnrsi.score(fitted.labels_, truth).error < 0.05


def test_masks_and_their_points_agree(command):
    frames, owners = moving_scenes.crossing([(-2.5, 1)], frames=6, size=(160, 120))
    scenes.write_video(Path("clip.avi"), frames, "FFV1")
    printed = command("motion", "clip.avi", "--masks", "masks", "--save-tracks", "tracks.npy")
    found = lnrsi.segment_video(frames[..., ::-1], tracks=True)
    assert np.array_equal(found.labels, numbers(printed)) and found.summary["k"] == 2
    assert np.array_equal(found.masks, scenes.read_images(Path("masks")))
    assert np.array_equal(found.tracks, np.load("tracks.npy"), equal_nan=True)
    assert np.mean(found.masks == owners) > 0.95


def test_real_tracks_agree(command, data):
    path = data / "hopkins155" / "cars10_truth.mat"
    read = lnrsi.read_tracks(path, truth="s")
    labels = lnrsi.MotionSegmentation(3).fit_predict(read.data)
    assert np.array_equal(labels, numbers(command("motion", path, "-k", 3)))
    assert lnrsi.score(labels, read.target).error < 0.1


def test_robust_pca_agrees(command):
    command("synth", "-o", "X.npy", "-n", 80, "-k", 1, "--corrupted-entries", 0.05)
    X, _ = lnrsi.make_subspaces(80, n_clusters=1, corrupted_entries=0.05)
    command("rpca", "X.npy", "-o", "parts")
    fitted = lnrsi.RobustPCA().fit(X)
    assert np.array_equal(fitted.low_rank_, np.load("parts/low_rank.npy"))
    assert np.array_equal(fitted.sparse_, np.load("parts/sparse.npy"))
