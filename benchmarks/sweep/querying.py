"""Opening, querying and converting vectors of 300 dimensions."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from scipy.linalg import orthogonal_procrustes

import embedkit
from benchmarks import formats, measure
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.jobs import Part, Peer, Race, Sizes, Work
from embedkit import Embeddings
from embedkit.arrays import Array
from embedkit.evaluation.sets import read_set
from embedkit.metrics import METRICS, unit
from embedkit.store import load_vectors
from embedkit.store.export import DENSE_FORMATS

WORDS, MILLION = Sizes("words", 10_000, 100_000), Sizes("words", 10_000, 1_000_000)
# gensim takes a minute to write or read 400,000 words as text.
AS_TEXT, AS_BINARY = Sizes("words", 1000, 10_000), Sizes("words", 10_000, 400_000)
BATCH = 1000

querying = Part("Querying", WORDS)
converting = Part("Converting", WORDS)


def _some(vectors: Embeddings, count: int) -> list[str]:
    return [vectors.words[row] for row in np.random.default_rng(0).choice(len(vectors), count)]


def _close(ours: Any, theirs: Any) -> bool:
    return np.allclose(ours, theirs, atol=1e-4)


def _same_neighbours(ours: list[Any], theirs: list[Any]) -> bool:
    return _close(*(np.array(found, object)[..., 1].astype(float) for found in (ours, theirs)))


def _same_vectors(one: Embeddings, other: Embeddings) -> bool:
    return one.words == other.words and np.array_equal(one.matrix, other.matrix)


@querying.job("A process that runs `load` and looks a word up", MILLION)
def _(inputs: Inputs, size: int) -> Race:
    word = load_vectors((paths := inputs.stored(size))[0]).words[-1]
    printed = [inputs.folder / who for who in ("ours", "theirs")]
    loads = (
        "import embedkit; vectors = embedkit.load(path)",
        "from gensim.models import KeyedVectors; vectors = KeyedVectors.load(path, mmap='r')",
    )
    script = "import sys; path, word = sys.argv[1:]; {}; print(*vectors[word])"
    ours, theirs = (
        partial(measure.run, sys.executable, "-c", script.format(load), path, word, stdout=out)
        for load, path, out in zip(loads, paths, printed, strict=True)
    )
    return ours, Peer("gensim", theirs, lambda *_: printed[0].read_text() == printed[1].read_text())


@querying.job("`load`, and `Embeddings.__getitem__` once", MILLION)
def _(inputs: Inputs, size: int) -> Race:
    ours, theirs = inputs.stored(size)
    word = load_vectors(ours).words[-1]
    peer = Peer("gensim", lambda: KeyedVectors.load(str(theirs), mmap="r")[word], _close)
    return lambda: load_vectors(ours)[word], peer


@querying.job(f"`Embeddings.__getitem__`, {BATCH:,} times", MILLION)
def _(inputs: Inputs, size: int) -> Race:
    vectors, keyed = inputs.opened(size)
    words = _some(vectors, BATCH)
    peer = Peer("gensim", lambda: [keyed[word] for word in words], _close)
    return lambda: [vectors[word] for word in words], peer


@querying.job(f"`Embeddings.lookup` of {10 * BATCH:,} words", MILLION)
def _(inputs: Inputs, size: int) -> Race:
    vectors, keyed = inputs.opened(size)
    words = _some(vectors, 10 * BATCH)
    return partial(vectors.lookup, words), Peer("gensim", lambda: keyed[words], _close)


@querying.job("`Embeddings.lookup` that composes", Sizes("unseen words", 1000, 10_000))
def _(inputs: Inputs, size: int) -> Work:
    return partial(inputs.built().lookup, [f"{word}q" for word in _some(inputs.built(), size)])


@querying.job(f"`Embeddings.similarity` of {BATCH:,} pairs")
def _(inputs: Inputs, size: int) -> Race:
    vectors, keyed = inputs.opened(size)
    pairs = (words := _some(vectors, BATCH)), words[::-1]
    peer = Peer("gensim", lambda: list(map(keyed.similarity, *pairs)), _close)
    return partial(vectors.similarity, *pairs), peer


def _similar(metric: str, inputs: Inputs, size: int) -> Race:
    vectors, keyed = inputs.opened(size)
    word = vectors.words[20]
    peer = Peer("gensim", partial(keyed.most_similar, word), _same_neighbours)
    return partial(vectors.similar, word, metric=metric), peer if metric == "cosine" else None


for name in METRICS:
    sizes = MILLION if name == "cosine" else WORDS
    querying.job(f"`Embeddings.similar`, `metric={name}`", sizes)(partial(_similar, name))


@querying.job("`Embeddings.similar` that suggests spellings", MILLION)
def _(inputs: Inputs, size: int) -> Work:
    return partial(inputs.opened(size)[0].vocabulary.suggest, "goverment")


@querying.job(f"`Embeddings.neighbours` of {BATCH:,} words")
def _(inputs: Inputs, size: int) -> Race:
    vectors, keyed = inputs.opened(size)
    words = _some(vectors, BATCH)
    peer = Peer("gensim", lambda: list(map(keyed.most_similar, words)), _same_neighbours)
    return partial(vectors.neighbours, words), peer


def _rated(inputs: Inputs) -> Path:
    """MEN as gensim takes it."""
    items: Any = read_set(inputs.data.set("men"))
    rows = zip(items.pairs, items.ratings, strict=True)
    return inputs.written("rated.tsv", (f"{a}\t{b}\t{rating}" for (a, b), rating in rows))


@querying.job("`evaluate` on MEN, with no interval")
def _(inputs: Inputs, size: int) -> Race:
    (vectors, keyed), pairs = inputs.opened(size), _rated(inputs)
    peer = Peer("gensim", lambda: keyed.evaluate_word_pairs(pairs)[1][0], _close)
    return lambda: embedkit.evaluate(vectors, pairs, interval=False)[0].score, peer


@querying.job("`evaluate` on MEN, with the 1,000 resamples that gensim lacks")
def _(inputs: Inputs, size: int) -> Work:
    return partial(embedkit.evaluate, inputs.opened(size)[0], _rated(inputs))


@querying.job("`evaluate` on the Google analogies")
def _(inputs: Inputs, size: int) -> Race:
    (vectors, keyed), questions = inputs.opened(size), inputs.data.set("google")
    peer = Peer(
        "gensim",
        lambda: keyed.evaluate_word_analogies(questions, 30_000)[0],
        lambda ours, theirs: abs(ours - theirs) < 1e-3,
    )
    return lambda: embedkit.evaluate(vectors, questions)[0].score, peer


@querying.job("`align`")
def _(inputs: Inputs, size: int) -> Race:
    vectors = inputs.opened(size)[0]
    turned = Embeddings.from_arrays(vectors.words, np.roll(vectors.matrix, 1, axis=1))

    def procrustes() -> Array:
        rotation, _ = orthogonal_procrustes(unit(turned.matrix), unit(vectors.matrix))
        return np.asarray(turned.matrix @ rotation)

    peer = Peer("SciPy", procrustes, partial(np.allclose, atol=1e-2))
    return lambda: embedkit.align(vectors, turned).vectors.matrix, peer


@querying.job("`plot`", Sizes("labels", 30, 300))
def _(inputs: Inputs, size: int) -> Work:
    words = [word for word in inputs.built().words if word.isascii()][:size]
    return partial(embedkit.plot, inputs.built(), inputs.folder / "map.png", words)


def _asked(command: str, inputs: Inputs, size: int) -> Race:
    (ours, theirs), (vectors, keyed) = inputs.stored(size), inputs.opened(size)
    query: Any = vectors.words[20] if command == "similar" else _rated(inputs)
    printed = inputs.folder / "printed"

    def agrees(*costs: measure.Cost) -> bool:
        if command == "similar":
            return printed.read_text().split()[::2] == [w for w, _ in keyed.most_similar(query)]
        return f"{keyed.evaluate_word_pairs(query)[1][0]:.3f}" in printed.read_text()

    peer = Peer("gensim", partial(formats.gensim, command, theirs, query), agrees)
    return partial(measure.embedkit, command, ours, query, stdout=printed), peer


for name in ("similar", "evaluate"):
    querying.job(f"`embedkit {name}`", MILLION)(partial(_asked, name))


def _command(arguments: Callable[[Path, Path], tuple[Any, ...]], inputs: Inputs, size: int) -> Work:
    return partial(measure.embedkit, *arguments(inputs.stored(size)[0], inputs.folder))


querying.job("`embedkit info`", MILLION)(partial(_command, lambda file, _: ("info", file)))
querying.job("`embedkit plot`")(
    partial(_command, lambda file, folder: ("plot", file, "-o", folder / "map.png"))
)
querying.job("`embedkit align`")(
    partial(_command, lambda file, folder: ("align", file, file, "-o", folder / "out.h5"))
)


def _export(to: str, inputs: Inputs, size: int) -> Race:
    vectors, keyed = inputs.opened(size)
    ours, theirs = (inputs.folder / f"{who}.{to}" for who in ("ours", "theirs"))
    work = partial(embedkit.export, vectors, ours, to)
    if to in ("projector", "npz"):
        return work, None
    options = {"binary": "binary" in to, "write_header": to != "glove"}
    save = partial(keyed.save_word2vec_format, str(theirs), **options)
    return work, Peer("gensim", save, lambda *_: _same_vectors(*map(load_vectors, (ours, theirs))))


def _import(to: str, inputs: Inputs, size: int) -> Race:
    embedkit.export(inputs.opened(size)[0], path := inputs.folder / f"in.{to}", to)
    options = {"binary": "binary" in to, "no_header": to == "glove"}
    peer = Peer(
        "gensim",
        partial(KeyedVectors.load_word2vec_format, str(path), **options),
        lambda ours, theirs: _same_vectors(ours, Embeddings.from_gensim(theirs)),
    )
    return partial(embedkit.load, path), None if to in ("projector", "npz") else peer


def _converted(command: str, to: str, inputs: Inputs, size: int) -> Race:
    (h5, kv), folder = inputs.stored(size), inputs.folder
    if command == "export":
        ours, theirs = (folder / f"{who}.{to}" for who in ("ours", "theirs"))
        work = partial(measure.embedkit, "export", h5, "--to", to, "-o", ours)
    else:
        ours, theirs = folder / "out.h5", folder / "out.kv"
        embedkit.export(load_vectors(h5), kv := folder / f"in.{to}", to)
        work = partial(measure.embedkit, "import", kv, "-o", ours)

    def agrees(*costs: measure.Cost) -> bool:
        if command == "export":
            return _same_vectors(load_vectors(ours), load_vectors(theirs))
        keyed = KeyedVectors.load(str(theirs), mmap="r")
        return _same_vectors(load_vectors(ours), Embeddings.from_gensim(keyed))

    return work, Peer("gensim", partial(formats.gensim, command, kv, theirs), agrees)


for name in DENSE_FORMATS:
    sizes = WORDS if name in ("word2vec-binary", "npz") else AS_TEXT
    converting.job(f"`export`, `to={name}`", sizes)(partial(_export, name))
    converting.job(f"`load`, `from {name}`", sizes)(partial(_import, name))
for name, sizes in {"word2vec": AS_TEXT, "word2vec-binary": AS_BINARY}.items():
    for way in ("export", "import"):
        converting.job(f"`embedkit {way}`, {name}", sizes)(partial(_converted, way, name))


@converting.job("`Embeddings.save`")
def _(inputs: Inputs, size: int) -> Race:
    (vectors, keyed), path = inputs.opened(size), inputs.folder / "out.h5"
    save = partial(keyed.save, str(inputs.folder / "out.kv"))
    peer = Peer("gensim", save, lambda *_: _same_vectors(load_vectors(path), vectors))
    return partial(vectors.save, path), peer


@converting.job("`Embeddings.from_arrays`")
def _(inputs: Inputs, size: int) -> Race:
    vectors = inputs.opened(size)[0]

    def added() -> KeyedVectors:
        (keyed := KeyedVectors(vectors.dim)).add_vectors(vectors.words, vectors.matrix)
        return keyed

    peer = Peer("gensim", added, lambda ours, theirs: ours.words == theirs.index_to_key)
    return partial(Embeddings.from_arrays, vectors.words, vectors.matrix), peer


@converting.job("`Embeddings.from_gensim`")
def _(inputs: Inputs, size: int) -> Work:
    return partial(Embeddings.from_gensim, inputs.opened(size)[1])


@converting.job("`Embeddings.to_gensim`")
def _(inputs: Inputs, size: int) -> Work:
    return inputs.opened(size)[0].to_gensim


@converting.job("`Embeddings.to_pandas`")
def _(inputs: Inputs, size: int) -> Work:
    return inputs.opened(size)[0].to_pandas
