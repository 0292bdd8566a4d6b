"""The thread pool. Work is cut the same way for any number of threads, so results agree."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from embedkit.errors import check_range

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024
_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def available() -> int:
    """The threads asked for by `using`, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _threads.get() or cores or 1


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes milliseconds, so it is done again only once more has been imported."""
    return ThreadpoolController()


@contextmanager
def using(threads: int | None) -> Iterator[None]:
    """Run a job on this many threads.

    BLAS is held to one, since we share its work out ourselves and its idle threads would spin.
    """
    if threads is not None:
        threads = check_range("--threads", threads, 1, MAX_THREADS)
    token = _threads.set(threads or _threads.get())
    try:
        with _libraries(len(sys.modules)).limit(limits=1, user_api="blas"):
            yield
    finally:
        _threads.reset(token)


def lower_to(threads: int) -> None:
    """Take at most so many, but at least one, until the job that `using` began is over."""
    _threads.set(max(1, min(threads, available())))


@contextmanager
def alone() -> Iterator[None]:
    """Share out nothing, on a thread of somebody else's pool."""
    token = _threads.set(1)
    try:
        yield
    finally:
        _threads.reset(token)


def _pool() -> ThreadPoolExecutor:
    # Work that is itself on the pool shares out nothing further.
    return ThreadPoolExecutor(available(), initializer=_threads.set, initargs=(1,))


def stream(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map on the pool, in order, taking only a few items ahead of the consumer."""
    if available() == 1:
        yield from map(function, items)
        return
    pool, ahead = _pool(), 2 * available()
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def each(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Map on the pool, and wait for all the results."""
    if available() == 1 or len(items := list(items)) < 2:
        return list(map(function, items))
    with _pool() as pool:
        return list(pool.map(function, items))


def spans(length: int, step: int) -> list[slice]:
    """Cut `range(length)` into slices of at most `step`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
