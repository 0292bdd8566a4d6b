"""Rotate one space onto another by orthogonal Procrustes (Schönemann 1966)."""

from dataclasses import dataclass, replace

import numpy as np

from embedkit import threads
from embedkit.algebra.dense import map_rows
from embedkit.arrays import Array
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError
from embedkit.metrics import cosine, unit
from embedkit.ngrams import Ngrams
from embedkit.progress import log

# Rare words move most between any two runs, for want of evidence and not for their meaning.
COMMONEST = 5000


@dataclass(frozen=True)
class Alignment:
    vectors: Embeddings
    moved: list[tuple[str, float]]
    """Common shared words with their cosine distance between the two spaces, largest first."""


def _rotated(vectors: Embeddings, rotation: Array) -> Embeddings:
    def rotate(matrix: Array) -> Array:
        return map_rows(lambda rows: rows @ rotation, matrix, np.empty_like(matrix))

    ngrams = vectors.ngrams and Ngrams(vectors.ngrams.keys, rotate(vectors.ngrams.vectors))
    recipe = replace(vectors.recipe, aligned=("A.h5", "B.h5"))  # Only a caller knows their paths.
    return Embeddings(vectors.vocabulary, rotate(vectors.matrix), recipe, ngrams=ngrams)


def align(reference: Embeddings, vectors: Embeddings, *, among: int = COMMONEST) -> Alignment:
    """Rotate `vectors` to fit `reference` on the words that they share. Cosines within it stay.

    `moved` covers the `among` shared words that are commonest in both.
    """
    if among < 1:
        raise UsageError(f"--among must be 1 or more, not {among}.")
    if any(space.is_sparse or not space.suits_cosine for space in (reference, vectors)):
        raise InputError("Only dense vectors that cosine suits can be rotated. Build with svd.")
    if reference.dim != vectors.dim:
        raise InputError(
            f"The spaces have {reference.dim} and {vectors.dim} dimensions. Match them."
        )
    theirs = reference.vocabulary.find_all(vectors.words)
    ours = np.flatnonzero((theirs >= 0) & (reference.lengths[theirs] > 0) & (vectors.lengths > 0))
    if not len(ours):
        raise InputError("The spaces share no word, so nothing tells how to rotate one.")
    if len(ours) < vectors.dim:
        log.warning(f"Only {len(ours)} words are shared, too few to fix {vectors.dim} dimensions.")
    ours = ours[np.argsort(np.maximum(ours, theirs[ours]), kind="stable")]

    def covariance(part: slice) -> Array:
        return np.asarray(
            unit(vectors.rows(ours[part])).T @ unit(reference.rows(theirs[ours[part]]))
        )

    with threads.using(None):
        parts = threads.stream(covariance, vectors.chunks(len(ours)))
        left, _, right = np.linalg.svd(sum(parts, np.zeros((vectors.dim, vectors.dim))))
        rotated = _rotated(vectors, (left @ right).astype(np.float32))
    common = ours[:among]
    distances = np.maximum(0, 1 - cosine(rotated.rows(common), reference.rows(theirs[common])))
    order = np.argsort(-distances, kind="stable")
    return Alignment(rotated, [(vectors.words[common[i]], float(distances[i])) for i in order])
