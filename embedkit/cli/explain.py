from argparse import ArgumentParser, Namespace
from dataclasses import asdict

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import figure, print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="exact counts, or vectors built with --reduce none")
    add("word", type=arguments.word, metavar="WORD")
    add(
        "other",
        nargs="?",
        type=arguments.word,
        metavar="WORD",
        help="list the contexts that the two share",
    )
    add("-k", type=int, default=10, metavar="N", help="how many contexts (default: 10)")
    add("--weight", metavar="SPEC", help="how to weight counts (default: mi)")


def run(given: Namespace) -> None:
    source = embedkit.load(given.file)
    reasons = embedkit.explain(source, given.word, given.other, k=given.k, weight=given.weight)
    if given.json:
        return print_json([asdict(reason) for reason in reasons])
    header = ["context", *filter(None, (given.word, given.other))]
    print_table([header, *([r.context, *map(figure, r.weights)] for r in reasons)], align="<>>")
