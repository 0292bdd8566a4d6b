"""Counts and vectors in HDF5 files, as docs/file-format.md specifies them."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, get_origin, get_type_hints

import numpy as np

from embedkit.embeddings import Embeddings
from embedkit.errors import InputError
from embedkit.recipe import Recipe
from embedkit.store import hdf5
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
        file["pruned"] = np.array([value.vocabulary.pruned], np.int64)
        if value.vocabulary.basis is not None:
            file["basis"] = value.vocabulary.basis
        if isinstance(value, Embeddings):
            write_vectors(file, value)
        else:
            from embedkit.store.counts import write_counts

            write_counts(file, value)


def _recipe(text: str) -> Recipe:
    stored = json.loads(text)
    hints = get_type_hints(Recipe)
    for name, value in stored.items():
        if get_origin(hints.get(name)) is tuple:
            sound = isinstance(value, list) and all(isinstance(one, str) for one in value)
            stored[name] = tuple(value) if sound else value
        else:
            sound = name in hints and isinstance(value, hints[name])
        if not sound:
            raise hdf5.DamageError(f"/recipe has {name!r:.40}: {value!r:.40}")
    return Recipe(**stored)


def load(
    path: str | os.PathLike[str], *, format: str | None = None, encoding: str = "utf-8"
) -> "Counts | Embeddings":
    """Open a vectors or counts file. Its arrays are mapped into memory, not read.

    Another tool's vectors are read whole. `format` and `encoding` are for those.
    """
    if not hdf5.is_hdf5(path):
        from embedkit.store.foreign import read_foreign

        return read_foreign(Path(path), format, encoding)
    with hdf5.reading(path) as file:
        kind = file.attribute("kind")
        if kind not in ("counts", "vectors", "sparse-vectors"):
            raise InputError(f"{path} holds {kind!r}, not vectors or counts.")
        recipe = _recipe(file.strings("recipe", 1)[0])
        if not (words := file.strings("words")):
            raise hdf5.DamageError("/words is empty")
        frequencies = file.array("frequencies", "<i8", len(words))
        basis = file.array("basis", "<i8", len(words)) if "basis" in file else None
        may_prune = recipe.min_count > (not recipe.vocab) or len(words) == recipe.max_vocab
        pruned = file.array("pruned", "<i8", 1)[0] if "pruned" in file else may_prune
        vocabulary = Vocabulary(words, frequencies, recipe.spelling, basis, bool(pruned))
        if kind != "counts":
            return read_vectors(file, vocabulary, recipe)
        from embedkit.store.counts import read_counts

        return read_counts(file, vocabulary, recipe)


def load_vectors(
    path: str | os.PathLike[str], *, format: str | None = None, encoding: str = "utf-8"
) -> Embeddings:
    """Like `load`, but counts are refused."""
    if not isinstance(loaded := load(path, format=format, encoding=encoding), Embeddings):
        raise InputError(f"{path} holds counts. Make vectors from it with `embedkit build`.")
    return loaded
