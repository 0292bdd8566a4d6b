"""Find the predicates of a sentence, and choose their senses, from its words alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import conjoin
from embedkit.features.lexicon import Lexicon
from embedkit.features.words import Words
from embedkit.srl.judge import Judge
from embedkit.srl.roles import particle_of, sense_of
from embedkit.srl.senses import Inventory, Options, with_senses
from embedkit.srl.sequential.pairs import Pairs
from embedkit.srl.treebank import Treebank
from embedkit.store.records import Record
from embedkit.tagging.designs import Crf, Examples, Fitted


def _options(words: Words, chosen: Array, inventory: Inventory) -> Options:
    owner, roleset = inventory.listed(words.word.spell(chosen), [""] * len(chosen))
    near = [words.word[words.beside(chosen[owner], offset)] for offset in range(-2, 4)]
    particle, ending = roleset.map(particle_of), words.suffix(2)[words.beside(chosen[owner], 1)]
    columns = [
        roleset,
        *(conjoin(roleset, word) for word in near),
        *(conjoin(particle, word) for word in near[3:]),
        conjoin(roleset.map(sense_of), ending),
        conjoin(roleset, ending),
    ]
    return Options(owner, roleset, [column.keys for column in columns])


@dataclass(frozen=True, eq=False)
class Finder(Record):
    tagger: Fitted
    inventory: Inventory
    chooser: Judge

    @classmethod
    def fit(cls, treebank: Treebank, lexicon: Lexicon | None, seed: int) -> Self:
        pairs = Pairs.of(treebank)
        words, predicates = pairs.words, pairs.predicates
        marked = np.isin(np.arange(words.size), predicates).astype(np.int64)
        examples = Examples(words, (), lexicon, marked, np.zeros((3, 3)), None)
        rolesets = [frame.roleset for frame in treebank.frames]
        uses = zip(words.word.spell(predicates), [""] * len(rolesets), rolesets, strict=True)
        inventory = Inventory.of(uses)
        keys, right = _options(words, predicates, inventory).contested(pairs.roleset)
        return cls(Crf(layers=0).train(examples, seed), inventory, Judge.fit([keys], right, seed))

    def mark(self, treebank: Treebank, find: bool, lexicon: Lexicon | None) -> Treebank:
        """Give a sense to each predicate that lacks one. With `find`, they are all found anew."""
        if not find and not any(self.inventory.lacks_sense(f.roleset) for f in treebank.frames):
            return treebank
        pairs = Pairs.of(treebank)
        words, chosen = pairs.words, pairs.predicates
        if find:
            chosen = np.flatnonzero(self.tagger.tags(words, (), lexicon))
        guesses = _options(words, chosen, self.inventory).best(self.chooser)
        return with_senses(treebank, chosen, guesses, self.inventory, find)
