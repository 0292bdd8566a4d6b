"""Contexts that come with the input: a treebank's arcs, or the user's own pairs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from embedkit.corpus import ARC, PAIR, Corpus, Segment, Shard
from embedkit.counting.base import Context
from embedkit.counting.columns import Place
from embedkit.counting.tally import Batch, Tally
from embedkit.counts import View
from embedkit.errors import InputError


def _strings(segment: Segment) -> list[str]:
    return segment.words[0].tobytes().decode().split("\n")


def _arc_labels(words: list[str], suffixes: list[str], keys: list[int]) -> list[str]:
    return [words[key // len(suffixes)] + suffixes[key % len(suffixes)] for key in keys]


def _arcs(shard: Shard) -> Iterator[Batch]:
    for segment in shard.segments:
        suffixes = [f"@{name}{way}" for name in segment.relations for way in ("", "-of")]
        rows, name = shard.rows(segment), partial(_arc_labels, _strings(segment), suffixes)
        for arcs in segment.records(ARC):
            arcs = arcs[(rows[arcs["word"]] >= 0) & (rows[arcs["head"]] >= 0)]
            ends = np.array([arcs["word"], arcs["head"]], np.int64)
            keys = ends * len(suffixes) + 2 * arcs["relation"] + [[0], [1]]
            yield Batch(rows[ends[::-1]].ravel(), keys.ravel(), name)


def _has_links(shard: Shard) -> bool:
    return any(segment.links for segment in shard.segments)


@dataclass(frozen=True, kw_only=True)
class Dependency(Context, name="dependency"):
    """A word's arcs in CoNLL-U, both ways: barks has `dog@nsubj`, and dog has `barks@nsubj-of`.

    After Levy and Goldberg 2014.
    """

    formats = ("conllu",)

    def count(self, corpus: Corpus, place: Place) -> View:
        if not any(corpus.survey(_has_links)):
            raise InputError("The CoNLL-U input has no heads. Parse it, or use another context.")
        tally = Tally.of(corpus, _arcs)
        return tally.count(place(tally.names))


def _extremes(shard: Shard) -> tuple[float, float]:
    """The total, and the least count that is not whole."""
    total, least = 0.0, math.inf
    for counts in (block["count"] for part in shard.segments for block in part.records(PAIR)):
        total, least = total + counts.sum(), counts[counts % 1 > 0].min(initial=least)
    return total, least


def finest_unit(total: float, least: float) -> int:
    """The finest fixed point that counts with this total fit in."""
    unit = 1 << max(0, 62 - math.ceil(total).bit_length())
    if least * unit < 1e6:
        raise InputError(
            f"The count {least:g} would be lost beside a total of {total:g}. Round it."
        )
    return unit


def _pair_labels(strings: list[str], keys: list[int]) -> list[str]:
    return [strings[key] for key in keys]


def _pairs(unit: int, shard: Shard) -> Iterator[Batch]:
    for segment in shard.segments:
        rows, name = shard.rows(segment), partial(_pair_labels, _strings(segment))
        for block in segment.records(PAIR):
            kept = block[rows[block["word"]] >= 0]
            counts = np.rint(kept["count"] * unit).astype(np.int64)
            yield Batch(rows[kept["word"]], kept["context"], name, counts)


@dataclass(frozen=True, kw_only=True)
class Pairs(Context, name="pairs"):
    """The contexts that a file in the pairs format lists."""

    formats = ("pairs",)

    def count(self, corpus: Corpus, place: Place) -> View:
        totals, fractions = zip(*corpus.survey(_extremes), strict=True)
        unit = 1 if min(fractions) == math.inf else finest_unit(sum(totals), min(fractions))
        tally = Tally.of(corpus, partial(_pairs, unit))
        return tally.count(place(tally.names), unit)
