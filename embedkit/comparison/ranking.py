"""Score all rows on the same items, and say which differences are real."""

from collections.abc import Sequence

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.comparison.results import FALLBACKS, RECALL, Row
from embedkit.evaluation import statistic, statistics
from embedkit.evaluation.sets import AnalogySet, SimilaritySet

Estimate = tuple[float, Array]
"""A score, and its value on each of the resamples that all rows share."""


def _behind(estimates: dict[int, Estimate]) -> dict[int, bool]:
    """Whether the interval of each row's gap to the best lies above zero."""
    best = max(estimates.values(), key=lambda estimate: estimate[0])[1]
    gaps = {row: statistics.interval(best - resampled) for row, (_, resampled) in estimates.items()}
    return {row: bool(gap and gap[0] > 0) for row, gap in gaps.items()}


def _score_set(
    rows: list[Row], name: str, items: SimilaritySet | AnalogySet, marks: Sequence[Array], seed: int
) -> dict[int, Estimate]:
    covered = ~np.isnan(marks)
    able = np.flatnonzero(covered.any(axis=1)).tolist()
    shared = np.asarray(covered[able or [0]].all(axis=0))
    used = int(shared.sum())

    def estimate(row: int) -> Estimate | None:
        measure = statistic(items, marks[row], shared)
        score = statistics.observed(measure, used)
        return None if score is None else (score, statistics.bootstrap(measure, used, seed))

    found = zip(able, threads.each(estimate, able if used else []), strict=False)
    estimates = {row: value for row, value in found if value}
    for row, own in zip(rows, covered, strict=True):
        row.scores[name] = None
        row.coverage[name] = {"used": used, "covered": int(own.sum()), "total": len(own)}
    for index, behind in _behind(estimates).items() if estimates else ():
        row, (score, resampled) = rows[index], estimates[index]
        row.scores[name], row.behind[name] = score, behind
        row.intervals[name] = statistics.interval(resampled)
    return estimates


def rank(
    rows: list[Row],
    sets: dict[str, SimilaritySet | AnalogySet],
    marks: list[list[Array]],
    seed: int,
) -> str:
    """Fill in the rows' scores from `marks[row][set]`, and say in words what the mean is of."""
    by_kind: dict[str, list[dict[int, Estimate]]] = {"similarity": [], "analogy": []}
    for number, (name, items) in enumerate(sets.items()):
        if estimates := _score_set(rows, name, items, [m[number] for m in marks], seed + number):
            by_kind["similarity" if isinstance(items, SimilaritySet) else "analogy"].append(
                estimates
            )
    # Every space can be scored on similarity, but only some on analogies.
    kind = "similarity" if by_kind["similarity"] else "analogy"
    means: dict[int, Estimate] = {}
    for index in range(len(rows)):
        if by_kind[kind] and all(index in estimates for estimates in by_kind[kind]):
            scores, resampled = zip(*(estimates[index] for estimates in by_kind[kind]), strict=True)
            means[index] = float(np.mean(scores)), np.mean(resampled, axis=0)
    if not means:
        return next(
            (
                name
                for field, name in FALLBACKS.items()
                if any(getattr(row, field) is not None for row in rows)
            ),
            RECALL,
        )
    for index, behind in _behind(means).items():
        rows[index].mean, rows[index].mean_behind = means[index][0], behind
    return f"mean {kind} score"
