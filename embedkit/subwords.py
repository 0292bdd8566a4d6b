"""Fit a vector to each character n-gram, so that a word's n-grams add up to its vector.

With G the words by their n-grams and X the word vectors, this is the ridge regression G Z = X.
A word's vector becomes X + G Z: where its own evidence is thin, its spelling fills in.
"""

from dataclasses import dataclass

import numpy as np

from embedkit import progress, threads
from embedkit.algebra.operator import Operator
from embedkit.algebra.product import PANEL
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks
from embedkit.metrics import lengths, unit
from embedkit.ngrams import Ngrams, ngram_keys
from embedkit.vocabulary import Vocabulary

# What a file spends on each word beside its vector and its letters, and once on everything else.
WORD_BYTES, HEADER_BYTES = 48, 1 << 15


@dataclass(frozen=True)
class Settings:
    min_words: int = 3
    """An n-gram is used if the vocabulary holds it this many times."""
    penalty: float = 1.0
    trusted: float = 100.0
    """Words seen less often than this weigh less in the fit."""
    share: float = 1.0
    steps: int = 8


def _room(vocabulary: Vocabulary, dim: int) -> int:
    """How many n-grams keep a file within twice the size of its word vectors."""
    letters = len("".join(vocabulary.words).encode())
    spare = len(vocabulary) * (4 * dim - WORD_BYTES) - letters - HEADER_BYTES
    return max(spare // (2 * dim + 8), len(vocabulary) // 2)


def _design(words: list[str], min_words: int, most: int) -> tuple[Array, RowBlocks]:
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
    return distinct[chosen], RowBlocks.from_arrays(data, columns[columns >= 0], indptr, len(chosen))


def _dots(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->j", one, other) + np.float32(1e-30))


def _ridge(design: Operator, weights: Array, target: Array, settings: Settings) -> Array:
    """Solve (Gᵀ W G + penalty) Z = Gᵀ W target by Jacobi-preconditioned conjugate gradients."""
    blocks = design.columns.blocks
    diagonal = np.concatenate([b.multiply(b) @ weights for b in blocks]) + settings.penalty
    residual = design.T @ (weights * target)
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = _dots(residual, direction)
    for _ in range(settings.steps):
        image = design.T @ (weights * (design @ direction)) + settings.penalty * direction
        step = size / _dots(direction, image)
        solution += step * direction
        residual -= step * image
        scaled = residual / diagonal
        size, before = _dots(residual, scaled), size
        direction = scaled + size / before * direction
    return solution


def with_subwords(
    vocabulary: Vocabulary, vectors: Array, settings: Settings = Settings()
) -> tuple[Array, Ngrams | None]:
    """The improved word vectors, and the n-grams if the words share any."""
    dim, seen = vectors.shape[1], lengths(vectors)[:, None] > 0
    keys, matrix = _design(vocabulary.words, settings.min_words, _room(vocabulary, dim))
    if not len(keys):
        return vectors, None
    design = Operator.of(matrix)
    vectors = unit(vectors)
    vectors = unit(vectors - vectors.mean(axis=0)) * seen
    weights = np.minimum(1, np.sqrt(vocabulary.frequencies / settings.trusted))[:, None] * seen
    ngrams = np.empty((len(keys), dim), np.float16)
    with progress.task("Fitting subwords", dim, "dimensions") as advance:
        for columns in threads.spans(dim, PANEL):
            fitted = _ridge(design, weights.astype(np.float32), vectors[:, columns], settings)
            vectors[:, columns] += settings.share * (design @ fitted) * seen
            ngrams[:, columns] = fitted
            advance(fitted.shape[1])
    return vectors, Ngrams(keys, ngrams)
