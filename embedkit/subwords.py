"""Fit a vector to each character n-gram, so that a word's n-grams add up to its vector.

With G the words by their n-grams and X the word vectors, this is the ridge regression G Z = X.
A word's vector becomes X + share G Z: where its own evidence is thin, its spelling fills in.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embedkit import progress, threads
from embedkit.algebra.dense import gram, map_rows
from embedkit.algebra.product import PANEL, times
from embedkit.algebra.transpose import transposed
from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks, csr
from embedkit.metrics import lengths, unit
from embedkit.ngrams import Ngrams, ngram_keys
from embedkit.vocabulary import Vocabulary

# What a file spends on each word beside its vector and its letters, and once on everything else.
WORD_BYTES, HEADER_BYTES = 48, 1 << 14


@dataclass(frozen=True)
class Settings:
    whitening: float = 0.35
    """From 0, which only centres the word vectors, to 0.5, which whitens them fully."""
    min_words: int = 2
    """An n-gram is used if the vocabulary holds it this many times."""
    penalty: float = 0.5
    trusted: float = 100.0
    """Words seen less often than this weigh less in the fit."""
    share: float = 1.5
    """Of G Z in a word's vector."""
    steps: int = 6


DEFAULTS = Settings()


def _room(vocabulary: Vocabulary, dim: int) -> int:
    """How many n-grams keep a file within twice the size of its word vectors."""
    letters = len("".join(vocabulary.words).encode())
    spare = len(vocabulary) * (4 * dim - WORD_BYTES) - letters - HEADER_BYTES
    room, fewest = spare // (2 * dim + 8), len(vocabulary) // 2
    # Tiny vectors weigh less than their words and the header, so nothing can meet the bound.
    return room if room >= fewest else max(fewest, 256)


def _design(words: list[str], min_words: int, most: int) -> tuple[Array, Sparse]:
    """The keys of the commonest n-grams, and G."""
    owners, keys = ngram_keys(words)
    distinct, which, uses = np.unique(keys, return_inverse=True, return_counts=True)
    chosen = np.flatnonzero(uses >= min_words)
    chosen = np.sort(chosen[np.argsort(-uses[chosen], kind="stable")[:most]])
    column = np.full(len(distinct), -1, np.int32)
    column[chosen] = np.arange(len(chosen))
    columns = column[which]
    sizes = np.bincount(owners[columns >= 0], minlength=len(words))
    data = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes).astype(np.float32)
    indptr = np.append(0, np.cumsum(sizes))
    return distinct[chosen], csr(data, columns[columns >= 0], indptr, len(chosen))


class _Ridge:
    """Solves (Gᵀ W G + penalty) Z = Gᵀ W X by conjugate gradients.

    G's columns are scaled so that the system has a unit diagonal, which speeds that up.
    """

    def __init__(self, design: Sparse, weights: Array, penalty: float) -> None:
        self.scale = ((design.multiply(design).T @ weights + penalty) ** -0.5)[:, None]
        self._penalty = penalty * self.scale**2
        scaled = design @ sparse.diags_array(self.scale[:, 0])
        self.design = RowBlocks.of(scaled)
        self._back = transposed(RowBlocks.of(sparse.diags_array(weights) @ scaled))

    def solve(self, target: Array, steps: int) -> Array:
        """Z / scale."""
        residual = np.ascontiguousarray(times(self._back, target))
        solution, direction, size = np.zeros_like(residual), np.zeros_like(residual), np.inf
        spare = np.empty_like(residual)
        for _ in range(steps):
            size, before = np.vdot(residual, residual), size
            if size < 1e-20:
                break
            direction *= size / before
            direction += residual
            image = times(self._back, times(self.design, direction))
            image += np.multiply(direction, self._penalty, out=spare)
            step = size / np.vdot(direction, image)
            solution += np.multiply(direction, step, out=spare)
            residual -= np.multiply(image, step, out=spare)
        return solution


def _standardised(vectors: Array, whitening: float) -> Array:
    """Unit rows, centred and partly whitened, so that no direction is common to many words."""
    rows = map_rows(unit, vectors, np.empty_like(vectors))
    mean = rows.mean(axis=0, dtype=float).astype(np.float32)
    map_rows(lambda part: unit(part - mean) * part.any(axis=1, keepdims=True), rows, rows)
    variances, axes = np.linalg.eigh(gram(rows, np.float32))
    # Directions that hardly vary hold rounding error, which must not be blown up.
    damping = np.maximum(variances / (np.median(variances) / 4 + 1e-12), 1) ** -whitening
    whiten = ((axes * damping) @ axes.T).astype(np.float32)
    return map_rows(lambda part: unit(part @ whiten), rows, rows)


def footprint(words: int, dim: int) -> float:
    """The bytes that `with_subwords` adds: its results, G, and each thread's panels."""
    panels = min(threads.available(), -(-dim // PANEL))
    return words * (2 * 4 * dim + 1000 + panels * 14 * 4 * PANEL)


def with_subwords(
    vocabulary: Vocabulary, vectors: Array, settings: Settings = DEFAULTS
) -> tuple[Array, Ngrams | None]:
    """The improved word vectors, and the n-grams if the words share any."""
    dim, seen = vectors.shape[1], lengths(vectors)[:, None] > 0
    keys, design = _design(vocabulary.words, settings.min_words, _room(vocabulary, dim))
    if not len(keys):
        return vectors, None
    weights = np.minimum(1, np.sqrt(vocabulary.frequencies / settings.trusted)) * seen[:, 0]
    ridge = _Ridge(design, weights.astype(np.float32), settings.penalty)
    words, ngrams = (
        _standardised(vectors, settings.whitening),
        np.empty((len(keys), dim), np.float16),
    )

    def fit(columns: slice) -> int:
        fitted = ridge.solve(words[:, columns], settings.steps)
        words[:, columns] += times(ridge.design, fitted) * (np.float32(settings.share) * seen)
        ngrams[:, columns] = fitted * ridge.scale
        return len(fitted.T)

    with progress.task("Fitting subwords", dim, "dimensions") as advance:
        for done in threads.stream(fit, threads.spans(dim, PANEL)):
            advance(done)
    return words, Ngrams(keys, ngrams)
