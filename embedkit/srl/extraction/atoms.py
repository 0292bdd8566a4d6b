"""The symbolic features. Each has the same name, and the same sense, in both kinds of tree."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Column, Symbols, conjoin
from embedkit.features.words import NONE
from embedkit.srl.candidates import Candidates
from embedkit.srl.extraction.syntax import Syntax
from embedkit.srl.roles import lemma_of, sense_of

_GAPS = ["none", "subject", "object", "both"]
_ARROWS = Symbols.coded(np.arange(3), ["", "↑", "↓"])


class Atoms:
    """The nodes and words around each candidate, from which its features are read."""

    def __init__(self, candidates: Candidates, syntax: Syntax | None = None) -> None:
        self.candidates, self.forest = candidates, candidates.forest
        self.syntax = syntax or Syntax.of(self.forest)
        self.node, self.frame = candidates.node, candidates.frame
        self.predicate = candidates.predicate
        self.turn = candidates.spines.node[candidates.turn]
        self.head, self.content = self.forest.head[self.node], self.syntax.content[self.node]
        self.first, self.last = self.forest.start[self.node], self.forest.end[self.node] - 1
        self.top = self.syntax.top[self.predicate]
        self.roleset = self.forest.roleset[self.predicate]
        self.extra: dict[str, Column] = {}
        """The columns made so far, and any that a caller adds."""

    def __getitem__(self, template: str) -> Column:
        """A feature, or a conjunction such as `predicate+path`."""
        names = template.split("+")
        for name in names:
            if name not in self.extra:
                self.extra[name] = ATOMS[name](self)
        return conjoin(*(self.extra[name] for name in names))

    @cached_property
    def sisters(self) -> tuple[Array, Array]:
        left, right = self.forest.sisters()
        return left[self.node], right[self.node]

    @cached_property
    def governor(self) -> Array:
        """The word that the predicate's clause depends on."""
        return np.asarray(self.forest.head[self.forest.parent[self.top]])

    def of_clause(self, column: Column, wanted: Array) -> Column:
        """The column's values at the `wanted` nodes beside or under the predicate."""
        clauses = self.syntax.clause[self.forest.predicates]
        return self.forest.listing(column, wanted, clauses)[self.frame]

    @cached_property
    def subject(self) -> Array:
        return np.asarray(self.forest.child(self.syntax.subject)[self.top])

    @cached_property
    def object(self) -> Array:
        return np.asarray(self.forest.child(self.syntax.object)[self.syntax.clause[self.predicate]])

    def function(self) -> Column:
        """The candidate's grammatical function, as it would be in a plain active clause.

        One from outside the predicate's clause is taken to fill the first gap in it.
        """
        syntax, found = self.syntax, self.candidates
        under = self.turn <= self.top if self.forest.spans else self.turn == self.top
        inside = (found.descent > 0) & (under | (found.ascent == 0))
        passive, marker = syntax.passive[self.predicate], syntax.marker[self.node]
        subject = np.where(inside, syntax.subject[self.node], self.subject == NONE)
        direct = np.where(inside, syntax.object[self.node], self.object == NONE)
        agent = inside & self.forest.word.among("by")[marker]
        kinds = np.select([np.where(passive, agent, subject), subject | direct, ~inside], [1, 2, 3])
        named = Symbols.coded(kinds, ["", "subject", "object", "outside"])
        return conjoin(named, syntax.marked[np.where(kinds == 0, self.node, NONE)], gap="")

    def path(self, labels: Column, climb: int = 10) -> Column:
        """From the predicate up to the turn, and down. Only the end of a long climb counts."""
        found, forest = self.candidates, self.forest
        # A dependency's label is that of the arc above it, and the path has no arc above the turn.
        spine, own = found.spines.node, int(forest.spans)
        steps = np.minimum(found.spines.height, climb) + own
        up = labels[spine].runs(np.arange(len(spine)) + own - steps, steps, "↑")[found.turn]
        between = np.where(found.descent > 1, forest.parent[self.node], NONE)
        down = labels[np.where(found.descent > 0, self.node, NONE)]
        arrows = (_ARROWS[2 * (found.descent > depth)] for depth in (1, 0))
        return conjoin(up, next(arrows), labels[between], next(arrows), down, gap="")

    def position(self) -> Column:
        return Symbols.coded(np.sign(self.head - self.predicate) + 1, ["before", "at", "after"])

    def distance(self) -> Column:
        gap = np.maximum(self.first - self.predicate, self.predicate - self.last)
        return Symbols.banded(gap, 0, 1, 2, 3, 4, 6, 9, 15)

    def syntactic_frame(self) -> Column:
        """The pivots around the predicate, and the candidate's place among them."""
        nominal = self.syntax.nominal
        place = Symbols.banded(self.forest.rank(nominal)[self.node], 0, 1, 2, 3)
        return conjoin(self.of_clause(self.forest.label, nominal), self["path"], place)

    def rank(self) -> Column:
        """How many candidates lie between this one and the predicate."""
        before = np.bincount(self.frame, self.head < self.predicate).astype(np.int64)
        place = np.arange(len(self.frame)) - np.searchsorted(self.frame, self.frame)
        return Symbols.banded(place - before[self.frame], *range(-5, 5))

    def nearer_subjects(self) -> Column:
        """How many clauses on the way up to the turn have a subject of their own."""
        forest, spines = self.forest, self.candidates.spines
        passed = np.append(0, np.cumsum(forest.child(self.syntax.subject)[spines.node] != NONE))
        turn = self.candidates.turn
        return Symbols.banded(passed[turn] - passed[turn - self.candidates.ascent], 0, 1, 2)


def _shape(word: str) -> str:
    digits = any(map(str.isdigit, word))
    return f"{min(len(word), 5)} digits" if digits else "capital" if word[:1].isupper() else "lower"


ATOMS: dict[str, Callable[[Atoms], Column]] = {
    # The predicate
    "predicate": lambda a: a.roleset.map(lemma_of),
    "roleset": lambda a: a.roleset,
    "sense": lambda a: a.roleset.map(sense_of),
    "predicate-word": lambda a: a.forest.word[a.predicate],
    "predicate-tag": lambda a: a.forest.tag[a.predicate],
    "predicate-morphology": lambda a: a.forest.morphology[a.predicate],
    "predicate-category": lambda a: a.forest.label[
        a.forest.parent[a.predicate] if a.forest.spans else a.predicate
    ],
    "voice": lambda a: a.syntax.voice[a.predicate],
    "auxiliary": lambda a: a.forest.word[a.syntax.auxiliary[a.predicate]],
    "subcategorisation": lambda a: a.of_clause(a.forest.label, a.forest.contentful),
    "complements": lambda a: a.of_clause(a.forest.label, a.syntax.nominal),
    "clause": lambda a: a.syntax.marked[a.top],
    "governor": lambda a: a.forest.lemma[a.governor],
    "object": lambda a: a.forest.lemma[a.forest.head[a.object]],
    "subject": lambda a: a.forest.lemma[a.forest.head[a.subject]],
    "gaps": lambda a: Symbols.coded((a.subject == NONE) + 2 * (a.object == NONE), _GAPS),
    "particle": lambda a: a.syntax.particles(a.forest.predicates)[a.frame],
    # The candidate
    "category": lambda a: a.forest.label[a.node],
    "head": lambda a: a.forest.lemma[a.head],
    "head-tag": lambda a: a.forest.tag[a.head],
    "head-morphology": lambda a: a.forest.morphology[a.head],
    "content": lambda a: a.forest.word[a.content],
    "content-tag": lambda a: a.forest.tag[a.content],
    "suffix": lambda a: a.forest.word.map(lambda word: word[-3:])[a.content],
    "shape": lambda a: a.forest.form.map(_shape)[a.content],
    "head-sense": lambda a: a.forest.roleset.map(sense_of)[a.content],
    "marker": lambda a: a.forest.word[a.syntax.marker[a.node]],
    "first": lambda a: a.forest.word[a.first],
    "first-tag": lambda a: a.forest.tag[a.first],
    "second": lambda a: a.forest.word[np.where(a.first < a.last, a.first + 1, NONE)],
    "last": lambda a: a.forest.word[a.last],
    "last-tag": lambda a: a.forest.tag[a.last],
    "previous": lambda a: a.forest.word[a.forest.beside(a.first, -1)],
    "next": lambda a: a.forest.word[a.forest.beside(a.last, 1)],
    "length": lambda a: Symbols.banded(a.last + 1 - a.first, 1, 2, 3, 5, 9),
    "children": lambda a: a.forest.listing(a.forest.label, a.forest.contentful, a.node),
    "left-sister": lambda a: a.syntax.marked[a.sisters[0]],
    "right-sister": lambda a: a.syntax.marked[a.sisters[1]],
    "governing-category": lambda a: a.forest.label[a.syntax.governing[a.node]],
    # Between them
    "position": Atoms.position,
    "function": Atoms.function,
    "distance": Atoms.distance,
    "rank": Atoms.rank,
    "path": lambda a: a.path(a.forest.label),
    "short-path": lambda a: a.path(a.forest.label, climb=1),
    "tag-path": lambda a: a.path(a.forest.tag[a.forest.head], climb=3),
    "ascent": lambda a: Symbols.banded(a.candidates.ascent, *range(9)),
    "descent": lambda a: Symbols.banded(a.candidates.descent, *range(4)),
    "nearer-subjects": Atoms.nearer_subjects,
    "frame": Atoms.syntactic_frame,
    "turn": lambda a: a.forest.lemma[a.forest.head[a.turn]],
    "turn-tag": lambda a: a.forest.tag[a.forest.head[a.turn]],
    "turn-sense": lambda a: a.forest.roleset.map(sense_of)[a.forest.head[a.turn]],
    "turn-category": lambda a: a.forest.label[a.turn],
    "turn-complements": lambda a: a.forest.listing(a.forest.label, a.syntax.nominal, a.turn),
}

CONJUNCTIONS = (
    "roleset+path",
    "roleset+category+position+voice",
    "roleset+marker+category",
    "roleset+frame",
    "predicate+content",
    "path+voice+position",
    "path+predicate-tag+marker",
    "path+turn",
    "path+turn-complements+nearer-subjects",
    "short-path+nearer-subjects+position",
    "marker+content",
    "category+head",
    "frame+voice",
    "roleset+function",
    "roleset+function+gaps",
    "roleset+function+complements",
    "predicate+function",
    "predicate+function+content",
    "sense+function+predicate-tag",
    "function+content",
    "function+content-tag+gaps",
    "roleset+head",
    "roleset+first",
    "roleset+position+content-tag",
    "path+head",
    "path+first",
    "path+head-tag+predicate-tag",
    "path+gaps+clause",
    "path+governor+position",
    "path+turn-sense+head-sense+sense",
    "short-path+turn+turn-complements",
    "head+position+distance",
    "first+head",
    "first+second",
    "category+position+left-sister+right-sister",
    "category+marker+children",
    "category+previous+next",
)
