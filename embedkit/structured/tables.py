"""The loops over tables that have a row of weights for each binary feature."""

import numpy as np

from embedkit.arrays import Array
from embedkit.kernel import float_kernel, prefetch


@float_kernel
def add_rows(table: Array, columns: Array, out: Array) -> None:
    """Add to each row of `out` the table's rows for its features. Unseen ones add nothing."""
    for row in range(len(columns)):
        total, coming = out[row], columns[min(row + 1, len(columns) - 1)]
        for at, column in enumerate(columns[row]):
            # The table is far larger than the cache, so the next row's weights are sent for now.
            for offset in range(0, table.shape[1], 64 // table.itemsize):
                prefetch(table, max(coming[at], 0) * table.shape[1] + offset)
            if 0 <= column < len(table):
                weights = table[column]
                for unit in range(min(len(total), len(weights))):
                    total[unit] += weights[unit]


@float_kernel
def adagrad(table: Array, squares: Array, columns: Array, gradients: Array, rate: float) -> None:
    """Step against each row's gradient, with one sum of squares for each of the table's rows."""
    for row in range(len(columns)):
        gradient, square = gradients[row], np.float32(0)
        for unit in range(len(gradient)):
            square += gradient[unit] * gradient[unit]
        if square < 1e-4:  # Most rows are soon learned, and their steps would only cost time.
            continue
        for column in columns[row]:
            prefetch(squares, column)
        for column in columns[row]:
            if column >= 0:
                squares[column] += square
                step, weights = np.float32(rate / np.sqrt(squares[column])), table[column]
                for unit in range(len(gradient)):
                    weights[unit] -= step * gradient[unit]


@float_kernel
def adam(weights: Array, gradient: Array, moments: Array, rate: float, step: int) -> None:
    """Step number `step`, from 1, of Adam (Kingma and Ba 2015) on flat arrays."""
    mean, square = moments[0], moments[1]
    one, slow, slower = np.float32(1), np.float32(0.9), np.float32(0.99)
    size = np.float32(rate * np.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    for at in range(len(weights)):
        # The small constants keep the averages of a dead unit out of the slow subnormal range.
        value = gradient[at] + np.float32(1e-15)
        mean[at] = slow * mean[at] + (one - slow) * value
        square[at] = slower * square[at] + (one - slower) * (value * value + np.float32(1e-10))
        weights[at] -= size * mean[at] / np.sqrt(square[at])


def rounded(table: Array) -> tuple[Array, Array]:
    """A byte for each weight, and the step of each column."""
    unit = np.maximum(table.max(axis=0, initial=1e-6), -table.min(axis=0, initial=0)) / 127
    table /= unit
    return np.rint(table, out=table).astype(np.int8), unit
