"""The problem of `segments`, as an integer linear program that can take more constraints."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array
from embedkit.structured.segments import UNLABELLED, Segments


@dataclass(frozen=True)
class Rules:
    once: Sequence[int] = ()
    """Labels that are used at most once."""
    needs: Sequence[tuple[int, int]] = ()
    """The first of each pair is used only if the second is."""
    follows: Sequence[tuple[int, int]] = ()
    """The first of each pair is used only somewhere after the second."""


def _constraints(starts: Array, ends: Array, labels: Array, rules: Rules) -> tuple[Array, Array]:
    """A and b of Ax <= b, where x says which of these labelled segments are chosen."""
    places = np.unique(starts)[:, None]
    at_most_one = [*((starts <= places) & (places < ends)), *(labels == one for one in rules.once)]
    implied = []
    for pairs, ordered in ((dict(rules.needs), False), (dict(rules.follows), True)):
        for choice, label in enumerate(labels.tolist()):
            if label in pairs:
                support = (labels == pairs[label]) & ((ends <= starts[choice]) | (not ordered))
                implied.append((np.arange(len(labels)) == choice) - 1.0 * support)
    bounds = np.repeat([1, 0], [len(at_most_one), len(implied)])
    return np.array([*at_most_one, *implied], float), bounds


def _solve(starts: Array, ends: Array, gains: Array, rules: Rules) -> tuple[Array, Array]:
    """The chosen segments and their labels."""
    # Each segment's own best choice is the answer if it happens to break no rule.
    items = np.flatnonzero(gains.max(axis=1) > 0)
    labels = gains[items].argmax(axis=1)
    matrix, bounds = _constraints(starts[items], ends[items], labels, rules)
    if not len(items) or (matrix.sum(axis=1) <= bounds).all():
        return items, labels
    from scipy.optimize import LinearConstraint, milp

    # A label that loses score is only worth having if another may need it.
    needed = np.isin(np.arange(gains.shape[1]), [b for _, b in (*rules.needs, *rules.follows)])
    items, labels = np.nonzero((gains > 0) | (needed & (gains > -np.inf)))
    matrix, bounds = _constraints(starts[items], ends[items], labels, rules)
    result = milp(
        -gains[items, labels],
        constraints=LinearConstraint(matrix, ub=bounds),
        integrality=np.ones(len(items)),
        bounds=(0, 1),
        options={"mip_rel_gap": 0},
    )
    return items[result.x > 0.5], labels[result.x > 0.5]


def best_labelling(segments: Segments, rules: Rules) -> Array:
    """Each segment's label, or UNLABELLED, in the best labelling that keeps the rules."""
    chosen = np.full(len(segments.gains), UNLABELLED)
    for part in map(slice, segments.offsets[:-1], segments.offsets[1:]):
        items, labels = _solve(
            segments.starts[part], segments.ends[part], segments.gains[part], rules
        )
        chosen[part][items] = labels
    return chosen
