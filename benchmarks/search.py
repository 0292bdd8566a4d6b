"""Search for a better default: move one setting at a time, and score each move.

Choose by the left-hand columns. The right-hand ones are other sets, there to confirm a choice.
The default corpus is not the one that figures are reported on.
"""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import Any

import embedkit
from benchmarks.common import Data, header, parser, row
from embedkit import Counts, Embeddings
from embedkit.counting import Context
from embedkit.options import PRESETS, checked
from embedkit.reduction import Reduction
from embedkit.subwords import Settings, with_subwords
from embedkit.weighting import Weighting

CHOOSE, CONFIRM = ("men", "rw", "simverb3500"), ("ws353", "simlex999", "mturk771")
MOVES: dict[str, dict[str, list[Any]]] = {
    "subwords": {"whitening": [0, 0.5], "share": [1, 2], "penalty": [0.2, 1], "min_words": [3]},
    "reduce": {"power": [0.1, 0.5], "rows": [10_000, 0]},
    "weight": {"smoothing": [0.6, 1.1]},
    "narrow": {"size": [1, 3], "mix": [0.35, 0.7], "max_columns": [5000, 0]},
    "wide": {"size": [5, 10], "decay": ["linear"], "subsample": [1e-5, 1e-4], "max_columns": [0]},
}


def default() -> dict[str, Any]:
    best = checked(PRESETS["best"])
    wide, narrow = map(Context.parse, best["context"])
    methods = {"weight": Weighting.parse(best["weight"]), "reduce": Reduction.parse(best["reduce"])}
    return {"wide": wide, "narrow": narrow, **methods, "subwords": Settings()}


@lru_cache(maxsize=1)
def counted(corpus: Path, *contexts: Context) -> Counts:
    return embedkit.count(corpus, context=contexts)


@lru_cache(maxsize=1)
def reduced(counts: Counts, weight: Weighting, reduce: Reduction) -> Embeddings:
    return embedkit.build(counts, weight=weight, reduce=reduce, subwords=False)


def trial(data: Data, corpus: Path, name: str, recipe: dict[str, Any]) -> None:
    counts = counted(corpus, recipe["wide"], recipe["narrow"])
    vectors = reduced(counts, recipe["weight"], recipe["reduce"])
    matrix, _ = with_subwords(vectors.vocabulary, vectors.matrix, recipe["subwords"])
    scores = data.scores(replace(vectors, matrix=matrix))
    choose, confirm = (fmean(scores[one] for one in sets) for sets in (CHOOSE, CONFIRM))
    cells = f"{sum(view.cells.nnz for view in counts.views) / 1e6:.0f}"
    row(name, cells, choose, scores["semantic"], scores["syntactic"], confirm, scores["msr"])


if __name__ == "__main__":
    options = parser(__doc__, MOVES)
    options.add_argument("--corpus", type=Path, help="default: text/enwiki-2.txt")
    given = options.parse_args()
    corpus, start = given.corpus or given.data.text("enwiki-2"), default()
    header(
        "Move",
        "Million cells",
        ", ".join(CHOOSE),
        "semantic",
        "syntactic",
        ", ".join(CONFIRM),
        "msr",
    )
    trial(given.data, corpus, "none", start)
    for part in given.only:
        for key, values in MOVES[part].items():
            for value in values:
                moved = start | {part: replace(start[part], **{key: value})}
                trial(given.data, corpus, f"{part}: {key}={value}", moved)
