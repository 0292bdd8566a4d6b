"""From text to counts, and from counts to vectors."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas
from scipy import sparse
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection

import embedkit
from benchmarks import measure, peers
from benchmarks.speed import HARMONIC, PREPARED
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.jobs import Part, Peer, Race, Sizes, Work
from embedkit import Counts
from embedkit.arrays import Array, Sparse
from embedkit.counting import Context
from embedkit.options import PRESETS
from embedkit.reduction import Reduction
from embedkit.sklearn import TRANSFORMERS
from embedkit.store.export import GLOVE_CELL, SPARSE_FORMATS
from embedkit.weighting import Weighting

TOKENS, FEWER = Sizes("tokens", 100_000, 3_000_000), Sizes("tokens", 100_000, 1_000_000)

counting = Part("Counting", TOKENS)
methods = Part("Weightings and reductions", TOKENS)
building = Part("Building", TOKENS)


def _equal_to_glove(path: Path, folder: Path) -> bool:
    counts: Any = embedkit.load(path)
    words = (folder / "vocab.txt").read_text("utf-8").split()[::2]
    rows = np.append(-1, counts.vocabulary.find_all(words))
    cells = np.fromfile(folder / "cooccurrence.bin", GLOVE_CELL)
    ours = counts.matrix[rows[cells["word"]], rows[cells["context"]]]
    # GloVe doubles its first cell on small inputs.
    return len(cells) == counts.matrix.nnz and np.allclose(ours[1:], cells["count"][1:])


@counting.job("`embedkit count`")
def _(inputs: Inputs, size: int) -> Race:
    text, folder, out = inputs.text(size), inputs.folder, inputs.folder / "out.h5"
    options = *PREPARED, *HARMONIC, "-o", out
    work = partial(measure.embedkit, "count", text, *options)
    if not inputs.glove:
        return work, None
    count = partial(peers.count_glove, inputs.glove, text, folder, memory=1)
    return work, Peer("GloVe", count, lambda *costs: _equal_to_glove(out, folder))


def _linked(inputs: Inputs, size: int, name: str) -> Path:
    """The text as pairs of neighbours, or as CoNLL-U with made-up trees of 20 words."""
    words = " ".join(inputs.lines(size)).split()
    if name == "pairs":
        return inputs.written(f"{size}.pairs", map("{}\t{}".format, words, words[1:]))
    cells = [f"\t_\t_\t_\t_\t{at // 2}\trel{at % 7}\t_\t_" for at in range(1, 21)]
    cells[-1] += "\n"
    rows = (f"{n % 20 + 1}\t{word}{cells[n % 20]}" for n, word in enumerate(words))
    return inputs.written(f"{size}.conllu", rows)


def _context(name: str, inputs: Inputs, size: int) -> Race:
    source = _linked(inputs, size, name) if name in ("dependency", "pairs") else inputs.text(size)
    spec = "document:unit=line" if name == "document" else name

    def vectorised() -> Sparse:
        with source.open(encoding="utf-8") as lines:
            matrix = CountVectorizer(analyzer=str.split).fit_transform(lines)
        matrix = matrix[:, (totals := matrix.sum(axis=0).A1) >= peers.MIN_COUNT]
        if name == "document":
            return matrix
        return matrix.T @ matrix - sparse.diags(totals[totals >= peers.MIN_COUNT], dtype=int)

    def agrees(ours: Counts, theirs: Sparse) -> bool:
        return np.array_equal(np.sort(ours.matrix.data), np.sort(theirs.data))

    peer = Peer("CountVectorizer", vectorised, agrees) if name in ("document", "line") else None
    return partial(embedkit.count, source, tokenizer="whitespace", context=spec), peer


for name in Context.known:
    sizes = FEWER if name in ("dependency", "pairs", "line") else TOKENS
    counting.job(f"`count`, `context={name}`", sizes)(partial(_context, name))


@counting.job("`count`, the default contexts on raw text")
def _(inputs: Inputs, size: int) -> Work:
    return partial(embedkit.count, inputs.raw(size))


def _contained(suffix: str, inputs: Inputs, size: int) -> Work:
    table, path = pandas.DataFrame({"text": inputs.lines(size)}), inputs.folder / f"table.{suffix}"
    as_lines = partial(table.to_json, orient="records", lines=True)
    {"jsonl": as_lines, "csv": table.to_csv, "parquet": table.to_parquet}[suffix](path)
    return partial(embedkit.count, path, preset="classic")


for name in ("jsonl", "csv", "parquet"):
    counting.job(f"`count`, from {name}", FEWER)(partial(_contained, name))


@counting.job("`count`, from token lists", FEWER)
def _(inputs: Inputs, size: int) -> Work:
    return partial(embedkit.count, list(map(str.split, inputs.lines(size))), preset="classic")


@counting.job("`Counts.save`")
def _(inputs: Inputs, size: int) -> Work:
    return partial(inputs.counts(size).save, inputs.folder / "out.h5")


@counting.job("`load` counts, and `Counts.__getitem__`")
def _(inputs: Inputs, size: int) -> Work:
    path, word = inputs.counts_file(size), inputs.counts(size).words[0]
    return lambda: cast(Counts, embedkit.load(path))[word, word]


def _shards(inputs: Inputs, size: int) -> list[Path]:
    lines, paths = inputs.lines(size), [inputs.folder / f"{size}-{half}.h5" for half in (0, 1)]
    for half, path in enumerate(paths):
        if not path.exists():
            embedkit.count(map(str.split, lines[half::2]), preset="classic", min_count=1).save(path)
    return paths


@counting.job("`merge` two halves")
def _(inputs: Inputs, size: int) -> Work:
    return partial(embedkit.merge, _shards(inputs, size))


@counting.job("`embedkit merge`")
def _(inputs: Inputs, size: int) -> Work:
    out = inputs.folder / "out.h5"
    return partial(measure.embedkit, "merge", *_shards(inputs, size), "-o", out)


@counting.job("`explain`")
def _(inputs: Inputs, size: int) -> Work:
    return partial(embedkit.explain, inputs.counts(size), *inputs.counts(size).words[20:22])


@counting.job("`embedkit explain`")
def _(inputs: Inputs, size: int) -> Work:
    word = inputs.counts(size).words[20]
    return partial(measure.embedkit, "explain", inputs.counts_file(size), word)


def _exported(to: str, inputs: Inputs, size: int) -> Work:
    return partial(embedkit.export, inputs.counts(size), inputs.folder / to, to)


for name in SPARSE_FORMATS:
    counting.job(f"`export`, `to={name}`")(partial(_exported, name))


def _ppmi(counts: Sparse) -> Sparse:
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    expected = np.repeat(rows, np.diff(counts.indptr)) * (columns / rows.sum())[counts.indices]
    weighted = counts.copy()
    weighted.data = np.maximum(0, np.log(counts.data / expected))
    weighted.eliminate_zeros()
    return weighted


_TFIDF = TfidfTransformer(norm=None, smooth_idf=False)
WEIGHERS: dict[str, tuple[str, Callable[[Sparse], Sparse]]] = {
    "log": ("SciPy", lambda counts: counts.log1p()),
    "probability": ("scikit-learn", partial(normalize, norm="l1")),
    "tfidf": ("scikit-learn", np.errstate(divide="ignore")(_TFIDF.fit_transform)),
    "ppmi": ("SciPy", _ppmi),
}


def _weighting(method: Any, inputs: Inputs, size: int) -> Race:
    counts: Sparse = inputs.counts(size).matrix
    work = partial(TRANSFORMERS[method.__name__]().fit_transform, counts)
    if method.name not in WEIGHERS:
        return work, None

    def agrees(ours: Sparse, theirs: Sparse) -> bool:
        # scikit-learn adds 1 to the idf.
        theirs = theirs - counts if method.name == "tfidf" else theirs
        return bool(abs(ours - theirs).max() <= 1e-5 * theirs.max())

    name, weigh = WEIGHERS[method.name]
    return work, Peer(name, partial(weigh, counts), agrees)


for name, method in Weighting.known.items():
    methods.job(f"`weight={name}`, `sklearn.{method.__name__}`")(partial(_weighting, method))

REDUCERS: dict[str, Callable[[int], Any]] = {
    "svd": TruncatedSVD,
    "pca": partial(PCA, svd_solver="arpack"),
    "gaussian": GaussianRandomProjection,
    "sparse": partial(SparseRandomProjection, dense_output=True),
}


def _reduction(method: Any, inputs: Inputs, size: int) -> Race:
    matrix: Sparse = inputs.counts(size).matrix if method.takes_counts else inputs.ppmi(size)
    dim, spectral = min(peers.DIM, matrix.shape[1] // 2), method.name in ("svd", "pca")
    ours = TRANSFORMERS[method.__name__](dim=dim, **({"power": 1} if spectral else {}))
    work = partial(ours.fit_transform, matrix)
    if method.name not in REDUCERS:
        return work, None

    def agrees(ours: Array, theirs: Array) -> bool:
        """In how much of the matrix's length they keep."""
        kept = np.linalg.norm(ours) / np.linalg.norm(theirs)
        return bool(abs(kept - 1) < (0.02 if spectral else 0.1))

    theirs = REDUCERS[method.name](dim).set_params(random_state=0)
    return work, Peer("scikit-learn", partial(theirs.fit_transform, matrix), agrees, spectral)


for name, method in Reduction.known.items():
    methods.job(f"`reduce={name}`, `sklearn.{method.__name__}`", FEWER)(partial(_reduction, method))


def _built(peer: str, options: tuple[str, ...], inputs: Inputs, size: int) -> Race:
    text, out, folder = inputs.text(size), inputs.folder / "out.h5", inputs.folder / peer
    folder.mkdir(exist_ok=True)
    work = partial(measure.embedkit, "build", text, *PREPARED, *options, "-o", out)

    def agrees(ours: measure.Cost, theirs: measure.Cost) -> bool:
        """Their vectors differ by design, but not their words. GloVe adds one of its own."""
        words = set(peers.Trained(folder, theirs).vectors()) - {"<unk>"}
        return words == set(embedkit.load(out).words)

    if peer != "glove":
        train = partial(peers.train_gensim, peer, text, folder)
        return work, Peer(f"gensim {peer}", train, agrees, costly=peer != "cbow")
    if not inputs.glove:
        return work, None
    train = partial(peers.train_glove, inputs.glove, text, folder)
    return work, Peer("GloVe", train, agrees, costly=True)


building.job("`embedkit build`")(partial(_built, "cbow", ()))
for name in ("glove", "skipgram"):
    options = "--preset", "classic", "--reduce", name
    building.job(f"`embedkit build` with {name}", FEWER)(partial(_built, name, options))


def _preset(name: str, inputs: Inputs, size: int) -> Work:
    return partial(embedkit.build, inputs.raw(size), preset=name)


for name in PRESETS:
    building.job(f"`build`, `preset={name}`", FEWER)(partial(_preset, name))


@building.job("`compare` six reductions at 50 dimensions", FEWER)
def _(inputs: Inputs, size: int) -> Work:
    return partial(embedkit.compare, inputs.counts(size), dim=50, eval=inputs.data.set("men"))


@building.job("`embedkit compare` two, with the report", FEWER)
def _(inputs: Inputs, size: int) -> Work:
    grid = "--reduce", "svd", "--reduce", "sparse", "--dim", 50, "--eval", inputs.data.set("men")
    page = inputs.folder / "report.html"
    return partial(measure.embedkit, "compare", inputs.counts_file(size), *grid, "-o", page)
