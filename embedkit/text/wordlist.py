"""Vocabulary lists."""

import re
from pathlib import Path

from embedkit import files
from embedkit.errors import InputError

_ENTRY = re.compile(r"\s*(\S+)(?:\s+\d+)?\s*", re.ASCII)


def read_words(path: Path, encoding: str) -> list[str]:
    """The words of a file with one on each line, and perhaps its count after it."""
    words = []
    for number, line in enumerate(files.lines(path, encoding), 1):
        if entry := _ENTRY.fullmatch(line):
            words.append(entry[1])
        elif line.strip():
            raise InputError(
                f"{path}, line {number}: found {line!r:.60}. A vocabulary has one word on a line, "
                "and may have its count after a space."
            )
    return words
