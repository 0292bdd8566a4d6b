from argparse import ArgumentParser, Namespace

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import print_json
from embedkit.outputs import check_output
from embedkit.progress import log


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "For projector and glove-counts, OUT is a folder that gets two files."
    add = parser.add_argument
    add("file", metavar="FILE", help="vectors or counts")
    text = "word2vec, word2vec-binary, glove, projector or npz; counts: glove-counts, matrix-market"
    add("--to", required=True, metavar="FORMAT", help=text)
    arguments.add_output(parser, "OUT")
    add("--force", action="store_true", help="export even vectors that cosine does not suit")
    arguments.add_threads(parser)


def run(given: Namespace) -> None:
    from embedkit.store.export import paths
    from embedkit.threads import using

    written = paths(given.output, given.to)
    for path in written if written[0].parent.is_dir() else [given.output]:
        check_output(path, [given.file])
    with using(given.threads):
        source = embedkit.load(given.file)
        embedkit.export(source, given.output, given.to, force=given.force)
    words = len(source.words)
    dim = source.dim if isinstance(source, embedkit.Embeddings) else len(source.contexts)
    columns = "dimensions" if isinstance(source, embedkit.Embeddings) else "contexts"
    log.info(f"Wrote {', '.join(map(str, written))}: {words:,} words, {dim:,} {columns}.")
    if given.json:
        names = list(map(str, written))
        print_json({"output": str(given.output), "files": names, "words": words, "dim": dim})
