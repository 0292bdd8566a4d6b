from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import print_json, print_table
from embedkit.errors import UsageError
from embedkit.outputs import check_output
from embedkit.progress import log
from embedkit.spelling import printable

if TYPE_CHECKING:
    from embedkit.comparison import Comparison


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "--weight, --reduce and --dim repeat, as in --dim 50 --dim 100, and every combination is "
        "built. The default reductions are svd, pca, gaussian, sparse, cauchy and hash. Subwords "
        "are off unless asked. `embedkit methods` lists each SPEC and its keys."
    )
    text = "write this page, and a .json and a .csv file beside it"
    parser.add_argument("-o", "--output", type=Path, metavar="report.html", help=text)
    arguments.add_corpus(parser)
    arguments.add_vectors(parser, "append")
    add = partial(
        parser.add_argument_group("judging (each repeats)").add_argument,
        action="append",
        default=[],
    )
    add("--eval", metavar="SET", help="a similarity or analogy set")
    add("--with", dest="with_", metavar="VECTORS", help="add an .h5, word2vec or GloVe file")
    add(
        "--word",
        dest="words",
        type=arguments.word,
        metavar="WORD",
        help="show this word's neighbours in the report",
    )
    text = "add the F1 of a role labeller trained with each row's vectors, and with none"
    parser.add_argument("--srl", nargs=2, metavar=("TRAIN", "DEV"), help=text)
    text = "the same for a tagger: its accuracy, or its F1 on chunks"
    parser.add_argument("--tag", nargs=2, metavar=("TRAIN", "DEV"), help=text)
    parser.add_argument("--label", metavar="COLUMN", help="for --tag (default: upos, or the last)")


def check_order(typed: Sequence[str], given: Namespace) -> None:
    """In `corpus --eval a b`, the second set would be read as more of the corpus."""
    for option, value, stray in zip(typed, typed[1:], typed[2:], strict=False):
        repeats = option in ("--eval", "--with", "--word", "--weight", "--reduce", "--dim")
        if repeats and stray in given.inputs[1:]:
            raise UsageError(
                f"{option} takes one value, so repeat it: {option} {value} {option} {stray}. If "
                f"{stray} is part of the corpus, put it beside {given.inputs[0]}."
            )


def run(given: Namespace) -> None:
    from embedkit.comparison import report

    for path in report.paths(given.output) if given.output else ():
        trials = [*(given.srl or ()), *(given.tag or ())]
        check_output(path, [*given.inputs, *given.eval, *given.with_, *trials, given.vocab or ""])
    result = embedkit.compare(given.inputs, **arguments.options(given))
    try:
        if given.output:
            report.write(result, given.output)
            log.info(f"Wrote {', '.join(map(str, report.paths(given.output)))}.")
    finally:  # The figures took long to get, so a full disk must not lose them.
        _print(result, given.json)


def _print(result: "Comparison", as_json: bool) -> None:
    if as_json:
        return print_json([asdict(row) for row in result.rows])
    table = result.table()
    print_table(table, align="<<".ljust(len(table[0]), ">"))
    if legend := result.legend():
        print("", *map(printable, legend), sep="\n")
    if winner := result.winner:
        print(f"\nIn the grid, the best {result.criterion} comes from:")
        print(printable(str(winner.command)))
