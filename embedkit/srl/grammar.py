"""What training shows about how roles go together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from embedkit.arrays import Array, check_array
from embedkit.errors import InputError
from embedkit.features.columns import keys_of
from embedkit.features.numbering import find
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.roles import core_of, is_core
from embedkit.srl.treebank import Frame
from embedkit.store.records import Record
from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.segments import UNLABELLED, Segments

# A roleset seen this often without some numbered role is taken not to have it.
ROLESET_EVIDENCE = 25
# Universal Propositions repeats a role in about 2% of frames, so this much evidence allows it.
REPEAT_SCORE = -2.0


def uniqueness(roles: Sequence[str], hard: bool) -> Automaton:
    """Each numbered role at most once, or else at a cost."""
    if len(set(roles)) < len(roles):  # Each numbered one would double the states.
        raise InputError("The model is damaged: it lists a role twice.")
    return Automaton.unique(len(roles), core_of(roles), -np.inf if hard else REPEAT_SCORE)


def best_unique(segments: Segments, automaton: Automaton) -> Array:
    """The best labels under an automaton of `Automaton.unique`, whose steps only ever cost.

    So a segment that gains nothing is best left unlabelled, and most need no search.
    """
    rows = np.flatnonzero(segments.gains.max(axis=1) > 0)
    parts = segments.starts[rows], segments.ends[rows], segments.gains[rows]
    gainful = Segments(np.searchsorted(rows, segments.offsets), *parts)
    labels = np.full(len(segments.gains), UNLABELLED)
    labels[rows] = best_labellings(gainful, automaton).labels[0]
    return labels


def segments_of(atoms: Atoms, scores: Array) -> Segments:
    """A problem for each frame, from log probabilities whose first column is NEGATIVE's."""
    offsets = np.searchsorted(atoms.frame, np.arange(len(atoms.forest.predicates) + 1))
    return Segments(offsets, *atoms.candidates.span, scores[:, 1:] - scores[:, :1])


@dataclass(frozen=True, eq=False)
class Grammar(Record):
    roles: list[str]
    affinities: Array
    """log P(b | a) / P(b) for role b after role a, laid out for `Automaton.bigram`."""
    rolesets: Array
    """The rising keys of the common rolesets."""
    lacking: Array
    """[rolesets + 1, roles]: the numbered roles that each lacks. The last row is of any other."""

    def __post_init__(self) -> None:
        check_array(self.affinities, "f8", len(self.roles) + 1, len(self.roles) + 1)
        check_array(self.rolesets, "u8", None)
        check_array(self.lacking, "bool", len(self.rolesets) + 1, len(self.roles))

    @classmethod
    def of(cls, frames: Sequence[Frame], roles: list[str]) -> Self:
        numbers = {role: number for number, role in enumerate(roles, 1)}
        keys = keys_of([frame.roleset for frame in frames])
        rolesets, owners, uses = np.unique(keys, return_inverse=True, return_counts=True)
        # The frames' roles end to end, with a 0 before and after each frame.
        chains = [[numbers.get(one.role, 0) for one in f.arguments] + [0] for f in frames]
        chain = np.array([0, *(number for chain in chains for number in chain)])
        pairs = np.ones((len(roles) + 1, len(roles) + 1))
        np.add.at(pairs, (chain[:-1], chain[1:]), 1)
        affinities = np.log(pairs * pairs.sum() / np.outer(pairs.sum(axis=1), pairs.sum(axis=0)))
        had = np.zeros((len(rolesets), len(roles) + 1), bool)
        had[np.repeat(owners, list(map(len, chains))), chain[1:]] = True
        common = uses >= ROLESET_EVIDENCE
        lacking = ~had[common, 1:] & list(map(is_core, roles))
        return cls(roles, affinities, rolesets[common], np.pad(lacking, ((0, 1), (0, 0))))

    @cached_property
    def core(self) -> list[int]:
        return core_of(self.roles)

    def dependents(self, prefix: str) -> list[tuple[int, int]]:
        """The numbers of each role with this prefix, such as R-ARG0, and of the role without it."""
        numbers = {prefix + role: number for number, role in enumerate(self.roles)}
        return [(own, numbers[role]) for own, role in enumerate(self.roles) if role in numbers]

    def forbidden(self, atoms: Atoms) -> Array:
        """[candidates, roles]"""
        return np.asarray(self.lacking[find(self.rolesets, atoms.roleset.keys)])
