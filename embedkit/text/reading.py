"""The one pass over the text, which spools token ids and finds the vocabulary."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from embedkit import progress, threads
from embedkit.arrays import Array
from embedkit.corpus import Corpus, Links, Segment, Spool, segments
from embedkit.errors import InputError
from embedkit.kernel import kernel
from embedkit.recipe import Recipe
from embedkit.text import conllu, sources
from embedkit.text.chunks import can_split, chunks
from embedkit.text.encoder import Encoder
from embedkit.text.interning import grown
from embedkit.text.listing import Part
from embedkit.text.pairs import read_pairs
from embedkit.text.records import READERS
from embedkit.text.selection import finder, select
from embedkit.text.tokenizers import TOKENIZERS
from embedkit.workspace.base import Workspace

Stretch = tuple[Part, range | None]
"""A file, or the lines that start in some of its bytes."""


@kernel
def _tally(ids: Array, frequencies: Array) -> None:
    for word in ids:
        if word >= 0:
            frequencies[word] += 1


class _Reader:
    """Reads one shard."""

    def __init__(self, recipe: Recipe, here: Workspace) -> None:
        self.encoder = Encoder(TOKENIZERS[recipe.tokenizer], recipe.spelling)
        self.links, self._tokens, self._here = Links(Spool(here)), Spool(here), here

    def spool_tokens(self, blocks: Iterable[Array]) -> Array:
        """Spool the blocks, and give the frequency of each id."""
        frequencies = np.zeros(0, np.int64)
        for ids in blocks:
            frequencies = grown(frequencies, int(ids.max(initial=0)) + 1)
            _tally(ids, frequencies)
            self._tokens.append(ids)
        return frequencies

    def spool_pairs(self, blocks: Iterable[Array]) -> Array:
        """Spool the blocks, and give the sum of each word's counts."""
        totals = np.zeros(0)
        for pairs in blocks:
            totals = grown(totals, self.encoder.words.known)
            np.add.at(totals, pairs["word"], pairs["count"])
            self.links.spool.append(pairs)
        return totals

    def spool_encoded(self, encode: Callable[[Any], Array], blocks: Iterable[Any]) -> Array:
        return self.spool_tokens(threads.stream(encode, blocks))

    def _until_full(self, blocks: Iterable[Any]) -> Iterator[Any]:
        for block in blocks:
            yield block
            if self.encoder.footprint() > self._here.working_bytes / 2:
                return

    def segments(self, spool: Callable[[Any], Array], blocks: Iterator[Any]) -> list[Segment]:
        found = []
        for first in blocks:
            frequencies = spool(self._until_full(chain([first], blocks)))
            words = self.encoder.restart()
            text = np.frombuffer(words.lines(0), np.uint8)
            held = self._here.hold([text, grown(frequencies, words.known)[: words.known].copy()])
            links = self.links.spool.take(), list(self.links.relations)
            found.append(Segment(held, self._tokens.take(), *links))
            del words
        return found


def _read_files(
    recipe: Recipe, stretches: list[Stretch], here: Workspace, advance: progress.Advance
) -> list[Segment]:
    reader, paths = _Reader(recipe, here), [part.file for part, _ in stretches]
    encoder, links = reader.encoder, reader.links
    if recipe.format == "pairs":
        pairs = (read_pairs(path, recipe, encoder, advance) for path in paths)
        return reader.segments(reader.spool_pairs, chain.from_iterable(pairs))
    if recipe.format == "conllu":
        parsed = (conllu.token_ids(path, recipe, encoder, links, advance) for path in paths)
        return reader.segments(reader.spool_tokens, chain.from_iterable(parsed))
    spool = partial(reader.spool_encoded, lambda chunk: chunk.marked(encoder.text(chunk.text)))
    found = (chunks(part, recipe, advance, span) for part, span in stretches)
    return reader.segments(spool, chain.from_iterable(found))


def _read_lists(
    recipe: Recipe, token_lists: Iterable[Any], here: Workspace, advance: progress.Advance
) -> list[Segment]:
    reader = _Reader(recipe, here)
    spool = partial(reader.spool_encoded, reader.encoder.tokens)
    return reader.segments(spool, sources.joined(token_lists))


def _shared_out(parts: list[Part], recipe: Recipe, most: int) -> list[tuple[list[Stretch], int]]:
    """Group small files and split large ones, into shards of about `most` bytes, with sizes."""
    shards: list[tuple[list[Stretch], int]] = []
    for part in parts:
        size = part.file.size or 0
        spans: list[range | None] = [None]
        if size > most and can_split(part, recipe):
            step = -(-size // -(-size // most))
            spans = [range(span.start, span.stop) for span in threads.spans(size, step)]
        for span in spans:
            own = len(span) if span else size
            stretches, before = shards.pop() if shards and shards[-1][1] + own <= most else ([], 0)
            stretches.append((part, span))
            shards.append((stretches, before + own))
    return shards


def _tokens_in(stored: Any) -> int:
    return int(sum(segment.words[1].sum() for segment in segments(stored)))


def read(
    parts: list[Part],
    token_lists: Iterable[Any],
    recipe: Recipe,
    listed: Mapping[str, int] | None,
    workspace: Workspace,
    expect: Callable[[int], None],
) -> Corpus:
    """Read files or token lists. `expect` hears the vocabulary's size before that is made."""
    size = sum(part.file.size or 0 for part in parts)
    with progress.task("Reading", size or None, "bytes") as advance:
        if parts:
            sent = (
                parts if workspace.is_local else [replace(p, file=p.file.absolute()) for p in parts]
            )
            items = _shared_out(sent, recipe, workspace.shard_size(size))
            shards = workspace.run("text", partial(_read_files, recipe), items, advance)
        else:
            shards = workspace.run(
                "text", partial(_read_lists, recipe), [(token_lists, 0)], advance
            )
    sizes = list(workspace.collect(_tokens_in, shards))
    if sum(sizes) >= 2**62:
        raise InputError("The counts add up to more than 2^62. Scale them down.")
    vocabulary = select(shards, recipe, listed, workspace, expect)
    if recipe.format == "conllu" and vocabulary.words == ["_"]:
        raise InputError(f"Every {recipe.field or 'form'} is `_`. Choose another --field.")
    progress.log.info(f"Read {sum(sizes):,} tokens, and kept {len(vocabulary):,} words.")
    names, has_records = [str(p.file) for p in parts], any(p.format in READERS for p in parts)
    return Corpus(
        vocabulary, workspace, shards, sizes, finder(vocabulary.words), names, has_records
    )
