"""Viterbi, the k best, marginals and least risk, each against full enumeration."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp

from embedkit import InputError
from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.marginals import by_token, least_risk, marginals
from embedkit.structured.segments import UNLABELLED, Segments

LABELS = 3


def scores(random, scale, *shape):
    return np.where(random.random(shape) < 0.15, -np.inf, random.normal(0, scale, shape))


class Case:
    """Sequences of 0 to 4 tokens. One has a token with no label, and one label leads nowhere."""

    def __init__(self, longest, order, covering, scale, seed):
        random = np.random.default_rng([longest, order, seed])
        self.offsets, self.order, self.covering = np.cumsum([0, 1, 4, 0, 2, 3, 2]), order, covering
        self.runs = scores(random, scale, self.offsets[-1], longest, LABELS)
        self.runs[-1] = -np.inf
        self.steps = scores(random, scale, *[LABELS + 1] * (order + 1))
        self.steps[..., 2, :] = self.steps[..., 2, :] if seed else -np.inf
        self.automaton = (Automaton.bigram if order == 1 else Automaton.trigram)(self.steps)
        if longest == 1:
            made = Segments.chain(self.offsets, self.runs[:, 0])
        else:
            made = Segments.semi_markov(self.offsets, self.runs)
        self.segments = Segments(made.offsets, made.starts, made.ends, made.gains, covering)

    def cuts(self, start, stop):
        if start == stop:
            yield []
            return
        if not self.covering:
            yield from self.cuts(start + 1, stop)
        for end in range(start + 1, min(stop, start + self.runs.shape[1]) + 1):
            for label in range(LABELS):
                yield from ([(start, end, label), *rest] for rest in self.cuts(end, stop))

    def score(self, cut):
        chain = [0] * self.order + [label + 1 for *_, label in cut] + [0]
        steps = (self.steps[tuple(chain[n : n + self.order + 1])] for n in range(len(cut) + 1))
        return sum(steps) + sum(self.runs[b - 1, b - a - 1, label] for a, b, label in cut)

    def ranked(self):
        """For each sequence, its possible cuts with their scores, best first."""
        for bounds in pairwise(self.offsets):
            found = ((self.score(cut), cut) for cut in self.cuts(*bounds))
            yield sorted((one for one in found if one[0] > -np.inf), reverse=True)

    def cut(self, labels, problem):
        segments, first = self.segments, self.offsets[problem]
        chosen = np.flatnonzero((labels != UNLABELLED) & (segments.problem == problem))
        return [(first + segments.starts[n], first + segments.ends[n], labels[n]) for n in chosen]

    def expected(self):
        """The probability of each token's label (the last is none), and of each step there."""
        tokens = np.zeros((self.offsets[-1], LABELS + 1))
        steps = np.zeros((self.offsets[-1], len(self.automaton.stops), LABELS))
        for ranked in filter(None, self.ranked()):
            total = logsumexp([score for score, _ in ranked])
            for score, cut in ranked:
                chain = [0, 0] + [label + 1 for *_, label in cut]
                for (start, end, label), (a, b) in zip(cut, pairwise(chain), strict=False):
                    state = b if self.order == 1 else b * (LABELS + 1) + a
                    tokens[start:end, label] += np.exp(score - total)
                    steps[start, state, label] += np.exp(score - total)
        tokens[:, -1] = 1 - tokens.sum(axis=1)
        return tokens, steps


@pytest.fixture(
    params=[
        (longest, order, covering, scale, seed)
        for longest in (1, 3)
        for order in (1, 2)
        for covering in (True, False)
        for seed, scale in enumerate((1, 1, 3, 1000))
    ],
    ids=str,
)
def case(request):
    return Case(*request.param)


@pytest.mark.parametrize("k", [1, 12])
def test_the_k_best_are_those_of_enumeration(case, k):
    best = best_labellings(case.segments, case.automaton, k)
    for problem, ranked in enumerate(case.ranked()):
        expected = [score for score, _ in ranked[:k]]
        assert best.scores[problem] == pytest.approx(expected + [-np.inf] * (k - len(expected)))
        cuts = [tuple(case.cut(labels, problem)) for labels in best.labels[: len(expected)]]
        assert list(map(case.score, cuts)) == pytest.approx(expected)
        assert len(set(cuts)) == len(cuts)


def test_marginals_are_those_of_enumeration(case):
    found, (tokens, steps) = marginals(case.segments, case.automaton, pairs=True), case.expected()
    totals = [logsumexp([s for s, _ in ranked]) if ranked else -np.inf for ranked in case.ranked()]
    assert found.totals == pytest.approx(totals)
    assert by_token(case.segments, found.labels) == pytest.approx(tokens[:, :-1], abs=1e-9)
    assert found.steps == pytest.approx(steps, abs=1e-9)
    assert marginals(case.segments, case.automaton).steps == pytest.approx(steps.sum(0), abs=1e-9)


def test_least_risk_has_the_most_tokens_expected_right(case):
    (tokens, steps), labels = case.expected(), least_risk(case.segments, case.automaton)
    begins = steps.sum(axis=1)

    def right(cut):
        chances = tokens[:, -1].copy()
        for start, end, label in cut:
            chances[start:end] = tokens[start:end, label] - begins[start:end, label]
            chances[start] = begins[start, label]
        return chances.sum()

    for problem, ranked in enumerate(case.ranked()):
        cuts, chosen = [cut for _, cut in ranked] or [[]], case.cut(labels, problem)
        assert chosen in cuts
        assert right(chosen) == pytest.approx(max(map(right, cuts)), abs=1e-9)


def test_a_long_sequence_does_not_underflow():
    """Two chains that never meet. The one that may start grows ever less likely than the other."""
    steps = np.full((3, 3), -np.inf)
    steps[0, 1] = steps[1, 1] = steps[2, 2] = steps[1, 0] = steps[2, 0] = -1
    chain = Segments.chain(np.array([0, 10_000]), np.tile([-30.0, 5.0], (10_000, 1)))
    found = marginals(chain, Automaton.bigram(steps))
    assert found.totals == pytest.approx([-310_001])
    assert found.labels == pytest.approx(np.tile([1, 0], (10_000, 1)))
    assert best_labellings(chain, Automaton.bigram(steps)).scores[0] == pytest.approx([-310_001])


def test_a_long_sequence_of_runs_has_the_total_that_counting_gives():
    """Runs of one or two tokens cut n tokens in Fibonacci(n + 1) ways."""
    runs = Segments.semi_markov(np.array([0, 10_000]), np.zeros((10_000, 2, 1)))
    total = marginals(runs, Automaton.bigram(np.zeros((2, 2)))).totals[0]
    assert total == pytest.approx(10_001 * np.log((1 + 5**0.5) / 2) - np.log(5) / 2)


def test_a_long_sequence_of_second_order_has_its_marginals_and_both_decodings():
    """Only 0 0 1 may repeat, so there are three labellings, with odds of 5 : 2 : 1."""
    steps = np.full((3, 3, 3), -np.inf)
    steps[0] = steps[:, :, 0] = steps[1, 1, 2] = steps[1, 2, 1] = steps[2, 1, 1] = -30
    steps[0, 2, 2] = -np.inf
    gains, odds = np.zeros((10_000, 2)), np.array([5, 2, 1])
    gains[:3, 1] = np.log(odds)
    chain, automaton = Segments.chain(np.array([0, 10_000]), gains), Automaton.trigram(steps)
    places, found = np.arange(10_000) % 3, marginals(chain, automaton)
    assert found.totals == pytest.approx([-30 * 10_001 + np.log(8)], abs=1e-6)
    assert found.labels[:, 1] == pytest.approx(odds[places] / 8)
    best = best_labellings(chain, automaton, 3).labels
    assert np.array_equal(best, places == np.arange(3)[:, None])
    assert np.array_equal(least_risk(chain, automaton), places == 0)


@pytest.mark.parametrize("infer", [best_labellings, marginals])
def test_a_sequence_whose_tables_would_fill_the_memory_is_refused(infer):
    chain = Segments.chain(np.array([0, 50_000]), np.zeros((50_000, 100)))
    with pytest.raises(InputError, match="50,000 words"):
        infer(chain, Automaton.trigram(np.zeros((101, 101, 101))))


def test_scores_that_are_not_numbers_are_refused():
    with pytest.raises(ValueError, match="NaN"):
        Segments.chain(np.array([0, 1]), np.array([[np.nan]]))
