"""Read vectors that other tools wrote: word2vec (text and binary), GloVe and fastText's .vec."""

import re
import stat
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from embedkit import files
from embedkit.arrays import Array
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.vocabulary import Vocabulary

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?(\d{1,12})[ \t]+([1-9]\d{0,8})[ \t]*(?:\r\n?|\n)")
_TEXT_ROW = re.compile(rb"\s*\S+[ \t]([-+.,\d \taefin]+)(?:[\r\n]|$)", re.IGNORECASE)

Rows = Iterator[tuple[str, Array]]


def _floats(texts: list[str]) -> Array:
    """Empty unless all are numbers."""
    try:
        return np.array(texts, np.float64)
    except ValueError:
        return np.zeros(0)


def _text_rows(path: Path, dim: int | None) -> Rows:
    """`dim` is the header's, or None if there is no header."""
    lines = enumerate(files.lines(path, "utf-8"), 1)
    if dim:
        next(lines)
    for number, line in lines:
        # Words may hold any space but 0x20, and in GloVe's own files even that.
        if not (line := line.replace("\t", " ").strip(" ")):
            continue
        word, _, rest = line.partition(" ")
        line = f"{word} {rest.lstrip(' ')}"
        dim = dim or line.count(" ")
        word, *numbers = line.rsplit(" ", dim)
        vector, surplus = _floats(numbers), len(_floats(word.split(" ")[1:][-1:]))
        if len(vector) != dim or surplus or not (np.abs(vector) < 3e38).all():
            raise InputError(
                f"{path}, line {number}: expected a word and {dim} finite numbers, but found "
                f"{line!r:.60}. Give an .h5, word2vec or GloVe file of vectors."
            )
        yield word, vector.astype(np.float32)


def _binary_rows(path: Path, start: int, dim: int) -> Rows:
    data, row = b"".join(files.decompressed(path)), 0
    while start < len(data) - 1:
        space, row = data.find(b" ", start), row + 1
        try:
            word = data[start:space].removeprefix(b"\n").decode()
            vector = np.frombuffer(data, "<f4", dim, space + 1)
            if space < 0 or not np.isfinite(vector).all():
                raise ValueError("a word or a number is not whole")
        except ValueError as error:
            raise InputError(f"{path}, row {row}: damaged binary word2vec: {error}.") from error
        yield word, vector
        start = space + 1 + vector.nbytes


def _is_text(start: bytes, header: re.Match[bytes]) -> bool:
    """Whether the first row is written in digits, and too long to be a float's bytes by chance."""
    row = _TEXT_ROW.match(start, header.end())
    return row is not None and len(row[1]) >= min(2 * int(header[2]) - 1, 8)


def read_foreign(path: Path) -> Embeddings:
    if not stat.S_ISREG(path.stat().st_mode):
        raise InputError(f"{path} is not a file. Vectors cannot come from a folder or a pipe.")
    with closing(files.decompressed(path)) as pieces:
        start = next(pieces)
    header = _HEADER.match(start)
    declared, dim = map(int, header.groups()) if header else (0, None)
    if header and dim and not _is_text(start, header):
        rows = _binary_rows(path, header.end(), dim)
    else:
        rows = _text_rows(path, dim)
    found: dict[str, Array] = {}
    count, word = 0, ""
    for count, (word, vector) in enumerate(rows, 1):  # noqa: B007 (both are used afterwards)
        found.setdefault(word, vector)
    if not found:
        raise InputError(f"{path} holds no vectors.")
    # GloVe adds a last row, <unk>, that its header does not count.
    if header and count != declared and (count, word) != (declared + 1, "<unk>"):
        raise InputError(
            f"{path}, line 1: the header promises {declared} rows, but {count} follow."
        )
    if count > len(found):
        log.warning(f"{path} repeats a word {count - len(found)} times. The first row is kept.")
    # A word is looked up as it is first, so lower-casing serves cased files too.
    recipe = Recipe(inputs=(str(path),), tokenizer="whitespace")
    vocabulary = Vocabulary(list(found), np.zeros(len(found), np.int64), recipe.spelling)
    return Embeddings(vocabulary, np.array(list(found.values())), recipe)
