"""Read word2vec's text and binary files. GloVe's and fastText's .vec are its text, near enough."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from embedkit import files, progress, threads
from embedkit.arrays import Array
from embedkit.errors import InputError
from embedkit.locations import File

MAX_DIM = 100_000
MAX_WORD_BYTES = 1 << 16
BLOCK_CHARACTERS = 1 << 22

_HEADER = re.compile(r"\ufeff?\s*(\d{1,30})[ \t]+(\d{1,30})[ \t]*(?:\r\n?|\n)", re.ASCII)
_TEXT_ROW = re.compile(r"\s*\S+[ \t]([-+.,\d \taefin]+)(?:[\r\n]|$)", re.IGNORECASE | re.ASCII)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.IGNORECASE)

Block = tuple[list[str], Array]


@dataclass(frozen=True)
class Header:
    rows: int
    dim: int
    lines: int
    characters: int


def header_of(start: str) -> Header | None:
    if not (found := _HEADER.match(start)):
        return None
    return Header(int(found[1]), int(found[2]), len(found[0].splitlines()), found.end())


def is_text(start: str, header: Header) -> bool:
    """Whether the rows are in digits, and too many of them to be a float's bytes by chance."""
    rows = start[header.characters :]
    if (row := _TEXT_ROW.match(rows)) and len(row[1]) >= min(2 * header.dim - 1, 8):
        return True
    # A damaged first row must be reported as such, and not read as bytes.
    legible = "\ufffd" not in rows[:-1] and not files.CONTROLS.search(rows)
    return legible and bool(re.match(r"\s*\S+[ \t]+[-+]?\d+([.,]\d\d|\s)", rows))


def check_dim(file: File, dim: int) -> None:
    if not 1 <= dim <= MAX_DIM:
        raise InputError(
            f"{file}, line 1: this gives a vector {dim:,} dimensions, and we take 1 to "
            f"{MAX_DIM:,}. Give an .h5, word2vec or GloVe file of vectors."
        )


def _cells(line: str) -> list[str]:
    """Words may hold any space but 0x20 and the tab."""
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def _tidied(line: str, dim: int) -> tuple[str, str]:
    """The word, and the line as `floats.parsed` takes it, with a stand-in for the word."""
    if not (cells := _cells(line)):
        return "", ""
    # GloVe's own files have spaces within words, but a number there is one too many.
    word = cells[: max(1, len(cells) - dim)]
    sound = "\0" not in line and not (word[1:] and _NUMBER.fullmatch(word[-1]))
    return " ".join(word), " ".join(["_", *cells[len(word) :]]) if sound else "_"


def _text_block(file: File, first_line: int, text: str, dim: int) -> Block:
    from embedkit.store.floats import parsed

    if text.endswith(" \n"):
        text = text.replace(" \n", "\n")
    plain = "\t" not in text and "\0" not in text
    if plain and (block := parsed(text, dim)) and all(block[0]):
        return block
    lines = text.split("\n")
    words, tidy = zip(*(_tidied(line, dim) for line in lines), strict=True)
    if block := parsed("\n".join(tidy), dim):
        return list(filter(None, words)), block[1]
    bad = bisect_left(
        range(len(tidy)), True, key=lambda n: not parsed("\n".join(tidy[: n + 1]), dim)
    )
    raise InputError(
        f"{file}, line {first_line + bad}: expected a word and {dim:,} finite numbers, but found "
        f"{len(_cells(lines[bad])):,} cells: {lines[bad][:60]!r}."
    )


def _numbered(texts: Iterable[str], skip: int) -> Iterator[tuple[int, str]]:
    """Larger pieces, each with the number of its first line, after the first `skip` lines."""
    line, held = 1 + skip, []
    for text in texts:
        while skip and text:
            text, skip = text.partition("\n")[2], skip - 1
        held.append(text)
        if sum(map(len, held)) >= BLOCK_CHARACTERS:
            yield line, (text := "".join(held))
            line, held = line + text.count("\n"), []
    yield line, "".join(held)


def text_blocks(file: File, texts: Iterable[str], header: Header | None) -> Iterator[Block]:
    """`texts` are the file's whole lines. With no header, the first row gives the dimension."""

    def work() -> Iterator[tuple[File, int, str, int]]:
        dim = header.dim if header else None
        for line, text in _numbered(texts, header.lines if header else 0):
            if first := text.lstrip(" \t\n").partition("\n")[0]:
                dim = dim or len(_cells(first)) - 1
                check_dim(file, dim)
                yield file, line, text, dim

    return threads.stream(lambda arguments: _text_block(*arguments), work())


def _word(spelt: bytes, encoding: str) -> str:
    try:
        word = spelt.decode(encoding)
    except UnicodeDecodeError as error:
        if error.reason != "unexpected end of data":
            raise ValueError(f"its word is not {encoding}; name another with --encoding") from None
        # word2vec cuts a long word after so many bytes, even within a letter.
        word = spelt.decode(encoding, "replace")
    if not word or "\0" in word or "\n" in word:
        raise ValueError(f"{word!r:.40} is not a word, so the rows are not as the header has them")
    return word


def _words(spelt: list[bytes], encoding: str) -> Iterable[str]:
    """All at once if they are plain, or else one by one, up to the first that is no word."""
    joined = b" ".join(spelt)
    if encoding == "utf-8" and all(spelt) and b"\0" not in joined and b"\n" not in joined:
        with suppress(UnicodeDecodeError):
            return joined.decode().split(" ") if spelt else []
    return (_word(one, encoding) for one in spelt)


def binary_blocks(
    file: File, dim: int, encoding: str, advance: progress.Advance
) -> Iterator[Block]:
    """A row is a word, a space and little-endian floats. Some writers add a newline."""
    data, row, size = b"", 1, 4 * dim
    # The last match is whatever follows the whole rows.
    split = re.compile(rb"[\r\n]*+([^ ]*+) (.{%d})|(.*)" % size, re.DOTALL).findall
    for number, piece in enumerate(files.decompressed(file, advance)):
        found = split(data + piece if number else piece.lstrip().partition(b"\n")[2])
        data, words = b"".join(rest for _, _, rest in found[-2:]), list[str]()
        try:
            words.extend(_words([word for word, vector, _ in found if vector], encoding))
            if len(data) > MAX_WORD_BYTES + size or (not piece and data.strip()):
                raise ValueError("it is not whole; the file may have been cut short")
            matrix = np.frombuffer(b"".join([one[1] for one in found]), "<f4").reshape(-1, dim)
            if not (finite := np.isfinite(matrix)).all():
                del words[finite.all(axis=1).argmin() :]
                raise ValueError("a number is not finite")
        except ValueError as error:
            place = f"{file}, row {row + len(words)} of binary word2vec"
            raise InputError(f"{place}: {error}.") from None
        yield words, matrix
        row += len(words)
