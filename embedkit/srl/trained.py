"""What every trained role labeller offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from embedkit import progress
from embedkit.arrays import Array
from embedkit.errors import InputError, UsageError
from embedkit.srl import formats, plain
from embedkit.srl.formats.layout import Layout
from embedkit.srl.inference import Inference
from embedkit.srl.treebank import TEXT, Argument, Frame, Sentence, Treebank
from embedkit.store.models import Stored
from embedkit.threads import stream, using

Labelling = Callable[[Treebank], Treebank]


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModel(Stored, ABC):
    kind = "srl-model"

    def __repr__(self) -> str:
        return f"<Model of {self.facts['roles']} roles: {self.facts['recipe']['model']}>"

    @property
    def layout(self) -> Layout:
        """That of the training data."""
        return formats.named(self.facts["layout"])

    @property
    def reads_syntax(self) -> bool:
        """Whether it needs more of a sentence than its words."""
        return True

    @abstractmethod
    def check(self, treebank: Treebank) -> None:
        """Refuse sentences that lack what the model reads."""

    @abstractmethod
    def labeller(self, find: bool, inference: str | Inference | None) -> Labelling:
        """A function that gives a batch its roles, and with `find` its predicates."""

    def read(
        self,
        path: formats.Source,
        *,
        format: str | None = None,
        encoding: str = "utf-8",
        keep_syntax: bool = False,
        **options: Any,
    ) -> Treebank:
        """Read what the model needs of a file, which may be plain text if that is enough."""
        # A pipe cannot be looked at first, so it is taken for what the model most likely gets.
        if format == TEXT or not (format or plain.has_columns(path, encoding, self.reads_syntax)):
            return plain.read(path, self.layout.spans, encoding, sure=bool(format))
        syntax = keep_syntax or self.reads_syntax
        return formats.read(
            path, format=format, encoding=encoding, arguments=False, syntax=syntax, **options
        )

    def label(self, sentences: str | Iterable[str]) -> Treebank:
        """Find the frames in plain text: a list of sentences, or a string with one on each line."""
        lines = sentences.split("\n") if isinstance(sentences, str) else list(sentences)
        return self.predict(plain.from_lines(lines, self.layout.spans))

    def predict(
        self,
        data: formats.Data,
        *,
        predicates: str | None = None,
        inference: str | Inference | None = None,
        threads: int | None = None,
    ) -> Treebank:
        """The sentences with their roles. Any roles that they had are ignored.

        `predicates` is "given" or "predict". By default they are given if the data marks any.
        """
        if predicates not in (None, "given", "predict"):
            raise UsageError(f"--predicates is given or predict, not {predicates!r}.")
        treebank = data if isinstance(data, Treebank) else self.read(data)
        if treebank.layout == TEXT and self.reads_syntax:
            raise InputError(
                f"This model reads tags or trees, but {treebank.name} seems to be plain text. For "
                "that, train with --model crf. If it has columns, name their layout with --format."
            )
        self.check(treebank)
        done: list[Sentence] = []
        with using(threads), progress.task("Labelling", len(treebank), "sentences") as advance:
            label = self.labeller(_must_find(treebank, predicates), inference)
            for batch in stream(label, treebank.batches()):
                done += batch.sentences
                advance(len(batch))
        found, layout = treebank.having(done), formats.LAYOUTS.get(treebank.layout, self.layout)
        same = layout.long_roles == self.layout.long_roles
        return found if same else formats.adapted(found, layout)


def _must_find(treebank: Treebank, predicates: str | None) -> bool:
    marked = any(sentence.frames for sentence in treebank)
    if not marked and predicates != "predict" and (predicates or treebank.layout != TEXT):
        outcome = "so there is nothing to label" if predicates else "so the model will find them"
        progress.log.warning(f"{treebank.name} marks no predicates, {outcome}.")
    return predicates == "predict" if predicates else not marked


def check_tags(treebank: Treebank, tags: Sequence[str]) -> None:
    """Warn if the sentences have another tag set than that of training."""
    known, sample = set(tags), [tag for one in treebank[:200] for tag in one.tags]
    if sum(tag not in known for tag in sample) > len(sample) / 2:
        progress.log.warning(
            f"Most part-of-speech tags in {treebank.name} were not in the training data, which "
            f"had {', '.join(tags[:5])} and so on. Expect poor roles."
        )


def with_arguments(
    treebank: Treebank, frame: Array, roles: Sequence[str], starts: Array, ends: Array
) -> Treebank:
    """With these arguments in place of any that it had. The numbers of their frames rise."""
    found = list(map(Argument, roles, starts.tolist(), ends.tolist()))
    bounds = np.searchsorted(frame, np.arange(len(treebank.frames) + 1)).tolist()
    arguments = (tuple(found[start:end]) for start, end in pairwise(bounds))
    return treebank.having(
        [
            replace(
                one, frames=[Frame(f.predicate, f.roleset, next(arguments)) for f in one.frames]
            )
            for one in treebank
        ]
    )
