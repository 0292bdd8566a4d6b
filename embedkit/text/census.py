"""Add up the frequencies of every segment's words, in parts that each fit in memory."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.corpus import segments
from embedkit.kernel import kernel
from embedkit.progress import Advance
from embedkit.text.interning import NEWLINE, SCRAMBLE, Interner, footprint
from embedkit.workspace.base import Arrays, Runs, Workspace
from embedkit.workspace.held import Held


@kernel
def _choose_parts(text: Array, parts: int, of_bytes: Array, of_words: Array) -> None:
    # A word's part follows from its hash, so that it is the same in every segment.
    key, first, word = np.uint64(0), 0, 0
    for at in range(len(text)):
        key = (key + np.uint64(text[at])) * SCRAMBLE
        if text[at] == NEWLINE:
            of_words[word] = of_bytes[first : at + 1] = (key >> np.uint64(40)) % np.uint64(parts)
            key, first, word = np.uint64(0), at + 1, word + 1


def _dealt(values: Array, chosen: Array, parts: int) -> list[Array]:
    edges = np.cumsum(np.bincount(chosen, minlength=parts))[:-1]
    return [part.copy() for part in np.split(values[np.argsort(chosen, kind="stable")], edges)]


def _split(parts: int, stored: Any, here: Workspace, advance: Advance) -> Runs:
    for text, frequencies in (segment.words for segment in segments(stored)):
        if parts == 1:
            yield [(text, frequencies)]
            continue
        of_bytes, of_words = (np.empty(len(array), np.uint16) for array in (text, frequencies))
        _choose_parts(text, parts, of_bytes, of_words)
        yield zip(_dealt(text, of_bytes, parts), _dealt(frequencies, of_words, parts), strict=True)


def _added(pieces: Sequence[Held]) -> Arrays:
    words = Interner(b"")
    ids = [words.listed(piece[0]) for piece in pieces]
    totals = np.zeros(words.known, pieces[0][1].dtype)
    for own, piece in zip(ids, pieces, strict=True):
        totals[own] += piece[1]
    return np.frombuffer(words.lines(0), np.uint8), totals


def _footprints(stored: Any) -> list[int]:
    return [footprint(*reversed(segment.words.lengths)) for segment in segments(stored)]


def census(shards: list[Any], workspace: Workspace) -> list[Held]:
    """Parts, each with the text and the total frequencies of words that no other part has."""
    sizes = [size for own in workspace.collect(_footprints, shards) for size in own]
    if not sizes:
        return []
    most = workspace.job_size(sum(sizes)) / threads.available()
    parts = 1 if len(sizes) == 1 else min(2**16, int(sum(sizes) / most) + 1)
    items = [(shard, 0) for shard in shards]
    return workspace.shuffle("", partial(_split, parts), items, _added, parts)
