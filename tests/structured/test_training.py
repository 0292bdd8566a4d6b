"""Gradients against finite differences, and what training and EM must bring about."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from embedkit.structured.decoding import best_labellings
from embedkit.structured.fields import Field
from embedkit.structured.hidden import Tallies
from embedkit.structured.losses import RIVALS
from embedkit.structured.scoring import Stack, Tokens
from embedkit.structured.spans import Spans, tag_rules
from embedkit.structured.structures import Chain, SemiMarkov
from embedkit.structured.training import Training

STRUCTURES = {"chain": Chain(tag_rules(2)), "runs": SemiMarkov(np.array([1, 2, 3]))}


def tokens_of(offsets, columns, vectors, outside=()):
    def describe(first, last):
        return [(last - first).astype(np.uint64), columns[first, 0].astype(np.uint64)]

    rows = np.arange(offsets[-1])
    closed = np.isin(rows, outside)
    return Tokens(offsets, columns.astype(np.int32), vectors, rows[:, None], closed, describe, rows)


@pytest.mark.parametrize("loss", RIVALS)
@pytest.mark.parametrize("name", STRUCTURES)
@pytest.mark.parametrize(("order", "layers"), [(1, 0), (2, 0), (1, 1), (1, 3)])
def test_gradients_match_finite_differences(loss, name, order, layers):
    random, structure = np.random.default_rng(0), STRUCTURES[name]
    tags = np.array([1, 3, 4, 0, 1, 2, 2, 0, 3, 1])
    columns, vectors = random.integers(-1, 6, (10, 2)), random.normal(size=(10, 3))
    tokens = tokens_of(np.array([0, 1, 7, 10]), columns, vectors, outside=[3])
    size, (scores, runs) = len(structure.rules), structure.sizes
    start = Stack.initial(6, [3, *[4] * layers, scores], random)
    shapes = start.table.shape, start.dense.shape, (1 + size * (order - 1), size, size)
    weights = [random.normal(0, 0.5, shape) for shape in (*shapes, (runs, size - 1))]

    def gradients(table, dense, transitions, runs):
        field = Field(structure, replace(start, table=table, dense=dense), transitions, runs)
        return field.gradients(loss, tokens, field.scorer.forward(tokens), tags)

    def by_row(table, columns, rows):
        sums = np.zeros((len(table) + 1, table.shape[1]))
        np.add.at(sums, columns, rows[:, None])
        return sums[:-1]

    found = gradients(*weights)
    table, runs = (
        by_row(weights[0], columns, found.sums),
        by_row(weights[3], found.columns, found.gains),
    )
    assert 0 < found.loss < np.inf
    for part, gradient in enumerate([table, found.dense, found.transitions, runs]):
        direction = random.normal(size=gradient.shape)
        ahead, behind = (
            gradients(*weights[:part], weights[part] + step * direction, *weights[part + 1 :]).loss
            for step in (1e-6, -1e-6)
        )
        assert (ahead - behind) / 2e-6 == pytest.approx((gradient * direction).sum(), abs=1e-5)


@pytest.mark.parametrize("loss", RIVALS)
@pytest.mark.parametrize("name", STRUCTURES)
def test_training_needs_and_uses_both_symbols_and_vectors(loss, name):
    """A symbol tells whether a token is in a span, and only its vector tells the label."""
    random = np.random.default_rng(0)
    inside, label = random.integers(2, size=(2, 1500))
    tags = inside * (1 + 2 * label)
    vectors = (np.eye(2)[label] + random.normal(0, 0.1, (1500, 2))).astype(np.float32)
    tokens = tokens_of(np.arange(0, 1501, 5), inside[:, None], vectors)
    field = Training(loss=loss, epochs=4).fit(STRUCTURES[name], tokens[np.arange(250)], tags, 0)
    (problem,) = field.problems(tokens[np.arange(250, 300)])
    found = problem.tags(best_labellings(problem.segments, field.automaton()).labels[0])
    assert (found == tags[1250:]).mean() > 0.97


def test_only_a_second_order_chain_learns_a_pattern_of_three():
    tags = np.tile([0, 0, 1], 400)
    tokens = tokens_of(np.arange(0, 1201, 12), np.zeros((1200, 1)), np.empty((1200, 0), np.float32))
    right = []
    for order in (1, 2):
        field = Training(order=order).fit(Chain(np.zeros((3, 3))), tokens, tags, 0)
        (problem,) = field.problems(tokens)
        right.append((best_labellings(problem.segments, field.automaton()).labels[0] == tags).all())
    assert right == [False, True]


def test_spans_and_tags_stand_for_each_other():
    spans = Spans(np.array([0, 1, 4]), np.array([1, 3, 6]), np.array([1, 1, 0]))
    assert spans.tags(6).tolist() == [3, 3, 4, 0, 1, 2]
    assert np.array_equal(Spans.tagged(spans.tags(6)), spans)


def test_counting_gives_the_relative_frequencies():
    model = Tallies.counted(
        np.array([0, 2, 3]), np.array([0, 1, 1]), np.array([0, 1, 0]), (2, 2)
    ).model()
    assert np.exp(model.transitions) == pytest.approx(
        np.array([[0, 2, 0], [1, 0, 1], [2, 0, 0]]) / 2
    )
    assert np.exp(model.emissions) == pytest.approx(np.array([[0.5, 0], [0.5, 1]]))


@pytest.mark.parametrize("seed", range(3))
def test_em_never_lowers_the_likelihood(seed):
    random = np.random.default_rng(seed)
    offsets = np.cumsum([0, *random.integers(1, 5, 30)])
    symbols = np.cumsum(random.integers(1, 3, offsets[-1])) % 5
    tallies, totals = Tallies.guessed(symbols, (6, 3), seed), []
    for _ in range(25):
        model = tallies.model()
        tallies, total = model.expected(offsets, symbols)
        totals.append(total)

    def probability(seen):
        return sum(
            np.exp(
                model.emissions[seen, states].sum()
                + sum(model.transitions[a + 1, b + 1] for a, b in pairwise([-1, *states, -1]))
            )
            for states in product(range(3), repeat=len(seen))
        )

    assert total == pytest.approx(
        sum(np.log(probability(symbols[a:b])) for a, b in pairwise(offsets))
    )
    assert np.diff(totals).min() > -1e-9 and totals[-1] > totals[0] + 10
