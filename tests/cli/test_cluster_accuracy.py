"""The defaults on public data, and on copies that they were not chosen on."""

from pathlib import Path

import datasets
import numpy as np
import pytest
from common import error
from sklearn import datasets as bundled
from sklearn.cluster import KMeans, SpectralClustering


def error_of(lnrsi, points, truth, *options):
    np.save("points.npy", points)
    return error(lnrsi.labels("cluster", "points.npy", "-k", len(set(truth)), *options), truth)


@pytest.mark.parametrize(
    ("load", "options", "most"),
    [
        (datasets.usps, ["--features", "strokes"], 1.2),
        (datasets.mnist, ["--features", "strokes"], 1.2),
        (datasets.usps, [], 4),
        (datasets.mnist, [], 3.3),
        (datasets.yale_b, [], 5),
        (datasets.orl, [], 17),
        (datasets.coil20, [], 1),
    ],
)
def test_error_on_public_data(lnrsi, data, load, options, most):
    points, truth = load()
    order = np.random.default_rng(0).permutation(len(truth))
    assert error_of(lnrsi, points[order], truth[order], *options) <= most


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_tables_are_no_worse_than_with_scikit_learn(lnrsi, name):
    points, truth = getattr(bundled, f"load_{name}")(return_X_y=True)
    k = len(set(truth))
    peers = [KMeans(k, n_init=10), SpectralClustering(k, affinity="nearest_neighbors")]
    best = min(error(peer.set_params(random_state=0).fit_predict(points), truth) for peer in peers)
    assert error_of(lnrsi, points, truth) <= best + 2


def test_partly_covered_faces_are_repaired(lnrsi, data):
    faces, truth = datasets.yale_b_10()
    images = faces.reshape(-1, 42, 48).copy()
    random = np.random.default_rng(1)
    for image in random.choice(640, 192, replace=False):
        top, left = random.integers(0, 23, 2)
        images[image, top : top + 20, left : left + 20] = random.uniform(0, faces.max(), (20, 20))
    assert error_of(lnrsi, images, truth) <= 8


def test_a_model_of_usps_labels_its_test_part(lnrsi, data):
    np.save("train.npy", datasets.usps("train")[0])
    images, truth = datasets.usps("test")
    np.save("test.npy", images)
    lnrsi("cluster", "train.npy", "-k", 10, "--features", "strokes", "--save-model", "model.npz")
    assert error(lnrsi.labels("predict", "model.npz", "test.npy"), truth) <= 3.5


def test_a_version_1_model_still_opens(lnrsi):
    """The fixture was fitted on the `planes` points. It must never be written again."""
    angles = np.pi * (np.arange(20) + 0.5) / 20
    np.save("new.npy", np.kron(np.eye(3), np.column_stack([np.cos(angles), np.sin(angles)])))
    labels = lnrsi.labels("predict", Path(__file__).with_name("model_v1.npz"), "new.npy")
    assert labels.tolist() == np.repeat(np.arange(3), 20).tolist()
