"""The taggers that are random fields: a chain of words, or runs of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import UsageError
from embedkit.features.lexicon import Lexicon
from embedkit.features.numbering import FeatureMap
from embedkit.features.words import Words
from embedkit.spec import key
from embedkit.store.records import Record
from embedkit.structured.automata import Automaton
from embedkit.structured.fields import Field
from embedkit.structured.scoring import Stack
from embedkit.structured.structures import MAX_RUN, Chain, Problem, SemiMarkov, Structure
from embedkit.structured.training import Training
from embedkit.tagging import features
from embedkit.tagging.designs.base import Design, Examples, Fitted, Given

MAX_WEIGHTS = 40_000_000
# In training, a longer sentence is cut into pieces, so that it takes more than one step.
PIECE_WORDS = 100

Record.admit(Field, Stack, Chain, SemiMarkov)


@dataclass(frozen=True, eq=False)
class FittedField(Fitted):
    features: FeatureMap
    field: Field

    def check(self, tags: int, lexicon: Lexicon | None) -> None:
        reals = len(features.VECTORS_SEEN) * lexicon.dim if lexicon else 0
        self.field.check(len(self.features), reals, tags)

    def automaton(self) -> Automaton:
        return self.field.automaton()

    def problems(self, words: Words, given: Given, lexicon: Lexicon | None) -> Iterator[Problem]:
        keys = [column.keys for column in features.symbols(words, given, lexicon)]
        return self.field.problems(features.tokens(words, keys, self.features, lexicon))


def _pieces(examples: Examples) -> Array:
    """The offsets of the sentences, and of cuts within long ones where a sequence may start."""
    offsets = examples.words.offsets
    free = np.flatnonzero(examples.rules[0, examples.tags + 1] == 0)
    piece = (free - offsets[examples.words.sentence[free]]) // PIECE_WORDS
    return np.union1d(offsets, free[1:][np.diff(piece) > 0])


@dataclass(frozen=True, kw_only=True)
class Crf(Training, Design, name="crf"):
    """A linear chain, on the spelling and the vectors of a word and its neighbours."""

    width: int = key(96, "Units in each hidden layer.", 4, 512)

    def structure(self, examples: Examples) -> Structure:
        return Chain(examples.rules)

    def train(self, examples: Examples, seed: int) -> Fitted:
        structure, words, lexicon = self.structure(examples), examples.words, examples.lexicon
        keys = [column.keys for column in features.symbols(words, examples.given, lexicon)]
        known = FeatureMap.of(keys, MAX_WEIGHTS // self.row_width(structure))
        tokens = replace(features.tokens(words, keys, known, lexicon), offsets=_pieces(examples))
        return FittedField(known, self.fit(structure, tokens, examples.tags, seed))


@dataclass(frozen=True, kw_only=True)
class SemiCrf(Crf, name="semicrf"):
    """For chunks and entities: it scores whole runs of words, by their length and spelling too."""

    longest: int = key(12, "The most words in a chunk.", 1, MAX_RUN)

    def structure(self, examples: Examples) -> Structure:
        if examples.chunks is None:
            raise UsageError("semicrf needs labels that mark chunks, such as B-NP. Use crf.")
        return SemiMarkov.of(examples.chunks, len(examples.rules) // 2 - 1, self.longest)
