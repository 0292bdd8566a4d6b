from argparse import ArgumentParser, Namespace

import embedkit
from embedkit.cli import arguments, info
from embedkit.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_output(parser, "vectors.h5")
    arguments.add_corpus(parser)
    arguments.add_vectors(parser)


def run(given: Namespace) -> None:
    check_output(given.output, [*given.inputs, given.vocab or ""])
    info.save_and_report(embedkit.build(given.inputs, **arguments.options(given)), given)
