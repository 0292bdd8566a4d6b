"""Read similarity and analogy sets in the layouts in which they circulate."""

import csv
import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from embedkit import files
from embedkit.errors import InputError
from embedkit.progress import log

_SCORE_NAME = re.compile(r"score|sim|mean|rating|human|gold|related", re.IGNORECASE)
_WORD_NAME = re.compile(r"(word|term|w)[ _]?([1-4]|[a-d])", re.IGNORECASE)

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class SimilaritySet:
    name: str
    pairs: list[tuple[str, str]]
    ratings: list[float]


@dataclass(frozen=True)
class AnalogySet:
    name: str
    questions: list[list[str]]
    """a is to b as c is to d."""
    sections: list[str]
    """Each question's section, or ""."""


def _number(text: str) -> float | None:
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _rows(path: Path, encoding: str) -> list[Row]:
    """The cells of each line that holds any, with its number."""
    lines = [
        (number, line)
        for number, line in enumerate(files.lines(path, encoding), 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]
    data = [line for _, line in lines if not line.startswith(":")]
    # The comma comes last, since it may be a decimal mark in a file that has another delimiter.
    shares = {d: sum(line.strip().count(d) >= 2 for line in data) for d in "\t;,"}
    delimiter = next((d for d, share in shares.items() if 2 * share > len(data)), " ")
    rows = []
    for number, line in lines:
        spaced = " ".join(line.split()) if delimiter == " " else line
        try:
            found = next(csv.reader([spaced], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{path}, line {number}: {error}.") from error
        cells = [cell.strip() for cell in found]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((number, cells))
    return rows


def _columns(path: Path, header: list[str], rows: list[Row]) -> tuple[int, int, int]:
    """Where the two words and the rating are: by name, or else by what the columns hold."""
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    votes = Counter(i for _, cells in rows for i, c in enumerate(cells) if _number(c) is not None)
    numeric = [i for i in range(width) if 2 * votes[i] > len(rows)]
    header = (header + [""] * width)[:width]
    words = [i for i in range(width) if _WORD_NAME.fullmatch(header[i])]
    if len(words) != 2:
        words = [
            i for i in range(width) if i not in numeric and any(c[i:] and c[i] for _, c in rows)
        ]
    if len(words) < 2 or not numeric:
        raise _bad_row(path, rows[0], "two words and a rating")
    named = [i for i in numeric if _SCORE_NAME.search(header[i])]
    ratings = named[:1] or [i for i in numeric if i > words[1]] or numeric
    if len(ratings) > 1:
        raise InputError(
            f"{path}: columns {ratings[0] + 1} and {ratings[1] + 1} both hold numbers. Add a "
            "header that names the ratings `score`, or write decimals with a point."
        )
    return words[0], words[1], ratings[0]


def _bad_row(path: Path, row: Row, wanted: str) -> InputError:
    return InputError(f"{path}, line {row[0]}: expected {wanted}, but found {row[1]!r:.80}.")


def _is_rated(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(_number(cell) is not None for cell in cells)


def _similarities(path: Path, rows: list[Row]) -> SimilaritySet:
    first = next(i for i, (_, cells) in enumerate(rows) if _is_rated(cells))
    if any(_WORD_NAME.fullmatch(cell) for cell in rows[first][1][:1]) and rows[first + 1 :]:
        first += 1  # A header may number its raters.
    for number, cells in rows[:first]:
        if len(cells) < 3 or not _SCORE_NAME.search(" ".join(cells[:1] + cells[2:])):
            log.warning(f"{path}, line {number} has no rating, so it is taken for a title.")
    one, other, rating = _columns(path, rows[first - 1][1] if first else [], rows[first:])
    pairs, ratings = [], []
    for number, cells in rows[first:]:
        padded = cells + [""] * max(one, other, rating)
        if (value := _number(padded[rating])) is None or not (padded[one] and padded[other]):
            raise _bad_row(path, (number, cells), "two words and a rating")
        pairs.append((padded[one], padded[other]))
        ratings.append(value)
    return SimilaritySet(path.stem, pairs, ratings)


def _analogies(path: Path, rows: list[Row]) -> AnalogySet:
    questions: list[list[str]] = []
    sections, section = [], ""
    for number, cells in rows:
        if cells[0].startswith(":"):
            section = " ".join(cells).removeprefix(":").strip()
        elif len(cells) != 4 or not all(cells):
            raise _bad_row(path, (number, cells), "four words, or two words and a rating")
        elif questions or not all(map(_WORD_NAME.fullmatch, cells)):
            questions.append(cells)
            sections.append(section)
    return AnalogySet(path.stem, questions, sections)


def read_set(path: Path, encoding: str = "utf-8") -> SimilaritySet | AnalogySet:
    rows = _rows(path, encoding)
    data = [cells for _, cells in rows if not cells[0].startswith(":")]
    if not data:
        raise InputError(f"{path} holds no word pairs and no analogies.")
    rated = 2 * sum(map(_is_rated, data)) >= len(data) and len(data) == len(rows)
    return _similarities(path, rows) if rated else _analogies(path, rows)
