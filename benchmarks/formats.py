"""Import and export text beside gensim, at a size that would take the sweep too long."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import KeyedVectors

from benchmarks import measure
from benchmarks.common import header, row
from benchmarks.measure import Cost
from embedkit import Embeddings
from embedkit.store import load_vectors

WORDS, DIM = 400_000, 300
# What a user of gensim would write, with the vectors kept in its own format.
GENSIM = {
    "export": "KeyedVectors.load(a, mmap='r').save_word2vec_format(b, binary='binary' in b)",
    "import": "KeyedVectors.load_word2vec_format(a, binary='binary' in a).save(b)",
    "similar": "print(KeyedVectors.load(a, mmap='r').most_similar(b))",
    "evaluate": "print(KeyedVectors.load(a, mmap='r').evaluate_word_pairs(b))",
}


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


if __name__ == "__main__":
    header("Whole process", "gensim, seconds", "GB", "embedkit, seconds", "GB", "Faster")
    with TemporaryDirectory() as name:
        convert(WORDS, "word2vec", Path(name))
