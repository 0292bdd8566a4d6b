"""Counts in a file."""

import h5py
import numpy as np

from embedkit.counts import Counts, View
from embedkit.recipe import Recipe
from embedkit.store.hdf5 import DamageError, Reader
from embedkit.store.matrices import read_counted, write_matrix
from embedkit.vocabulary import Vocabulary
from embedkit.workspace.held import Held


def _is_wide(block: Held) -> bool:
    return bool(block[0].max(initial=0) >= 2**31)


def write_counts(file: h5py.File, counts: Counts) -> None:
    for number, view in enumerate(counts.views):
        group = file.create_group(f"views/{number}")
        group.attrs["unit"] = view.unit
        wide = any(view.cells.workspace.collect(_is_wide, view.cells.held))
        write_matrix(group, view.cells, view.labels, np.int64 if wide else np.int32)


def read_counts(file: Reader, vocabulary: Vocabulary, recipe: Recipe) -> Counts:
    views = []
    for group in (f"views/{number}" for number in range(max(1, len(recipe.context)))):
        cells, labels = read_counted(file, group, len(vocabulary))
        if (unit := int(file.attribute("unit", group))) < 1:
            raise DamageError(f"/{group} has a unit that is not positive")
        views.append(View(labels, cells, unit))
    return Counts(vocabulary, tuple(views), recipe)
