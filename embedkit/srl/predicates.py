"""Find the predicates of a sentence, and choose their senses, from its tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Column, conjoin
from embedkit.srl.extraction.syntax import Syntax
from embedkit.srl.forest import Forest
from embedkit.srl.judge import Judge
from embedkit.srl.roles import particle_of, sense_of
from embedkit.srl.senses import Inventory, Options, with_senses
from embedkit.srl.treebank import Treebank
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


def _options(syntax: Syntax, words: Array, inventory: Inventory) -> Options:
    forest = syntax.forest
    owner, roleset = inventory.listed(forest.lemma.spell(words), forest.tag.spell(words))
    particle, found = roleset.map(particle_of), syntax.particles(words)[owner]
    around = {name: column[owner] for name, column in _surroundings(syntax, words).items()}
    columns = [
        roleset,
        conjoin(particle, found),
        conjoin(particle, around["next"]),
        conjoin(roleset.map(sense_of), around["object"]),
        *(conjoin(roleset, column) for column in (found, *around.values())),
    ]
    return Options(owner, roleset, [column.keys for column in columns])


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
            _options(syntax, f.predicates, inventory).contested(f.roleset[f.predicates])
            for syntax, f in zip(parts, forests, strict=True)
        )
        keys, right = zip(*contests, strict=True)
        return cls(finder, inventory, Judge.fit(keys, np.concatenate(right), seed))

    def mark(self, treebank: Treebank, find: bool) -> Treebank:
        """Give a sense to each predicate that lacks one. With `find`, they are all found anew."""
        if not find and not any(self.inventory.lacks_sense(f.roleset) for f in treebank.frames):
            return treebank
        syntax = Syntax.of(forest := Forest(treebank))
        words = forest.predicates
        if find:
            words = np.flatnonzero(self.finder.margins(_word_features(syntax)) > 0)
        guesses = _options(syntax, words, self.inventory).best(self.chooser)
        return with_senses(treebank, words, guesses, self.inventory, find)
