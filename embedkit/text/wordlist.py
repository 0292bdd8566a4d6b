"""Vocabulary lists: a word on each line, perhaps with its count, as text or as a table."""

import re
from pathlib import Path

from embedkit import delimited, files
from embedkit.delimited import Row
from embedkit.errors import InputError
from embedkit.progress import log

HEADER_ROWS = 10
_WORD_NAME = re.compile(r"(word|token|term|lemma|type|form|vocab(ulary)?)s?", re.IGNORECASE)
_COUNT_NAME = re.compile(r"counts?|freq(uency)?|n|occurrences", re.IGNORECASE)
_COUNT = re.compile(r"(\d{1,18}|\d{1,3}(?:[,'\u00a0\u202f ]\d{3}){1,5})(?:[.,]00?)?", re.ASCII)
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?", re.IGNORECASE)


def _count(cell: str) -> int | None:
    if found := _COUNT.fullmatch(cell):
        return int(re.sub(r"\D", "", found[1]))
    # R and spreadsheets write large counts as 1e+05.
    return round(float(cell)) if re.fullmatch(r"\d(\.\d+)?[eE]\+(0\d|1[0-7])", cell) else None


def _is_comment(line: str) -> bool:
    """`#` and `#tag` are words, with a count after them or not."""
    words = re.split(r"[\t;,]", line)[0].split()
    return line.startswith("#") and len(words) > 1 and not _COUNT.fullmatch(" ".join(words[1:]))


def _place(names: list[str], pattern: re.Pattern[str]) -> int | None:
    return next((place for place, name in enumerate(names) if pattern.fullmatch(name)), None)


def _by_header(path: Path, rows: list[Row]) -> tuple[list[Row], int, int | None, int] | None:
    """The rows below the header, the columns of the words and the counts, and the width."""
    for index, (number, names) in enumerate(rows[:HEADER_ROWS]):
        if any(map(_NUMBER.fullmatch, names[1:])):
            break
        if len(names) > 1 and (word := _place(names, _WORD_NAME)) is not None:
            if index:
                log.warning(f"{path}: line {number} is the header, so those above it are not read.")
            return rows[index + 1 :], word, _place(names, _COUNT_NAME), len(names)
    return None


def _by_content(rows: list[Row]) -> tuple[list[Row], int, int | None, int]:
    pairs = [cells for _, cells in rows if len(cells) == 2]
    first, second = (sum(_count(cells[c]) is not None for cells in pairs) for c in (0, 1))
    return (rows, 1, 0, 2) if first > second else (rows, 0, 1, 2)  # `uniq -c` puts counts first.


def read_vocabulary(path: Path, encoding: str) -> tuple[list[str], list[int] | None]:
    """The words in the file's order, and their counts if it gives one for each."""
    lines = ["" if _is_comment(line) else line for line in files.lines(path, encoding)]
    rows = delimited.table(path, lines, delimited.delimiter_of(lines, 2))
    rows, word, count, width = _by_header(path, rows) or _by_content(rows)
    words, counts = [], []
    for number, cells in rows:
        padded = cells + [""] * width
        given = "" if count is None else padded[count]
        is_word = padded[word] and not {"\n", "\0"} & set(padded[word])
        if len(cells) > width or not is_word or (given and _count(given) is None):
            raise InputError(
                f"{path}, line {number}: found {cells!r:.60}. A vocabulary has one word on a line, "
                "and may have a whole count beside it. With more columns, name them `word` and "
                "`count` in a header."
            )
        words.append(padded[word])
        counts += [_count(given) or 0] * bool(given)
    if not words:
        raise InputError(f"{path} holds no words.")
    if 0 < len(counts) < len(words):
        log.warning(f"{path} has counts for only some of its words, so none is used.")
    elif len(counts) > 2 and words[-1].lower() == "total" and counts[-1] == sum(counts[:-1]):
        log.warning(f"{path}, line {rows[-1][0]} sums up the others, so it is not a word.")
        del words[-1], counts[-1]
    if not counts and width == 2 and _WORD_NAME.fullmatch(words[0]):
        log.warning(f"{path} starts with {words[0]!r}, taken for a word. If a header, remove it.")
    # Numbers that go up by one are ids or ranks.
    ranks = (
        len(counts) > 2 and counts[0] < 2 and counts == [*range(counts[0], counts[0] + len(counts))]
    )
    return words, counts if len(counts) == len(words) and not ranks else None
