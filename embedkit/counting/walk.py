"""Count neighbours row by row.

Token positions are sorted by word. Each word's positions are then walked, and its neighbours added
into one dense row. That gives CSR rows with no hashing and no sort of pairs, and threads own
disjoint rows.
"""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from embedkit import progress, threads
from embedkit.arrays import Array
from embedkit.blocks import RowBlocks, arrays, csr, cut_sizes
from embedkit.corpus import GAP, LINE_END, Corpus, Shard
from embedkit.counting.sums import Accumulator, Adder, accumulator, drain, narrowed
from embedkit.kernel import kernel, prefetch
from embedkit.workspace.base import Arrays, Runs, Workspace

# Its id and its position.
TOKEN_BYTES = 8
REPLAY_TOKENS = 1 << 18
BUFFER_CELLS = 1 << 20
DECAYS = ("flat", "linear", "harmonic")
FLAT, LINEAR, HARMONIC = range(3)
PREFETCH_AHEAD = 8


class Walk(NamedTuple):
    """How to walk away from a word, and what each neighbour adds where."""

    size: int
    decay: int
    unit: float
    keep: Array
    """Each word's share of a step and of a count: 1 unless it is subsampled."""
    offsets: Array
    """[left or right, steps taken - 1]: where that place's contexts start, or -1 to skip a side."""
    columns: Array
    """The column of each context."""


@kernel
def _sort_positions(ids: Array, margin: int, starts: Array, positions: Array) -> None:
    # A counting sort. Afterwards word w stands at positions[starts[w]:starts[w + 1]].
    for at in range(margin, len(ids) - margin):
        if ids[at] >= 0:
            starts[ids[at] + 2] += 1
    for word in range(2, len(starts)):
        starts[word] += starts[word - 1]
    for at in range(margin, len(ids) - margin):
        if ids[at] >= 0:
            positions[starts[ids[at] + 1]] = at
            starts[ids[at] + 1] += 1


@kernel
def _add_neighbours(
    word: int, positions: Array, ids: Array, walk: Walk, row: Array, touched: Array
) -> int:
    # Adds the neighbours of each position into `row`, and lists the columns that were zero.
    # The distance grows by `keep` of each word passed, so common words stretch the window.
    # Indices are unsigned because Numba then leaves out its test for negative ones.
    size, decay, unit, keep, offsets, columns = walk
    found, reach = np.uint64(0), offsets.shape[1]
    own, end, per_step = keep[word], size + 0.5, unit / size
    for index in range(len(positions)):
        ahead = positions[min(index + PREFETCH_AHEAD, len(positions) - 1)]
        prefetch(ids, ahead - 8)
        prefetch(ids, ahead + 8)
        for side in range(2):
            if offsets[side, 0] < 0:
                continue
            at, distance = np.int64(positions[index]), 1.0
            for step in range(reach):
                at += 2 * side - 1
                neighbour = ids[np.uint64(at)]
                if neighbour >= 0:
                    share = keep[np.uint32(neighbour)]
                    if decay == LINEAR:
                        weight = per_step * (size + 1 - distance)
                    else:
                        weight = unit if decay == FLAT else unit / distance
                    column = columns[np.uint64(offsets[side, step] + neighbour)]
                    touched[found] = column
                    found += np.uint64(row[column] == 0)
                    row[column] += max(1, np.int64(own * share * weight + 0.5))
                    distance += share
                elif neighbour == GAP:
                    distance += 1
                else:
                    break
                if distance >= end:
                    break
    return int(found)


@kernel
def _count_rows(
    first: int,
    starts: Array,
    positions: Array,
    ids: Array,
    walk: Walk,
    scratch: Accumulator,
    out: tuple[Array, Array, Array],
) -> int:
    # Counts rows from `first` on while another is sure to fit, and returns how many it did.
    row, touched, bits = scratch
    data, indices, indptr = out
    done = 0
    while done < len(starts) - 1 and indptr[done] + len(row) <= len(data):
        own = positions[starts[done] : starts[done + 1]]
        found = _add_neighbours(first + done, own, ids, walk, row, touched)
        drain(row, touched[:found], bits, indices[indptr[done] :], data[indptr[done] :])
        indptr[done + 1] = indptr[done] + found
        done += 1
    return done


class _Counter(threading.local):
    """One thread's buffers."""

    def __init__(self, walk: Walk, width: int) -> None:
        self.walk, self.width, self.scratch = walk, width, accumulator(width)
        self.data = np.empty(BUFFER_CELLS + width, np.int64)
        self.indices = np.empty(len(self.data), np.int32)

    def count(self, starts: Array, positions: Array, ids: Array, rows: slice) -> Arrays:
        parts, first = [], rows.start
        while first < rows.stop:
            indptr = np.zeros(rows.stop - first + 1, np.int64)
            left, out = starts[first : rows.stop + 1], (self.data, self.indices, indptr)
            done = _count_rows(first, left, positions, ids, self.walk, self.scratch, out)
            data, indices = narrowed(self.data[: indptr[done]]), self.indices[: indptr[done]].copy()
            parts.append(csr(data, indices, indptr[: done + 1], self.width))
            first += done
        return arrays(parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr"))


def _padded(pieces: Iterable[Array], margin: int, size: int) -> Iterator[Array]:
    """Blocks in which each token is once in a body, with `margin` tokens of context around it."""
    block = np.empty(size + REPLAY_TOKENS + 3 * margin, np.int32)
    block[:margin] = LINE_END
    filled = margin
    for piece in pieces:
        if filled >= size + 2 * margin:
            yield block[:filled]
            block[: 2 * margin] = block[filled - 2 * margin : filled]
            filled = 2 * margin
        block[filled : filled + len(piece)] = piece
        filled += len(piece)
    block[filled : filled + margin] = LINE_END
    yield block[: filled + margin]


@dataclass(frozen=True, eq=False)
class _Plan:
    walk: Walk
    width: int
    gaps: bool
    spans: list[slice]

    def runs(self, shard: Shard, here: Workspace, advance: progress.Advance) -> Runs:
        """A run for each block of tokens that memory allows."""
        reach = self.walk.offsets.shape[1]
        counter = _Counter(self.walk, self.width)
        blocks = -(-shard.length * TOKEN_BYTES // here.working_bytes) or 1
        pieces = (ids if self.gaps else ids[ids != GAP] for ids in shard.replay(REPLAY_TOKENS))

        def run(ids: Array) -> Iterator[Arrays]:
            starts, positions = np.zeros(len(self.walk.keep) + 2, np.int32), np.empty_like(ids)
            _sort_positions(ids, reach, starts, positions)
            counted = threads.stream(partial(counter.count, starts, positions, ids), self.spans)
            for rows, block in zip(self.spans, counted, strict=True):
                advance(int(starts[rows.stop] - starts[rows.start]))
                yield block

        return map(run, _padded(pieces, reach, -(-shard.length // blocks)))


def count_neighbours(corpus: Corpus, walk: Walk, width: int, gaps: bool, usual: float) -> RowBlocks:
    """Walk from every token, which has `usual` neighbours on each side.

    Without `gaps`, unknown words are first taken out.
    """
    frequencies, workspace = corpus.vocabulary.frequencies, corpus.workspace
    # A row's cells grow more slowly than its tokens; this guess only has to even out the blocks.
    guess = np.minimum(2.5 * (usual * frequencies) ** 0.85, width + frequencies / 4) + 1
    spans = cut_sizes(guess, workspace.block_size(guess.sum()))
    held = corpus.count(_Plan(walk, width, gaps, spans).runs, Adder(width), len(spans))
    return RowBlocks(held, width, workspace)
