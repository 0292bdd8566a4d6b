"""The one pass over the text, which spools token ids and finds the vocabulary."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from embedkit import files, progress, threads
from embedkit.arrays import Array
from embedkit.corpus import FILE_END, Corpus, Spool
from embedkit.kernel import kernel
from embedkit.recipe import Recipe
from embedkit.text import sources
from embedkit.text.encoder import Encoder
from embedkit.text.interning import grown
from embedkit.text.selection import select
from embedkit.text.tokenizers import TOKENIZERS, Tokenizer


@kernel
def _tally(ids: Array, frequencies: Array) -> None:
    for word in ids:
        if word >= 0:
            frequencies[word] += 1


def _blocks(
    paths: list[Path], tokenizer: Tokenizer, encoding: str, advance: progress.Advance
) -> Iterator[tuple[str, bool]]:
    """Blocks that split no token, each with whether it is the last of its file."""
    for path in paths:
        text = ""
        for chunk in files.chunks(path, encoding, advance):
            if text and chunk:
                block, text = tokenizer.cut(text)
                yield block, False
            text += chunk
        yield text.removesuffix("\n") + "\n", True


def _text_ids(paths: list[Path], recipe: Recipe, encoder: Encoder) -> Iterator[Array]:
    def encode(block: tuple[str, bool]) -> Array:
        ids = encoder.text(block[0])
        return np.append(ids, np.int32(FILE_END)) if block[1] else ids

    size = sum(path.stat().st_size for path in paths) if all(map(Path.is_file, paths)) else None
    with progress.task("Reading", size, "bytes") as advance:
        blocks = _blocks(paths, TOKENIZERS[recipe.tokenizer], recipe.encoding, advance)
        yield from threads.stream(encode, blocks)


@contextmanager
def read(
    paths: list[Path], token_lists: Iterable[Any], recipe: Recipe, listed: Collection[str] | None
) -> Iterator[Corpus]:
    """Read files or token lists. The corpus can be replayed until the block is left."""
    encoder = Encoder(TOKENIZERS[recipe.tokenizer], recipe.spelling)
    encoder.tokens("\0".join(listed or ()))
    if paths:
        blocks = _text_ids(sources.files_in(paths), recipe, encoder)
    else:
        blocks = threads.stream(encoder.tokens, sources.joined(token_lists))
    frequencies = np.zeros(0, np.int64)
    with closing(Spool(np.int32)) as tokens:
        for ids in blocks:
            frequencies = grown(frequencies, int(ids.max(initial=0)) + 1)
            _tally(ids, frequencies)
            tokens.append(ids)
        frequencies = grown(frequencies, encoder.words.known)[: encoder.words.known]
        vocabulary, rows = select(encoder.words, frequencies, recipe, listed)
        del encoder
        progress.log.info(f"Read {frequencies.sum():,} tokens, and kept {len(vocabulary):,} words.")
        yield Corpus(vocabulary, tokens, rows)
