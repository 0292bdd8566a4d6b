"""The memory that a build will need, as far as the size of its vocabulary tells."""

from embedkit import subwords
from embedkit.counting import Context, counting_bytes
from embedkit.recipe import Recipe
from embedkit.reduction import Reduction

WORD_BYTES, LABEL_BYTES = 250, 150
# What the kernels and the allocator's leftovers come to by the last stage.
GROWTH_BYTES = 80e6


def likely_words(recipe: Recipe, nbytes: int) -> int:
    """A generous guess by Heaps' law: 100 MB of Wikipedia has 73,000 words that occur 5 times."""
    words = 25 * (nbytes / max(1, recipe.min_count)) ** 0.5
    return int(min(words, recipe.max_vocab or words))


def needed(recipe: Recipe, words: int) -> float:
    """Contexts that the text supplies, such as documents, are checked once they are known."""
    contexts = [Context.parse(spec) for spec in recipe.context]
    widths = [context.width(words) for context in contexts]
    stages = [counting_bytes(max(widths))]
    if recipe.reduce:
        kept = (min(w, c.max_columns or w) for w, c in zip(widths, contexts, strict=True))
        columns, dim = recipe.sketch or sum(kept), recipe.dim or recipe.sketch or 0
        reduction = Reduction.parse(recipe.reduce).footprint(words, columns, 0, dim)
        stages.append(LABEL_BYTES * columns + reduction)
        if recipe.subwords:
            stages.append(4 * words * dim + subwords.footprint(words, dim))
    return GROWTH_BYTES + WORD_BYTES * words + max(stages)
