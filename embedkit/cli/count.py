from argparse import ArgumentParser, Namespace

import embedkit
from embedkit.cli import arguments, info


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_output(parser, "counts.h5")
    arguments.add_corpus(parser)
    parser.add_argument("--dim", type=int, metavar="N", help="the buckets of --preset sketch")


def run(given: Namespace) -> None:
    options = arguments.checked_options(given)
    info.save_and_report(embedkit.count(given.inputs, **options), given)
