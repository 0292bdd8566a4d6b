from argparse import ArgumentParser, Namespace
from dataclasses import replace

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import figure, print_json, print_table
from embedkit.errors import UsageError
from embedkit.outputs import check_output
from embedkit.progress import log


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("reference", metavar="A.h5", help="the space to rotate onto")
    add("vectors", metavar="B.h5", help="the space to rotate")
    arguments.add_output(parser, "B-aligned.h5")
    add("-k", type=int, default=20, metavar="N", help="how many words to list (default: 20)")
    text = "list only from the N commonest shared words (default: %(default)s)"
    add("--among", type=int, default=5000, metavar="N", help=text)


def run(given: Namespace) -> None:
    from embedkit.store import load_vectors

    if given.k < 0:
        raise UsageError(f"-k must be 0 or more, not {given.k}.")
    paths = given.reference, given.vectors
    check_output(given.output, paths)
    result = embedkit.align(*map(load_vectors, paths), among=given.among)
    replace(result.vectors, recipe=replace(result.vectors.recipe, aligned=paths)).save(given.output)
    log.info(f"Wrote {given.output}. These words moved most, by cosine distance:")
    moved = result.moved[: given.k]
    if given.json:
        return print_json([{"word": word, "distance": distance} for word, distance in moved])
    print_table(((word, figure(distance)) for word, distance in moved), align="<>")
