"""The best ways to label some of a set of segments, so that no two labelled ones overlap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.kernel import kernel
from embedkit.structured.automata import Automaton

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Segments:
    """Many problems end to end. Within each, the segments are in order of their ends."""

    offsets: Array
    """[problems + 1]: where each problem's segments start."""
    starts: Array
    ends: Array
    gains: Array
    """[segments, labels]: the score of each label. A segment left unlabelled scores 0."""

    def __post_init__(self) -> None:
        sized = len(self.starts) == len(self.ends) == len(self.gains) == self.offsets[-1]
        if not sized or self.offsets[0] != 0 or (np.diff(self.offsets) < 0).any():
            raise ValueError("The offsets must rise from 0 to the number of segments.")
        if (self.starts >= self.ends).any() or (np.diff(self.shifted(self.ends)) < 0).any():
            raise ValueError("The segments must not be empty, and must be in order of their ends.")

    @property
    def problem(self) -> Array:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def shifted(self, places: Array) -> Array:
        """The places, with each problem moved past those before it."""
        return np.asarray(places + self.problem * (1 + int(self.ends.max(initial=0))))


class Labellings(NamedTuple):
    labels: Array
    """[k, segments]: a label, or UNLABELLED."""
    scores: Array
    """[problems, k], falling. Minus infinity where there are fewer than k labellings."""


@kernel
def _offer(best: Array, back: Array, score: float, state: int, rank: int, label: int) -> bool:
    """Put a score in its place in a falling list, if it has one."""
    at = len(best) - 1
    if not score > best[at]:
        return False
    while at and score > best[at - 1]:
        best[at] = best[at - 1]
        for part in range(3):
            back[at, part] = back[at - 1, part]
        at -= 1
    best[at], back[at, 0], back[at, 1], back[at, 2] = score, state, rank, label
    return True


@kernel
def _fill(
    gains: Array, clear: Array, following: Array, steps: Array, best: Array, back: Array
) -> None:
    """best[i, s] lists the top scores of the first i segments that end in state s.

    Segment i is either passed over, or labelled after the first clear[i], which end before it.
    """
    states, k = best.shape[1:]
    for item in range(len(gains)):
        before, here, trail = best[clear[item]], best[item + 1], back[item + 1]
        for state in range(states):
            for rank in range(k):
                here[state, rank] = best[item, state, rank]
                trail[state, rank, 0], trail[state, rank, 1] = state, rank
                trail[state, rank, 2] = UNLABELLED
        for label in range(gains.shape[1]):
            for state in range(states if gains[item, label] > -np.inf else 0):
                gain, to = gains[item, label] + steps[state, label], following[state, label]
                for rank in range(k):
                    score = before[state, rank] + gain
                    if score <= here[to, k - 1] or not _offer(
                        here[to], trail[to], score, state, rank, label
                    ):
                        break


@kernel
def _decode(
    offsets: Array,
    gains: Array,
    clear: Array,
    automaton: tuple[Array, Array, Array],
    best: Array,
    back: Array,
    labels: Array,
    scores: Array,
) -> None:
    following, steps, stops = automaton
    k = best.shape[2]
    for problem in range(len(offsets) - 1):
        first, last = offsets[problem], offsets[problem + 1]
        _fill(gains[first:last], clear[first:last], following, steps, best, back)
        ends = back[0, 0]  # No path leads back from before the first segment, so this is spare.
        for state in range(len(stops)):
            for rank in range(k):
                _offer(
                    scores[problem],
                    ends,
                    best[last - first, state, rank] + stops[state],
                    state,
                    rank,
                    0,
                )
        for choice in range(k):
            done, state, rank = last - first, ends[choice, 0], ends[choice, 1]
            while done and scores[problem, choice] > -np.inf:
                step = back[done, state, rank]
                state, rank, labels[choice, first + done - 1] = step[0], step[1], step[2]
                done = done - 1 if step[2] == UNLABELLED else clear[first + done - 1]


def best_labellings(segments: Segments, automaton: Automaton, k: int = 1) -> Labellings:
    """Exactly the k best of each problem, by its gains plus the automaton's score of its labels."""
    if automaton.steps.shape[1] != segments.gains.shape[1] or k < 1:
        raise ValueError("The automaton must have the segments' labels, and k must be 1 or more.")
    offsets, gains = segments.offsets.astype(np.int64), segments.gains.astype(np.float64, order="C")
    clear = np.searchsorted(
        segments.shifted(segments.ends), segments.shifted(segments.starts), "right"
    )
    clear -= offsets[segments.problem]
    arrays = (
        automaton.following.astype(np.int64, order="C"),
        automaton.steps.astype(np.float64, order="C"),
        automaton.stops.astype(np.float64),
    )
    labels = np.full((k, len(gains)), UNLABELLED)
    scores = np.full((len(offsets) - 1, k), -np.inf)
    for part in threads.spans(len(scores), 1000):
        bounds = offsets[part.start : part.stop + 1]
        best = np.full((np.diff(bounds).max() + 1, len(automaton.stops), k), -np.inf)
        best[0, 0, 0] = 0
        back = np.zeros((*best.shape, 3), np.int32)
        _decode(bounds, gains, clear, arrays, best, back, labels, scores[part])
    return Labellings(labels, scores)
