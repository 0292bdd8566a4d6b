import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy import stats

import embedkit
from embedkit.evaluation import statistics


@pytest.fixture(scope="module")
def vectors(vectors_file):
    return embedkit.load(vectors_file)


@pytest.fixture(scope="module")
def peer(vectors):
    peer = KeyedVectors(vectors.dim)
    peer.add_vectors(vectors.words, vectors.matrix)
    return peer


def test_similarity_equals_gensims(vectors, peer, pairs_file):
    [ours], (_, rho, unknown) = (
        embedkit.evaluate(vectors, pairs_file),
        peer.evaluate_word_pairs(pairs_file),
    )
    assert ours.score == pytest.approx(rho.statistic, abs=1e-4)
    assert 100 * (1 - ours.used / ours.total) == pytest.approx(unknown) != 0
    assert ours.interval[0] < ours.score < ours.interval[1]
    assert embedkit.evaluate(vectors, pairs_file, compose=True)[0].used == ours.total


def test_analogies_equal_gensims_by_section(vectors, peer, analogies_file):
    [ours] = embedkit.evaluate(vectors, analogies_file, candidates=340)
    score, sections = peer.evaluate_word_analogies(analogies_file, restrict_vocab=340)
    assert ours.score == pytest.approx(score) != 0
    for own, theirs in zip(ours.sections, sections[:-1], strict=True):
        right, wrong = len(theirs["correct"]), len(theirs["incorrect"])
        assert (own.used, own.score) == (right + wrong, pytest.approx(right / (right + wrong)))


@pytest.mark.filterwarnings("ignore:Call to deprecated")
def test_3cosmul_equals_gensims(vectors, peer, analogies_file):
    questions = [line.split() for line in analogies_file.read_text().splitlines() if line[0] != ":"]
    right = [peer.most_similar_cosmul([b, c], [a], topn=1)[0][0] == d for a, b, c, d in questions]
    [ours] = embedkit.evaluate(vectors, analogies_file, analogy="3cosmul")
    assert ours.score == pytest.approx(np.mean(right)) != 0


def test_analogies_are_not_scored_where_cosine_does_not_suit(topical_lines, analogies_file):
    [score] = embedkit.evaluate(embedkit.build(topical_lines, reduce="cauchy"), analogies_file)
    assert (score.score, score.used) == (None, 0)


def test_a_resample_scores_as_scipy_scores_its_copies():
    random = np.random.default_rng(0)
    x, y = random.integers(6, size=(2, 30))
    draws = random.multinomial(30, np.full(30, 1 / 30), size=5)
    expected = [stats.spearmanr(np.repeat(x, n), np.repeat(y, n)).statistic for n in draws]
    np.testing.assert_allclose(statistics.spearman(x, y)(draws), expected)


def test_the_interval_of_an_accuracy_is_the_binomial_one():
    values = statistics.bootstrap(statistics.accuracy(np.arange(1000) < 300), 1000, seed=0)
    expected = np.array(stats.binom.interval(0.95, 1000, 0.3)) / 1000
    assert statistics.interval(values) == pytest.approx(expected, abs=0.005)
