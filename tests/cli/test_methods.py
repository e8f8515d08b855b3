"""Each method, through the command, against cvxpy, NumPy or scikit-learn."""

import cvxpy as cp
import numpy as np
import pytest
from common import error
from scipy.io import mmread
from sklearn.linear_model import orthogonal_mp
from sklearn.neighbors import NearestNeighbors, kneighbors_graph
from sklearn.preprocessing import normalize

METHODS = ["lnrsi", "rsi", "sim", "lrr", "ssc", "omp", "lsr", "knn", "lle", "eigenmaps"]
N = 18


@pytest.fixture
def points(lnrsi):
    """Noisy unit points near three planes in five dimensions, saved as points.npy."""
    random = np.random.default_rng(0)
    planes = [random.normal(size=(N // 3, 2)) @ random.normal(size=(2, 5)) for _ in range(3)]
    points = np.vstack(planes) + 0.2 * random.normal(size=(N, 5))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    np.save("points.npy", points)
    return points


def represent(lnrsi, options):
    """The coefficients that the command writes, and its summary."""
    outputs = ["--representation", "z.mtx"]
    summary = lnrsi.summary("cluster", "points.npy", "-k", 3, *outputs, *options.split())
    return mmread("z.mtx").toarray(), summary


def assert_optimal(lnrsi, options, z, objective, constraints=()):
    """The command's coefficients are feasible, and as good as cvxpy's."""
    optimum = cp.Problem(cp.Minimize(objective), constraints).solve(solver="CLARABEL")
    z.value, summary = represent(lnrsi, options)
    assert summary["convergence"]["status"] == "converged"
    assert objective.value == pytest.approx(optimum, rel=1e-4)
    assert summary["convergence"]["objective"] == pytest.approx(optimum, rel=1e-4)
    assert all(np.max(constraint.violation()) < 1e-4 for constraint in constraints)


def loss_of(residual, loss, fit):
    if loss == "squared":
        return fit / 2 * cp.sum_squares(residual)
    return fit * cp.sum(cp.norm(residual, axis=1))


@pytest.mark.parametrize("solver", ["admm", "ladmap"])
@pytest.mark.parametrize("low_rank", ["nuclear", "frobenius"])
def test_dense_lnrsi(lnrsi, points, low_rank, solver):
    basis, singular, _ = np.linalg.svd(points, full_matrices=False)
    shape = basis * singular / np.sqrt(singular**2 + 1 / 8)
    shape /= np.linalg.norm(shape, axis=1, keepdims=True)
    cosines = shape @ shape.T
    distances = np.sqrt(np.maximum(2 - 2 * abs(cosines), 0))
    c = cp.Variable((N, N))
    z = cp.multiply(np.sign(cosines), c)
    objective = cp.normNuc(c) if low_rank == "nuclear" else cp.sum_squares(c) / 2
    objective += 0.2 * cp.sum(cp.multiply(distances, z)) + loss_of(
        points - c @ points, "squared", 8
    )
    options = f"--solver {solver} --low-rank {low_rank} --fit 8 --locality 0.2 --clean 0"
    assert_optimal(lnrsi, options + " --tolerance 1e-6", c, objective, [z >= 0])


@pytest.mark.parametrize(("loss", "fit"), [("l21", 0.4), ("squared", 2)])
def test_lrr(lnrsi, points, loss, fit):
    z = cp.Variable((N, N))
    objective = cp.normNuc(z) + loss_of(points - z @ points, loss, fit)
    assert_optimal(lnrsi, f"--method lrr --loss {loss} --fit {fit}", z, objective)


@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize("ratio", [1, 0.7])
def test_ssc(lnrsi, points, ratio, affine):
    z = cp.Variable((N, N))
    objective = ratio * cp.sum(cp.abs(z)) + (1 - ratio) / 2 * cp.sum_squares(z)
    objective += loss_of(points - z @ points, "squared", 15)
    constraints = [cp.diag(z) == 0] + [cp.sum(z, axis=1) == 1] * affine
    options = "--method ssc --fit 15 --no-unit-length" + " --affine" * affine
    assert_optimal(lnrsi, f"{options} --l1-ratio {ratio}", z, objective, constraints)
    if ratio == 1:
        admm = "--solver admm --tolerance 1e-8 --max-iterations 200000"
        assert_optimal(lnrsi, f"{options} {admm}", z, objective, constraints)


@pytest.mark.parametrize("zero_diagonal", [False, True])
def test_lsr(lnrsi, points, zero_diagonal):
    z = cp.Variable((N, N))
    objective = cp.sum_squares(z) / 2 + loss_of(points - z @ points, "squared", 5)
    flag = "--zero-diagonal" if zero_diagonal else "--no-zero-diagonal"
    constraints = [cp.diag(z) == 0] * zero_diagonal
    assert_optimal(lnrsi, f"--method lsr --fit 5 {flag}", z, objective, constraints)


def test_sim(lnrsi, points):
    basis = np.linalg.svd(points)[0][:, :4]
    z, _ = represent(lnrsi, "--method sim --rank 4")
    np.testing.assert_allclose(z, basis @ basis.T, atol=1e-5)


def test_rsi(lnrsi, points):
    clean = cp.Variable(points.shape)
    objective = cp.normNuc(clean) + loss_of(points - clean, "l21", 0.6)
    optimum = cp.Problem(cp.Minimize(objective)).solve(solver="CLARABEL")
    z, _ = represent(lnrsi, "--method rsi --clean 0.6 --rank 3 --cleaned clean.npy")
    clean.value = np.load("clean.npy")
    assert objective.value == pytest.approx(optimum, rel=1e-4)
    assert np.linalg.norm(points - clean.value) > 0.1
    basis = np.linalg.svd(clean.value)[0][:, :3]
    np.testing.assert_allclose(z, basis @ basis.T, atol=1e-4)


def test_omp(lnrsi, points):
    z, _ = represent(lnrsi, "--method omp --neighbours 3 --tolerance 1e-6")
    for i, point in enumerate(points):
        expected = orthogonal_mp(np.delete(points, i, axis=0).T, point, n_nonzero_coefs=3)
        np.testing.assert_allclose(z[i], np.insert(expected, i, 0), atol=1e-5)


@pytest.fixture(params=[0, 0.15], ids=["noiseless", "noisy"])
def many_points(lnrsi, request):
    """Enough unit points, saved as points.npy, for the methods to screen them in bytes."""
    random = np.random.default_rng(2)
    groups = [random.normal(size=(700, 6)) @ random.normal(size=(6, 25)) for _ in range(3)]
    points = normalize(
        normalize(np.vstack(groups)) + request.param * normalize(random.normal(size=(2100, 25)))
    )
    np.save("points.npy", points)
    return points


@pytest.mark.parametrize("affine", [False, True])
@pytest.mark.parametrize("ratio", [1, 0.7])
def test_ssc_is_optimal_among_many_points(lnrsi, many_points, ratio, affine):
    options = f"--method ssc --fit 20 --no-unit-length --l1-ratio {ratio}" + " --affine" * affine
    z, summary = represent(lnrsi, options)
    assert summary["convergence"]["status"] == "converged"
    slopes = 20 * (many_points - z @ many_points) @ many_points.T - (1 - ratio) * z
    if affine:
        np.testing.assert_allclose(z.sum(axis=1), 1, atol=2e-4)
        slopes -= np.mean(slopes - ratio * np.sign(z), axis=1, where=z != 0, keepdims=True)
    np.fill_diagonal(slopes, 0)
    assert not z.diagonal().any()
    assert abs(slopes).max() < ratio + 2e-4
    np.testing.assert_allclose(slopes[z != 0], ratio * np.sign(z[z != 0]), atol=2e-4)


def test_omp_among_many_points(lnrsi, many_points):
    z, _ = represent(lnrsi, "--method omp --neighbours 4 --tolerance 1e-6")
    for i in range(0, len(many_points), 7):
        others = np.delete(many_points, i, axis=0).T
        expected = orthogonal_mp(others, many_points[i], n_nonzero_coefs=4)
        np.testing.assert_allclose(z[i], np.insert(expected, i, 0), atol=1e-5)


def test_knn_and_eigenmaps(lnrsi, points):
    distances = kneighbors_graph(points, 4, mode="distance").toarray()
    z, _ = represent(lnrsi, "--method knn --neighbours 4 --no-unit-length")
    np.testing.assert_array_equal(z, distances > 0)
    z, _ = represent(lnrsi, "--method eigenmaps --neighbours 4 --no-unit-length")
    widths = distances.sum(axis=1, keepdims=True) / 4
    np.testing.assert_allclose(z, (distances > 0) * np.exp(-((distances / widths) ** 2)), atol=1e-5)


def test_lle(lnrsi, points):
    z, _ = represent(lnrsi, "--method lle --neighbours 4 --no-unit-length")
    for i, nearest in enumerate(NearestNeighbors(n_neighbors=4).fit(points).kneighbors()[1]):
        offsets = points[nearest] - points[i]
        gram = offsets @ offsets.T
        weights = np.linalg.solve(gram + 1e-3 * np.trace(gram) * np.eye(4), np.ones(4))
        np.testing.assert_allclose(z[i, nearest], weights / weights.sum(), atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_defaults_on_noisy_independent_subspaces(lnrsi, method):
    # Unlike those of `lnrsi synth`, these points vary in length.
    random = np.random.default_rng(1)
    groups = [random.normal(size=(60, 4)) @ random.normal(size=(4, 100)) for _ in range(5)]
    points = np.vstack(groups)
    points += 0.005 * np.linalg.norm(points, axis=1, keepdims=True) * random.normal(size=(300, 100))
    np.save("points.npy", points)
    labels = lnrsi.labels("cluster", "points.npy", "-k", 5, "--method", method)
    assert error(labels, np.repeat(range(5), 60)) <= 2


@pytest.mark.parametrize("method", METHODS[1:])
def test_duplicates_and_a_zero_row(lnrsi, planes, method):
    points, truth = planes
    np.save("points.npy", np.vstack([np.repeat(points, 12, axis=0), np.zeros(6)]))
    labels = lnrsi.labels("cluster", "points.npy", "-k", 3, "--method", method)
    assert error(labels[:-1], np.repeat(truth, 12)) == 0


@pytest.mark.parametrize("solver", ["admm", "ladmap"])
def test_either_solver_alone_is_block_diagonal(lnrsi, solver):
    lnrsi("synth", "-n", 120, "-k", 4, "-d", 16, "-o", "points.npy")
    truth = np.repeat(range(4), 30)
    options = ["-k", 4, "--solver", solver, "--affinity", "a.mtx"]
    assert error(lnrsi.labels("cluster", "points.npy", *options), truth) == 0
    affinity = mmread("a.mtx").toarray()
    assert affinity[truth[:, None] != truth].sum() < 0.01 * affinity.sum()
