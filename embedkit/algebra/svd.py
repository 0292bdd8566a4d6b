"""Truncated singular value decomposition, through the eigenvectors of A Aᵀ."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from embedkit import progress, threads
from embedkit.algebra.dense import ROWS_PER_TASK
from embedkit.algebra.lanczos import Krylov
from embedkit.algebra.operator import Operator
from embedkit.algebra.product import PANEL
from embedkit.arrays import Array
from embedkit.errors import InputError

# Below this share of the largest eigenvalue, a direction is rounding error.
NEGLIGIBLE = 1e-12
DOUBTFUL = 1e-6
# For high accuracy: the largest residual of an eigenpair, as a share of its eigenvalue.
TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class Factors:
    """A ≈ U S Vᵀ, with signs such that the largest entry in each column of U is positive."""

    values: Array
    vectors: Array
    """A V S^(power - 1), which is U S^power."""
    axes: Callable[[], Array]
    """Computes V S^(power - 1), which takes any row to its vector."""


@dataclass(frozen=True, eq=False)
class _Eigenpairs:
    """Eigenvalues of A Aᵀ. The vectors U, and A Aᵀ U, are coordinates for `combine` to expand."""

    values: Array
    vectors: Array
    images: Array
    combine: Callable[[Array], Array]


def _direct(matrix: Operator, count: int) -> _Eigenpairs:
    values, vectors = np.linalg.eigh(matrix.T.gram())
    values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
    return _Eigenpairs(values, vectors, vectors * values, lambda own: own.astype(np.float32))


def _eigenpairs(matrix: Operator, count: int, precise: bool, seed: int) -> _Eigenpairs:
    size = 7 * count // 2 + 5 * PANEL if precise else 2 * count + 5 * PANEL
    if matrix.shape[0] <= size + 8 * PANEL:
        return _direct(matrix, count)
    most = min(3 * size, matrix.shape[0] - 4 * PANEL) if precise else size
    space = Krylov(matrix, most, seed)
    with progress.task("Factorising", size, "directions") as advance:
        while True:
            space.grow(size, advance)
            values, vectors, residuals = space.ritz(count)
            errors = np.linalg.norm(residuals, axis=0)
            if size == most or (errors <= TOLERANCE * values + NEGLIGIBLE * values[0]).all():
                break
            size = min(most, space.size * 9 // 8)
    images = np.vstack([vectors * values, residuals])
    # In float32 the smallest values may be nothing but rounding. |Aᵀ u| tells.
    if len(doubtful := np.flatnonzero(values < DOUBTFUL * values[0])):
        measured = np.square(matrix.T @ space.combine(vectors[:, doubtful])).sum(axis=0)
        values[doubtful[measured < values[doubtful] / 2]] = 0
    return _Eigenpairs(values, vectors, images, space.combine)


def _fix_signs(vectors: Array) -> Array:
    parts = [vectors[rows] for rows in threads.spans(len(vectors), ROWS_PER_TASK)]
    highest = np.max(threads.each(lambda part: part.max(axis=0), parts), axis=0)
    lowest = np.min(threads.each(lambda part: part.min(axis=0), parts), axis=0)
    signs = np.where(highest >= -lowest, np.float32(1), np.float32(-1))
    threads.each(lambda part: np.multiply(part, signs, out=part), parts)
    return signs


def svd(matrix: Operator, dim: int, *, power: float, precise: bool, seed: int) -> Factors:
    """At most `dim` factors: fewer if the matrix has a lower rank."""
    tall = matrix.shape[0] > 2 * matrix.shape[1]
    found = _eigenpairs(matrix.T if tall else matrix, dim, precise, seed)
    real = found.values > NEGLIGIBLE * max(found.values[0], 0)
    if not real.any():
        raise InputError("All rows are the same, so there is nothing to reduce. Give more text.")
    values = np.sqrt(found.values[real])
    scale = values ** (power - 1 if tall else power - 2)

    def axes() -> Array:
        near = found.combine(found.vectors[:, real] * scale)
        return near if tall else matrix.T @ near

    vectors = matrix @ axes() if tall else found.combine(found.images[:, real] * scale)
    scale *= _fix_signs(vectors)
    return Factors(values, vectors, axes)
