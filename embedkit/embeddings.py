"""Word vectors: look them up, and find their neighbours."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, overload

import numpy as np

from embedkit import metrics, threads
from embedkit.arrays import Array, Sparse, as_list
from embedkit.errors import UsageError
from embedkit.ngrams import Ngrams
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.vocabulary import Vocabulary

CHUNK_CELLS = 1 << 20


@dataclass(frozen=True, eq=False, repr=False)
class Embeddings:
    vocabulary: Vocabulary
    matrix: Array | Sparse
    """float32, [words, dim]. Unreduced exact vectors are SciPy CSR."""
    recipe: Recipe
    metric: str = "cosine"
    """The measure that suits this space. A `pearson` space is stored centred."""
    ngrams: Ngrams | None = None
    contexts: list[str] | None = None
    """The label of each dimension of sparse vectors."""

    def __repr__(self) -> str:
        return f"<Embeddings of {len(self):,} words in {self.dim:,} dimensions>"

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    @property
    def suits_cosine(self) -> bool:
        """Whether cosine is right on the stored matrix, as analogies and other tools assume."""
        return self.metric in metrics.AS_COSINE

    @cached_property
    def lengths(self) -> Array:
        return metrics.lengths(self.matrix)

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.vocabulary.find(word) is not None

    def __getitem__(self, word: str) -> Array:
        """The vector of a seen word."""
        return np.asarray(self.rows([self.vocabulary.row(word)])[0])

    def rows(self, which: Array | list[int] | slice) -> Array:
        """Rows of the matrix, dense."""
        rows: Sparse = self.matrix[which]
        return np.asarray(rows.toarray() if self.is_sparse else rows)

    def chunks(self, rows: int) -> list[slice]:
        """Cut this many rows into runs that are cheap to hold dense."""
        return threads.spans(rows, max(1, CHUNK_CELLS // self.dim))

    @overload
    def lookup(self, words: Iterable[str], *, origins: Literal[False] = False) -> Array: ...
    @overload
    def lookup(self, words: Iterable[str], *, origins: Literal[True]) -> tuple[Array, Array]: ...
    def lookup(self, words: Iterable[str], *, origins: bool = False) -> Array | tuple[Array, Array]:
        """A row for each word: its own, one composed from its n-grams, or else zeros.

        With `origins`, also an array that says "seen", "composed" or "unknown" for each.
        """
        words = as_list(words)
        rows = self.vocabulary.find_all(words)
        unseen = np.flatnonzero(rows < 0)
        vectors = self.rows(rows)
        vectors[unseen] = 0
        if self.ngrams and len(unseen):
            spelt = [self.vocabulary.spelling(words[index]) for index in unseen]
            vectors[unseen] = self.ngrams.compose(spelt)
        if not origins:
            return vectors
        return vectors, np.select([rows >= 0, vectors.any(axis=1)], ["seen", "composed"], "unknown")

    def similarity(
        self, words: str | Iterable[str], others: str | Iterable[str], metric: str | None = None
    ) -> Array:
        """The likeness of each word to the other at its place. NaN if either has no vector."""
        words, others, measure = (
            as_list(words),
            as_list(others),
            metrics.named(metric or self.metric),
        )
        if len(words) != len(others):
            raise UsageError(f"Cannot pair {len(words)} words with {len(others)}.")
        scores = np.empty(len(words))
        for part in self.chunks(len(words)):
            left, right = self.lookup(words[part]), self.lookup(others[part])
            scores[part] = np.where(left.any(1) & right.any(1), measure(left, right), np.nan)
        return scores

    def similar(
        self,
        words: str | Iterable[str],
        k: int = 10,
        *,
        minus: str | Iterable[str] = (),
        metric: str | None = None,
    ) -> list[tuple[str, float]]:
        """The `k` words nearest to a word, or to the sum of `words` less those in `minus`."""
        words, minus = as_list(words), as_list(minus)
        if k < 1 or not words:
            raise UsageError("Give at least one word, and a k of 1 or more.")
        query = self._query(words, minus)
        if not query.any():
            log.warning("The query's vector is zero, so it has no neighbours.")
            return []
        scores = self._scores(query, metric or self.metric)
        own = self.vocabulary.find_all(words + minus)
        scores[own[own >= 0]] = np.nan
        rows = np.flatnonzero(~np.isnan(scores))
        if len(rows) > k:
            rows = rows[scores[rows] >= np.partition(scores[rows], -k)[-k]]
        best = rows[np.argsort(-scores[rows], kind="stable")[:k]]
        return [(self.words[row], float(scores[row])) for row in best]

    def require(self, words: list[str]) -> Array:
        """Like `lookup`, but a composed word is reported and an unknown one is an error."""
        vectors, origins = self.lookup(words, origins=True)
        for word, origin in zip(words, origins, strict=True):
            if origin == "unknown":
                raise self.vocabulary.unknown(word)
            if origin == "composed":
                hint = self.vocabulary.suggest(word)
                log.warning(f"{word!r} was not seen, so it is composed from its spelling.{hint}")
        return vectors

    def _query(self, words: list[str], minus: list[str]) -> Array:
        vectors = self.require(words + minus)
        if len(vectors) == 1:
            return np.asarray(vectors[0])
        if not self.suits_cosine:
            raise UsageError(
                f"Words cannot be added under the {self.metric} measure. Give one word."
            )
        vectors = metrics.unit(vectors)
        return np.asarray(vectors[: len(words)].sum(axis=0) - vectors[len(words) :].sum(axis=0))

    def _scores(self, query: Array, metric: str) -> Array:
        measure = metrics.named(metric)
        if metric == "cosine" or metric == self.metric == "pearson":
            return metrics.ratio(self.matrix @ metrics.unit(query), self.lengths)
        parts = threads.each(lambda r: measure(self.rows(r), query[None]), self.chunks(len(self)))
        return np.where(self.lengths > 0, np.concatenate(parts), np.nan)

    def save(self, path: str | os.PathLike[str]) -> None:
        from embedkit import store

        store.save(self, path)
