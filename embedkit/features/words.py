"""The words of many sentences end to end, and what their spelling shows."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, groupby

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Symbols
from embedkit.features.lexicon import Lexicon
from embedkit.spelling import Spelling

NONE = -1
MAX_LENGTH = 5


def shape_of(form: str) -> str:
    """`Xx-d` for Covid-19."""
    kinds = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in form
    )
    return "".join(kind for kind, _ in groupby(kinds))[:8]


def padded(parts: Iterable[Sequence[str]]) -> Symbols:
    """The texts end to end, and then an empty one for NONE to index."""
    return Symbols.of(chain(chain.from_iterable(parts), [""]))


class Sentences:
    """Words are numbered through all the sentences."""

    def __init__(self, sizes: Array) -> None:
        self.offsets = np.append(0, np.cumsum(sizes))
        self.size = int(self.offsets[-1])
        self.sentence = np.append(np.repeat(np.arange(len(sizes)), sizes), NONE)

    def beside(self, words: Array, offset: int) -> Array:
        """The word so far from each of these in its sentence, or NONE."""
        others = np.clip(words + offset, NONE, self.size)
        return np.where(self.sentence[others] == self.sentence[words], others, NONE)


class Words(Sentences):
    """Columns have one more row at the end, whose text is empty, so that NONE can index them."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        super().__init__(np.fromiter(map(len, sentences), np.int64, len(sentences)))
        self.form = padded(sentences).map(Spelling(keep_case=True, typography=True))
        self.word = self.form.map(Spelling())

    @cached_property
    def shape(self) -> Symbols:
        return self.form.map(shape_of)

    def prefix(self, length: int) -> Symbols:
        return self.word.map(lambda word: word[:length])

    def suffix(self, length: int) -> Symbols:
        return self.word.map(lambda word: word[-length:])

    @cached_property
    def capitals(self) -> Array:
        """How many words before each start with a capital."""
        return np.append(0, np.cumsum(self.shape.where(lambda shape: shape.startswith("X"))))

    def vectors(self, lexicon: Lexicon | None) -> Array:
        """A row for each code of `form`. It is empty if there is no lexicon."""
        if not lexicon:
            return np.empty((len(self.form.values), 0), np.float32)
        # Up to the limit each number is about 0.5, which suits the layers that read them.
        length = min(lexicon.dim**0.5 / 2, MAX_LENGTH)
        return lexicon.lookup(self.form.values.tolist()) * np.float32(length)

    def clusters(self, lexicon: Lexicon) -> Symbols:
        return lexicon.clusters(self.vectors(lexicon))[self.form.codes]
