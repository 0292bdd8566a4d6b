"""Role labelling, on the first sentences of the English Web Treebank."""

from functools import partial

import numpy as np

from benchmarks import measure, srl_baseline
from benchmarks.srl import BASELINE, STYLES
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.jobs import Part, Peer, Race, Sizes, Work, round_trip
from embedkit import srl
from embedkit.srl import training  # noqa: F401  It brings every model.
from embedkit.srl.candidates import Pruning
from embedkit.srl.inference import Inference
from embedkit.srl.labellers.base import Design

SENTENCES, FEWER = Sizes("sentences", 200, 2000), Sizes("sentences", 50, 500)
# The most F1 or accuracy by which ours may trail a peer's, and still count as the same job.
MARGIN = 3
SLOW = ("crf", "semicrf", "bilstm")

roles = Part("Role labelling", SENTENCES)


def _beside_baseline(command: str, style: str, inputs: Inputs, size: int) -> Race:
    suffix, folder = STYLES[style], inputs.folder
    train, dev = inputs.treebank(suffix, size), inputs.unseen(suffix, size)
    ours, theirs = (folder / f"{style}-{size}.{kind}" for kind in ("h5", "pickle"))
    found = [folder / f"{who}.{suffix}" for who in ("ours", "theirs")]
    arguments: dict[str, tuple[list[object], list[object]]] = {
        "train": ([train, "-o", ours], [train, theirs]),
        "predict": ([ours, dev, "-o", found[0]], [theirs, dev, found[1]]),
    }
    if command == "predict" and not ours.exists():
        srl.train(train).save(ours)
        srl_baseline.train(str(train), str(theirs))

    def agrees(*costs: measure.Cost) -> bool:
        gold = dev if command == "predict" else inputs.treebank(suffix, min(size, 200), size)
        if command == "train":
            srl.write(srl.load(ours).predict(gold), found[0])
            srl_baseline.predict(*map(str, (theirs, gold, found[1])))
        return srl.score(gold, found[0]).f1 > srl.score(gold, found[1]).f1 - MARGIN

    mine, other = arguments[command]
    peer = Peer("baseline", partial(measure.run, *BASELINE, command, *other), agrees)
    return partial(measure.embedkit, "srl", command, *mine), peer


for style in STYLES:
    for name in ("train", "predict"):
        roles.job(f"`embedkit srl {name}`, {style}")(partial(_beside_baseline, name, style))


@roles.job("`embedkit srl features`")
def _(inputs: Inputs, size: int) -> Race:
    data = inputs.treebank("conllu", size)
    ours, theirs = (inputs.folder / f"{who}.npz" for who in ("ours", "theirs"))

    def agrees(*costs: measure.Cost) -> bool:
        """The features differ, but the candidates are nearly the same."""
        rows = [np.load(path)["shape"][0] for path in (ours, theirs)]
        return bool(abs(rows[0] / rows[1] - 1) < 0.05)

    peer = Peer("baseline", partial(measure.run, *BASELINE, "features", data, theirs), agrees)
    return partial(measure.embedkit, "srl", "features", data, "-o", ours), peer


@roles.job("`embedkit srl score`")
def _(inputs: Inputs, size: int) -> Work:
    return partial(measure.embedkit, "srl", "score", *[inputs.treebank("conll", size)] * 2)


@roles.job("`embedkit srl convert`")
def _(inputs: Inputs, size: int) -> Work:
    options = "--to", "conll2009", "-o", inputs.folder / "out.conll09"
    return partial(measure.embedkit, "srl", "convert", inputs.treebank("conllu", size), *options)


def _read(suffix: str, inputs: Inputs, size: int) -> Work:
    return partial(srl.read, inputs.treebank(suffix, size))


def _write(suffix: str, inputs: Inputs, size: int) -> Work:
    return partial(srl.write, _read(suffix, inputs, size)(), inputs.folder / f"out.{suffix}")


for style, suffix in STYLES.items():
    roles.job(f"`srl.read`, {style}")(partial(_read, suffix))
    roles.job(f"`srl.write`, {style}")(partial(_write, suffix))


def _features(prune: str, inputs: Inputs, size: int) -> Work:
    treebank = srl.read(inputs.treebank("conll" if prune == "xue-palmer" else "conllu", size))
    return lambda: srl.features(treebank, prune=prune).X


for name in Pruning.known:
    roles.job(f"`srl.features`, `prune={name}`")(partial(_features, name))


def _trained(name: str, inputs: Inputs, size: int) -> Work:
    treebank = srl.read(inputs.treebank("conllu" if name != "semicrf" else "conll", size))
    return partial(srl.train, treebank, model=f"{name}:epochs=1" if name in SLOW else name)


for name in Design.known:
    label = f"`srl.train`, `model={name}`" + ", one epoch" * (name in SLOW)
    roles.job(label, FEWER if name in SLOW else SENTENCES)(partial(_trained, name))


def _predicted(options: dict[str, str], inputs: Inputs, size: int) -> Work:
    model, unseen = inputs.labeller(SENTENCES.small, "svm"), srl.read(inputs.unseen("conllu", size))
    return partial(model.predict, unseen, **options)


for name in Inference.known:
    roles.job(f"`Model.predict`, `inference={name}`")(partial(_predicted, {"inference": name}))
roles.job("`Model.predict` that finds the predicates")(
    partial(_predicted, {"inference": "dp", "predicates": "predict"})
)


@roles.job("`Model.label`, with crf")
def _(inputs: Inputs, size: int) -> Work:
    lines = [" ".join(sentence.words) for sentence in srl.read(inputs.unseen("conllu", size))]
    return partial(inputs.labeller(FEWER.small, "crf:epochs=1").label, lines)


@roles.job("`Features.save`")
def _(inputs: Inputs, size: int) -> Work:
    features = srl.features(inputs.treebank("conllu", size))
    return partial(features.save, inputs.folder / "out.svm")


@roles.job("`Model.save` and `srl.load`")
def _(inputs: Inputs, size: int) -> Work:
    model, path = srl.train(inputs.treebank("conllu", size), model="svm"), inputs.folder / "out.h5"
    return partial(round_trip, model.save, srl.load, path)


@roles.job("`srl.score`")
def _(inputs: Inputs, size: int) -> Work:
    return partial(srl.score, *[srl.read(inputs.treebank("conll", size))] * 2)
