"""The words that have rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import UnknownWordError, did_you_mean
from embedkit.spelling import Spelling

# So many look-ups scan the words, which is quicker than building a dictionary for one query.
SCANS = 8


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words in falling frequency, with how often each was seen and how queries are spelt."""

    words: list[str] = field(repr=False)
    frequencies: Array = field(repr=False)
    spelling: Spelling
    basis: Array | None = field(default=None, repr=False)
    """The frequencies that came with --vocab."""
    pruned: bool = True
    """Whether a word was left out for being rare in this text."""

    @property
    def reference(self) -> Array:
        """The frequencies that subsampling goes by."""
        return self.frequencies if self.basis is None else self.basis

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self)), strict=True))

    @cached_property
    def _asked(self) -> Iterator[int]:
        return iter(range(SCANS))

    def _exact(self, word: str) -> int | None:
        if next(self._asked, None) is None:
            return self._rows.get(word)
        return self.words.index(word) if word in self.words else None

    def find(self, word: str) -> int | None:
        """The word's row, if it has one."""
        row = self._exact(word)
        return self._exact(self.spelling(word)) if row is None else row

    def find_all(self, words: Sequence[str]) -> Array:
        """Each word's row, or -1."""
        rows = {word: -1 if (row := self.find(word)) is None else row for word in set(words)}
        return np.fromiter(map(rows.__getitem__, words), np.int64, len(words))

    def row(self, word: str) -> int:
        if (row := self.find(word)) is None:
            raise self.unknown(word)
        return row

    def unknown(self, word: str) -> UnknownWordError:
        return UnknownWordError(f"{word!r} is not in the vocabulary.{self.suggest(word)}")

    def suggest(self, word: str) -> str:
        return did_you_mean(self.spelling(word), self.words)


def ranking(words: Sequence[str], frequencies: Array) -> Array:
    """The order of falling frequency, with ties broken by code point."""
    order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
    return order[np.argsort(-frequencies[order], kind="stable")]
