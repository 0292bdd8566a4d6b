"""The best labellings: Viterbi's algorithm, and the k best."""

from typing import NamedTuple

import numpy as np

from embedkit.arrays import Array
from embedkit.kernel import kernel
from embedkit.structured.automata import Automaton, Moves
from embedkit.structured.segments import UNLABELLED, Segments, Trellis

# The columns of a branch: which labelling it leaves, where, by what step, and where that leads.
PARENT, FORK, SEGMENT, LABEL, PLACE, STATE = range(6)


class Labellings(NamedTuple):
    labels: Array
    """[k, segments]: a label, or UNLABELLED."""
    scores: Array
    """[problems, k], falling. Minus infinity where there are fewer than k labellings."""


@kernel
def _fill(trellis: Trellis, problem: int, moves: Moves, best: Array) -> None:
    """best[p, s] is the top score from place p and state s to the end.

    A label's best segment is found once for each group of states, and only then joined to the
    states, so that a semi-Markov model costs lengths + states for each label, not their product.
    """
    nodes, firsts, order, ends, gains, covering = trellis
    groups, following, steps, stops = moves
    node, length = nodes[problem], nodes[problem + 1] - nodes[problem] - 1
    onward = np.empty(gains.shape[1])
    for state in range(len(stops)):
        best[length, state] = stops[state]
    for place in range(length - 1, -1, -1):
        here, first, last = best[place], firsts[node + place], firsts[node + place + 1]
        for state in range(len(stops)):
            here[state] = -np.inf if covering else best[place + 1, state]
        for group in range(len(following) if last > first else 0):
            onward[:] = -np.inf
            for at in range(first, last):
                own, later, to = gains[order[at]], best[ends[order[at]]], following[group]
                for label in range(len(onward)):
                    score = own[label] + later[np.uint64(to[label])]
                    onward[label] = max(onward[label], score)
            low, high = groups[group], groups[group + 1]
            for label in range(len(onward)):
                rest = onward[label]
                if rest > -np.inf:
                    for member in range(low, high):
                        here[member] = max(here[member], steps[label, member] + rest)


@kernel
def _offer(scores: Array, branches: Array, score: float, branch: tuple[int, ...]) -> None:
    """Put a branch in its place in a falling list, whose last score it beats."""
    at = len(scores) - 1
    while at and score > scores[at - 1]:
        scores[at] = scores[at - 1]
        for part in range(len(branch)):
            branches[at, part] = branches[at - 1, part]
        at -= 1
    scores[at] = score
    for part in range(len(branch)):
        branches[at, part] = branch[part]


@kernel
def _trace(
    trellis: Trellis,
    problem: int,
    moves: Moves,
    best: Array,
    rank: int,
    branches: Array,
    scores: Array,
    labels: Array,
) -> None:
    """Follow branch `rank` to the end by the best steps, and offer each other step as a branch.

    Every labelling leaves exactly one better one at its last poor step, so none is found twice.
    """
    nodes, firsts, order, ends, gains, covering = trellis
    groups, following, steps, _ = moves
    node, length = nodes[problem], nodes[problem + 1] - nodes[problem] - 1
    place, state = branches[rank, PLACE], branches[rank, STATE]
    later_scores, later_branches = scores[rank + 1 :], branches[rank + 1 :]
    while place < length:
        to = following[np.searchsorted(groups, np.uint64(state), side="right") - 1]
        top = -np.inf if covering else best[place + 1, state]
        taken = (rank, place, -1, UNLABELLED, place + 1, state)
        for item in order[firsts[node + place] : firsts[node + place + 1]]:
            for label in range(len(to)):
                score = steps[label, state] + (gains[item, label] + best[ends[item], to[label]])
                step = (rank, place, item, label, ends[item], to[label])
                if score > top:
                    top, score, taken, step = score, top, step, taken
                if len(later_scores):
                    total = scores[rank] + (score - best[place, state])
                    if total > later_scores[-1]:
                        _offer(later_scores, later_branches, total, step)
        if taken[SEGMENT] >= 0:
            labels[taken[SEGMENT]] = taken[LABEL]
        place, state = taken[PLACE], taken[STATE]


@kernel
def _decode(
    trellis: Trellis, first: int, last: int, moves: Moves, labels: Array, scores: Array
) -> None:
    nodes, firsts, order = trellis[:3]
    branches = np.zeros((len(labels), STATE + 1), np.int64)
    for problem in range(first, last):
        node = nodes[problem]
        best = np.empty((nodes[problem + 1] - node, len(moves.stops)))
        _fill(trellis, problem, moves, best)
        scores[problem, 0], branches[0] = best[0, 0], 0
        for rank in range(len(labels)):
            if scores[problem, rank] == -np.inf:
                break
            branch = branches[rank]
            for item in order[firsts[node] : firsts[node + branch[FORK]]]:
                labels[rank, item] = labels[branch[PARENT], item]
            if rank and branch[SEGMENT] >= 0:
                labels[rank, branch[SEGMENT]] = branch[LABEL]
            _trace(trellis, problem, moves, best, rank, branches, scores[problem], labels[rank])


def best_labellings(segments: Segments, automaton: Automaton, k: int = 1) -> Labellings:
    """Exactly the k best of each problem, by its gains plus the automaton's score of its labels."""
    automaton.check(segments.gains.shape[1])
    if k < 1:
        raise ValueError("k must be 1 or more.")
    labels = np.full((k, len(segments.gains)), UNLABELLED)
    scores = np.full((len(segments.offsets) - 1, k), -np.inf)
    for part in segments.trellis.parts(len(automaton.stops)):
        _decode(segments.trellis, part.start, part.stop, automaton.moves, labels, scores)
    return Labellings(labels, scores)
