import numpy as np
import pytest
from gensim.models import KeyedVectors

import embedkit
from embedkit.errors import did_you_mean


@pytest.fixture(scope="module")
def plain(topical_lines):
    return embedkit.build(topical_lines, preset="classic", dim=20)


def test_neighbours_and_analogies_equal_gensims(plain):
    peer = KeyedVectors(20)
    peer.add_vectors(plain.words, plain.matrix)
    for words, minus in [(["red1"], []), (["red1", "blue2"], ["red2"])]:
        ours, theirs = plain.similar(words, minus=minus), peer.most_similar(words, minus)
        assert [word for word, _ in ours] == [word for word, _ in theirs]
        assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)


def test_an_unknown_word_gets_zeros_and_a_capital_its_own_row(plain):
    rows, origins = plain.lookup(["the0", "The0", "zzz"], origins=True)
    assert np.array_equal(rows, [plain["the0"], plain["the0"], np.zeros(20)])
    assert origins.tolist() == ["seen", "seen", "unknown"]
    assert "The0" in plain
    assert "zzz" not in plain
    assert plain.lookup([]).shape == (0, 20)


def test_an_unknown_word_gets_near_spellings(plain):
    with pytest.raises(KeyError, match="Did you mean 'green12'"):
        plain.similar("gren12")


def test_a_large_k_gives_all_the_other_words(plain):
    assert len(plain.similar("red1", k=10**6)) == len(plain) - 1


@pytest.mark.parametrize("metric", ["cosine", "pearson", "gamma", "kendall"])
def test_sparse_vectors_are_queried_like_dense_ones(topical_lines, metric):
    vectors = embedkit.build(topical_lines, preset="classic", reduce="none")
    word, score = vectors.similar("red1", k=1, metric=metric)[0]
    assert word.startswith("red")
    assert vectors.similarity("red1", word, metric) == pytest.approx([score], abs=1e-5)


def test_a_ppmi_sketch_is_stored_so_that_cosine_is_pearson(topical_lines):
    vectors = embedkit.build(topical_lines, preset="sketch", dim=64)
    pearson = np.corrcoef(vectors["red1"], vectors["red2"])[0, 1]
    assert vectors.similarity("red1", "red2", "cosine") == pytest.approx([pearson], abs=1e-5)
    assert (vectors.dim, vectors.metric) == (64, "pearson")


def test_a_raw_sketch_records_a_rank_measure_and_refuses_sums(topical_lines):
    vectors = embedkit.build(topical_lines, preset="sketch", weight="none", dim=64)
    assert vectors.similar("red1") == vectors.similar("red1", metric="gamma")
    with pytest.raises(embedkit.UsageError, match="one word"):
        vectors.similar(["red1", "red2"])


@pytest.mark.parametrize("k", [1, 3, 2000])
def test_neighbours_in_a_batch_are_those_of_a_full_sort(k):
    matrix = np.random.default_rng(0).normal(size=(1000, 8))
    matrix[5] = 0
    vectors = embedkit.Embeddings.from_arrays(map(str, range(1000)), matrix)
    found = vectors.neighbours(vectors.words[:300], k)
    assert found[5] == []
    for row in (0, 6, 299):
        others = [other for other in range(1000) if other not in (row, 5)]
        cosines = matrix[others] @ matrix[row] / np.linalg.norm(matrix[others], axis=1)
        assert [int(word) for word, _ in found[row]] == [
            others[i] for i in np.argsort(-cosines)[:k]
        ]


@pytest.mark.parametrize("k", [1, 7, 60])
def test_neighbours_keep_the_first_of_equals_across_tiles(monkeypatch, k):
    monkeypatch.setattr("embedkit.nearest.TILE", 50)
    matrix = np.eye(5)[np.random.default_rng(0).integers(5, size=400)]
    matrix[:55] = 0
    vectors = embedkit.Embeddings.from_arrays(map(str, range(400)), matrix)
    words = vectors.words[50:90]
    assert vectors.neighbours(words, k) == [vectors.similar(word, k) for word in words]
    assert vectors.neighbours([]) == []


def test_near_spellings_are_those_that_difflib_finds_among_all_the_words():
    random = np.random.default_rng(0)
    words = ["".join(random.choice([*"abcdeé𝄞"], n)) for n in random.integers(1, 9, 500)]
    vectors = embedkit.Embeddings.from_arrays(words, np.ones((500, 1)))
    for word in ["", *(f"{word}x" for word in words[:30])]:
        assert vectors.vocabulary.suggest(word) == did_you_mean(word, vectors.words)


def test_a_vector_is_a_copy(plain):
    plain["red1"][:] = 0
    assert plain["red1"].any()
