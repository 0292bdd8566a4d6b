"""A weighting and a reduction of the binary features, fitted on one file and kept for others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from embedkit.arrays import Array, Sparse, check_array
from embedkit.errors import UsageError
from embedkit.mapping import Reducer, Weigher
from embedkit.margins import Margins
from embedkit.reduction import Reduction
from embedkit.reduction.base import Identity
from embedkit.reduction.descent import Loss, Side
from embedkit.reduction.factorisation import FoldIn
from embedkit.reduction.linear import Projection, Scatter
from embedkit.store.records import Record
from embedkit.weighting import Weighting

Record.admit(Weigher, Margins, *Weighting.known.values())
Record.admit(Reducer, Identity, Projection, Scatter, FoldIn, Side, Loss, *Reduction.known.values())

# A reduction keeps a dense row for each column, so the rarest columns are left out of it.
MAX_REDUCED_COLUMNS = 100_000


def specs(weight: str | Weighting | None, reduce: str | Reduction | None) -> tuple[str | None, ...]:
    weighting, reduction = weight and Weighting.parse(weight), reduce and Reduction.parse(reduce)
    if weighting and reduction and reduction.takes_counts and weighting.name != "none":
        raise UsageError(f"{reduction.name} models raw counts, so it takes no --weight.")
    return tuple(str(method) if method else None for method in (weighting, reduction))


@dataclass(frozen=True, eq=False)
class Transform(Record):
    weigher: Weigher
    reducer: Reducer | None
    common: Array
    """The columns that are reduced."""

    def check(self, width: int) -> None:
        """Refuse arrays that are not for so many columns."""
        check_array(self.weigher.margins.columns, "f8", width)
        check_array(self.weigher.margins.holders, "f8", width)
        check_array(self.common, "i8", None, within=range(width))
        # Each reduction checks the width of its rows before any kernel runs.
        self.apply(sparse.csr_array((1, width)))

    @classmethod
    def fit(
        cls, matrix: Sparse, weight: str | None, reduce: str | None, dim: int, seed: int
    ) -> Self:
        weigher = Weigher.fit(weight or "none", matrix)
        if reduce in (None, "none"):
            return cls(weigher, None, np.empty(0, np.int64))
        holders = weigher.margins.holders
        common = np.argsort(-holders, kind="stable")[:MAX_REDUCED_COLUMNS]
        common = np.sort(common[holders[common] > 0])
        return cls(
            weigher, Reducer.fit(str(reduce), weigher.apply(matrix)[:, common], dim, seed), common
        )

    def apply(self, matrix: Sparse) -> Sparse:
        weighted = self.weigher.apply(matrix)
        return (
            sparse.csr_array(self.reducer.apply(weighted[:, self.common]))
            if self.reducer
            else weighted
        )
