"""Scores and constraints on a sequence of labels, as a weighted finite automaton."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import InputError


class Moves(NamedTuple):
    """An automaton as the kernels take it.

    A group is a run of states from which each label leads to the same state. The states of a
    first-order chain are one group, so its inner loops run over contiguous scores.
    """

    groups: Array
    """[groups + 1]: each one's first state. Unsigned, which spares the loops a test of sign."""
    following: Array
    """[groups, labels]"""
    steps: Array
    """[labels, states]"""
    stops: Array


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
        if not (self.steps.max() < np.inf and self.stops.max() < np.inf):
            raise InputError("A step is NaN or plus infinity. If a model gave it, train it again.")

    @cached_property
    def moves(self) -> Moves:
        changes = (self.following[1:] != self.following[:-1]).any(axis=1)
        groups = np.flatnonzero(np.concatenate([[True], changes, [True]]))
        following = self.following[groups[:-1]].astype(np.int64, order="C")
        steps = self.steps.T.astype(np.float64, order="C")
        return Moves(groups.astype(np.uint64), following, steps, self.stops.astype(np.float64))

    def check(self, labels: int) -> None:
        if self.steps.shape[1] != labels:
            raise ValueError("The automaton must have the segments' labels.")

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

    @classmethod
    def trigram(cls, scores: Array) -> Self:
        """The same, where `scores[1 + a, 1 + b, 1 + c]` is for c after a and b.

        The state after a and b is (1 + b) * len(scores) + 1 + a.
        """
        size = len(scores)
        table = scores.swapaxes(0, 1).reshape(-1, size)
        following = np.arange(1, size) * size + np.arange(size * size)[:, None] // size
        return cls(following, table[:, 1:], table[:, 0])
