"""Read the words and the dependency arcs of CoNLL-U files."""

from collections.abc import Iterable, Iterator

import numpy as np

from embedkit import files, progress
from embedkit.arrays import Array
from embedkit.corpus import ARC, FILE_END, Links
from embedkit.errors import InputError
from embedkit.locations import File
from embedkit.recipe import Recipe
from embedkit.text.encoder import Encoder

FIELDS = {"form": 1, "lemma": 2}
HEAD, RELATION, COLUMNS = 6, 7, 10
BLOCK_TOKENS = 1 << 16

Sentence = list[tuple[int, list[str]]]


def _sentences(path: File, lines: Iterable[str]) -> Iterator[Sentence]:
    """Each word's line number and cells. Multi-word ranges and empty nodes are not words."""
    sentence: Sentence = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            if sentence:
                yield sentence
            sentence = []
        elif not line.startswith("#"):
            cells = line.split("\t")
            if len(cells) < COLUMNS or "\0" in line:
                raise InputError(
                    f"{path}, line {number}: CoNLL-U has {COLUMNS} columns between tabs, but "
                    f"this is {line!r:.60}."
                )
            if "-" not in cells[0] and "." not in cells[0]:
                if cells[0].strip() != str(len(sentence) + 1):
                    raise InputError(
                        f"{path}, line {number}: expected word {len(sentence) + 1}, but found "
                        f"{cells[0]!r:.20}. Is the blank line between two sentences missing?"
                    )
                sentence.append((number, cells))
    if sentence:
        yield sentence


def _head(path: File, number: int, head: str, words: int) -> int:
    """The head's number, or 0 for the root and for an unparsed word."""
    if head != "_" and not (head.isdecimal() and len(head) < 10 and int(head) <= words):
        raise InputError(f"{path}, line {number}: the head {head!r:.20} is not in the sentence.")
    return 0 if head == "_" else int(head)


def token_ids(
    path: File, recipe: Recipe, encoder: Encoder, links: Links, advance: progress.Advance
) -> Iterator[Array]:
    """A line for each sentence. The arcs go to `links`."""
    field = FIELDS[recipe.field or "form"]
    tokens: list[str] = []
    arcs: list[tuple[int, int, int]] = []

    def flush() -> Array:
        ids, found = encoder.tokens("\0".join(tokens)), np.array(arcs, ARC)
        found["word"], found["head"] = ids[found["word"]], ids[found["head"]]
        links.spool.append(found)
        tokens.clear()
        arcs.clear()
        return ids

    for sentence in _sentences(path, files.lines(path, recipe.encoding, advance)):
        before = len(tokens) - 1
        for number, cells in sentence:
            if head := _head(path, number, cells[HEAD].strip(), len(sentence)):
                arcs.append((len(tokens), before + head, links.number(cells[RELATION].strip())))
            # Every word must give one id, even one that spelling reduces to nothing.
            tokens.append(encoder.spelling(cells[field].strip()) or "_")
        tokens.append("\n")
        if len(tokens) >= BLOCK_TOKENS:
            yield flush()
    yield np.append(flush(), np.int32(FILE_END))
