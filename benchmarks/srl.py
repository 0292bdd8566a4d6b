"""Role labelling on the English Web Treebank, whose files are in the data folder's `srl/`."""

import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks import common, measure
from embedkit import srl

STYLES = {"heads": "conllu", "spans": "conll"}
MODELS = ("network", "svm", "lattice", "bayes")
INFERENCES = ("independent", "viterbi", "dp", "dp:unique=soft", "ilp", "rerank")
BASELINE = sys.executable, Path(__file__).with_name("srl_baseline.py")


def speed(train: Path, dev: Path, vectors: Path) -> None:
    """Whole processes, beside the baseline's."""
    with TemporaryDirectory() as name:
        ours, theirs, matrix = (Path(name, part) for part in ("model.h5", "model.pickle", "x.npz"))
        outputs = [Path(name, f"{who}{dev.suffix}") for who in ("ours", "theirs")]
        jobs = {
            "train": ([train, "--vectors", vectors, "-o", ours], [train, theirs]),
            "predict train": ([ours, train, "-o", outputs[0]], [theirs, train, outputs[1]]),
            "predict dev": ([ours, dev, "-o", outputs[0]], [theirs, dev, outputs[1]]),
            "features train": ([train, "-o", matrix], [train, matrix]),
            "features dev": ([dev, "-o", matrix], [dev, matrix]),
        }
        common.header("", "Seconds", "Baseline", "Times as fast", "Peak GB", "Baseline")
        for job, (mine, other) in jobs.items():
            command = job.split()[0]
            us = measure.run(sys.executable, "-m", "embedkit", "srl", command, *mine)
            them = measure.run(*BASELINE, command, *other)
            figures = us.seconds, them.seconds, them.seconds / us.seconds, us.peak_gb, them.peak_gb
            common.row(job, *(f"{figure:.2f}" for figure in figures))
        found = srl.score(dev, srl.load(ours).predict(dev, predicates="predict"))
        print(
            "\nF1: ours {:.2f}, baseline {:.2f}".format(
                *(srl.score(dev, one).f1 for one in outputs)
            )
        )
        print(f"End to end: arguments {found.f1:.2f}, predicates {found.predicates.f1:.2f},")
        print(f"senses {found.senses.f1:.2f}, arguments and senses {found.conll2009.f1:.2f}")


def tenth(train: Path, dev: Path, vectors: Path) -> None:
    """Every tenth sentence, starting from each of the first three."""
    whole, gold = srl.read(train), srl.read(dev)
    common.header("Vectors", "F1 of each", "Mean")
    for used in (None, vectors):
        models = (srl.train(whole[first::10], vectors=used) for first in range(3))
        scores = [srl.score(gold, model.predict(gold)).f1 for model in models]
        common.row(
            used and used.name, ", ".join(f"{one:.2f}" for one in scores), f"{fmean(scores):.2f}"
        )


def table(train: Path, dev: Path, vectors: Path) -> None:
    whole, gold = srl.read(train), srl.read(dev)
    common.header("Labeller", "Vectors", *INFERENCES)
    for name in MODELS:
        for used in (None, vectors):
            model = srl.train(whole, model=name, vectors=used, inference="rerank")
            scores = (srl.score(gold, model.predict(gold, inference=one)).f1 for one in INFERENCES)
            common.row(name, "yes" if used else "no", *(f"{one:.2f}" for one in scores))


PARTS: dict[str, Callable[[Path, Path, Path], None]] = {
    "speed": speed,
    "tenth": tenth,
    "table": table,
}

if __name__ == "__main__":
    parser = common.parser(__doc__, PARTS)
    parser.add_argument("vectors", type=Path)
    parser.add_argument("--style", nargs="+", choices=STYLES, default=list(STYLES))
    given = parser.parse_args()
    for style in given.style:
        files = [
            given.data.folder / "srl" / f"ewt-{split}.{STYLES[style]}" for split in ("train", "dev")
        ]
        for part in given.only:
            print(f"\n{style}: {part}")
            PARTS[part](files[0], files[1], given.vectors)
