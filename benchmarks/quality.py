"""The default recipe's scores: beside the peers, by ingredient, and on other corpora."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import spearmanr

import embedkit
from benchmarks import peers
from benchmarks.common import COLUMNS, Data, header, parser, row, shared_neighbours
from embedkit import Embeddings
from embedkit.evaluation.sets import SimilaritySet, read_set
from embedkit.metrics import cosine
from embedkit.options import PRESETS, Options
from embedkit.subwords import Settings, with_subwords

BRIEF = ("mean", "semantic", "syntactic", "msr")


def build(corpus: Path, options: Options | None = None) -> Embeddings:
    return embedkit.build(corpus, **Options(tokenizer="whitespace") | (options or Options()))


def show(data: Data, name: str, vectors: Embeddings, columns: tuple[str, ...] = BRIEF) -> None:
    row(name, *map(data.scores(vectors).__getitem__, columns))


def fasttext_on_rare_words(data: Data, folder: Path) -> float | None:
    pairs = read_set(data.set("rw"))
    assert isinstance(pairs, SimilaritySet)
    words = "\n".join(word.lower() for pair in pairs.pairs for word in pair)
    command = ["fasttext", "print-word-vectors", str(folder / "vectors.bin")]
    lines = subprocess.check_output(command, input=words, text=True).splitlines()
    rows = np.array([line.split()[1:] for line in lines], float)
    return float(spearmanr(cosine(rows[::2], rows[1::2]), pairs.ratings).statistic)


def beside_peers(data: Data) -> None:
    header("Vectors", *COLUMNS)
    corpus = data.text("wiki-17m")
    for name in ("cbow", "skipgram", "skipgram-tuned", "fasttext"):
        show(data, name, peers.trained(name, corpus).vectors(), COLUMNS)
    ours = build(corpus)
    show(data, "embedkit", ours, COLUMNS)
    [rare] = embedkit.evaluate(ours, data.set("rw"), compose=True)
    header("All of RW", "Pairs", "Spearman")
    row("embedkit", rare.used, rare.score)
    row(
        "fasttext",
        rare.total,
        fasttext_on_rare_words(data, peers.trained("fasttext", corpus).folder),
    )


def stability(data: Data) -> None:
    header("Two seeds", "Neighbours shared")
    corpus = data.text("wiki-17m")
    runs = {
        "embedkit": [build(corpus, {"seed": seed}) for seed in (0, 1)],
        "cbow": [peers.trained(name, corpus).vectors() for name in ("cbow", "cbow-seed-2")],
    }
    for name, (one, other) in runs.items():
        row(name, shared_neighbours(one.matrix, other.lookup(one.words)))


def ingredients(data: Data) -> None:
    header("Recipe", *BRIEF)
    corpus, best, options = data.text("wiki-17m"), PRESETS["best"], Options(preset="classic")
    assert isinstance(best["context"], list)
    steps: dict[str, Options] = {
        "`classic`": {},
        "+ the wide, subsampled window": {"context": best["context"][0]},
        "+ `root` for `ppmi`": {"weight": best["weight"]},
        "+ the position view": {"context": best["context"]},
        "+ power 0.3, and axes from common words": {"reduce": best["reduce"]},
    }
    for name, step in steps.items():
        options |= step
        show(data, name, vectors := build(corpus, options))
    for name, settings in {"+ whitening": Settings(share=0), "+ n-grams": Settings()}.items():
        matrix, _ = with_subwords(vectors.vocabulary, vectors.matrix, settings)
        show(data, name, replace(vectors, matrix=matrix))


def other_corpora(data: Data) -> None:
    header("Corpus", "Preset", "Words", *BRIEF)
    with TemporaryDirectory() as folder, data.text("enwiki-4").open(encoding="utf-8") as file:
        text, corpora = file.read(10**7), {}
        starts = [word.start() for word in re.finditer(r"\S+", text)]
        for tokens in (10**5, 10**6):
            corpora[f"{tokens:,} tokens of enwiki-4.txt"] = path = Path(folder, str(tokens))
            path.write_text(text[: starts[tokens]], "utf-8")
        corpora |= {f"{name}.txt": data.text(name) for name in ("enwiki-4", "wiki-67m")}
        for name, path in corpora.items():
            for preset in ("classic", "best"):
                vectors = embedkit.build(path, preset=preset)
                row(
                    name, preset, f"{len(vectors):,}", *map(data.scores(vectors).__getitem__, BRIEF)
                )


PARTS = {part.__name__: part for part in (beside_peers, stability, ingredients, other_corpora)}

if __name__ == "__main__":
    given = parser(__doc__, PARTS).parse_args()
    for name in given.only:
        PARTS[name](given.data)
