"""Role labelling as tagging: a sequence for each predicate, with a row for each word."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from embedkit.arrays import Array, ranges
from embedkit.errors import InputError
from embedkit.features.columns import Symbols
from embedkit.features.words import Words
from embedkit.srl.forest import predicates_in
from embedkit.srl.trained import with_arguments
from embedkit.srl.treebank import Treebank
from embedkit.structured.spans import Spans

MAX_ROLES = 250


def roles_of(treebank: Treebank) -> list[str]:
    roles = sorted({one.role for frame in treebank.frames for one in frame.arguments})
    if not 1 <= len(roles) <= MAX_ROLES:
        raise InputError(
            f"{treebank.name} has {len(roles):,} different roles, and this model takes from 1 to "
            f"{MAX_ROLES}. Check that its arguments are filled in."
        )
    return roles


@dataclass(frozen=True, eq=False)
class Pairs:
    treebank: Treebank
    words: Words
    predicates: Array
    """The word of each frame."""
    frame: Array
    word: Array
    """The frame and the word of each row. They rise, in that order."""

    @classmethod
    def of(cls, treebank: Treebank) -> Self:
        words = Words([one.words for one in treebank])
        predicates = predicates_in(treebank, words)
        sentence = words.sentence[predicates]
        rows = ranges(words.offsets[sentence], np.diff(words.offsets)[sentence])
        return cls(treebank, words, predicates, *rows)

    def only(self, frame: Array, word: Array) -> Self:
        return replace(self, frame=frame, word=word)

    @cached_property
    def offsets(self) -> Array:
        return np.searchsorted(self.frame, np.arange(len(self.predicates) + 1))

    @cached_property
    def offset(self) -> Array:
        """How far each row's word is to the right of its predicate."""
        return np.asarray(self.word - self.predicates[self.frame])

    @cached_property
    def roleset(self) -> Symbols:
        return Symbols.of(frame.roleset for frame in self.treebank.frames)

    @cached_property
    def _first_word(self) -> Array:
        return np.asarray(self.words.offsets[self.words.sentence[self.predicates]])

    def gold(self, roles: list[str]) -> Spans:
        """The arguments as runs of rows, without any that overlap another or were pruned."""
        numbers = {role: number for number, role in enumerate(roles)}
        frames = enumerate(self.treebank.frames)
        marked = [(n, numbers[a.role], a.start, a.end) for n, f in frames for a in f.arguments]
        frame, label, start, end = np.array(marked, np.int64).reshape(-1, 4).T
        places = self.frame * self.words.size + self.word
        first = frame * self.words.size + self._first_word[frame]
        starts, ends = (np.searchsorted(places, first + side) for side in (start, end))
        return Spans(starts, ends, label).only(ends - starts == end - start).disjoint()

    def labelled(self, spans: Spans, roles: list[str]) -> Treebank:
        frame, names = self.frame[spans.starts], [roles[n] for n in spans.labels.tolist()]
        starts = self.word[spans.starts] - self._first_word[frame]
        return with_arguments(self.treebank, frame, names, starts, starts + spans.lengths)
