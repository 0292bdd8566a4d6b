"""Cut a typed sentence into words as treebanks do, for the models that were trained on them."""

from collections.abc import Iterable, Iterator

import regex

from embedkit.files import CONTROLS
from embedkit.progress import log
from embedkit.spelling import Spelling

_CLITIC = r"(?i:n't|'(?:s|re|ve|ll|d|m))(?!\w)"
# Punctuation and English clitics apart, addresses and numbers whole. Text that is cut so already
# stays as it is.
_TOKEN = regex.compile(
    r"(?:https?://|www\.)\S*[\w/]|\w[\w.+-]{0,63}@\w[\w.-]*\w|(?:\pL\.){2,}|(?:Mrs?|Ms|Dr|St)\."
    rf"|\d+(?:[.,:/]\d+)+|{_CLITIC}|(?:(?!{_CLITIC})(?:\w|(?<=\w)'(?=\w)))+"
    r"|[.!?]+|-+|``|''|(?=\S)\X"
)
_NEXT_SENTENCE = regex.compile(r"\p{Ll}{3} ?[.!?] \p{Lu}")
_SPELLING = Spelling(keep_case=True, typography=True)
_STRAIGHT = str.maketrans("“”‘", '""\'')


def sentences_in(lines: Iterable[str], name: object) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that has any."""
    crowded = []
    for number, line in enumerate(lines, 1):
        if words := _TOKEN.findall(_SPELLING(CONTROLS.sub(" ", line)).translate(_STRAIGHT)):
            crowded += [number] * bool(_NEXT_SENTENCE.search(line))
            yield number, words
    if crowded:
        others = f" and {len(crowded) - 1:,} more" * (len(crowded) > 1)
        log.warning(
            f"{name}, line {crowded[0]}{others}: this seems to be several sentences, but is "
            "labelled as one. Put each on a line of its own."
        )
