"""Which stage follows which: text, counts, a weighted matrix, vectors."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from embedkit import store
from embedkit.algebra.dense import map_rows
from embedkit.arrays import Array
from embedkit.assembly import assemble
from embedkit.blocks import RowBlocks
from embedkit.counting import Context, count_views
from embedkit.counts import Counts, View
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError
from embedkit.locations import public
from embedkit.metrics import centred
from embedkit.options import (
    VECTOR_OPTIONS,
    Options,
    check_against_counts,
    checked,
    for_building,
    for_counting,
)
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.reduction import Reduction, bucket_metric
from embedkit.store.hdf5 import is_hdf5
from embedkit.subwords import with_subwords
from embedkit.table import Table
from embedkit.text import listing, reading, sources
from embedkit.text.wordlist import read_words
from embedkit.threads import each, using
from embedkit.vocabulary import Vocabulary
from embedkit.weighting import Raw, Weighting


class Input:
    """A corpus or counts, with the options checked against it before anything is read."""

    def __init__(self, source: sources.Source | Counts, options: Options) -> None:
        self._parts: list[listing.Part] = []
        self._token_lists: Iterable[object] = ()
        self.counts = source if isinstance(source, Counts) else None
        if not isinstance(source, Counts):
            named, self._token_lists = sources.sort_out(source)
            given = checked(options)
            encoding = given.get("encoding", Recipe.encoding)
            self._parts = listing.parts_in(named, given.get("format"), encoding)
            self.counts = _stored_counts(self._parts)
        if self.counts:
            check_against_counts(options, self.counts.recipe)
            self.recipe = self.counts.recipe
        else:
            format = options.get("format") or listing.format_of(self._parts)
            self.recipe = for_counting(options, list(map(public, named)), format)

    @contextmanager
    def views(self) -> Iterator[tuple[Vocabulary, Iterable[View]]]:
        """A corpus's views are counted only as they are taken, so they need not all be held."""
        if self.counts:
            yield self.counts.vocabulary, map(View.loan, self.counts.views)
            return
        recipe = self.recipe
        with reading.read(self._parts, self._token_lists, recipe, _listed(recipe)) as corpus:
            yield corpus.vocabulary, count_views(corpus, recipe)

    def counted(self) -> Counts:
        with self.views() as (vocabulary, views):
            return Counts(vocabulary, tuple(views), self.recipe)


def _stored_counts(parts: list[listing.Part]) -> Counts | None:
    stored = next((path for part in parts if (path := part.file.path) and is_hdf5(path)), None)
    if stored is None:
        return None
    if len(parts) > 1:
        raise UsageError(f"{stored} is not text. A counts file must be the only input.")
    if not isinstance(counts := store.load(stored), Counts):
        raise InputError(f"{stored} holds vectors. Give text, or a file from `embedkit count`.")
    return replace(counts, recipe=replace(counts.recipe, inputs=(str(stored),)))


def _listed(recipe: Recipe) -> set[str] | None:
    if recipe.vocab is None:
        return None
    path = Path(recipe.vocab)
    words = store.load(path).words if is_hdf5(path) else read_words(path, recipe.encoding)
    return set(map(recipe.spelling, words))


def weigh(views: Iterable[View], recipe: Recipe) -> Table:
    contexts = [Context.parse(spec) for spec in recipe.context]
    weighting = Weighting.parse(str(recipe.weight))
    as_counts = Reduction.parse(str(recipe.reduce)).takes_counts
    return assemble(views, contexts, weighting, sketch=bool(recipe.sketch), as_counts=as_counts)


def _dense(matrix: RowBlocks) -> Array:
    out = np.empty(matrix.shape, np.float32)
    each(lambda part: part[1].toarray(out=out[part[0]]), matrix)
    return out


def reduce(vocabulary: Vocabulary, table: Table, recipe: Recipe) -> Embeddings:
    method, raw = Reduction.parse(str(recipe.reduce)), recipe.weight == Raw.name
    if recipe.dim:
        matrix, metric = method.reduce(table, recipe.dim, recipe.seed), method.metric(raw)
        matrix[table.matrix.row_sizes() == 0] = 0  # A word with no contexts is like no other.
        if matrix.shape[1] < recipe.dim:
            log.warning(
                f"The counts support only {matrix.shape[1]} of the {recipe.dim} dimensions."
            )
    elif recipe.sketch:
        matrix, metric = _dense(table.matrix), bucket_metric(raw)
    else:
        return Embeddings(vocabulary, table.matrix.whole(), recipe, contexts=table.labels)
    if metric == "pearson":
        map_rows(centred, matrix, matrix)
    return Embeddings(vocabulary, matrix, recipe, metric)


def add_subwords(vectors: Embeddings) -> Embeddings:
    if not vectors.recipe.subwords:
        return vectors
    matrix, ngrams = with_subwords(vectors.vocabulary, vectors.matrix)
    return replace(vectors, matrix=matrix, metric="cosine", ngrams=ngrams)


def count(
    source: sources.Source, *, threads: int | None = None, **options: Unpack[Options]
) -> Counts:
    """Count the contexts of each word in files, folders, or an iterable of token lists.

    >>> count([["a", "b", "a"]], context="window:size=1", min_count=1)["a", "b"]
    2.0
    """
    given = Input(source, options)
    if given.counts:
        raise InputError("The input is already counted. Give it to `embedkit build`.")
    for name in VECTOR_OPTIONS:
        sets_buckets = name == "dim" and options.get("preset") == "sketch"
        if options.get(name) is not None and not sets_buckets:
            raise UsageError(f"Counts do not depend on --{name}. Give it to `embedkit build`.")
    with using(threads):
        return given.counted()


def build(
    source: sources.Source | Counts, *, threads: int | None = None, **options: Unpack[Options]
) -> Embeddings:
    """Make word vectors from files, folders, an iterable of token lists, or counts.

    >>> build([["a", "b", "c", "a"]], preset="classic", min_count=1, dim=2).matrix.shape
    (3, 2)
    """
    given = Input(source, options)
    recipe = for_building(options, given.recipe)
    with using(threads):
        with given.views() as (vocabulary, views):
            vectors = reduce(vocabulary, weigh(views, recipe), recipe)
        return add_subwords(vectors)
