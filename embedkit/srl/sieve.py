"""Pruning that is learned: most candidates are of a kind that is all but never an argument."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.numbering import UNSEEN, FeatureMap
from embedkit.srl.candidates import Candidates
from embedkit.srl.extraction.atoms import Atoms
from embedkit.store.records import Record

KINDS = (
    "path+position",
    "path+head-tag",
    "short-path+ascent+position",
    "short-path+nearer-subjects+position",
    "category+ascent+descent+position",
    "category+nearer-subjects+descent+position",
)
# A kind is dropped if (arguments + 1) / (candidates + 1) is below this in training.
RAREST_SHARE = 0.004


@dataclass(frozen=True, eq=False)
class Sieve(Record):
    hopeless: FeatureMap

    @classmethod
    def of(cls, parts: Sequence[Atoms], is_argument: Array) -> Self:
        def hopeless(kind: str) -> Array:
            keys = np.concatenate([atoms[kind].keys for atoms in parts])
            values, counts = np.unique(keys, return_counts=True)
            hits = np.bincount(np.searchsorted(values, keys[is_argument]), minlength=len(values))
            return np.asarray(values[(hits + 1) / (counts + 1) < RAREST_SHARE])

        return cls(FeatureMap.of(map(hopeless, KINDS)))

    def passing(self, atoms: Atoms) -> Array:
        return np.asarray(
            (self.hopeless.encode(atoms[k].keys for k in KINDS) == UNSEEN).all(axis=1)
        )

    def __call__(self, candidates: Candidates) -> Atoms:
        atoms = Atoms(candidates)
        return Atoms(candidates[self.passing(atoms)], atoms.syntax)
