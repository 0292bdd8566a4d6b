"""Layouts with constituent trees, where an argument is a bracketed span."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from embedkit.conll import MalformedError
from embedkit.srl.formats import brackets
from embedkit.srl.formats.heads import EMPTY
from embedkit.srl.formats.layout import (
    Cells,
    Layout,
    Rows,
    refill,
    split_at_blanks,
    verb_of,
)
from embedkit.srl.roles import lemma_of, sense_of
from embedkit.srl.treebank import BLANK, Argument, Block, Frame, Sentence

# Not every line that starts with # is a comment: in some layouts that is the word.
_COMMENT = re.compile(r"#\s?(begin|end) document|# \S+ = ")


@dataclass(frozen=True, kw_only=True)
class SpanLayout(Layout):
    spans: bool = True
    columns: tuple[str, ...]
    """What each column before the arguments holds, or its blank if we do not read it."""
    coreference: bool = False
    """Whether one more column follows the arguments."""

    def is_word(self, line: str) -> bool:
        return line[0] != "#" or not _COMMENT.match(line)

    def split(self, line: str) -> list[str]:
        return split_at_blanks(line)

    def arguments(self, column: Cells) -> list[Argument]:
        return brackets.arguments(column)

    def parse(self, block: Block, arguments: bool) -> Sentence:
        rows = self.rows(block)
        named = dict(zip(self.columns, zip(*rows, strict=False), strict=False))
        blank = (BLANK,) * len(rows)
        words, tags = named.get("word", blank), named.get("tag", blank)
        tree = brackets.tree(named.get("parse", blank), tags)
        frames = self._predicates(named)
        if arguments:
            frames = self.with_arguments(frames, rows, self.coreference)
        # The lemma column is filled at predicates, so as a feature it would give them away.
        return Sentence(words, words, tags, blank, tree, frames, block)

    def _predicates(self, named: Mapping[str, Cells]) -> list[Frame]:
        # CoNLL-2012 gives lemmas to some words that are not predicates.
        marker = named.get("roleset") or named["sense" if self.coreference else "lemma"]
        frames = []
        for word, cell in enumerate(marker):
            if "roleset" in named and cell.isdigit():
                cause = f"{cell!r} is a sense and not a roleset; try --format conll2012"
                raise MalformedError(word, cause)
            if cell not in EMPTY:
                parts = (named[c][word] for c in ("lemma", "sense") if c in named)
                joined = ".".join(part for part in parts if part not in EMPTY)
                frames.append(Frame(word, cell if "roleset" in named else joined))
        return frames

    def render(self, sentence: Sentence, number: int, own: bool) -> list[str]:
        rows = self.rows(sentence.block) if own else self._syntax(sentence, number)
        size = len(rows)
        last = [[_coreference(row[self.width :]) for row in rows]] * self.coreference
        marked = ([one[:3] for one in f.arguments + verb_of(f)] for f in sentence.frames)
        columns = [*self._marks(sentence, rows), *(brackets.column(m, size) for m in marked), *last]
        lines = ["\t".join(cells) for cells in zip(*columns, strict=True)]
        return refill(sentence.block, lines) if own else lines

    def _syntax(self, sentence: Sentence, number: int) -> Rows:
        size = len(sentence.words)
        known = {
            "sentence": [str(number)] * size,
            "number": [str(word) for word in range(size)],
            "word": sentence.words,
            "tag": sentence.tags,
            "parse": brackets.tree_column(sentence.tree, size),
        }
        blanks = {name: name if name in ("*", "0") else "-" for name in self.columns}
        columns = (known.get(name, [blanks[name]] * size) for name in self.columns)
        return [list(row) for row in zip(*columns, strict=True)]

    def _marks(self, sentence: Sentence, rows: Rows) -> list[Cells]:
        """The columns before the arguments, with the sentence's predicates in place of the old."""
        cells = [
            [row[c] or ("*" if n == "*" else "-") for row in rows]
            for c, n in enumerate(self.columns)
        ]
        named = dict(zip(self.columns, cells, strict=True))
        old = {frame.predicate: frame.roleset for frame in self._predicates(named)}
        new = {frame.predicate: frame.roleset for frame in sentence.frames}
        for word, _ in old.items() ^ new.items():
            roleset = new.get(word, "")
            sense = sense_of(roleset) or "XX" * bool(roleset and self.coreference)
            parts = {"roleset": roleset, "lemma": lemma_of(roleset), "sense": sense}
            for name in parts.keys() & named.keys():
                named[name][word] = parts[name] or "-"
        return list(cells)


def _coreference(rest: Cells) -> str:
    return rest[-1] if rest and "*" not in rest[-1] else "-"


def _layout(name: str, columns: str, long_roles: bool = False, companion: str = "") -> SpanLayout:
    names = tuple(columns.split())
    return SpanLayout(
        name=name,
        columns=names,
        long_roles=long_roles,
        syntax_width=names.index("parse") + 1 if "parse" in names else 1,
        width=len(names),
        companion=companion,
        coreference=name == "conll2012",
    )


PROPBANK = _layout("propbank", "- sentence number word tag parse lemma roleset", long_roles=True)
CONLL2012 = _layout("conll2012", "- 0 number word tag parse lemma sense - - *", long_roles=True)
CONLL2005 = _layout("conll2005", "word tag parse * sense lemma")
CONLL2005_FULL = _layout("conll2005-full", "word * tag * * parse sense lemma")
PROPS = _layout("props", "lemma", companion=".words")
