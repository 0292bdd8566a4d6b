"""Layouts with dependency trees, where an argument is marked at its head word."""

import re
from dataclasses import dataclass

from embedkit.conll import NO_WORD, MalformedError, check_numbering, parents_of
from embedkit.srl.formats.layout import (
    Cells,
    Layout,
    Rows,
    refill,
    split_at_blanks,
    verb_of,
)
from embedkit.srl.treebank import BLANK, Argument, Block, Frame, Sentence, Tree

EMPTY = frozenset(("_", "-", ""))
_UNANNOTATED = re.compile(r"#\s*propbank\s*=")


def dependency_tree(heads: Cells, relations: Cells) -> Tree | None:
    if EMPTY.issuperset(heads):
        return None
    parents = parents_of(heads)
    # Each climb stops at a word that an earlier one reached, so that all of them take linear time.
    reached_by = [-1] * len(parents)
    for word in range(len(parents)):
        node = word
        while node >= 0 and reached_by[node] < 0:
            reached_by[node], node = word, parents[node]
        if node >= 0 and reached_by[node] == word:
            raise MalformedError(node, "this word's heads lead back to it, and never to the root")
    return Tree(parents, relations)


@dataclass(frozen=True, kw_only=True)
class HeadLayout(Layout):
    """The numbers are those of columns. Of several, the first that is filled in is used."""

    spans: bool = False
    lemma: tuple[int, ...] = (2,)
    tag: tuple[int, ...] = (4, 3)
    morphology: tuple[int, ...] = (5,)
    head: tuple[int, ...] = (6,)
    relation: tuple[int, ...] = (7,)
    marks_verbs: bool = False
    """If it does not mark V, a Y comes before the roleset."""

    def is_word(self, line: str) -> bool:
        return not NO_WORD.match(line)

    def split(self, line: str) -> list[str]:
        if "\t" not in line:
            return split_at_blanks(line)
        cells = line.split("\t")
        return [cell.strip(" ") for cell in cells] if " " in line else cells

    def parse(self, block: Block, arguments: bool) -> Sentence:
        rows = self.rows(block)
        columns = list(zip(*rows, strict=False))
        check_numbering(columns[0])

        def filled(choices: tuple[int, ...]) -> Cells:
            found = (columns[c] for c in choices if not EMPTY.issuperset(columns[c]))
            return next(found, (BLANK,) * len(rows))

        return Sentence(
            columns[1],
            filled((*self.lemma, 1)),
            filled(self.tag),
            filled(self.morphology),
            dependency_tree(filled(self.head), filled(self.relation)),
            self.frames(rows, arguments),
            block,
            annotated=not any(map(_UNANNOTATED.match, block.lines[: block.places[0]])),
        )

    def frames(self, rows: Rows, arguments: bool) -> list[Frame]:
        at = self.width - 1
        for word, row in enumerate(() if self.marks_verbs else rows):
            if row[at - 1] != "Y" and row[at - 1] not in EMPTY:
                raise MalformedError(word, f"column {at} has {row[at - 1]!r}, not Y or _")
        frames = [
            Frame(word, "" if row[at] in EMPTY else row[at])
            for word, row in enumerate(rows)
            if row[at] not in EMPTY or (not self.marks_verbs and row[at - 1] == "Y")
        ]
        return self.with_arguments(frames, rows) if arguments else frames

    def arguments(self, column: Cells) -> list[Argument]:
        found = [
            Argument(role, word, word + 1)
            for word, cell in enumerate(column)
            if cell not in EMPTY
            for role in dict.fromkeys(cell.split("|"))
        ]
        for role, word, _, _ in found:
            if not role or " " in role or not role.isprintable():
                raise MalformedError(word, f"found {column[word]!r} where a role belongs")
        return found

    def render(self, sentence: Sentence, number: int, own: bool) -> list[str]:
        rows = self.rows(sentence.block) if own else self.syntax(sentence)
        marks = zip(*self.marks(sentence), strict=True)
        lines = [
            "\t".join([*row[: self.syntax_width], *cells])
            for row, cells in zip(rows, marks, strict=True)
        ]
        return refill(sentence.block, lines) if own else lines

    def syntax(self, sentence: Sentence) -> Rows:
        size = len(sentence.words)
        columns: list[Cells] = [[BLANK] * size] * self.syntax_width
        columns[:2] = [str(word + 1) for word in range(size)], sentence.words
        known = {self.lemma: sentence.lemmas, self.morphology: sentence.morphology}
        known[self.tag if self.syntax_width > 10 else self.tag[:1]] = sentence.tags
        if sentence.tree:
            known[self.head] = [str(parent + 1) for parent in sentence.tree.parents]
            known[self.relation] = sentence.tree.labels
        for places, cells in known.items():
            for place in places:
                columns[place] = cells
        return [list(row) for row in zip(*columns, strict=True)]

    def marks(self, sentence: Sentence) -> list[Cells]:
        """The columns after the syntax."""
        size = len(sentence.words)
        flags, rolesets, columns = [BLANK] * size, [BLANK] * size, []
        for frame in sentence.frames:
            flags[frame.predicate], rolesets[frame.predicate] = "Y", frame.roleset or BLANK
            column = [BLANK] * size
            for role, word, _, _ in frame.arguments + verb_of(frame) * self.marks_verbs:
                column[word] = role if column[word] == BLANK else f"{column[word]}|{role}"
            columns.append(column)
        return [rolesets, *columns] if self.marks_verbs else [flags, rolesets, *columns]


def _conll2009(name: str, order: int) -> HeadLayout:
    """Each gold column has a predicted twin after it. An `order` of -1 prefers the twin."""
    lemma, tag, morphology, head, relation = ((c, c + 1)[::order] for c in range(2, 12, 2))
    return HeadLayout(
        name=name,
        long_roles=False,
        syntax_width=12,
        width=14,
        lemma=lemma,
        tag=tag,
        morphology=morphology,
        head=head,
        relation=relation,
    )


UP_ENGLISH = HeadLayout(name="up1", long_roles=True, syntax_width=10, width=11, marks_verbs=True)
UP_OTHERS = HeadLayout(name="up1-other", long_roles=False, syntax_width=8, width=10)
CONLL2009 = _conll2009("conll2009", 1)
CONLL2009_PREDICTED = _conll2009("conll2009-predicted", -1)
