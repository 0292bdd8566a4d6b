"""Everything that decides a result, as it is stored with that result."""

import re
import shlex
from dataclasses import dataclass, replace
from typing import Self

from embedkit.arrays import as_list
from embedkit.spelling import Spelling


def flag(name: str) -> str:
    """An option as it is typed."""
    return "--" + name.replace("_", "-")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The fields are the options' names, and methods are full SPECs.

    Counts have no `weight`, `reduce`, `dim` or `subwords` yet.
    """

    inputs: tuple[str, ...] = ()
    preset: str = "best"
    format: str = "text"
    field: str | None = None
    encoding: str = "utf-8"
    tokenizer: str = "words"
    keep_case: bool = False
    min_count: int = 5
    max_vocab: int | None = None
    vocab: str | None = None
    context: tuple[str, ...] = ()
    sketch: int | None = None
    hash_seed: int = 0
    """The seed at the time of counting, which placed the contexts in a sketch's buckets."""
    weight: str | None = None
    reduce: str | None = None
    dim: int | None = None
    subwords: bool | None = None
    seed: int = 0
    aligned: tuple[str, ...] = ()
    """If the vectors were rotated: the file that they were rotated onto, and then their own."""

    @property
    def spelling(self) -> Spelling:
        return Spelling(self.keep_case, typography=self.tokenizer == "words")

    @property
    def is_imported(self) -> bool:
        """Whether these are another tool's vectors, for which nothing was counted."""
        return not self.context

    @property
    def of_counts(self) -> Self:
        """The part of the recipe that decided the counts."""
        return replace(self, weight=None, reduce=None, dim=None, subwords=None, aligned=())

    def command(self, output: str) -> str:
        """The shell command that makes the same result again."""
        if self.aligned:
            return shlex.join(["embedkit", "align", *self.aligned, "-o", output])
        inputs = [f"./{path}" if re.match("-.", path) else path for path in self.inputs]
        if self.is_imported:
            told = ["--format", self.format] * self.format.startswith(("word2vec", "glove"))
            told += ["--encoding", self.encoding]
            return shlex.join(["embedkit", "import", *(inputs or ["VECTORS"]), *told, "-o", output])
        parts = ["embedkit", "build" if self.reduce else "count", *(inputs or ["CORPUS"])]
        for name, value in vars(self).items():
            if name in ("inputs", "hash_seed", "aligned") or value is None:
                continue
            if value is True:
                parts.append(flag(name))
            elif value is False:
                parts += ["--no-subwords"] if name == "subwords" else []
            else:
                for one in as_list(value):
                    parts += [flag(name), str(one)]
        return shlex.join([*parts, "-o", output])
