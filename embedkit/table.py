"""The weighted matrix, as it is handed to a reduction."""

from dataclasses import dataclass
from functools import cached_property

from embedkit.algebra.operator import Operator
from embedkit.blocks import RowBlocks


@dataclass(frozen=True, eq=False)
class Table:
    """Records by features, in float32."""

    matrix: RowBlocks
    labels: list[str]

    @cached_property
    def operator(self) -> Operator:
        return Operator.of(self.matrix)
