"""Three losses of a gold labelling, each with its gradient in the scores."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from embedkit.arrays import Array
from embedkit.kernel import kernel
from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.marginals import Marginals, marginals
from embedkit.structured.segments import UNLABELLED, Segments

Rival = Callable[[Segments, Automaton, Array], Marginals]
"""Gives the score that the gold labelling should reach, and its gradient."""


@kernel
def _count(
    offsets: Array,
    labels: Array,
    weight: float,
    automaton: tuple[Array, ...],
    gains: Array,
    out: Marginals,
) -> None:
    """Add a labelling's score and the uses of each of its parts, times the weight."""
    following, steps, stops = automaton
    for problem in range(len(offsets) - 1):
        state = 0
        for item in range(offsets[problem], offsets[problem + 1]):
            label = labels[item]
            if label != UNLABELLED:
                out.totals[problem] += weight * (gains[item, label] + steps[label, state])
                out.labels[item, label] += weight
                out.steps[state, label] += weight
                state = following[state, label]
        out.totals[problem] += weight * stops[state]
        out.stops[state] += weight


def _added(
    out: Marginals, segments: Segments, automaton: Automaton, labels: Array, weight: float
) -> Marginals:
    arrays = automaton.following, automaton.moves.steps, automaton.moves.stops
    _count(segments.offsets, labels, weight, arrays, segments.trellis.gains, out)
    return out


def likelihood(segments: Segments, automaton: Automaton, gold: Array) -> Marginals:
    """That of a conditional random field (Lafferty, McCallum and Pereira 2001)."""
    return marginals(segments, automaton)


def perceptron(segments: Segments, automaton: Automaton, gold: Array) -> Marginals:
    """The best labelling should be the gold one (Collins 2002)."""
    steps = np.zeros(automaton.steps.shape[::-1]).T
    totals, labels = np.zeros(len(segments.lengths)), np.zeros(segments.gains.shape)
    nothing = Marginals(totals, labels, steps, np.zeros(len(steps)))
    return _added(nothing, segments, automaton, best_labellings(segments, automaton).labels[0], 1.0)


def hinge(segments: Segments, automaton: Automaton, gold: Array) -> Marginals:
    """The gold one should lead any other by the number of tokens in that one's wrong segments."""
    gains = segments.gains + (segments.ends - segments.starts)[:, None]
    right = np.flatnonzero(gold != UNLABELLED)
    gains[right, gold[right]] = segments.gains[right, gold[right]]
    return perceptron(replace(segments, gains=gains), automaton, gold)


RIVALS: dict[str, Rival] = {"likelihood": likelihood, "perceptron": perceptron, "hinge": hinge}


def loss(name: str, segments: Segments, automaton: Automaton, gold: Array) -> Marginals:
    """Each problem's loss as `totals`, with its gradient in the gains, the steps and the stops."""
    labels = segments.gains.shape[1]
    if len(gold) != len(segments.gains) or ((gold < UNLABELLED) | (gold >= labels)).any():
        raise ValueError("Each segment needs a gold label, or UNLABELLED.")
    return _added(RIVALS[name](segments, automaton, gold), segments, automaton, gold, -1.0)
