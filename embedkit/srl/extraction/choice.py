"""The options that choose features."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from embedkit.embeddings import Embeddings
from embedkit.errors import UsageError, check_choice
from embedkit.features.lexicon import Lexicon
from embedkit.features.options import check_dim
from embedkit.srl.extraction.atoms import ATOMS, CONJUNCTIONS
from embedkit.srl.extraction.vectors import BLOCKS, CLUSTER_TEMPLATES
from embedkit.srl.treebank import Treebank

DEFAULT_BLOCKS = ("head", "predicate")
# Most of the default labeller's accuracy, in files of a third of the size.
EXPORTED = (
    *("predicate", "roleset", "predicate-tag", "voice", "subcategorisation", "category", "head"),
    *("head-tag", "content", "marker", "first", "last", "governing-category", "position"),
    *("distance", "function", "path", "tag-path", "frame", "roleset+path", "roleset+function"),
    *("roleset+category+position+voice", "sense+function+predicate-tag", "function+content"),
    *("function+content-tag+gaps", "path+voice+position", "path+predicate-tag+marker"),
    *("path+gaps+clause", "path+turn", "path+turn-sense+head-sense+sense"),
    *("short-path+nearer-subjects+position", "category+position+left-sister+right-sister"),
)


def default_templates(vectors: bool) -> list[str]:
    return [*ATOMS, *CONJUNCTIONS, *CLUSTER_TEMPLATES * vectors]


def export_templates(vectors: bool) -> list[str]:
    return [*EXPORTED, *CLUSTER_TEMPLATES * vectors]


def _checked(given: str | Sequence[str], known: Sequence[str], kind: str) -> list[str]:
    """The names in a list or between commas. Each is a `known` one, or several joined by +."""
    names = [name.strip() for name in (given.split(",") if isinstance(given, str) else given)]
    for part in "+".join(names).split("+"):
        check_choice(kind, part, known)
    return list(dict.fromkeys(names))


@dataclass(frozen=True, kw_only=True)
class Choice:
    vectors: Embeddings | str | os.PathLike[str] | None = None
    templates: str | Sequence[str] | None = None
    vector_features: str | Sequence[str] | None = None
    vector_dim: int | None = None

    def __post_init__(self) -> None:
        if self.vectors is None and self.vector_features:
            raise UsageError("--vector-features needs --vectors.")
        check_dim(self.vectors, self.vector_dim)
        self.chosen_templates(["path"])
        self.blocks()

    def chosen_templates(self, default: list[str]) -> list[str]:
        clusters = CLUSTER_TEMPLATES[:2] * (self.vectors is not None)
        given = default_templates(bool(clusters)) if self.templates == "all" else self.templates
        return _checked(given or default, [*ATOMS, *clusters], "feature")

    def blocks(self) -> list[str]:
        given = self.vector_features or DEFAULT_BLOCKS
        given = given.replace("+", ",") if isinstance(given, str) else given
        return _checked(given, list(BLOCKS), "vector feature") * (self.vectors is not None)

    def recipe(self) -> dict[str, str | int | None]:
        """The options as they are typed, with None for those that were not given."""
        given = {name: value for name, value in vars(self).items() if name != "vectors"}
        typed = {k: ",".join(v) if isinstance(v, list | tuple) else v for k, v in given.items()}
        return {"vectors": None if self.vectors is None else str(self.vectors)} | typed

    def lexicon(
        self, treebank: Treebank, compose: bool = False, usual_dim: int | None = None
    ) -> Lexicon | None:
        if self.vectors is None:
            return None
        words = {word for sentence in treebank for word in sentence.words}
        return Lexicon.of(self.vectors, self.vector_dim or usual_dim, sorted(words), compose)
