"""The tagger that is a hidden Markov model."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from embedkit import progress
from embedkit.arrays import Array, check_array
from embedkit.features.lexicon import Lexicon
from embedkit.features.words import Words, shape_of
from embedkit.spec import key
from embedkit.store.records import Record
from embedkit.structured.automata import Automaton
from embedkit.structured.hidden import HiddenMarkov, Tallies
from embedkit.structured.structures import Problem
from embedkit.tagging.designs.base import Design, Examples, Fitted, Given

Record.admit(HiddenMarkov)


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
