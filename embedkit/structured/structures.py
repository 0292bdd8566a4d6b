"""How the scores of tokens become a problem of segments: as a chain, or as runs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array, check_array
from embedkit.kernel import float_kernel, kernel
from embedkit.structured.scoring import Tokens
from embedkit.structured.segments import UNLABELLED, Segments
from embedkit.structured.spans import OUTSIDE, Spans
from embedkit.structured.tables import add_rows

# The features of whole runs are hashed into so many bits. This is part of the file format.
RUN_BITS = 15
MAX_RUN = 100


@dataclass(frozen=True, eq=False)
class Problem:
    """Each segment is a token, and its label is the token's tag."""

    segments: Segments
    columns: Array
    """int32 [segments, any]: the features of whole segments."""

    def gold(self, tags: Array) -> Array:
        """Each segment's label, given each token's tag."""
        return tags

    def tags(self, labels: Array) -> Array:
        return labels

    def errors(self, gradient: Array) -> Array:
        """The gradient in the tokens' scores, given that in the gains."""
        return gradient


@dataclass(frozen=True, eq=False)
class Structure(ABC):
    @property
    @abstractmethod
    def rules(self) -> Array:
        """Scores for `Automaton.bigram`: 0, or minus infinity for what is forbidden."""

    @property
    @abstractmethod
    def sizes(self) -> tuple[int, int]:
        """The scores of a token, and the features of whole segments."""

    @abstractmethod
    def check(self, tags: int) -> None:
        """Refuse arrays that are not for so many tags."""

    @abstractmethod
    def problem(self, tokens: Tokens, scores: Array, table: Array) -> Problem:
        """`table` has a row for each feature of whole segments."""


@dataclass(frozen=True, eq=False)
class Chain(Structure):
    allowed: Array

    @property
    def rules(self) -> Array:
        return self.allowed

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.allowed) - 1, 0

    def check(self, tags: int) -> None:
        check_array(self.allowed, "f8", tags + 1, tags + 1)

    def problem(self, tokens: Tokens, scores: Array, table: Array) -> Problem:
        gains = scores.astype(np.float64)
        gains[tokens.outside, 1:] = -np.inf
        return Problem(Segments.chain(tokens.offsets, gains), np.empty((len(gains), 0), np.int32))


@kernel
def _run_gains(
    opening: Array, closing: Array, first: Array, last: Array, longest: Array, gains: Array
) -> None:
    for run in range(len(gains)):
        own, before, after = gains[run], opening[first[run]], closing[last[run]]
        for label in range(len(own)):
            gain = own[label] + before[label] + after[label]
            own[label] = gain if last[run] - first[run] < longest[label] else -np.inf


@float_kernel
def _add_at(sums: Array, places: Array, rows: Array) -> None:
    for row in range(len(rows)):
        total, own = sums[places[row]], rows[row]
        for label in range(len(own)):
            total[label] += own[label]


@dataclass(frozen=True, eq=False)
class _Runs(Problem):
    """Label 0 is for a token outside the spans, and label n + 1 for a span with label n."""

    first: Array
    last: Array
    longest: Array

    def gold(self, tags: Array) -> Array:
        """A span that is too long is learned in pieces."""
        places, labels = np.arange(len(tags)), (tags + 1) // 2
        begun = np.maximum.accumulate(np.where((tags % 2 == 1) | (tags == OUTSIDE), places, 0))
        first = np.flatnonzero((places - begun) % self.longest[labels] == 0)
        last = np.append(first[1:], len(tags)) - 1
        gold = np.full(len(self.first), UNLABELLED)
        gold[np.searchsorted(self.last, last) + last - first] = labels[first]
        return gold

    def tags(self, labels: Array) -> Array:
        spans = Spans(self.first, self.last + 1, labels - 1).only(labels > OUTSIDE)
        return spans.tags(self.last[-1] + 1)

    def errors(self, gradient: Array) -> Array:
        opening, closing = np.zeros((2, self.last[-1] + 1, gradient.shape[1]), gradient.dtype)
        _add_at(opening, self.first, gradient)
        _add_at(closing, self.last, gradient)
        return np.hstack([opening, closing, np.cumsum(opening - closing, axis=0) + closing])


@dataclass(frozen=True, eq=False)
class SemiMarkov(Structure):
    """A run scores for its first token, its last, each token in it, and itself as a whole.

    After Sarawagi and Cohen 2004. Tags are those of `Spans`.
    """

    longest: Array
    """For the outside, and then for each label."""

    @classmethod
    def of(cls, spans: Spans, labels: int, limit: int) -> "SemiMarkov":
        """Each label may run to twice the length of its longest span, within the limit."""
        longest = np.ones(labels + 1, np.int64)
        np.maximum.at(longest, spans.labels + 1, np.minimum(2 * spans.lengths - 1, limit))
        return cls(longest)

    @property
    def rules(self) -> Array:
        return np.zeros((len(self.longest) + 1,) * 2)

    @property
    def sizes(self) -> tuple[int, int]:
        return 3 * len(self.longest), 1 << RUN_BITS

    def check(self, tags: int) -> None:
        check_array(self.longest, "i8", (tags + 1) // 2, within=range(1, MAX_RUN + 1))
        if tags % 2 == 0:
            raise ValueError("the tags are not those of spans")

    def problem(self, tokens: Tokens, scores: Array, table: Array) -> Problem:
        places, sizes = np.arange(len(scores)), np.diff(tokens.offsets)
        begins = np.repeat(tokens.offsets[:-1], sizes)
        # No run reaches back to a token that must be outside, and such a token is a run alone.
        fence = np.maximum.accumulate(np.where(tokens.outside, places + 1, begins))
        last, extra = np.nonzero(np.arange(self.longest.max()) <= (places - fence).clip(0)[:, None])
        first = last - extra
        keys = np.stack(tokens.describe(tokens.rows[first], tokens.rows[last]), axis=1)
        salted = (keys + np.arange(keys.shape[1], dtype=np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        columns = (salted >> np.uint64(64 - RUN_BITS)).astype(np.int32)
        gains = np.zeros((len(first), len(self.longest)))
        add_rows(table, columns, gains)
        opening, closing, inside = np.split(scores.astype(np.float64), 3, axis=1)
        sums = np.cumsum(inside, axis=0)
        _run_gains(opening - sums + inside, closing + sums, first, last, self.longest, gains)
        gains[tokens.outside[last], 1:] = -np.inf
        offsets, shift = np.searchsorted(last, tokens.offsets), begins[last]
        segments = Segments(offsets, first - shift, last + 1 - shift, gains, covering=True)
        return _Runs(segments, columns, first, last, self.longest)
