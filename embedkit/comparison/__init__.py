"""Compare weightings, reductions and dimensions on one count of a corpus."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from embedkit import progress
from embedkit.arrays import Array, Sparse, as_list
from embedkit.comparison.fidelity import MAX_DENSE_DIM, spectrum
from embedkit.comparison.grid import Cell, cells, failed, plan
from embedkit.comparison.ranking import rank
from embedkit.comparison.results import NO_VECTORS, Comparison, Row
from embedkit.comparison.trials import Trials
from embedkit.counting import Context
from embedkit.counts import Counts
from embedkit.datasets import resolve
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError
from embedkit.evaluation import Examiner
from embedkit.evaluation.sets import AnalogySet, SimilaritySet, read_set
from embedkit.inputs import Input
from embedkit.options import DEFAULT_DIM, PRESETS, Options
from embedkit.reduction import Reduction
from embedkit.srl.formats import Data
from embedkit.store import load_vectors
from embedkit.tagging import files
from embedkit.text.sources import Source
from embedkit.weighting import Weighting

__all__ = ["Comparison", "Row", "compare"]

DEFAULT_REDUCTIONS = ("svd", "pca", "gaussian", "sparse", "cauchy", "hash")
PROBES, PROBE_NEIGHBOURS = 5, 5

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def _default_reductions(preset: str) -> list[Reduction]:
    """The usual ones, with the preset's own keys for the one that it uses."""
    own = Reduction.parse(str(PRESETS[preset]["reduce"]))
    return [own if name == own.name else Reduction.parse(name) for name in DEFAULT_REDUCTIONS]


def _read_sets(paths: Paths) -> dict[str, SimilaritySet | AnalogySet]:
    """By name, or by path where two share a name."""
    sets = {str(path): read_set(resolve(path)) for path in as_list(paths)}
    uses = Counter(items.name for items in sets.values())
    return {path if uses[items.name] > 1 else items.name: items for path, items in sets.items()}


def _probes(counts: Counts, words: Iterable[str]) -> list[str]:
    """The given words, or some from the middle of the frequency range."""
    if chosen := [counts.words[counts.vocabulary.row(word)] for word in as_list(words)]:
        return chosen
    rows = np.geomspace(len(counts.words) / 100, len(counts.words) / 8, PROBES).astype(int)
    return [counts.words[row] for row in dict.fromkeys(rows.tolist())]


def _size(matrix: Sparse) -> int:
    dense = isinstance(matrix, np.ndarray)
    return sum(
        a.nbytes for a in ([matrix] if dense else [matrix.data, matrix.indices, matrix.indptr])
    )


def _row(cell: Cell) -> Row:
    recipe = cell.recipe
    reduce, weight = Reduction.parse(str(recipe.reduce)), Weighting.parse(str(recipe.weight))
    row = Row(reduce.short, weight.short, recipe.dim, **asdict(cell.fidelity), error=cell.error)
    row.seconds, row.peak_bytes, row.cut_from = cell.seconds, cell.peak_bytes, cell.cut_from
    row.command = recipe.command("vectors.h5")
    return row


class _Examination:
    """Keeps what is needed of each set of vectors, so that the vectors themselves can go."""

    def __init__(
        self,
        sets: dict[str, SimilaritySet | AnalogySet],
        probes: list[str],
        trials: Trials,
    ) -> None:
        self.sets, self._probes, self._trials = sets, probes, trials
        self.rows: list[Row] = []
        self.marks: list[list[Array]] = []
        self.spectra: dict[str, list[float]] = {}

    def add(self, row: Row, vectors: Embeddings) -> Row:
        marks = [Examiner().marks(vectors, items) for items in self.sets.values()]
        row.dim, row.bytes = vectors.dim, _size(vectors.matrix)
        self._trials.judge(row, vectors)
        for word in self._probes:
            near = vectors.similar(word, PROBE_NEIGHBOURS) if vectors.lookup(word).any() else []
            row.neighbours[word] = [other for other, _ in near]
        if (
            not vectors.is_sparse
            and vectors.dim <= MAX_DENSE_DIM
            and row.method not in self.spectra
        ):
            self.spectra[row.method] = spectrum(vectors.matrix)
        self.rows.append(row)
        self.marks.append(marks)
        return row


def compare(
    source: Source | Counts,
    *,
    eval: Paths = (),
    weight: str | Weighting | Sequence[str | Weighting] | None = None,
    reduce: str | Reduction | Sequence[str | Reduction] | None = None,
    dim: int | Sequence[int] | None = None,
    with_: Paths = (),
    words: str | Iterable[str] = (),
    srl: tuple[Data, Data] | None = None,
    tag: tuple[files.Data, files.Data] | None = None,
    label: files.ColumnName | None = None,
    **options: Any,
) -> Comparison:
    """Build and judge each combination of `weight`, `reduce` and `dim`, on one count.

    `with_` adds outside vector files, and `words` are those whose neighbours are listed. `srl`
    is a training and a development corpus, on which a role labeller judges each row, and
    `tag` is the same for a tagger of the column `label`. The other options are those of
    `build`, but subwords are off unless asked for.
    """
    shared = Options(**options)  # type: ignore[typeddict-item]
    given = Input(source, shared | Options(reduce=as_list(reduce or "svd")[0]))
    reductions = as_list(reduce or _default_reductions(shared.get("preset") or given.recipe.preset))
    axes = (
        as_list(weight or None),
        reductions,
        as_list(DEFAULT_DIM if dim is None else dim) or [DEFAULT_DIM],
    )
    recipes, sets = plan(shared, given.recipe, *axes), _read_sets(eval)
    outside = {str(path): load_vectors(path) for path in as_list(with_)}
    trials = Trials.of(srl, tag, label, recipes[0].seed)
    rows = {}
    with given.workspace() as workspace:
        counts = given.counted(workspace)
        exam = _Examination(sets, _probes(counts, words), trials)
        with progress.task("Comparing", len(recipes), "cells") as advance:
            for cell in cells(counts, recipes, workspace):
                try:
                    rows[cell.recipe] = (
                        exam.add(_row(cell), cell.vectors) if cell.vectors else _row(cell)
                    )
                except Exception as error:  # Whatever it is, the other cells must go on.
                    rows[cell.recipe] = _row(failed(cell.recipe, error))
                advance(1)
        if not exam.rows:
            raise InputError(f"Every cell failed. The first: {rows[recipes[0]].error}")
        others = [exam.add(Row(path, None, None), vectors) for path, vectors in outside.items()]
        others += [trials.judge(Row(NO_VECTORS, None, None), None)] if trials else []
        criterion = rank(exam.rows, sets, exam.marks, recipes[0].seed)
    contexts = [Context.parse(spec).short for spec in counts.recipe.context]
    ordered = [rows[recipe] for recipe in recipes] + others
    facts = counts.recipe.inputs, contexts, len(counts.words)
    return Comparison(ordered, list(sets), *facts, exam.spectra, criterion)
