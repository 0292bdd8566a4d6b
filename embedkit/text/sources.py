"""What a caller may give as a corpus: paths, or an iterable of token lists."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

from embedkit.datasets import resolve
from embedkit.errors import InputError
from embedkit.files import STDIN
from embedkit.outputs import OUR_SUFFIX
from embedkit.progress import log

PathLike: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = PathLike | Iterable[PathLike] | Iterable[Sequence[str]]

SUFFIXES = {".conllu": "conllu", ".pairs": "pairs"}
BLOCK_CHARACTERS = 1 << 20
WHAT_TO_PASS = "Pass paths only, or lists of tokens only, such as [['a', 'b'], ['c']]."


def sort_out(source: Source) -> tuple[list[Path], Iterable[Any]]:
    """The paths in a source, or its token lists. The other of the two is empty."""
    if isinstance(source, str | os.PathLike):
        return [resolve(source)], ()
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
        if isinstance(item, str) and len(item.split()) > 1 and not os.path.exists(item):
            raise InputError(f"{item!r:.200} is not a file or a folder. {WHAT_TO_PASS}")
        paths.append(resolve(item))
    return paths, ()


def files_in(paths: Iterable[Path]) -> list[Path]:
    """The paths, with each folder replaced by the visible files under it, in order of name."""
    found = []
    for path in paths:
        if path == STDIN or not path.is_dir():
            found.append(path)
            continue
        skipped: list[Path] = []
        found += _walk(path, skipped, set())
        if skipped:
            log.warning(f"Skipped {len(skipped)} hidden or .h5 files, such as {skipped[0]}.")
    return found


def _walk(folder: Path, skipped: list[Path], visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.suffix == OUR_SUFFIX:
            skipped.append(path)
        elif not path.is_dir():
            yield path
        elif path.resolve() not in visited:  # Links may form a loop.
            yield from _walk(path, skipped, visited)


def format_of(paths: list[Path]) -> str:
    """The format that the files' names tell."""
    told = {
        next((SUFFIXES[s] for s in map(str.lower, path.suffixes) if s in SUFFIXES), "text"): path
        for path in paths
    }
    if len(told) > 1:
        mixed = " and ".join(f"{path} is {name}" for name, path in told.items())
        raise InputError(f"The inputs differ: {mixed}. Give one kind, or name it with --format.")
    return next(iter(told), "text")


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
