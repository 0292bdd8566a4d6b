"""The one problem: label some of a set of segments, so that no two labelled ones overlap.

In a chain the segments are the tokens, and in a semi-Markov model they are all the short runs.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.errors import InputError

UNLABELLED = -1
# Inference holds a float64 for each place of a sequence and each state.
MAX_CELLS = 500_000_000


@dataclass(frozen=True, eq=False)
class Segments:
    """Many problems end to end. Within each, the segments are in order of their ends."""

    offsets: Array
    """[problems + 1]: where each problem's segments start."""
    starts: Array
    ends: Array
    gains: Array
    """[segments, labels]: the score of each label. A segment left unlabelled scores 0."""
    covering: bool = False
    """Whether the labelled segments must leave no gap, from 0 to the end of the last segment."""

    def __post_init__(self) -> None:
        sized = len(self.starts) == len(self.ends) == len(self.gains) == self.offsets[-1]
        if not sized or self.offsets[0] != 0 or (np.diff(self.offsets) < 0).any():
            raise ValueError("The offsets must rise from 0 to the number of segments.")
        if (self.starts >= self.ends).any() or (np.diff(self.shifted(self.ends)) < 0).any():
            raise ValueError("The segments must not be empty, and must be in order of their ends.")
        if self.starts.min(initial=0) < 0:
            raise ValueError("No segment may start before 0.")
        if not self.gains.max(initial=0) < np.inf:
            raise InputError("A score is NaN or plus infinity. If a model gave it, train it again.")

    @classmethod
    def chain(cls, offsets: Array, scores: Array) -> Self:
        """Sequences in which each token takes a label. `scores` is [tokens, labels]."""
        places = np.arange(len(scores)) - np.repeat(offsets[:-1], np.diff(offsets))
        return cls(offsets, places, places + 1, scores, covering=True)

    @classmethod
    def semi_markov(cls, offsets: Array, scores: Array) -> Self:
        """Sequences to cut into runs. `scores[t, d]` is for the d + 1 tokens that end with t."""
        tokens = cls.chain(offsets, scores[:, 0])
        last, extra = np.nonzero(np.arange(scores.shape[1]) <= tokens.starts[:, None])
        starts, gains = tokens.starts[last] - extra, scores[last, extra]
        return cls(np.searchsorted(last, offsets), starts, tokens.ends[last], gains, covering=True)

    @cached_property
    def problem(self) -> Array:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def shifted(self, places: Array) -> Array:
        """The places, with each problem moved past those before it."""
        return np.asarray(places + self.problem * (1 + int(self.ends.max(initial=0))))

    @cached_property
    def lengths(self) -> Array:
        """Where each problem's last segment ends."""
        return np.where(np.diff(self.offsets), np.append(0, self.ends)[self.offsets[1:]], 0)

    @cached_property
    def trellis(self) -> "Trellis":
        nodes = np.append(0, np.cumsum(self.lengths + 1))
        sources = nodes[self.problem] + self.starts
        order = np.argsort(sources, kind="stable")
        firsts = np.searchsorted(sources[order], np.arange(nodes[-1] + 1))
        ends, gains = self.ends.astype(np.int64), np.require(self.gains, np.float64, ["C", "W"])
        return Trellis(nodes, firsts, order, ends, gains, self.covering)


class Trellis(NamedTuple):
    """Segments as the kernels take them. A node is a place between tokens, or at an end."""

    nodes: Array
    """[problems + 1]: each problem's first node."""
    firsts: Array
    order: Array
    """`order[firsts[n] : firsts[n + 1]]` are the segments that start at node n."""
    ends: Array
    gains: Array
    covering: bool

    def parts(self, states: int) -> list[slice]:
        """Runs of problems that each take a kernel a moment."""
        if (longest := int(np.diff(self.nodes).max(initial=1)) - 1) > MAX_CELLS // states:
            raise InputError(
                f"A sentence has {longest:,} words, and this model takes up to "
                f"{MAX_CELLS // states:,}. Part the sentences with blank lines."
            )
        work = int(self.nodes[-1]) * states * self.gains.shape[1]
        problems = len(self.nodes) - 1
        return threads.spans(problems, max(1, problems * 100_000_000 // max(1, work)))
