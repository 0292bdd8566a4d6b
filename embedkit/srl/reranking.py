"""Choose among a frame's best labellings by features of the whole frame.

After Toutanova, Haghighi and Manning 2008.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embedkit.arrays import Array, check_array
from embedkit.features.columns import Column, Symbols, conjoin
from embedkit.features.numbering import FeatureMap
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.grammar import Grammar, uniqueness
from embedkit.srl.rows import Rows
from embedkit.store.records import Record
from embedkit.structured.decoding import Labellings, best_labellings
from embedkit.structured.segments import UNLABELLED, Segments

# A role this far below a candidate's best would only fill the list, and slow the search.
MARGIN = 10
PENALTY = 3.0


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The n best labellings of each frame, with a row of features for each, frame by frame."""

    best: Labellings
    problem: Array
    keys: list[Array]

    @classmethod
    def of(cls, atoms: Atoms, segments: Segments, grammar: Grammar, n: int) -> Self:
        near = segments.gains > segments.gains.max(axis=1, initial=0, keepdims=True) - MARGIN
        narrowed = replace(segments, gains=np.where(near, segments.gains, -np.inf))
        best = best_labellings(narrowed, uniqueness(grammar.roles, hard=atoms.forest.spans), n)
        return cls(
            best, segments.problem, [column.keys for column in _features(atoms, best, grammar)]
        )

    def errors(self, gold: Array) -> Array:
        """[frames, n]: the arguments that each labelling misses, and those that it adds."""
        chosen = self.best.labels
        wrong = (chosen != gold) * (1.0 * (chosen != UNLABELLED) + (gold != UNLABELLED))
        return np.array([np.bincount(self.problem, row, len(self.best.scores)) for row in wrong]).T


def _features(atoms: Atoms, best: Labellings, grammar: Grammar) -> list[Column]:
    frames, n = best.scores.shape
    rank, item = np.nonzero(best.labels != UNLABELLED)
    order = np.argsort(atoms.frame[item] * n + rank, kind="stable")
    rank, item = rank[order], item[order]
    owner = atoms.frame[item] * n + rank
    role = Symbols.coded(best.labels[rank, item], grammar.roles)
    core = np.isin(role.codes, grammar.core)

    def listing(chosen: Array, *parts: Column) -> Column:
        sizes = np.bincount(owner[chosen], minlength=frames * n)
        return conjoin(role, *parts)[chosen].runs(np.cumsum(sizes) - sizes, sizes)

    predicate = np.repeat(atoms.forest.predicates, n)
    roleset, tag = atoms.forest.roleset[predicate], atoms.forest.tag[predicate]
    voice, side = atoms.syntax.voice[predicate], atoms["position"][item]
    sided = conjoin(listing(np.flatnonzero(core), side), voice)
    members = listing(np.flatnonzero(core)[np.lexsort((role.codes[core], owner[core]))])
    functions = listing(np.flatnonzero(core), atoms["function"][item])
    return [
        sided,
        conjoin(sided, tag),
        conjoin(sided, roleset),
        conjoin(members, roleset),
        functions,
        conjoin(functions, roleset),
        listing(np.flatnonzero(~core), side),
        listing(np.arange(len(item))),
    ]


@dataclass(frozen=True, eq=False)
class Reranker(Record):
    features: FeatureMap
    weights: Array
    """One for each feature, and last that of the labeller's own score."""

    def __post_init__(self) -> None:
        check_array(self.weights, "f8", len(self.features) + 1)

    @classmethod
    def fit(cls, lists: Sequence[Shortlist], errors: Array) -> Self:
        """Raise the probability of the labellings with fewest errors, by a log-linear model."""
        from scipy.optimize import minimize
        from scipy.special import logsumexp

        scores = np.concatenate([one.best.scores for one in lists])
        real = np.isfinite(scores)
        keys = [np.concatenate(parts) for parts in zip(*(one.keys for one in lists), strict=True)]
        features = FeatureMap.of(column[real.ravel()] for column in keys)
        own = np.where(real, scores - scores[:, :1], 0).reshape(-1, 1).astype(np.float32)
        matrix = (
            Rows(features.encode(keys), features.sizes, own, np.empty(0)).matrix().astype(float)
        )
        right = real & (errors == np.where(real, errors, np.inf).min(axis=1, keepdims=True))
        start = np.append(np.zeros(len(features)), 1)

        def loss(weights: Array) -> tuple[float, Array]:
            totals = (matrix @ weights).reshape(scores.shape)
            kinds = [np.where(among, totals, -np.inf) for among in (real, right)]
            every, best = (logsumexp(kind, axis=1, keepdims=True) for kind in kinds)
            excess = np.exp(kinds[0] - every) - np.exp(kinds[1] - best)
            moved = weights - start
            value = (every - best).sum() + PENALTY * (moved @ moved) / 2
            return value, matrix.T @ excess.ravel() + PENALTY * moved

        fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 30})
        return cls(features, fitted.x)

    def choose(self, shortlist: Shortlist) -> Array:
        labels, scores = shortlist.best
        added = np.append(self.weights[:-1], 0)[self.features.encode(shortlist.keys)].sum(axis=1)
        totals = max(self.weights[-1], 1e-3) * scores + added.reshape(scores.shape)
        return np.asarray(
            labels[totals.argmax(axis=1)[shortlist.problem], np.arange(labels.shape[1])]
        )
