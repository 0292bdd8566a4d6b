from collections import Counter

import numpy as np
import pytest

import embedkit
from embedkit.ngrams import ngram_keys
from embedkit.subwords import Settings, _standardised, with_subwords


def ngrams(word):
    marked = f"<{word}>"
    return [
        marked[i : i + n] for i in range(len(marked)) for n in (3, 4, 5, 6) if i + n <= len(marked)
    ]


def test_keys_are_the_documented_hash_of_each_ngram():
    def key(ngram):
        value = 1
        for letter in ngram:
            value = (value * 0x9E3779B97F4A7C15 + ord(letter)) % 2**64
        return value

    words = ["a", "", "naïveté", "𝔘x"]
    expected = [(index, key(g)) for index, word in enumerate(words) for g in ngrams(word)]
    assert list(zip(*(part.tolist() for part in ngram_keys(words)), strict=True)) == expected


def test_equals_the_dense_ridge_solution(topical_lines, monkeypatch):
    monkeypatch.setattr("embedkit.subwords._room", lambda *unused: 10**6)
    base, settings = embedkit.build(topical_lines, dim=10, subwords=False), Settings(steps=100)
    uses = Counter(ngram for word in base.words for ngram in ngrams(word))
    kept = [ngram for ngram in uses if uses[ngram] >= settings.min_words]

    def design(words):
        rows = np.array([[ngrams(word).count(ngram) for ngram in kept] for word in words])
        return rows / np.sqrt(rows.sum(1, keepdims=True))

    g, x = design(base.words), _standardised(base.matrix, settings.whitening)
    weighted = g.T * np.minimum(1, np.sqrt(base.vocabulary.frequencies / settings.trusted))
    z = np.linalg.solve(weighted @ g + settings.penalty * np.eye(len(kept)), weighted @ x)
    matrix, fitted = with_subwords(base.vocabulary, base.matrix, settings)
    np.testing.assert_allclose(matrix, x + settings.share * g @ z, atol=1e-3)
    np.testing.assert_allclose(fitted.compose(["redder"]), design(["redder"]) @ z, atol=1e-3)


def test_an_unseen_word_is_composed_and_told_apart(vectors_file, caplog):
    vectors = embedkit.load(vectors_file)
    rows, origins = vectors.lookup(["green1", "Greenish", "qqq"], origins=True)
    assert origins.tolist() == ["seen", "composed", "unknown"]
    assert rows.any(axis=1).tolist() == [True, True, False]
    assert all(word.startswith("green") for word, _ in vectors.similar("greenish"))
    assert "composed" in caplog.text
    assert "greenish" not in vectors
    with pytest.raises(KeyError):
        vectors["greenish"]


@pytest.mark.parametrize("dim", [50, 300])
def test_a_file_stays_within_twice_its_word_vectors(data, tmp_path, dim):
    vectors = embedkit.build(data / "text/ru-taiga.txt", dim=dim, min_count=2)
    vectors.save(tmp_path / "v.h5")
    assert (
        vectors.matrix.nbytes * 1.5
        < (tmp_path / "v.h5").stat().st_size
        <= 2 * vectors.matrix.nbytes
    )
