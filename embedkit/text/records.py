"""The text of each record in files that hold more than text: JSON Lines, tables, articles."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from embedkit import delimited, files
from embedkit.errors import InputError
from embedkit.locations import File
from embedkit.progress import Advance, log
from embedkit.recipe import Recipe
from embedkit.text import markup

DEFAULT_FIELD = "text"
HEADER_LINES = 100
PARQUET_ROWS = 1 << 10
_DOC_TAG = re.compile(r"^(?:<doc [^\n]*>|(</doc>))[ \t]*\n", re.MULTILINE)


def _find(names: list[str], field: str | None) -> int | None:
    """The place of the name itself, or else of one that differs only in case or padding."""
    wanted = field or DEFAULT_FIELD
    if wanted in names:
        return names.index(wanted)
    folded = [name.strip().casefold() for name in names]
    return folded.index(wanted.casefold()) if wanted.casefold() in folded else None


def _no_field(file: File, field: str | None, names: list[str], hint: str = "") -> InputError:
    return InputError(
        f"{file} has no field {field or DEFAULT_FIELD!r}, but {', '.join(map(repr, names)):.200}. "
        f"Name the one that holds the text with --field{hint}."
    )


def _chosen(file: File, field: str | None, names: list[str]) -> str:
    place = 0 if len(names) == 1 and not field else _find(names, field)
    if place is None:
        raise _no_field(file, field, names)
    return names[place]


def _texts(file: File, unit: str, values: Iterable[tuple[int, Any]]) -> Iterator[str]:
    """A value is a string, a list of tokens, or nothing."""
    missing = 0
    for number, value in values:
        if isinstance(value, str):
            yield value
        elif value is None:
            missing += 1
        elif isinstance(value, list) and all(isinstance(token, str) for token in value):
            yield " ".join(value)
        else:
            raise InputError(
                f"{file}, {unit} {number}: the field holds {value!r:.60}, not text. Name another "
                "with --field."
            )
    if missing:
        log.warning(f"{file}: {missing:,} records have no value in the field.")


def _json_values(file: File, recipe: Recipe, advance: Advance) -> Iterator[tuple[int, Any]]:
    decode, key = json.JSONDecoder(strict=False).decode, None
    for number, line in enumerate(files.lines(file, recipe.encoding, advance), 1):
        if not line or line.isspace():
            continue
        try:
            record = decode(line.removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"{file}, line {number}: {line[:60]!r} is not a whole JSON object. JSON Lines has "
                "one on each line, and `jq -c '.[]'` turns a JSON array into that."
            )
        key = key or _chosen(file, recipe.field, list(record))
        yield number, record.get(key)


def _json_lines(file: File, recipe: Recipe, advance: Advance) -> Iterator[str]:
    return _texts(file, "line", _json_values(file, recipe, advance))


def _header(file: File, start: list[str], field: str | None) -> tuple[int, str, list[str]]:
    """The first line that names the field: its number, its delimiter and its cells."""

    def names(line: str, delimiter: str) -> list[str]:
        try:
            return next(delimited.rows(file, [line], delimiter))[1]
        except (InputError, StopIteration):
            return []

    for number, line in enumerate(start, 1):
        for delimiter in delimited.DELIMITERS:
            if _find(cells := names(line, delimiter), field) is not None:
                return number, delimiter, cells
    first = names(next(filter(None, start)), delimited.delimiter_of(start, 2) or ",")
    hint = ", by its number if there is no header. For plain text, give --format text"
    raise _no_field(file, field, first, hint)


def _csv(file: File, recipe: Recipe, advance: Advance) -> Iterator[str]:
    lines = files.lines(file, recipe.encoding, advance)
    if not any(start := list(islice(lines, HEADER_LINES))):
        return
    if recipe.field and re.fullmatch(r"[1-9]\d{0,8}", recipe.field):
        above, column, width = 0, int(recipe.field) - 1, 0
        delimiter = delimited.delimiter_of(start, max(2, column + 1)) or "\t"
    else:
        above, delimiter, names = _header(file, start, recipe.field)
        column, width = _find(names, recipe.field) or 0, len(names)
        if titles := sum(bool(line.strip(" \t;,")) for line in start[: above - 1]):
            log.warning(f"{file}: line {above} is the header, so {titles} above it are not read.")
    for number, cells in delimited.rows(file, chain(start[above:], lines), delimiter, above + 1):
        width = width or len(cells)
        if width == 1 and not column:
            yield delimiter.join(cells)
        elif len(cells) > column and not any(cells[width:]):
            yield cells[column]
        elif len(cells) > 1 or not cells[0].startswith("#"):
            raise InputError(
                f"{file}, line {number}: found {len(cells)} cells, not {max(width, column + 1)}. "
                f"A cell that holds {delimiter!r} or a line end needs quotation marks around it."
            )


def _parquet_values(file: File, recipe: Recipe, advance: Advance) -> Iterator[Any]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    if file.is_pipe:
        raise InputError(f"Parquet cannot be read from a pipe, as {file} is. Name the file.")
    with file.open() as stored:
        try:
            table = ParquetFile(stored, buffer_size=files.CHUNK_BYTES, pre_buffer=False)
            column = _chosen(file, recipe.field, table.schema_arrow.names)
            for batch in table.iter_batches(PARQUET_ROWS, columns=[column], use_threads=False):
                yield from batch.column(0).to_pylist()
                advance((file.size or 0) * len(batch) / table.metadata.num_rows)
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{file} cannot be read as Parquet: {error}") from error


def _parquet(file: File, recipe: Recipe, advance: Advance) -> Iterator[str]:
    return _texts(file, "row", enumerate(_parquet_values(file, recipe, advance), 1))


def _articles(file: File, recipe: Recipe, advance: Advance) -> Iterator[str]:
    parts: list[str] = []
    for text in files.whole_lines(file, recipe.encoding, advance):
        at = 0
        for tag in _DOC_TAG.finditer(text):
            parts.append(text[at : tag.start()])
            at = tag.end()
            if tag[1]:
                yield "".join(parts)
                parts = []
        parts.append(text[at:])
        if sum(map(len, parts)) > files.MAX_LINE:
            raise InputError(f"{file}: no </doc> ends an article. Give --format text.")
    if rest := "".join(parts).strip():
        yield rest


def _wikiextractor(file: File, recipe: Recipe, advance: Advance) -> Iterator[str]:
    # It escapes & < and > unless told otherwise, which would make words of `amp`, `lt` and `gt`.
    return map(html.unescape, _articles(file, recipe, advance))


def _wikiextractor_json(file: File, recipe: Recipe, advance: Advance) -> Iterator[str]:
    return map(html.unescape, _json_lines(file, recipe, advance))


def _html(file: File, recipe: Recipe, advance: Advance) -> Iterator[str]:
    def bounded() -> Iterator[str]:
        size = 0
        for chunk in files.chunks(file, recipe.encoding, advance):
            if (size := size + len(chunk)) > files.MAX_LINE:
                raise InputError(
                    f"{file} is past our limit of {files.MAX_LINE:,} characters for a page. Split "
                    "it, or extract its text."
                )
            yield chunk

    yield markup.text_of(bounded())


READERS: dict[str, Callable[[File, Recipe, Advance], Iterator[str]]] = {
    "jsonl": _json_lines,
    "csv": _csv,
    "parquet": _parquet,
    "html": _html,
    "wikiextractor": _wikiextractor,
    "wikiextractor-json": _wikiextractor_json,
}
