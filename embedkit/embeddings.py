"""Word vectors: look them up, and find their neighbours."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from embedkit import metrics, threads
from embedkit.arrays import Array, Sparse, as_list
from embedkit.errors import InputError, UsageError
from embedkit.nearest import nearest
from embedkit.ngrams import Ngrams
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.vocabulary import Vocabulary

CHUNK_CELLS = 1 << 20
SEARCH_WORDS = 512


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

    @classmethod
    def from_arrays(
        cls, words: Iterable[str], matrix: ArrayLike, frequencies: ArrayLike | None = None
    ) -> Self:
        """Vectors from elsewhere. Of a word that repeats, the first row is kept."""
        words = list(words)
        with np.errstate(over="ignore"):
            rows = np.asarray(matrix, np.float32)
        counts = np.asarray(np.zeros(len(words)) if frequencies is None else frequencies, np.int64)
        if rows.ndim != 2 or not rows.size or not counts.shape == (len(words),) == rows.shape[:1]:
            raise InputError(f"{len(words):,} words do not fit a matrix of shape {rows.shape}.")
        for word in words:
            if not isinstance(word, str) or not word or "\0" in word:
                raise InputError(f"{word!r:.60} is not a word.")
        if not np.isfinite([rows.min(), rows.max()]).all():
            raise InputError("The vectors hold numbers that are not finite.")
        if repeats := len(words) - len(set(words)):
            log.warning(f"{repeats:,} of the rows repeat a word. The first row of each is kept.")
            first = dict(zip(reversed(words), reversed(range(len(words))), strict=True))
            kept = sorted(first.values())
            words, rows, counts = [words[row] for row in kept], rows[kept], counts[kept]
        # A word is looked up as it is first, so lower-casing serves cased files too.
        recipe = Recipe(tokenizer="whitespace")
        return cls(Vocabulary(words, counts, recipe.spelling), rows, recipe)

    @classmethod
    def from_gensim(cls, keyed_vectors: Any) -> Self:
        """The words, vectors and counts of gensim's `KeyedVectors`, without any subwords."""
        words, counts = keyed_vectors.index_to_key, keyed_vectors.expandos.get("count")
        return cls.from_arrays(words, np.array(keyed_vectors.vectors), counts)

    def check_portable(self, target: str, force: bool) -> None:
        """Other tools assume cosine."""
        if not (self.suits_cosine or force):
            raise InputError(
                f"These vectors need the {self.metric} measure, which {target} cannot record, so "
                "other tools would compare them wrongly. Add --force to export them all the same."
            )

    def to_gensim(self, *, force: bool = False) -> Any:
        """A copy as gensim's `KeyedVectors`. `force` allows a space that cosine does not suit."""
        from gensim.models import KeyedVectors

        if self.is_sparse:
            raise InputError("gensim cannot hold sparse vectors. Build with a reduction.")
        self.check_portable("gensim", force)
        keyed = KeyedVectors(self.dim)
        keyed.add_vectors(self.words, self.matrix)
        if self.vocabulary.frequencies.any():
            keyed.expandos["count"] = np.array(self.vocabulary.frequencies)
        return keyed

    def to_pandas(self) -> Any:
        """A copy as a frame with the words as its index. Sparse vectors give sparse columns."""
        import pandas

        index = pandas.Index(self.words, name="word")
        if not self.is_sparse:
            return pandas.DataFrame(np.array(self.matrix), index, copy=False)
        columns: Sparse = self.matrix
        columns, sparse = columns.tocsc(), pandas.arrays.SparseArray.from_spmatrix
        named = enumerate(self.contexts or ())
        return pandas.DataFrame({name: sparse(columns[:, [c]]) for c, name in named}, index)

    def __repr__(self) -> str:
        return f"<Embeddings of {len(self):,} words in {self.dim:,} dimensions>"

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    @property
    def suits_cosine(self) -> bool:
        """Whether cosine is right on the stored matrix, as analogies and other tools assume."""
        return self.metric in metrics.AS_COSINE

    @cached_property
    def _unmapped(self) -> Sparse:
        """The matrix, but a plain array in place of a memory map, which is slow to index."""
        return self.matrix if self.is_sparse else np.asarray(self.matrix)

    @cached_property
    def lengths(self) -> Array:
        return metrics.lengths(self.matrix)

    @cached_property
    def _scale(self) -> Array:
        """What makes each row a unit one, or NaN."""
        return metrics.ratio(np.ones(1, np.float32), self.lengths)

    def __len__(self) -> int:
        return len(self.vocabulary)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.vocabulary.find(word) is not None

    def __getitem__(self, word: str) -> Array:
        """The vector of a seen word."""
        row = self.vocabulary.row(word)
        vector: Array = self.rows([row])[0] if self.is_sparse else self._unmapped[row].copy()
        return vector

    def rows(self, which: Array | list[int] | slice) -> Array:
        """Rows of the matrix, dense."""
        rows: Sparse = self._unmapped[which]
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
        return self._best(scores, k)

    def neighbours(self, words: Iterable[str], k: int = 10) -> list[list[tuple[str, float]]]:
        """What `similar` gives for each word alone, but many times faster than a loop."""
        words = as_list(words)
        if self.is_sparse or not self.suits_cosine or k < 1:
            return [self.similar(word, k) for word in words]
        queries, own = metrics.unit(self.require(words)), self.vocabulary.find_all(words)
        matrix, scale = self._unmapped, self._scale

        def search(batch: slice) -> list[list[tuple[str, float]]]:
            found, hits = [], nearest(queries[batch], matrix, scale, k + 1)
            for query, row, (rows, scores) in zip(queries[batch], own[batch], hits, strict=True):
                others = (rows != row) & query.any()
                names = map(self.words.__getitem__, rows[others][:k].tolist())
                found.append(list(zip(names, scores[others].tolist(), strict=False)))
            return found

        with threads.using(None):
            batches = threads.spans(len(words), min(SEARCH_WORDS, len(words) // 2 + 1))
            return [one for found in threads.each(search, batches) for one in found]

    def _best(self, scores: Array, k: int) -> list[tuple[str, float]]:
        # Each of the k best scores is at least the k-th best of any groups' maxima.
        groups = scores[: len(scores) // 64 * 64].reshape(64, -1)
        maxima = np.fmax.reduce(groups, axis=0, initial=-np.inf)
        least = np.partition(maxima, -k)[-k] if len(maxima) >= k else -np.inf
        rows = np.flatnonzero(scores >= least)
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
            scores = self._unmapped @ metrics.unit(query)
            return np.asarray(np.multiply(scores, self._scale, out=scores))
        parts = threads.each(lambda r: measure(self.rows(r), query[None]), self.chunks(len(self)))
        return np.where(self.lengths > 0, np.concatenate(parts), np.nan)

    def save(self, path: str | os.PathLike[str]) -> None:
        from embedkit import store

        store.save(self, path)
