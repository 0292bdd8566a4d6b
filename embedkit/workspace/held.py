"""A few flat arrays that are kept somewhere, and fetched for as long as they are needed."""

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import InputError


class Held(ABC):
    lengths: tuple[int, ...]
    """Of the arrays."""

    @abstractmethod
    def __getitem__(self, index: int) -> Array: ...

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self.lengths)))


class InMemory(Held):
    def __init__(self, arrays: Sequence[Array]) -> None:
        self.arrays, self.lengths = arrays, tuple(map(len, arrays))

    def __getitem__(self, index: int) -> Array:
        return self.arrays[index]

    def __sizeof__(self) -> int:  # Dask asks, to know when to spill.
        return sum(array.nbytes for array in self.arrays)


class Extent(NamedTuple):
    """Where an array lies in a file."""

    offset: int
    dtype: str
    length: int


@dataclass(eq=False)
class File:
    """A file that is opened for each read, so that any number of them can wait."""

    path: Path

    def read(self, offset: int, buffer: Any) -> int:
        with self.path.open("rb") as stream:
            stream.seek(offset)
            return stream.readinto(buffer)


@dataclass(eq=False)
class OpenFile(File):
    """A user's file, which stays open in case another takes its name."""

    stream: BinaryIO
    lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def like(cls, stream: BinaryIO) -> Self:
        """The file that a stream has open."""
        own = cls(Path(stream.name).absolute(), os.fdopen(os.dup(stream.fileno()), "rb", 0))
        weakref.finalize(own, own.stream.close)
        return own

    def read(self, offset: int, buffer: Any) -> int:
        with self.lock:
            self.stream.seek(offset)
            return int(self.stream.readinto(buffer))  # type: ignore[attr-defined]

    def __reduce__(self) -> tuple[type[File], tuple[Path]]:  # A worker opens it by name.
        return File, (self.path,)


class OnDisk(Held):
    """Read, not mapped, since mapped pages would count towards the memory ceiling."""

    def __init__(self, file: File, extents: Sequence[Extent], checksum: int = 0) -> None:
        self.file, self.extents, self.checksum = file, extents, checksum
        self.lengths = tuple(extent.length for extent in extents)

    @classmethod
    def write(cls, path: Path, arrays: Sequence[Array]) -> Self:
        extents = []
        with path.open("xb") as stream:
            for array in arrays:
                extents.append(Extent(stream.tell(), array.dtype.str, len(array)))
                stream.write(np.ascontiguousarray(array).data)
        return cls(File(path), extents, checksum(arrays))

    def __getitem__(self, index: int) -> Array:
        offset, dtype, length = self.extents[index]
        array = np.empty(length, dtype)
        if self.file.read(offset, array.data) != array.nbytes:
            raise InputError(f"{self.file.path} was cut short while it was in use.")
        return array


def checksum(arrays: Sequence[Array]) -> int:
    """Notices the pages that a power cut loses, at far less cost than waiting for the disk."""
    total = 0
    for array in arrays:
        octets = np.ascontiguousarray(array).view(np.uint8)
        words, rest = np.split(octets, [len(octets) // 8 * 8])
        total += int(words.view(np.uint64).sum()) + int(rest.sum())
    return total


def held_in(tree: Any) -> Iterator[Any]:
    """Each `Held` in a tree of lists and tuples."""
    if isinstance(tree, Held):
        yield tree
    elif isinstance(tree, list | tuple):
        for branch in tree:
            yield from held_in(branch)


def with_held(tree: Any, change: Callable[[Any], Any]) -> Any:
    """A tree of lists and tuples as a new tree of lists, with each `Held` in it changed."""
    if isinstance(tree, Held):
        return change(tree)
    if isinstance(tree, list | tuple):
        return [with_held(branch, change) for branch in tree]
    return tree
