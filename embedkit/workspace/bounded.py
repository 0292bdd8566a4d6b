"""A workspace under a memory ceiling. What does not fit goes to disk, and survives a crash."""

import os
import threading
import time
import uuid
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.errors import CeilingError, InputError
from embedkit.progress import log
from embedkit.workspace import memory
from embedkit.workspace.base import Arrays, Need, Scratch, Workspace
from embedkit.workspace.folder import Folder, sweep, usual_path
from embedkit.workspace.held import Held, OnDisk, held_in, with_held
from embedkit.workspace.journal import Journal

# Compiled kernels, and each thread's blocks and their temporaries.
SPARE_BYTES, THREAD_BYTES = 100e6, 50e6
# The most of the ceiling that is set aside for threads.
THREADS_SHARE = 0.25
LEAST_WORKING_BYTES, MOST_WORKING_BYTES = 1 << 25, 1 << 30
# What is held in memory before anyone has said how much room they need.
FIRST_ALLOWANCE = 1 << 24
# Freed memory leaves holes, so only this share of the room is filled.
FILL = 0.8
# A step is recorded if it took this long, and this many seconds for each byte still to be written.
WORTH_SECONDS, WORTH_SECONDS_PER_BYTE = 1.0, 2e-8


class Kept(Held):
    """In memory, on disk, or both."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays: Arrays | None = arrays
        self.copy: OnDisk | None = None
        self.lengths, self.nbytes = tuple(map(len, arrays)), sum(a.nbytes for a in arrays)

    def __getitem__(self, index: int) -> Array:
        return (self.arrays or self.copy)[index]  # type: ignore[index]


def _spare() -> float:
    return SPARE_BYTES + LEAST_WORKING_BYTES + THREAD_BYTES * threads.available()


def _delete(path: Path, folder: Folder | None, owner: int) -> None:
    if os.getpid() == owner:
        path.unlink(missing_ok=True)


def _mapped(path: Path, shape: tuple[int, int]) -> Array:
    return np.memmap(path, np.float32, "r+", shape=shape).view(np.ndarray)


class Bounded(Workspace):
    """`job` is everything that decides the result, or None if the input cannot be read again."""

    def __init__(
        self, ceiling: int | None, tmp: Path, inputs: Sequence[str], job: str | None
    ) -> None:
        self._chosen, self._ceiling = ceiling is not None, ceiling or memory.attainable()
        threads.lower_to(int(THREADS_SHARE * self._ceiling / THREAD_BYTES))
        self._share_out(self._ceiling - memory.resident() - _spare())
        self._allowance: float = FIRST_ALLOWANCE
        self._in_memory: dict[int, tuple[weakref.ref[Kept], int]] = {}
        self._used, self._lock = 0, threading.RLock()
        self._path, self._job, self._recorded = usual_path(tmp, inputs), job, time.monotonic()
        self._folder: Folder | None = None
        self._journal: Journal | None = None
        self._deletions: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()
        sweep(tmp)
        if job and self._path.exists():
            self._opened()

    def _opened(self) -> tuple[Folder, Journal]:
        with self._lock:
            if not (self._folder and self._journal):
                self._folder = Folder.claim(self._path)
                self._journal = Journal(self._folder, self._job or "")
                for held in held_in(list(self._journal.steps.values())):
                    self._own(held, held.file.path)
            return self._folder, self._journal

    def _own(self, user: object, path: Path) -> None:
        """Delete the file with its user, which keeps the folder until then."""
        self._deletions[user] = weakref.finalize(user, _delete, path, self._folder, os.getpid())

    @contextmanager
    def _new_file(self) -> Iterator[Path]:
        try:
            yield self._opened()[0].path / uuid.uuid4().hex
        except OSError as error:
            raise InputError(
                f"Cannot keep temporary files in {self._path.parent}: {error.strerror}. "
                "Free some space there, or name another folder with --tmp."
            ) from error

    def _copied(self, held: Kept | OnDisk) -> OnDisk:
        if isinstance(held, OnDisk):
            return held
        if not held.copy:
            with self._new_file() as path:
                held.copy = OnDisk.write(path, list(held))
            self._own(held.copy, path)
        return held.copy

    def _take(self, nbytes: int) -> bool:
        with self._lock:
            fits = self._used + nbytes <= self._allowance
            self._used += nbytes * fits
        return fits

    def _give_back(self, key: int, reference: object = None) -> None:
        with self._lock:
            self._used -= self._in_memory.pop(key, (None, 0))[1]

    def hold(self, arrays: Arrays) -> Held:
        held = Kept(arrays)
        if not self._take(held.nbytes):
            return self._copied(held)
        watcher = weakref.ref(held, partial(self._give_back, id(held)))
        self._in_memory[id(held)] = watcher, held.nbytes
        return held

    def scratch(self, shape: tuple[int, int]) -> Scratch:
        nbytes = 4 * shape[0] * shape[1]
        if self._take(nbytes):
            opener = super().scratch(shape)
            weakref.finalize(opener, self._take, -nbytes)
            return opener
        with self._new_file() as path, path.open("xb") as stream:
            stream.write(bytes(nbytes))  # A full disk must show now, and not under the map.
        opener = partial(_mapped, path, shape)
        self._own(opener, path)
        return opener

    def _room_beside(self, need: Need, likely: Need | None = None) -> float:
        """Threads are given up before the job is."""
        taken = memory.resident() - self._used
        while (room := self._ceiling - taken - _spare() - need()) < 0 and threads.available() > 1:
            threads.lower_to(threads.available() - 1)
        # The spare makes sure of a ceiling. Where nobody set one, a job that may fit is tried.
        if room < (0 if self._chosen else -_spare()):
            enough = memory.size_text(1.1 * (taken + _spare() + max(need(), (likely or need)())))
            way = f"--memory {enough} would do" if self._chosen else f"{enough} would do"
            raise CeilingError(
                f"{'The ceiling' if self._chosen else 'The free memory'}, "
                f"{memory.size_text(self._ceiling)}, is too little for this job. {way}, or else "
                "lower --max-vocab or --dim."
            )
        return room

    def _share_out(self, room: float) -> None:
        extra = int(np.clip(room / 3, 0, MOST_WORKING_BYTES - LEAST_WORKING_BYTES))
        self.working_bytes, self._allowance = LEAST_WORKING_BYTES + extra, FILL * (room - extra)

    def expect(self, need: Need, likely: Need | None = None) -> None:
        self._room_beside(need, likely)

    def make_room(self, nbytes: float) -> None:
        self._share_out(self._room_beside(lambda: nbytes))
        if self._used > self._allowance:
            for key, (watcher, _) in reversed(self._in_memory.copy().items()):
                if self._used > self._allowance and (held := watcher()):
                    self._copied(held)
                    held.arrays = None
                    self._give_back(key)
            memory.resident()

    def recall(self, step: str) -> Any:
        return with_held(self._journal.steps.get(step), lambda h: h) if self._journal else None

    def record(self, step: str, value: Any, replaces: Iterable[str] = ()) -> None:
        unwritten = [held for held in held_in(value) if isinstance(held, Kept) and not held.copy]
        worth = WORTH_SECONDS + WORTH_SECONDS_PER_BYTE * sum(held.nbytes for held in unwritten)
        begun = self._journal and self._journal.steps and not unwritten
        if self._job and (begun or time.monotonic() - self._recorded >= worth):
            threads.each(self._copied, unwritten)
            with self._new_file():
                self._opened()[1].write(step, with_held(value, self._copied), list(replaces))
            self._recorded = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """A result keeps its own files. A run that another can finish keeps its recorded steps."""
        folder, journal, self._folder, self._journal = self._folder, self._journal, None, None
        if not (folder and journal):
            return
        if error and journal.steps and not isinstance(error, InputError):
            for held in held_in(list(journal.steps.values())):
                self._deletions[held].detach()
            log.warning(
                f"The finished work is kept in {folder.path}, for the same command to resume."
            )
        else:
            journal.discard()
        if error:
            folder.leave()
