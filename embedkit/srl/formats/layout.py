"""What every file layout offers, and the reading and writing that they share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from embedkit.conll import MalformedError
from embedkit.srl.treebank import Argument, Block, Frame, Sentence

Rows = list[list[str]]
Cells = Sequence[str]

_GAP = re.compile(r"[ \t]+")


def split_at_blanks(line: str) -> list[str]:
    """Split at spaces and tabs only: a word may hold a no-break space."""
    return line.split() if line.isascii() else _GAP.split(line)


def verb_of(frame: Frame) -> tuple[Argument, ...]:
    """The spans to mark V: those that were read, or else the predicate if it is in no argument."""
    if frame.verb is not None:
        return frame.verb
    taken = any(start <= frame.predicate < end for _, start, end, _ in frame.arguments)
    return () if taken else (Argument("V", frame.predicate, frame.predicate + 1),)


@dataclass(frozen=True, kw_only=True)
class Layout(ABC):
    """A word to a line and a blank line after a sentence.

    A line has syntax columns, then columns that mark predicates, then one for each predicate.
    """

    name: str
    spans: bool
    long_roles: bool
    """Whether the layout's own corpora write ARG0, and not A0."""
    syntax_width: int
    width: int
    """The columns before the arguments."""
    marks_verbs: bool = True
    companion: str = ""
    """The suffix of the file that has the sentences, if this one has only their roles."""

    @abstractmethod
    def is_word(self, line: str) -> bool: ...

    @abstractmethod
    def split(self, line: str) -> list[str]: ...

    @abstractmethod
    def parse(self, block: Block, arguments: bool) -> Sentence:
        """Without `arguments`, their columns are not looked at."""

    @abstractmethod
    def render(self, sentence: Sentence, number: int, own: bool) -> list[str]:
        """The sentence's lines. If it was read from this layout, its `own` columns are kept."""

    @abstractmethod
    def arguments(self, column: Cells) -> list[Argument]:
        """What one predicate's column marks."""

    def rows(self, block: Block) -> Rows:
        """The cells of each word, with any missing predicate columns left empty."""
        rows = [self.split(block.lines[place]) for place in block.places]
        if min(map(len, rows)) < self.width:
            for word, row in enumerate(rows):
                if len(row) < self.syntax_width:
                    found = f"{len(row)} column{'s' * (len(row) != 1)}"
                    raise MalformedError(word, f"found {found}, not at least {self.syntax_width}")
                row += [""] * (self.width - len(row))
        return rows

    def with_arguments(self, frames: list[Frame], rows: Rows, trailing: int = 0) -> list[Frame]:
        """Give each frame the arguments in its column."""
        expected = self.width + len(frames)
        for word, row in enumerate(rows):
            if len(row) != expected + trailing and not self._is_padded(row, expected, trailing):
                found = max(0, len(row) - self.width - trailing)
                raise MalformedError(
                    word,
                    f"found {found} argument columns, but the sentence marks {len(frames)} "
                    "predicates and each needs one",
                )
        filled = []
        for column, frame in enumerate(frames, self.width):
            marked = self.arguments([row[column] for row in rows])
            verb = tuple(one for one in marked if one.role == "V")
            others = tuple(one for one in marked if one.role != "V")
            filled.append(Frame(frame.predicate, frame.roleset, others, verb))
        return filled

    def _is_padded(self, row: Cells, expected: int, trailing: int) -> bool:
        """Some tools give a sentence with no predicate a column of placeholders."""
        extra = row[expected : len(row) - trailing]
        return expected == self.width and all(cell in ("_", "-", "*") for cell in extra)

    def blocks(self, lines: list[str]) -> Iterator[Block]:
        """The sentences' lines. Comments with no words of their own join a neighbour."""
        runs: list[tuple[int, int, list[int]]] = []
        start, places = 0, []
        for number, line in enumerate([*lines, ""]):
            if line:
                if self.is_word(line):
                    places.append(number - start)
            elif places:
                runs.append((start, number, places))
                start, places = number + 1, []
            elif start == number:
                start += 1
        if runs and start < len(lines):
            last = max(number for number in range(start, len(lines)) if lines[number])
            runs[-1] = (runs[-1][0], last + 1, runs[-1][2])
        return (Block(start + 1, lines[start:end], places) for start, end, places in runs)


def refill(block: Block, lines: Sequence[str]) -> list[str]:
    """The block's lines, with these in the place of its words."""
    filled = list(block.lines)
    for place, line in zip(block.places, lines, strict=True):
        filled[place] = line
    return filled
