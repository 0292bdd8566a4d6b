"""Choose the vocabulary from all the words that were read."""

from collections.abc import Collection

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import GAP, MARKS
from embedkit.errors import InputError
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.text.interning import Interner
from embedkit.text.tokenizers import MAX_TOKEN_BYTES
from embedkit.vocabulary import Vocabulary


def select(
    seen: Interner, frequencies: Array, recipe: Recipe, listed: Collection[str] | None
) -> tuple[Vocabulary, Array]:
    """The vocabulary, and the table from provisional ids to its rows.

    A `listed` word must be among the ids, though the text may never use it.
    """
    if not frequencies.any():
        raise InputError("The corpus holds no words. Check that the input is the text you meant.")
    fits = seen.lengths() <= MAX_TOKEN_BYTES
    if not fits.all():
        skipped = frequencies[~fits].sum()
        log.warning(f"Skipped {skipped:,} tokens of more than {MAX_TOKEN_BYTES:,} bytes.")
    least = max(1, recipe.min_count) if listed is None else recipe.min_count
    ids = np.flatnonzero(fits & (frequencies >= least))
    words = seen.strings(ids)
    # Sorting is stable, so the second sort keeps code-point order among equal frequencies.
    order = sorted(range(len(words)), key=words.__getitem__)
    kept = np.array([i for i in order if listed is None or words[i] in listed], np.int64)
    kept = kept[np.argsort(-frequencies[ids[kept]], kind="stable")][: recipe.max_vocab]
    if not frequencies[ids[kept]].any():
        if listed is not None:
            raise InputError(f"No word of {recipe.vocab} occurs often enough in the corpus.")
        raise InputError(
            f"No word occurs {recipe.min_count} times; the most is "
            f"{frequencies[fits].max(initial=0)}. Lower --min-count, or give more text."
        )
    if absent := [words[i] for i in kept[frequencies[ids[kept]] == 0]]:
        log.warning(f"{len(absent):,} listed words never occur, such as {absent[0]!r}.")
    rows = np.append(np.full(seen.known, GAP), MARKS).astype(np.int32)
    rows[ids[kept]] = np.arange(len(kept))
    return Vocabulary([words[i] for i in kept], frequencies[ids[kept]], recipe.spelling), rows
