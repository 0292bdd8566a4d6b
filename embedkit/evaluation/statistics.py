"""Scores under resampling. A resample is a row that says how many times each item was drawn."""

from collections.abc import Callable

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.metrics import ratio

RESAMPLES = 1000
DRAWS_AT_ONCE = 1 << 17

Statistic = Callable[[Array], Array]


def _centred_ranks(values: Array) -> Callable[[Array], Array]:
    """The function from draws to each item's mid-rank. One sort serves every resample."""
    order = np.argsort(values)
    _, firsts, groups = np.unique(values[order], return_index=True, return_inverse=True)
    group_of = groups[np.argsort(order)]

    def ranks(draws: Array) -> Array:
        sizes = np.add.reduceat(draws.take(order, axis=1), firsts, axis=1)
        return np.asarray(np.cumsum(sizes, axis=1) - (sizes + len(values)) / 2).take(group_of, 1)

    return ranks


def spearman(ours: Array, theirs: Array) -> Statistic:
    rank_ours, rank_theirs = _centred_ranks(ours), _centred_ranks(theirs)

    def rho(draws: Array) -> Array:
        x, y = rank_ours(draws), rank_theirs(draws)
        spread = np.sqrt(np.vecdot(draws * x, x) * np.vecdot(draws * y, y))
        return ratio(np.vecdot(draws * x, y), spread)

    return rho


def accuracy(right: Array) -> Statistic:
    return lambda draws: np.asarray(draws @ right / len(right))


def observed(statistic: Statistic, items: int) -> float | None:
    value = float(statistic(np.ones((1, items)))[0])
    return None if np.isnan(value) else value


def bootstrap(statistic: Statistic, items: int, seed: int) -> Array:
    """The statistic on each resample. The same seed and size give the same resamples."""
    random, batch = np.random.default_rng(seed), min(RESAMPLES, max(1, DRAWS_AT_ONCE // items))

    def measure(picks: Array) -> Array:
        picks += items * np.arange(batch)[:, None]
        draws = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
        return statistic(draws.astype(float))

    picked = (random.integers(items, size=(batch, items)) for _ in range(0, RESAMPLES, batch))
    return np.concatenate(list(threads.stream(measure, picked)))[:RESAMPLES]


def interval(values: Array) -> tuple[float, float] | None:
    """The central 95% of the values that are defined."""
    if not len(defined := values[~np.isnan(values)]):
        return None
    low, high = np.quantile(defined, [0.025, 0.975])
    return float(low), float(high)
