"""Read vectors that are not in our own format, which is told from the file's first bytes."""

import math
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from embedkit import files, progress
from embedkit.arrays import Array
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, check_choice
from embedkit.locations import File
from embedkit.outputs import OUR_SUFFIX
from embedkit.store import word2vec
from embedkit.store.word2vec import Block, Header

FORMATS = ("word2vec", "word2vec-binary", "glove")
PROJECTOR_FILES = ("vectors.tsv", "metadata.tsv")
SAMPLE_BYTES = 1 << 16
# Deflate shrinks nothing by more than this.
MAX_INFLATION = 1032
_UNREAD = {
    rb"\xba\x16\x4f\x2f": "a fastText model. Give its .vec file",
    rb"\x80[\x02-\x05]": "a pickle, which could run any code. If you trust it, load it in gensim "
    "and call save_word2vec_format",
    rb"\x93NUMPY": "an array without words. Give an .npz file of `words` and `vectors`",
    rb"\x89HDF": "compressed or cut short. Unpack it, or copy it again",
    rb"%%MatrixMarket": "a sparse matrix without words. Give the .h5 file that it came from",
}
# A whole first line in which no cell after the first is a number.
_PROSE = re.compile(r"((?:(?![ \t][-+.\d][-+.,\deE]*\s)[^\r\n\ufffd])+)[\r\n]")
_DECIMAL = re.compile(r"-?\d+\.\d{3,}(e[-+]?\d+)?")


def _joined(blocks: Iterable[Block], numbers: int = 0) -> Block:
    """`numbers` is a guess at their size. Room that is made at once fills far faster."""
    words, data, size = list[str](), np.empty(numbers, np.float32), 0
    for some, matrix in blocks:
        words += some
        if size + matrix.size > len(data):
            # It grows in place, where joining arrays would hold them all twice.
            data.resize(size + size // 8 + matrix.size, refcheck=False)
        data[size : size + matrix.size] = matrix.ravel()
        size += matrix.size
    data.resize(size, refcheck=False)
    return words, data.reshape(len(words), -1 if words else 0)


def _check_claim(file: File, header: Header) -> None:
    word2vec.check_dim(file, header.dim)
    with file.open() as stored:
        plain = stored.read(4) == files.head(file, 4)
    if plain and header.rows * header.dim > max(file.size or 0, 10**6):
        raise InputError(
            f"{file}, line 1: the header promises {header.rows:,} rows of {header.dim:,} numbers, "
            f"but the file has only {file.size:,} bytes. It may have been cut short."
        )


def _rows(file: File, format: str | None, encoding: str) -> tuple[Block, str]:
    start = files.head(file, SAMPLE_BYTES)
    for magic, what in _UNREAD.items():
        if re.match(magic, start):
            raise InputError(f"{file} is {what}.")
    sample = start.decode(encoding, "replace")
    header = None if format == "glove" else word2vec.header_of(sample)
    if header:
        _check_claim(file, header)
        format = format or ("word2vec" if word2vec.is_text(sample, header) else "word2vec-binary")
    elif (format := format or "glove") != "glove":
        raise InputError(
            f"{file}, line 1: {format} starts with its numbers of rows and dimensions."
        )
    elif (first := _PROSE.match(sample)) and not files.is_garbled(sample):
        raise InputError(
            f"{file} is not an HDF5 file, and its line 1, {first[1].strip()!r:.60}, is not a word "
            "and its numbers. Give an .h5, word2vec or GloVe file of vectors."
        )
    with progress.task("Reading", file.size, "bytes") as advance:
        if header and format == "word2vec-binary":
            blocks = word2vec.binary_blocks(file, header.dim, encoding, advance)
            words, matrix = _joined(blocks, (file.size or 0) // 4)
        else:
            texts = files.whole_lines(file, encoding, advance)
            words, matrix = _joined(word2vec.text_blocks(file, texts, header))
    # GloVe adds a last row, <unk>, that its header does not count.
    if header and header.rows not in (len(words), len(words) - (words[-1:] == ["<unk>"])):
        raise InputError(
            f"{file}, line 1: the header promises {header.rows:,} rows, but {len(words):,} follow."
        )
    if not header and words and all(map(_DECIMAL.fullmatch, words[:10])):
        raise InputError(f"{file} has numbers, but no words. For the projector's, name the folder.")
    return (words, matrix), format


def _projector(folder: Path, encoding: str) -> Block:
    if not all((folder / name).is_file() for name in PROJECTOR_FILES):
        raise InputError(f"{folder} is a folder without {' and '.join(PROJECTOR_FILES)}.")
    numbers, labels = (File.local(folder / name) for name in PROJECTOR_FILES)
    texts = (re.sub("(?m)^(?=.)", "_ ", text) for text in files.whole_lines(numbers, encoding))
    _, matrix = _joined(word2vec.text_blocks(numbers, texts, None))
    lines = [line for line in files.lines(labels, encoding) if line]
    has_header = bool(lines) and "\t" in lines[0]  # As the projector decides it.
    return [line.partition("\t")[0] for line in lines[has_header:]], matrix


def _npy(file: File) -> Array:
    """NumPy allocates what the header claims, so that is checked first."""
    from numpy.lib import format as npy

    with file.open() as stored:
        first = npy.read_magic(stored) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(
            stored
        )
        most = min(file.size or 0, MAX_INFLATION * ((file.archive and file.archive.size) or 0))
        if math.prod(shape) * max(1, dtype.itemsize) > most:
            raise ValueError(f"{file.location} claims more data than the file holds")
        stored.seek(0)
        return np.asarray(npy.read_array(stored, allow_pickle=False))


def _npz(archive: File, members: dict[str, File]) -> Embeddings:
    if not {"words.npy", "vectors.npy"} <= members.keys():
        raise InputError(f"{archive} does not hold the arrays `words` and `vectors`.")
    names = ("words.npy", "vectors.npy", "frequencies.npy")
    try:
        words, *arrays = (_npy(members[name]) for name in names if name in members)
        return Embeddings.from_arrays(words.tolist() if words.ndim == 1 else [], *arrays)
    except MemoryError:
        raise
    except Exception as error:  # The zip, its decompressor and NumPy each have their own.
        raise InputError(f"{archive} cannot be read: {error}") from error


def _read(path: Path, format: str | None, encoding: str) -> tuple[Embeddings, str]:
    if path.is_dir():
        block, format = _projector(path, encoding), "projector"
    else:
        if (file := File.local(path)).is_pipe:
            raise InputError(f"{path} is not a file. Vectors cannot come from a pipe.")
        if files.head(file, 4) == b"PK\3\4":
            members = {m.location: m for m in file.members() if "__MACOSX" not in m.location}
            if any(name.endswith(".npy") for name in members):
                return _npz(file, members), "npz"
            if len(members) != 1:
                raise InputError(f"{path} holds {len(members)} files. Unpack the one to be read.")
            [file] = members.values()
        block, format = _rows(file, format, encoding)
    if not block[0]:
        raise InputError(f"{path} holds no vectors.")
    try:
        return Embeddings.from_arrays(*block), format
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_foreign(path: Path, format: str | None = None, encoding: str = "utf-8") -> Embeddings:
    if format:
        check_choice("format", format, FORMATS)
    encoding = files.check_encoding(encoding)
    try:
        vectors, format = _read(path, format, encoding)
    except InputError as error:
        if path.suffix == OUR_SUFFIX:
            raise InputError(f"{path} is not an HDF5 file. Copy or build it again.") from error
        if "--encoding" in str(error):
            hint = "It is not an HDF5 file either. For vectors, `embedkit import` has that option."
            raise InputError(f"{error} {hint}") from error
        raise
    recipe = replace(vectors.recipe, inputs=(str(path),), format=format, encoding=encoding)
    return replace(vectors, recipe=recipe)
