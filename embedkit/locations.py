"""Where an input's bytes are: in a file, on standard input, at a URL or in a zip archive."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any, Self

from embedkit.errors import InputError

if TYPE_CHECKING:
    from zipfile import ZipFile

STDIN = "-"
COMPRESSIONS = {f".{name}": name for name in ("gz", "bz2", "xz", "zst")}


def is_url(location: object) -> bool:
    return isinstance(location, str) and bool(re.match(r"([a-z]\w+::)*[a-z][\w+]+://", location))


def public(location: str) -> str:
    """The location without a URL's password or query, which may be secrets."""
    return re.sub(r"(?<=://)[^/@:]*:[^/]*@|\?.*", "", location) if is_url(location) else location


def suffix_of(name: str) -> str:
    """The lower-cased suffix that tells the content: that of `a.CSV.gz` is `.csv`."""
    path = PurePosixPath(name.lower())
    return (PurePosixPath(path.stem) if path.suffix in COMPRESSIONS else path).suffix


@contextmanager
def _file_system(url: str) -> Iterator[tuple[Any, str]]:
    import fsspec

    try:
        yield fsspec.url_to_fs(url)
    except Exception as error:  # Each file system has error types of its own.
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else str(error)
        cause = cause.replace(url, public(url)).rstrip(".")
        raise InputError(f"Cannot read {public(url)}: {cause}.") from None


@dataclass(frozen=True)
class File:
    """One file. It holds nothing open, so it can be sent to another process."""

    location: str
    """A path, an fsspec URL or `-`. For a member of an archive, its name there."""
    size: int | None = None
    """The bytes as stored, compressed or not. A pipe has none."""
    stamp: str = ""
    """Changes when the content does, as far as the file system tells."""
    archive: "File | None" = None

    @classmethod
    def local(cls, path: str | Path) -> Self:
        if str(path) == STDIN or not stat.S_ISREG((status := os.stat(path)).st_mode):
            return cls(str(path))
        return cls(str(path), status.st_size, str(status.st_mtime_ns))

    @property
    def name(self) -> str:
        return f"{self.archive}/{self.location}" if self.archive else public(self.location)

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path | None:
        """Where it is on this machine, if it is an ordinary file there."""
        elsewhere = self.archive or self.size is None or is_url(self.location)
        return None if elsewhere else Path(self.location)

    @property
    def is_pipe(self) -> bool:
        """Whether it can be read only once."""
        return self.size is None and not is_url(self.location)

    def absolute(self) -> Self:
        """As a process in another folder can find it."""
        if self.archive:
            return replace(self, archive=self.archive.absolute())
        return replace(self, location=os.path.abspath(self.location)) if self.path else self

    def open(self) -> AbstractContextManager[IO[bytes]]:
        if self.archive:
            with _unzipping(self):
                return _opened_archive(self.archive).open(self.location)
        if is_url(self.location):
            with _file_system(self.location) as (system, path):
                stream: IO[bytes] = system.open(path, "rb")
                return stream
        if self.location == STDIN:
            return nullcontext(sys.stdin.buffer)
        return open(self.location, "rb")

    def members(self) -> list["File"]:
        """The files in a zip archive, in order of name."""
        with _unzipping(self):
            entries = sorted(_opened_archive(self).infolist(), key=lambda e: e.filename.split("/"))
            entries = [entry for entry in entries if not entry.is_dir()]
        return [File(entry.filename, entry.file_size, str(entry.CRC), self) for entry in entries]


@contextmanager
def _unzipping(file: File) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Damage shows as errors of many types.
        raise InputError(
            f"{file} cannot be unzipped: {error}. Unpack it, or copy it again."
        ) from error


@lru_cache(maxsize=1)  # Reading the directory again for each member would take quadratic time.
def _opened_archive(archive: File) -> "ZipFile":
    from zipfile import ZipFile

    return ZipFile(archive.path or archive.open().__enter__())


def remote_files(url: str) -> dict[str, File]:
    """The file at a URL under the name "", or the files below it under their relative names."""

    def described(location: str, facts: dict[str, Any]) -> File:
        stamps = (facts.get(key) for key in ("ETag", "mtime", "LastModified", "updated", "created"))
        return File(location, facts.get("size"), str(next(filter(None, stamps), "")))

    with _file_system(url) as (system, path):
        if (facts := system.info(path))["type"] != "directory":
            return {"": described(url, facts)}
        found = system.find(path, detail=True)
    names = {name: name.removeprefix(path.rstrip("/")).lstrip("/") for name in found}
    ordered = sorted(names.items(), key=lambda item: item[1].split("/"))
    return {own: described(f"{url.rstrip('/')}/{own}", found[name]) for name, own in ordered}
