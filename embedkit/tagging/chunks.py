"""Labels such as B-PER and I-PER, which mark chunks of words."""

import re
from collections.abc import Sequence

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import InputError
from embedkit.structured.spans import Spans
from embedkit.tagging.files import Tagged

# The marks of a chunk's only word, its first, one in its middle, and its last.
SCHEMES = {"BIO": "BBII", "IOB1": "IIII", "BIOES": "SBIE", "BILOU": "UBIL", "IOE2": "EIIE"}
_MARKED = re.compile(r"O|[BIESLU](-.+)?")


def marks_chunks(tagged: Tagged, labels: Sequence[str]) -> bool:
    """Whether the labels are those of a scheme. A few strays among such labels are mistakes."""
    strays = {label for label in set(labels) if not _MARKED.fullmatch(label)}
    if not any(label[:2] in ("B", "I", "B-", "I-", "S-", "U-", "E-") for label in set(labels)):
        return False
    if strays and sum(label in strays for label in labels) < len(labels) / 5:
        word = next(word for word, label in enumerate(labels) if label in strays)
        raise InputError(
            f"{tagged.place(word)}: most labels mark chunks, as B-PER, I-PER and O do, but this "
            f"one is {labels[word]!r:.40}. Correct it, or if the line is a heading, remove it."
        )
    return not strays


def types_in(labels: Sequence[str]) -> list[str]:
    return sorted({label[2:] for label in set(labels) - {"O"}})


def chunks_in(labels: Sequence[str], offsets: Array, types: Sequence[str]) -> Spans:
    """As conlleval reads them: a chunk may begin with I, and it ends where the type changes."""
    numbers = {name: number for number, name in enumerate(types)}
    mark = np.array([label[0] for label in labels])
    kind = np.array([-1 if label == "O" else numbers[label[2:]] for label in labels])
    begins = np.isin(mark, list("BSU"))
    begins[1:] |= np.isin(mark[:-1], list("ESLU")) | (kind[1:] != kind[:-1])
    begins[offsets[:-1]] = True
    starts = np.flatnonzero(begins)
    return Spans(starts, np.append(starts[1:], len(labels)), kind[starts]).only(kind[starts] >= 0)


def spelt(chunks: Spans, offsets: Array, types: Sequence[str], scheme: str) -> list[str]:
    """Each word's label."""
    only, first, middle, last = list(SCHEMES[scheme])
    tags, marks = chunks.tags(offsets[-1]), np.full(offsets[-1], middle)
    marks[chunks.ends - 1], marks[chunks.starts] = last, np.where(chunks.lengths > 1, first, only)
    if scheme == "IOB1":  # B only parts a chunk from one of its type just before it.
        touching = (chunks.starts[1:] == chunks.ends[:-1]) & (np.diff(chunks.labels) == 0)
        marks[np.setdiff1d(chunks.starts[1:][touching], offsets)] = "B"
    endings = [f"-{name}" if name else "" for name in types]
    pairs = zip(marks.tolist(), tags.tolist(), strict=True)
    return [mark + endings[(tag - 1) // 2] if tag else "O" for mark, tag in pairs]


def scheme_of(labels: Sequence[str], offsets: Array) -> str:
    """The one that would spell the most of these labels as they are."""
    types = types_in(labels)
    chunks = chunks_in(labels, offsets, types)
    return max(
        SCHEMES, key=lambda name: sum(map(str.__eq__, spelt(chunks, offsets, types, name), labels))
    )
