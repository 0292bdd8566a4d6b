"""Read the words and the dependency arcs of CoNLL-U files."""

from collections.abc import Iterable, Iterator

import numpy as np

from embedkit import files, progress
from embedkit.arrays import Array
from embedkit.conll import NO_WORD, MalformedError, check_numbering, parents_of
from embedkit.corpus import ARC, FILE_END, Links
from embedkit.errors import InputError
from embedkit.locations import File
from embedkit.recipe import Recipe
from embedkit.text.encoder import Encoder

FIELDS = {"form": 1, "lemma": 2}
HEAD, RELATION, COLUMNS = 6, 7, 10
BLOCK_TOKENS = 1 << 16
MAX_WORDS = 100_000

Sentence = list[tuple[int, list[str]]]


def sentences(path: File, lines: Iterable[str]) -> Iterator[Sentence]:
    """Each word's line number and cells."""
    sentence: Sentence = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            if sentence:
                yield sentence
            sentence = []
        elif not NO_WORD.match(line):
            cells = line.split("\t")
            if len(cells) < COLUMNS or "\0" in line:
                raise InputError(
                    f"{path}, line {number}: CoNLL-U has {COLUMNS} columns between tabs, but "
                    f"this is {line!r:.60}."
                )
            if len(sentence) == MAX_WORDS:
                _parents(path, sentence)  # Most likely, the blank lines are missing.
                raise InputError(
                    f"{path}, line {number}: the sentence is past our limit of {MAX_WORDS:,} words."
                )
            sentence.append((number, cells))
    if sentence:
        yield sentence


def _parents(path: File, sentence: Sentence) -> list[int]:
    """The place of each word's head, or -1 for the root and for an unparsed word."""
    try:
        check_numbering([cells[0].strip() for _, cells in sentence])
        heads = (cells[HEAD].strip() for _, cells in sentence)
        return parents_of(["0" if head == "_" else head for head in heads])
    except MalformedError as error:
        raise InputError(f"{path}, line {sentence[error.word][0]}: {error.cause}.") from None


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

    for sentence in sentences(path, files.lines(path, recipe.encoding, advance)):
        before = len(tokens)
        for (_, cells), head in zip(sentence, _parents(path, sentence), strict=True):
            if head >= 0:
                arcs.append((len(tokens), before + head, links.number(cells[RELATION].strip())))
            # Every word must give one id, even one that spelling reduces to nothing.
            tokens.append(encoder.spelling(cells[field].strip()) or "_")
        tokens.append("\n")
        if len(tokens) >= BLOCK_TOKENS:
            yield flush()
    yield np.append(flush(), np.int32(FILE_END))
