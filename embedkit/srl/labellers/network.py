"""The default labeller: small networks that see all of a predicate's candidates."""

from dataclasses import dataclass

import numpy as np

from embedkit import progress, threads
from embedkit.arrays import Array, check_array
from embedkit.spec import key
from embedkit.srl.labellers.base import Labeller, Scorer
from embedkit.srl.labellers.layers import Layers, forward
from embedkit.srl.labellers.learning import BATCH_FRAMES, Learner
from embedkit.srl.rows import Rows
from embedkit.structured.tables import add_rows, rounded

CHUNK_STEPS = 100


@dataclass(frozen=True, eq=False)
class Ensemble(Scorer):
    """Each array but the first two has an entry for each member."""

    table: Array
    """int8 [binary features, members * width], in steps of `unit`."""
    unit: Array
    reals: Array
    mix: Array
    bias: Array
    out: Array

    def check(self, sizes: Array, reals: int, labels: int) -> None:
        members, width = self.bias.shape
        if not self.bias.size:
            raise ValueError("the networks have no units")
        check_array(self.table, "i1", sizes.sum(), members * width)
        check_array(self.unit, "f4", members * width)
        check_array(self.reals, "f4", members, reals, width)
        check_array(self.mix, "f4", members, 3, width, width)
        check_array(self.bias, "f4", members, width)
        check_array(self.out, "f4", members, width, labels)

    def scores(self, rows: Rows) -> Array:
        sums = np.zeros((len(rows), self.table.shape[1]), np.float32)
        add_rows(self.table, rows.columns, sums)
        inputs = np.split(sums * self.unit, len(self.out), axis=1)
        members = map(Layers, self.reals, self.mix, self.bias, self.out)
        scores = [forward(m, rows, one).scores for m, one in zip(members, inputs, strict=True)]
        return np.asarray(np.mean(scores, axis=0))


@dataclass(frozen=True, kw_only=True)
class Network(Labeller, name="network"):
    """Averaged two-layer networks, in which a candidate sees the others of its predicate."""

    width: int = key(96, "Units in each layer.", 4, 512)
    epochs: int = key(0, "Passes over the data; 0 gives 6, or up to 60 if it is small.", 0, 1000)
    members: int = key(2, "Networks to average, each trained on a thread.", 1, 16)

    def fit(self, rows: Rows, labels: Array, count: int, seed: int) -> Ensemble:
        batches = -(-len(np.unique(rows.frame)) // BATCH_FRAMES)
        steps = batches * (self.epochs or int(np.clip(2500 // batches, 6, 60)))
        learners = [
            Learner(rows, labels, count, self.width, steps, np.random.default_rng([seed, member]))
            for member in range(self.members)
        ]
        with progress.task("Training networks", steps, "batches") as advance:
            for part in threads.spans(steps, CHUNK_STEPS):
                threads.each(lambda one, part=part: one.learn(part), learners)  # type: ignore[misc]
                advance(part.stop - part.start)
        small = threads.each(lambda one: rounded(one.finished_table()), learners)
        table, unit = (np.hstack(parts) for parts in zip(*small, strict=True))
        layers = (np.stack(parts) for parts in zip(*(one.layers for one in learners), strict=True))
        return Ensemble(table, unit, *layers)
