import doctest
import os
import subprocess
import sys
import tracemalloc
from itertools import product

import numpy as np
import pytest

import embedkit
from embedkit import InputError, UsageError, pipeline
from embedkit import sklearn as transformers
from embedkit.reduction import Reduction
from embedkit.weighting import Weighting


@pytest.mark.parametrize("module", [pipeline, transformers])
def test_the_docstrings_examples_run(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed


@pytest.mark.parametrize(
    "options",
    [{}, {"preset": "classic"}, {"preset": "sketch", "dim": 200}, {"sketch": 400}]
    + [{"preset": "classic", "reduce": name} for name in ("pca", "skipgram")],
)
def test_neighbours_share_their_topic(topical_lines, options):
    vectors = embedkit.build(topical_lines, **{"dim": 12, **options})
    assert all(word.startswith("pink") for word, _ in vectors.similar("pink3", k=5))


def test_every_weighting_combines_with_every_reduction(topical_lines):
    counts = embedkit.count(topical_lines[:200], context=["window", "document"])
    for weight, (name, method) in product(Weighting.known, Reduction.known.items()):
        if weight == "none" or not method.takes_counts:
            dim = None if name == "none" else 4
            vectors = embedkit.build(counts, weight=weight, reduce=name, dim=dim)
            assert np.isfinite(vectors.lengths).all() and vectors.lengths.any()


def test_views_are_weighted_apart_and_scaled_by_their_mix(topical_lines):
    def build(*contexts):
        return embedkit.build(topical_lines, context=contexts, reduce="none").matrix.toarray()

    wide, narrow = build("window"), build("position")
    expected = np.hstack([wide / np.linalg.norm(wide), 0.3 * narrow / np.linalg.norm(narrow)])
    np.testing.assert_allclose(build("window", "position:mix=0.3"), expected, rtol=1e-4)


def test_max_columns_keeps_the_commonest_with_their_weights(topical_lines):
    whole, cut = (
        embedkit.build(topical_lines, context=f"window:max_columns={most}", reduce="none")
        for most in (0, 9)
    )
    totals = embedkit.count(topical_lines, context="window").matrix.sum(0)
    kept = np.sort(np.argsort(-totals)[:9])
    assert cut.contexts == [whole.contexts[column] for column in kept]
    assert np.array_equal(cut.matrix.toarray(), whole.matrix.toarray()[:, kept])


@pytest.mark.parametrize("preset", ["best", "classic", "sketch"])
def test_stored_counts_give_the_same_vectors_as_the_text(corpus_file, tmp_path, preset):
    embedkit.count(corpus_file, preset=preset).save(tmp_path / "c.h5")
    direct, stored = embedkit.build(corpus_file, preset=preset), embedkit.build(tmp_path / "c.h5")
    np.testing.assert_allclose(direct.matrix, stored.matrix, atol=1e-4)


@pytest.mark.parametrize(
    "options", [{"min_count": 9}, {"context": "line"}, {"keep_case": True}, {"preset": "sketch"}]
)
def test_counts_refuse_options_that_need_the_text(topical_lines, options):
    with pytest.raises(UsageError, match=r"(?i)count"):
        embedkit.build(embedkit.count(topical_lines), **options)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"reduce": "glove", "weight": "ppmi"}, "raw counts"),
        ({"reduce": "cauchy", "subwords": True}, "cosine suits"),
        ({"reduce": "none", "subwords": True}, "reduced"),
        ({"reduce": "none", "dim": 5}, "no effect"),
        ({"context": "document", "weight": "tfidf", "sketch": 9}, "merges"),
        ({"dim": 0}, "--dim"),
        ({"threads": 0}, "--threads"),
        ({"min_cont": 1}, "Did you mean 'min_count'"),
    ],
)
def test_a_meaningless_mix_is_refused_before_the_text_is_read(options, reason):
    def lines():
        yield ["a"]
        pytest.fail("The corpus was read.")

    with pytest.raises(UsageError, match=reason):
        embedkit.build(lines(), **options)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [([], "no words"), ([["a"]], "--min-count"), ([["a"]] * 9, "No word has a context")],
)
def test_a_corpus_with_nothing_to_learn_is_a_clear_error(lines, cause):
    with pytest.raises(InputError, match=cause):
        embedkit.build(lines)


@pytest.mark.parametrize("preset", ["best", "classic"])
def test_a_tiny_corpus_gets_a_stated_smaller_dimension(preset, caplog):
    vectors = embedkit.build([["a", "b"]], min_count=1, dim=50, preset=preset)
    assert vectors.dim == 2 and np.isfinite(vectors.matrix).all()
    assert "only 2 of the 50" in caplog.text


@pytest.mark.parametrize(
    "options", [{}, {"reduce": "pca"}, {"reduce": "cauchy"}, {"preset": "sketch"}]
)
def test_a_word_with_no_context_is_nobodys_neighbour(topical_lines, options):
    vectors = embedkit.build([*topical_lines, *[["redalone"]] * 9], dim=10, **options)
    assert not vectors["redalone"].any()
    assert "redalone" not in dict(vectors.similar("red1", k=len(vectors)))
    assert vectors.similar("redalone") == []


def test_a_long_chain_of_words_is_never_made_dense():
    options = {"preset": "classic", "min_count": 1, "reduce": "pca", "dim": 5}
    counts = embedkit.count([[f"w{n}" for n in range(200_000)]], preset="classic", min_count=1)
    tracemalloc.start()
    vectors = embedkit.build(counts, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert vectors.matrix.shape == (200_000, 5)
    assert peak < 5e8


def test_threads_and_the_hash_seed_change_no_bit(tmp_path):
    words = np.random.default_rng(0).zipf(1.2, (4000, 20)) % 1500
    np.savetxt(tmp_path / "text", words, "w%d")
    for n in "13":
        command = [sys.executable, "-m", "embedkit", "build", "text", "--dim", "20", "--threads", n]
        environment = os.environ | {"PYTHONHASHSEED": n}
        subprocess.run([*command, "-o", n], cwd=tmp_path, env=environment, check=True)
    assert np.array_equal(*(embedkit.load(tmp_path / n).matrix for n in "13"))
