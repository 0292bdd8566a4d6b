"""Read similarity and analogy sets in the layouts in which they circulate."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from embedkit import delimited, files
from embedkit.delimited import Row
from embedkit.errors import InputError
from embedkit.progress import log

_SCORE_NAME = re.compile(
    r"((mean|average|human|gold)[ _]?)?(score|sim|similarity|relatedness|rating|mean|gold|human)"
    r"([ _]?(score|\(mean\)))?|sim(lex|verb)-?\d*",
    re.IGNORECASE,
)
_NO_RATING = re.compile(r"nan|-?inf(inity)?|n/?a|null|#\w\S*|\?", re.IGNORECASE)
_WORD_NAME = re.compile(r"(word|term|w)[ _]?([1-4]|[a-d])", re.IGNORECASE)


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
    if text[:1].isalpha():  # Most cells are words, and an exception is slow.
        return None
    try:
        value = float(normalize("NFKC", text).replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _is_comment(line: str) -> bool:
    return line.lstrip(' \t"').startswith("#")


def _rows(path: Path, encoding: str) -> list[Row]:
    """The cells of each line that holds any, with its number."""
    lines = list(files.lines(path, encoding))
    data = [line for line in lines if not (_is_comment(line) or line.startswith(":"))]
    delimiter = delimited.delimiter_of(data, 3)
    if not delimiter:
        lines = [" ".join(line.split()) for line in lines]
    for index, line in enumerate(lines):
        if _is_comment(line):
            cells = [cell.strip(' "#') for cell in line.split(delimiter)]
            # A header may be written as a comment, or start with a column named #.
            is_header = _names_words(cells)
            lines[index] = (delimiter or " ").join(cells) if is_header else ""
            if not is_header and len(cells) in (3, 4) and cells[0] and _is_rated(cells):
                log.warning(
                    f"{path}, line {index + 1} starts with #, so it is taken for a comment."
                )
    return delimited.table(path, lines, delimiter)


def _word_columns(path: Path, header: list[str], text: dict[int, list[str]]) -> list[int]:
    if len(named := [i for i, name in enumerate(header) if _WORD_NAME.fullmatch(name)]) == 2:
        return sorted(named, key=lambda i: header[i][-1].lower())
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


def _note_title(path: Path, number: int) -> None:
    log.warning(
        f"{path}, line {number} has no rating and is no analogy, so it is taken for a title."
    )


def _names_words(cells: list[str]) -> bool:
    return sum(bool(_WORD_NAME.fullmatch(cell)) for cell in cells) >= 2


def _is_header(cells: list[str]) -> bool:
    return len(cells) >= 3 and (_names_words(cells) or any(map(_SCORE_NAME.fullmatch, cells)))


def _is_rated(cells: list[str]) -> bool:
    return len(cells) >= 3 and any(_number(cell) is not None for cell in reversed(cells))


def _similarities(path: Path, rows: list[Row]) -> SimilaritySet:
    first = next(i for i, (_, cells) in enumerate(rows) if _is_rated(cells))
    first += _names_words(rows[first][1]) and len(rows) > first + 1  # It may number its raters.
    named = (i for i in reversed(range(first)) if _is_header(rows[i][1]))
    header = next(named, None)
    for index, (number, cells) in enumerate(rows[:first]):
        below_header = header is not None and index > header and len(list(filter(None, cells))) > 1
        if below_header or (len(cells) > 2 and any(map(_NO_RATING.fullmatch, cells[2:]))):
            raise _bad_row(path, (number, cells), "two words and a rating")
        if index != header:
            _note_title(path, number)
    names = rows[first - 1 if header is None else header][1] if first else []
    one, other, rating = _columns(path, names, rows[first:])
    pairs, ratings = [], []
    for number, cells in rows[first:]:
        padded = cells + [""] * max(one, other, rating)
        if (value := _number(padded[rating])) is None or not (padded[one] and padded[other]):
            raise _bad_row(path, (number, cells), "two words and a rating")
        pairs.append((padded[one], padded[other]))
        ratings.append(value)
    return SimilaritySet(path.stem, pairs, ratings)


def _question_columns(header: list[str]) -> list[int] | None:
    """Where the four words are, in the order of their names, if this row names them."""
    names = {m[2].lower(): i for i, cell in enumerate(header) if (m := _WORD_NAME.fullmatch(cell))}
    return [names[name] for name in sorted(names)] if len(names) == 4 else None


def _analogies(path: Path, rows: list[Row]) -> AnalogySet:
    questions: list[list[str]] = []
    sections, section = [], ""
    columns, width = [0, 1, 2, 3], 4
    for number, cells in rows:
        if cells[0].startswith(":"):
            section = " ".join(cells).removeprefix(":").strip()
        elif not questions and (named := _question_columns(cells)):
            columns, width = named, len(cells)
        elif max(columns) < len(cells) <= width and all(cells[c] for c in columns):
            questions.append([cells[c] for c in columns])
            sections.append(section)
        elif not (questions or section) and len(cells) < 3:
            _note_title(path, number)
        else:
            wanted = "four words, which a header may name word1 to word4, or two and a rating"
            raise _bad_row(path, (number, cells), wanted)
    if not questions:
        raise InputError(f"{path} holds no ratings and no analogies. Is a column missing?")
    return AnalogySet(path.stem, questions, sections)


def read_set(path: Path, encoding: str = "utf-8") -> SimilaritySet | AnalogySet:
    rows = _rows(path, encoding)
    data = [cells for _, cells in rows if not cells[0].startswith(":")]
    if not data:
        raise InputError(f"{path} holds no word pairs and no analogies.")
    rated = 2 * sum(map(_is_rated, data)) >= len(data) and len(data) == len(rows)
    rated = rated and not any(map(_question_columns, data[:10]))
    return _similarities(path, rows) if rated else _analogies(path, rows)
