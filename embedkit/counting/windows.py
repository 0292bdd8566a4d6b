"""Contexts that are a word's neighbours on its line."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import GAP, Corpus, Shard
from embedkit.counting.base import Context
from embedkit.counting.columns import Place
from embedkit.counting.walk import DECAYS, FLAT, REPLAY_TOKENS, Walk, count_neighbours
from embedkit.counts import View
from embedkit.errors import InputError, UsageError
from embedkit.margins import keep_shares
from embedkit.spec import key

# A stretched window stops after this many times `size` tokens, however common they are.
MAX_STRETCH = 4
MIN_SUBSAMPLE = 1e-7
# The pairs on a line grow with the square of its length.
MAX_LINE_WORDS = 10_000


@dataclass(frozen=True, kw_only=True)
class _Neighbours(Context):
    """Contexts that the vocabulary alone decides."""

    def labels(self, words: list[str]) -> list[str]:
        return words

    def width(self, words: int) -> int:
        return words * len(self.labels([""]))

    def merged(self, words: list[str], shards: Iterable[list[str]]) -> list[str]:
        return self.labels(words)


@dataclass(frozen=True, kw_only=True)
class Window(_Neighbours, name="window"):
    """Words up to `size` away on the same line."""

    size: int = key(5, "How far the window reaches on each side.", 1, 1000)
    decay: str = key("flat", "Weight at distance d: 1, (size-d+1)/size or 1/d.", *DECAYS)
    side: str = key("both", "Where to look.", "both", "left", "right")
    gaps: bool = key(False, "Words outside the vocabulary keep their places.")
    subsample: float = key(
        0.0, "Words commoner than this share count less, and stretch the window.", 0, 1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.subsample < MIN_SUBSAMPLE:
            raise UsageError(f"subsample must be 0 or at least {MIN_SUBSAMPLE}. Try 1e-4.")

    def suffix(self, offset: int) -> str:
        """What follows the neighbour in the label of a context at this offset."""
        return ""

    @property
    def reach(self) -> int:
        return self.size * MAX_STRETCH if self.subsample else self.size

    @property
    def unit(self) -> int:
        """A fixed point that holds each weight exactly, or else to one part in a million."""
        exact = {"flat": 1, "linear": self.size, "harmonic": math.lcm(*range(1, self.size + 1))}
        if self.subsample:  # keep(w) * keep(c) is at least `subsample`.
            return math.ceil(self.size * 2**20 / self.subsample)
        return min(exact[self.decay], self.size * 2**20)

    def keep(self, frequencies: Array) -> Array:
        # On this grid sums are exact, so a distance is the same from either end.
        return np.asarray(np.round(keep_shares(frequencies, self.subsample) * 2**40) / 2**40)

    @property
    def uses_frequencies(self) -> bool:
        return self.subsample > 0

    @property
    def _suffixes(self) -> dict[int, str]:
        """Of each offset that is looked at."""
        first = 1 if self.side == "right" else -self.reach
        last = -1 if self.side == "left" else self.reach
        return {offset: self.suffix(offset) for offset in range(first, last + 1) if offset}

    def labels(self, words: list[str]) -> list[str]:
        return [
            word + suffix for suffix in dict.fromkeys(self._suffixes.values()) for word in words
        ]

    def count(self, corpus: Corpus, place: Place) -> View:
        words = corpus.vocabulary.words
        starts: dict[str, int] = {}
        offsets = np.full((2, self.reach), -1)
        for offset, suffix in self._suffixes.items():
            start = starts.setdefault(suffix, len(starts) * len(words))
            offsets[int(offset > 0), abs(offset) - 1] = start
        columns = place(self.labels(words))
        keep, decay = self.keep(corpus.vocabulary.reference), DECAYS.index(self.decay)
        walk = Walk(self.size, decay, float(self.unit), keep, offsets, columns.of_context)
        cells = count_neighbours(corpus, walk, len(columns.labels), self.gaps, self.size)
        return View(columns.labels, cells, self.unit)


@dataclass(frozen=True, kw_only=True)
class Direction(Window, name="direction"):
    """A window with left and right neighbours in separate columns: `dog@left`."""

    def suffix(self, offset: int) -> str:
        return "@left" if offset < 0 else "@right"


@dataclass(frozen=True, kw_only=True)
class Position(Window, name="position"):
    """A neighbour together with its offset: `dog@-1`."""

    size: int = key(2, "How far the window reaches on each side.", 1, 20)

    def suffix(self, offset: int) -> str:
        return f"@{offset:+d}"

    @property
    def reach(self) -> int:
        return self.size  # Offsets count tokens, however common they are.


def _line_lengths(shard: Shard) -> tuple[int, int]:
    """The longest line, and the sum of the squares of all."""
    longest = squares = unfinished = 0
    for ids in shard.replay(REPLAY_TOKENS):
        ids = ids[ids != GAP]
        lengths = np.diff(np.flatnonzero(ids < 0), prepend=-1 - unfinished, append=len(ids)) - 1
        longest, unfinished = max(longest, lengths.max()), lengths[-1]
        squares += lengths[:-1] @ lengths[:-1]
    return int(longest), int(squares)


@dataclass(frozen=True, kw_only=True)
class Line(_Neighbours, name="line"):
    """Every other word on the same line."""

    def count(self, corpus: Corpus, place: Place) -> View:
        lengths, squares = zip(*corpus.survey(_line_lengths), strict=True)
        if (longest := max(lengths)) > MAX_LINE_WORDS:
            raise InputError(
                f"A line has {longest:,} words, and the context `line` takes {MAX_LINE_WORDS:,}. "
                "Put a sentence or a paragraph on each line, or use `window` or `document`."
            )
        words, size = corpus.vocabulary.words, max(1, longest - 1)
        columns, offsets = place(words), np.zeros((2, size), np.int64)
        walk = Walk(size, FLAT, 1.0, np.ones(len(words)), offsets, columns.of_context)
        usual = sum(squares) / corpus.vocabulary.frequencies.sum() / 2
        cells = count_neighbours(corpus, walk, len(columns.labels), False, usual)
        return View(columns.labels, cells, 1)
