"""The words that have rows."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, count, repeat

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import NEAR, UnknownWordError, did_you_mean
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
        """Empty until `_index` fills it."""
        return {}

    @cached_property
    def _asked(self) -> Iterator[int]:
        return iter(range(SCANS))

    def _index(self, wanted: Sequence[str]) -> dict[str, int]:
        """Rows by word, of at least those wanted ones that have a row, as given and as spelt."""
        if self._rows:
            return self._rows
        if len(wanted) * SCANS > len(self) or next(self._asked, None) is None:
            self._rows.update(zip(self.words, range(len(self)), strict=True))
            return self._rows
        forms = {*wanted, *map(self.spelling, wanted)}
        rows = compress(count(), map(forms.__contains__, self.words))
        return {self.words[row]: row for row in rows}

    def find(self, word: str) -> int | None:
        """The word's row, if it has one."""
        rows = self._index([word])
        return rows[word] if word in rows else rows.get(self.spelling(word))

    def find_all(self, words: Sequence[str]) -> Array:
        """Each word's row, or -1."""
        index = self._index(words)
        rows = np.fromiter(map(index.get, words, repeat(-1)), np.int64, len(words))
        rest = [words[place] for place in np.flatnonzero(rows < 0).tolist()]
        found = {word: index.get(self.spelling(word), -1) for word in set(rest)}
        rows[rows < 0] = list(map(found.__getitem__, rest))
        return rows

    def row(self, word: str) -> int:
        if (row := self._rows.get(word)) is None and (row := self.find(word)) is None:
            raise self.unknown(word)
        return row

    def unknown(self, word: str) -> UnknownWordError:
        return UnknownWordError(f"{word!r} is not in the vocabulary.{self.suggest(word)}")

    def suggest(self, word: str) -> str:
        return did_you_mean(word := self.spelling(word), _sharing_letters(word, self.words))


def _sharing_letters(word: str, words: list[str]) -> Iterator[str]:
    """Those with enough of the word's letters to be near it. This spares difflib nearly all."""
    own = np.zeros(sys.maxunicode + 1, bool)
    own[list(map(ord, word))] = True
    for start in range(0, len(words), 1 << 16):
        some = words[start : start + (1 << 16)]
        points = np.frombuffer("".join(some).encode("utf-32-le", "surrogatepass"), np.uint32)
        sizes = np.fromiter(map(len, some), np.int64, len(some))
        shared = np.diff(np.append(0, np.cumsum(own[points]))[np.cumsum(sizes)], prepend=0)
        likeness = 2 * np.minimum(shared, len(word)) / np.maximum(1, sizes + len(word))
        yield from map(some.__getitem__, np.flatnonzero(likeness >= NEAR).tolist())


def ranking(words: Sequence[str], frequencies: Array) -> Array:
    """The order of falling frequency, with ties broken by code point."""
    order = np.array(sorted(range(len(words)), key=words.__getitem__), np.int64)
    return order[np.argsort(-frequencies[order], kind="stable")]
