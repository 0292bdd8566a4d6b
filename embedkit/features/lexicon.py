"""Word vectors as features need them: few dimensions, one scale, and clusters."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from embedkit import metrics, threads
from embedkit.arrays import Array, check_array
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError
from embedkit.features.columns import Symbols
from embedkit.ngrams import Ngrams
from embedkit.spelling import Spelling
from embedkit.store import load_vectors
from embedkit.store.records import Record

MAX_WORDS = 200_000
DEFAULT_DIM, MAX_DIM = 100, 4096
COMMON_WORDS = 20_000
CLUSTERS = 256

Record.admit(Ngrams)


def suits(vectors: Embeddings) -> bool:
    return not vectors.is_sparse and vectors.dim <= MAX_DIM and vectors.suits_cosine


def _centroids(points: Array, rounds: int = 8) -> Array:
    """Spherical k-means from evenly spaced ranks, so that the same vectors give the same ones."""
    count = min(CLUSTERS, max(1, len(points) // 8))
    centroids = points[np.linspace(0, len(points) - 1, count).astype(int)]
    for _ in range(rounds):
        nearest = (points @ centroids.T).argmax(axis=1)
        sums = [np.bincount(nearest, column, count) for column in points.T]
        centroids = metrics.unit(np.array(sums, np.float32).T)
    return np.asarray(centroids)


@dataclass(frozen=True, eq=False)
class Lexicon(Record):
    """Vectors on their main axes. Each is of length 1, like one binary feature, or else zero."""

    words: list[str]
    vectors: Array
    centroids: Array
    keep_case: bool
    typography: bool
    ngrams: Ngrams | None = None
    """On the same axes, to compose the words that are not listed."""

    def __post_init__(self) -> None:
        check_array(self.vectors, "f2", len(self.words), None)
        check_array(self.centroids, "f4", None, self.dim)
        if self.ngrams:
            check_array(self.ngrams.keys, "u8", None)
            check_array(self.ngrams.vectors, "f2", len(self.ngrams.keys), self.dim)
        if not (self.words and self.centroids.size) or (self.ngrams and not self.ngrams.keys.size):
            raise ValueError("the vectors are empty")

    @classmethod
    def of(
        cls,
        given: Embeddings | str | os.PathLike[str],
        dim: int | None,
        needed: Sequence[str],
        compose: bool = False,
    ) -> Self:
        """Keep the commonest words, and any `needed` ones that are rarer or can be composed.

        With `compose`, keep the n-grams instead, so that new text is treated as `needed` is.
        """
        source = given if isinstance(given, Embeddings) else load_vectors(given)
        if not suits(source):
            raise InputError(
                f"Features need dense vectors of up to {MAX_DIM:,} dimensions that suit cosine. "
                "Build them with the default --reduce."
            )
        spelling = source.vocabulary.spelling
        needed = [word for word in needed if not compose or word in source]
        words = list(dict.fromkeys([*source.words[:MAX_WORDS], *map(spelling, needed)]))
        common = metrics.unit(source.rows(slice(COMMON_WORDS)))
        centre = common.mean(axis=0)
        spread = (common - centre).T @ (common - centre)
        weakest_first = np.linalg.eigh(spread.astype(np.float64)).eigenvectors
        axes = weakest_first[:, ::-1][:, : dim or DEFAULT_DIM].astype(np.float32)
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])

        def project(part: slice) -> Array:
            inside = part.stop <= min(len(source), MAX_WORDS)
            rows = metrics.unit(source.rows(part) if inside else source.lookup(words[part]))
            projected = metrics.unit((rows - centre) @ axes) * rows.any(axis=1, keepdims=True)
            return np.asarray(projected, np.float16)

        vectors = np.concatenate(threads.each(project, source.chunks(len(words))))
        centroids = _centroids(vectors[: len(common)].astype(np.float32))
        ngrams = None
        if compose and (grams := source.ngrams):
            parts = source.chunks(len(grams.keys))
            turned = threads.each(lambda part: (grams.vectors[part] @ axes).astype("f2"), parts)
            ngrams = Ngrams(grams.keys, np.concatenate(turned))
        return cls(words, vectors, centroids, spelling.keep_case, spelling.typography, ngrams)

    @property
    def dim(self) -> int:
        return int(self.vectors.shape[1])

    def is_like(self, other: "Lexicon") -> bool:
        """Whether the two come from the same vectors, to judge by their commonest words."""
        mine, theirs = self.vectors[:8], other.vectors[:8]
        return mine.shape == theirs.shape and np.allclose(mine, theirs, atol=0.01)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def lookup(self, words: Sequence[str]) -> Array:
        spell = Spelling(self.keep_case, self.typography)
        rows = np.array([self._rows.get(spell(word), -1) for word in words], np.int64)
        vectors = self.vectors[rows].astype(np.float32) * (rows >= 0)[:, None]
        if self.ngrams and (unseen := np.flatnonzero(rows < 0).tolist()):
            vectors[unseen] = metrics.unit(self.ngrams.compose([spell(words[n]) for n in unseen]))
        return np.asarray(vectors)

    def clusters(self, vectors: Array) -> Symbols:
        """The number of each vector's cluster from 1, or 0 for a zero vector."""
        numbers = ((vectors @ self.centroids.T).argmax(axis=1) + 1) * vectors.any(axis=1)
        return Symbols.coded(numbers, [str(n) for n in range(len(self.centroids) + 1)])
