import time
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import print_json, print_table
from embedkit.datasets import bundled
from embedkit.docstrings import paragraphs
from embedkit.outputs import check_output
from embedkit.progress import log

WORDS = ("file", "error", "integer", "three", "larger", "socket", "gaussian")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="vectors.h5", help="keep the vectors")
    arguments.add_threads_and_seed(parser)


def _label_roles(vectors: "embedkit.Embeddings", given: Namespace) -> dict[str, Any]:
    from embedkit import srl

    log.info("Training a role labeller with them, on a small model-written, model-labelled sample.")
    options = {"vectors": vectors, "threads": given.threads, "seed": given.seed}
    gold = srl.read(bundled("srl-dev.conll"))
    found = srl.train(bundled("srl-train.conll"), **options).predict(gold, predicates="predict")
    frames = [one.bracketed(frame) for one in found[:4] for frame in one.frames]
    return {"f1": srl.score(gold, found).f1, "frames": frames}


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
    roles = _label_roles(vectors, given)
    if given.json:
        return print_json({"neighbours": neighbours, "srl": roles})
    print_table((word, ", ".join(near)) for word, near in neighbours.items())
    print("", *roles["frames"], f"F1 on the sample's held-out part: {roles['f1']:.1f}", sep="\n")
