"""What the BiLSTM reads: for each predicate, its sentence's words or those that pruning keeps."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Symbols
from embedkit.features.lexicon import Lexicon
from embedkit.srl.candidates import Pruning
from embedkit.srl.forest import Forest
from embedkit.srl.sequential.pairs import Pairs
from embedkit.srl.treebank import Treebank
from embedkit.store.records import Record

if TYPE_CHECKING:
    from embedkit.torch.network import Views

# Of a longer word, half this many letters are read at each end.
LETTERS = 12
# The indicator of a word in a tree tells how many arcs up and down it is, up to this many each.
ARCS = 4


def _columns(treebank: Treebank, pairs: Pairs, trees: bool) -> list[Symbols]:
    """The word, lemma, tag and relation of each word, and the roleset of each frame."""
    words = pairs.words
    lemma = Symbols.of(lemma for one in treebank for lemma in one.lemmas).map(str.lower)
    tag = Symbols.of(tag for one in treebank for tag in one.tags)
    relations = (
        one.tree.labels if trees and one.tree else "_" * len(one.words) for one in treebank
    )
    relation = Symbols.of(label for labels in relations for label in labels)
    return [words.word[np.arange(words.size)], lemma, tag, relation, pairs.roleset]


def pruned(treebank: Treebank, pruning: Pruning | None) -> tuple[Pairs, Array]:
    """The words to read, with each one's indicator, which is 0 for the predicate."""
    if not pruning:
        pairs = Pairs.of(treebank)
        return pairs, (pairs.offset != 0).astype(np.int64)
    found = pruning.candidates(treebank)
    forest: Forest = found.forest
    found = found[found.node != found.predicate]
    frame = np.append(found.frame, np.arange(len(forest.predicates)))
    word = np.append(found.node, forest.predicates)
    place = np.minimum(found.ascent, ARCS - 1) * ARCS + np.minimum(found.descent, ARCS - 1)
    indicator = np.pad(2 * place + (found.node < found.predicate), (0, len(forest.predicates)))
    order = np.lexsort((word, frame))
    return Pairs.of(treebank).only(frame[order], word[order]), indicator[order]


@dataclass(frozen=True, eq=False)
class Alphabets(Record):
    """The symbols of each embedding, commonest first. They are numbered from 1."""

    characters: list[str]
    words: list[str]
    lemmas: list[str]
    tags: list[str]
    relations: list[str]
    rolesets: list[str]

    @classmethod
    def of(cls, treebank: Treebank, trees: bool) -> Self:
        pairs = Pairs.of(treebank)
        letters = Counter("".join(pairs.words.form.values))
        columns = _columns(treebank, pairs, trees)
        ranked = (c.values[np.argsort(-np.bincount(c.codes), kind="stable")] for c in columns)
        return cls([letter for letter, _ in letters.most_common()], *(r.tolist() for r in ranked))

    @cached_property
    def _numbers(self) -> list[dict[str, int]]:
        lists = self.characters, self.words, self.lemmas, self.tags, self.relations, self.rolesets
        return [{symbol: n for n, symbol in enumerate(symbols, 1)} for symbols in lists]

    @property
    def sizes(self) -> list[int]:
        lists = self.characters, self.words, self.lemmas, self.tags, self.relations, self.rolesets
        return [2 * ARCS**2, *(len(symbols) + 1 for symbols in lists)]

    def _spelt(self, forms: list[str]) -> Array:
        known, spelt = self._numbers[0], np.zeros((len(forms), LETTERS), np.int64)
        for row, form in zip(spelt, forms, strict=True):
            ends = form if len(form) <= LETTERS else form[: LETTERS // 2] + form[-LETTERS // 2 :]
            numbers = [known[letter] for letter in ends if letter in known]
            row[: len(numbers)] = numbers
        return spelt

    def views(
        self, treebank: Treebank, pairs: Pairs, indicator: Array, lexicon: Lexicon | None
    ) -> "Views":
        from embedkit.torch.network import Views

        columns = _columns(treebank, pairs, len(self.relations) > 1)
        *symbols, roleset = (
            np.array([known.get(value, 0) for value in column.values], np.int64)[column.codes]
            for known, column in zip(self._numbers[1:], columns, strict=True)
        )
        if len(self.tags) == 1:  # Training had a placeholder, and whatever is here now is one too.
            symbols[2][:] = 1
        form = pairs.words.form
        return Views(
            pairs.offsets,
            np.flatnonzero(pairs.offset == 0) - pairs.offsets[:-1],
            roleset,
            indicator,
            form.codes[pairs.word],
            np.stack(symbols, axis=1)[pairs.word],
            self._spelt(form.values.tolist()),
            pairs.words.vectors(lexicon),
        )
