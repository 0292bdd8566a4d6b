"""The exact decoders against full enumeration, and against each other."""

from itertools import pairwise, product

import numpy as np
import pytest

from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.programs import Rules, best_labelling
from embedkit.structured.segments import UNLABELLED, Segments

LABELS = 3


def problems(seed):
    """Of 0 to 5 segments, with some labels and some whole rows forbidden."""
    random = np.random.default_rng(seed)
    sizes = random.integers(0, 6, 8)
    ends = np.concatenate([np.sort(random.integers(1, 8, size)) for size in sizes])
    gains = random.normal(0.5, 1, (len(ends), LABELS))
    gains[random.random(gains.shape) < 0.2] = gains[random.random(len(ends)) < 0.1] = -np.inf
    starts = np.maximum(0, ends - random.integers(1, 4, len(ends)))
    return Segments(np.append(0, np.cumsum(sizes)), starts, ends, gains)


def enumerated(segments, score_of):
    """For each problem, its place and every possible labelling with its score, best first."""
    for first, last in pairwise(segments.offsets):
        found = []
        for labels in product(range(UNLABELLED, LABELS), repeat=last - first):
            used = [(at, label) for at, label in enumerate(labels, first) if label != UNLABELLED]
            if all(segments.ends[a] <= segments.starts[b] for (a, _), (b, _) in pairwise(used)):
                own = sum(segments.gains[choice] for choice in used)
                found.append((own + score_of([label for _, label in used]), list(labels)))
        yield slice(first, last), sorted((one for one in found if one[0] > -np.inf), reverse=True)


BIGRAMS = np.random.default_rng(0).normal(size=(LABELS + 1, LABELS + 1))
BIGRAMS[1, 2] = -np.inf


def repeats(labels):
    return sum(max(0, labels.count(label) - 1) for label in (0, 2))


CASES = {
    "free": (Automaton.unique(LABELS), lambda labels: 0),
    "hard": (Automaton.unique(LABELS, [0, 2]), lambda labels: -np.inf if repeats(labels) else 0),
    "soft": (Automaton.unique(LABELS, [0, 2], -0.7), lambda labels: -0.7 * repeats(labels)),
    "bigram": (
        Automaton.bigram(BIGRAMS),
        lambda labels: sum(BIGRAMS[a + 1, b + 1] for a, b in pairwise([-1, *labels, -1])),
    ),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("k", [1, 6])
def test_the_k_best_are_those_of_enumeration(seed, case, k):
    segments, (automaton, score_of) = problems(seed), CASES[case]
    best = best_labellings(segments, automaton, k)
    for scores, (part, ranked) in zip(best.scores, enumerated(segments, score_of), strict=True):
        expected = [score for score, _ in ranked[:k]]
        assert scores == pytest.approx(expected + [-np.inf] * (k - len(expected)))
        assert best.labels[: len(expected), part].tolist() == [one for _, one in ranked[:k]]


@pytest.mark.parametrize("seed", range(6))
def test_the_integer_program_agrees_with_the_dynamic_one(seed):
    segments = problems(seed)
    expected = best_labellings(segments, CASES["hard"][0]).labels[0]
    assert best_labelling(segments, Rules(once=[0, 2])).tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(6))
def test_the_integer_program_keeps_the_rules_between_labels(seed):
    def score_of(labels):
        late = 2 in labels and 0 not in labels[: labels.index(2)]
        return -np.inf if labels.count(0) > 1 or (1 in labels and 0 not in labels) or late else 0

    segments = problems(seed)
    chosen = best_labelling(segments, Rules(once=[0], needs=[(1, 0)], follows=[(2, 0)]))
    for part, ranked in enumerated(segments, score_of):
        assert chosen[part].tolist() == ranked[0][1]


def test_segments_out_of_order_are_refused():
    with pytest.raises(ValueError, match="order of their ends"):
        Segments(np.array([0, 2]), np.array([2, 0]), np.array([3, 1]), np.zeros((2, 1)))
