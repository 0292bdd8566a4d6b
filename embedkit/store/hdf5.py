"""What all our HDF5 files share: a kind, a version, and data sets that are safe to map."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

from embedkit.arrays import Array
from embedkit.errors import EmbedkitError, InputError
from embedkit.outputs import replacing

VERSION = 1
# What h5py, NumPy and the JSON reader raise when a file is not as they expect.
_FROM_DAMAGE = (
    OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError, ArithmeticError
)  # fmt: skip


class DamageError(Exception):
    """A part of a file is not as the format has it."""


def _check_type(stored: Any, name: str) -> None:
    """The HDF5 library can crash on reading other classes, if their description is damaged."""
    plain = (h5py.h5t.INTEGER, h5py.h5t.FLOAT, h5py.h5t.STRING, h5py.h5t.ENUM)
    if stored.get_type().get_class() not in plain:
        raise DamageError(f"{name} holds neither numbers nor strings")


def is_hdf5(path: str | os.PathLike[str]) -> bool:
    return os.path.isfile(path) and bool(h5py.is_hdf5(path))


@contextmanager
def writing(path: str | os.PathLike[str], kind: str) -> Iterator[h5py.File]:
    # Through a Python file, a full disk is an ordinary OSError.
    with (
        replacing(path) as partial,
        partial.open("r+b") as stream,
        h5py.File(stream, "w", alignment_threshold=64, alignment_interval=64) as file,
    ):
        file.attrs.update(kind=kind, version=VERSION)
        yield file


def write_strings(group: h5py.Group, name: str, strings: list[str]) -> None:
    group.create_dataset(name, data=np.array(strings, object), dtype=h5py.string_dtype())


class Reader:
    """An open file. It follows no link and reads no storage outside the file itself."""

    def __init__(self, file: h5py.File, stream: BinaryIO) -> None:
        self._file, self.stream, self._mapped = file, stream, np.memmap(stream, mode="r")

    def _member(self, key: str) -> Any:
        member = self._file
        for name in filter(None, key.split("/")):
            if not isinstance(member.get(name, getlink=True), h5py.HardLink):
                raise DamageError(f"/{key} is missing, or is a link")
            member = member[name]
        return member

    def _dataset(self, key: str, shape: tuple[int | None, ...]) -> h5py.Dataset:
        dataset = self._member(key)
        if dataset.external or dataset.is_virtual or dataset.chunks:
            raise DamageError(f"/{key} is not stored contiguously in the file")
        _check_type(dataset.id, f"/{key}")
        sizes = zip(shape, dataset.shape, strict=False)
        if dataset.ndim != len(shape) or any(size not in (None, found) for size, found in sizes):
            raise DamageError(f"/{key} has the wrong shape, {dataset.shape}")
        if dataset.size and (dataset.id.get_offset() is None or dataset.nbytes > len(self._mapped)):
            raise DamageError(f"/{key} claims more data than the file holds")
        return dataset

    def __contains__(self, name: str) -> bool:
        return self._file.get(name, getlink=True) is not None

    def attribute(self, name: str, group: str = "") -> Any:
        attributes = self._member(group).attrs
        if name not in attributes:
            raise DamageError(f"/{group} has no attribute {name!r}")
        _check_type(attributes.get_id(name), f"the attribute {name!r}")
        return attributes[name]

    def array(self, key: str, dtypes: str, *shape: int | None) -> Array:
        """A read-only memory map. `dtypes` lists the types allowed, as in "<i4 <i8"."""
        dataset = self._dataset(key, shape)
        if dataset.dtype.str not in dtypes.split():
            raise DamageError(f"/{key} has the wrong type, {dataset.dtype}")
        start = dataset.id.get_offset() or 0
        flat: Array = self._mapped[start : start + dataset.nbytes].view(dataset.dtype)
        return flat.reshape(tuple(dataset.shape))

    def offset(self, key: str) -> int:
        """Where the data of an `array` starts in the file."""
        return int(self._member(key).id.get_offset() or 0)

    def strings(self, key: str, length: int | None = None) -> list[str]:
        dataset = self._dataset(key, (length,))
        if dataset.dtype == object:
            # Each string is stored as its size and its place, and many could claim one place.
            sizes = np.ndarray(len(dataset), "<u4", self._mapped, self.offset(key), (16,))
            if sizes.sum(dtype=np.int64) > len(self._mapped):
                raise DamageError(f"/{key} claims more text than the file holds")
        return list(map(bytes.decode, dataset[()].tolist()))


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[Reader]:
    with Path(path).open("rb") as stream:
        if not is_hdf5(path):
            raise InputError(f"{path} is not an HDF5 file. Give one that embedkit wrote.")
        try:
            with h5py.File(path, "r", locking=False) as file:
                if "kind" not in file.attrs or "version" not in file.attrs:
                    raise InputError(f"{path} is an HDF5 file, but embedkit did not write it.")
                reader = Reader(file, stream)
                if (version := reader.attribute("version")) > VERSION:
                    raise InputError(
                        f"{path} has format version {version}, and this embedkit reads up to "
                        f"{VERSION}. Upgrade embedkit."
                    )
                yield reader
        except EmbedkitError:
            raise
        except (DamageError, *_FROM_DAMAGE) as error:
            raise InputError(f"{path} is damaged: {error}. Copy or build it again.") from error
