"""Counts in a file."""

import h5py
import numpy as np

from embedkit.blocks import RowBlocks
from embedkit.counts import Counts, View
from embedkit.recipe import Recipe
from embedkit.store.hdf5 import DamageError, Reader
from embedkit.store.matrices import read_matrix, write_matrix
from embedkit.vocabulary import Vocabulary


def write_counts(file: h5py.File, counts: Counts) -> None:
    for number, view in enumerate(counts.views):
        group = file.create_group(f"views/{number}")
        group.attrs["unit"] = view.unit
        largest = max(block.data.max(initial=0) for block in view.cells.blocks)
        write_matrix(group, view.cells, view.labels, np.int32 if largest < 2**31 else np.int64)


def read_counts(file: Reader, vocabulary: Vocabulary, recipe: Recipe) -> Counts:
    views = []
    for group in (f"views/{number}" for number in range(max(1, len(recipe.context)))):
        cells, labels = read_matrix(file, group, "<i4 <i8", len(vocabulary))
        unit = int(file.attribute("unit", group))
        if unit < 1 or cells.data.min(initial=1) < 1:
            raise DamageError(f"/{group} holds a count that is not positive")
        views.append(View(labels, RowBlocks.of(cells), unit))
    return Counts(vocabulary, tuple(views), recipe)
