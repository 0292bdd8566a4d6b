"""Read a user's file as text: any compression, one encoding, any line ends."""

import codecs
import io
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from embedkit.errors import InputError, UsageError
from embedkit.locations import File
from embedkit.progress import Advance

CHUNK_BYTES = 1 << 20
SAMPLE_BYTES = 1 << 12
MAX_LINE = 1 << 27
"""In characters, where a line must be held whole. Running text has no such limit."""
CONTROLS = re.compile(r"[\0-\x08\x0e-\x1a\x1c-\x1f]+")
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
HDF5_MARK = b"\x89HDF\r\n"

Readable = Path | File


def _ignore(size: float) -> None:
    pass


def decompressed(
    path: Readable, advance: Advance = _ignore, size: int | None = None
) -> Generator[bytes, None, None]:
    """The file's bytes in pieces, of which the last is empty."""
    from xopen import xopen

    with (path if isinstance(path, File) else File(str(path))).open() as stored:
        seekable, done = stored.seekable(), 0
        try:
            stream = xopen(stored, "rb", threads=0)
            while data := stream.read(size or CHUNK_BYTES):
                position = stored.tell() if seekable else done + len(data)
                advance(position - done)
                done = position
                yield data
        except Exception as error:  # Each decompressor has an error type of its own.
            raise InputError(f"{path} cannot be read to its end: {error}") from error
    yield b""


def head(path: Readable, size: int = SAMPLE_BYTES) -> bytes:
    """The first bytes, decompressed."""
    with closing(decompressed(path, size=size)) as pieces:
        return next(pieces)


def _lines_starting_in(file: File, span: range, advance: Advance) -> Iterator[bytes]:
    """Like `decompressed`, for a part of a file that is not compressed."""
    with file.open() as stored:
        at, ended = stored.seek(max(0, span.start - 1)), span.start == 0
        while not ended and at < span.stop and (data := stored.readline(CHUNK_BYTES)):
            at, ended = at + len(data), data.endswith(b"\n")
        while at < span.stop and (data := stored.read(min(CHUNK_BYTES, span.stop - at))):
            at, ended = at + len(data), data.endswith(b"\n")
            advance(len(data))
            yield data
            while at >= span.stop and not ended and (data := stored.readline(CHUNK_BYTES)):
                ended = data.endswith(b"\n")
                advance(len(data))
                yield data
    yield b""


def is_garbled(text: str) -> bool:
    """UTF-16 can pass for UTF-8, with a NUL or another control character beside each letter."""
    sample = text[:SAMPLE_BYTES]
    return len(CONTROLS.findall(sample)) > max(3, len(sample) / 10)


def decoded(pieces: Iterable[bytes], name: str, encoding: str, start: bool = True) -> Iterator[str]:
    """Text with `\\n` for every line end. `start` is whether the pieces begin their file."""
    codec = codecs.lookup(encoding).name
    wide = codec.startswith(("utf-16", "utf-32"))
    codec = "utf-8-sig" if codec == "utf-8" and start else codec
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(codec)(), translate=True)
    line = 1
    for data in pieces:
        if start and data.startswith(HDF5_MARK):
            raise InputError(
                f"{name} is an HDF5 file, where text is wanted. Check the order of the arguments."
            )
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                before = error.object[: error.start].decode(encoding, "ignore")
                line += len(re.findall("\r\n?|\n", before))
            raise _not_text(name, line, encoding) from error
        if (start or b"\0" in data) and is_garbled(text):
            raise _not_text(name, line, encoding)
        if start and not wide and data.startswith(WIDE_MARKS):
            raise _not_text(name, line, encoding)
        line += text.count("\n")
        yield text.removeprefix("\ufeff") if start else text
        start = False


def _not_text(name: str, line: int, encoding: str) -> InputError:
    return InputError(
        f"{name}, line {line}: this is not {encoding} text. If it is text, name its encoding, as "
        "in --encoding cp1252 or --encoding utf-16, or save it as UTF-8."
    )


def chunks(path: Readable, encoding: str, advance: Advance = _ignore) -> Iterator[str]:
    """The file's text in pieces of bounded size, with `\\n` for every line end."""
    return decoded(decompressed(path, advance), str(path), encoding)


def chunks_of_span(file: File, span: range, advance: Advance = _ignore) -> Iterator[str]:
    """Like `chunks`, for the lines of an uncompressed UTF-8 file that start in these bytes."""
    name = f"{file}, from byte {span.start:,}" if span.start else str(file)
    return decoded(_lines_starting_in(file, span, advance), name, "utf-8", not span.start)


def whole_lines(
    path: Readable, encoding: str, advance: Advance = _ignore
) -> Generator[str, None, None]:
    """The file's text in pieces that each end in a newline."""
    unfinished: list[str] = []
    line = 1
    for chunk in chunks(path, encoding, advance):
        complete, newline, rest = chunk.rpartition("\n")
        if newline:
            yield "".join([*unfinished, complete, newline])
            unfinished, line = [], line + chunk.count("\n")
        unfinished.append(rest)
        if sum(map(len, unfinished)) > MAX_LINE:
            raise InputError(
                f"{path}, line {line}: the line goes on past {MAX_LINE:,} characters, our limit. "
                "Is this the right file, and the right format?"
            )
    if last := "".join(unfinished):
        yield last + "\n"


def lines(path: Readable, encoding: str, advance: Advance = _ignore) -> Iterator[str]:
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
