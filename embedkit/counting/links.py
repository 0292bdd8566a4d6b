"""Contexts that come with the input: a treebank's arcs, or the user's own pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import Corpus
from embedkit.counting.base import Context
from embedkit.counting.columns import Place
from embedkit.counting.tally import BLOCK_PAIRS, count_pairs
from embedkit.counts import View
from embedkit.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Dependency(Context, name="dependency"):
    """A word's arcs in CoNLL-U, both ways: barks has `dog@nsubj`, and dog has `barks@nsubj-of`.

    After Levy and Goldberg 2014.
    """

    formats = ("conllu",)

    def count(self, corpus: Corpus, place: Place) -> View:
        if not corpus.links.spool.length:
            raise InputError("The CoNLL-U input has no heads. Parse it, or use another context.")
        words = corpus.vocabulary.words
        suffixes = [f"@{name}{way}" for name in corpus.links.names for way in ("", "-of")]

        def pairs() -> Iterator[tuple[Array, Array, None]]:
            for arcs in corpus.links.spool.replay(BLOCK_PAIRS):
                ends = corpus.rows[np.stack([arcs["head"], arcs["word"]])].astype(np.int64)
                keys = ends[::-1] * len(suffixes) + 2 * arcs["relation"] + np.array([[0], [1]])
                known = (ends >= 0).all(axis=0)
                yield ends[:, known].ravel(), keys[:, known].ravel(), None

        def label(keys: Array) -> list[str]:
            return [words[k // len(suffixes)] + suffixes[k % len(suffixes)] for k in keys.tolist()]

        return count_pairs(pairs, label, len(words), place)


@dataclass(frozen=True, kw_only=True)
class Pairs(Context, name="pairs"):
    """The contexts that a file in the pairs format lists."""

    formats = ("pairs",)

    def count(self, corpus: Corpus, place: Place) -> View:
        names, spool = {n: name for name, n in corpus.links.names.items()}, corpus.links.spool
        whole = not any((block["count"] % 1).any() for block in spool.replay(BLOCK_PAIRS))
        # Fractions get the finest fixed point at which even the grand total cannot overflow.
        unit = 1 if whole else 1 << 62 - int(corpus.vocabulary.frequencies.sum()).bit_length()

        def pairs() -> Iterator[tuple[Array, Array, Array]]:
            for block in spool.replay(BLOCK_PAIRS):
                kept = block[corpus.rows[block["word"]] >= 0]
                counts = np.rint(kept["count"] * unit).astype(np.int64)
                yield corpus.rows[kept["word"]], kept["context"], counts

        def label(keys: Array) -> list[str]:
            return [names[number] for number in keys.tolist()]

        return count_pairs(pairs, label, len(corpus.vocabulary), place, unit)
