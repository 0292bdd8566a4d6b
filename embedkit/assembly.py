"""Weight each view of the counts on its own, and set the views side by side."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from embedkit import progress, threads
from embedkit.arrays import Sparse
from embedkit.blocks import BLOCK_CELLS, RowBlocks, cut
from embedkit.counting import Context
from embedkit.counts import View, column_labels
from embedkit.errors import InputError
from embedkit.margins import Margins
from embedkit.table import Table
from embedkit.weighting import Weighting


def _weighted(view: View, context: Context, weighting: Weighting, sketch: bool) -> Table:
    margins, labels = Margins.of(view.cells, view.unit, context.columns_are_documents), view.labels
    kept = np.flatnonzero(margins.columns >= (0 if sketch else context.min_total))
    if pruned := len(kept) < len(labels):
        margins, labels = margins.only(kept), [labels[column] for column in kept]
    weigh = weighting.weigher(margins, view.unit)
    blocks = []
    with progress.task("Weighting", len(view.cells.blocks), "blocks") as advance:
        for block in threads.stream(
            lambda b: weigh(b[:, kept] if pruned else b), view.cells.blocks
        ):
            blocks.append(block)
            advance(1)
    return Table(RowBlocks(blocks), labels)


def _norm(matrix: RowBlocks) -> float:
    squares = threads.each(lambda block: np.square(block.data).sum(dtype=float), matrix.blocks)
    return float(np.sqrt(sum(squares)))


def _side_by_side(matrices: list[RowBlocks]) -> RowBlocks:
    def join(rows: slice) -> Sparse:
        return sparse.hstack([matrix.rows(rows) for matrix in matrices], format="csr")

    sizes = np.sum([matrix.row_sizes() for matrix in matrices], axis=0)
    return RowBlocks(threads.each(join, cut(np.append(0, np.cumsum(sizes)), BLOCK_CELLS)))


def assemble(
    views: Iterable[View],
    contexts: list[Context],
    weighting: Weighting,
    *,
    sketch: bool,
    as_counts: bool,
) -> Table:
    """A lone view keeps its values. Each of several is scaled to a Frobenius norm of its `mix`.

    Values that must stay counts are only multiplied by it.
    """
    # `map` lets go of each view before the next is counted.
    tables = list(map(lambda v, c: _weighted(v, c, weighting, sketch), views, contexts))
    if not any(table.matrix.nnz and c.mix for table, c in zip(tables, contexts, strict=True)):
        raise InputError(
            f"No word has a context that keeps any weight under {weighting.name}. Give more text, "
            "with several words on a line, or lower --min-count."
        )
    if len(tables) == 1:
        return tables[0]
    for table, context in zip(tables, contexts, strict=True):
        scale = np.float32(context.mix / (1 if as_counts else _norm(table.matrix) or 1))
        for block in table.matrix.blocks:
            block.data *= scale
    matrix = _side_by_side([table.matrix for table in tables])
    return Table(matrix, column_labels([table.labels for table in tables]))
