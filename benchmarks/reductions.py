"""Our reductions beside SciPy's, scikit-learn's, GloVe and gensim, and the time of `compare`."""

import time
import tracemalloc
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.sparse.linalg import svds
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

import embedkit
from benchmarks import measure, peers
from benchmarks.common import SETS, Data, header, parser, row, shared_neighbours
from embedkit import sklearn as ours
from embedkit.arrays import Array, Sparse
from embedkit.store import load_vectors

DIM = 300
CLASSIC = ("--tokenizer", "whitespace", "--preset", "classic")


@cache
def ppmi(data: Data) -> Sparse:
    corpus = data.text("wiki-17m")
    return embedkit.build(corpus, tokenizer="whitespace", preset="classic", reduce="none").matrix


def timed(work: Callable[[], Array]) -> tuple[Array, float, str]:
    """The result, the seconds, and the GB of arrays that it added at its peak."""
    tracemalloc.start()
    started = time.perf_counter()
    result, seconds = work(), time.perf_counter() - started
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, seconds, f"{peak / 1e9:.2f}"


def race(data: Data, judge: Callable[[Array], float], peer: Any, *rivals: Any) -> None:
    seconds: list[float] = []
    for transformer in (peer, *rivals):
        transformer.fit_transform(ppmi(data)[:2000, :2000])  # Loads whatever it needs.
        vectors, spent, peak = timed(partial(transformer.fit_transform, ppmi(data)))
        seconds.append(spent)
        name = f"{'The peer, ' * (transformer is peer)}`{transformer}`"
        row(name, f"{spent:.2f}", peak, f"{seconds[0] / spent:.1f}x", judge(vectors))


class Exact:
    """Stands in for a transformer, and keeps its result as the one to judge others by."""

    def __init__(self, name: str, solve: Callable[[Sparse], Array]) -> None:
        self._name, self._solve = name, solve

    def __str__(self) -> str:
        return self._name

    def fit_transform(self, matrix: Sparse) -> Array:
        self.vectors = self._solve(matrix)
        return self.vectors

    def agreement(self, vectors: Array) -> float:
        return shared_neighbours(self.vectors, vectors)


def arpack(matrix: Sparse) -> Array:
    left, values, _ = svds(matrix, DIM, return_singular_vectors="u", random_state=0)
    return np.asarray(left * values)


def spectral(data: Data, glove: Path | None) -> None:
    header("Solver", "Seconds", "Added GB", "Faster than the first", "Neighbours shared with exact")
    exact = Exact("svds(solver='arpack')", arpack)
    race(data, exact.agreement, exact, ours.SVD(power=1, accuracy="high"))
    race(data, exact.agreement, TruncatedSVD(DIM, random_state=0), ours.SVD(power=1))
    exact = Exact("PCA(svd_solver='arpack')", PCA(DIM, svd_solver="arpack").fit_transform)
    race(data, exact.agreement, exact, ours.PCA(power=1, accuracy="high"))


def projections(data: Data, glove: Path | None) -> None:
    header("Projection", "Seconds", "Added GB", "Faster than the first", "Mean error of distances")
    rows = np.random.default_rng(0).choice(ppmi(data).shape[0], 200, replace=False)
    true = pdist(ppmi(data)[rows].toarray())

    def error(vectors: Array) -> float:
        return float(np.abs(pdist(vectors[rows]) / true - 1).mean())

    race(data, error, GaussianRandomProjection(DIM, random_state=0), ours.Gaussian())
    peer = SparseRandomProjection(DIM, dense_output=True, random_state=0)
    race(data, error, peer, ours.SparseRandom())


def factorisers(data: Data, glove: Path | None) -> None:
    header("Factoriser", "Seconds", "Peak GB", "Faster than the peer", "Mean similarity")
    corpus = data.text("wiki-17m")
    with TemporaryDirectory() as folder:
        for name in ("glove", "skipgram"):
            peer, out = peers.trained(name, corpus, glove), Path(folder, "vectors.h5")
            cost = measure.embedkit("build", corpus, *CLASSIC, "--reduce", name, "-o", out)
            runs = {f"The peer, {name}": (peer.cost, peer.vectors())}
            runs[f"`--reduce {name}`"] = cost, load_vectors(out)
            for label, (own, vectors) in runs.items():
                figures = f"{own.seconds:.0f}", f"{own.peak_gb:.2f}"
                ratio = f"{peer.cost.seconds / own.seconds:.1f}x"
                row(label, *figures, ratio, data.scores(vectors)["mean"])


def comparing(data: Data, glove: Path | None) -> None:
    grid = [part for dim in (50, 100, 300) for part in ("--dim", dim)]
    sets = [part for name in SETS for part in ("--eval", data.set(name))]
    with TemporaryDirectory() as folder:
        page, table = Path(folder, "report.html"), Path(folder, "table")
        corpus = data.text("wiki-17m")
        cost = measure.embedkit("compare", corpus, *CLASSIC, *grid, *sets, "-o", page, stdout=table)
        print(f"\n{table.read_text()}\ncompare: {cost.seconds:.1f} s, {cost.peak_gb:.2f} GB")


PARTS = {part.__name__: part for part in (spectral, projections, factorisers, comparing)}

if __name__ == "__main__":
    options = parser(__doc__, PARTS)
    options.add_argument("--glove", type=Path, help="the folder of GloVe's programs")
    given = options.parse_args()
    for name in given.only:
        PARTS[name](given.data, given.glove)
