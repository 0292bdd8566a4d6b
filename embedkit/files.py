"""Read a user's file as text: any compression, one encoding, any line ends."""

import codecs
import io
import sys
from collections.abc import Generator, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

from embedkit.errors import InputError, UsageError
from embedkit.progress import Advance

STDIN = Path("-")
CHUNK_BYTES = 1 << 20


def decompressed(path: Path, advance: Advance = lambda size: None) -> Generator[bytes, None, None]:
    """The file's bytes in pieces, of which the last is empty."""
    from xopen import xopen

    stored: BinaryIO
    with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as stored:
        seekable, done = stored.seekable(), 0
        try:
            stream = xopen(stored, "rb", threads=0)
            while data := stream.read(CHUNK_BYTES):
                position = stored.tell() if seekable else done + len(data)
                advance(position - done)
                done = position
                yield data
        except Exception as error:  # Each decompressor has an error type of its own.
            raise InputError(f"{path} cannot be read to its end: {error}") from error
    yield b""


def chunks(path: Path, encoding: str, advance: Advance = lambda size: None) -> Iterator[str]:
    """The file's text in pieces of bounded size, with `\\n` for every line end."""
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), translate=True)
    line = 1
    for data in decompressed(path, advance):
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object.count(b"\n", 0, error.start)
            raise InputError(_not_text(path, line, encoding)) from error
        # UTF-16 can pass for UTF-8 with a NUL beside each letter.
        if b"\0" in data and text.count("\0") > max(3, len(text) / 10):
            raise InputError(_not_text(path, line, encoding))
        line += text.count("\n")
        yield text


def _not_text(path: Path, line: int, encoding: str) -> str:
    return (
        f"{path}, line {line}: this is not {encoding} text. Save it as UTF-8. For a corpus or an "
        "evaluation set, you may instead name its encoding, as in --encoding cp1252 or utf-16."
    )


def whole_lines(path: Path, encoding: str, advance: Advance = lambda size: None) -> Iterator[str]:
    """The file's text in pieces that each end in a newline."""
    unfinished: list[str] = []
    for chunk in chunks(path, encoding, advance):
        complete, newline, rest = chunk.rpartition("\n")
        if newline:
            yield "".join([*unfinished, complete, newline])
            unfinished = []
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield last + "\n"


def lines(path: Path, encoding: str, advance: Advance = lambda size: None) -> Iterator[str]:
    """The file's lines, without their ends."""
    for text in whole_lines(path, encoding, advance):
        yield from text[:-1].split("\n")


def check_encoding(name: str) -> str:
    """The encoding's standard name."""
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise UsageError(f"There is no encoding {name!r}. Try utf-8, cp1252 or utf-16.") from None
    return codecs.lookup(name).name
