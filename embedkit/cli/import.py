from argparse import ArgumentParser, Namespace

from embedkit.cli import arguments, info
from embedkit.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "word2vec (text or binary), GloVe, fastText's .vec or npz, or the projector's folder"
    add("file", metavar="FILE", help=text)
    arguments.add_output(parser, "vectors.h5")
    add("--format", metavar="NAME", help="word2vec, word2vec-binary or glove (default: recognised)")
    add("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
    arguments.add_threads(parser)


def run(given: Namespace) -> None:
    from embedkit.store import load_vectors
    from embedkit.threads import using

    check_output(given.output, [given.file])
    with using(given.threads):
        vectors = load_vectors(given.file, format=given.format, encoding=given.encoding)
    info.save_and_report(vectors, given)
