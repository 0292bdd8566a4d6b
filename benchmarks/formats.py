"""Time import, export and look-ups beside gensim, after checking that the results agree."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
from gensim.models import KeyedVectors

import embedkit
from benchmarks import measure
from benchmarks.common import Data, header, parser, row
from benchmarks.measure import Cost
from embedkit import Embeddings
from embedkit.store import load_vectors

DIM = 300
SIZES = {"large": 400_000, "small": 2000}
# What a user of gensim would write, with the vectors kept in its own format.
GENSIM = {
    "export": "KeyedVectors.load(a, mmap='r').save_word2vec_format(b, binary='binary' in b)",
    "import": "KeyedVectors.load_word2vec_format(a, binary='binary' in a).save(b)",
    "similar": "print(KeyedVectors.load(a, mmap='r').most_similar(b))",
    "evaluate": "print(KeyedVectors.load(a, mmap='r').evaluate_word_pairs(b))",
}
Result = TypeVar("Result")


def gensim(job: str, *paths: object) -> Cost:
    script = (
        f"import sys; from gensim.models import KeyedVectors; a, b = sys.argv[1:]; {GENSIM[job]}"
    )
    return measure.run(sys.executable, "-c", script, *paths)


def beside(job: str, theirs: Cost, ours: Cost) -> None:
    figures = (f"{n:.2f}" for cost in (theirs, ours) for n in (cost.seconds, cost.peak_gb))
    row(job, *figures, f"{theirs.seconds / ours.seconds:.1f}x")


def stored(vectors: Embeddings, folder: Path) -> tuple[Path, Path]:
    vectors.save(folder / "v.h5")
    vectors.to_gensim().save(str(folder / "v.kv"))
    return folder / "v.h5", folder / "v.kv"


def convert(words: int, to: str, folder: Path) -> None:
    matrix = np.random.default_rng(0).standard_normal((words, DIM), np.float32) / 3
    vectors = Embeddings.from_arrays(map("word{}".format, range(words)), matrix)
    h5, kv = stored(vectors, folder)
    ours, theirs = folder / f"ours.{to}", folder / f"theirs.{to}"
    written = gensim("export", kv, theirs), measure.embedkit("export", h5, "--to", to, "-o", ours)
    # Each reads what the other wrote.
    read = gensim("import", ours, kv), measure.embedkit("import", theirs, "-o", h5)
    for found in (load_vectors(h5), Embeddings.from_gensim(KeyedVectors.load(str(kv)))):
        assert found.words == vectors.words and np.array_equal(found.matrix, matrix)
    beside(f"Export {words:,} as {to}", *written)
    beside(f"Import {words:,} from {to}", *read)


def clocked(job: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return job(), time.perf_counter() - started


def query(data: Data, path: Path, folder: Path) -> None:
    vectors, pairs, analogies = load_vectors(path), data.set("simverb3500"), data.set("google")
    h5, kv = stored(vectors, folder)
    rated = (line.split("\t") for line in pairs.read_text().splitlines())
    (pairs := folder / "pairs").write_text("".join(f"{c[0]}\t{c[1]}\t{c[3]}\n" for c in rated))
    keyed, words = vectors.to_gensim(), vectors.words[:2000]
    [score] = embedkit.evaluate(vectors, pairs)
    assert abs(score.score - keyed.evaluate_word_pairs(pairs)[1][0]) < 1e-4
    beside("similar", gensim("similar", kv, "king"), measure.embedkit("similar", h5, "king"))
    beside("evaluate", gensim("evaluate", kv, pairs), measure.embedkit("evaluate", h5, pairs))
    header("In one process", "gensim, seconds", "embedkit, seconds", "Faster")
    theirs, slow = clocked(lambda: [keyed.most_similar(word) for word in words])
    ours, fast = clocked(lambda: vectors.neighbours(words))
    assert np.allclose([n[-1][1] for n in ours], [n[-1][1] for n in theirs], atol=1e-5)
    row(f"Neighbours of {len(words):,} words", slow, fast, f"{slow / fast:.1f}x")
    accuracy, slow = clocked(lambda: keyed.evaluate_word_analogies(analogies, 30_000)[0])
    score, fast = clocked(lambda: embedkit.evaluate(vectors, analogies)[0])
    assert abs(score.score - accuracy) < 1e-3
    row("The Google analogies", slow, fast, f"{slow / fast:.1f}x")


if __name__ == "__main__":
    jobs = {f"{size}-{to}": (n, to) for size, n in SIZES.items() for to in ("text", "binary")}
    options = parser(__doc__, [*jobs, "queries"])
    options.add_argument("--vectors", type=Path, help="for the queries (default: built anew)")
    given = options.parse_args()
    header("Whole process", "gensim, seconds", "GB", "embedkit, seconds", "GB", "Faster")
    for part in given.only:
        with TemporaryDirectory() as name:
            folder = Path(name)
            if part in jobs:
                words, kind = jobs[part]
                convert(words, "word2vec" if kind == "text" else "word2vec-binary", folder)
            else:
                if not given.vectors:
                    embedkit.build(given.data.text("wiki-17m")).save(folder / "built.h5")
                query(given.data, given.vectors or folder / "built.h5", folder)
