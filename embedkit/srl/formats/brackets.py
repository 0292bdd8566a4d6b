"""Columns of brackets, such as `(S(NP*` and `*))`, which hold both trees and arguments."""

import re
from collections.abc import Iterable
from functools import lru_cache

from embedkit.conll import MalformedError
from embedkit.srl.formats.layout import Cells
from embedkit.srl.treebank import Argument, Tree

MAX_DEPTH = 250
# CoNLL-2004 and some later files repeat the label where it closes: `*A0)`.
_CELL = re.compile(r"((?:\([^(*)]+)*)\*((?:[^(*)]*\))*)")


@lru_cache(1 << 14)
def _cell(text: str) -> tuple[list[str], int] | None:
    """The labels that open at a word, and how many brackets close."""
    found = _CELL.fullmatch(text)
    return (found[1].split("(")[1:], found[2].count(")")) if found else None


def spans(column: Cells) -> list[tuple[str, int, int, int]]:
    """The label, start, end and depth of each pair of brackets, in the order that they close."""
    opened: list[tuple[str, int]] = []
    closed = []
    for word, text in enumerate(column):
        if text == "*":
            continue
        if not (cell := _cell(text)):
            raise MalformedError(word, f"found {text!r} where brackets around a * belong")
        opened += [(label, word) for label in cell[0]]
        if len(opened) > MAX_DEPTH:
            raise MalformedError(word, f"brackets nest more than {MAX_DEPTH} deep, our limit")
        if cell[1] > len(opened):
            raise MalformedError(word, f"{text!r} closes a bracket that is not open")
        for _ in range(cell[1]):
            closed.append((*opened.pop(), word + 1, len(opened)))
    if opened:
        raise MalformedError(opened[-1][1], f"the bracket '({opened[-1][0]}' is never closed")
    return closed


def arguments(column: Cells) -> list[Argument]:
    """The outermost brackets. Like srl-eval.pl, this passes over any inside them."""
    return [Argument(role, start, end) for role, start, end, depth in spans(column) if not depth]


def tree(column: Cells, tags: Cells) -> Tree | None:
    if {"*", "-", "_"}.issuperset(column):
        return None
    phrases = spans(column)
    parents = [-1] * (len(column) + len(phrases))
    orphans: list[tuple[int, int]] = []  # The start and node of each, from left to right.
    word = 0
    for node, (_, start, end, _) in enumerate(phrases, len(column)):
        while word < end:
            orphans.append((word, word))
            word += 1
        while orphans and orphans[-1][0] >= start:
            parents[orphans.pop()[1]] = node
        orphans.append((start, node))
    return Tree(parents, [*tags, *(phrase[0] for phrase in phrases)])


def column(marked: Iterable[tuple[str, int, int]], size: int) -> list[str]:
    """The brackets of these labels, starts and ends. Inner ones come first."""
    cells = ["*"] * size
    for label, start, end in marked:
        cells[start] = f"({label}{cells[start]}"
        cells[end - 1] += ")"
    return cells


def tree_column(tree: Tree | None, size: int) -> list[str]:
    parents, labels = tree or ((), ())
    starts = [*range(size), *[size] * (len(parents) - size)]
    ends = [*range(1, size + 1), *[0] * (len(parents) - size)]
    for node, parent in enumerate(parents):
        if parent >= 0:
            starts[parent], ends[parent] = (
                min(starts[parent], starts[node]),
                max(ends[parent], ends[node]),
            )
    return column(zip(labels[size:], starts[size:], ends[size:], strict=True), size)
