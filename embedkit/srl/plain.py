"""Plain text, a sentence to a line, for the models that need no parser."""

from contextlib import closing
from itertools import islice

from embedkit import files
from embedkit.datasets import resolve
from embedkit.errors import InputError
from embedkit.locations import suffix_of
from embedkit.srl import formats
from embedkit.srl.treebank import BLANK, TEXT, Block, Sentence, Treebank
from embedkit.text.listing import SUFFIXES
from embedkit.text.records import READERS
from embedkit.text.sentences import sentences_in

SAMPLE_LINES = 200


def _are_columns(lines: list[str]) -> bool:
    filled = [line.strip() for line in islice(lines, SAMPLE_LINES) if line.strip()]
    return 2 * sum("\t" in line for line in filled) > len(filled) or formats.is_layout(filled)


def has_columns(source: formats.Source, encoding: str, if_pipe: bool) -> bool:
    if not (path := resolve(source)).is_file():
        return if_pipe
    with closing(files.whole_lines(path, files.check_encoding(encoding))) as pieces:
        return _are_columns(next(pieces, "").split("\n"))


def from_lines(lines: list[str], spans: bool, name: str = "the text") -> Treebank:
    """`spans` is the kind of arguments that the sentences are to get."""
    sentences = []
    for number, words in sentences_in(lines, name):
        if len(words) > formats.MAX_WORDS:
            raise InputError(
                f"{name}, line {number}: the sentence goes on past {formats.MAX_WORDS:,} words, "
                "our limit. Put each sentence on a line of its own."
            )
        blank, block = [BLANK] * len(words), Block(number, [lines[number - 1]], [0] * len(words))
        sentences.append(Sentence(words, words, blank, blank, None, (), block))
    if not sentences:
        raise InputError(f"{name} has no sentences.")
    return Treebank(sentences, name, TEXT, spans)


def read(
    source: formats.Source, spans: bool, encoding: str = "utf-8", sure: bool = False
) -> Treebank:
    """Unless the caller is `sure` that it is text, a file of columns is refused."""
    path = resolve(source)
    if not sure and (kind := SUFFIXES.get(suffix_of(path.name))) in READERS:
        raise InputError(
            f"{path} is {kind}, by its name. Save its text with a sentence on each line, or give "
            "--format text."
        )
    lines = list(files.lines(path, files.check_encoding(encoding)))
    if not sure and _are_columns(lines):
        raise InputError(f"{path} seems to have columns. Give its layout, or text, as --format.")
    return from_lines(lines, spans, str(path))
