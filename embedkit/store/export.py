"""Vectors in other tools' formats."""

import os
import re
from collections.abc import Callable, Iterator

from embedkit import progress
from embedkit.arrays import Array
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError
from embedkit.outputs import writing

_SPACE = re.compile(r"\s", re.ASCII)


def _text(vector: Array) -> bytes:
    # Nine digits bring any float32 back exactly.
    return (b" %.9g" * len(vector)) % tuple(vector.tolist())


def _binary(vector: Array) -> bytes:
    return b" " + vector.astype("<f4").tobytes()


def _rows(vectors: Embeddings, encode: Callable[[Array], bytes], header: bool) -> Iterator[bytes]:
    if header:
        yield f"{len(vectors)} {vectors.dim}\n".encode()
    with progress.task("Exporting", len(vectors), "words") as advance:
        for rows in vectors.chunks(len(vectors)):
            pairs = zip(vectors.words[rows], vectors.rows(rows), strict=True)
            yield b"".join(word.encode() + encode(vector) + b"\n" for word, vector in pairs)
            advance(rows.stop - rows.start)


FORMATS: dict[str, Callable[[Embeddings], Iterator[bytes]]] = {
    "word2vec": lambda vectors: _rows(vectors, _text, header=True),
    "word2vec-binary": lambda vectors: _rows(vectors, _binary, header=True),
    "glove": lambda vectors: _rows(vectors, _text, header=False),
}


def export(
    vectors: Embeddings, path: str | os.PathLike[str], to: str, *, force: bool = False
) -> None:
    """Write the word vectors. `force` allows a space that cosine does not suit."""
    if to not in FORMATS:
        raise UsageError(f"There is no format {to!r}. Choose from {', '.join(FORMATS)}.")
    if vectors.is_sparse:
        raise InputError(f"{to} cannot hold sparse vectors. Build with a reduction such as svd.")
    if not (vectors.suits_cosine or force):
        raise InputError(
            f"These vectors need the {vectors.metric} measure, which {to} cannot record, so other "
            "tools would compare them wrongly. Add --force to export them all the same."
        )
    if spaced := next(filter(_SPACE.search, vectors.words), None):
        raise InputError(f"{to} cannot hold {spaced!r}: white space ends a word there. Rename it.")
    with writing(path) as out:
        out.writelines(FORMATS[to](vectors))
