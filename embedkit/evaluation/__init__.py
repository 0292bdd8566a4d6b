"""Score vectors on word similarity and analogy sets."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from embedkit import metrics
from embedkit.arrays import Array, as_list
from embedkit.datasets import resolve
from embedkit.embeddings import Embeddings
from embedkit.errors import UsageError, check_seed
from embedkit.evaluation import statistics
from embedkit.evaluation.analogy import RULES, answer
from embedkit.evaluation.sets import AnalogySet, SimilaritySet, read_set
from embedkit.files import check_encoding
from embedkit.progress import log
from embedkit.threads import using

CANDIDATES = 30_000


@dataclass(frozen=True)
class Section:
    section: str
    score: float | None
    used: int
    total: int


@dataclass(frozen=True)
class Score:
    set: str
    kind: str
    score: float | None
    """Spearman's rho or accuracy. None if it is undefined."""
    used: int
    total: int
    interval: tuple[float, float] | None = None
    """The 95% bootstrap interval over the items."""
    sections: list[Section] = field(default_factory=list)


@dataclass(frozen=True)
class Examiner:
    """How the sets are put to the vectors."""

    metric: str | None = None
    compose: bool = False
    analogy: str = "3cosadd"
    candidates: int = CANDIDATES

    def __post_init__(self) -> None:
        metrics.named(self.metric or "cosine")
        if self.analogy not in RULES:
            raise UsageError(f"There is no rule {self.analogy!r}. Choose {' or '.join(RULES)}.")
        if self.candidates < 4:
            raise UsageError(f"--candidates must be at least 4, not {self.candidates}.")

    def asks_analogies(self, vectors: Embeddings) -> bool:
        return vectors.suits_cosine and self.metric in (None, "cosine", vectors.metric)

    def marks(self, vectors: Embeddings, items: SimilaritySet | AnalogySet) -> Array:
        """Each pair's likeness, or 1 and 0 for right and wrong answers. NaN if not covered."""
        if isinstance(items, SimilaritySet):
            words, others = zip(*items.pairs, strict=True)
            marks = vectors.similarity(words, others, self.metric)
            if not self.compose:
                rows = vectors.vocabulary.find_all(words + others).reshape(2, -1)
                marks[(rows < 0).any(axis=0)] = np.nan
            return marks
        marks = np.full(len(items.questions), np.nan)
        if self.asks_analogies(vectors):
            asked = [word for question in items.questions for word in question]
            rows = vectors.vocabulary.find_all(asked).reshape(-1, 4)
            covered = ((rows >= 0) & (rows < self.candidates)).all(axis=1)
            answers = answer(vectors, rows[covered, :3], self.candidates, self.analogy)
            marks[covered] = answers == rows[covered, 3]
        return marks


def statistic(items: SimilaritySet | AnalogySet, marks: Array, used: Array) -> statistics.Statistic:
    """The set's score on the items in the mask `used`, as a function of a resample."""
    if isinstance(items, SimilaritySet):
        return statistics.spearman(marks[used], np.array(items.ratings)[used])
    return statistics.accuracy(marks[used])


def _sections(items: AnalogySet, marks: Array) -> list[Section]:
    names = np.array(items.sections)
    masks = {name: names == name for name in dict.fromkeys(items.sections) if name}
    # The Google set marks its syntactic sections by their names.
    syntactic = np.char.startswith(names, "gram")
    if syntactic.any() and not syntactic.all():
        masks |= {"semantic": ~syntactic, "syntactic": syntactic}
    sections = []
    for name, mask in masks.items():
        own = marks[mask & ~np.isnan(marks)]
        sections.append(
            Section(name, float(own.mean()) if len(own) else None, len(own), int(mask.sum()))
        )
    return sections


def score(items: SimilaritySet | AnalogySet, marks: Array, seed: int | None = None) -> Score:
    """Sum up a set's marks. With a seed, also bootstrap an interval."""
    used, value, interval = ~np.isnan(marks), None, None
    if count := int(used.sum()):
        measure = statistic(items, marks, used)
        value = statistics.observed(measure, count)
        if seed is not None:
            interval = statistics.interval(statistics.bootstrap(measure, count, seed))
    if isinstance(items, SimilaritySet):
        return Score(items.name, "similarity", value, count, len(marks), interval)
    return Score(items.name, "analogy", value, count, len(marks), interval, _sections(items, marks))


def evaluate(
    vectors: Embeddings,
    sets: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    *,
    metric: str | None = None,
    compose: bool = False,
    analogy: str = "3cosadd",
    candidates: int = CANDIDATES,
    encoding: str = "utf-8",
    interval: bool = True,
    seed: int = 0,
    threads: int | None = None,
) -> list[Score]:
    """Score the vectors on each set, over the items whose words they have seen.

    `compose` also scores the pairs whose unseen words can be composed from subwords. Analogies
    are asked and answered among the `candidates` commonest words. Most of the time on a
    similarity set goes on the `interval`.
    """
    examiner = Examiner(metric, compose, analogy.lower(), candidates)
    loaded = [read_set(resolve(path), check_encoding(encoding)) for path in as_list(sets)]
    check_seed(seed)
    if not examiner.asks_analogies(vectors) and any(isinstance(s, AnalogySet) for s in loaded):
        log.warning(f"Analogies need cosine, so {metric or vectors.metric} does not score them.")
    with using(threads):
        resampling = seed if interval else None
        return [score(items, examiner.marks(vectors, items), resampling) for items in loaded]
