"""Linear support vector machines, one for each label against the rest, all trained together."""

from dataclasses import dataclass

import numpy as np

from embedkit import progress, threads
from embedkit.arrays import Array, check_array
from embedkit.kernel import float_kernel
from embedkit.spec import key
from embedkit.srl.labellers.base import Labeller, Scorer
from embedkit.srl.rows import Rows
from embedkit.structured.tables import add_rows

# Margins times this are near enough to log probabilities for joint inference.
SHARPNESS = 4


@float_kernel
def _descend(
    columns: Array,
    reals: Array,
    labels: Array,
    order: Array,
    table: Array,
    dense: Array,
    duals: Array,
    cost: float,
) -> None:
    """Dual coordinate descent on the squared hinge loss (Hsieh et al. 2008).

    The weights are always the sum of the rows times their duals and signs. The last row of `table`
    is the bias.
    """
    margins, slack = np.empty(table.shape[1], np.float32), 0.5 / cost
    for row in order:
        length = 1.0 + slack
        for label in range(len(margins)):
            margins[label] = table[-1, label]
        for column in columns[row]:
            if column >= 0:
                length += 1
                weights = table[column]
                for label in range(len(margins)):
                    margins[label] += weights[label]
        for at in range(reals.shape[1]):
            value, weights = reals[row, at], dense[at]
            length += value * value
            for label in range(len(margins)):
                margins[label] += value * weights[label]
        for label in range(len(margins)):
            sign, dual = (1 if label == labels[row] else -1), duals[row, label]
            step = max(-dual, (1 - sign * margins[label] - slack * dual) / length)
            if step != 0:
                duals[row, label] += step
                table[-1, label] += sign * step
                for column in columns[row]:
                    if column >= 0:
                        table[column, label] += sign * step
                for at in range(reals.shape[1]):
                    dense[at, label] += sign * step * reals[row, at]


@dataclass(frozen=True, eq=False)
class Linear(Scorer):
    table: Array
    """[binary features, labels]"""
    dense: Array
    """[real features, labels]"""
    bias: Array

    def check(self, sizes: Array, reals: int, labels: int) -> None:
        check_array(self.table, "f4", sizes.sum(), labels)
        check_array(self.dense, "f4", reals, labels)
        check_array(self.bias, "f4", labels)

    def scores(self, rows: Rows) -> Array:
        scores = rows.reals @ self.dense + self.bias
        add_rows(self.table, rows.columns, scores)
        return np.asarray(scores)


@dataclass(frozen=True, kw_only=True)
class SVM(Labeller, name="svm"):
    """A linear support vector machine with the squared hinge loss, as in LIBLINEAR."""

    cost: float = key(0.05, "The weight of the loss against that of the weights: C.", 1e-6, 1e6)
    epochs: int = key(8, "Passes over the data.", 1, 10_000)

    def fit(self, rows: Rows, labels: Array, count: int, seed: int) -> Linear:
        table = np.zeros((rows.width + 1, count), np.float32)
        dense = np.zeros((rows.reals.shape[1], count), np.float32)
        duals, labels = np.zeros((len(rows), count), np.float32), labels.astype(np.int32)
        random, cost = np.random.default_rng(seed), float(self.cost)
        with progress.task("Training an SVM", self.epochs * len(rows), "rows") as advance:
            for _ in range(self.epochs):
                order = random.permutation(len(rows))
                for part in threads.spans(len(rows), 20_000):
                    some = order[part]
                    _descend(rows.columns, rows.reals, labels, some, table, dense, duals, cost)
                    advance(part.stop - part.start)
        table *= SHARPNESS
        return Linear(table[:-1], dense * SHARPNESS, table[-1])
