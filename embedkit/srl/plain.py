"""Plain text, a sentence to a line, for the models that need no parser."""

from contextlib import closing
from itertools import islice

import regex

from embedkit import files
from embedkit.datasets import resolve
from embedkit.errors import InputError
from embedkit.srl import formats
from embedkit.srl.treebank import BLANK, TEXT, Block, Sentence, Treebank

SAMPLE_LINES = 200
_CLITIC = r"(?i:n['’]t|['’](?:s|re|ve|ll|d|m))(?!\w)"
# As treebanks have them: punctuation and English clitics apart, addresses and numbers whole.
# Text that is cut so already stays as it is.
_TOKEN = regex.compile(
    r"(?:https?://|www\.)\S*[\w/]|\w[\w.+-]{0,63}@\w[\w.-]*\w|(?:\pL\.){2,}|(?:Mrs?|Ms|Dr|St)\."
    rf"|\d+(?:[.,:/]\d+)+|{_CLITIC}|(?:(?!{_CLITIC})(?:\w|(?<=\w)['’](?=\w)))+"
    r"|[.!?]+|-+|``|''|(?=\S)\X"
)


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
    for number, line in enumerate(lines, 1):
        if len(words := _TOKEN.findall(line)) > formats.MAX_WORDS:
            raise InputError(
                f"{name}, line {number}: the sentence goes on past {formats.MAX_WORDS:,} words, "
                "our limit. Put each sentence on a line of its own."
            )
        if words:
            blank, block = [BLANK] * len(words), Block(number, [line], [0] * len(words))
            sentences.append(Sentence(words, words, blank, blank, None, (), block))
    if not sentences:
        raise InputError(f"{name} has no sentences.")
    return Treebank(sentences, name, TEXT, spans)


def read(
    source: formats.Source, spans: bool, encoding: str = "utf-8", sure: bool = False
) -> Treebank:
    """Unless the caller is `sure` that it is text, a file of columns is refused."""
    path = resolve(source)
    lines = list(files.lines(path, files.check_encoding(encoding)))
    if not sure and _are_columns(lines):
        raise InputError(f"{path} seems to have columns. Give its layout, or text, as --format.")
    return from_lines(lines, spans, str(path))
