from argparse import ArgumentParser, Namespace
from typing import Any, cast

from embedkit.cli import arguments, info
from embedkit.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "`embedkit methods` lists each SPEC and its keys."
    arguments.add_output(parser, "vectors.h5")
    arguments.add_corpus(parser)
    arguments.add_vectors(parser)


def run(given: Namespace) -> None:
    check_output(given.output, [*given.inputs, given.vocab or ""])
    from embedkit.pipeline import building

    with building(given.inputs, cast(Any, arguments.options(given))) as result:
        info.save_and_report(result, given)
