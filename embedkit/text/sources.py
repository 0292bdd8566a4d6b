"""What a caller may give as a corpus: paths, or an iterable of token lists."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, TypeAlias

from embedkit.datasets import resolve
from embedkit.errors import InputError
from embedkit.locations import is_url

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | Iterable[PathLike] | Iterable[Sequence[str]]

BLOCK_CHARACTERS = 1 << 20
WHAT_TO_PASS = "Pass paths only, or lists of tokens only, such as [['a', 'b'], ['c']]."


def _located(item: PathLike) -> str:
    return str(item if is_url(item) else resolve(item))


def sort_out(source: Source) -> tuple[list[str], Iterable[Any]]:
    """The paths and URLs in a source, or its token lists. The other of the two is empty."""
    if isinstance(source, str | os.PathLike):
        return [_located(source)], ()
    if not isinstance(source, Iterable):
        raise InputError(f"{source!r:.60} is not a corpus. {WHAT_TO_PASS}")
    items: Iterator[Any] = iter(source)
    first: Any = next(items, [])
    if not isinstance(first, str | os.PathLike):
        return [], chain([first], items)
    paths = []
    for item in chain([first], items):
        if not isinstance(item, str | os.PathLike):
            raise InputError(f"{item!r:.60} is not a path, as the first item was. {WHAT_TO_PASS}")
        if (
            isinstance(item, str)
            and item.split()[1:]
            and not (is_url(item) or os.path.exists(item))
        ):
            raise InputError(f"{item!r:.200} is not a file or a folder. {WHAT_TO_PASS}")
        paths.append(_located(item))
    return paths, ()


def joined(token_lists: Iterable[Any]) -> Iterator[str]:
    """Blocks with a line for each list, and NULs between its tokens."""
    block: list[str] = []
    size = 0
    for number, tokens in enumerate(token_lists, 1):
        block.append(_line(tokens, number))
        size += len(block[-1])
        if size >= BLOCK_CHARACTERS:
            yield "".join(block)
            block, size = [], 0
    yield "".join(block)


def _line(item: Any, number: int) -> str:
    try:
        if isinstance(item, str | Mapping):
            raise TypeError
        tokens = list(item)
        line = "\0".join(tokens)
        line.encode()  # A lone surrogate is not text.
    except (TypeError, UnicodeEncodeError):
        problem = f"Item {number} of the corpus is {item!r:.60}, not a list of strings."
        raise InputError(f"{problem} {WHAT_TO_PASS}") from None
    if "\n" in line or line.count("\0") > max(0, len(tokens) - 1):
        raise InputError(f"Item {number} of the corpus has a newline or NUL in a token. Strip it.")
    return line + "\n"
