"""What every kind of context offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from embedkit.corpus import Corpus
from embedkit.counting.columns import Place
from embedkit.counts import View
from embedkit.spec import Method, key


@dataclass(frozen=True, kw_only=True)
class Context(Method, ABC, family="context"):
    formats: ClassVar[tuple[str, ...]] = ("text", "conllu")
    """The input formats that hold this context."""

    columns_are_documents: ClassVar[bool] = False

    mix: float = key(1.0, "Scale of this view beside the others.", 0.001, 1000)
    max_columns: int = key(0, "Build from only this many of the commonest; 0 is all.", 0, 2**31)

    @abstractmethod
    def count(self, corpus: Corpus, place: Place) -> View:
        """Count this view of the corpus."""

    def width(self, words: int) -> int:
        """How many columns it has, as far as the size of the vocabulary tells."""
        return 0

    @property
    def uses_frequencies(self) -> bool:
        return False

    def obstacle(self, sketch: bool) -> str | None:
        """Why shards with this context cannot be merged, and what to do."""
        return None

    def merged(self, words: list[str], shards: Iterable[list[str]]) -> list[str]:
        """The labels that one count would have, given its words and the labels of each shard."""
        return sorted({label for labels in shards for label in labels})

    def renamed(self, labels: list[str], before: int) -> list[str]:
        """A shard's labels as they are called there, when it follows `before` columns."""
        return labels
