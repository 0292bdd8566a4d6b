"""What a parser-free labeller sees of a word, from one predicate.

With no parts of speech, a word's class stands in: a common word is its own class, and any other
is known by its ending and by whether it is a predicate. The common words and the predicates
between a word and its predicate then stand in for the path through a tree.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Column, Symbols, conjoin
from embedkit.features.lexicon import Lexicon
from embedkit.features.numbering import FeatureMap
from embedkit.features.words import NONE, Words, shape_of
from embedkit.srl.roles import sense_of
from embedkit.srl.sequential.pairs import Pairs
from embedkit.structured.scoring import Tokens

COMMON_WORDS = 150
ENDINGS = ("ing", "ed", "ly", "s")


def common_words(words: Words) -> list[str]:
    ranked = np.argsort(-np.bincount(words.word.codes), kind="stable")
    return list(words.word.values[ranked[:COMMON_WORDS]])


class Features:
    def __init__(self, pairs: Pairs, common: Sequence[str], lexicon: Lexicon | None) -> None:
        self.pairs, self.words, self.lexicon = pairs, pairs.words, lexicon
        self.predicate, self.after = pairs.predicates[pairs.frame], pairs.offset > 0
        known, words = {"", *common}, pairs.words

        def class_of(form: str) -> str:
            ending = next(filter(form.endswith, ENDINGS), "")
            return form.lower() if form.lower() in known else f"{shape_of(form)[:1]}-{ending}"

        self.marked = np.isin(np.arange(words.size + 1), pairs.predicates)
        self.kind = conjoin(words.form.map(class_of), Symbols.banded(self.marked, 0, 1)).symbols()
        self.landmark = words.word.where(known.__contains__) | self.marked
        self.side = Symbols.banded(np.sign(pairs.offset), -1, 0, 1)
        self.distance = Symbols.banded(pairs.offset, -99, -14, -9, -6, *range(-4, 6), 7, 10, 15)

    def _between(self, wanted: Array) -> Column:
        """How many such words lie between each word and its predicate."""
        before, word = np.append(0, np.cumsum(wanted)), self.pairs.word
        low, high = np.minimum(word, self.predicate), np.maximum(word, self.predicate)
        return Symbols.banded(before[high] - before[low + 1], 0, 1, 2, 3)

    def _path(self) -> tuple[list[Column], list[Column], Column]:
        """The landmarks on the way: the word's nearest three, the predicate's two, and all."""
        places, word = np.flatnonzero(self.landmark), self.pairs.word
        low = np.searchsorted(places, np.minimum(word, self.predicate), "right")
        count = (np.searchsorted(places, np.maximum(word, self.predicate)) - low).clip(0)

        def nth(n: int, from_left: Array) -> Column:
            at = np.where(from_left, low + n, low + count - 1 - n)
            return self.kind[np.where(n < count, places.take(at, mode="clip"), NONE)]

        whole = self.kind[places].runs(low, np.where(count > 5, 0, count))
        from_word = [nth(n, ~self.after) for n in range(3)]
        return from_word, [nth(n, self.after) for n in range(2)], whole

    def symbols(self) -> list[Column]:
        pairs, words = self.pairs, self.words
        kind, side, distance = self.kind, self.side, self.distance
        own, word, roleset = pairs.word, words.word, pairs.roleset[pairs.frame]
        left, right = (kind[words.beside(own, offset)] for offset in (-1, 1))
        around = [kind[words.beside(self.predicate, offset)] for offset in (-2, -1, 0, 1)]
        (last, second, third), (first, next_first), path = self._path()
        verbs, commas = self._between(self.marked), self._between(word.among(", ; : - -- ( )"))
        voice = conjoin(around[1], around[2], side)
        places = np.flatnonzero(self.landmark)
        behind = places.take(np.searchsorted(places, own) - 1, mode="clip")
        inside = (behind < own) & (words.sentence[behind] == words.sentence[own])
        behind, sense = np.where(inside, behind, NONE), pairs.roleset.map(sense_of)[pairs.frame]
        return [
            word[own],
            words.suffix(3)[own],
            words.shape[own],
            kind[own],
            left,
            right,
            distance,
            conjoin(word[own], side),
            conjoin(kind[own], distance),
            conjoin(kind[behind], side),
            conjoin(roleset, side),
            conjoin(roleset, Symbols.banded(pairs.offset, -9, -2, -1, 0, 1, 2, 3)),
            conjoin(roleset, kind[own], side),
            conjoin(roleset, last, side),
            conjoin(sense, words.suffix(3)[self.predicate], side),
            voice,
            conjoin(around[0], side),
            conjoin(around[3], side),
            conjoin(verbs, commas, side),
            conjoin(last, side),
            conjoin(second, side),
            conjoin(third, side),
            conjoin(first, side),
            conjoin(next_first, side),
            conjoin(path, side),
        ]

    @cached_property
    def _counts(self) -> list[Array]:
        wanted = self.marked, self.words.word.among(', ; : - -- ( ) "')
        return [np.append(0, np.cumsum(one)) for one in wanted]

    def _describe(self, first: Array, last: Array) -> list[Array]:
        start, end, side = self.pairs.word[first], self.pairs.word[last], self.side[first]
        length = Symbols.banded(last - first + 1, 1, 2, 3, 4, 5, 7, 10, 15, 20)
        verbs, commas = (Symbols.banded(c[end + 1] - c[start], 0, 1, 2) for c in self._counts)
        found = [
            conjoin(length, verbs, commas, side),
            conjoin(self.kind[start], verbs, commas),
            conjoin(self.kind[start], length),
        ]
        return [column.keys for column in found]

    def tokens(self, keys: list[Array], known: FeatureMap) -> Tokens:
        pairs, codes = self.pairs, self.words.form.codes
        slots = np.stack([codes[pairs.word], codes[self.predicate]], axis=1)
        vectors, rows = self.words.vectors(self.lexicon), np.arange(len(slots))
        columns = known.encode(keys)
        return Tokens(
            pairs.offsets, columns, vectors, slots, pairs.offset == 0, self._describe, rows
        )
