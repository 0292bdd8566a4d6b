"""Results on standard output; notes, errors and progress on standard error."""

import json
import logging
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from embedkit import progress
from embedkit.spelling import printable


def discard(stream: TextIO) -> None:
    """Drop all further output to a closed pipe, about which exiting would complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _note(message: str) -> None:
    try:
        print(printable(message), file=sys.stderr)
    except BrokenPipeError:  # The work goes on, though nobody reads its notes.
        discard(sys.stderr)


def fail(message: str, status: int) -> int:
    _note(f"embedkit: {message}")
    return status


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def figure(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _width(text: str) -> int:
    visible = [letter for letter in text if unicodedata.category(letter) not in ("Mn", "Cf")]
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in visible)


def print_table(rows: Iterable[Sequence[object]], align: str = "") -> None:
    """`align` has a ">" at the place of each column that is set flush right."""
    table = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = []
        for cell, width, side in zip(row, widths, align.ljust(len(row)), strict=False):
            padding = " " * (width - _width(cell))
            cells.append(padding + cell if side == ">" else cell + padding)
        print("  ".join(cells).rstrip())


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _note(record.getMessage())


@contextmanager
def _bar(name: str, total: float | None, unit: str) -> Iterator[progress.Advance]:
    from rich import progress as rich
    from rich.console import Console

    columns = "{task.description}", rich.BarColumn(), "{task.fields[rate]}"
    console = Console(stderr=True)
    with rich.Progress(
        *columns, rich.TimeRemainingColumn(), console=console, transient=True
    ) as bar:
        task = bar.add_task(name, total=total, rate="")

        def advance(amount: float) -> None:
            bar.update(task, advance=amount, rate=f"{bar.tasks[0].speed or 0:,.0f} {unit}/s")

        yield advance


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's notes, and its progress if someone is watching."""
    notes, level = _Notes(), progress.log.level
    progress.log.addHandler(notes)
    progress.log.setLevel(logging.INFO)
    token = progress.display.set(_bar if sys.stderr.isatty() else progress.display.get())
    try:
        yield
    finally:
        progress.display.reset(token)
        progress.log.setLevel(level)
        progress.log.removeHandler(notes)
