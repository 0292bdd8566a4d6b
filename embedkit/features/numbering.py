"""The map from the values of features to column numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, check_array
from embedkit.errors import InputError
from embedkit.store.records import Record

UNSEEN = -1


def find(known: Array, keys: Array) -> Array:
    """Each key's place among the `known`, which rise, or UNSEEN."""
    if not len(known):
        return np.full(len(keys), UNSEEN)
    order, places = np.argsort(keys), np.empty(len(keys), np.int64)
    places[order] = np.searchsorted(known[:-1], keys[order])  # Far faster with rising keys.
    return np.where(known[places] == keys, places, UNSEEN)


@dataclass(frozen=True, eq=False)
class FeatureMap(Record):
    """The keys of each template's values, which number the columns one template after another."""

    keys: Array
    sizes: Array

    def __post_init__(self) -> None:
        check_array(self.sizes, "i8", None, within=range(len(self.keys) + 1))
        check_array(self.keys, "u8", self.sizes.sum())

    @classmethod
    def of(cls, columns: Iterable[Array], most: int | None = None) -> Self:
        """Drop the values seen once, then twice, and so on, until at `most` so many are left."""
        found = threads.each(lambda keys: np.unique(keys, return_counts=True), columns)
        tally = np.bincount(np.concatenate([counts for _, counts in found]), minlength=1)
        too_rare = np.argmax(tally.sum() - np.cumsum(tally) <= most) if most else 0
        kept = [values[counts > too_rare] for values, counts in found]
        return cls(np.concatenate(kept), np.array([len(keys) for keys in kept], np.int64))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def starts(self) -> Array:
        return np.append(0, np.cumsum(self.sizes))

    def number(self, template: int, keys: Array) -> Array:
        start, end = self.starts[template : template + 2]
        places = find(self.keys[start:end], keys)
        return np.where(places == UNSEEN, UNSEEN, places + start).astype(np.int32)

    def encode(self, columns: Iterable[Array]) -> Array:
        """int32 [rows, templates]."""
        columns = list(columns)
        if len(columns) != len(self.sizes):
            raise InputError("The model is damaged: it has other features than its kind takes.")
        return np.stack([self.number(*column) for column in enumerate(columns)], axis=1)
