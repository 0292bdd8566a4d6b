import numpy as np
import pytest
from scipy import sparse

from embedkit.algebra.operator import Operator
from embedkit.algebra.svd import svd
from embedkit.blocks import RowBlocks


def operator(matrix, mean=None):
    return Operator.of(RowBlocks.of(sparse.csr_array(matrix, dtype=np.float32)), mean)


def zipfian(rows, columns, seed=0):
    """Raw counts, whose singular values span orders of magnitude."""
    rates = 3000 * np.outer(1 / np.arange(1, rows + 1), 1 / np.arange(1, columns + 1))
    return np.random.default_rng(seed).poisson(rates + 0.01).astype(float)


@pytest.mark.parametrize("width", [1, 31, 32, 70])
def test_products_from_both_sides_equal_numpy(width, monkeypatch):
    monkeypatch.setattr("embedkit.workspace.base.BLOCK_CELLS", 40)
    matrix, random = np.minimum(zipfian(90, 200), 3), np.random.default_rng(0)
    centred, ours = matrix - matrix.mean(0), operator(matrix, matrix.mean(0))
    right, left = (random.random((size, width), np.float32) for size in (200, 90))
    np.testing.assert_allclose(ours @ right, centred @ right, atol=1e-3)
    np.testing.assert_allclose(ours.T @ left, centred.T @ left, atol=1e-3)


@pytest.mark.parametrize("shape", [(40, 30), (30, 900), (900, 30), (800, 900), (1600, 700)])
@pytest.mark.parametrize("centre", [False, True])
def test_equals_lapack(shape, centre):
    matrix = zipfian(*shape)
    mean = matrix.mean(0) if centre else None
    u, s, _ = np.linalg.svd(matrix - (mean if centre else 0), full_matrices=False)
    u = u[:, :10] * np.sign(u[np.abs(u).argmax(0), np.arange(len(s))])[:10]
    found = svd(operator(matrix, mean), 10, power=0.5, precise=True, seed=0)
    np.testing.assert_allclose(found.values, s[:10], rtol=2e-3)
    np.testing.assert_allclose(found.vectors, u * s[:10] ** 0.5, atol=0.05)
    projected = (matrix - (mean if centre else 0)) @ found.axes()
    np.testing.assert_allclose(projected, found.vectors, atol=0.05)


def test_high_accuracy_converges_on_a_flat_spectrum():
    matrix = sparse.random_array((1500, 1500), density=0.01, rng=0).toarray()
    expected = np.linalg.svd(matrix, compute_uv=False)[:50]
    high, normal = (svd(operator(matrix), 50, power=1, precise=p, seed=0) for p in (True, False))
    np.testing.assert_allclose(high.values, expected, rtol=1e-3)
    assert np.abs(normal.values - expected).max() > np.abs(high.values - expected).max()


def test_a_singular_value_may_repeat_more_often_than_a_block_is_wide():
    found = svd(operator(2 * np.eye(1000)), 100, power=0, precise=False, seed=0)
    np.testing.assert_allclose(found.values, np.full(100, 2), rtol=1e-4)
    np.testing.assert_allclose(found.vectors.T @ found.vectors, np.eye(100), atol=1e-4)


@pytest.mark.parametrize("size", [20, 1000])
def test_a_low_rank_gives_fewer_factors(size):
    matrix = np.kron(np.diag([5, 4, 3, 2]), np.ones((size // 4, size // 4)))
    found = svd(operator(matrix), 10, power=1, precise=False, seed=0)
    np.testing.assert_allclose(found.values, np.array([5, 4, 3, 2]) * size / 4, rtol=1e-4)


@pytest.mark.parametrize("shape", [(200, 3000), (1500, 900), (2000, 700)])
@pytest.mark.parametrize("centre", [False, True])
def test_one_huge_column_does_not_drown_the_rest(shape, centre):
    matrix = sparse.random_array(shape, density=0.01, rng=0).toarray()
    matrix[:, 0] = np.random.default_rng(0).uniform(0, 3000, len(matrix))
    mean = matrix.mean(0) * centre
    found = svd(operator(matrix, mean), 20, power=1, precise=True, seed=0)
    expected = np.linalg.svd(matrix - mean, compute_uv=False)[:20]
    np.testing.assert_allclose(found.values, expected, rtol=2e-3)
    np.testing.assert_allclose((matrix - mean) @ found.axes(), found.vectors, atol=0.02)
