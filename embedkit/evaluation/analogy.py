"""Answer "a is to b as c is to what?" by 3CosAdd or 3CosMul (Levy and Goldberg 2014)."""

from collections.abc import Callable

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, Sparse
from embedkit.embeddings import Embeddings

# Questions share their words, so a batch needs cosines for far fewer words than it holds.
BATCH = 1024

RULES: dict[str, Callable[[Array, Array, Array], Array]] = {
    "3cosadd": lambda a, b, c: b + c - a,
    "3cosmul": lambda a, b, c: (1 + b) * (1 + c) / (1 + a + 2e-6),
}


def answer(vectors: Embeddings, questions: Array, candidates: int, rule: str) -> Array:
    """The best of the first `candidates` rows for each [a, b, c], other than those three."""
    lengths = vectors.lengths[:candidates]
    scale, empty = 1 / np.where(lengths > 0, lengths, 1), np.flatnonzero(lengths == 0)
    columns = vectors.matrix[:candidates].T
    columns = columns.tocsr() if vectors.is_sparse else columns  # type: ignore[union-attr]

    def solve(batch: slice) -> Array:
        rows, local = np.unique(questions[batch], return_inverse=True)
        products: Sparse = vectors.matrix[rows] @ columns
        cosines = products.toarray() if vectors.is_sparse else products
        cosines *= scale
        cosines *= scale[rows, None]
        best = np.empty(len(local), np.int64)
        for index, (a, b, c) in enumerate(local):
            scores = RULES[rule](cosines[a], cosines[b], cosines[c])
            scores[empty] = scores[questions[batch.start + index]] = -np.inf
            best[index] = scores.argmax()
        return best

    return np.concatenate([[], *threads.each(solve, threads.spans(len(questions), BATCH))])
