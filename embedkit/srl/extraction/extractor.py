"""Which features a candidate gets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, check_array
from embedkit.features.columns import LONGEST_RUN
from embedkit.features.lexicon import Lexicon
from embedkit.features.numbering import find
from embedkit.srl.extraction.atoms import ATOMS, Atoms
from embedkit.srl.extraction.vectors import BLOCKS, CLUSTER_TEMPLATES, Vectors
from embedkit.srl.extraction.votes import Votes
from embedkit.store.records import Record

PAIR = "predicate+content"


@dataclass(frozen=True, eq=False)
class Association(Record):
    """How often a head and a predicate met in training, as a logarithm scaled to at most 1.

    A pair seen once gets 0, like an unseen one, so training rows look no different from later ones.
    """

    pairs: Array
    strengths: Array

    def __post_init__(self) -> None:
        check_array(self.pairs, "u8", None)
        check_array(self.strengths, "f4", len(self.pairs))

    @classmethod
    def of(cls, parts: Sequence[Atoms]) -> Self:
        pairs, counts = np.unique(np.concatenate([a[PAIR].keys for a in parts]), return_counts=True)
        strengths = np.log(counts[counts > 1]) / np.log(counts.max(initial=2))
        return cls(pairs[counts > 1], strengths.astype(np.float32))

    def __call__(self, atoms: Atoms) -> Array:
        return np.asarray(np.append(self.strengths, 0)[find(self.pairs, atoms[PAIR].keys)])


@dataclass(frozen=True, eq=False)
class Extractor(Record):
    templates: list[str]
    association: Association | None
    lexicon: Lexicon | None
    blocks: list[str]
    head_votes: Votes | None = None
    predicate_votes: Votes | None = None

    def __post_init__(self) -> None:
        atoms = {*ATOMS, *(CLUSTER_TEMPLATES if self.lexicon else ())}
        if set("+".join(self.templates).split("+")) - atoms or set(self.blocks) - set(BLOCKS):
            raise ValueError("a feature is unknown")
        for votes in self._polls:
            check_array(votes.vectors, "f4", None, self.lexicon.dim if self.lexicon else 0)

    @property
    def _polls(self) -> list[Votes]:
        return [votes for votes in (self.head_votes, self.predicate_votes) if votes]

    @property
    def real_count(self) -> int:
        return len(self.real_names) + sum(votes.roles.shape[1] for votes in self._polls)

    def with_votes(self, arguments: Sequence[Atoms], roles: Array, count: int) -> Self:
        """Learn what roles words play, from candidates that are arguments and their roles."""
        if not (lexicon := self.lexicon):
            return self
        voters = threads.each(lambda atoms: Vectors(atoms, lexicon).voters(), arguments)
        head, predicate = (Votes.of(side, roles, count) for side in zip(*voters, strict=True))
        return replace(self, head_votes=head, predicate_votes=predicate)

    @property
    def real_names(self) -> list[str]:
        """Of the features that are exported. Votes need labels, so only models have them."""
        names = ["path-length", *["association"] * bool(self.association)]
        if not self.lexicon:
            return names
        axes = range(self.lexicon.dim)
        return [*names, "similarity", *(f"{b}-vector[{n}]" for b in self.blocks for n in axes)]

    def add_clusters(self, atoms: Atoms) -> Vectors | None:
        vectors = Vectors(atoms, self.lexicon) if self.lexicon else None
        atoms.extra |= vectors.clusters() if vectors else {}
        return vectors

    def reals(self, atoms: Atoms) -> Array:
        """The continuous features. Call this first, since it gives `atoms` its clusters."""
        steps = atoms.candidates.ascent + atoms.candidates.descent
        parts = [np.minimum(steps / LONGEST_RUN, 1)]
        if self.association:
            parts.append(self.association(atoms))
        if vectors := self.add_clusters(atoms):
            parts += [vectors.similarity(), *(BLOCKS[name](vectors) for name in self.blocks)]
            polls = zip((self.head_votes, self.predicate_votes), vectors.voters(), strict=True)
            parts += [votes(asking) for votes, asking in polls if votes]
        return np.hstack(
            [part[:, None] if part.ndim == 1 else part for part in parts], dtype=np.float32
        )

    def keys(self, atoms: Atoms) -> list[Array]:
        return [atoms[template].keys for template in self.templates]
