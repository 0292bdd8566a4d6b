"""Read and write files with a word on each line and a blank line after each sentence."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import Self

import numpy as np

from embedkit import delimited, files
from embedkit.arrays import Array
from embedkit.conll import MalformedError, check_numbering
from embedkit.datasets import resolve
from embedkit.errors import InputError, UsageError, check_choice
from embedkit.locations import File, suffix_of
from embedkit.outputs import writing
from embedkit.text import conllu
from embedkit.text.sentences import sentences_in

MAX_WORDS = 20_000
BLANK = "_"
FORMATS = ("conllu", "columns", "text")
CONLLU = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")

_CONLLU_START = re.compile(r"(1|1-\d+|0\.1)\t([^\t]*\t){5}(\d+|_)\t[^\t]*\t[^\t]*\t")
_NO_WORD = re.compile(r"-DOCSTART-|-X-\s|#\s?(begin|end) document|# [\w. ]+ = ")
_SPACES = re.compile(" +")
_WORD_NAME = re.compile(r"words?|tokens?|form")
_LABEL_NAME = re.compile(r"(\w+[_ -])?(tag|label)s?|[ux]?pos|ner|chunk|entity")
_IF_TEXT = "For a sentence on each line, give --format text."

Source = str | os.PathLike[str]
ColumnName = str | int


@dataclass(frozen=True)
class Tagged:
    """A file's words, with all their columns. What is not a word is written back unchanged."""

    name: str
    format: str
    gap: str
    """What separates the columns."""
    lines: Sequence[str] = field(repr=False)
    numbers: Sequence[int] = field(repr=False)
    """The line of each word, from 1."""
    rows: Sequence[list[str]] = field(repr=False)
    offsets: Array = field(repr=False, compare=False)
    """[sentences + 1]: each one's first word."""
    names: Sequence[str] = ()
    """Of the columns, if they have any."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def width(self) -> int:
        return min(map(len, self.rows))

    def place(self, word: int) -> str:
        return f"{self.name}, line {self.numbers[word]}"

    def number(self, column: ColumnName) -> int:
        """The column's number from 1, whether or not the file has so many."""
        name = str(column).strip().lower()
        if name.isdecimal() and len(name) < 4 and int(name):
            return int(name)
        if not self.names or name.lstrip("-").isdecimal():
            names = " It has no header to name them." * (not self.names)
            raise UsageError(
                f"Give a column of {self.name} by its number from 1, not {column!r}.{names}"
            )
        check_choice("CoNLL-U column" if self.format == "conllu" else "column", name, self.names)
        return self.names.index(name) + 1

    def column(self, column: ColumnName) -> list[str]:
        """Each word's cell."""
        if (number := self.number(column)) > self.width:
            raise InputError(f"{self.name} has no column {number}: it has {self.width}.")
        cells = [row[number - 1] or BLANK for row in self.rows]
        if all(len(cell) > 2 and cell[0] == cell[-1] == '"' for cell in cells):  # As R writes them.
            return [cell[1:-1].replace('""', '"').replace('\\"', '"') for cell in cells]
        return cells

    def by_sentence(self, column: ColumnName) -> list[list[str]]:
        cells = self.column(column)
        return [cells[start:end] for start, end in pairwise(self.offsets.tolist())]

    @cached_property
    def word_column(self) -> int:
        """The one so named, or else the first, or the second if the first numbers the words."""
        if named := [n for n, name in enumerate(self.names, 1) if _WORD_NAME.fullmatch(name)]:
            return named[0]
        places = np.arange(len(self.rows)) - np.repeat(self.offsets[:-1], np.diff(self.offsets))
        counted = (
            all(row[0] == str(n) for row, n in zip(self.rows, places + first, strict=True))
            for first in (1, 0)
        )
        return 2 if self.width > 1 and any(counted) else 1

    def label_column(self, label: ColumnName | None) -> int:
        """The one named, or else UPOS in CoNLL-U and the last in any other file."""
        if label is not None or self.format == "conllu":
            return self.number("upos" if label is None else label)
        if self.names and self.width <= self.word_column:
            raise InputError(f"{self.name} has its words last. Name the labels with --label.")
        if self.width <= self.word_column:
            raise InputError(
                f"{self.place(0)}: found a word and no label. Separate them by a tab or a space."
            )
        return self.width

    def having(self, number: int, cells: Sequence[str]) -> Self:
        """With these cells in a column. Any columns missing before it are left blank."""
        rows = [
            [*row[: number - 1], *[BLANK] * (number - 1 - len(row)), cell, *row[number:]]
            for row, cell in zip(self.rows, cells, strict=True)
        ]
        return replace(self, rows=rows)


Data = Tagged | Source


def _format(path: Path, lines: list[str]) -> str:
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    return FORMATS[suffix_of(path.name) != ".conllu" and not _CONLLU_START.match(first)]


def _conllu_sentences(path: Path, lines: list[str]) -> Iterator[conllu.Sentence]:
    for sentence in conllu.sentences(File(str(path)), lines):
        try:
            check_numbering([cells[0].strip() for _, cells in sentence])
        except MalformedError as error:
            raise InputError(f"{path}, line {sentence[error.word][0]}: {error.cause}.") from None
        yield sentence


def _gap(lines: list[str]) -> str:
    sample = [line.strip() for line in lines[:2000] if line.strip() and line[0] != "#"]
    if 2 * sum("\t" in line for line in sample) >= len(sample):
        return "\t"
    spaced = 2 * sum(" " in line for line in sample) >= len(sample)
    return " " if spaced else delimited.delimiter_of(sample, 2) or " "


def _cells(path: Path, number: int, line: str, gap: str) -> list[str]:
    # A spreadsheet ends each line with as many gaps as the widest has.
    if not (line := line.strip(" ").rstrip(f"\t {gap}")).strip():
        return []
    if gap in ";,":
        return next(delimited.rows(path, [line], gap, number), (number, []))[1]
    return _SPACES.split(line) if gap == " " else line.split(gap)


def _header(rows: list[list[str]]) -> list[str]:
    """The names in the first row, which is then emptied, if it names words and labels."""
    first = next(filter(None, rows), [])
    names = [cell.strip(' "').lower() for cell in first]
    if not (any(map(_WORD_NAME.fullmatch, names)) and any(map(_LABEL_NAME.fullmatch, names))):
        return []
    first.clear()
    return names


def _column_sentences(
    path: Path, lines: list[str], rows: list[list[str]]
) -> Iterator[conllu.Sentence]:
    widths = Counter(len(row) for row in rows if row and not row[0].startswith("#"))
    width = max(widths, key=widths.__getitem__, default=1)
    for _, block in groupby(enumerate(rows, 1), lambda item: bool(item[1])):
        sentence: conllu.Sentence = []
        for number, row in block:
            line = lines[number - 1]
            # A line that starts with # is a word, if it has the columns of one.
            if not row or _NO_WORD.match(line) or (line[0] == "#" and len(row) != width):
                continue
            if len(row) != width:
                raise InputError(
                    f"{path}, line {number}: most lines have {width} column{'s' * (width > 1)}, "
                    f"but this has {len(row)}: {line!r:.60}. Give each word a line of its own. "
                    + _IF_TEXT
                )
            sentence.append((number, row))
        if sentence:
            yield sentence


def _is_prose(rows: list[list[str]]) -> bool:
    """Sentences pass for columns if they happen to be of one length."""
    ended = all(row[1:] and row[-1].endswith((".", "!", "?")) for row in rows)
    return bool(rows) and (ended or (len(rows) == 1 and len(rows[0]) > 3))


def read(path: Source, *, format: str | None = None, encoding: str = "utf-8") -> Tagged:
    """Read "conllu", "columns" or, only if `format` says so, "text" with a sentence to a line."""
    check_choice("format", format or FORMATS[0], FORMATS)
    path, given = resolve(path), format
    lines = list(files.lines(path, files.check_encoding(encoding)))
    gap, names = "\t", list[str]()
    if (format := format or _format(path, lines)) == "conllu":
        names, sentences = list(CONLLU), list(_conllu_sentences(path, lines))
    elif format == "text":
        sentences = [[(n, [word]) for word in words] for n, words in sentences_in(lines, path)]
    else:
        gap = _gap(lines)
        spaced = [line.replace("\t", " ") for line in lines] if gap == " " else lines
        cells = [_cells(path, number, line, gap) for number, line in enumerate(spaced, 1)]
        if not given and gap == " " and _is_prose(list(filter(None, cells))):
            raise InputError(f"{path} does not seem to have a word on each line. {_IF_TEXT}")
        names, sentences = _header(cells), list(_column_sentences(path, spaced, cells))
    if not sentences:
        raise InputError(f"{path} has no sentences.")
    if len(longest := max(sentences, key=len)) > MAX_WORDS:
        raise InputError(
            f"{path}, line {longest[0][0]}: the sentence goes on past {MAX_WORDS:,} words, our "
            "limit. Put a blank line after each sentence."
        )
    numbers, rows = zip(*chain.from_iterable(sentences), strict=True)
    trimmed = [
        [cell.strip(" ") for cell in row] if " " in lines[number - 1] else row
        for number, row in zip(numbers, rows, strict=True)
    ]
    offsets = np.cumsum([0, *map(len, sentences)])
    if format == "text":  # It is written with a word on each line.
        lines = [""] * (len(rows) + len(sentences))
        blanks = np.repeat(np.arange(len(sentences)), np.diff(offsets))
        numbers = tuple((np.arange(1, len(rows) + 1) + blanks).tolist())
    return Tagged(str(path), format, gap, lines, numbers, trimmed, offsets, names)


def tagged_of(data: Data) -> Tagged:
    return data if isinstance(data, Tagged) else read(data)


def _line(row: list[str], gap: str) -> str:
    if gap not in ";,":
        return gap.join(row)
    csv.writer(line := io.StringIO(), delimiter=gap, lineterminator="").writerow(row)
    return line.getvalue()


def write(tagged: Tagged, path: Source) -> None:
    lines = list(tagged.lines)
    for number, row in zip(tagged.numbers, tagged.rows, strict=True):
        lines[number - 1] = _line(row, tagged.gap)
    with writing(path) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())
