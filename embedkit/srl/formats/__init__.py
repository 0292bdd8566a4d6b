"""Read and write treebanks with roles, in any of the layouts."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from embedkit import files
from embedkit.conll import MalformedError
from embedkit.datasets import resolve
from embedkit.errors import InputError, UsageError, check_choice
from embedkit.locations import COMPRESSIONS
from embedkit.outputs import writing
from embedkit.srl.formats import heads, spans, standoff
from embedkit.srl.formats.layout import Layout
from embedkit.srl.roles import respell
from embedkit.srl.treebank import BLANK, Block, Sentence, Treebank

MAX_WORDS = 1000
LAYOUTS: dict[str, Layout] = {
    layout.name: layout
    for layout in (
        heads.UP_ENGLISH,
        heads.UP_OTHERS,
        standoff.UP2,
        heads.CONLL2009,
        heads.CONLL2009_PREDICTED,
        spans.PROPBANK,
        spans.CONLL2012,
        spans.CONLL2005,
        spans.CONLL2005_FULL,
        spans.PROPS,
    )
}

# How the first word's line starts in each layout, with a tab between cells. The first match wins.
_CELL, _BRACKETS = r"[^\t]*\t", r"[^\t]*\*[^\t]*\t"
_FIRST_LINES = {
    "conll2009": rf"1\t({_CELL}){{5}}(?!\d+\t)({_CELL}){{2}}(\d+\t(\d+|_)|_\t\d+)\t({_CELL}){{2}}",
    "up1": rf"1\t({_CELL}){{4}}[^\t*]*\t(\d+|_)\t",
    "conll2012": rf"{_CELL}\d+\t\d+\t({_CELL}){{3}}([^\t*]*\t){{4}}{_BRACKETS}",
    "propbank": rf"{_CELL}\d+\t\d+\t({_CELL}){{3}}",
    "conll2005-full": rf"{_CELL}{_BRACKETS}[^\t*]*\t({_BRACKETS}){{3}}",
    "conll2005": rf"{_CELL}[^\t*]*\t{_BRACKETS}",
    "up2": rf"1\t{_CELL}((_|[^\t]+:\d[^\t]*)\t){{2}}$",
    "props": rf"{_CELL}({_BRACKETS})+$|-\t$",
}
# A file cannot tell which of its gold and predicted columns are wanted.
_TWINS = {heads.CONLL2009_PREDICTED.name: heads.CONLL2009}

Source = str | os.PathLike[str]
Data = Treebank | Source


def named(name: str) -> Layout:
    check_choice("layout", name, LAYOUTS)
    return LAYOUTS[name]


def _is_flagged(line: str) -> bool:
    layout = heads.UP_OTHERS
    return "Y" in line and layout.is_word(line) and layout.split(line)[8:9] == ["Y"]


def _recognise(lines: list[str], path: Path) -> Layout:
    if lines and lines[0].split() == standoff.HEADER.split():
        return standoff.UP2
    words = (
        (n, line) for n, line in enumerate(lines, 1) if line and heads.UP_ENGLISH.is_word(line)
    )
    number, first = next(words, (0, ""))
    if not first:
        raise InputError(f"{path} has no sentences.")
    cells = "\t".join(heads.UP_ENGLISH.split(first)[:100]) + "\t"
    name = next((name for name, start in _FIRST_LINES.items() if re.match(start, cells)), None)
    if name is None:
        raise InputError(
            f"{path}, line {number}: {first[:40]!r} does not start a sentence in a layout that we "
            "know: a corpus with roles has a word on each line, and a column for each predicate. "
            f"To learn what is amiss, name its layout with --format: {', '.join(LAYOUTS)}."
        )
    return heads.UP_OTHERS if name == "up1" and any(map(_is_flagged, lines)) else LAYOUTS[name]


def _check_named(layout: Layout, lines: list[str], path: Path) -> None:
    """Refuse a name that the file contradicts: its columns would be taken for others."""
    try:
        found = _recognise(lines, path)
    except InputError:
        return  # Parsing will tell what is amiss.
    if found in (layout, _TWINS.get(layout.name)):
        return
    rows = [found.split(line) for line in lines[:10_000] if line and found.is_word(line)]
    if found.name == "up1" and layout.name.startswith("conll2009"):
        fits = all(len(row) >= 12 and row[10] == row[11] == BLANK for row in rows)  # Not parsed.
    elif (found.name, layout.name) in (("up1", "up1-other"), ("propbank", "conll2012")):
        # The two agree up to the predicates, so either serves a file that marks none.
        fits = all(heads.EMPTY.issuperset(row[found.width - 1 : found.width]) for row in rows)
        fits = fits or (found.spans and not any("." in "".join(row[7:8]) for row in rows))
    else:
        fits = False
    if not fits:
        raise InputError(
            f"{path} has the columns of {found.name}, not those of {layout.name}. Leave out "
            f"--format, or give --format {found.name}."
        )


def _beside(path: Path, suffix: str) -> Path | None:
    """The file with this suffix in place of the path's own. Either may be compressed."""
    plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
    ends = (suffix + end for end in ("", *COMPRESSIONS) if suffix)
    others = (plain.with_suffix(case(end)) for end in ends for case in (str.lower, str.upper))
    return next((other for other in others if other not in (path, plain) and other.is_file()), None)


def is_layout(lines: list[str]) -> bool:
    try:
        return bool(_recognise(lines, Path()))
    except InputError:
        return False


def _lines(path: Path, encoding: str) -> list[str]:
    return [line.strip(" \t") for line in files.lines(path, files.check_encoding(encoding))]


def _without_syntax(layout: Layout) -> Layout:
    if isinstance(layout, spans.SpanLayout):
        return replace(
            layout, columns=tuple("-" if c in ("tag", "parse") else c for c in layout.columns)
        )
    return replace(layout, tag=(), head=()) if isinstance(layout, heads.HeadLayout) else layout


def _parse(block: Block, layout: Layout, path: Path, arguments: bool) -> Sentence:
    try:
        if len(block.places) > MAX_WORDS:
            cause = f"the sentence goes on past {MAX_WORDS:,} words, our limit"
            raise MalformedError(MAX_WORDS, cause)
        return layout.parse(block, arguments)
    except MalformedError as error:
        place = f"{path}, line {block.line_of(error.word)}"
        raise InputError(f"{place}: {error.cause} (read as {layout.name}).") from None


def read(
    path: Source,
    *,
    format: str | None = None,
    sentences: Source | None = None,
    encoding: str = "utf-8",
    arguments: bool = True,
    syntax: bool = True,
) -> Treebank:
    """Read a file, whose layout is told from its first line unless `format` names it.

    A file of roles alone is joined to `sentences`, by default the .conllu or .words file beside it.
    Without `arguments`, their columns are never looked at; nor without `syntax` are tags and trees.
    """
    layout, path = named(format) if format else None, resolve(path)
    lines = _lines(path, encoding)
    if layout:
        _check_named(layout, lines, path)
    layout = layout or _recognise(lines, path)
    layout = layout if syntax else _without_syntax(layout)
    parsed = [_parse(block, layout, path, arguments) for block in layout.blocks(lines)]
    if not parsed:
        raise InputError(f"{path} has no sentences.")
    treebank = Treebank(parsed, str(path), layout.name, layout.spans, (path,))
    if sentences and not layout.companion:
        raise UsageError(f"{path} has its own words, so it takes no --sentences.")
    if text := resolve(sentences) if sentences else _beside(path, layout.companion):
        joined = list(_joined(treebank, text, encoding))
        return replace(treebank, sentences=joined, files=(path, text))
    return treebank


def treebank_of(data: Data, arguments: bool = True, syntax: bool = True) -> Treebank:
    return data if isinstance(data, Treebank) else read(data, arguments=arguments, syntax=syntax)


def _identifier(sentence: Sentence) -> str | None:
    comments = sentence.block.lines[: sentence.block.places[0]]
    return next((line.split()[-1] for line in comments if line.startswith("# sent_id")), None)


def _bare(block: Block) -> Sentence:
    """A sentence of a file that has a word on each line, and nothing else."""
    words, blank = [block.lines[place] for place in block.places], [BLANK] * len(block.places)
    return Sentence(words, words, blank, blank, None, (), block)


def _companions(roles: Treebank, path: Path, encoding: str) -> list[Sentence]:
    """The sentence in `path` for each of the roles: by its sent_id, or else by its place."""
    if roles.spans:
        found = [_bare(block) for block in spans.PROPS.blocks(_lines(path, encoding))]
    else:
        layout = heads.UP_ENGLISH
        found = [_parse(b, layout, path, False) for b in layout.blocks(_lines(path, encoding))]
        known = {_identifier(sentence): sentence for sentence in found}
        wanted = list(map(_identifier, roles))
        if len(known) == len(found) and all(name and name in known for name in wanted):
            return [known[name] for name in wanted]
    if len(found) != len(roles):
        raise InputError(
            f"{roles.name} has {len(roles):,} sentences and {path} has {len(found):,}. Name the "
            "file that these roles belong to with --sentences."
        )
    return found


def _joined(roles: Treebank, path: Path, encoding: str) -> Iterator[Sentence]:
    for marked, text in zip(roles, _companions(roles, path, encoding), strict=True):
        if len(marked.words) != len(text.words):
            raise InputError(
                f"{roles.place(marked)}: this sentence has {len(marked.words)} words, but "
                f"{len(text.words)} in {path}, line {text.block.line_of(0)}."
            )
        yield replace(text, frames=marked.frames, block=marked.block)


def adapted(treebank: Treebank, layout: Layout) -> Treebank:
    """With the roles spelt as in the layout's corpora, and no C-V if it does not mark verbs."""
    if not layout.marks_verbs:
        treebank = treebank.without("C-V")
    return treebank.relabelled(lambda role: respell(role, layout.long_roles))


def target(treebank: Treebank, format: str | None) -> Layout:
    """The layout to write, if it can hold the treebank's arguments."""
    layout = named(format or treebank.layout)
    if layout.spans != treebank.spans:
        fitting = ", ".join(name for name, one in LAYOUTS.items() if one.spans == treebank.spans)
        raise UsageError(
            f"The arguments of {treebank.name} are {treebank.style}, which {layout.name} cannot "
            f"hold. Choose from {fitting}."
        )
    return layout


def write(treebank: Treebank, path: Source, *, format: str | None = None) -> None:
    """Write in the layout that was read, or in another, with its spelling of the roles."""
    layout = target(treebank, format)
    own = layout.name == treebank.layout
    with writing(path) as file:
        for number, sentence in enumerate(treebank if own else adapted(treebank, layout)):
            lines = layout.render(sentence, number, own)
            end = "\n" if lines[-1].startswith("#end") else "\n\n"
            file.write(("\n".join(lines) + end).encode())
