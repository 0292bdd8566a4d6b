"""Truncated singular value decomposition, through the eigenvectors of A Aᵀ."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from embedkit import progress, threads
from embedkit.algebra.dense import ROWS_PER_TASK
from embedkit.algebra.lanczos import Krylov
from embedkit.algebra.operator import Operator
from embedkit.algebra.product import PANEL
from embedkit.arrays import Array
from embedkit.errors import InputError

# As shares of the largest singular value: the least that one float32 solve finds reliably, and the
# least that is more than rounding error.
RELIABLE, NEGLIGIBLE = 3e-3, 2e-6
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
    size = int((3.5 if precise else 2) * count) + 5 * PANEL
    if matrix.shape[0] <= size + 8 * PANEL:
        return _direct(matrix, count)
    most = min(3 * size, matrix.shape[0] - 4 * PANEL) if precise else size
    space = Krylov(matrix, most, seed)
    with progress.task("Factorising", size, "directions") as advance:
        while True:
            space.grow(size, advance)
            values, vectors, residuals = space.ritz(count)
            allowed = TOLERANCE * np.maximum(values, RELIABLE**2 * values[0])
            if size == most or (np.linalg.norm(residuals, axis=0) <= allowed).all():
                images = np.vstack([vectors * values, residuals])
                return _Eigenpairs(values, vectors, images, space.combine)
            size = min(most, space.size * 9 // 8)


def _fix_signs(vectors: Array) -> Array:
    """Flip columns in place, and give the signs that did it."""
    parts = [vectors[rows] for rows in threads.spans(len(vectors), ROWS_PER_TASK)]
    highest = np.max(threads.each(lambda part: part.max(axis=0), parts), axis=0)
    lowest = np.min(threads.each(lambda part: part.min(axis=0), parts), axis=0)
    signs = np.where(highest >= -lowest, np.float32(1), np.float32(-1))
    threads.each(lambda part: np.multiply(part, signs, out=part), parts)
    return signs


def _solve(
    matrix: Operator, dim: int, floor: float, *, power: float, precise: bool, seed: int
) -> Factors | None:
    """The leading factors that one solve finds reliably, with values above `floor`."""
    tall = matrix.shape[0] > 2 * matrix.shape[1]
    found = _eigenpairs(matrix.T if tall else matrix, dim, precise, seed)
    values = np.sqrt(np.maximum(found.values, 0))
    if not (count := np.count_nonzero(values > max(floor, RELIABLE * values[0]))):
        return None
    values = values[:count]
    # For a tall matrix the eigenvectors are V. Otherwise they are U, and V is Aᵀ U / S.
    scale = values ** (power - 1 if tall else power - 2)

    def axes(signs: Array | int) -> Array:
        combined = found.combine(found.vectors[:, :count] * scale * signs)
        return combined if tall else matrix.T @ combined

    vectors = matrix @ axes(1) if tall else found.combine(found.images[:, :count] * scale)
    return Factors(values, vectors, partial(axes, _fix_signs(vectors)))


def _joined(strong: Factors, weak: Factors, taken: Array) -> Factors:
    def axes() -> Array:
        rest = weak.axes()
        return np.hstack([strong.axes(), rest - taken @ (taken.T @ rest)])

    values, vectors = (
        np.append(strong.values, weak.values),
        np.hstack([strong.vectors, weak.vectors]),
    )
    return Factors(values, vectors, axes)


def svd(matrix: Operator, dim: int, *, power: float, precise: bool, seed: int) -> Factors:
    """At most `dim` factors: fewer if the matrix has a lower rank."""
    solve = partial(_solve, power=power, precise=precise, seed=seed)
    if (factors := solve(matrix, dim, 0)) is None:
        raise InputError("All rows are the same, so there is nothing to reduce. Give more text.")
    # Strong directions drown far weaker ones, as in raw counts, so take them out and solve again.
    while (missing := min(dim, *matrix.shape) - len(factors.values)) > 0:
        # Several float64 copies of the factors are alive below.
        matrix.rows.workspace.make_room(3 * 8 * min(dim, *matrix.shape) * sum(matrix.shape))
        taken = np.linalg.qr(factors.axes().astype(np.float64))[0].astype(np.float32)
        rest = matrix.less(matrix @ taken, taken)
        if (weak := solve(rest, missing, NEGLIGIBLE * factors.values[0])) is None:
            break
        factors = _joined(factors, weak, taken)
    return factors
