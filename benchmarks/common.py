"""The data folder, the scores and the tables that the benchmarks share."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

import embedkit
from embedkit import Embeddings
from embedkit.datasets import entry
from embedkit.metrics import unit

SIMILARITY = ("ws353", "men", "simlex999", "rw", "mturk771", "simverb3500")
SETS = (*SIMILARITY, "google", "msr")
COLUMNS = (*SIMILARITY, "mean", "semantic", "syntactic", "msr")


@dataclass(frozen=True)
class Data:
    """A folder with corpora in `text/` and the evaluation sets in `eval/`."""

    folder: Path

    def text(self, name: str) -> Path:
        return self.folder / "text" / f"{name}.txt"

    def set(self, name: str) -> Path:
        return self.folder / "eval" / entry(name).file

    def scores(self, vectors: Embeddings, sets: Sequence[str] = SETS) -> dict[str, float]:
        """By set and by section, with the mean of the similarity sets."""
        found: dict[str, float] = {}
        for one in embedkit.evaluate(vectors, map(self.set, sets)):
            found[one.set] = one.score or 0
            found |= {part.section: part.score or 0 for part in one.sections}
        return found | {"mean": fmean(found[name] for name in sets if name in SIMILARITY)}


def parser(description: str | None, parts: Iterable[str]) -> argparse.ArgumentParser:
    names = list(parts)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=lambda name: Data(Path(name)), help=Data.__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    return parser


def run_parts(description: str | None, *parts: Callable[[Data, Path, Path | None], None]) -> None:
    """Run the chosen parts, each with a scratch folder and the folder of GloVe's programs."""
    named = {part.__name__: part for part in parts}
    options = parser(description, named)
    options.add_argument("--glove", type=Path, help="the folder of GloVe's programs")
    given = options.parse_args()
    for name in given.only:
        with TemporaryDirectory() as scratch:
            named[name](given.data, Path(scratch), given.glove)


def row(*cells: object) -> None:
    """Print a line of a Markdown table."""
    print(
        "|",
        " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def shared_neighbours(one: np.ndarray, other: np.ndarray, queries: int = 1000) -> float:
    """The share of the ten nearest neighbours of random words on which two matrices agree."""
    rows = np.random.default_rng(0).choice(len(one), queries, replace=False)
    nearest = []
    for matrix in map(unit, (one, other)):
        cosines = matrix[rows] @ matrix.T
        cosines[np.arange(queries), rows] = -1
        nearest.append(np.argpartition(-cosines, 10, axis=1)[:, :10])
    return float((nearest[0][:, :, None] == nearest[1][:, None, :]).any(axis=2).mean())
