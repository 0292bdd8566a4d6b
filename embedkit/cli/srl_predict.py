import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedkit.cli import arguments, srl
from embedkit.cli.srl_convert import add_target, write
from embedkit.errors import UsageError
from embedkit.locations import suffix_of
from embedkit.outputs import check_output, writing
from embedkit.progress import log
from embedkit.spelling import printable

if TYPE_CHECKING:
    from embedkit.srl.treebank import Sentence, Treebank


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "A model that needs no parser also takes plain text, a sentence to a line (--format text). "
        "Its frames are shown in brackets, or as JSON, unless --to names a layout."
    )
    add = parser.add_argument
    add("model", metavar="model.h5")
    text = "a parser's output or a corpus, whose argument columns are never read, or plain text"
    add("data", metavar="DATA", help=text)
    text = "the file to write (default: show the frames)"
    add("-o", "--output", type=Path, metavar="OUT", help=text)
    text = "for the whole file (default: given if it marks any, or else predict)"
    add("--predicates", choices=("given", "predict"), help=text)
    add("--inference", metavar="SPEC", help="default: the one that the model was trained with")
    add_target(parser, required=False)
    srl.add_reading(parser)
    arguments.add_threads_and_seed(parser)


def _described(sentence: "Sentence") -> dict[str, Any]:
    words = list(sentence.words)
    frames = [
        {
            "predicate": frame.predicate,
            "roleset": frame.roleset,
            "arguments": [
                {"role": role, "start": start, "end": end, "text": " ".join(words[start:end])}
                for role, start, end, _ in frame.arguments
            ],
            "bracketed": sentence.bracketed(frame),
        }
        for frame in sentence.frames
    ]
    return {"line": sentence.block.line_of(0), "words": words, "frames": frames}


def _shown(found: "Treebank", as_json: bool) -> str:
    """A line for each frame, or the bare sentence if it has none, and a blank line between."""
    if as_json:
        return json.dumps(list(map(_described, found)), indent=2)
    blocks = (list(map(one.bracketed, one.frames)) or [" ".join(one.words)] for one in found)
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks)


def run(given: Namespace) -> None:
    from embedkit.srl import formats, load
    from embedkit.srl.treebank import TEXT

    if given.output:
        check_output(given.output, [given.model, given.data, given.sentences or ""])
    elif given.to:
        raise UsageError("--to needs a file to write. Name one with -o.")
    model = load(given.model)
    reading = {name: getattr(given, name) for name in ("format", "sentences", "encoding")}
    data = model.read(given.data, keep_syntax=bool(given.to), **reading)
    in_layout = given.output and (given.to or data.layout != TEXT)
    if in_layout:
        check_output(given.output, data.files)
        formats.target(data, given.to)
    elif given.output and suffix_of(given.output.name).startswith((".conll", ".props")):
        raise UsageError(
            f"Plain text has no layout to write {given.output} in. Name one with --to, or end the "
            "name in .txt or .json."
        )
    options = {name: getattr(given, name) for name in ("predicates", "inference", "threads")}
    found = model.predict(data, **options)
    if in_layout:
        return write(found, given)
    if given.output:
        as_json = given.json or given.output.suffix.lower() == ".json"
        with writing(given.output) as file:
            file.write(f"{_shown(found, as_json)}\n".encode())
        log.info(f"Wrote {given.output}: {len(found):,} sentences, {len(found.frames):,} frames.")
    if given.json or not given.output:
        print(_shown(found, given.json))
