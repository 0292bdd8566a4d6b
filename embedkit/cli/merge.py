from argparse import ArgumentParser, Namespace

import embedkit
from embedkit.cli import arguments, info
from embedkit.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="COUNTS", help="files from `embedkit count`")
    arguments.add_output(parser, "counts.h5")
    arguments.add_machine(parser)


def run(given: Namespace) -> None:
    check_output(given.output, given.inputs)
    info.save_and_report(embedkit.merge(given.inputs, **arguments.options(given)), given)
