"""Which stage follows which: text, counts, a weighted matrix, vectors."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Unpack

import numpy as np

from embedkit import subwords
from embedkit.algebra.dense import map_rows
from embedkit.arrays import Array
from embedkit.assembly import assemble
from embedkit.blocks import RowBlocks
from embedkit.counting import Context
from embedkit.counts import Counts, View
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError
from embedkit.inputs import Input
from embedkit.metrics import centred
from embedkit.options import VECTOR_OPTIONS, Options, for_building
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.reduction import Reduction, bucket_metric
from embedkit.table import Table
from embedkit.text.sources import Source
from embedkit.vocabulary import Vocabulary
from embedkit.weighting import Raw, Weighting
from embedkit.workspace.base import MEMORY, Workspace


def weigh(views: Iterable[View], recipe: Recipe) -> Table:
    contexts = [Context.parse(spec) for spec in recipe.context]
    weighting = Weighting.parse(str(recipe.weight))
    as_counts = Reduction.parse(str(recipe.reduce)).takes_counts
    return assemble(views, contexts, weighting, sketch=bool(recipe.sketch), as_counts=as_counts)


def _weighed_once(views: Iterable[View], recipe: Recipe, workspace: Workspace) -> Table:
    """The table, which an interrupted run may have left."""
    step = f"table {recipe.weight} {Reduction.parse(str(recipe.reduce)).takes_counts}"
    if found := workspace.recall(step):
        held, labels = found
        return Table(RowBlocks(held, len(labels), workspace), labels)
    table = weigh(views, recipe)
    counts = (f"view {number}" for number in range(len(recipe.context)))
    workspace.record(step, [table.matrix.held, table.labels], replaces=counts)
    return table


def _dense(matrix: RowBlocks) -> Array:
    out = np.empty(matrix.shape, np.float32)
    matrix.visit(lambda rows, block: block.toarray(out=out[rows]))
    return out


def reduce(vocabulary: Vocabulary, table: Table, recipe: Recipe) -> Embeddings:
    method, raw = Reduction.parse(str(recipe.reduce)), recipe.weight == Raw.name
    sizes = *table.matrix.shape, table.matrix.nnz, recipe.dim or recipe.sketch or 0
    table.matrix.workspace.make_room(method.footprint(*sizes))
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


def add_subwords(vectors: Embeddings, workspace: Workspace = MEMORY) -> Embeddings:
    if not vectors.recipe.subwords:
        return vectors
    workspace.make_room(subwords.footprint(*vectors.matrix.shape))
    matrix, ngrams = subwords.with_subwords(vectors.vocabulary, vectors.matrix)
    return replace(vectors, matrix=matrix, metric="cosine", ngrams=ngrams)


@contextmanager
def counting(source: Source, options: Options) -> Iterator[Counts]:
    """The counts. A run that is interrupted before the block ends can be resumed."""
    given = Input(source, options)
    if given.counts:
        raise InputError("The input is already counted. Give it to `embedkit build`.")
    for name in VECTOR_OPTIONS:
        sets_buckets = name == "dim" and options.get("preset") == "sketch"
        if options.get(name) is not None and not sets_buckets:
            raise UsageError(f"Counts do not depend on --{name}. Give it to `embedkit build`.")
    with given.workspace() as workspace:
        yield given.counted(workspace)


@contextmanager
def building(source: Source | Counts, options: Options) -> Iterator[Embeddings]:
    """The vectors. A run that is interrupted before the block ends can be resumed."""
    given = Input(source, options)
    recipe = for_building(options, given.recipe)
    with given.workspace() as workspace:
        vocabulary, views = given.views(workspace, recipe)
        vectors = reduce(vocabulary, _weighed_once(views, recipe, workspace), recipe)
        vectors = add_subwords(vectors, workspace)
        yield vectors


def count(source: Source, **options: Unpack[Options]) -> Counts:
    """Count the contexts of each word in files, folders, or an iterable of token lists.

    >>> count([["a", "b", "a"]], context="window:size=1", min_count=1)["a", "b"]
    2.0
    """
    with counting(source, options) as counts:
        return counts


def build(source: Source | Counts, **options: Unpack[Options]) -> Embeddings:
    """Make word vectors from files, folders, an iterable of token lists, or counts.

    >>> build([["a", "b", "c", "a"]], preset="classic", min_count=1, dim=2).matrix.shape
    (3, 2)
    """
    with building(source, options) as vectors:
        return vectors
