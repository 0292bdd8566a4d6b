"""Write features as HDF5, npz, svmlight or a table, as docs/srl-features.md specifies."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from embedkit import hashing, threads
from embedkit.arrays import Array
from embedkit.errors import InputError, UsageError
from embedkit.outputs import replacing, write_all
from embedkit.spelling import inert
from embedkit.srl.roles import NEGATIVE, respell
from embedkit.srl.space import FEATURES_KIND
from embedkit.store import hdf5

if TYPE_CHECKING:
    from embedkit.srl.matrix import Features

# Older LIBLINEARs print labels to six digits.
LABEL_NUMBERS = 999_999
PLAIN_TABLE = "A table shows features as they are, with no --weight or --reduce."


def label_numbers(names: Sequence[str]) -> Array:
    """0 for NEGATIVE, and for a role a hash of its name, so that all files agree on it."""
    roles = [respell(name, long=True) for name in names]
    hashes = 1 + hashing.buckets(roles, LABEL_NUMBERS, 0).astype(np.int32)
    numbers = np.where(np.array(roles) == NEGATIVE, 0, hashes)
    first: dict[int, str] = {}
    for role, number in zip(roles, numbers.tolist(), strict=True):
        if first.setdefault(number, role) != role:
            raise InputError(f"The roles {first[number]} and {role} get one number. Rename either.")
    return np.asarray(numbers)


def _arrays(features: "Features") -> dict[str, Array]:
    matrix, numbers = features.X, label_numbers(features.labels.values.tolist())
    arrays = {"data": matrix.data, "indices": matrix.indices, "indptr": matrix.indptr}
    arrays |= {"shape": np.array(matrix.shape), "y": numbers[features.labels.codes]}
    return arrays | features.rows | {"label_numbers": numbers, "feature_columns": features.names[1]}


def _joined(names: list[str]) -> Array:
    """UTF-8 with a line for each name. Millions of strings are slow apart, and huge if padded."""
    return np.frombuffer("\n".join(names).encode(), np.uint8)


def _hdf5(features: "Features", path: Path) -> None:
    with hdf5.writing(path, FEATURES_KIND) as file:
        file.update(_arrays(features) | {"feature_names": _joined(features.names[0])})
        hdf5.write_strings(file, "label_names", features.labels.values.tolist())
        features.space.write(file)


def _npz(features: "Features", path: Path) -> None:
    names = {
        "feature_names": _joined(features.names[0]),
        "label_names": features.labels.values.astype(str),
    }
    kind = {"format": np.array(b"csr"), "_is_array": np.array(True)}
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **_arrays(features), **names, **kind)


def _cells(texts: Iterable[str]) -> list[str]:
    """Text that a spreadsheet or a CSV reader will take as it is."""
    return ['"' + t.replace('"', '""') + '"' if t[:1] == '"' else t for t in map(inert, texts)]


def _spelt(column: Array) -> Iterable[str]:
    return map("{:.5g}".format if column.dtype.kind == "f" else str, column.tolist())


def _lines(columns: dict[str, Array]) -> Iterator[bytes]:
    """A table. Its columns are of numbers, or of text that is fit for cells."""
    yield ("\t".join(columns) + "\n").encode()
    for part in threads.spans(len(next(iter(columns.values()))), 10_000):
        texts = (_spelt(column[part]) for column in columns.values())
        yield ("\n".join(map("\t".join, zip(*texts, strict=True))) + "\n").encode()


def _column(texts: Iterable[str]) -> Array:
    return np.array(_cells(texts), object)


def _places(features: "Features") -> dict[str, Array]:
    return features.rows | {"label": _column(features.labels.values)[features.labels.codes]}


def _table(features: "Features", path: Path) -> None:
    columns = _places(features)
    for template in features.space.extractor.templates:
        symbols = features.atoms[template].symbols()
        name = f"{template}-lemma" if template in columns else template  # As `predicate` is.
        columns[name] = _column(symbols.values)[symbols.codes]
    columns |= zip(features.space.extractor.real_names, features.reals.T, strict=True)
    write_all({path: _lines(columns)})


def _svmlight(features: "Features", path: Path) -> None:
    from embedkit.srl import svmlight

    roles, (names, columns) = features.labels.values.tolist(), features.names
    numbers = label_numbers(roles)
    plain = "".join(names).isprintable()  # Each starts with its template, so none is a formula.
    tables = (
        {"number": numbers, "label": _column(roles)},
        {"index": columns + 1, "name": np.array(names if plain else _cells(names), object)},
        _places(features),
    )
    contents = [svmlight.text(features.X, numbers[features.labels.codes]), *map(_lines, tables)]
    write_all(dict(zip(paths(path), contents, strict=True)))


WRITERS: dict[str, Callable[["Features", Path], None]] = {
    ".h5": _hdf5,
    ".npz": _npz,
    ".svm": _svmlight,
    ".tsv": _table,
}


def paths(path: Path) -> list[Path]:
    """The files that an output of this name is made of."""
    if path.suffix not in WRITERS:
        raise UsageError(f"The name {path} must end in one of {', '.join(WRITERS)}.")
    beside = ("labels", "features", "rows") if path.suffix == ".svm" else ()
    return [path, *(path.with_name(f"{path.name}.{part}.tsv") for part in beside)]


def save(features: "Features", path: str | os.PathLike[str]) -> None:
    path = paths(Path(path))[0]
    if path.suffix == ".tsv" and features.space.transform:
        raise UsageError(PLAIN_TABLE)
    WRITERS[path.suffix](features, path)
