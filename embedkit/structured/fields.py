"""A trained model of sequences, whichever loss trained it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embedkit.arrays import Array, check_array
from embedkit.structured.automata import Automaton
from embedkit.structured.losses import loss
from embedkit.structured.scoring import Activity, Stack, Tokens
from embedkit.structured.structures import Problem, Structure

CHUNK_TOKENS = 2000


class Gradients(NamedTuple):
    loss: float
    sums: Array
    """For each token, in the rows of the scorer's table that it uses."""
    dense: Array
    transitions: Array
    columns: Array
    gains: Array
    """For each segment, in the rows `columns` of `runs`."""


@dataclass(frozen=True, eq=False)
class Field:
    structure: Structure
    scorer: Stack
    transitions: Array
    """[1, size, size] scores of bigrams. A second-order model's trigrams follow on axis 0."""
    runs: Array
    """[features of whole segments, labels]"""

    def check(self, features: int, reals: int, tags: int) -> None:
        """Refuse weights that do not lead from so many features and reals to so many tags."""
        self.structure.check(tags)
        size, (scores, runs) = len(self.structure.rules), self.structure.sizes
        self.scorer.check(features, reals, scores)
        check_array(self.transitions, "f4", 1 + size * (len(self.transitions) > 1), size, size)
        check_array(self.runs, "f4", runs, size - 1)

    def automaton(self) -> Automaton:
        bigrams, trigrams = self.transitions[0] + self.structure.rules, self.transitions[1:]
        return Automaton.trigram(trigrams + bigrams) if len(trigrams) else Automaton.bigram(bigrams)

    def problems(self, tokens: Tokens) -> Iterator[Problem]:
        """Those of a few sequences at a time, since there may be very many segments."""
        chunk = tokens.offsets[:-1] // CHUNK_TOKENS
        for sequences in np.split(np.arange(len(tokens)), np.flatnonzero(np.diff(chunk)) + 1):
            part = tokens[sequences]
            yield self.structure.problem(part, self.scorer.forward(part).scores, self.runs)

    def gradients(self, name: str, tokens: Tokens, activity: Activity, tags: Array) -> Gradients:
        """Of the named loss, where `activity` is the scorer's on these tokens."""
        problem = self.structure.problem(tokens, activity.scores, self.runs)
        found = loss(name, problem.segments, self.automaton(), problem.gold(tags))
        gains, size = found.labels.astype(self.runs.dtype), self.transitions.shape[1]
        # By trigram, which in a first-order model is one slice. Their sum is that by bigram.
        steps = np.column_stack([found.stops, found.steps]).reshape(size, -1, size).swapaxes(0, 1)
        transitions = np.concatenate([steps.sum(axis=0)[None], steps])[: len(self.transitions)]
        sums, dense = self.scorer.backward(tokens, activity, problem.errors(gains))
        return Gradients(found.totals.sum(), sums, dense, transitions, problem.columns, gains)
