"""Contexts that come with the input: a treebank's arcs, or the user's own pairs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import Corpus, Spool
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
                word, head = (corpus.rows[arcs[end]].astype(np.int64) for end in ("word", "head"))
                known = (word >= 0) & (head >= 0)
                word, head, suffix = word[known], head[known], 2 * arcs["relation"][known]
                yield head, word * len(suffixes) + suffix, None
                yield word, head * len(suffixes) + suffix + 1, None

        def label(keys: Array) -> list[str]:
            return [words[k // len(suffixes)] + suffixes[k % len(suffixes)] for k in keys.tolist()]

        return count_pairs(pairs, label, len(words), place)


def _unit(pairs: Spool) -> int:
    """1 for whole counts, and otherwise the finest fixed point that their total fits in."""
    total, least = 0.0, math.inf
    for counts in (block["count"] for block in pairs.replay(BLOCK_PAIRS)):
        total, least = total + counts.sum(), counts[counts % 1 > 0].min(initial=least)
    if least == math.inf:
        return 1
    unit = 1 << (62 - math.ceil(total).bit_length())
    if least * unit < 1e6:
        raise InputError(
            f"The count {least:g} would be lost beside a total of {total:g}. Round it."
        )
    return unit


@dataclass(frozen=True, kw_only=True)
class Pairs(Context, name="pairs"):
    """The contexts that a file in the pairs format lists."""

    formats = ("pairs",)

    def count(self, corpus: Corpus, place: Place) -> View:
        names, spool = {n: name for name, n in corpus.links.names.items()}, corpus.links.spool
        unit = _unit(spool)

        def pairs() -> Iterator[tuple[Array, Array, Array]]:
            for block in spool.replay(BLOCK_PAIRS):
                kept = block[corpus.rows[block["word"]] >= 0]
                counts = np.rint(kept["count"] * unit).astype(np.int64)
                yield corpus.rows[kept["word"]], kept["context"], counts

        def label(keys: Array) -> list[str]:
            return [names[number] for number in keys.tolist()]

        return count_pairs(pairs, label, len(corpus.vocabulary), place, unit)
