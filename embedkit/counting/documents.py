"""The context of latent semantic analysis: the document that a word occurs in."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import FILE_END, GAP, LINE_END, RECORD_END, Corpus
from embedkit.counting.base import Context
from embedkit.counting.columns import Place
from embedkit.counting.tally import BLOCK_PAIRS, count_pairs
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


def _numbered(corpus: Corpus, unit: str) -> Iterator[tuple[Array, Array, None]]:
    """Each token's row, and a number that rises at the end of each document."""
    ended, last = 0, LINE_END
    for ids in corpus.replay(BLOCK_PAIRS):
        ends = ids == FILE_END
        if unit != "file":
            ends |= ids == RECORD_END
        if unit == "line":
            ends |= ids == LINE_END
        elif unit == "block":
            ends |= (ids == LINE_END) & (np.append(last, ids[:-1]) == LINE_END)
        numbers, tokens = ended + np.cumsum(ends), (ids >= 0) | (ids == GAP)
        ended, last = numbers[-1], ids[-1]
        yield ids[tokens], numbers[tokens], None


def _has_blocks(corpus: Corpus) -> bool:
    seen: set[int] = set()
    for _, numbers, _ in _numbered(corpus, "block"):
        seen.update(numbers[:1], numbers[-1:])
        if len(seen) > 1:
            return True
    return False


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
        return "block" if corpus.files and _has_blocks(corpus) else "line"

    def count(self, corpus: Corpus, place: Place) -> View:
        unit = self._unit(corpus)
        hint = "The key `unit` changes that." if self.unit == "auto" else ""

        def label(numbers: Array) -> list[str]:
            log.warning(
                f"Each {UNITS[unit]} is a document, which makes {len(numbers):,}. {hint}".strip()
            )
            if unit == "file" and corpus.files:
                return [printable(corpus.files[number]) for number in numbers]
            return [f"{unit}@{number + 1}" for number in range(len(numbers))]

        return count_pairs(lambda: _numbered(corpus, unit), label, len(corpus.vocabulary), place)
