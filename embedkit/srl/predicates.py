"""Find the predicates of a sentence, and choose their senses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Column, Symbols, conjoin
from embedkit.features.numbering import FeatureMap
from embedkit.srl.extraction.extractor import Rows
from embedkit.srl.extraction.syntax import Syntax
from embedkit.srl.forest import Forest
from embedkit.srl.labellers import SVM, Scorer
from embedkit.srl.roles import lemma_of, sense_of
from embedkit.srl.senses import Inventory
from embedkit.srl.treebank import Frame, Treebank
from embedkit.store.records import Record


def _surroundings(syntax: Syntax, words: Array) -> dict[str, Column]:
    """What tells whether a word is a predicate, and in which sense."""
    forest, clause, top = syntax.forest, syntax.clause[words], syntax.top[words]
    lemma, tag, head = forest.lemma, forest.tag, forest.head
    before, after = forest.beside(words, -1), forest.beside(words, 1)
    return {
        "lemma": lemma[words],
        "tag": tag[words],
        "word": forest.word[words],
        "category": conjoin(
            forest.label[words], forest.label[forest.parent[words]], forest.label[top]
        ),
        "complements": forest.listing(forest.label, syntax.nominal, clause),
        "children": forest.listing(syntax.marked, forest.contentful, clause),
        "object": lemma[head[forest.child(syntax.object)[clause]]],
        "subject": lemma[head[forest.child(syntax.subject)[top]]],
        "governor": lemma[head[forest.parent[top]]],
        "voice": conjoin(tag[head[forest.parent[words]]], syntax.voice[words]),
        "previous": forest.word[before],
        "next": forest.word[after],
        "tags": conjoin(tag[before], tag[after]),
        "marker": forest.word[syntax.marker[forest.child(syntax.marker >= 0, last=True)[clause]]],
    }


def _word_features(syntax: Syntax) -> list[Array]:
    words = np.arange(syntax.forest.size)
    lemma, tag, *rest = _surroundings(syntax, words).values()
    suffix = syntax.forest.word.map(lambda word: word[-3:])[words]
    tagged = [conjoin(tag, column) for column in (lemma, suffix, *rest[1:])]
    return [c.keys for c in (lemma, tag, *tagged, *(conjoin(lemma, one) for one in rest[:3]))]


@dataclass(frozen=True, eq=False)
class Options:
    """A row for each roleset that each of some words may have."""

    owner: Array
    roleset: Symbols
    keys: list[Array]

    @classmethod
    def of(cls, syntax: Syntax, words: Array, inventory: Inventory) -> Self:
        forest = syntax.forest
        uses = list(zip(forest.lemma.spell(words), forest.tag.spell(words), strict=True))
        known = {use: inventory.options(*use) for use in set(uses)}
        owner = np.repeat(np.arange(len(uses)), [len(known[use]) for use in uses])
        roleset = Symbols.of(chain.from_iterable(map(known.__getitem__, uses)))
        particle = roleset.map(lambda name: lemma_of(name).partition("_")[2])
        found = syntax.particles(words)[owner]
        around = {name: column[owner] for name, column in _surroundings(syntax, words).items()}
        shared = [
            conjoin(particle, found),
            conjoin(particle, around["next"]),
            conjoin(roleset.map(sense_of), around["object"]),
        ]
        columns = [
            roleset,
            *shared,
            *(conjoin(roleset, column) for column in (found, *around.values())),
        ]
        return cls(owner, roleset, [column.keys for column in columns])

    def contested(self, gold: Column) -> tuple[list[Array], Array]:
        """The keys of the rows that have rivals, and whether each is its word's gold roleset."""
        rivals = np.bincount(self.owner)[self.owner] > 1
        right = self.roleset.keys == gold[self.owner].keys
        return [column[rivals] for column in self.keys], right[rivals]

    def best(self, chooser: "Judge") -> list[str]:
        """The likeliest roleset of each word."""
        ranked = np.lexsort((-chooser.margins(self.keys), self.owner))
        return self.roleset.spell(ranked[np.unique(self.owner, return_index=True)[1]])


@dataclass(frozen=True, eq=False)
class Judge(Record):
    """A yes-or-no classifier on symbolic features."""

    features: FeatureMap
    scorer: Scorer

    def __post_init__(self) -> None:
        self.scorer.check(self.features.sizes, reals=0, labels=2)

    @staticmethod
    def _rows(features: FeatureMap, keys: Sequence[Array]) -> Rows:
        nothing = np.empty((len(keys[0]), 0), np.float32)
        return Rows(features.encode(keys), features.sizes, nothing, np.arange(len(nothing)))

    @classmethod
    def fit(cls, parts: Sequence[Sequence[Array]], answers: Array, seed: int) -> Self:
        keys = [np.concatenate(column) for column in zip(*parts, strict=True)]
        features = FeatureMap.of(keys, most=300_000)
        return cls(
            features, SVM(cost=0.2, epochs=5).fit(cls._rows(features, keys), answers, 2, seed)
        )

    def margins(self, keys: Sequence[Array]) -> Array:
        return np.diff(self.scorer.scores(self._rows(self.features, keys)))[:, 0]


@dataclass(frozen=True, eq=False)
class Predicates(Record):
    finder: Judge
    inventory: Inventory
    chooser: Judge

    @classmethod
    def fit(cls, parts: Sequence[Syntax], seed: int) -> Self:
        forests = [syntax.forest for syntax in parts]
        marked = np.concatenate([np.isin(np.arange(f.size), f.predicates) for f in forests])
        finder = Judge.fit(list(map(_word_features, parts)), marked, seed)
        uses = ((c.spell(f.predicates) for c in (f.lemma, f.tag, f.roleset)) for f in forests)
        inventory = Inventory.of(chain.from_iterable(zip(*use, strict=True) for use in uses))
        contests = (
            Options.of(syntax, f.predicates, inventory).contested(f.roleset[f.predicates])
            for syntax, f in zip(parts, forests, strict=True)
        )
        keys, right = zip(*contests, strict=True)
        return cls(finder, inventory, Judge.fit(keys, np.concatenate(right), seed))

    def mark(self, treebank: Treebank, find: bool) -> Treebank:
        """Give a sense to each predicate that lacks one. With `find`, they are all found anew."""
        if not find and not any(self.inventory.lacks_sense(f.roleset) for f in treebank.frames):
            return treebank
        syntax = Syntax.of(forest := Forest(treebank))
        words = (
            np.flatnonzero(self.finder.margins(_word_features(syntax)) > 0)
            if find
            else forest.predicates
        )
        guesses = Options.of(syntax, words, self.inventory).best(self.chooser)
        return with_senses(treebank, words, guesses, self.inventory, find)


def with_senses(
    treebank: Treebank, words: Array, guesses: list[str], inventory: Inventory, anew: bool
) -> Treebank:
    """With these words, counted through the sentences, as its predicates.

    Unless they are found `anew` they are those that it had, and keep any senses that they had.
    """
    given = [""] * len(words) if anew else [frame.roleset for frame in treebank.frames]
    firsts = np.cumsum([0, *(len(sentence.words) for sentence in treebank)])
    sentences = np.searchsorted(firsts, words, "right") - 1
    places, rolesets = (
        (words - firsts[sentences]).tolist(),
        map(inventory.completed, given, guesses),
    )
    frames: list[list[Frame]] = [[] for _ in treebank]
    for sentence, place, roleset in zip(sentences.tolist(), places, rolesets, strict=True):
        frames[sentence].append(Frame(place, roleset))
    return treebank.having([replace(s, frames=f) for s, f in zip(treebank, frames, strict=True)])
