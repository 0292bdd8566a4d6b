"""The leading eigenpairs of A Aᵀ by block Lanczos with full reorthogonalisation.

For the same number of products, a Krylov space of narrow blocks holds the leading eigenvectors far
better than the repeated wide block of a randomised SVD (Musco and Musco 2015).
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from embedkit import progress, threads
from embedkit.algebra import dense
from embedkit.algebra.operator import Operator
from embedkit.algebra.product import PANEL, empty_panel
from embedkit.arrays import Array

Result = TypeVar("Result")

# A block's direction is spent if its squared length is below this share of the largest.
SPENT = 1e-13
# Unit vectors that keep this much squared length when the basis is taken out are orthogonal to it.
SETTLED = 0.25


def _orthonormaliser(gram: Array) -> tuple[Array, Array, Array]:
    """What makes a block orthonormal, what takes it back, and which new columns are spent."""
    squares, axes = np.linalg.eigh(gram)
    spent = squares <= max(SPENT * squares[-1], float(np.finfo(np.float32).tiny) ** 2)
    lengths = np.sqrt(np.where(spent, 1, squares))
    return (axes / lengths).astype(np.float32), (axes * lengths * ~spent).T, spent


class Krylov:
    """An orthonormal basis Q, grown a block at a time, and the block-tridiagonal Qᵀ A Aᵀ Q."""

    def __init__(self, matrix: Operator, capacity: int, seed: int) -> None:
        self._matrix, self._random = matrix, np.random.default_rng(seed)
        height, room = matrix.shape[0], capacity + 2 * PANEL
        # The basis is cut by the matrix's rows. A basis vector is a row of each part, so that room
        # that is never used is never touched.
        self._parts = [
            (rows, matrix.rows.workspace.scratch((room, rows.stop - rows.start)))
            for rows in threads.spans(height, dense.ROWS_PER_TASK)
        ]
        self._projected = np.zeros((room, room))
        self.size = 0
        """The basis vectors that the matrix has been applied to. One more block waits."""
        self._block = empty_panel(height)
        self._random.standard_normal(dtype=np.float32, out=self._block)
        self._append(dense.gram(self._block))

    def grow(self, size: int, advance: progress.Advance) -> None:
        while self.size < size:
            newest = slice(self.size, self.size + PANEL)
            recent = slice(max(0, self.size - PANEL), newest.stop)
            self._block = self._matrix @ (self._matrix.T @ self._block)
            overlap, gram = self._remove(recent)
            self._projected[newest, newest] = overlap[-PANEL:]
            self.size += PANEL
            self._projected[newest.stop : newest.stop + PANEL, newest] = self._append(gram)
            advance(PANEL)

    def _each(self, work: Callable[[slice, Array], Result]) -> list[Result]:
        """Call the work with each part's rows and its part of the basis."""
        return threads.each(lambda part: work(part[0], part[1]()), self._parts)

    def _remove(self, vectors: slice, scale: Array | None = None) -> tuple[Array, Array]:
        """Scale the block and take these basis vectors out. Returns the overlap and new Gram."""
        block = self._block

        def measure(rows: slice, basis: Array) -> Array:
            if scale is not None:
                block[rows] = block[rows] @ scale
            return basis[vectors] @ block[rows]

        def subtract(rows: slice, basis: Array) -> Array:
            block[rows] -= basis[vectors].T @ single
            precise = block[rows].astype(np.float64)
            return precise.T @ precise

        overlap = np.array(self._each(measure), np.float64).sum(axis=0)
        single = overlap.astype(np.float32)
        return overlap, np.sum(self._each(subtract), axis=0)

    def _append(self, gram: Array) -> Array:
        """Make the block, whose Gram matrix this is, the next basis vectors.

        Returns its coordinates in them.
        """
        block = self._block
        scale, coordinates, spent = _orthonormaliser(gram)
        settled = False
        while not settled:
            if spent.any():  # The Krylov space has run out, so carry on in random directions.
                block[:] = block @ scale
                block[:, spent] = self._random.standard_normal((len(block), spent.sum()))
                scale = np.eye(PANEL, dtype=np.float32)
            gram = self._remove(slice(self.size), scale)[1]
            settled = not spent.any() and np.linalg.eigvalsh(gram)[0] > SETTLED
            scale, change, spent = _orthonormaliser(gram)
            coordinates = change @ coordinates

        def store(rows: slice, basis: Array) -> None:
            block[rows] = block[rows] @ scale
            basis[self.size : self.size + PANEL] = block[rows].T

        self._each(store)
        return np.asarray(coordinates)

    def ritz(self, count: int) -> tuple[Array, Array, Array]:
        """The leading eigenvalues, their vectors in the basis, and residuals in the next block."""
        values, vectors = np.linalg.eigh(self._projected[: self.size, : self.size])
        values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
        return (
            values,
            vectors,
            self._projected[self.size : self.size + PANEL, : self.size] @ vectors,
        )

    def combine(self, coordinates: Array) -> Array:
        """The vectors with these coordinates in the basis."""
        single = coordinates.astype(np.float32)
        out = np.empty((len(self._block), single.shape[1]), np.float32)
        self._each(lambda rows, basis: np.matmul(basis[: len(single)].T, single, out=out[rows]))
        return out
