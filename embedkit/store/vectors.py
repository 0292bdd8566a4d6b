"""Vectors in a file. Sparse ones import SciPy, which is too slow to import for dense ones."""

import h5py
import numpy as np

from embedkit.embeddings import Embeddings
from embedkit.metrics import METRICS
from embedkit.ngrams import Ngrams
from embedkit.recipe import Recipe
from embedkit.store.hdf5 import DamageError, Reader
from embedkit.vocabulary import Vocabulary


def write_vectors(file: h5py.File, vectors: Embeddings) -> None:
    file.attrs["metric"] = vectors.metric
    if vectors.is_sparse:
        from embedkit.blocks import RowBlocks
        from embedkit.store.matrices import write_matrix

        matrix, labels = RowBlocks.of(vectors.matrix), vectors.contexts or []
        write_matrix(file.create_group("vectors"), matrix, labels, np.float32)
    else:
        file["vectors"] = np.asarray(vectors.matrix, np.float32)
    if vectors.ngrams:
        file["ngrams/keys"], file["ngrams/vectors"] = vectors.ngrams.keys, vectors.ngrams.vectors


def read_vectors(file: Reader, vocabulary: Vocabulary, recipe: Recipe) -> Embeddings:
    if (metric := file.attribute("metric")) not in METRICS:
        raise DamageError(f"its metric, {metric!r}, is unknown")
    if file.attribute("kind") == "sparse-vectors":
        from embedkit.store.matrices import read_matrix

        matrix, labels = read_matrix(file, "vectors", "<f4", len(vocabulary))
        return Embeddings(vocabulary, matrix, recipe, metric, contexts=labels)
    matrix, ngrams = file.array("vectors", "<f4", len(vocabulary), None), None
    if not matrix.size:
        raise DamageError("/vectors has no dimensions")
    if "ngrams" in file and len(keys := file.array("ngrams/keys", "<u8", None)):
        ngrams = Ngrams(keys, file.array("ngrams/vectors", "<f2", len(keys), matrix.shape[1]))
    return Embeddings(vocabulary, matrix, recipe, metric, ngrams)
