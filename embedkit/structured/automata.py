"""Scores and constraints on a sequence of labels, as a weighted finite automaton."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit.arrays import Array


@dataclass(frozen=True, eq=False)
class Automaton:
    """It starts in state 0."""

    following: Array
    """[states, labels]: the state that each label leads to."""
    steps: Array
    """[states, labels]: the score of that step."""
    stops: Array
    """[states]: the score of ending there."""

    def __post_init__(self) -> None:
        shaped = self.following.shape == self.steps.shape and len(self.stops) == len(self.steps)
        if not (shaped and 0 <= self.following.min() <= self.following.max() < len(self.stops)):
            raise ValueError("The automaton's arrays do not fit together.")

    @classmethod
    def unique(cls, labels: int, once: Sequence[int] = (), repeat: float = -np.inf) -> Self:
        """Each use of a label in `once`, after its first, scores `repeat`. A state is a set."""
        bits = np.zeros(labels, np.int64)
        bits[list(once)] = 1 << np.arange(len(once))
        used = np.arange(1 << len(once))[:, None]
        return cls(used | bits, np.where(used & bits, repeat, 0.0), np.zeros(len(used)))

    @classmethod
    def bigram(cls, scores: Array) -> Self:
        """`scores[1 + a, 1 + b]` is for b after a; row 0 is the start, and column 0 the end."""
        following = np.tile(np.arange(1, len(scores)), (len(scores), 1))
        return cls(following, scores[:, 1:], scores[:, 0])
