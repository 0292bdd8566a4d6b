"""Many trees as one set of arrays, so that a question is asked of all their nodes at once."""

from functools import cached_property
from itertools import chain

import numpy as np

from embedkit.arrays import Array, ranges
from embedkit.features.columns import Column, Symbols, distinct
from embedkit.features.words import NONE, Sentences, padded
from embedkit.spelling import Spelling
from embedkit.srl import headrules
from embedkit.srl.treebank import Tree, Treebank


def predicates_in(treebank: Treebank, sentences: Sentences) -> Array:
    """The word of each frame."""
    starts = zip(sentences.offsets.tolist(), treebank, strict=False)
    return np.array([at + f.predicate for at, one in starts for f in one.frames], np.int64)


def _settle(pointers: Array) -> Array:
    """Follow each pointer to one that points at itself."""
    while not np.array_equal(further := pointers[pointers], pointers):
        pointers = further
    return pointers


class Forest(Sentences):
    """The words of all the sentences are the first nodes, and any phrases follow.

    Arrays over words and over nodes have one more entry at the end, so NONE can index them. It is
    its own parent, and its text is empty.
    """

    def __init__(self, treebank: Treebank) -> None:
        self.treebank, self.spans = treebank, treebank.spans
        trees = [sentence.tree or Tree((), ()) for sentence in treebank]
        sizes = np.array([len(sentence.words) for sentence in treebank])
        super().__init__(sizes)
        self.first_word = self.offsets[:-1]
        """Of each sentence."""
        self.form = padded(sentence.words for sentence in treebank)
        self.word = self.form.map(Spelling())
        self.lemma = self.word if self.spans else padded(s.lemmas for s in treebank).map(Spelling())
        self.tag = padded(sentence.tags for sentence in treebank)
        self.morphology = padded(sentence.morphology for sentence in treebank)
        self.parent, self.label = self._nodes(trees, sizes)
        self.start, self.end = self._extents()

    def _nodes(self, trees: list[Tree], sizes: Array) -> tuple[Array, Symbols]:
        totals = np.array([len(tree.parents) for tree in trees])
        sentence, local = ranges(np.zeros_like(totals), totals)
        phrase_shift = self.size + np.cumsum(totals - sizes) - totals

        def number(local: Array) -> Array:
            shift = np.where(
                local < sizes[sentence], self.first_word[sentence], phrase_shift[sentence]
            )
            return np.where(local < 0, NONE, local + shift)

        parents = np.fromiter(chain.from_iterable(tree.parents for tree in trees), np.int64)
        source = np.full(len(local) + 1, NONE)
        source[number(local)] = np.arange(len(local))
        return np.append(number(parents), NONE)[source], padded(t.labels for t in trees)[source]

    def _extents(self) -> tuple[Array, Array]:
        """The first word under each node, and the one after its last."""
        start, end = np.full(len(self.parent), self.size), np.zeros(len(self.parent), np.int64)
        words = nodes = np.arange(self.size)
        while len(nodes):
            np.minimum.at(start, nodes, words)
            np.maximum.at(end, nodes, words + 1)
            climbing = self.parent[nodes] != NONE
            words, nodes = words[climbing], self.parent[nodes[climbing]]
        start[NONE] = NONE
        return start, end

    @cached_property
    def nodes(self) -> Array:
        return np.append(np.arange(len(self.parent) - 1), NONE)

    @cached_property
    def order(self) -> Array:
        """The nodes that have a parent: by parent, then from left to right."""
        nodes = np.flatnonzero(self.parent != NONE)
        place = self.start[nodes] if self.spans else nodes
        return nodes[np.argsort(self.parent[nodes] * self.size + place)]

    def _families(self, members: Array) -> tuple[Array, Array]:
        """Where each node's children start among these nodes of `order`, and how many there are."""
        counts = np.bincount(self.parent[members], minlength=len(self.parent))
        return np.cumsum(counts) - counts, counts

    @cached_property
    def families(self) -> tuple[Array, Array]:
        return self._families(self.order)

    def children(self, nodes: Array) -> tuple[Array, Array]:
        """For every child of these nodes: the index of its parent among them, and the child."""
        starts, counts = self.families
        owners, places = ranges(starts[nodes], counts[nodes])
        return owners, self.order[places]

    def child(self, wanted: Array, last: bool = False) -> Array:
        """Each node's first or last child among the `wanted` nodes, or NONE."""
        members = self.order[wanted[self.order]]
        starts, counts = self._families(members)
        found = np.append(members, NONE)[starts + last * (counts - 1)]
        return np.where(counts > 0, found, NONE)

    def listing(self, column: Column, wanted: Array, nodes: Array) -> Column:
        """For each of these nodes, the column's values at its `wanted` children."""
        members = self.order[wanted[self.order]]
        starts, counts = self._families(members)
        return column[members].runs(starts[nodes], counts[nodes])

    def rank(self, wanted: Array) -> Array:
        """How many of each node's sisters to its left are `wanted`."""
        before = np.cumsum(wanted[self.order]) - wanted[self.order]
        rank = np.zeros(len(self.parent), np.int64)
        rank[self.order] = before - before[self.families[0][self.parent[self.order]]]
        return rank

    def sisters(self) -> tuple[Array, Array]:
        """Each node's neighbours to its left and right, passing over punctuation."""
        members = self.order[self.contentful[self.order]]
        adjacent = self.parent[members[1:]] == self.parent[members[:-1]]
        left, right = np.full((2, len(self.parent)), NONE)
        left[members[1:][adjacent]] = members[:-1][adjacent]
        right[members[:-1][adjacent]] = members[1:][adjacent]
        return left, right

    def nearest(self, wanted: Array) -> Array:
        """The lowest of each node and its ancestors that is `wanted`, or NONE."""
        return _settle(np.where(wanted, self.nodes, self.parent))

    @cached_property
    def contentful(self) -> Array:
        return ~self.label.where(headrules.is_punctuation)

    @cached_property
    def head_child(self) -> Array:
        """The child that heads each phrase. A word heads itself."""
        if not self.spans:
            return self.nodes
        child, phrase = self.label[self.order], self.label[self.parent[self.order]]
        rows, codes = distinct(phrase.codes.astype(np.int64) * len(child.values) + child.codes)
        pairs = map(headrules.preference, phrase.spell(rows), child.spell(rows))
        rank, rightmost = np.array(list(pairs), np.int64).reshape(-1, 2)[codes].T
        places = np.arange(len(self.order))
        ranked = self.order[
            np.lexsort((np.where(rightmost, -places, places), rank, self.parent[self.order]))
        ]
        starts, counts = self.families
        return np.where(counts > 0, np.append(ranked, NONE)[starts], self.nodes)

    @cached_property
    def head(self) -> Array:
        """The head word of each node."""
        return _settle(self.head_child)

    def descend(self, preferred: Array) -> Array:
        """The head word of each node, by way of the `preferred` child wherever there is one."""
        return _settle(np.where(preferred != NONE, preferred, self.head_child))

    @cached_property
    def predicates(self) -> Array:
        return predicates_in(self.treebank, self)

    @cached_property
    def roleset(self) -> Symbols:
        """Of each word. It is empty if the word is no predicate."""
        codes = np.full(self.size + 1, NONE)
        codes[self.predicates] = np.arange(len(self.predicates))
        return padded([[frame.roleset for frame in self.treebank.frames]])[codes]
