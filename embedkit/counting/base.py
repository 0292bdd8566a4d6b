"""What every kind of context offers."""

from abc import ABC, abstractmethod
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
