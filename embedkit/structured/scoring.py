"""From the features of tokens to their scores: a linear map, or a few layers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from embedkit.arrays import Array, check_array, ranges
from embedkit.structured.tables import add_rows

WINDOW = 3


@dataclass(frozen=True, eq=False)
class Tokens:
    """The features of sequences that lie end to end."""

    offsets: Array
    columns: Array
    """int32 [tokens, templates]: the numbers of the symbolic features, or -1."""
    vectors: Array
    """float32 [any, dim]."""
    slots: Array
    """[tokens, any]: the rows of `vectors` that each token sees."""
    outside: Array
    """Whether each token must have tag 0."""
    describe: Callable[[Array, Array], Sequence[Array]]
    """Gives the uint64 keys of whole runs' features, from the `rows` of their first and last."""
    rows: Array
    """The number that each token had before any were chosen."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, sequences: Array) -> Self:
        starts = self.offsets[sequences]
        sizes = self.offsets[sequences + 1] - starts
        offsets, at = np.append(0, np.cumsum(sizes)), ranges(starts, sizes)[1]
        chosen = {name: getattr(self, name)[at] for name in ("columns", "slots", "outside", "rows")}
        return replace(self, offsets=offsets, **chosen)

    @property
    def reals(self) -> Array:
        size = len(self.slots), self.slots.shape[1] * self.vectors.shape[1]
        return self.vectors.take(self.slots, axis=0).reshape(size)

    @cached_property
    def joined(self) -> Array:
        """[tokens - 1, 1]: whether each token is in one sequence with the next."""
        joined = np.ones((len(self.rows) + 1, 1), np.float32)
        joined[self.offsets] = 0
        return joined[1:-1]


def _windows(tokens: Tokens, units: Array) -> Array:
    """Each token's units between those of its two neighbours."""
    windows = np.zeros((len(units), WINDOW, units.shape[1]), units.dtype)
    np.multiply(units[:-1], tokens.joined, out=windows[1:, 0])
    np.multiply(units[1:], tokens.joined, out=windows[:-1, 2])
    windows[:, 1] = units
    return windows.reshape(len(units), WINDOW * units.shape[1])


def _from_windows(tokens: Tokens, gradient: Array) -> Array:
    left, own, right = np.split(gradient, WINDOW, axis=1)
    own = own.copy()
    own[:-1] += left[1:] * tokens.joined
    own[1:] += right[:-1] * tokens.joined
    return own


class Activity(NamedTuple):
    scores: Array
    inputs: list[Array]
    """Of each layer."""
    gates: list[Array]


@dataclass(frozen=True, eq=False)
class Stack:
    """The first layer adds the rows of a token's symbols to a map of its vectors.

    That is the whole of a linear model. Otherwise it is rectified, as are the layers after it,
    which each see a token and its neighbours, and the last layer gives the scores.
    """

    table: Array
    """[features, widths[1]], in steps of `unit`."""
    unit: Array
    widths: Array
    """Of the vectors that a token sees, and of each layer."""
    dense: Array
    """All the layers' other weights."""

    def check(self, features: int, reals: int, scores: int) -> None:
        """Refuse weights that do not lead from so many features and reals to so many scores."""
        check_array(self.widths, "i8", None, within=range(len(self.dense) + 1))
        if len(self.widths) < 2 or (self.widths[0], self.widths[-1]) != (reals, scores):
            raise ValueError(f"the layers do not lead from {reals} reals to {scores} scores")
        check_array(self.table, "i1 f4", features, self.widths[1])
        check_array(self.unit, "f4", self.widths[1])
        check_array(self.dense, "f4", sum(rows * out for rows, out in self._shapes(self.widths)))

    @staticmethod
    def _shapes(widths: Array) -> list[tuple[int, int]]:
        """The last row of each is its bias."""
        windowed = range(1, len(widths) - 2)  # All layers but the first and the last.
        pairs = enumerate(pairwise(widths.tolist()))
        return [(size * (WINDOW if n in windowed else 1) + 1, out) for n, (size, out) in pairs]

    @classmethod
    def initial(cls, features: int, widths: Sequence[int], random: np.random.Generator) -> Self:
        layers = [
            random.normal(0, rows**-0.5, (rows, out)) for rows, out in cls._shapes(np.array(widths))
        ]
        if len(layers) == 1:  # A linear model has no symmetry to break.
            layers[0] *= 0
        layers[0][-1] = 0.1  # Or no unit would be awake to learn.
        dense = np.concatenate([layer.ravel() for layer in layers], dtype=np.float32)
        table, unit = np.zeros((features, widths[1]), np.float32), np.ones(widths[1], np.float32)
        return cls(table, unit, np.array(widths), dense)

    def _layers(self, flat: Array) -> list[Array]:
        layers, start = [], 0
        for rows, out in self._shapes(self.widths):
            layers.append(flat[start : start + rows * out].reshape(rows, out))
            start += rows * out
        return layers

    def forward(self, tokens: Tokens, kept: Callable[[int], Array] | None = None) -> Activity:
        """`kept` gives a dropout mask for so many tokens."""
        first, *later = self._layers(self.dense)
        inputs, gates = [tokens.reals], []
        sums = np.zeros((len(tokens.rows), len(self.unit)), self.dense.dtype)
        add_rows(self.table, tokens.columns, sums)
        sums = sums * self.unit + inputs[0] @ first[:-1] + first[-1]
        for layer in later:
            gates.append((sums > 0) * kept(len(sums)) if kept else sums > 0)
            units = sums * gates[-1]
            inputs.append(units if layer is later[-1] else _windows(tokens, units))
            sums = inputs[-1] @ layer[:-1] + layer[-1]
        return Activity(sums, inputs, gates)

    def backward(self, tokens: Tokens, activity: Activity, errors: Array) -> tuple[Array, Array]:
        """The gradients in each token's sum of rows, and in `dense`."""
        dense = np.empty_like(self.dense)
        layers, gradients = self._layers(self.dense), self._layers(dense)
        for depth in reversed(range(len(layers))):
            np.matmul(activity.inputs[depth].T, errors, out=gradients[depth][:-1])
            gradients[depth][-1] = errors.sum(axis=0)
            if depth:
                errors = errors @ layers[depth][:-1].T
                errors = errors if depth == len(layers) - 1 else _from_windows(tokens, errors)
                errors *= activity.gates[depth - 1]
        return errors, dense
