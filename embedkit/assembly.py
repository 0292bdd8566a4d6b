"""Weight each view of the counts on its own, and set the views side by side."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from embedkit import progress, threads
from embedkit.arrays import Sparse
from embedkit.blocks import RowBlocks
from embedkit.counting import Context
from embedkit.counts import View, column_labels
from embedkit.errors import InputError
from embedkit.margins import Margins
from embedkit.table import Table
from embedkit.weighting import Weighting


def _weighted(view: View, context: Context, weighting: Weighting, sketch: bool) -> Table:
    margins = Margins.of(view.cells, view.unit, context.columns_are_documents)
    most = None if sketch else context.max_columns or None
    kept = np.sort(np.argsort(-margins.columns, kind="stable")[:most])
    weigh, blocks = weighting.weigher(margins, view.unit, kept), []
    with progress.task("Weighting", len(view.cells.blocks), "blocks") as advance:
        for block in threads.stream(weigh, view.cells.drain()):
            blocks.append(block)
            advance(1)
    return Table(RowBlocks(blocks), [view.labels[column] for column in kept.tolist()])


def _norm(matrix: RowBlocks) -> float:
    squares = threads.each(lambda block: np.square(block.data).sum(dtype=float), matrix.blocks)
    return float(np.sqrt(sum(squares)))


def _side_by_side(first: RowBlocks, *others: RowBlocks) -> RowBlocks:
    def join(part: tuple[slice, Sparse]) -> Sparse:
        rows, block = part
        return sparse.hstack([block, *(other.rows(rows) for other in others)], format="csr")

    spans = [rows for rows, _ in first]
    return RowBlocks(list(threads.stream(join, zip(spans, first.drain(), strict=True))))


def assemble(
    views: Iterable[View],
    contexts: list[Context],
    weighting: Weighting,
    *,
    sketch: bool,
    as_counts: bool,
) -> Table:
    """A lone view keeps its values. Each of several is scaled to a Frobenius norm of its `mix`.

    Values that must stay counts are only multiplied by it. The views are used up.
    """
    tables = [_weighted(*pair, weighting, sketch) for pair in zip(views, contexts, strict=True)]
    if not any(table.matrix.nnz for table in tables):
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
    matrix = _side_by_side(*(table.matrix for table in tables))
    return Table(matrix, column_labels([table.labels for table in tables]))
