"""Tagging the English Web Treebank's parts of speech, and the PyTorch layers."""

from functools import partial
from typing import Any

import pycrfsuite
import torch

from benchmarks import measure
from benchmarks.crfsuite import OPTIONS
from benchmarks.sequences import _spelt
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.jobs import Part, Peer, Race, Sizes, Work, round_trip
from benchmarks.sweep.labelling import MARGIN, SENTENCES
from embedkit import tagging
from embedkit.tagging.designs import Design
from embedkit.torch import InputLayer, embedding

LABEL = "--label", "xpos"

tags = Part("Tagging and PyTorch", SENTENCES)


def _chunked(inputs: Inputs, size: int) -> tagging.Tagged:
    """Runs of nouns as chunks, which a semi-Markov model needs."""
    tagged = tagging.read(inputs.treebank("conllu", size))
    labels = [
        "O" if tag[0] != "N" else "I-NP" if before[0] == "N" else "B-NP"
        for sentence in tagged.by_sentence("xpos")
        for before, tag in zip(["_", *sentence], sentence, strict=False)
    ]
    return tagged.having(tagged.number("xpos"), labels)


def _trained(spec: str, inputs: Inputs, size: int) -> Race:
    path, model = inputs.treebank("conllu", size), str(inputs.folder / "crfsuite")
    tagged = _chunked(inputs, size) if spec == "semicrf" else tagging.read(path)
    work = partial(tagging.train, tagged, label="xpos", model=spec)
    if not (algorithm := {"crf": "lbfgs", "crf:loss=perceptron": "ap"}.get(spec)):
        return work, None
    sentences, dev = _spelt(path), inputs.treebank("conllu", min(size, 200), size)

    def crfsuite() -> None:
        """It is given our features ready made."""
        trainer = pycrfsuite.Trainer(algorithm, OPTIONS[algorithm], verbose=False)
        for sentence in sentences:
            trainer.append(*sentence)
        trainer.train(model)

    def agrees(ours: tagging.Tagger, _: None) -> bool:
        (theirs := pycrfsuite.Tagger()).open(model)
        pairs = (zip(theirs.tag(items), gold, strict=True) for items, gold in _spelt(dev))
        right = [found == wanted for sentence in pairs for found, wanted in sentence]
        accuracy = tagging.score(dev, ours.predict(dev), label="xpos").accuracy
        return accuracy > 100 * sum(right) / len(right) - MARGIN

    return work, Peer("crfsuite", crfsuite, agrees, costly=algorithm == "lbfgs")


for name in (*Design.known, "crf:loss=perceptron"):
    tags.job(f"`tagging.train`, `tagger {name}`")(partial(_trained, name))


@tags.job("`Tagger.predict`")
def _(inputs: Inputs, size: int) -> Work:
    unseen = tagging.read(inputs.unseen("conllu", size))
    return partial(inputs.tagger(SENTENCES.small).predict, unseen)


@tags.job("`Tagger.tag`, by least risk")
def _(inputs: Inputs, size: int) -> Work:
    words = tagging.read(inputs.unseen("conllu", size)).by_sentence("form")
    return partial(inputs.tagger(SENTENCES.small).tag, words, decode="mbr")


@tags.job("`Tagger.save` and `tagging.load`")
def _(inputs: Inputs, size: int) -> Work:
    tagger, path = inputs.tagger(size), inputs.folder / "out.h5"
    return partial(round_trip, tagger.save, tagging.load, path)


@tags.job("`tagging.read` and `tagging.write`")
def _(inputs: Inputs, size: int) -> Work:
    path = inputs.treebank("conllu", size)
    return lambda: tagging.write(tagging.read(path), inputs.folder / "out.conllu")


@tags.job("`tagging.score`")
def _(inputs: Inputs, size: int) -> Work:
    return partial(tagging.score, *[_chunked(inputs, size)] * 2, label="xpos")


def _command(name: str, inputs: Inputs, size: int) -> Work:
    data, model = inputs.treebank("conllu", size), inputs.folder / "out.h5"
    inputs.tagger(SENTENCES.small).save(model)
    arguments: dict[str, tuple[Any, ...]] = {
        "train": (data, *LABEL, "-o", model),
        "predict": (model, data, "-o", inputs.folder / "out.conllu"),
        "score": (data, data, *LABEL),
    }
    return partial(measure.embedkit, "tag", name, *arguments[name])


for name in ("train", "predict", "score"):
    tags.job(f"`embedkit tag {name}`")(partial(_command, name))


@tags.job("`torch.embedding`", Sizes("words", 10_000, 100_000))
def _(inputs: Inputs, size: int) -> Work:
    vectors, _ = inputs.opened(size)
    return partial(embedding, vectors, vectors.words[::-1])


@tags.job("`torch.InputLayer`", Sizes("tokens", 1000, 10_000))
def _(inputs: Inputs, size: int) -> Work:
    layer = InputLayer(characters=100, words=10_000, lemmas=10_000, tags=50, relations=50)
    numbers, letters = torch.arange(size) % 50, torch.randint(100, (size, 12))
    return partial(layer, numbers % 2, letters, numbers, None, numbers, numbers, numbers)
