"""One trainer for chains and runs, for three losses, and for symbols and vectors together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from embedkit import progress, threads
from embedkit.arrays import Array
from embedkit.errors import UsageError
from embedkit.spec import Method, key
from embedkit.structured.dropout import MASKS, feature_odds, hide, unit_masks
from embedkit.structured.fields import Field
from embedkit.structured.losses import RIVALS
from embedkit.structured.scoring import Stack, Tokens
from embedkit.structured.structures import Structure
from embedkit.structured.tables import adagrad, adam, rounded

MAX_SECOND_ORDER = 128
UNITS_KEPT = 0.9
SAMPLES = 20


class _Tuning(NamedTuple):
    rates: tuple[float, float, float, float]
    """For the table of symbols, the table of runs, the layers and the transitions."""
    damping: float = 1
    """Where AdaGrad's sums of squares start."""
    kept: float = 0.9
    """How often a common feature survives dropout."""
    batch: int = 32
    averaged: float = 0.6
    """The model is the mean of SAMPLES sets of weights, from this last share of the steps."""


_LINEAR, _DEEP = _Tuning((0.7, 0.1, 0.004, 0.02)), _Tuning((0.3, 0.1, 0.0015, 0.02))
# The perceptron asks for no margin, so it needs more dropout to give it one.
_PERCEPTRON = _Tuning((2, 0.3, 0.004, 0.04), damping=200, kept=0.72, batch=16, averaged=0.85)


@dataclass(frozen=True, kw_only=True)
class Training(Method):
    """The keys that the models of this trainer share."""

    loss: str = key("likelihood", "What training lowers.", *RIVALS)
    order: int = key(1, "How many labels back a label sees.", 1, 2)
    layers: int = key(-1, "Hidden layers. 0 is linear, and -1 takes 2 where they help.", -1, 6)
    width: int = key(192, "Units in each hidden layer.", 4, 512)
    epochs: int = key(
        5, "Passes over the data, or up to ten times as many if it is small.", 1, 1000
    )

    def settled(self, deep: bool) -> Self:
        """With its layers chosen. Under the other two losses, hidden ones learn poorly."""
        layers = 2 if deep and self.loss == "likelihood" else 0
        return self if self.layers >= 0 else replace(self, layers=layers)

    def row_width(self, structure: Structure) -> int:
        """The weights that each symbolic feature has."""
        return self.width if self.layers > 0 else structure.sizes[0]

    def fit(self, structure: Structure, tokens: Tokens, tags: Array, seed: int) -> Field:
        """Learn each token's tag. The tags must keep to the structure's rules."""
        if self.order == 2 and (labels := len(structure.rules) - 1) > MAX_SECOND_ORDER:
            raise UsageError(f"order=2 takes up to {MAX_SECOND_ORDER} tags, not {labels:,}.")
        return _Learner(self, structure, tokens, tags, np.random.default_rng(seed)).learn()


class _Learner:
    """Averaged stochastic descent with dropout: AdaGrad for the tables, and Adam for the rest."""

    def __init__(
        self,
        settings: Training,
        structure: Structure,
        tokens: Tokens,
        tags: Array,
        random: np.random.Generator,
    ) -> None:
        self.settings, self.tokens, self.tags, self.random = settings, tokens, tags, random
        size, (scores, runs) = len(structure.rules), structure.sizes
        reals = tokens.slots.shape[1] * tokens.vectors.shape[1]
        widths = [reals, *[settings.width] * settings.layers, scores]
        scorer = Stack.initial(tokens.columns.max(initial=-1) + 1, widths, random)
        transitions = np.zeros((1 + size * (settings.order - 1), size, size), np.float32)
        self.field = Field(structure, scorer, transitions, np.zeros((runs, size - 1), np.float32))
        self.weights = scorer.table, self.field.runs, scorer.dense, transitions
        linear = _PERCEPTRON if settings.loss == "perceptron" else _LINEAR
        self._tuning = tuning = _DEEP if settings.layers > 0 else linear
        self._squares = [
            np.full(len(table), tuning.damping, np.float32) for table in self.weights[:2]
        ]
        self._moments = [np.zeros((2, dense.size), np.float32) for dense in self.weights[2:]]
        self._odds = feature_odds(tokens.columns, tuning.kept, rarity=1)
        self._masks = unit_masks(settings.width, UNITS_KEPT, random)

    def _batches(self, size: int) -> Iterator[Tokens]:
        while True:
            order = self.random.permutation(len(self.tokens))
            yield from (self.tokens[order[part]] for part in threads.spans(len(order), size))

    def _kept(self, tokens: int) -> Array:
        return np.asarray(self._masks.take(self.random.integers(MASKS, size=tokens), axis=0))

    def _step(self, batch: Tokens, step: int) -> None:
        draws = self.random.integers(255, size=batch.columns.shape, dtype=np.uint8)
        hide(batch.columns, draws >= self._odds.take(batch.columns))
        activity = self.field.scorer.forward(batch, self._kept)
        found = self.field.gradients(self.settings.loss, batch, activity, self.tags[batch.rows])
        (table, runs, dense, transitions), rates = self.weights, self._tuning.rates
        adagrad(table, self._squares[0], batch.columns, found.sums, rates[0])
        if len(runs):
            adagrad(runs, self._squares[1], found.columns, found.gains, rates[1])
        adam(dense, found.dense, self._moments[0], rates[2], step)
        gradient = found.transitions.astype(np.float32).ravel()
        adam(transitions.reshape(-1), gradient, self._moments[1], rates[3], step)

    def learn(self) -> Field:
        size = int(np.clip(len(self.tokens) // 100, 4, self._tuning.batch))
        # A small data set gets more passes, up to 100 steps for each epoch asked for.
        planned = self.settings.epochs * -(-len(self.tokens) // size)
        steps = int(np.clip(100 * self.settings.epochs, planned, 10 * planned))
        sampled = set(np.ceil(steps * np.linspace(1, 1 - self._tuning.averaged, SAMPLES)).tolist())
        sums = [np.zeros_like(weights) for weights in self.weights]
        with progress.task("Training", steps, "batches") as advance:
            for step, batch in zip(range(1, steps + 1), self._batches(size), strict=False):
                self._step(batch, step)
                if step in sampled:
                    for total, weights in zip(sums, self.weights, strict=True):
                        total += weights
                advance(1)
        for total, weights in zip(sums, self.weights, strict=True):
            np.divide(total, len(sampled), out=weights)
        table, unit = rounded(self.field.scorer.table)
        scorer = replace(self.field.scorer, table=table, unit=unit * np.float32(self._tuning.kept))
        return replace(self.field, scorer=scorer)
