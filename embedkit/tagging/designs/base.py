"""What every tagger offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array
from embedkit.features.lexicon import Lexicon
from embedkit.features.words import Words
from embedkit.spec import Method
from embedkit.store.records import Record
from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.marginals import least_risk
from embedkit.structured.segments import Segments
from embedkit.structured.spans import Spans
from embedkit.structured.structures import Problem

Given = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class Examples:
    words: Words
    given: Given
    lexicon: Lexicon | None
    tags: Array
    rules: Array
    """Which tag may follow which, laid out for `Automaton.bigram`."""
    chunks: Spans | None


@dataclass(frozen=True, eq=False)
class Fitted(Record, ABC):
    @abstractmethod
    def check(self, tags: int, lexicon: Lexicon | None) -> None:
        """Refuse arrays that are not for so many tags, and for these vectors."""

    @abstractmethod
    def automaton(self) -> Automaton: ...

    @abstractmethod
    def problems(
        self, words: Words, given: Given, lexicon: Lexicon | None
    ) -> Iterator[Problem]: ...

    def tags(self, words: Words, given: Given, lexicon: Lexicon | None, mbr: bool = False) -> Array:
        """Each word's tag: in the best labelling, or with `mbr` in that of least risk."""
        automaton = self.automaton()

        def labels(segments: Segments) -> Array:
            if mbr:
                return least_risk(segments, automaton)
            return np.asarray(best_labellings(segments, automaton).labels[0])

        problems = self.problems(words, given, lexicon)
        return np.concatenate([problem.tags(labels(problem.segments)) for problem in problems])


@dataclass(frozen=True, kw_only=True)
class Design(Method, ABC, family="tagger"):
    @abstractmethod
    def train(self, examples: Examples, seed: int) -> Fitted: ...
