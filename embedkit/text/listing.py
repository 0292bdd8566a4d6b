"""The files that the named inputs stand for, and the format of each."""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from embedkit import files
from embedkit.errors import InputError
from embedkit.locations import STDIN, File, is_url, public, remote_files, suffix_of
from embedkit.outputs import OUR_SUFFIX
from embedkit.progress import log
from embedkit.text.records import READERS

MIXED = "mixed"
"""Running text in several containers, each of which is told from its own file."""
RUNNING_TEXT = ("text", *READERS, MIXED)
FORMATS = (*RUNNING_TEXT, "conllu", "pairs")
WITH_FIELDS = ("jsonl", "csv", "parquet", "wikiextractor-json", "conllu", MIXED)
SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".html", ".htm"), "html"),
    ".conllu": "conllu",
    ".pairs": "pairs",
}
# How a file starts, if its name does not tell. The first match wins.
_STARTS = {
    "parquet": r"PAR1\x15",
    "wikiextractor": r'\s*<doc id="',
    "wikiextractor-json": r'\{"id": "\d+", "(revid|url)": "',
    "jsonl": r'\{\s*"[^"\n]*"\s*:',
    "conllu": r"(#.*\n)*1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\r?\n",
}
# Some of these can start like text.
_NOT_TEXT = {
    **dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub"), "Extract its text"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "Save it as CSV"),
    **dict.fromkeys((".tar", ".tgz"), "Unpack it"),
}
# What Hugging Face and Kaggle put beside a data set. The others describe one only beside these.
_DESCRIPTIONS = {"dataset_info.json", "dataset_infos.json", "dataset-metadata.json"}
_WITH_DESCRIPTIONS = {"dataset_dict.json", "state.json", "README.md"}
_SYSTEM_NAMES = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "_SUCCESS")


@dataclass(frozen=True)
class Part:
    """One file of a corpus. It is small, and can be pickled."""

    file: File
    format: str


def _is_hidden(name: str) -> bool:
    parts = (part for part in name.split("/") if part not in (".", ".."))
    return any(part.startswith(".") or part in _SYSTEM_NAMES for part in parts)


def _is_binary(start: bytes, encoding: str) -> bool:
    """Text in another encoding is not: it must be refused with the cause, and not skipped."""
    text = start.decode(encoding, "replace")
    if "\ufffd" not in text[:-1] and len(files.CONTROLS.findall(text)) <= max(3, len(text) / 20):
        return not text.strip("\0") and bool(text)
    if start.startswith(files.WIDE_MARKS) or not files.CONTROLS.search(start.decode("latin-1")):
        return False
    wide = ("".join(start.decode(f"utf-16-{end}", "ignore").split()) for end in ("le", "be"))
    spaced = b" \0" in start or b"\0 " in start or b"\n\0" in start or b"\0\n" in start
    return not (spaced and any(text.isprintable() for text in wide))


def _start(file: File) -> bytes:
    if file.location == STDIN and not file.archive and hasattr(sys.stdin.buffer, "peek"):
        return bytes(sys.stdin.buffer.peek(files.SAMPLE_BYTES))
    return b"" if file.is_pipe else files.head(file)


def _told(file: File, start: bytes, encoding: str) -> str:
    if named := SUFFIXES.get(suffix_of(file.name)):
        return named
    text = start.decode(encoding, "replace").removeprefix("\ufeff")
    return next((name for name, pattern in _STARTS.items() if re.match(pattern, text)), "text")


def _walk(folder: Path, skipped: list[str], visited: set[Path]) -> Iterator[File]:
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if _is_hidden(path.name):
            skipped.append(str(path))
        elif not path.is_dir():
            yield File.local(path)
        elif path.resolve() not in visited:  # Links may form a loop.
            yield from _walk(path, skipped, visited)


def _visible(named: Iterable[tuple[str, File]], skipped: list[str]) -> Iterator[File]:
    for name, file in named:
        if _is_hidden(name):
            skipped.append(file.name)
        else:
            yield file


def _found(location: str, skipped: list[str]) -> Iterator[tuple[File, bool]]:
    """Each file, with whether the user named it, rather than a folder or an archive around it."""
    inner: Iterable[File]
    if is_url(location):
        listed = remote_files(location)
        inner, named = _visible(listed.items(), skipped), "" in listed
    elif location != STDIN and Path(location).is_dir():
        inner, named = _walk(Path(location), skipped, set()), False
    else:
        inner, named = [File.local(location)], True
    for file in inner:
        if file.name.lower().endswith(".zip"):
            members = _visible(((one.location, one) for one in file.members()), skipped)
            yield from ((member, False) for member in members)
        else:
            yield file, named


def _parts(location: str, format: str | None, encoding: str, skipped: list[str]) -> Iterator[Part]:
    found = list(_found(location, skipped))
    described = any(Path(file.name).name in _DESCRIPTIONS for file, _ in found)
    for file, named in found:
        suffix, chosen = suffix_of(file.name), None if format == MIXED else format
        if named and suffix in _NOT_TEXT and not chosen:
            raise InputError(f"{file} is not text. {_NOT_TEXT[suffix]} first.")
        if named:
            yield Part(file, chosen or _told(file, _start(file), encoding))
        elif (
            suffix in (*_NOT_TEXT, OUR_SUFFIX)
            or (described and Path(file.name).name in _DESCRIPTIONS | _WITH_DESCRIPTIONS)
            or file.is_pipe
            or (
                (told := _told(file, start := _start(file), encoding)) == "text"
                and _is_binary(start, encoding)
            )
        ):
            skipped.append(file.name)
        else:
            yield Part(file, chosen or told)


def parts_in(locations: Iterable[str], format: str | None, encoding: str) -> list[Part]:
    """The files, with each folder or zip archive replaced by the text in it, in order of name."""
    parts = []
    for location in locations:
        skipped: list[str] = []
        found = list(_parts(location, format, encoding, skipped))
        if skipped:
            shown = ", ".join(skipped[:5]) + (", ..." if skipped[5:] else ".")
            many = f"{len(skipped):,} files that are" if skipped[1:] else "1 file that is"
            log.warning(f"Skipped {many} hidden, metadata or not text: {shown}")
        if not found:
            raise InputError(f"{public(location)} holds no text files.")
        parts += found
    return parts


def format_of(parts: list[Part]) -> str:
    """The format of the whole corpus."""
    told = {part.format: part.file for part in parts}
    if len(told) < 2:
        return next(iter(told), "text")
    if told.keys() <= set(RUNNING_TEXT):
        return MIXED
    mixed = " and ".join(f"{file} is {name}" for name, file in told.items())
    raise InputError(f"The inputs differ: {mixed}. Give one kind, or name it with --format.")
