"""One file of running text, whatever holds it, as chunks that can be tokenised apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from embedkit import files
from embedkit.arrays import Array
from embedkit.corpus import FILE_END, LINE_END, RECORD_END
from embedkit.locations import COMPRESSIONS
from embedkit.progress import Advance
from embedkit.recipe import Recipe
from embedkit.text.listing import Part
from embedkit.text.records import READERS
from embedkit.text.tokenizers import TOKENIZERS, Tokenizer
from embedkit.threads import spans


@dataclass(frozen=True)
class Chunk:
    text: str
    """About `files.CHUNK_BYTES` characters at most. It splits no token."""
    record_ends: list[int] = field(default_factory=list)
    """Which of its newlines, counted from 0, end a record."""
    ends_file: bool = False

    def marked(self, ids: Array) -> Array:
        """The ids of the text, with marks after the lines that end a record or the file."""
        if self.record_ends:
            ids = np.insert(ids, np.flatnonzero(ids == LINE_END)[self.record_ends] + 1, RECORD_END)
        return np.append(ids, np.int32(FILE_END)) if self.ends_file else ids


def _cut(pieces: Iterable[str], tokenizer: Tokenizer, record: bool, last: bool) -> Iterator[Chunk]:
    text = ""
    for piece in pieces:
        if text and piece:
            block, text = tokenizer.cut(text)
            yield Chunk(block)
        text += piece
    if record or text:
        text = text.removesuffix("\n") + "\n"
    yield Chunk(text, [text.count("\n") - 1] * record, last)


def _sound(text: str) -> str:
    """JSON can spell half of a surrogate pair, as where a tweet was cut short."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _batched(records: Iterable[str], tokenizer: Tokenizer) -> Iterator[Chunk]:
    batch: list[str] = []
    size, most = 0, files.CHUNK_BYTES

    def joined(last: bool) -> Chunk:
        ends = np.cumsum([record.count("\n") + 1 for record in batch], dtype=int) - 1
        return Chunk(_sound("\n".join([*batch, ""])), ends.tolist(), last)

    for record in records:
        if "\r" in record:
            record = record.replace("\r\n", "\n").replace("\r", "\n")
        if size + len(record) > most and batch:
            yield joined(last=False)
            batch, size = [], 0
        if len(record) > most:
            pieces = (_sound(record[span]) for span in spans(len(record), most))
            yield from _cut(pieces, tokenizer, record=True, last=False)
        else:
            batch.append(record)
            size += len(record) + 1
    yield joined(last=True)


def can_split(part: Part, recipe: Recipe) -> bool:
    """Whether `chunks` takes a span of it: it is plain UTF-8 text that allows a seek."""
    file = part.file
    if part.format != "text" or recipe.encoding != "utf-8" or file.archive or not file.size:
        return False
    with file.open() as stored:
        named = file.name.lower().endswith(tuple(COMPRESSIONS))
        return not named and stored.seekable() and stored.read(8) == files.head(file, 8)


def chunks(
    part: Part, recipe: Recipe, advance: Advance = lambda size: None, span: range | None = None
) -> Iterator[Chunk]:
    """The file's text, or with `span` that of the lines which start in those bytes.

    Spans that tile a file give the tokens and the marks of the whole.
    """
    file, tokenizer = part.file, TOKENIZERS[recipe.tokenizer]
    if span is not None:
        last = span.start < (file.size or 0) <= span.stop
        return _cut(files.chunks_of_span(file, span, advance), tokenizer, False, last)
    if part.format == "text":
        return _cut(files.chunks(file, recipe.encoding, advance), tokenizer, False, True)
    return _batched(READERS[part.format](file, recipe, advance), tokenizer)
