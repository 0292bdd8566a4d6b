"""Token ids to counts. Importing a module here registers its contexts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from embedkit import threads
from embedkit.corpus import Corpus
from embedkit.counting import documents, links, windows  # noqa: F401
from embedkit.counting.base import Context
from embedkit.counting.columns import Columns
from embedkit.counts import View
from embedkit.recipe import Recipe

__all__ = ["Context", "count_views", "counting_bytes"]


def counting_bytes(width: int) -> float:
    """For the labels of so many columns, and for the sums over them that each thread keeps."""
    return width * (150 + 40 * threads.available())


def count_views(corpus: Corpus, recipe: Recipe) -> Iterator[View]:
    """Count the recipe's contexts one after another. They share a sketch's buckets evenly."""
    for number, spec in enumerate(recipe.context):
        share = len(range(number, recipe.sketch, len(recipe.context))) if recipe.sketch else None
        place = partial(Columns.of, sketch=share, seed=recipe.hash_seed)
        context = Context.parse(spec)
        corpus.workspace.make_room(counting_bytes(context.width(len(corpus.vocabulary))))
        yield context.count(replace(corpus, step=f"view {number}"), place)
