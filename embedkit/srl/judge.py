"""A yes-or-no classifier on symbolic features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.numbering import FeatureMap
from embedkit.srl.labellers import SVM, Scorer
from embedkit.srl.rows import Rows
from embedkit.store.records import Record


@dataclass(frozen=True, eq=False)
class Judge(Record):
    features: FeatureMap
    scorer: Scorer

    def __post_init__(self) -> None:
        self.scorer.check(self.features.sizes, reals=0, labels=2)

    @staticmethod
    def _rows(features: FeatureMap, keys: Sequence[Array]) -> Rows:
        nothing = np.empty((len(keys[0]), 0), np.float32)
        return Rows(features.encode(keys), features.sizes, nothing, np.arange(len(nothing)))

    @classmethod
    def fit(cls, parts: Sequence[Sequence[Array]], answers: Array, seed: int) -> Self:
        keys = [np.concatenate(column) for column in zip(*parts, strict=True)]
        features = FeatureMap.of(keys, most=300_000)
        return cls(
            features, SVM(cost=0.2, epochs=5).fit(cls._rows(features, keys), answers, 2, seed)
        )

    def margins(self, keys: Sequence[Array]) -> Array:
        return np.diff(self.scorer.scores(self._rows(self.features, keys)))[:, 0]
