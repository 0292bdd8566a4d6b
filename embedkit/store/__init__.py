"""Counts and vectors in HDF5 files, as docs/file-format.md specifies them."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from embedkit.embeddings import Embeddings
from embedkit.errors import InputError
from embedkit.recipe import Recipe
from embedkit.store import hdf5
from embedkit.store.foreign import read_foreign
from embedkit.store.vectors import read_vectors, write_vectors
from embedkit.vocabulary import Vocabulary

if TYPE_CHECKING:
    from embedkit.counts import Counts


def kind_of(value: "Counts | Embeddings") -> str:
    if not isinstance(value, Embeddings):
        return "counts"
    return "sparse-vectors" if value.is_sparse else "vectors"


def save(value: "Counts | Embeddings", path: str | os.PathLike[str]) -> None:
    with hdf5.writing(path, kind_of(value)) as file:
        # A data set, since the list of inputs may outgrow an attribute.
        hdf5.write_strings(file, "recipe", [json.dumps(asdict(value.recipe))])
        hdf5.write_strings(file, "words", value.words)
        file["frequencies"] = value.vocabulary.frequencies
        if isinstance(value, Embeddings):
            write_vectors(file, value)
        else:
            from embedkit.store.counts import write_counts

            write_counts(file, value)


def load(path: str | os.PathLike[str]) -> "Counts | Embeddings":
    """Open a vectors or counts file. Its arrays are mapped into memory, not read."""
    with hdf5.reading(path) as file:
        kind = file.attribute("kind")
        if kind not in ("counts", "vectors", "sparse-vectors"):
            raise InputError(f"{path} holds {kind!r}, not vectors or counts.")
        stored = json.loads(file.strings("recipe", 1)[0])
        lists = {name: tuple(value) for name, value in stored.items() if isinstance(value, list)}
        recipe = Recipe(**stored | lists)
        words = file.strings("words")
        frequencies = file.array("frequencies", "<i8", len(words))
        vocabulary = Vocabulary(words, frequencies, recipe.spelling)
        if kind != "counts":
            return read_vectors(file, vocabulary, recipe)
        from embedkit.store.counts import read_counts

        return read_counts(file, vocabulary, recipe)


def load_vectors(path: str | os.PathLike[str]) -> Embeddings:
    """Open one of our vectors files, or read one in word2vec's or GloVe's format."""
    if not hdf5.is_hdf5(path):
        return read_foreign(Path(path))
    if not isinstance(loaded := load(path), Embeddings):
        raise InputError(f"{path} holds counts. Make vectors from it with `embedkit build`.")
    return loaded
