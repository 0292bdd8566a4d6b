"""The kinds of tagger. Each learns the numbers of tags, whatever they stand for."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embedkit import progress
from embedkit.arrays import Array, check_array
from embedkit.errors import UsageError
from embedkit.features.lexicon import Lexicon
from embedkit.features.numbering import FeatureMap
from embedkit.features.words import Words, shape_of
from embedkit.spec import Method, key
from embedkit.store.records import Record
from embedkit.structured.automata import Automaton
from embedkit.structured.fields import Field
from embedkit.structured.hidden import HiddenMarkov, Tallies
from embedkit.structured.scoring import Stack
from embedkit.structured.spans import Spans
from embedkit.structured.structures import MAX_RUN, Chain, Problem, SemiMarkov, Structure
from embedkit.structured.training import Training
from embedkit.tagging import features

MAX_WEIGHTS = 40_000_000
# In training, a longer sentence is cut into pieces, so that it takes more than one step.
PIECE_WORDS = 100

Record.admit(Field, Stack, Chain, SemiMarkov, HiddenMarkov)

Given = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class Examples:
    words: Words
    given: Given
    lexicon: Lexicon | None
    tags: Array
    rules: Array
    """Which tag may follow which, laid out for `Automaton.bigram`."""
    chunks: Spans | None


@dataclass(frozen=True, eq=False)
class Fitted(Record, ABC):
    @abstractmethod
    def check(self, tags: int, lexicon: Lexicon | None) -> None:
        """Refuse arrays that are not for so many tags, and for these vectors."""

    @abstractmethod
    def automaton(self) -> Automaton: ...

    @abstractmethod
    def problems(
        self, words: Words, given: Given, lexicon: Lexicon | None
    ) -> Iterator[Problem]: ...


@dataclass(frozen=True, kw_only=True)
class Design(Method, ABC, family="tagger"):
    @abstractmethod
    def train(self, examples: Examples, seed: int) -> Fitted: ...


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


def _signatures(form: str) -> list[str]:
    """What may stand for a word, from the most telling to the least."""
    shape = shape_of(form)
    return [f"={form}", *(f"{shape} {form[-n:].lower()}" for n in (3, 2)), shape[:1], ""]


def _symbols(words: Words, known: dict[str, int]) -> Array:
    found = (next(filter(known.__contains__, _signatures(form))) for form in words.form.values)
    return np.array([known[symbol] for symbol in found])[words.form.codes[:-1]]


@dataclass(frozen=True, eq=False)
class FittedMarkov(Fitted):
    symbols: list[str]
    model: HiddenMarkov

    def check(self, tags: int, lexicon: Lexicon | None) -> None:
        check_array(self.model.transitions, "f8", tags + 1, tags + 1)
        check_array(self.model.emissions, "f8", len(self.symbols), tags)
        if "" not in self.symbols:
            raise ValueError("no symbol stands for an unknown word")

    def automaton(self) -> Automaton:
        return Automaton.bigram(self.model.transitions)

    @cached_property
    def _known(self) -> dict[str, int]:
        return {symbol: number for number, symbol in enumerate(self.symbols)}

    def problems(self, words: Words, given: Given, lexicon: Lexicon | None) -> Iterator[Problem]:
        for segments, _ in self.model.problems(words.offsets, _symbols(words, self._known)):
            yield Problem(segments, np.empty((len(segments.gains), 0), np.int32))


@dataclass(frozen=True, kw_only=True)
class Hmm(Design, name="hmm"):
    """A hidden Markov model, counted from the labels. With `states`, EM finds its own instead."""

    states: int = key(0, "Classes of word to find without labels; 0 uses the labels.", 0, 500)
    rounds: int = key(30, "Rounds of EM.", 1, 10_000)
    smoothing: float = key(0.01, "What is added to each count.", 1e-9, 100)

    def train(self, examples: Examples, seed: int) -> Fitted:
        words, uses = examples.words, Counter[str]()
        # A word seen once is known only by its shape and ending, as a new one will be.
        for form, count in zip(words.form.values, np.bincount(words.form.codes), strict=True):
            uses.update({f"={form}": 5} if count > 1 else _signatures(form)[1:])
        names = ["", *(symbol for symbol, count in uses.items() if symbol and count >= 5)]
        symbols = _symbols(words, {name: number for number, name in enumerate(names)})
        sizes = len(names), len(examples.rules) - 1
        if self.states:
            tallies = Tallies.guessed(symbols, sizes, seed)
            with progress.task("Expectation maximisation", self.rounds, "rounds") as advance:
                for _ in range(self.rounds):
                    tallies, total = tallies.model().expected(words.offsets, symbols)
                    advance(1)
            progress.log.info(f"The log likelihood came to {total / words.size:.3f} a word.")
        else:
            tallies = Tallies.counted(words.offsets, symbols, examples.tags, sizes)
        model = tallies.model(self.smoothing)
        return FittedMarkov(names, replace(model, transitions=model.transitions + examples.rules))
