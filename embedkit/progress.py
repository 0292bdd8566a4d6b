"""Progress events and notes. The library only emits them; the command line shows them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[float], None]
Display = Callable[[str, float | None, str], AbstractContextManager[Advance]]

log = logging.getLogger("embedkit")


@contextmanager
def _silent(name: str, total: float | None, unit: str) -> Iterator[Advance]:
    yield lambda amount: None


display: ContextVar[Display] = ContextVar("display", default=_silent)


def task(name: str, total: float | None, unit: str) -> AbstractContextManager[Advance]:
    """Announce a piece of work. The value is a function to call with each amount done."""
    return display.get()(name, total, unit)
