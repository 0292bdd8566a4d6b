from argparse import ArgumentParser, Namespace

import embedkit
from embedkit.cli import arguments, info


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_output(parser, "vectors.h5")
    arguments.add_corpus(parser)
    arguments.add_vectors(parser)


def run(given: Namespace) -> None:
    options = arguments.checked_options(given)
    info.save_and_report(embedkit.build(given.inputs, **options), given)
