"""Reductions that never look at the data: random projections and hashing."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.hashing import buckets
from embedkit.reduction.base import Reduction, bucket_metric
from embedkit.reduction.linear import Projection, Scatter
from embedkit.spec import key
from embedkit.table import Table

STRIP = 32


@dataclass(frozen=True, kw_only=True)
class DenseRandom(Reduction):
    nested = True

    @abstractmethod
    def draw(self, random: np.random.Generator, shape: tuple[int, int], dim: int) -> Array: ...

    def fit(self, table: Table, dim: int, seed: int) -> Projection:
        axes = np.empty((table.matrix.shape[1], dim), np.float32)

        # Each strip has its own stream, so a lower dimension is the start of a higher one.
        def fill(strip: slice) -> None:
            drawn = self.draw(np.random.default_rng([seed, strip.start]), (len(axes), STRIP), dim)
            axes[:, strip] = drawn[:, : strip.stop - strip.start]

        threads.each(fill, threads.spans(dim, STRIP))
        return Projection(axes)


@dataclass(frozen=True, kw_only=True)
class Gaussian(DenseRandom, name="gaussian"):
    """A random projection that keeps l2 distances (Johnson and Lindenstrauss 1984)."""

    def draw(self, random: np.random.Generator, shape: tuple[int, int], dim: int) -> Array:
        return random.standard_normal(shape, np.float32) / np.float32(dim**0.5)

    def truncate(self, vectors: Array, dim: int) -> Array:
        kept = vectors[:, :dim]
        return np.asarray(kept * np.float32((vectors.shape[1] / kept.shape[1]) ** 0.5))


@dataclass(frozen=True, kw_only=True)
class Cauchy(DenseRandom, name="cauchy"):
    """A random projection for l1 distances, which the median of |x - y| estimates (Indyk 2006)."""

    def metric(self, raw: bool) -> str:
        return "median"

    def draw(self, random: np.random.Generator, shape: tuple[int, int], dim: int) -> Array:
        return np.asarray(np.tan(np.pi * (random.random(shape) - 0.5)))


@dataclass(frozen=True, kw_only=True)
class SparseRandom(Reduction, name="sparse"):
    """A sparse random projection that keeps l2 distances (Kane and Nelson 2014).

    Each column goes, with a random sign, to one dimension in each of a few bands.
    """

    nonzeros: int = key(4, "How many dimensions each column adds to.", 1, 64)

    def fit(self, table: Table, dim: int, seed: int) -> Scatter:
        random, bands = np.random.default_rng(seed), min(self.nonzeros, dim)
        edges, shape = np.arange(bands + 1) * dim // bands, (table.matrix.shape[1], bands)
        targets = random.integers(edges[:-1], edges[1:], shape).astype(np.uint32)
        signs = random.choice(np.array([-1, 1], np.float32), shape)
        return Scatter(targets, signs / bands**0.5, dim)


@dataclass(frozen=True, kw_only=True)
class Hash(Reduction, name="hash"):
    """Add up the weighted columns in the buckets that a sketch would give them."""

    signed: bool = key(False, "Give each column a sign, so that collisions cancel on average.")

    def metric(self, raw: bool) -> str:
        return "cosine" if self.signed else bucket_metric(raw)

    def fit(self, table: Table, dim: int, seed: int) -> Scatter:
        signs = np.ones(len(table.labels), np.float32)
        if self.signed:
            signs[buckets(table.labels, 2, seed ^ 1) == 1] = -1
        return Scatter(buckets(table.labels, dim, seed)[:, None], signs[:, None], dim)
