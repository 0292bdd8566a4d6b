"""The headline results, on the benchmark corpus."""

import numpy as np
import pytest

import embedkit

SIMILARITY = ["ws353.csv", "men.txt", "simlex999.txt", "rw.txt", "mturk771.csv", "simverb3500.txt"]


def build(data, **options):
    return embedkit.build(data / "text/wiki-17m.txt", tokenizer="whitespace", **options)


def mean_similarity(data, vectors):
    scores = embedkit.evaluate(vectors, [data / "eval" / name for name in SIMILARITY])
    return np.mean([score.score for score in scores])


def test_the_counts_have_gloves_number_of_cells(data):
    options = {"tokenizer": "whitespace", "context": "window:size=5,decay=harmonic"}
    counts = embedkit.count(data / "text/wiki-17m.txt", **options)
    assert (len(counts.words), counts.matrix.nnz) == (72_774, 29_754_671)


def test_the_default_recipe(data):
    vectors = build(data)
    google, msr = embedkit.evaluate(vectors, [data / "eval/google.txt", data / "eval/msr.txt"])
    parts = {section.section: section.score for section in google.sections}
    assert mean_similarity(data, vectors) >= 0.51
    assert parts["semantic"] >= 0.53
    assert min(parts["syntactic"], msr.score) >= 0.73
    assert embedkit.evaluate(vectors, data / "eval/rw.txt", compose=True)[0].used == 2034
    near = set(dict(vectors.similar("hat")))
    assert not near & {"that", "chat", "what"}
    assert near & {"shirt", "jacket", "coat", "trousers", "wearing"}


def test_the_classic_recipe(data):
    vectors = build(data, preset="classic")
    assert mean_similarity(data, vectors) >= 0.43
    assert embedkit.evaluate(vectors, data / "eval/google.txt")[0].score >= 0.37


def test_the_sketch(data):
    assert mean_similarity(data, build(data, preset="sketch", dim=500)) >= 0.32


@pytest.mark.parametrize(
    ("corpus", "word", "neighbour"),
    [("de-klexikon", "Hund", "katze"), ("ru-taiga", "он", "она"), ("zh-wikipedia", "東", "西")],
)
def test_other_languages_get_sensible_neighbours(data, corpus, word, neighbour):
    assert neighbour in dict(embedkit.build(data / f"text/{corpus}.txt").similar(word))
