"""Build every cell of the grid, sharing whatever work can be shared."""

import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from embedkit import pipeline
from embedkit.blocks import RowBlocks
from embedkit.comparison.fidelity import Fidelity, Original
from embedkit.counts import Counts
from embedkit.embeddings import Embeddings
from embedkit.errors import UsageError
from embedkit.options import Options, checked, for_building, takes_subwords
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.reduction import Reduction, Unreduced
from embedkit.table import Table
from embedkit.workspace.base import Workspace

MAX_CELLS = 1000


@dataclass(frozen=True)
class Cell:
    recipe: Recipe
    vectors: Embeddings | None = None
    seconds: float | None = None
    peak_bytes: int | None = None
    cut_from: int | None = None
    """The dimension of the run that these vectors were taken from, and whose cost they show."""
    fidelity: Fidelity = Fidelity()  # noqa: RUF009 (frozen)
    error: str | None = None


def plan(
    options: Options,
    counted: Recipe,
    weights: Sequence[Any],
    reductions: Sequence[Any],
    dims: Sequence[int],
) -> list[Recipe]:
    """Each distinct recipe. A reduction that has no use for an axis of the grid ignores it."""
    recipes: dict[Recipe, None] = {}
    for weight, reduce, dim in product(weights, reductions, dims):
        method = Reduction.parse(reduce)
        checked({"weight": weight, "dim": dim})
        cell: Options = {
            "reduce": method,
            "weight": None if method.takes_counts else weight,
            "dim": None if isinstance(method, Unreduced) else dim,
            "subwords": bool(options.get("subwords")) and takes_subwords(method, weight),
        }
        recipes[for_building(options | cell, counted)] = None
    if len(recipes) > MAX_CELLS:
        raise UsageError(f"The grid has {len(recipes):,} cells, and the limit is {MAX_CELLS:,}.")
    return list(recipes)


class _Run(NamedTuple):
    result: Embeddings
    seconds: float
    peak_bytes: int
    """The most memory that the work added at any time."""


def _measured(work: Callable[[], Embeddings]) -> _Run:
    tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    tracemalloc.reset_peak()
    before, started = tracemalloc.get_traced_memory()[0], time.perf_counter()
    try:
        result, seconds = work(), time.perf_counter() - started
        return _Run(result, seconds, tracemalloc.get_traced_memory()[1] - before)
    finally:
        if not tracing:
            tracemalloc.stop()


def _warm_up(method: Reduction) -> None:
    """Load the method's kernels, so that the first cell is not charged for that."""
    rows = RowBlocks.of(sparse.csr_array(np.eye(6, 2, dtype=np.float32)))
    method.reduce(Table(rows, ["a", "b"]), 1, 0)


def _family(
    counts: Counts, table: Table, original: Original, recipes: list[Recipe]
) -> Iterator[Cell]:
    """The cells of one weighting and one reduction, from the highest dimension down."""
    method, run = Reduction.parse(str(recipes[0].reduce)), None
    for recipe in sorted(recipes, key=lambda recipe: -(recipe.dim or 0)):
        try:
            if run and method.nested and recipe.dim:
                matrix = method.truncate(run.result.matrix, recipe.dim)
                vectors, cut_from = (
                    replace(run.result, matrix=matrix, recipe=recipe),
                    run.result.dim,
                )
            else:
                _warm_up(method)
                run = _measured(partial(pipeline.reduce, counts.vocabulary, table, recipe))
                vectors, cut_from = run.result, None
            final = _measured(partial(pipeline.add_subwords, vectors, table.matrix.workspace))
            cost = run.seconds + final.seconds, max(run.peak_bytes, final.peak_bytes)
            yield Cell(recipe, final.result, *cost, cut_from, original.judge(vectors))
        except Exception as error:  # Whatever it is, the other cells must go on.
            yield failed(recipe, error)


def failed(recipe: Recipe, error: Exception) -> Cell:
    message = str(error) or type(error).__name__
    log.warning(f"{recipe.reduce} on {recipe.weight} failed: {message}")
    return Cell(recipe, error=message)


def cells(counts: Counts, recipes: list[Recipe], workspace: Workspace) -> Iterator[Cell]:
    """Weigh once for each weighting. Only one cell's vectors need be held at a time."""

    def weighting(recipe: Recipe) -> tuple[str, bool]:
        return str(recipe.weight), Reduction.parse(str(recipe.reduce)).takes_counts

    for _, group in groupby(sorted(recipes, key=weighting), weighting):
        alike = list(group)
        try:
            table = pipeline.weigh((view.lent_to(workspace) for view in counts.views), alike[0])
            original = Original(table, alike[0].seed)
        except Exception as error:
            yield from (failed(recipe, error) for recipe in alike)
            continue
        for reduce in dict.fromkeys(recipe.reduce for recipe in alike):
            yield from _family(counts, table, original, [r for r in alike if r.reduce == reduce])
