"""A symbolic feature of many rows at once.

Rows are told apart by 64-bit keys, so conjunctions are arithmetic. Text is made only on demand.
The keys are part of the model's file format.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import mmh3
import numpy as np

from embedkit.arrays import Array, ranges

LONGEST_RUN = 10
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def keys_of(texts: Sequence[str]) -> Array:
    """The first half of each text's 128-bit MurmurHash3."""
    digests = b"".join([mmh3.mmh3_x64_128_digest(text.encode()) for text in texts])
    return np.frombuffer(digests, "<u8")[::2].copy()


def _mix(left: Array, right: Array) -> Array:
    mixed = left * _MULTIPLIER + right
    mixed ^= mixed >> np.uint64(29)
    return np.asarray(mixed)


def distinct(keys: Array) -> tuple[Array, Array]:
    """The first row that has each distinct key, and for each row the number of its key."""
    order = np.argsort(keys)
    ordered = keys[order]
    fresh = np.ones(len(keys), bool)
    fresh[1:] = ordered[1:] != ordered[:-1]
    codes = np.empty(len(keys), np.int32)
    codes[order] = np.cumsum(fresh, dtype=np.int32) - 1
    # The first row of each, since the order among equal keys depends on the processor.
    return np.minimum.reduceat(order, np.flatnonzero(fresh)), codes


class Column(ABC):
    @property
    @abstractmethod
    def keys(self) -> Array: ...

    @abstractmethod
    def spell(self, rows: Array) -> list[str]: ...

    def __getitem__(self, rows: Array) -> "Column":
        return _Derived(self.keys[rows], lambda some: self.spell(rows[some]))

    def symbols(self) -> "Symbols":
        """The same column, with each distinct value spelt once."""
        keys = self.keys
        rows, codes = distinct(keys)
        return Symbols(codes, np.array(self.spell(rows), object), keys[rows])

    def runs(self, starts: Array, lengths: Array, gap: str = " ") -> "Column":
        """A row for each run of this column's rows. Only the start of a long run counts."""
        items, lengths = self.keys, np.minimum(lengths, LONGEST_RUN)
        keys, going = np.zeros(len(starts), np.uint64), np.arange(len(starts))
        for step in range(LONGEST_RUN):
            going = going[lengths[going] > step]
            keys[going] = _mix(keys[going], items[starts[going] + step])

        def spell(rows: Array) -> list[str]:
            first, codes = distinct(keys[rows])
            sizes = lengths[rows[first]]
            texts, ends = self.spell(ranges(starts[rows[first]], sizes)[1]), np.cumsum(sizes)
            bounds = zip((ends - sizes).tolist(), ends.tolist(), strict=True)
            joined = [gap.join(texts[start:end]) for start, end in bounds]
            return [joined[code] for code in codes.tolist()]

        return _Derived(keys, spell)


class _Derived(Column):
    def __init__(self, keys: Array, spell: Callable[[Array], list[str]]) -> None:
        self._keys, self._spell = keys, spell

    @property
    def keys(self) -> Array:
        return self._keys

    def spell(self, rows: Array) -> list[str]:
        return self._spell(rows)


@dataclass(frozen=True, eq=False)
class Symbols(Column):
    """Row i has the text `values[codes[i]]`."""

    codes: Array
    values: Array
    value_keys: Array

    @classmethod
    def coded(cls, codes: Array, values: Sequence[str]) -> Self:
        return cls(codes.astype(np.int32, copy=False), np.array(values, object), keys_of(values))

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        texts = list(texts)
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        return cls.coded(np.fromiter(map(codes.__getitem__, texts), np.int32), list(codes))

    @classmethod
    def banded(cls, numbers: Array, *floors: int) -> Self:
        """Each number as the highest of these rising floors that it reaches, or as the lowest."""
        bands = np.searchsorted(floors[1:], numbers, "right")
        return cls.coded(bands, [str(floor) for floor in floors])

    @property
    def keys(self) -> Array:
        return np.asarray(self.value_keys.take(self.codes))

    def spell(self, rows: Array) -> list[str]:
        texts: list[str] = self.values[self.codes[rows]].tolist()
        return texts

    def __getitem__(self, rows: Array) -> "Symbols":
        return Symbols(self.codes[rows], self.values, self.value_keys)

    def symbols(self) -> "Symbols":
        return self

    def map(self, function: Callable[[str], str]) -> "Symbols":
        return Symbols.of(map(function, self.values))[self.codes]

    def where(self, test: Callable[[str], object]) -> Array:
        """Whether each row's text passes the test."""
        return np.array([bool(test(value)) for value in self.values], bool)[self.codes]

    def among(self, texts: str) -> Array:
        """Whether each row's text is one of these, which spaces separate."""
        return self.where(set(texts.split()).__contains__)


def conjoin(*parts: Column, gap: str = "|") -> Column:
    if len(parts) == 1:
        return parts[0]
    return _Derived(
        reduce(_mix, (part.keys for part in parts)),
        lambda rows: list(map(gap.join, zip(*(part.spell(rows) for part in parts), strict=True))),
    )
