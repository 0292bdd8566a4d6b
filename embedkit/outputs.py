"""Write a file so that it appears whole or not at all."""

import glob
import os
import platform
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from embedkit.errors import InputError, UsageError
from embedkit.locations import COMPRESSIONS

OUR_SUFFIX = ".h5"
"""Such files are not read as part of a folder, so a result may be kept beside its text."""


def _sweep(folder: Path, prefix: str) -> None:
    """Delete what killed processes on this machine had half written under the same name."""
    for path in folder.glob(f"{glob.escape(prefix)}*.part"):
        import psutil

        process = path.name.removeprefix(prefix).partition(".")[0]
        if process.isdecimal() and not psutil.pid_exists(int(process)):
            with suppress(OSError):
                path.unlink()


def _partial(path: Path) -> Path:
    """A new, empty, hidden file beside the target."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    prefix = f".{path.name[:50]}.{zlib.crc32(platform.node().encode()):08x}."
    partial = path.resolve().with_name(f"{prefix}{os.getpid()}.{os.urandom(4).hex()}.part")
    try:
        _sweep(partial.parent, prefix)
        partial.touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check its folder.") from error
    return partial


def check_output(path: Path, inputs: Iterable[str | Path]) -> None:
    """Fail now, and not after the long work, if the result could not be kept."""
    if str(path) == "-":
        raise UsageError("The output is a file, and cannot be standard output. Give it a name.")
    named = ("/dev/stdin" if str(given) == "-" else given for given in inputs)
    for given in filter(os.path.exists, named) if path.exists() else ():
        within = Path(given).resolve() in path.resolve().parents and path.suffix != OUR_SUFFIX
        if within or path.samefile(given):
            raise UsageError(f"The output {path} is also an input. Choose another name.")
    _partial(path).unlink()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a path to write to, which takes the target's place if all goes well."""
    target = Path(path)
    partial = _partial(target)
    try:
        if target.exists():
            partial.chmod(0o600)  # The old file may be private.
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target.resolve())
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot write {target}: {cause}.") from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Like `replacing`, but gives a stream, which is compressed if the target's name says so."""
    from xopen import xopen

    compression = COMPRESSIONS.get(Path(path).suffix.lower())
    with replacing(path) as partial, xopen(partial, "wb", threads=0, format=compression) as stream:
        yield stream


def write_all(contents: dict[Path, Iterable[bytes]]) -> None:
    """Write files that belong together. None is replaced until all are written."""
    with ExitStack() as done:
        for path, pieces in contents.items():
            with done.enter_context(replacing(path)).open("wb") as file:
                file.writelines(pieces)
