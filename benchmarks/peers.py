"""Train the peers' vectors. A run takes minutes, so it is kept in a cache folder with its cost."""

import argparse
import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.measure import Cost, run
from embedkit import Embeddings
from embedkit.store import load_vectors

CACHE = Path.home() / ".cache" / "embedkit-benchmarks"
THREADS = 2
DIM = 300
MIN_COUNT = 5

GENSIM: dict[str, dict[str, float]] = {
    "cbow": {},
    "cbow-seed-2": {"seed": 2},
    "skipgram": {"sg": 1},
    "skipgram-tuned": {"sg": 1, "window": 10, "sample": 1e-4, "epochs": 15},
}
TRAIN_GENSIM = """
import json, sys
from gensim.models import Word2Vec
corpus, options, output = sys.argv[1:]
Word2Vec(corpus_file=corpus, **json.loads(options)).wv.save_word2vec_format(output, binary=True)
"""


@dataclass(frozen=True)
class Trained:
    folder: Path
    cost: Cost

    def vectors(self) -> Embeddings:
        files = (self.folder / f"vectors.{suffix}" for suffix in ("vec", "txt", "bin"))
        return load_vectors(next(filter(Path.exists, files)))


def train_gensim(name: str, corpus: Path, folder: Path) -> Cost:
    options = {"vector_size": DIM, "min_count": MIN_COUNT, "workers": THREADS, **GENSIM[name]}
    output = folder / "vectors.bin"
    return run(sys.executable, "-c", TRAIN_GENSIM, corpus, json.dumps(options), output)


def train_fasttext(corpus: Path, folder: Path) -> Cost:
    options = f"-dim {DIM} -minCount {MIN_COUNT} -thread {THREADS} -verbose 0".split()
    return run("fasttext", "skipgram", "-input", corpus, "-output", folder / "vectors", *options)


def count_glove(programs: Path, corpus: Path, folder: Path, memory: int = 4) -> Cost:
    """Write GloVe's vocab.txt and cooccurrence.bin for a harmonic window of 5."""
    vocab = folder / "vocab.txt"
    cost = run(programs / "vocab_count", "-min-count", MIN_COUNT, stdin=corpus, stdout=vocab)
    options = ["-vocab-file", vocab, "-window-size", 5, "-overflow-file", folder / "overflow"]
    cells = folder / "cooccurrence.bin"
    return cost + run(programs / "cooccur", *options, "-memory", memory, stdin=corpus, stdout=cells)


def train_glove(programs: Path, corpus: Path, folder: Path) -> Cost:
    cells, shuffled = folder / "cooccurrence.bin", folder / "shuffled.bin"
    cost = count_glove(programs, corpus, folder)
    cost += run(programs / "shuffle", "-temp-file", folder / "part", stdin=cells, stdout=shuffled)
    files = ["-input-file", shuffled, "-vocab-file", folder / "vocab.txt"]
    options = f"-vector-size {DIM} -threads {THREADS} -x-max 10 -iter 15 -write-header 1".split()
    return cost + run(programs / "glove", *files, *options, "-save-file", folder / "vectors")


def trained(name: str, corpus: Path, glove: Path | None = None) -> Trained:
    """The peer's run on this corpus, from the cache if it is there."""
    folder = CACHE / corpus.stem / name
    record = folder / "cost.json"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        if name in GENSIM:
            cost = train_gensim(name, corpus, folder)
        elif name == "fasttext":
            cost = train_fasttext(corpus, folder)
        elif glove is None:
            sys.exit("Give the folder of GloVe's programs with --glove.")
        else:
            cost = train_glove(glove, corpus, folder)
        record.write_text(json.dumps(asdict(cost)))
    return Trained(folder, Cost(**json.loads(record.read_text())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("peers", nargs="+", choices=[*GENSIM, "fasttext", "glove"])
    parser.add_argument("--glove", type=Path, help="the folder of GloVe's programs")
    arguments = parser.parse_args()
    for peer in arguments.peers:
        print(peer, trained(peer, arguments.corpus, arguments.glove).cost, flush=True)
