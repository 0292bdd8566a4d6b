"""Keep some of the columns as they are."""

from dataclasses import dataclass

import numpy as np

from embedkit import threads
from embedkit.algebra.product import times
from embedkit.algebra.transpose import transposed
from embedkit.blocks import RowBlocks
from embedkit.errors import InputError
from embedkit.reduction.base import Reduction
from embedkit.reduction.linear import Scatter
from embedkit.spec import key
from embedkit.table import Table

BATCH = 128


@dataclass(frozen=True, kw_only=True)
class Select(Reduction, name="select"):
    """Keep the columns that vary most, and only one of each correlated group."""

    nested = True

    correlation: float = key(0.7, "Skip a column that correlates more with a kept one.", 0, 1)

    def footprint(self, rows: int, columns: int, cells: int, dim: int) -> float:
        return 2 * 8 * cells + 4 * rows * (dim + 2 * BATCH)

    def _choose(self, table: Table, dim: int) -> list[int]:
        columns, mean, rows = transposed(table.matrix).whole(), table.mean, table.matrix.shape[0]
        spread = np.sqrt(table.variance)
        ranked = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
        kept: list[int] = []
        for batch in (ranked[span].tolist() for span in threads.spans(len(ranked), BATCH)):
            pool, chosen = kept + batch, list(range(len(kept)))
            products = times(RowBlocks.of(columns[pool]), columns[batch].T.toarray()) / rows
            covariance = products - np.outer(mean[pool], mean[batch])
            correlation = np.minimum(1, np.abs(covariance) / np.outer(spread[pool], spread[batch]))
            for index in range(len(batch)):
                if correlation[chosen, index].max(initial=0) <= self.correlation:
                    chosen.append(len(kept) + index)
            if len(kept := [pool[index] for index in chosen]) >= dim:
                break
        return kept[:dim]

    def fit(self, table: Table, dim: int, seed: int) -> Scatter:
        if not (kept := self._choose(table, dim)):
            raise InputError("All rows are the same, so there is nothing to select.")
        shape = table.matrix.shape[1], 1
        targets, scales = np.zeros(shape, np.uint32), np.zeros(shape, np.float32)
        targets[kept, 0], scales[kept] = np.arange(len(kept)), 1
        return Scatter(targets, scales, len(kept))
