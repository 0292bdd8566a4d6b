from argparse import ArgumentParser, Namespace

from embedkit.cli import arguments
from embedkit.cli.terminal import figure, print_json, print_table
from embedkit.errors import UsageError


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("vectors", metavar="vectors.h5")
    add(
        "words",
        nargs="+",
        type=arguments.word,
        metavar="WORD",
        help="several words are added together",
    )
    add(
        "--minus",
        action="append",
        default=[],
        type=arguments.word,
        metavar="WORD",
        help="subtract a word; repeats",
    )
    add("-k", type=int, default=10, metavar="N", help="how many neighbours (default: 10)")
    arguments.add_metric(parser)


def run(given: Namespace) -> None:
    from embedkit.store import load_vectors

    vectors = load_vectors(given.vectors)
    if given.words[1:] and any(sign in given.words and sign not in vectors for sign in "+-"):
        raise UsageError("Words are added without a sign, as in: king woman --minus man.")
    found = vectors.similar(given.words, given.k, minus=given.minus, metric=given.metric)
    if given.json:
        return print_json([{"word": word, "score": score} for word, score in found])
    print_table(((word, figure(score)) for word, score in found), align="<>")
