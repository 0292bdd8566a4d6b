import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import print_json, print_table
from embedkit.docstrings import paragraphs
from embedkit.outputs import check_output
from embedkit.progress import log

WORDS = ("file", "error", "integer", "three", "larger", "socket", "gaussian")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="vectors.h5", help="keep the vectors")
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    if given.output:
        check_output(given.output, [])
    with TemporaryDirectory() as folder:
        log.info("Collecting the docstrings of Python and of the installed libraries.")
        text = Path(folder, "docstrings.txt")
        text.write_text("\n".join(paragraphs()), encoding="utf-8")
        started = time.perf_counter()
        vectors = embedkit.build(text, dim=100, threads=given.threads, seed=given.seed)
        log.info(f"Built the vectors in {time.perf_counter() - started:.1f} s.")
    if given.output:
        vectors.save(given.output)
    neighbours = {w: [near for near, _ in vectors.similar(w, 6)] for w in WORDS if w in vectors}
    if given.json:
        return print_json({"neighbours": neighbours})
    print_table((word, ", ".join(near)) for word, near in neighbours.items())
