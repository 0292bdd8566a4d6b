"""Find the predicates of a sentence, and choose their senses, from its words alone."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Symbols, conjoin
from embedkit.features.lexicon import Lexicon
from embedkit.features.words import Words
from embedkit.srl.predicates import Judge, Options, with_senses
from embedkit.srl.roles import lemma_of, sense_of
from embedkit.srl.senses import Inventory
from embedkit.srl.sequential.pairs import Pairs
from embedkit.srl.treebank import Treebank
from embedkit.store.records import Record
from embedkit.tagging.designs import Crf, Examples, Fitted
from embedkit.tagging.model import decoded


def _options(words: Words, chosen: Array, inventory: Inventory) -> Options:
    known = {word: inventory.options(word, "") for word in set(words.word.spell(chosen))}
    lists = [known[word] for word in words.word.spell(chosen)]
    owner = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    roleset = Symbols.of(chain.from_iterable(lists))
    near = [words.word[words.beside(offset)[chosen[owner]]] for offset in range(-2, 4)]
    particle = roleset.map(lambda name: lemma_of(name).partition("_")[2])
    columns = [
        roleset,
        *(conjoin(roleset, word) for word in near),
        *(conjoin(particle, word) for word in near[3:]),
        conjoin(roleset.map(sense_of), words.suffix(2)[words.beside(1)[chosen[owner]]]),
        conjoin(roleset, words.suffix(2)[words.beside(1)[chosen[owner]]]),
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
            problems, automaton = self.tagger.problems(words, (), lexicon), self.tagger.automaton()
            chosen = np.flatnonzero(np.concatenate([decoded(one, automaton) for one in problems]))
        guesses = _options(words, chosen, self.inventory).best(self.chooser)
        return with_senses(treebank, chosen, guesses, self.inventory, find)
