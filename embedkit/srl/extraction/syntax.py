"""What features ask of a node, answered once for each kind of tree."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Column, Symbols, conjoin
from embedkit.features.words import NONE
from embedkit.srl.forest import Forest
from embedkit.srl.headrules import bare

_HAVE = "have has had having 've 'd ’ve ’d ve"


class Syntax(ABC):
    """Each answer is an array over nodes, unless it says that it is over words."""

    def __init__(self, forest: Forest) -> None:
        self.forest = forest

    @staticmethod
    def of(forest: Forest) -> "Syntax":
        return (Constituents if forest.spans else Dependencies)(forest)

    @property
    @abstractmethod
    def content(self) -> Array:
        """The word that carries the meaning: `board` in `on the board`."""

    @property
    @abstractmethod
    def marker(self) -> Array:
        """The preposition or complementiser that introduces the node, or NONE."""

    @property
    @abstractmethod
    def nominal(self) -> Array:
        """Whether the node is a pivot of the syntactic frame: a subject or a complement."""

    @property
    @abstractmethod
    def governing(self) -> Array:
        """The node whose label is the governing category."""

    @property
    @abstractmethod
    def clause(self) -> Array:
        """Over words: the node that the word, as a predicate, takes its complements under."""

    @property
    @abstractmethod
    def top(self) -> Array:
        """Over words: the highest node that the word, as a predicate, is the core of."""

    @property
    @abstractmethod
    def passive(self) -> Array:
        """Over words."""

    @property
    @abstractmethod
    def subject(self) -> Array:
        """Whether the node is the subject of its parent."""

    @cached_property
    def object(self) -> Array:
        """Whether the node is the direct object of its parent, or in that place."""
        return self.forest.label.among("obj dobj OBJ NP") & ~self.subject

    @cached_property
    def marked(self) -> Column:
        """The label with the marker, as in `obl:on` or `PP:on`."""
        return conjoin(self.forest.label, self.forest.word[self.marker], gap=":")

    @cached_property
    def auxiliary(self) -> Array:
        """Over words: the verb or `to` just before, passing over an adverb or two."""
        forest = self.forest
        verbal = forest.tag.where(lambda tag: tag.startswith(("V", "MD", "TO", "AUX")))
        words = np.append(np.arange(forest.size), NONE)
        found = np.full(len(words), NONE)
        for offset in (-3, -2, -1):
            found = np.where(verbal[near := forest.beside(words, offset)], near, found)
        return found

    def particles(self, words: Array) -> Column:
        """The particles of each of these words as a predicate: `up` in `give up`."""
        forest = self.forest
        wanted = forest.label.among("compound:prt prt PRT")
        return forest.listing(forest.word[forest.head], wanted, self.clause[words])

    @cached_property
    def voice(self) -> Symbols:
        return Symbols.coded(self.passive, ["active", "passive"])


class Dependencies(Syntax):
    """Universal Dependencies, or the CoNLL-2009 trees in which function words are heads."""

    @cached_property
    def _object(self) -> Array:
        return self.forest.child(self.forest.label.among("PMOD IM SUB"))

    @cached_property
    def content(self) -> Array:
        return self.forest.descend(self._object)

    @cached_property
    def marker(self) -> Array:
        forest = self.forest
        return np.where(
            self._object != NONE, forest.nodes, forest.child(forest.label.among("case mark"))
        )

    @cached_property
    def nominal(self) -> Array:
        parts = ("subj", "obj", "comp", "expl", "cop", "prt", "sbj", "prd")
        return self.forest.label.where(lambda label: any(part in label.lower() for part in parts))

    @cached_property
    def subject(self) -> Array:
        return self.forest.label.where(lambda label: "subj" in label or label == "SBJ")

    @property
    def governing(self) -> Array:
        return self.forest.parent

    @cached_property
    def clause(self) -> Array:
        # A copula's arguments hang from its complement.
        return np.where(self.forest.label.among("cop"), self.forest.parent, self.forest.nodes)

    @property
    def top(self) -> Array:
        return self.clause

    @cached_property
    def passive(self) -> Array:
        forest = self.forest
        marked = forest.child(forest.label.where(lambda label: "pass" in label)) != NONE
        perfect = forest.word.among(_HAVE)[self.auxiliary]
        inflected = forest.morphology.where(lambda features: "Voice=Pass" in features)
        return np.asarray(marked | inflected | (forest.tag.among("VBN") & ~perfect))


class Constituents(Syntax):
    """Trees with the labels of the Penn Treebank."""

    @cached_property
    def _category(self) -> Symbols:
        return self.forest.label.map(bare)

    @cached_property
    def _introduced(self) -> Array:
        return self._category.among("PP SBAR WHPP")

    @cached_property
    def content(self) -> Array:
        forest = self.forest
        inner = forest.child(self._category.among("NP S PP ADJP ADVP WHNP SBAR"), last=True)
        verbal = forest.child(self._category.among("VP"))
        return forest.descend(np.where(self._introduced, inner, verbal))

    @cached_property
    def marker(self) -> Array:
        first = self.forest.start
        introduced = self._introduced | self.forest.tag.among("TO")[first]
        return np.where(introduced, np.where(self._introduced, self.forest.head, first), NONE)

    @cached_property
    def nominal(self) -> Array:
        return self._category.among("NP S SBAR ADJP PRT WHNP")

    @cached_property
    def subject(self) -> Array:
        return np.asarray(
            self._category.among("NP") & self._category.among("S SQ SINV")[self.forest.parent]
        )

    @cached_property
    def governing(self) -> Array:
        return np.asarray(
            self.forest.nearest(self._category.among("S SQ SINV VP"))[self.forest.parent]
        )

    @property
    def clause(self) -> Array:
        return self.forest.parent

    @cached_property
    def top(self) -> Array:
        return np.asarray(self.forest.nearest(~self._category.among("VP"))[self.forest.parent])

    @cached_property
    def passive(self) -> Array:
        forest = self.forest
        words = np.append(np.arange(forest.size), NONE)
        # The nearest verb phrase above with a verb of its own, passing over coordination.
        verb = forest.child(forest.label.where(lambda label: label.startswith("VB")))
        stop = (verb != NONE) | ~self._category.among("VP")
        above = verb[forest.nearest(stop)[forest.parent[forest.parent[words]]]]
        return np.asarray(forest.tag.among("VBN") & ~forest.word.among(_HAVE)[above])
