"""Sums over all labellings: the forward-backward algorithm, and decoding by least risk."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from embedkit.arrays import Array
from embedkit.kernel import float_kernel, kernel
from embedkit.structured.automata import Automaton, Moves
from embedkit.structured.decoding import best_labellings
from embedkit.structured.segments import Segments, Trellis

# A sum below this may have lost terms to underflow, so it is taken again in logarithms.
TINY = 1e-200
# Beside 1, a term with a logarithm below this is lost in rounding.
NEGLIGIBLE = -40.0


class Marginals(NamedTuple):
    """A labelling's probability is in proportion to the exponential of its score."""

    totals: Array
    """[problems]: the log of the sum over labellings. Minus infinity if there are none."""
    labels: Array
    """[segments, labels]: the probability that the segment has the label."""
    steps: Array
    """[states, labels]: how often each step is expected, in all. With `pairs`, by first token."""
    stops: Array


class _Sums(NamedTuple):
    """What the backward pass leaves at each place."""

    states: Array
    """[places, states]: the log of the sum from here to the end."""
    onward: Array
    """[places, groups, labels]: the same, once the label of a segment from here is chosen."""
    shares: Array
    """Its exponential, as a share of its group's largest."""
    mixed: Array
    """[places, states]: the shares, times the odds of their steps, summed."""


@kernel
def _log_add(a: float, b: float) -> float:
    low, high = (a, b) if a < b else (b, a)
    return high + np.log1p(np.exp(low - high)) if low - high > NEGLIGIBLE else high


@kernel
def _gather(
    trellis: Trellis, node: int, to: Array, states: Array, onward: Array, sums: Array
) -> None:
    """For each label, the log of the sum over the segments that start at the node."""
    _, firsts, order, ends, gains, _ = trellis
    onward[:] = -np.inf
    for at in range(firsts[node], firsts[node + 1]):
        own, later = gains[order[at]], states[ends[order[at]]]
        for label in range(len(to)):
            score = own[label] + later[np.uint64(to[label])]
            onward[label] = max(onward[label], score)
    if firsts[node + 1] - firsts[node] > 1:
        sums[:] = 0
        for at in range(firsts[node], firsts[node + 1]):
            own, later = gains[order[at]], states[ends[order[at]]]
            for label in range(len(to)):
                gap = own[label] + later[np.uint64(to[label])] - onward[label]
                if gap > NEGLIGIBLE:
                    sums[label] += np.exp(gap)
        for label in range(len(to)):
            onward[label] += np.log(sums[label])


@float_kernel
def _mix(odds: Array, shares: Array, low: int, high: int, mixed: Array) -> None:
    for label in range(len(shares)):
        share = shares[label]
        for state in range(low, high):
            mixed[state] += odds[label, state] * share


@kernel
def _backward(
    trellis: Trellis, problem: int, moves: Moves, odds: Array, tops: Array, sums: _Sums
) -> None:
    """Logarithms are kept at the nodes, so nothing underflows along a sequence. The steps between
    are a product with `odds`, which is exp(steps - tops), so they take no exponential each."""
    groups, following, steps, stops = moves
    node, (states, onward, shares, mixed) = trellis.nodes[problem], sums
    states[-1] = stops
    for place in range(len(states) - 2, -1, -1):
        for group in range(len(following)):
            rest, share = onward[place, group], shares[place, group]
            _gather(trellis, node + place, following[group], states, rest, share)
            top = rest.max()
            for label in range(len(rest)):
                share[label] = np.exp(rest[label] - top) if rest[label] > -np.inf else 0
            _mix(odds, share, groups[group], groups[group + 1], mixed[place])
            for state in range(groups[group], groups[group + 1]):
                total = -np.inf if trellis.covering else states[place + 1, state]
                if mixed[place, state] > TINY:
                    total = _log_add(total, top + tops[state] + np.log(mixed[place, state]))
                elif top + tops[state] > -np.inf:
                    for label in range(len(rest)):
                        total = _log_add(total, steps[label, state] + rest[label])
                states[place, state] = total


@float_kernel
def _spread(
    odds: Array, shares: Array, ratios: Array, low: int, high: int, counts: Array, taken: Array
) -> None:
    for label in range(len(shares)):
        share, total = shares[label], 0.0
        for state in range(low, high):
            flow = odds[label, state] * ratios[state] * share
            counts[label, state] += flow
            total += flow
        taken[label] += total


@kernel
def _forward(
    trellis: Trellis, problem: int, moves: Moves, odds: Array, sums: _Sums, out: Marginals, row: int
) -> None:
    """Pour a probability of 1 in at the start, and part it at each node as the sums say."""
    nodes, firsts, order, ends, gains, covering = trellis
    groups, following, steps, stops = moves
    node, (states, onward, shares, mixed) = nodes[problem], sums
    flows, ratios, taken = np.zeros(states.shape), np.empty(len(stops)), np.empty(len(steps))
    flows[0, 0] = 1
    for place in range(len(states) - 1):
        counts = out.steps[row + place if row >= 0 else 0]
        first, last = firsts[node + place], firsts[node + place + 1]
        for group in range(len(following)):
            rest, to = onward[place, group], following[group]
            taken[:] = 0
            for state in range(groups[group], groups[group + 1]):
                flow, ratios[state] = flows[place, state], 0
                if flow > 0:
                    total = states[place, state]
                    passing = 0 if covering else flow * np.exp(states[place + 1, state] - total)
                    flows[place + 1, state] += passing
                    if mixed[place, state] > TINY:
                        ratios[state] = (flow - passing) / mixed[place, state]
                        continue
                    for label in range(len(rest)):
                        part = flow * np.exp(steps[label, state] + rest[label] - total)
                        counts[label, state] += part
                        taken[label] += part
            low, high = groups[group], groups[group + 1]
            _spread(odds, shares[place, group], ratios, low, high, counts, taken)
            for at in range(first, last):
                item = order[at]
                own, later, arriving = gains[item], states[ends[item]], flows[ends[item]]
                for label in range(len(to)):
                    part = taken[label]
                    if part > 1e-18:
                        if last - first > 1:
                            gap = own[label] + later[np.uint64(to[label])] - rest[label]
                            part = part * np.exp(gap) if gap > NEGLIGIBLE else 0
                        out.labels[item, label] += part
                        arriving[np.uint64(to[label])] += part
    for final in range(len(stops)):
        out.stops[final] += flows[-1, final]


@kernel
def _sum(
    trellis: Trellis,
    first: int,
    last: int,
    moves: Moves,
    odds: Array,
    tops: Array,
    pairs: bool,
    out: Marginals,
) -> None:
    for problem in range(first, last):
        places = trellis.nodes[problem + 1] - trellis.nodes[problem]
        by_state, by_label = (places, len(tops)), (places, *moves.following.shape)
        sums = _Sums(np.empty(by_state), np.empty(by_label), np.empty(by_label), np.zeros(by_state))
        _backward(trellis, problem, moves, odds, tops, sums)
        out.totals[problem] = sums.states[0, 0]
        if out.totals[problem] > -np.inf:
            row = trellis.nodes[problem] - problem if pairs else -1
            _forward(trellis, problem, moves, odds, sums, out, row)


def marginals(segments: Segments, automaton: Automaton, pairs: bool = False) -> Marginals:
    """With `pairs`, `steps` is [tokens, states, labels]: the probability that a segment with the
    label starts at the token, after the labels that the state stands for."""
    automaton.check(segments.gains.shape[1])
    trellis, moves = segments.trellis, automaton.moves
    tops = moves.steps.max(axis=0)
    odds = np.exp(moves.steps - np.where(tops > -np.inf, tops, 0))
    steps = np.zeros((segments.lengths.sum() if pairs else 1, *odds.shape))
    totals, labels = np.empty(len(segments.lengths)), np.zeros(segments.gains.shape)
    out = Marginals(totals, labels, steps, np.zeros(len(tops)))
    for part in trellis.parts(len(tops)):
        _sum(trellis, part.start, part.stop, moves, odds, tops, pairs, out)
    return out._replace(steps=steps.swapaxes(1, 2) if pairs else steps[0].T)


def _runs(segments: Segments) -> tuple[Array, Array]:
    """The starts and ends, counted through the tokens of all the problems."""
    before = (np.cumsum(segments.lengths) - segments.lengths)[segments.problem]
    return segments.starts + before, segments.ends + before


def by_token(segments: Segments, labels: Array) -> Array:
    """[tokens, labels]: the probability that each token is in a segment with each label."""
    changes = np.zeros((segments.lengths.sum() + 1, labels.shape[1]))
    starts, ends = _runs(segments)
    np.add.at(changes, starts, labels)
    np.subtract.at(changes, ends, labels)
    return np.cumsum(changes[:-1], axis=0)


def least_risk(segments: Segments, automaton: Automaton) -> Array:
    """The allowed labelling in which the most tokens are expected to have the right tag.

    This is minimum-Bayes-risk decoding. A token's tag is its segment's label and whether it begins
    that segment, or else that it is in none.
    """
    found, (starts, ends) = marginals(segments, automaton).labels, _runs(segments)
    tokens = by_token(segments, found)
    begins, none = np.zeros_like(tokens), 1 - tokens.sum(axis=1, keepdims=True)
    np.add.at(begins, starts, found)
    sums = np.cumsum(tokens - begins - none, axis=0)
    right = (begins - none - sums)[starts] + sums[ends - 1]

    def allowed(scores: Array) -> Array:
        return np.where(scores > -np.inf, 0, -np.inf)

    risks = replace(segments, gains=right + allowed(segments.gains))
    rules = replace(automaton, steps=allowed(automaton.steps), stops=allowed(automaton.stops))
    return np.asarray(best_labellings(risks, rules).labels[0])
