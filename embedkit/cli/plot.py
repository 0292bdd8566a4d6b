from argparse import ArgumentParser, Namespace

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import print_json
from embedkit.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("vectors", metavar="vectors.h5")
    add(
        "words",
        nargs="*",
        default=[],
        type=arguments.word,
        metavar="WORD",
        help="default: the 100 commonest",
    )
    arguments.add_output(parser, "map.png")
    text = "neighbours to add for each word (default: 15 for one or two words, otherwise 0)"
    add("-k", "--neighbours", type=int, metavar="N", help=text)


def run(given: Namespace) -> None:
    from embedkit.store import load_vectors

    check_output(given.output, [given.vectors])
    vectors = load_vectors(given.vectors)
    places = embedkit.plot(vectors, given.output, given.words, neighbours=given.neighbours)
    if given.json:
        print_json([{"word": word, "x": x, "y": y} for word, (x, y) in places.items()])
