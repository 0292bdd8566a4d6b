"""Tables with tabs, semicolons, commas or spaces between their cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from embedkit.errors import InputError
from embedkit.files import MAX_LINE

# The comma comes last, since it may be a decimal mark in a file that has another delimiter.
DELIMITERS = "\t;,"
_QUOTED = re.compile(r'"[^"]*"')

Row = tuple[int, list[str]]
"""The number of its first line, and its cells."""


def delimiter_of(lines: Sequence[str], cells: int) -> str | None:
    """The first delimiter that gives most of the lines at least this many cells."""
    bare = [line.strip() for line in _QUOTED.sub("_", "\n".join(lines)).split("\n")]
    bare = [line for line in bare if line.strip(DELIMITERS)]
    shares = {d: sum(line.count(d) >= cells - 1 for line in bare) for d in DELIMITERS}
    return next((d for d, share in shares.items() if 2 * share > len(bare)), None)


def rows(name: object, lines: Iterable[str], delimiter: str, first: int = 1) -> Iterator[Row]:
    """The rows that hold anything. A quoted cell may span lines.

    Files with tabs or spaces are often written with no quoting at all, so there a quotation mark
    that does not enclose a cell is text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    fresh = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(fresh, None)) is not None:
            taken.append(line)
            yield line + "\n"

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=True, strict=True
            ):
                if any(map(str.strip, cells)):
                    yield first, cells
                first += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            if delimiter not in "\t ":
                raise InputError(
                    f"{name}, line {first}: the quotation marks of {taken[0]!r:.60} do not enclose "
                    f"whole cells ({error}). Within a quoted cell, write each one twice."
                ) from None
            yield first, taken[0].split(delimiter)
            first += 1
            again.extendleft(reversed(taken[1:]))
            taken.clear()


def table(name: object, lines: list[str], delimiter: str | None) -> list[Row]:
    """The trimmed cells of a small table, in which no delimiter means any run of spaces."""
    found: Iterable[Row]
    if delimiter in (";", ","):
        found = rows(name, lines, delimiter)
    else:  # Here a quotation mark may be a word, so it never joins two lines.
        split = (_split(name, line, delimiter) for line in lines)
        found = enumerate(split, 1)
    trimmed = []
    for number, cells in found:
        cells = [cell.strip(" \t\n\0") for cell in cells]
        cells = [cell.strip("\u00a0") or cell for cell in cells] if delimiter else cells
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            trimmed.append((number, cells))
    return trimmed


def _split(name: object, line: str, delimiter: str | None) -> list[str]:
    line = line if delimiter else line.replace("\t", " ").strip(" ")
    if '"' in line:
        cells = next(rows(name, [line], delimiter or " "), (0, []))[1]
        if cells and (delimiter or all(cells)) and not line.startswith('""'):
            return cells
    return line.split(delimiter) if delimiter else [cell for cell in line.split(" ") if cell]
