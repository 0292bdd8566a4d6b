"""A workspace on Dask. Every held value is a task's result, so Dask remakes what a worker loses."""

import logging
import threading
import uuid
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from operator import getitem
from pathlib import Path
from typing import Any

import numpy as np
from distributed import Client, Future, KilledWorker
from distributed.comm import CommClosedError

from embedkit import threads
from embedkit.arrays import Array
from embedkit.errors import ClusterError, UsageError
from embedkit.progress import Advance, log
from embedkit.workspace import base
from embedkit.workspace.base import MEMORY, Arrays, Combine, Item, Job, Result, Runs
from embedkit.workspace.bounded import Bounded
from embedkit.workspace.held import Held, InMemory, with_held

CONNECT_SECONDS, WORKER_SECONDS = 4, 60
# A task costs milliseconds, so blocks are far larger than on one machine.
MOST_BLOCK_CELLS, BLOCKS_PER_THREAD = 1 << 22, 4
MOST_JOB_BYTES = 1 << 28


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except KilledWorker as error:
        problem = "The workers keep dying on the same task. Give them more memory."
        raise ClusterError(problem) from error
    except (CancelledError, CommClosedError) as error:
        raise ClusterError("The connection to the scheduler was lost.") from error
    except FileNotFoundError as error:
        problem = f"A worker cannot find {error.filename}. Give a path or URL that all can reach."
        raise ClusterError(problem) from error
    except ImportError as error:
        problem = f"The cluster failed: {error}. Install this embedkit on each of its machines."
        raise ClusterError(problem) from error


def _result(future: Future) -> Any:
    with _explained():
        return future.result()


class Remote(Held):
    def __init__(self, future: Future, lengths: tuple[int, ...] = ()) -> None:
        self.future, self.lengths = future, lengths

    def __getitem__(self, index: int) -> Array:
        return list(self)[index]

    def __iter__(self) -> Iterator[Array]:
        yield from _result(self.future)


# These run on the workers.


def _itself(value: Result) -> Result:
    return value


def _call(work: Callable[[Any], Result], item: Any) -> Result:
    with threads.alone():
        return work(item)


def _holding(work: Callable[[Item], Arrays], item: Item) -> Held:
    return InMemory(work(item))


def _lengths(held: Held) -> tuple[int, ...]:
    return held.lengths


def _filled(work: Callable[[Held, Array], None], dtype: str, item: Any) -> Array:
    held, shape = item
    work(held, out := np.empty(shape, dtype))
    return out


def _with_notes(job: Job[Item, Any], item: Item) -> tuple[Any, list[str]]:
    """The job's result, and the warnings that the user would have seen."""
    notes, own = [], threading.get_ident()

    def note(record: logging.LogRecord) -> bool:
        if record.thread == own:
            notes.append(record.getMessage())
        return record.thread != own

    log.addFilter(note)
    try:
        return job(item, MEMORY, lambda amount: None), notes
    finally:
        log.removeFilter(note)


def _pieces(split: Job[Item, Runs], combine: Combine, parts: int, item: Item) -> list[Held]:
    return MEMORY.shuffle("", split, [(item, 0)], combine, parts)


def _connected(address: str) -> Client:
    if not address.strip():  # Dask would start a cluster of its own.
        raise UsageError("--cluster takes a scheduler's address, such as tcp://127.0.0.1:8786.")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise ClusterError(
            f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}. Check the "
            "address, and that `dask scheduler` is running there."
        ) from error


class Cluster(Bounded):
    """The ceiling is that of this process, which keeps the words and the dense arrays."""

    is_local = False

    def __init__(self, scheduler: str | Client, ceiling: int | None, tmp: Path) -> None:
        super().__init__(ceiling, tmp, (), None)
        if not isinstance(scheduler, str | Client):
            raise UsageError(f"The cluster is an address or a Dask Client, not {scheduler!r:.60}.")
        self._client = _connected(scheduler) if isinstance(scheduler, str) else scheduler
        if self._client is not scheduler:
            weakref.finalize(self, self._client.close)  # Counts need it until they are saved.
        if not self._client.nthreads():
            log.warning(f"The scheduler has no workers. Waiting {WORKER_SECONDS} seconds for one.")
            try:
                self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError:
                raise ClusterError("No worker came. Start one with `dask worker`.") from None

    def _slots(self) -> list[str]:
        """A worker's address for each of its threads."""
        with _explained():
            return [worker for worker, own in self._client.nthreads().items() for _ in range(own)]

    def _even_share(self, total: float, most: float, rounds: int = 1) -> int:
        """A size that gives every thread the same number of tasks."""
        slots = len(self._slots()) or 1
        return int(total / (slots * max(rounds, -(-total // (slots * most))))) + 1

    def block_size(self, total: float) -> float:
        return self._even_share(total, MOST_BLOCK_CELLS, BLOCKS_PER_THREAD)

    def shard_size(self, total: int) -> int:
        return self._even_share(total, MOST_JOB_BYTES)

    def job_size(self, total: int) -> int:
        return self._even_share(total, MOST_JOB_BYTES, rounds=2)

    def bands(self, blocks: Sequence[Held]) -> list[Sequence[Held]]:
        return [[block] for block in blocks]

    def _submit(self, function: Any, *arguments: Any, **options: Any) -> Future:
        key = f"embedkit{function.__name__}-{uuid.uuid4().hex}"
        with warnings.catch_warnings(), _explained():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, key=key, **options)

    def _start(self, work: Any, items: Iterable[Any], spread: bool = False) -> list[Future]:
        """The work travels once. Tasks follow their data, unless they are dealt to the workers."""
        shared, futures = self._submit(_itself, work), []
        for item, worker in zip(items, cycle((spread and self._slots()) or [""]), strict=False):
            place = {"workers": [worker], "allow_other_workers": True} if worker else {}
            sent = with_held(item, lambda held: getattr(held, "future", held))
            futures.append(self._submit(_call, shared, sent, **place))
        return futures

    def _remote(self, futures: list[Future]) -> Iterator[Held]:
        lengths = [self._submit(_lengths, future) for future in futures]
        return (Remote(future, _result(own)) for future, own in zip(futures, lengths, strict=True))

    def collect(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        futures = self._start(work, items)[::-1]
        while futures:
            yield _result(futures.pop())

    def make(self, work: Callable[[Item], Arrays], items: Iterable[Item]) -> Iterator[Held]:
        return self._remote(self._start(partial(_holding, work), items))

    def fill(
        self, work: Callable[[Held, Array], None], parts: Iterable[tuple[Held, Array]]
    ) -> None:
        held, outs = zip(*parts, strict=True)
        items = zip(held, (out.shape for out in outs), strict=True)
        results = self.collect(partial(_filled, work, outs[0].dtype.str), items)
        for out, result in zip(outs, results, strict=True):
            out[:] = result

    def run(
        self, step: str, job: Job[Item, Any], items: Sequence[tuple[Item, int]], advance: Advance
    ) -> list[Any]:
        futures = self._start(partial(_with_notes, job), (item for item, _ in items), spread=True)
        results, notes = ([self._submit(getitem, f, index) for f in futures] for index in (0, 1))
        for own, (_, size) in zip(notes, items, strict=True):
            for note in _result(own):
                log.warning(note)
            advance(size)
        return [Remote(result) for result in results]

    def shuffle(
        self,
        step: str,
        split: Job[Item, Runs],
        items: Sequence[tuple[Item, int]],
        combine: Combine,
        parts: int,
        advance: Advance = lambda amount: None,
    ) -> list[Held]:
        runs = self._start(partial(_pieces, split, combine, parts), (item for item, _ in items))
        waiting, signals = [list[Future]() for _ in range(parts)], []
        for number, run in enumerate(runs):
            # A run is taken apart at once. Once spilt, it would be read back whole for each part.
            urgent = partial(self._submit, priority=len(runs) - number)
            signals.append(urgent(len, run))
            for part, own in enumerate(waiting):
                own.append(urgent(getitem, run, part))
        del runs, run  # Or the workers would keep each run whole.
        while (pieces := len(waiting[0])) > 1:
            groups = [
                self._start(partial(_holding, combine), (own[span] for own in waiting), spread=True)
                for span in threads.spans(pieces, base.FAN_IN)
            ]
            waiting = [list(own) for own in zip(*groups, strict=True)]
        held = self._remote([whole for [whole] in waiting])
        for signal, (_, size) in zip(signals, items, strict=True):
            _result(signal)
            advance(size)
        return list(held)
