"""The labellers that count: naive Bayes, and the back-off lattice."""

from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array, check_array
from embedkit.features.numbering import UNSEEN
from embedkit.spec import key
from embedkit.srl.labellers.base import Labeller, Scorer
from embedkit.srl.rows import Rows


def _counts(rows: Rows, labels: Array, count: int) -> Array:
    """[binary features + 1, labels]. The last row, which UNSEEN indexes, is zero."""
    seen = rows.columns != UNSEEN
    cells = (rows.columns.astype(np.int64) * count + labels[:, None])[seen]
    return (
        np.bincount(cells, minlength=(rows.width + 1) * count).reshape(-1, count).astype(np.float32)
    )


def _share(part: Array, whole: Array) -> Array:
    return np.asarray(part / np.maximum(whole, 1e-30))


def _log(values: Array) -> Array:
    return np.asarray(
        np.log(values, out=np.full(values.shape, -np.inf, np.float32), where=values > 0)
    )


@dataclass(frozen=True, eq=False)
class Bayes(Scorer):
    prior: Array
    likelihoods: Array
    """log P(value | label): for each template, a row for each value and then one for any other."""

    def check(self, sizes: Array, reals: int, labels: int) -> None:
        check_array(self.prior, "f4", labels)
        check_array(self.likelihoods, "f4", sizes.sum() + len(sizes), labels)

    def scores(self, rows: Rows) -> Array:
        """log P(label) + the sum of log P(value | label), unnormalised."""
        scores = np.tile(self.prior, (len(rows), 1))
        for template, (values, end) in enumerate(
            zip(rows.columns.T, np.cumsum(rows.sizes), strict=True)
        ):
            scores += self.likelihoods[np.where(values == UNSEEN, end, values) + template]
        return scores


@dataclass(frozen=True, kw_only=True)
class NaiveBayes(Labeller, name="bayes"):
    """Naive Bayes on the symbolic features, which takes vectors as clusters."""

    smoothing: str = key(
        "jelinek-mercer",
        "What a value gets that the label was not seen with.",
        *("additive", "jelinek-mercer", "backoff", "none"),
    )
    amount: float = key(0.1, "The count added, the share mixed in, or the discount.", 1e-9, 1)

    def templates(self, vectors: bool) -> list[str]:
        classic = ["path+voice+position", "head", "roleset+function", "category+marker", "frame"]
        return [*classic, "content-tag+position", *["head-cluster+marker"] * vectors]

    def likelihoods(self, counts: Array, totals: Array) -> Array:
        """P(value | label) from one template's counts, whose last row is of any unseen value."""
        background = _share(counts.sum(axis=1, keepdims=True) + 1, counts.sum() + len(counts))
        if self.smoothing == "additive":
            return _share(counts + self.amount, totals + self.amount * (len(counts) - 1))
        if self.smoothing == "jelinek-mercer":
            return (1 - self.amount) * _share(counts, totals) + self.amount * background
        if self.smoothing == "none":
            return _share(counts, totals)
        # Katz: what is discounted from seen values is shared among the others.
        seen = _share(np.maximum(counts - min(self.amount, 0.99), 0), totals)
        others = background * (counts == 0)
        return np.asarray(seen + (1 - seen.sum(axis=0)) * _share(others, others.sum(axis=0)))

    def fit(self, rows: Rows, labels: Array, count: int, seed: int) -> Bayes:
        totals = np.bincount(labels, minlength=count).astype(np.float32)
        *templates, unseen = np.split(_counts(rows, labels, count), np.cumsum(rows.sizes))
        tables = [self.likelihoods(np.vstack([counts, unseen]), totals) for counts in templates]
        return Bayes(_log(totals / len(rows)), _log(np.vstack(tables)))


# Each distribution, with the more specific ones that make it needless when they have data.
LATTICE: dict[str, tuple[str, ...]] = {
    "head+category+predicate+position": (),
    "category+path+position+voice+predicate": (),
    "path+head": (),
    "category+path+position+voice": ("category+path+position+voice+predicate",),
    "head+predicate": ("head+category+predicate+position",),
    "category+position+voice+predicate": ("category+path+position+voice",),
    "head": ("head+predicate", "path+head"),
    "category+position+voice": (
        "category+position+voice+predicate",
        "category+path+position+voice",
    ),
    "path+head-cluster": ("path+head",),
}


@dataclass(frozen=True, eq=False)
class Distributions(Scorer):
    prior: Array
    shares: Array
    """[binary features + 1, labels]: P(label | feature)."""
    covers: Array
    """[templates, templates]: whether the first, when seen, makes the second needless."""

    def check(self, sizes: Array, reals: int, labels: int) -> None:
        check_array(self.prior, "f4", labels)
        check_array(self.shares, "f4", sizes.sum() + 1, labels)
        check_array(self.covers, "bool", len(sizes), len(sizes))

    def scores(self, rows: Rows) -> Array:
        seen = rows.columns != UNSEEN
        used = np.where(seen @ self.covers, UNSEEN, rows.columns)
        return _log(sum((self.shares[values] for values in used.T), 0.01 * self.prior))


@dataclass(frozen=True, kw_only=True)
class Lattice(Labeller, name="lattice"):
    """The mean of the most specific distributions P(role | features) that were seen in training.

    After Gildea and Jurafsky 2002, with the path as their governing category, since the candidates
    here include those that are no argument.
    """

    def templates(self, vectors: bool) -> list[str]:
        return [template for template in LATTICE if vectors or "cluster" not in template]

    def fit(self, rows: Rows, labels: Array, count: int, seed: int) -> Distributions:
        names = list(LATTICE)[: len(rows.sizes)]
        covers = np.array([[above in LATTICE[below] for below in names] for above in names])
        counts = _counts(rows, labels, count)
        prior = np.bincount(labels, minlength=count).astype(np.float32) / len(rows)
        return Distributions(prior, _share(counts, counts.sum(axis=1, keepdims=True)), covers)
