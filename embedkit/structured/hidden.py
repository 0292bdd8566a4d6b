"""A hidden Markov model, counted from labels or found by expectation maximisation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.structured.automata import Automaton
from embedkit.structured.marginals import marginals
from embedkit.structured.segments import Segments

CHUNK_SEQUENCES = 500


def _log_shares(counts: Array, axis: int) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(counts / np.maximum(counts.sum(axis, keepdims=True), 1e-300)))


@dataclass(frozen=True, eq=False)
class Tallies:
    """Counts, or expected counts. They are the model, once each is made a share."""

    transitions: Array
    """Laid out for `Automaton.bigram`."""
    emissions: Array
    """[symbols, states]"""

    @classmethod
    def counted(cls, offsets: Array, symbols: Array, tags: Array, sizes: tuple[int, int]) -> Self:
        """`sizes` is the number of symbols and of states."""
        found = cls(np.zeros((sizes[1] + 1,) * 2), np.zeros(sizes))
        chain = np.insert(tags + 1, offsets, 0)
        np.add.at(found.transitions, (chain[:-1], chain[1:]), 1)
        np.add.at(found.emissions, (symbols, tags), 1)
        return found

    @classmethod
    def guessed(cls, symbols: Array, sizes: tuple[int, int], seed: int) -> Self:
        """A start for EM, with noise to tell the states apart."""
        noise = np.random.default_rng(seed).exponential(size=sizes)
        seen = np.bincount(symbols, minlength=sizes[0])
        return cls(np.ones((sizes[1] + 1,) * 2), noise * seen[:, None])

    def model(self, smoothing: float = 0) -> "HiddenMarkov":
        return HiddenMarkov(
            _log_shares(self.transitions + smoothing, 1), _log_shares(self.emissions + smoothing, 0)
        )


@dataclass(frozen=True, eq=False)
class HiddenMarkov:
    """Log probabilities, laid out as in `Tallies`."""

    transitions: Array
    emissions: Array

    def problems(self, offsets: Array, symbols: Array) -> Iterator[tuple[Segments, Array]]:
        """A few sequences at a time, with their symbols."""
        for part in threads.spans(len(offsets) - 1, CHUNK_SEQUENCES):
            bounds = offsets[part.start : part.stop + 1]
            own = symbols[bounds[0] : bounds[-1]]
            yield Segments.chain(bounds - bounds[0], self.emissions[own]), own

    def expected(self, offsets: Array, symbols: Array) -> tuple[Tallies, float]:
        """The E step of Baum and Welch, and the log likelihood of the symbols."""
        automaton = Automaton.bigram(self.transitions)
        transitions, emissions = np.zeros_like(self.transitions), np.zeros_like(self.emissions)
        total = 0.0
        for found, own in threads.stream(
            lambda part: (marginals(part[0], automaton), part[1]), self.problems(offsets, symbols)
        ):
            transitions += np.column_stack([found.stops, found.steps])
            np.add.at(emissions, own, found.labels)
            total += found.totals.sum()
        return Tallies(transitions, emissions), total
