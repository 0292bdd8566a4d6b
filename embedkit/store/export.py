"""Vectors and counts in other tools' formats."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from embedkit import progress
from embedkit.arrays import Array
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, check_choice
from embedkit.outputs import replacing, write_all, writing
from embedkit.store.foreign import PROJECTOR_FILES
from embedkit.threads import stream, using

if TYPE_CHECKING:
    from embedkit.counts import Counts

GLOVE_CELL = np.dtype([("word", "<i4"), ("context", "<i4"), ("count", "<f8")])
FOLDERS = {"projector": PROJECTOR_FILES, "glove-counts": ("vocab.txt", "cooccurrence.bin")}
"""The formats whose output is a folder, with the files in it."""


def _check_words(words: list[str], to: str, separators: str = r"\s") -> None:
    ends_word = re.compile(f"[{separators}]", re.ASCII).search
    if ends_word("".join(words)):
        word = next(filter(ends_word, words))
        raise InputError(f"{to} cannot hold {word!r}: white space ends a word there. Rename it.")


def _lines(lines: Iterable[str]) -> list[bytes]:
    return ["".join(line + "\n" for line in lines).encode()]


def _decimal(matrix: Array, separator: bytes = b" ") -> list[bytes]:
    from embedkit.store.floats import spelt

    return spelt(matrix, separator)


def _binary(matrix: Array) -> list[bytes]:
    return [row.tobytes() for row in matrix.astype("<f4", copy=False)]


def _rows(
    vectors: Embeddings, encode: Callable[[Array], list[bytes]], labelled: bool = True
) -> Iterator[bytes]:
    def piece(rows: slice) -> tuple[bytes, int]:
        lines = encode(vectors.rows(rows))
        if labelled:
            pairs = zip(vectors.words[rows], lines, strict=True)
            lines = [word.encode() + b" " + line for word, line in pairs]
        return b"\n".join([*lines, b""]), len(lines)

    with progress.task("Exporting", len(vectors), "words") as advance:
        for text, done in stream(piece, vectors.chunks(len(vectors))):
            yield text
            advance(done)


def _word2vec(vectors: Embeddings, path: Path, to: str) -> None:
    _check_words(vectors.words, to)
    with writing(path) as out:
        if to != "glove":
            out.write(f"{len(vectors)} {vectors.dim}\n".encode())
        out.writelines(_rows(vectors, _binary if to == "word2vec-binary" else _decimal))


def _fill(folder: Path, to: str, *contents: Iterable[bytes]) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{to} is a folder of two files, but {folder} is a file.")
    new = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        write_all(dict(zip(paths(folder, to), contents, strict=True)))
    except BaseException:
        if new:
            folder.rmdir()
        raise


def _projector(vectors: Embeddings, path: Path, to: str) -> None:
    # The projector drops blank lines, and takes a first line with a tab for a header. With the
    # counts beside them, no word shifts the rows.
    _check_words(vectors.words, to, r"\t\n\r")
    counted = zip(vectors.words, vectors.vocabulary.frequencies.tolist(), strict=True)
    labels = _lines(["word\tcount", *(f"{word}\t{count}" for word, count in counted)])
    _fill(path, to, _rows(vectors, lambda rows: _decimal(rows, b"\t"), labelled=False), labels)


def _npz(vectors: Embeddings, path: Path, to: str) -> None:
    words, frequencies = np.array(vectors.words), vectors.vocabulary.frequencies
    with replacing(path) as partial, partial.open("wb") as out:
        np.savez(out, words=words, vectors=vectors.matrix, frequencies=frequencies)


def _glove_cells(counts: "Counts") -> Iterator[bytes]:
    [view] = counts.views
    for rows, block in zip(view.cells.spans, view.cells.blocks(), strict=True):
        cells = np.empty(block.nnz, GLOVE_CELL)
        cells["word"] = 1 + np.repeat(np.arange(rows.start, rows.stop), np.diff(block.indptr))
        cells["context"], cells["count"] = 1 + block.indices, block.data / view.unit
        yield cells.tobytes()


def _glove_counts(counts: "Counts | Embeddings", path: Path, to: str) -> None:
    if isinstance(counts, Embeddings):
        raise InputError(f"{to} holds counts, and these are vectors. Run `embedkit count`.")
    if counts.contexts != counts.words:
        raise InputError(
            "GloVe needs the words themselves as the contexts. Count with one window and no "
            "sketch, as in --context window:size=10,decay=harmonic."
        )
    _check_words(counts.words, to)
    if "<unk>" in counts.words:
        raise InputError("GloVe keeps the word <unk> for itself, and would fail. Rename it.")
    counted = zip(counts.words, counts.vocabulary.frequencies.tolist(), strict=True)
    _fill(path, to, _lines(f"{word} {count}" for word, count in counted), _glove_cells(counts))


def _matrix_market(source: "Counts | Embeddings", path: Path, to: str) -> None:
    from scipy.io import mmwrite

    if source.contexts is None:
        raise InputError(f"{to} is for counts and sparse vectors. Export these to npz.")
    _, rows, columns = paths(path, to)
    with writing(path) as out:
        mmwrite(out, source.matrix, field="real", symmetry="general")
        write_all({rows: _lines(source.words), columns: _lines(source.contexts)})


DENSE_FORMATS = {
    **dict.fromkeys(("word2vec", "word2vec-binary", "glove"), _word2vec),
    "projector": _projector,
    "npz": _npz,
}
SPARSE_FORMATS = {"glove-counts": _glove_counts, "matrix-market": _matrix_market}


def paths(path: Path, to: str) -> list[Path]:
    """The files that an output of this name is made of."""
    check_choice("format", to, [*DENSE_FORMATS, *SPARSE_FORMATS])
    if to in FOLDERS:
        return [path / name for name in FOLDERS[to]]
    beside = ("rows", "columns") if to == "matrix-market" else ()
    return [path, *(path.with_name(f"{path.name}.{part}.txt") for part in beside)]


def export(
    vectors: "Embeddings | Counts",
    path: str | os.PathLike[str],
    to: str,
    *,
    force: bool = False,
    threads: int | None = None,
) -> None:
    """Write word vectors, or counts. `force` allows a space that cosine does not suit."""
    paths(path := Path(path), to)
    if isinstance(vectors, Embeddings):
        vectors.check_portable(to, force)
    with using(threads):
        if to in SPARSE_FORMATS:
            SPARSE_FORMATS[to](vectors, path, to)
        elif not isinstance(vectors, Embeddings) or vectors.is_sparse:
            raise InputError(
                f"{to} cannot hold counts or sparse vectors. Build with a reduction such as svd, "
                "or export to matrix-market."
            )
        else:
            DENSE_FORMATS[to](vectors, path, to)
