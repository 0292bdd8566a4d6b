"""Pruning: the few nodes of a tree that may be arguments of a predicate."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import UsageError
from embedkit.features.columns import Symbols
from embedkit.features.words import NONE
from embedkit.progress import log
from embedkit.spec import Method, key
from embedkit.srl.forest import Forest
from embedkit.srl.headrules import bare
from embedkit.srl.roles import NEGATIVE
from embedkit.srl.treebank import Treebank


def _flattened(levels: list[tuple[Array, Array]]) -> tuple[Array, Array, Array]:
    """The levels' owners and nodes end to end, and the level that each came from."""
    owners, nodes = (np.concatenate(parts) for parts in zip(*levels, strict=True))
    return owners, nodes, np.repeat(np.arange(len(levels)), [len(level[0]) for level in levels])


class Spines(NamedTuple):
    """Each frame's predicate and then its ancestors, one frame after another."""

    frame: Array
    node: Array
    height: Array

    @classmethod
    def of(cls, forest: Forest) -> Self:
        levels = [(np.arange(len(forest.predicates)), forest.predicates)]
        while len(nodes := levels[-1][1]):
            climbing = forest.parent[nodes] != NONE
            levels.append((levels[-1][0][climbing], forest.parent[nodes[climbing]]))
        frames, nodes, heights = _flattened(levels)
        order = np.argsort(frames, kind="stable")
        return cls(frames[order], nodes[order], heights[order])

    def branches(self, forest: Forest) -> tuple[Array, Array]:
        """The children that leave the spines: the place of each one's parent, and the child."""
        turns, nodes = forest.children(self.node)
        leaving = (self.height[turns] == 0) | (nodes != self.node[turns - 1])
        return turns[leaving], nodes[leaving]


@dataclass(frozen=True, eq=False)
class Candidates:
    """By frame, then by where they end. The path to each goes up a spine, turns, and descends."""

    forest: Forest
    spines: Spines
    turn: Array
    """The place in `spines` of the lowest node over both the predicate and the candidate."""
    node: Array
    descent: Array
    """The steps down from there."""

    def __len__(self) -> int:
        return len(self.node)

    def __getitem__(self, rows: Array) -> Self:
        return replace(self, turn=self.turn[rows], node=self.node[rows], descent=self.descent[rows])

    @cached_property
    def frame(self) -> Array:
        return np.asarray(self.spines.frame[self.turn])

    @cached_property
    def predicate(self) -> Array:
        return np.asarray(self.forest.predicates[self.frame])

    @cached_property
    def ascent(self) -> Array:
        return np.asarray(self.spines.height[self.turn])

    @cached_property
    def sentence(self) -> Array:
        return np.asarray(self.forest.sentence[self.predicate])

    @cached_property
    def span(self) -> tuple[Array, Array]:
        """The start and end of each as an argument, counted within its sentence."""
        forest, first = self.forest, self.forest.first_word[self.sentence]
        if forest.spans:
            return forest.start[self.node] - first, forest.end[self.node] - first
        return self.node - first, self.node + 1 - first

    def gold(self) -> Symbols:
        """Each candidate's role in the treebank, or NEGATIVE."""
        frames = enumerate(self.forest.treebank.frames)
        marked = [(n, *one[:3]) for n, frame in frames for one in frame.arguments]
        frame, roles, start, end = zip((-1, NEGATIVE, 0, 0), *marked, strict=True)
        known = _places(np.array(frame), np.array(start), np.array(end))
        order, wanted = np.argsort(known, kind="stable"), _places(self.frame, *self.span)
        nearest = order[np.minimum(np.searchsorted(known[order], wanted), len(known) - 1)]
        return Symbols.of(roles)[np.where(known[nearest] == wanted, nearest, 0)]


def _places(frame: Array, start: Array, end: Array) -> Array:
    """One number for a span of a frame. They rise with the frame, the end, and then the start."""
    return np.asarray((frame << 32) + (end << 16) + start)


def survival(treebank: Treebank, is_argument: Array) -> dict[str, int]:
    """Report how many of the gold arguments are among the candidates."""
    gold, kept = sum(len(frame.arguments) for frame in treebank.frames), int(is_argument.sum())
    share = f", with {kept:,} of the {gold:,} gold arguments ({kept / gold:.1%})" if gold else ""
    log.info(f"Pruning leaves {len(is_argument):,} candidates{share}.")
    return {"candidates": len(is_argument), "arguments": gold, "kept": kept}


@dataclass(frozen=True, kw_only=True)
class Pruning(Method, ABC, family="pruning"):
    spans: ClassVar[bool]

    @abstractmethod
    def walk(self, forest: Forest, spines: Spines) -> list[tuple[Array, Array]]:
        """The turns and nodes of the candidates that are 0, 1, 2... steps down from a spine."""

    def candidates(self, treebank: Treebank) -> Candidates:
        forest = Forest(treebank)
        spines = Spines.of(forest)
        found = Candidates(forest, spines, *_flattened(self.walk(forest, spines)))
        return found[np.argsort(_places(found.frame, *found.span))]

    @staticmethod
    def suiting(treebank: Treebank, spec: "str | Pruning | None") -> "Pruning":
        pruning = Pruning.parse(spec or (XuePalmer() if treebank.spans else KOrder()))
        if pruning.spans != treebank.spans:
            trees = "constituent" if treebank.spans else "dependency"
            raise UsageError(f"{pruning.name} cannot prune the {trees} trees of {treebank.name}.")
        return pruning


@dataclass(frozen=True, kw_only=True)
class XuePalmer(Pruning, name="xue-palmer"):
    """For constituents: the sisters of the predicate and its ancestors, and the children of PPs.

    After Xue and Palmer 2004.
    """

    spans = True
    coordinated: bool = key(True, "Keep sisters that are coordinated, which the paper drops.")

    def walk(self, forest: Forest, spines: Spines) -> list[tuple[Array, Array]]:
        turns, nodes = spines.branches(forest)
        if not self.coordinated:
            conjoined = forest.child(forest.label.among("CC CONJP")) != NONE
            alike = forest.label.codes[nodes] == forest.label.codes[spines.node[turns - 1]]
            kept = ~(alike & conjoined[spines.node[turns]])
            turns, nodes = turns[kept], nodes[kept]
        # An only child has its parent's span, which is a candidate already.
        opened = forest.label.map(bare).among("PP") & (forest.families[1] > 1)
        owners, inner = forest.children(np.where(opened[nodes], nodes, NONE))
        return [(turns[:0], nodes[:0]), (turns, nodes), (turns[owners], inner)]


@dataclass(frozen=True, kw_only=True)
class KOrder(Pruning, name="k-order"):
    """For dependencies: the predicate's ancestors, and whatever is up to k arcs below it or them.

    After He, Li, Zhao and Bai 2018.
    """

    spans = False
    k: int = key(1, "Arcs to descend.", 1, 20)
    itself: bool = key(False, "A predicate may be its own argument, as NomBank's nouns are.")

    def walk(self, forest: Forest, spines: Spines) -> list[tuple[Array, Array]]:
        above = np.flatnonzero(spines.height >= (not self.itself))
        levels = [(above, spines.node[above]), spines.branches(forest)]
        for _ in range(self.k - 1):
            turns, nodes = levels[-1]
            owners, children = forest.children(nodes)
            levels.append((turns[owners], children))
        return levels
