"""What a tagger sees of each word, and of each run of words."""

from collections.abc import Callable, Sequence

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Column, Symbols, conjoin
from embedkit.features.lexicon import Lexicon
from embedkit.features.numbering import FeatureMap
from embedkit.features.words import Words
from embedkit.structured.scoring import Tokens

VECTORS_SEEN = (-1, 0, 1)
"""The words whose vectors a word sees, by their offsets from it."""


def symbols(words: Words, given: Sequence[Sequence[str]], lexicon: Lexicon | None) -> list[Column]:
    """`given` has further columns of the file, such as parts of speech for a chunker."""
    at = {offset: words.beside(np.arange(words.size), offset) for offset in range(-2, 3)}
    own, word, shape, suffix = at[0], words.word, words.shape, words.suffix(3)
    found: list[Column] = [
        words.form[own],
        *(word[places] for places in at.values()),
        *(words.prefix(length)[own] for length in (1, 2, 3)),
        *(words.suffix(length)[own] for length in (1, 2, 4)),
        *(column[at[offset]] for column in (suffix, shape) for offset in (-1, 0, 1)),
        conjoin(shape[at[-1]], shape[own], shape[at[1]]),
        conjoin(word[at[-1]], word[own]),
        conjoin(word[own], word[at[1]]),
    ]
    others = [Symbols.of([*cells, ""]) for cells in given]
    for column in [*others, *([words.clusters(lexicon)] if lexicon else [])]:
        found += [column[places] for places in at.values()]
        found += [conjoin(column[at[offset]], column[at[offset + 1]]) for offset in (-1, 0)]
    return found


def _describer(words: Words) -> Callable[[Array, Array], list[Array]]:
    def describe(first: Array, last: Array) -> list[Array]:
        size, shape, word = last - first + 1, words.shape, words.word
        capitals = words.capitals[last + 1] - words.capitals[first]
        length = Symbols.banded(size, 1, 2, 3, 4, 5, 7, 10)
        found = [
            conjoin(length, Symbols.banded(2 * capitals // size, 0, 1, 2)),
            conjoin(shape[first], shape[last], length),
            word.runs(first, size),
            shape.runs(first, size),
        ]
        return [column.keys for column in found]

    return describe


def tokens(
    words: Words, keys: list[Array], features: FeatureMap, lexicon: Lexicon | None
) -> Tokens:
    columns, rows = features.encode(keys), np.arange(words.size)
    slots = np.stack([words.form.codes[words.beside(rows, n)] for n in VECTORS_SEEN], axis=1)
    vectors, outside = words.vectors(lexicon), np.zeros(words.size, bool)
    return Tokens(words.offsets, columns, vectors, slots, outside, _describer(words), rows)
