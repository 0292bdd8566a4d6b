"""The features that come from word vectors."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from embedkit import metrics
from embedkit.arrays import Array
from embedkit.features.columns import Column
from embedkit.features.lexicon import Lexicon
from embedkit.features.words import NONE
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.extraction.votes import Uses
from embedkit.srl.roles import stem_of

CLUSTER_TEMPLATES = (
    "head-cluster",
    "predicate-cluster",
    "head-cluster+marker",
    "predicate-cluster+category+marker+voice",
)


def _running(vectors: Array) -> Array:
    """Row i is the sum of the rows before it, in float64 so that differences are exact enough."""
    sums = np.zeros((len(vectors) + 1, vectors.shape[1]))
    np.cumsum(vectors, axis=0, out=sums[1:])
    return sums


class Vectors:
    """Blocks of [candidates, dim] whose rows have length 1, or are zero."""

    def __init__(self, atoms: Atoms, lexicon: Lexicon) -> None:
        self.atoms, self.lexicon, self.form = atoms, lexicon, atoms.forest.form
        self.table = lexicon.lookup(self.form.values.tolist())
        # A roleset's lemma is the same for `decided` and `decision`; the word backs it up.
        lemmas = atoms.roleset.map(stem_of)
        frames, first = np.unique(atoms.frame, return_index=True)
        both = lexicon.lookup(lemmas.values.tolist())[lemmas.codes[first]]
        both += self.of(atoms.predicate[first])
        self._predicates, self._frame = metrics.unit(both), np.searchsorted(frames, atoms.frame)

    def of(self, words: Array) -> Array:
        return np.asarray(self.table[self.form.codes[words]])

    @cached_property
    def head(self) -> Array:
        return self.of(self.atoms.content)

    @cached_property
    def predicate(self) -> Array:
        return np.asarray(self._predicates[self._frame])

    def span(self) -> Array:
        sums = _running(self.of(np.arange(self.atoms.forest.size)))
        return metrics.unit((sums[self.atoms.last + 1] - sums[self.atoms.first]).astype(np.float32))

    def path(self) -> Array:
        """The words that head the predicate's ancestors up to the turn, and the marker."""
        atoms, found = self.atoms, self.atoms.candidates
        heads = atoms.forest.head[found.spines.node]
        sums = _running(self.of(np.where(heads != np.roll(heads, 1), heads, NONE)))
        climb = (sums[found.turn + 1] - sums[found.turn + 1 - found.ascent]).astype(np.float32)
        return metrics.unit(climb + self.of(atoms.syntax.marker[atoms.node]))

    def similarity(self) -> Array:
        """The cosine of head and predicate, moved to lie from 0 to 1."""
        return np.asarray((1 + np.einsum("ij,ij->i", self.head, self.predicate)) / 2)

    def voters(self) -> list[Uses]:
        """The uses of the head, and then of the predicate."""
        function = self.atoms["function"].keys
        head, predicate = self.atoms["content"].keys, self.atoms["predicate"].keys
        return [Uses(function, head, self.head), Uses(function, predicate, self.predicate)]

    def clusters(self) -> dict[str, Column]:
        head = self.lexicon.clusters(self.table)[self.form.codes[self.atoms.content]]
        predicate = self.lexicon.clusters(self._predicates)[self._frame]
        return {"head-cluster": head, "predicate-cluster": predicate}


BLOCKS: dict[str, Callable[[Vectors], Array]] = {
    "head": lambda v: v.head,
    "predicate": lambda v: v.predicate,
    "span": Vectors.span,
    "path": Vectors.path,
    "product": lambda v: metrics.unit(v.head * v.predicate),
    "difference": lambda v: metrics.unit(v.head - v.predicate),
}
