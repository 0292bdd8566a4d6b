"""Train one network by stochastic gradient descent on the log loss."""

from collections.abc import Iterator

import numpy as np

from embedkit import metrics, threads
from embedkit.arrays import Array, ranges
from embedkit.srl.labellers.base import log_softmax
from embedkit.srl.labellers.layers import Layers, backward, forward
from embedkit.srl.rows import Rows
from embedkit.structured.dropout import MASKS, feature_odds, hide, unit_masks
from embedkit.structured.tables import adagrad, adam, add_rows

BATCH_FRAMES = 32
TABLE_RATE, LAYER_RATES = 0.15, (0.003, 0.0015, 0.0015, 0.0015)
FEATURES_KEPT, UNITS_KEPT = 0.85, 0.8
# How far a row's first layer is pushed the way that raised its loss in the last pass.
PUSH = 0.5


class Learner:
    def __init__(
        self,
        rows: Rows,
        labels: Array,
        count: int,
        width: int,
        steps: int,
        random: np.random.Generator,
    ) -> None:
        self.rows, self.labels, self.steps, self.random = rows, labels, steps, random
        self.layers = Layers.random(rows.reals.shape[1], width, count, random)
        self.table = np.zeros((rows.width, width), np.float32)
        self._squares = np.ones(rows.width, np.float32)
        self._moments = [np.zeros((2, weights.size), np.float32) for weights in self.layers]
        # With no weights yet, these are also what first wakes the units.
        self._pushes = np.full((len(rows), width), PUSH / width**0.5, np.float32)
        self._odds = feature_odds(rows.columns, FEATURES_KEPT, rarity=2)[rows.columns]
        self._draws = random.integers(255, size=(MASKS, rows.columns.shape[1]), dtype=np.uint8)
        self._kept = unit_masks(width, UNITS_KEPT, random)
        self._batches = self._shuffled()

    def _shuffled(self) -> Iterator[Array]:
        """The rows of one batch of whole frames after another, for ever."""
        _, starts, sizes = np.unique(self.rows.frame, return_index=True, return_counts=True)
        while True:
            order = self.random.permutation(len(starts))
            for part in threads.spans(len(order), BATCH_FRAMES):
                yield ranges(starts[order[part]], sizes[order[part]])[1]

    def learn(self, steps: slice) -> None:
        for step in range(steps.start + 1, steps.stop + 1):
            columns, sums, gradients = self._gradients(next(self._batches))
            decay = min(1.0, 2 * (1 - step / (self.steps + 1)))
            adagrad(self.table, self._squares, columns, sums, TABLE_RATE * decay)
            for values, gradient, moments, rate in zip(
                self.layers, gradients, self._moments, LAYER_RATES, strict=True
            ):
                adam(values.reshape(-1), gradient.reshape(-1), moments, rate * decay, step)

    def _gradients(self, chosen: Array) -> tuple[Array, Array, Layers]:
        batch, masks = self.rows[chosen], self.random.integers(MASKS, size=(2, len(chosen)))
        hide(batch.columns, self._draws[masks[0]] >= self._odds[chosen])
        sums, kept = self._pushes[chosen], self._kept[masks[1]]
        add_rows(self.table, batch.columns, sums)
        activity = forward(self.layers, batch, sums, kept)
        # The floor keeps tiny probabilities out of the slow subnormal range.
        errors = np.exp(np.maximum(log_softmax(activity.scores), -20))
        errors[np.arange(len(chosen)), self.labels[chosen]] -= 1
        sums, gradients = backward(self.layers, batch, activity, errors, kept)
        self._pushes[chosen] = PUSH * metrics.unit(sums)
        return batch.columns, sums, gradients

    def finished_table(self) -> Array:
        """The table for rows that keep all their features."""
        self.table *= FEATURES_KEPT
        return self.table
