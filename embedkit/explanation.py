"""Why a word has its vector: the contexts that weigh most for it."""

from dataclasses import dataclass, replace

import numpy as np

from embedkit.arrays import Array
from embedkit.counting import Context
from embedkit.counts import Counts
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError
from embedkit.margins import Margins
from embedkit.outputs import OUR_SUFFIX
from embedkit.recipe import Recipe
from embedkit.weighting import LocalMI, Weighting


@dataclass(frozen=True)
class Reason:
    context: str
    score: float
    """The lower of the weights."""
    weights: list[float]
    """For each word."""


def _weighted_rows(counts: Counts, rows: list[int], weighting: Weighting) -> Array:
    parts = []
    for view, spec in zip(counts.views, counts.recipe.context, strict=True):
        margins = Margins.of(view.cells, view.unit, Context.parse(spec).columns_are_documents)
        weigh = weighting.weigher(margins, view.unit)
        parts.append(np.vstack([weigh(view.cells.rows(slice(r, r + 1))).toarray() for r in rows]))
    return np.hstack(parts)


def _way_out(recipe: Recipe) -> str:
    if recipe.is_imported:
        return "Explain exact counts of a corpus, which `embedkit count` makes."
    from_counts = any(path.endswith(OUR_SUFFIX) for path in recipe.inputs)
    if from_counts and not recipe.sketch:
        return f"Explain the counts that they came from: {recipe.inputs[0]}"
    inputs = () if from_counts else recipe.inputs
    exact = replace(recipe.of_counts, inputs=inputs, sketch=None, preset="best")
    return f"Explain exact counts, which you get with: {exact.command('counts.h5')}"


def explain(
    source: Counts | Embeddings,
    word: str,
    other: str | None = None,
    *,
    k: int = 10,
    weight: str | Weighting | None = None,
) -> list[Reason]:
    """The `k` contexts that mark a word, or that weigh most for both of two words.

    Counts are weighted by `weight`, which is local mutual information unless given.
    """
    if k < 1:
        raise UsageError(f"k must be 1 or more, not {k}.")
    if source.recipe.sketch or source.contexts is None:
        raise InputError(
            f"Reduced vectors and sketches keep no contexts. {_way_out(source.recipe)}"
        )
    rows = [source.vocabulary.row(one) for one in (word, other) if one is not None]
    if isinstance(source, Counts):
        weights = _weighted_rows(source, rows, Weighting.parse(weight or LocalMI()))
    elif weight:
        raise UsageError("These vectors are already weighted. Drop --weight.")
    else:
        weights = source.rows(rows)
    scores = weights.min(axis=0)
    best = np.argsort(-scores, kind="stable")[: min(k, np.count_nonzero(scores > 0))]
    return [Reason(source.contexts[c], float(scores[c]), weights[:, c].tolist()) for c in best]
