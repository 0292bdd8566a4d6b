"""The context of latent semantic analysis: the document that a word occurs in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import accumulate

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import FILE_END, GAP, LINE_END, RECORD_END, Corpus, Shard
from embedkit.counting.base import Context
from embedkit.counting.columns import Place
from embedkit.counting.tally import BLOCK_PAIRS, Batch, Tally
from embedkit.counts import View
from embedkit.progress import log
from embedkit.spec import key
from embedkit.spelling import printable

UNITS = {
    "line": "line",
    "block": "block between lines without words",
    "record": "record",
    "file": "file",
}


def _labels(unit: str, documents: int, before: int = 0) -> list[str]:
    return [f"{unit}@{before + number + 1}" for number in range(documents)]


def _numbered(shard: Shard, unit: str, ended: int) -> Iterator[tuple[Array, Array]]:
    """Blocks of ids, and for each a number that rises at the end of each document."""
    last = LINE_END
    for ids in shard.replay(BLOCK_PAIRS):
        ends = ids == FILE_END
        if unit != "file":
            ends |= ids == RECORD_END
        if unit == "line":
            ends |= ids == LINE_END
        elif unit == "block":
            ends |= (ids == LINE_END) & (np.append(last, ids[:-1]) == LINE_END)
        numbers = ended + np.cumsum(ends)
        ended, last = numbers[-1], ids[-1]
        yield ids, numbers


def _ends(unit: str, shard: Shard) -> int:
    return max((int(numbers[-1]) for _, numbers in _numbered(shard, unit, 0)), default=0)


def _batches(unit: str, firsts: list[int], shard: Shard) -> Iterator[Batch]:
    for ids, numbers in _numbered(shard, unit, firsts[shard.number]):
        tokens = (ids >= 0) | (ids == GAP)
        yield Batch(ids[tokens], numbers[tokens], list)


def _tally(corpus: Corpus, unit: str) -> Tally:
    ends = corpus.survey(partial(_ends, unit)) if corpus.shards[1:] else ()
    return Tally.of(corpus, partial(_batches, unit, [0, *accumulate(ends)]))


@dataclass(frozen=True, kw_only=True)
class Document(Context, name="document"):
    """The document that the word occurs in. With tfidf and svd, this is LSA."""

    columns_are_documents = True

    unit: str = key(
        "auto",
        "A document; auto is a record, or the first of file, block and line to give two.",
        "auto",
        *UNITS,
    )

    def _unit(self, corpus: Corpus) -> str:
        if self.unit != "auto":
            return self.unit
        if corpus.has_records:
            return "record"
        if len(corpus.files) > 1:
            return "file"
        return "block" if corpus.files else "line"

    def count(self, corpus: Corpus, place: Place) -> View:
        tally = _tally(corpus, unit := self._unit(corpus))
        if self.unit == "auto" and unit == "block" and len(tally.names) < 2:
            tally = _tally(corpus, unit := "line")
        hint = " The key `unit` changes that." if self.unit == "auto" else ""
        log.warning(f"Each {UNITS[unit]} is a document, which makes {len(tally.names):,}.{hint}")
        if unit == "file" and corpus.files:
            return tally.count(place([printable(corpus.files[number]) for number in tally.names]))
        return tally.count(place(_labels(unit, len(tally.names))))

    def obstacle(self, sketch: bool) -> str | None:
        if self.unit == "auto":
            return (
                "each shard chose what a document is. Count with a `unit`, as in document:unit=line"
            )
        if sketch and self.unit != "file":
            return "each shard numbered its documents from 1 before hashing. Count without --sketch"
        return None

    def merged(self, words: list[str], shards: Iterable[list[str]]) -> list[str]:
        every: list[str] = []
        for labels in shards:
            every += self.renamed(labels, len(every))
        return list(dict.fromkeys(every))

    def renamed(self, labels: list[str], before: int) -> list[str]:
        numbered = labels == _labels(self.unit, len(labels))
        return _labels(self.unit, len(labels), before) if numbered else labels
