"""Whole commands beside their peers, which are run afresh. Ours are the median of three runs."""

import os
import sys
from pathlib import Path

import numpy as np
from scipy import sparse

import embedkit
from benchmarks import measure, peers
from benchmarks.common import Data, header, row, run_parts
from benchmarks.measure import Cost
from embedkit.store import load_vectors

PREPARED = ("--tokenizer", "whitespace")
HARMONIC = ("--context", "window:size=5,decay=harmonic")
PRESETS = {
    "best": (),
    "classic": ("--preset", "classic"),
    "sketch": ("--preset", "sketch", "--dim", 500),
}


def median(*arguments: object) -> Cost:
    return sorted((measure.embedkit(*arguments) for _ in range(3)), key=lambda c: c.seconds)[1]


def show(name: str, cost: Cost, peer: Cost | None = None, *more: object) -> None:
    ratio = f"{peer.seconds / cost.seconds:.1f}x" if peer else ""
    row(name, f"{cost.seconds:.2f}", f"{cost.peak_gb:.2f}", ratio, *more)


def check_equal_to_glove(ours: Path, folder: Path) -> None:
    counts = embedkit.load(ours)
    words = [
        line.rsplit(b" ", 1)[0].decode()
        for line in (folder / "vocab.txt").read_bytes().splitlines()
    ]
    rows = np.array([-1, *map(counts.vocabulary.row, words)])
    cells = np.fromfile(folder / "cooccurrence.bin", "i4,i4,f8")
    theirs = sparse.csr_array((cells["f2"], (rows[cells["f0"]], rows[cells["f1"]])))
    matrix: sparse.csr_array = counts.matrix
    if not np.array_equal(theirs.indices, matrix.indices) or not np.allclose(
        theirs.data, matrix.data, 1e-9, 0
    ):
        sys.exit("The counts differ from GloVe's.")
    print(f"\nAll {theirs.nnz:,} cells equal GloVe's.")


def counting(data: Data, folder: Path, glove: Path | None) -> None:
    header("Counting", "Seconds", "Peak GB", "Faster than GloVe")
    corpus, out = data.text("wiki-17m"), folder / "counts.h5"
    peer = peers.count_glove(glove, corpus, folder) if glove else None
    if peer:
        show("GloVe `vocab_count` + `cooccur`", peer)
    show("`count`, raw enwiki-1.txt", median("count", data.text("enwiki-1"), *HARMONIC, "-o", out))
    show("`count`", median("count", corpus, *PREPARED, *HARMONIC, "-o", out), peer)
    if peer:
        check_equal_to_glove(out, folder)


def building(data: Data, folder: Path, glove: Path | None) -> None:
    header("Building", "Seconds", "Peak GB", "Faster than CBOW", "Mean similarity", "Google")

    def scores(path: Path) -> list[float]:
        return [*map(data.scores(load_vectors(path)).__getitem__, ("mean", "google"))]

    corpus, out = data.text("wiki-17m"), folder / "vectors.h5"
    peer = peers.train_gensim("cbow", corpus, folder)
    show("gensim CBOW", peer, None, *scores(folder / "vectors.bin"))
    for name, options in PRESETS.items():
        show(
            f"`{name}`", median("build", corpus, *PREPARED, *options, "-o", out), peer, *scores(out)
        )
    cost = median("build", data.text("wiki-67m"), *PREPARED, "-o", out)
    show("`best`, wiki-67m.txt", cost, None, *scores(out))


def starting(data: Data, folder: Path, glove: Path | None) -> None:
    header("Starting", "Seconds", "Peak GB", "")
    out = folder / "vectors.h5"
    measure.embedkit("build", data.text("wiki-17m"), *PREPARED, "-o", out)
    show("`--help`", median("--help"))
    show("`similar`", median("similar", out, "king"))
    small = "build", data.text("ru-taiga"), "-o", out
    show("`build`, ru-taiga.txt", median(*small))
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty-cache")
    show("The same, compiling its kernels", measure.embedkit(*small))
    del os.environ["NUMBA_CACHE_DIR"]


if __name__ == "__main__":
    run_parts(__doc__, counting, building, starting)
