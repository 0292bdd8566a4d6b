"""Taggers, parser-free role labellers and the BiLSTM on the English Web Treebank, in `srl/`."""

import json
import os
import pickle
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import common, measure, peers
from embedkit import srl, tagging
from embedkit.features.words import Words
from embedkit.tagging.features import symbols

LOSSES = ("likelihood", "hinge", "perceptron")


def _files(data: common.Data, suffix: str) -> list[Path]:
    return [data.folder / "srl" / f"ewt-{split}.{suffix}" for split in ("train", "dev")]


def _spelt(path: Path) -> list[tuple[list[tuple[str, ...]], list[str]]]:
    """The tagger's own symbolic features as text, with the labels."""
    tagged = tagging.read(path)
    words = Words(tagged.by_sentence("form"))
    columns = (column.spell(np.arange(words.size)) for column in symbols(words, (), None))
    rows = list(
        zip(*([f"{n}={v}" for v in values] for n, values in enumerate(columns)), strict=True)
    )
    labels = tagged.column("xpos")
    return [(rows[start:end], labels[start:end]) for start, end in pairwise(words.offsets)]


def _tagger(
    data: common.Data, folder: Path, spec: str, vectors: Path | None
) -> tuple[float, measure.Cost]:
    (train, dev), model = _files(data, "conllu"), folder / "model.h5"
    options = ["--model", spec, "-o", model, *(["--vectors", vectors] if vectors else [])]
    cost = measure.run(
        sys.executable, "-m", "embedkit", "tag", "train", train, "--label", "xpos", *options
    )
    return tagging.score(dev, tagging.load(model).predict(dev), label="xpos").accuracy, cost


def crfsuite(data: common.Data, folder: Path, vectors: Path) -> None:
    """Our time is the whole command's. The peer's leaves out reading and making the features."""
    features, printed = folder / "features.pickle", folder / "printed"
    features.write_bytes(pickle.dumps(list(map(_spelt, _files(data, "conllu")))))
    common.header("", "Accuracy", "Peer", "Seconds", "Peer", "Times as fast", "Peak GB", "Peer")
    for spec, algorithm in (("crf:loss=perceptron", "ap"), ("crf", "lbfgs")):
        accuracy, cost = _tagger(data, folder, spec, None)
        peer = Path(__file__).with_name("crfsuite.py"), algorithm, features, folder / "peer"
        peak = measure.run(sys.executable, *peer, stdout=printed).peak_gb
        theirs, seconds = map(float, printed.read_text().split())
        figures = (
            accuracy,
            theirs,
            cost.seconds,
            seconds,
            seconds / cost.seconds,
            cost.peak_gb,
            peak,
        )
        common.row(spec, *(f"{figure:.2f}" for figure in figures))


def taggers(data: common.Data, folder: Path, vectors: Path) -> None:
    common.header("Tagger", "Vectors", "Accuracy", "Seconds", "Peak GB")
    plain = [(spec, None) for spec in ("hmm", "crf:loss=hinge", "crf:layers=2")]
    for spec, used in [*plain, ("crf:layers=0", vectors), ("crf", vectors)]:
        accuracy, cost = _tagger(data, folder, spec, used)
        figures = accuracy, cost.seconds, cost.peak_gb
        common.row(spec, "yes" if used else "no", *(f"{figure:.2f}" for figure in figures))


def _cpu_seconds() -> float:
    return (times := os.times()).children_user + times.children_system


def _labellers(files: list[Path], folder: Path, runs: list[tuple[str, Path | None]]) -> None:
    """On one thread and by CPU time, so that two parts can run side by side."""
    common.header("Model", "Vectors", "F1", "Finding predicates", "CPU s", "Peak GB", "File MB")
    model, printed = folder / "model.h5", folder / "printed"
    for spec, vectors in runs:
        options = ["--model", spec, "--dev", files[1], "--threads", 1, "--json", "-o", model]
        options += ["--vectors", vectors] if vectors else []
        command = sys.executable, "-m", "embedkit", "srl", "train", files[0], *options
        started, peak = _cpu_seconds(), measure.run(*command, stdout=printed).peak_gb
        seconds = _cpu_seconds() - started
        found = srl.score(files[1], srl.load(model).predict(files[1], predicates="predict")).f1
        figures = json.loads(printed.read_text())["dev"]["f1"], found, seconds, peak
        size = model.stat().st_size // 10**6
        common.row(spec, vectors and vectors.name, *(f"{figure:.2f}" for figure in figures), size)


def spans(data: common.Data, folder: Path, vectors: Path) -> None:
    runs = [(spec, used) for spec in ("crf", "semicrf") for used in (vectors, None)]
    _labellers(_files(data, "conll"), folder, runs)


def losses(data: common.Data, folder: Path, vectors: Path) -> None:
    specs = (f"{name}:layers=0,loss={loss}" for name in ("crf", "semicrf") for loss in LOSSES)
    _labellers(_files(data, "conll"), folder, [(spec, vectors) for spec in specs])


def _bilstms(data: common.Data, vectors: Path) -> list[tuple[str, Path | None]]:
    skipgram = peers.trained("skipgram", data.text("wiki-17m")).folder / "vectors.bin"
    return [("bilstm", used) for used in (vectors, None, skipgram)]


def bilstm(data: common.Data, folder: Path, vectors: Path) -> None:
    _labellers(_files(data, "conllu"), folder, _bilstms(data, vectors))


def tenth(data: common.Data, folder: Path, vectors: Path) -> None:
    """The BiLSTM on every tenth sentence."""
    train, dev = _files(data, "conllu")
    srl.write(srl.read(train)[::10], part := folder / "tenth.conllu")
    _labellers([part, dev], folder, _bilstms(data, vectors))


PARTS: dict[str, Callable[[common.Data, Path, Path], None]] = {
    part.__name__: part for part in (crfsuite, taggers, spans, losses, bilstm, tenth)
}

if __name__ == "__main__":
    parser = common.parser(__doc__, PARTS)
    parser.add_argument("vectors", type=Path)
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        for part in given.only:
            PARTS[part](given.data, Path(name), given.vectors)
