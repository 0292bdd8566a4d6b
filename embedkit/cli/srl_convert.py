from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from embedkit.cli import arguments, srl
from embedkit.cli.terminal import print_json
from embedkit.outputs import check_output
from embedkit.progress import log

if TYPE_CHECKING:
    from embedkit.srl import Treebank


def add_target(parser: ArgumentParser, required: bool) -> None:
    text = "the layout to write, one of those of --format" + " (default: the input's)" * (
        not required
    )
    parser.add_argument("--to", required=required, metavar="LAYOUT", help=text)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help=srl.DATA)
    add_target(parser, required=True)
    arguments.add_output(parser, "OUT")
    srl.add_reading(parser)


def write(treebank: "Treebank", given: Namespace) -> None:
    from embedkit.srl import formats

    formats.write(treebank, given.output, format=given.to)
    frames = treebank.frames
    counts = {"sentences": len(treebank), "predicates": len(frames)}
    counts["arguments"] = sum(len(frame.arguments) for frame in frames)
    log.info(f"Wrote {given.output}: {', '.join(f'{n:,} {what}' for what, n in counts.items())}.")
    if given.json:
        print_json({"output": str(given.output)} | counts)


def run(given: Namespace) -> None:
    check_output(given.output, [given.data, given.sentences or ""])
    write(srl.read(given.data, given), given)
