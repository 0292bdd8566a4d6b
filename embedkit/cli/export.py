from argparse import ArgumentParser, Namespace

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import print_json
from embedkit.outputs import check_output
from embedkit.progress import log


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("vectors", metavar="vectors.h5")
    add("--to", required=True, metavar="FORMAT", help="word2vec, word2vec-binary or glove")
    arguments.add_output(parser, "OUT")
    add("--force", action="store_true", help="export even vectors that cosine does not suit")


def run(given: Namespace) -> None:
    from embedkit.store import load_vectors

    check_output(given.output, [given.vectors])
    vectors = load_vectors(given.vectors)
    embedkit.export(vectors, given.output, given.to, force=given.force)
    log.info(f"Wrote {given.output}: {len(vectors):,} words, {vectors.dim:,} dimensions.")
    if given.json:
        print_json({"output": str(given.output), "words": len(vectors), "dim": vectors.dim})
