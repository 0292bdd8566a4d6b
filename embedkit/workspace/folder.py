"""A job's private folder, which the same job finds again after a crash."""

import getpass
import hashlib
import os
import shutil
import stat
import tempfile
import time
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from embedkit.errors import InputError

PREFIX, LOCK, JOURNAL = ".embedkit-work-", "lock", "journal.json"
# The finished work of a job that nobody takes up again is deleted after this long.
KEEP_SECONDS = 7 * 24 * 3600
# Unlike /tmp, this is never in memory, and outlives a restart.
LASTING = Path("/var/tmp")


def checked_parent(tmp: str | os.PathLike[str] | None) -> Path:
    """The folder that the user chose, or else the system's."""
    if tmp is None:
        lasting = "TMPDIR" not in os.environ and os.access(LASTING, os.W_OK)
        return LASTING if lasting else Path(tempfile.gettempdir())
    if not (os.path.isdir(tmp) and os.access(tmp, os.W_OK)):
        raise InputError(f"--tmp {os.fspath(tmp)} is not a folder that can be written to.")
    return Path(tmp).absolute()


def usual_path(parent: Path, inputs: Sequence[str]) -> Path:
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    return parent / (PREFIX + hashlib.sha256(ascii([user, *inputs]).encode()).hexdigest()[:16])


def _is_private(path: Path) -> bool:
    """Anyone could have put something under this name in a shared folder."""
    found = path.lstat()
    own = not hasattr(os, "getuid") or (found.st_uid == os.getuid() and not found.st_mode & 0o077)
    return own and stat.S_ISDIR(found.st_mode)


class Folder:
    """Locked while it is in use, and deleted with its last user unless it holds a journal."""

    def __init__(self, path: Path) -> None:
        from filelock import FileLock

        if not _is_private(path):
            raise PermissionError(path)
        lock = FileLock(path / LOCK, blocking=False, thread_local=False)
        lock.acquire()
        self.path, self.journal, owner = path, path / JOURNAL, os.getpid()

        def leave() -> None:
            if os.getpid() == owner:  # A forked child only borrows it.
                if not (path / JOURNAL).exists():
                    shutil.rmtree(path, ignore_errors=True)
                lock.release()

        self.leave = weakref.finalize(self, leave)

    @classmethod
    def claim(cls, usual: Path) -> Self:
        """The usual folder or, if another job has that, a new one beside it."""
        with suppress(OSError):
            usual.mkdir(0o700, exist_ok=True)
            return cls(usual)
        return cls(Path(tempfile.mkdtemp(prefix=PREFIX, dir=usual.parent)))


def sweep(parent: Path) -> None:
    """Delete what killed jobs left, unless it may still be resumed."""
    for path in parent.glob(f"{PREFIX}*/{LOCK}"):
        with suppress(OSError):  # It is in use, or is somebody else's.
            folder = Folder(path.parent)
            if time.time() - folder.journal.stat().st_mtime > KEEP_SECONDS:
                folder.journal.unlink()
            folder.leave()
