"""Measures of likeness, where more is nearer.

Each takes [n, dim] rows, and n others or a single one, and gives n scores: NaN where undefined.
"""

from collections.abc import Callable

import numpy as np

from embedkit.arrays import Array, Sparse
from embedkit.errors import UsageError

Metric = Callable[[Array, Array], Array]


def ratio(above: Array, below: Array) -> Array:
    return np.asarray(above / np.where(below > 0, below, np.nan))


def lengths(rows: Array | Sparse) -> Array:
    squares = np.vecdot(rows, rows) if isinstance(rows, np.ndarray) else (rows * rows).sum(axis=1)
    return np.asarray(np.sqrt(squares))


def unit(rows: Array) -> Array:
    """Rows of length 1. Zero rows stay zero."""
    length = lengths(rows)[..., None]
    return np.asarray(rows / np.where(length > 0, length, 1))


def centred(rows: Array) -> Array:
    return np.asarray(rows - rows.mean(axis=1, keepdims=True))


def cosine(rows: Array, others: Array) -> Array:
    return ratio(np.vecdot(rows, others), lengths(rows) * lengths(others))


def pearson(rows: Array, others: Array) -> Array:
    return cosine(centred(rows), centred(others))


def gamma(rows: Array, others: Array) -> Array:
    """Goodman and Kruskal's gamma."""
    from embedkit.concordance import pairs  # Numba is too slow to import for every look-up.

    concordant, discordant, _ = pairs(rows, others)
    return ratio(concordant - discordant, concordant + discordant)


def kendall(rows: Array, others: Array) -> Array:
    """Kendall's tau-b."""
    from embedkit.concordance import pairs

    concordant, discordant, untied = pairs(rows, others)
    return ratio(concordant - discordant, untied)


def median(rows: Array, others: Array) -> Array:
    """Minus the median of |x - y|, which estimates the l1 distance behind a Cauchy projection."""
    gaps, dim = np.sort(np.abs(rows - others)), rows.shape[1]
    return np.asarray(-(gaps[:, (dim - 1) // 2] + gaps[:, dim // 2]) / 2)


METRICS: dict[str, Metric] = {f.__name__: f for f in (cosine, pearson, gamma, kendall, median)}
# Vectors that record one of these are stored so that cosine is right on them.
AS_COSINE = ("cosine", "pearson")


def named(name: str) -> Metric:
    if name not in METRICS:
        raise UsageError(f"There is no metric {name!r}. Choose from {', '.join(METRICS)}.")
    return METRICS[name]
