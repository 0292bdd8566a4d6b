"""Co-occurrence counts: words by contexts."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property

from scipy import sparse

from embedkit.arrays import Sparse
from embedkit.blocks import RowBlocks, csr
from embedkit.errors import UnknownWordError, did_you_mean
from embedkit.recipe import Recipe
from embedkit.vocabulary import Vocabulary
from embedkit.workspace.base import Workspace


@dataclass(frozen=True, eq=False)
class View:
    """The columns of one kind of context. Cells are integers, so sums never depend on order."""

    labels: list[str] = field(repr=False)
    cells: RowBlocks = field(repr=False)
    unit: int
    """The integer that stands for a count of 1."""

    def lent_to(self, workspace: Workspace) -> "View":
        return replace(self, cells=self.cells.lent_to(workspace))

    def real(self) -> Sparse:
        """All the cells, in real units."""
        cells = self.cells.whole()
        return csr(cells.data / self.unit, cells.indices, cells.indptr, len(self.labels))


def column_labels(views: list[list[str]]) -> list[str]:
    """The views' labels side by side. A view that would repeat a label gets its number in front."""
    labels: list[str] = []
    for number, view in enumerate(views, 1):
        clashes = bool(labels) and not set(labels).isdisjoint(view)
        labels += [f"{number}:{label}" for label in view] if clashes else view
    return labels


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Exact counts or a sketch, with a view for each of the recipe's contexts."""

    vocabulary: Vocabulary
    views: tuple[View, ...]
    recipe: Recipe

    def __repr__(self) -> str:
        return f"<Counts of {len(self.words):,} words by {len(self.contexts):,} contexts>"

    @property
    def words(self) -> list[str]:
        return self.vocabulary.words

    @cached_property
    def contexts(self) -> list[str]:
        """The label of each column."""
        return column_labels([view.labels for view in self.views])

    @cached_property
    def matrix(self) -> Sparse:
        """SciPy CSR, float64, [words, contexts], in real units."""
        views = [view.real() for view in self.views]
        return views[0] if len(views) == 1 else sparse.hstack(views, format="csr")

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {label: column for column, label in enumerate(self.contexts)}

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self.vocabulary.find(word) is not None

    def __getitem__(self, cell: tuple[str, str]) -> float:
        """`counts[word, context]`."""
        word, context = cell
        row = self.vocabulary.row(word)
        column = self._columns.get(context, self._columns.get(self.vocabulary.spelling(context)))
        if column is None:
            hint = did_you_mean(context, self.contexts)
            raise UnknownWordError(f"{context!r} is not among the contexts.{hint}")
        for view in self.views:  # Not from `matrix`, which may not fit in memory.
            if column < len(view.labels):
                break
            column -= len(view.labels)
        cells = view.cells.rows(slice(row, row + 1))
        return float(cells.data[cells.indices == column].sum() / view.unit)

    def save(self, path: str | os.PathLike[str]) -> None:
        from embedkit import store

        store.save(self, path)
