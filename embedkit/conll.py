"""What the readers of CoNLL-U and its relatives share: words' numbers, and their heads."""

import re
from collections.abc import Sequence

NO_WORD = re.compile(r"#|\d+[-.]\d+\s")
"""A comment, a multi-word token or an empty node."""


class MalformedError(Exception):
    """What is wrong at one word of a sentence. The reader adds the file and the line."""

    def __init__(self, word: int, cause: str) -> None:
        self.word, self.cause = word, cause


def check_numbering(numbers: Sequence[str]) -> None:
    for word, number in enumerate(numbers):
        if number != str(word + 1):
            hint = "; a blank line must end each sentence" * (number == "1")
            raise MalformedError(word, f"the word's number is {number!r:.20}, not {word + 1}{hint}")


def parents_of(heads: Sequence[str]) -> list[int]:
    """The place of each word's head, from 0, and -1 for the root."""
    known = {str(number): number - 1 for number in range(len(heads) + 1)}
    try:
        return [known[head] for head in heads]
    except KeyError as error:
        cause = f"the head is {error.args[0]!r:.20}, not a number from 0 to {len(heads)}"
        raise MalformedError(heads.index(error.args[0]), cause) from None
