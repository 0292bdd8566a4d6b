"""Read lines of a word, a context and perhaps a count, which users have extracted themselves."""

import math
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from embedkit import delimited, files, progress
from embedkit.arrays import Array
from embedkit.corpus import LINE_END, PAIR
from embedkit.errors import InputError
from embedkit.locations import File
from embedkit.recipe import Recipe
from embedkit.text.encoder import Encoder
from embedkit.text.interning import Interner

MAX_COUNT = 2.0**53
BLOCK_ROWS = 1 << 15
_COUNT_NAME = r"count|freq\w*|weight"
_HEADER = re.compile(rf"\s*word\s+context(\s+({_COUNT_NAME}))?[ \t]*$", re.I | re.M)
_PADDING = re.compile(r"(?<! ) +(?=[\t\n])|(?<![^\t\n]) +")
_EMPTY_CELL = re.compile(r"(?<![^\t\n])\t(?=[^\t\n])")
_LAYOUT = "A line holds a word, a context and perhaps a count, with tabs between them."


def _count(text: str) -> float:
    try:
        return float(text) if 0 <= float(text) <= MAX_COUNT else math.nan
    except ValueError:
        return math.nan


def _parse(text: str, encoder: Encoder, tabs: bool, place: tuple[File, int]) -> Array:
    def refuse(line: int, problem: str) -> InputError:
        found = text.split("\n")[line]
        return InputError(f"{place[0]}, line {place[1] + line}: {found!r:.60} {problem}. {_LAYOUT}")

    text = encoder.spelling(text)
    text = _PADDING.sub("", text) if tabs and " " in text else text
    if tabs and (empty := _EMPTY_CELL.search(text)):
        raise refuse(text.count("\n", 0, empty.start()), "has an empty cell")
    cells = Interner(b"\t" if tabs else b" \t")
    ids = cells.ids(text.encode())
    ends = np.flatnonzero(ids == LINE_END)
    sizes = np.diff(ends, prepend=-1) - 1
    if len(odd := np.flatnonzero((sizes == 1) | (sizes > 3))):
        raise refuse(odd[0], "has 1 cell" if sizes[odd[0]] == 1 else f"has {sizes[odd[0]]} cells")
    lines = np.flatnonzero(sizes)
    firsts, counted = (ends - sizes)[lines], sizes[lines] == 3
    pairs = np.ones(len(lines), PAIR)
    distinct, which = np.unique(ids[firsts[counted] + 2], return_inverse=True)
    pairs["count"][counted] = np.array([*map(_count, cells.strings(distinct))])[which]
    if len(odd := lines[np.isnan(pairs["count"])]):
        raise refuse(odd[0], "does not end in a count of 0 or more")
    shared = encoder.words.listed(np.frombuffer(cells.lines(0), np.uint8))
    pairs["word"], pairs["context"] = shared[ids[firsts]], shared[ids[firsts + 1]]
    return pairs


def _named_columns(path: File, line: str) -> tuple[str, list[int]] | None:
    """The delimiter and the columns that we want, if this is the header of a table."""
    if delimiter := "context" in line.lower() and delimited.delimiter_of([line], 2):
        names = [name.strip(' "').lower() for name in line.split(delimiter)]
        if "word" in names and "context" in names:
            counts = [i for i, name in enumerate(names) if re.fullmatch(_COUNT_NAME, name)]
            if len(counts) > 1 or (not counts and any(set(names) - {"word", "context"})):
                raise InputError(f"{path}: in the header, name one column `count`, or keep two.")
            return delimiter, [names.index("word"), names.index("context"), *counts]
    return None


def _plain(path: File, texts: Iterator[str]) -> Iterator[str]:
    """A table with a header becomes plain lines with tabs, which keep their numbers."""
    start = next(texts, "")
    header, texts = start.lstrip("\n").partition("\n")[0], chain([start], texts)
    if _HEADER.match(header) or not (named := _named_columns(path, header)):
        yield from texts
        return
    delimiter, columns = named
    rows = delimited.rows(path, (one for text in texts for one in text[:-1].split("\n")), delimiter)
    width, done, block = len(next(rows)[1]), 0, []
    for number, cells in rows:
        chosen = [cells[column] for column in columns if cells[column:] and cells[column].strip()]
        if len(chosen) < len(columns) or any(cells[width:]) or {"\t", "\n"} & set("".join(chosen)):
            raise InputError(f"{path}, line {number}: {cells!r:.60} does not fit the header.")
        block.append("\n" * (number - done - 1) + "\t".join(chosen) + "\n")
        done = number
        if len(block) == BLOCK_ROWS:
            yield "".join(block)
            block.clear()
    yield "".join(block) or "\n"


def read_pairs(
    path: File, recipe: Recipe, encoder: Encoder, advance: progress.Advance
) -> Iterator[Array]:
    """Blocks of PAIR records. Tabs part the cells if the first line has one; otherwise spaces."""
    line, tabs = 1, None
    for text in _plain(path, files.whole_lines(path, recipe.encoding, advance)):
        if tabs is None and text.strip():
            tabs = "\t" in text.lstrip().partition("\n")[0].strip()
            if header := _HEADER.match(text):
                text = "\n" * header[0].count("\n") + text[header.end() :]
        yield _parse(text, encoder, bool(tabs), (path, line))
        line += text.count("\n")
