"""Universal Propositions 2.0: roles in a file of their own, beside a CoNLL-U treebank."""

import re
from dataclasses import dataclass

from embedkit.conll import MalformedError, check_numbering
from embedkit.srl.formats.heads import EMPTY, HeadLayout
from embedkit.srl.formats.layout import Cells, Rows
from embedkit.srl.treebank import BLANK, Argument, Block, Frame, Sentence, Tree

HEADER = "# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS"
_ITEM = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")


def _items(cell: str, word: int, size: int) -> list[tuple[str, int, int]]:
    """The role, start and end of each item in `A0:1|A1:5` or `A0:1-1|A1:3-5`."""
    items = []
    for item in () if cell in EMPTY else cell.split("|"):
        found = _ITEM.fullmatch(item)
        first, last = (int(found[2]), int(found[3] or found[2])) if found else (0, 0)
        if not (found and 1 <= first <= last <= size):
            cause = f"{item!r} is not ROLE:WORD or ROLE:FIRST-LAST with words from 1 to {size}"
            raise MalformedError(word, cause)
        items.append((found[1], first - 1, last))
    return items


def _arguments(row: Cells, word: int, size: int) -> tuple[Argument, ...]:
    heads, phrases = _items(row[2], word, size), _items(row[3], word, size)
    if [item[0] for item in heads] != [item[0] for item in phrases]:
        return tuple(Argument(role, start, start + 1) for role, start, _ in heads)
    pairs = zip(heads, phrases, strict=True)
    return tuple(Argument(role, start, start + 1, phrase[1:]) for (role, start, _), phrase in pairs)


def _phrase(tree: Tree | None, head: int, predicate: int) -> tuple[int, int]:
    """The words under a head that are on its side of the predicate, and not under that."""
    under = [head]
    children: dict[int, list[int]] = {}
    for word, parent in enumerate(tree.parents if tree else ()):
        children.setdefault(parent, []).append(word)
    for word in under:
        under += [child for child in children.get(word, ()) if child != predicate]
    beside = [word for word in under if (word < predicate) == (head < predicate)]
    return min(beside), max(beside) + 1


@dataclass(frozen=True, kw_only=True)
class Standoff(HeadLayout):
    def parse(self, block: Block, arguments: bool) -> Sentence:
        rows = self.rows(block)
        check_numbering([row[0] for row in rows])
        blank = (BLANK,) * len(rows)
        return Sentence(blank, blank, blank, blank, None, self.frames(rows, arguments), block)

    def frames(self, rows: Rows, arguments: bool) -> list[Frame]:
        for word, row in enumerate(rows if arguments else ()):
            if len(row) > self.width or "" in row:
                raise MalformedError(word, f"the columns must be those of {HEADER!r}")
            if row[1] in EMPTY and row[2] not in EMPTY:
                raise MalformedError(word, "this word has arguments, but no roleset")
        return [
            Frame(word, row[1], _arguments(row, word, len(rows)) if arguments else ())
            for word, row in enumerate(rows)
            if row[1] not in EMPTY
        ]

    def render(self, sentence: Sentence, number: int, own: bool) -> list[str]:
        lines = super().render(sentence, number, own)
        return lines if own or number else [HEADER, *lines]

    def syntax(self, sentence: Sentence) -> Rows:
        return [[str(word + 1)] for word in range(len(sentence.words))]

    def marks(self, sentence: Sentence) -> list[Cells]:
        rolesets, heads, phrases = ([BLANK] * len(sentence.words) for _ in range(3))
        for word, roleset, arguments, _ in sentence.frames:
            spans = [
                (role, *(phrase or _phrase(sentence.tree, head, word)))
                for role, head, _, phrase in arguments
            ]
            rolesets[word] = roleset or f"{sentence.lemmas[word]}.XX"
            heads[word] = "|".join(f"{one.role}:{one.end}" for one in arguments) or BLANK
            phrases[word] = "|".join(f"{role}:{a + 1}-{b}" for role, a, b in spans) or BLANK
        return [rolesets, heads, phrases]


UP2 = Standoff(name="up2", long_roles=False, syntax_width=1, width=4, companion=".conllu")
