"""Labelled runs of tokens, and the tags that stand for them."""

from typing import NamedTuple, Self

import numpy as np

from embedkit.arrays import Array

OUTSIDE = 0


class Spans(NamedTuple):
    """Tokens `starts` up to `ends`, counted through all the sequences.

    As tags, 0 is outside, 1 + 2n begins a span with label n, and 2 + 2n goes on with it.
    """

    starts: Array
    ends: Array
    labels: Array

    @property
    def lengths(self) -> Array:
        return np.asarray(self.ends - self.starts)

    def only(self, kept: Array) -> Self:
        return type(self)(*(part[kept] for part in self))

    def disjoint(self) -> Self:
        """In order, without those that start before an earlier one ends."""
        spans = self.only(np.argsort(self.starts, kind="stable"))
        return spans.only(spans.starts >= np.maximum.accumulate(np.append(0, spans.ends))[:-1])

    def tags(self, size: int) -> Array:
        steps = np.zeros(size + 1, np.int64)
        steps[self.starts] += 2 + 2 * self.labels
        steps[self.ends] -= 2 + 2 * self.labels
        tags = np.cumsum(steps[:-1])
        tags[self.starts] -= 1
        return tags

    @classmethod
    def tagged(cls, tags: Array) -> Self:
        """From tags that keep to `tag_rules`."""
        bounds = np.flatnonzero((tags % 2 == 1) | (tags == OUTSIDE))
        spans = cls(bounds, np.append(bounds, len(tags))[1:], tags[bounds] // 2)
        return spans.only(tags[bounds] != OUTSIDE)


def tag_rules(labels: int) -> Array:
    """Scores for `Automaton.bigram`, under which a span goes on only where it has begun."""
    before, tag = np.ogrid[-1 : 2 * labels + 1, -1 : 2 * labels + 1]
    going_on = (tag > 0) & (tag % 2 == 0)
    return np.where(going_on & (before != tag) & (before != tag - 1), -np.inf, 0.0)
