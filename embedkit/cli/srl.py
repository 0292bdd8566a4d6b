"""What the `srl` commands share."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from embedkit.cli.terminal import print_table
from embedkit.outputs import check_output
from embedkit.spec import spell

if TYPE_CHECKING:
    from embedkit.srl import Score, Treebank

DATA = "a corpus with roles (gz, bz2, xz or zst too), or a name that `embedkit fetch` lists"


def add_reading(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    text = "up1, up1-other, up2, conll2009, conll2009-predicted, propbank, conll2012, conll2005, "
    add("--format", metavar="LAYOUT", help=text + "conll2005-full or props (default: recognised)")
    text = "the sentences of an up2 or props file (default: the .conllu or .words file beside it)"
    add("--sentences", metavar="FILE", help=text)
    add("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")


def add_features(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("features").add_argument
    add("--prune", metavar="SPEC", help="xue-palmer for constituents, k-order:k=1 for dependencies")
    add(
        "--templates", metavar="LIST", help="the symbolic features, such as head,path+voice, or all"
    )
    add("--vectors", metavar="vectors.h5", help="add features from these word vectors")
    text = "of head, predicate, span, path, product and difference (default: head,predicate)"
    add("--vector-features", metavar="LIST", help=text)
    text = "keep the vectors' N main axes (default: 100, or 300 for crf and semicrf)"
    add("--vector-dim", type=int, metavar="N", help=text)


def feature_options(given: Namespace) -> dict[str, Any]:
    names = "prune templates vectors vector_features vector_dim seed threads"
    return {name: getattr(given, name) for name in names.split()}


def read(path: str, given: Namespace, arguments: bool = True, syntax: bool = True) -> "Treebank":
    from embedkit import srl

    options = {name: getattr(given, name) for name in ("format", "sentences", "encoding")}
    treebank = srl.read(path, arguments=arguments, syntax=syntax, **options)
    if "output" in given:  # Only now is it known which files a name stands for.
        check_output(given.output, treebank.files)
    return treebank


def summary(score: "Score") -> str:
    return f"precision {score.precision:.2f}, recall {score.recall:.2f}, F1 {score.f1:.2f}"


def print_scores(scores: "Mapping[str, Score]", beta: float = 1) -> None:
    rows: list[Sequence[object]] = [
        ("", "precision", "recall", f"F{spell(beta)}", "correct", "predicted", "gold")
    ]
    for name, one in scores.items():
        figures = (f"{value:.2f}" for value in (one.precision, one.recall, one.f_beta))
        rows.append((name, *figures, one.correct, one.predicted, one.gold))
    print_table(rows, align="<>>>>>>")


def file_facts(path: Path) -> dict[str, Any] | None:
    """What `info` shows of a model, a feature map or a file of features."""
    from embedkit.arrays import as_list
    from embedkit.recipe import flag
    from embedkit.store import hdf5

    with hdf5.reading(path) as file:
        if not (kind := str(file.attribute("kind"))).startswith(("srl-", "tag-")):
            return None
        stored = dict(json.loads(file.strings("recipe", 1)[0]))
        facts = {"kind": kind, "version": hdf5.VERSION, "bytes": path.stat().st_size}
        facts |= stored if "recipe" in stored else {"recipe": stored}
        options = dict(stored.get("recipe", stored))
        command = ["embedkit", kind[:3], "train" if kind.endswith("model") else "features"]
        command.append(options.pop("data"))
    for name, value in options.items():
        for one in () if value is None else as_list(value):
            command += [flag(name), str(one)]
    last = ["--feature-map", str(path), "-o", "features.h5"] if "map" in kind else ["-o", str(path)]
    return facts | {"command": shlex.join(command + last)}
