"""The one pass over the text, which spools token ids and finds the vocabulary."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from typing import Any

import numpy as np

from embedkit import progress, threads
from embedkit.arrays import Array
from embedkit.corpus import ARC, PAIR, Corpus, Links, Spool
from embedkit.errors import InputError
from embedkit.kernel import kernel
from embedkit.recipe import Recipe
from embedkit.text import conllu, sources
from embedkit.text.chunks import chunks
from embedkit.text.encoder import Encoder
from embedkit.text.interning import grown
from embedkit.text.listing import Part
from embedkit.text.pairs import read_pairs
from embedkit.text.records import READERS
from embedkit.text.selection import select
from embedkit.text.tokenizers import TOKENIZERS


@kernel
def _tally(ids: Array, frequencies: Array) -> None:
    for word in ids:
        if word >= 0:
            frequencies[word] += 1


def _text_ids(
    parts: list[Part], recipe: Recipe, encoder: Encoder, advance: progress.Advance
) -> Iterator[Array]:
    found = chain.from_iterable(chunks(part, recipe, advance) for part in parts)
    return threads.stream(lambda chunk: chunk.marked(encoder.text(chunk.text)), found)


def _spool_tokens(blocks: Iterable[Array], tokens: Spool) -> Array:
    """Spool the blocks, and give the frequency of each id."""
    frequencies = np.zeros(0, np.int64)
    for ids in blocks:
        frequencies = grown(frequencies, int(ids.max(initial=0)) + 1)
        _tally(ids, frequencies)
        tokens.append(ids)
    return frequencies


def _spool_pairs(blocks: Iterable[Array], encoder: Encoder, links: Links) -> Array:
    """Spool the blocks, and give the sum of each word's counts, rounded up."""
    totals, is_context = np.zeros(0), np.zeros(0, np.bool_)
    for pairs in blocks:
        totals, is_context = (grown(array, encoder.words.known) for array in (totals, is_context))
        np.add.at(totals, pairs["word"], pairs["count"])
        is_context[pairs["context"]] = True
        links.spool.append(pairs)
    if totals.sum() >= 2**62:
        raise InputError("The counts add up to more than 2^62. Scale them down.")
    contexts = np.flatnonzero(is_context)
    links.names.update(zip(encoder.words.strings(contexts), contexts.tolist(), strict=True))
    return np.asarray(np.ceil(totals), np.int64)


@contextmanager
def read(
    parts: list[Part], token_lists: Iterable[Any], recipe: Recipe, listed: Collection[str] | None
) -> Iterator[Corpus]:
    """Read files or token lists. The corpus can be replayed until the block is left."""
    encoder = Encoder(TOKENIZERS[recipe.tokenizer], recipe.spelling)
    encoder.tokens("\0".join(sorted(listed or ())))
    paths = [part.file for part in parts]
    size = sum(file.size or 0 for file in paths) or None
    tokens, links = Spool(np.int32), Links(Spool(PAIR if recipe.format == "pairs" else ARC))
    with closing(tokens), closing(links.spool):
        with progress.task("Reading", size, "bytes") as advance:
            if recipe.format == "pairs":
                pairs = (read_pairs(path, recipe, encoder, advance) for path in paths)
                found = _spool_pairs(chain.from_iterable(pairs), encoder, links)
            elif recipe.format == "conllu":
                parsed = (conllu.token_ids(path, recipe, encoder, links, advance) for path in paths)
                found = _spool_tokens(chain.from_iterable(parsed), tokens)
            elif paths:
                found = _spool_tokens(_text_ids(parts, recipe, encoder, advance), tokens)
            else:
                joined = sources.joined(token_lists)
                found = _spool_tokens(threads.stream(encoder.tokens, joined), tokens)
        frequencies = grown(found, encoder.words.known)[: encoder.words.known]
        vocabulary, rows = select(encoder.words, frequencies, recipe, listed)
        if recipe.format == "conllu" and vocabulary.words == ["_"]:
            raise InputError(f"Every {recipe.field or 'form'} is `_`. Choose another --field.")
        del encoder
        progress.log.info(f"Read {frequencies.sum():,} tokens, and kept {len(vocabulary):,} words.")
        has_records = any(part.format in READERS for part in parts)
        yield Corpus(vocabulary, tokens, rows, links, list(map(str, paths)), has_records)
