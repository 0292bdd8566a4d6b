"""What every labeller offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from embedkit.arrays import Array
from embedkit.spec import Method, key
from embedkit.srl.extraction.choice import default_templates
from embedkit.srl.rows import Rows
from embedkit.store.records import Record

LOG_TINY = -50.0
"""The lowest log probability that a labeller gives, so that every frame has a labelling."""


def log_softmax(scores: Array) -> Array:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


@dataclass(frozen=True, eq=False)
class Scorer(Record, ABC):
    @abstractmethod
    def check(self, sizes: Array, reals: int, labels: int) -> None:
        """Refuse arrays that are not for rows with these `sizes`, and so many reals and labels."""

    @abstractmethod
    def scores(self, rows: Rows) -> Array:
        """[rows, labels]: log probabilities, but for a constant in each row."""

    def log_probabilities(self, rows: Rows) -> Array:
        # A row in which every label is impossible says nothing about them.
        scores = np.maximum(self.scores(rows), np.float32(-1e30))
        return np.maximum(log_softmax(scores), LOG_TINY).astype(np.float32)


@dataclass(frozen=True, eq=False)
class TwoStages(Scorer):
    """P(role) is P(argument) times P(role | argument)."""

    identifier: Scorer
    classifier: Scorer

    def check(self, sizes: Array, reals: int, labels: int) -> None:
        self.identifier.check(sizes, reals, 2)
        self.classifier.check(sizes, reals, labels - 1)

    def scores(self, rows: Rows) -> Array:
        found = self.identifier.log_probabilities(rows)
        return np.hstack([found[:, :1], found[:, 1:] + self.classifier.log_probabilities(rows)])


@dataclass(frozen=True, kw_only=True)
class Design(Method, ABC, family="model"):
    """What `--model` names."""

    reads_syntax: ClassVar[bool] = True


@dataclass(frozen=True, kw_only=True)
class Labeller(Design):
    """It labels the candidates that a tree gives."""

    stages: int = key(1, "1 has a NEGATIVE class; 2 identifies, then classifies.", 1, 2)

    def templates(self, vectors: bool) -> list[str]:
        """The features that it takes by default."""
        return default_templates(vectors)

    @abstractmethod
    def fit(self, rows: Rows, labels: Array, count: int, seed: int) -> Scorer:
        """Learn the labels, which are numbers below `count`. Some may not occur."""

    def train(self, rows: Rows, labels: Array, count: int, seed: int) -> Scorer:
        """The same in one stage or two, where label 0 is NEGATIVE."""
        if self.stages == 1:
            return self.fit(rows, labels, count, seed)
        found = labels > 0
        return TwoStages(
            self.fit(rows, found.astype(labels.dtype), 2, seed),
            self.fit(rows[found], labels[found] - 1, count - 1, seed),
        )
