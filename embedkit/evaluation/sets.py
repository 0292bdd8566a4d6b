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

_SCORE_NAME = re.compile(
    r"((mean|average|human|gold)[ _]?)?(score|sim|similarity|relatedness|rating|mean|gold|human)"
    r"([ _]?(score|\(mean\)))?|sim(lex|verb)-?\d*",
    re.IGNORECASE,
)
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


def _word_columns(path: Path, header: list[str], text: dict[int, list[str]]) -> list[int]:
    if len(named := [i for i, name in enumerate(header) if _WORD_NAME.fullmatch(name)]) == 2:
        return named
    # Tags, such as a part of speech, have fewer values than words do.
    variety = [len(set(cells)) for cells in text.values()]
    if max(variety[2:], default=0) > min(variety[:2]):
        raise InputError(
            f"{path}: {len(text)} columns hold text, and the first two may not be the words. Add "
            "a header that names them `word1` and `word2`."
        )
    return list(text)[:2]


def _columns(path: Path, header: list[str], rows: list[Row]) -> tuple[int, int, int]:
    """Where the two words and the rating are: by name, or else by what the columns hold."""
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    header = (header + [""] * width)[:width]
    columns = {i: [cells[i] for _, cells in rows if cells[i:] and cells[i]] for i in range(width)}
    numeric = [
        i for i in columns if 2 * sum(_number(c) is not None for c in columns[i]) > len(rows)
    ]
    text = {i: cells for i, cells in columns.items() if cells and i not in numeric}
    if len(text) < 2 or not numeric:
        raise _bad_row(path, rows[0], "two words and a rating")
    one, other = _word_columns(path, header, text)
    named = [i for i in numeric if _SCORE_NAME.fullmatch(header[i])]
    # A column of numbers before the words is taken to number the rows.
    ratings = named or [i for i in numeric if i > other or header[i] not in ("", "id")] or numeric
    if len(ratings) > 1:
        raise InputError(
            f"{path}: columns {ratings[0] + 1} and {ratings[1] + 1} both hold numbers. Add a "
            "header that names only the ratings `score`, or write decimals with a point."
        )
    return one, other, ratings[0]


def _bad_row(path: Path, row: Row, wanted: str) -> InputError:
    return InputError(f"{path}, line {row[0]}: expected {wanted}, but found {row[1]!r:.80}.")


def _is_rated(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(_number(cell) is not None for cell in cells)


def _similarities(path: Path, rows: list[Row]) -> SimilaritySet:
    first = next(i for i, (_, cells) in enumerate(rows) if _is_rated(cells))
    if any(_WORD_NAME.fullmatch(cell) for cell in rows[first][1][:1]) and rows[first + 1 :]:
        first += 1  # A header may number its raters.
    for number, cells in rows[:first]:
        if len(cells) < 3 or not any(map(_SCORE_NAME.fullmatch, cells)):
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
    if not questions:
        raise InputError(f"{path} holds a header, but no analogies.")
    return AnalogySet(path.stem, questions, sections)


def read_set(path: Path, encoding: str = "utf-8") -> SimilaritySet | AnalogySet:
    rows = _rows(path, encoding)
    data = [cells for _, cells in rows if not cells[0].startswith(":")]
    if not data:
        raise InputError(f"{path} holds no word pairs and no analogies.")
    rated = 2 * sum(map(_is_rated, data)) >= len(data) and len(data) == len(rows)
    return _similarities(path, rows) if rated else _analogies(path, rows)
