"""The rolesets that a word may have."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from embedkit.srl.roles import sense_of, stem_of
from embedkit.store.records import Record


@dataclass(frozen=True, eq=False)
class Inventory(Record):
    """The distinct uses seen in training, commonest first. A lemma is a word if files give none."""

    lemmas: list[str]
    tags: list[str]
    rolesets: list[str]

    def __post_init__(self) -> None:
        if not len(self.lemmas) == len(self.tags) == len(self.rolesets):
            raise ValueError("the lemmas, tags and rolesets differ in number")

    @classmethod
    def of(cls, uses: Iterable[tuple[str, str, str]]) -> Self:
        ranked = [use for use, _ in Counter(uses).most_common() if use[2]]
        return cls(*([use[part] for use in ranked] for part in range(3)))

    @cached_property
    def _by_stem(self) -> dict[str, dict[str, None]]:
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for roleset in self.rolesets:
            found[stem_of(roleset)][roleset] = None
        return dict(found)

    @cached_property
    def _by_lemma(self) -> dict[str, dict[str, None]]:
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for lemma, roleset in zip(self.lemmas, self.rolesets, strict=True):
            found[lemma] |= {roleset: None} | self._by_stem[stem_of(roleset)]
        return dict(found)

    @cached_property
    def _endings(self) -> dict[str, list[tuple[str, str]]]:
        """For each tag, the changes of ending that turn a lemma into a stem, commonest first."""
        changes: Counter[tuple[str, str, str]] = Counter()
        uses = zip(self.lemmas, self.tags, map(stem_of, self.rolesets), strict=True)
        for lemma, tag, stem in dict.fromkeys(uses):
            if (shared := len(os.path.commonprefix([lemma, stem]))) > 1:  # noqa: RUF071
                changes[tag, lemma[shared:], stem[shared:]] += 1
        found = defaultdict(list)
        for (tag, old, new), _ in changes.most_common():
            found[tag].append((old, new))
        return dict(found)

    @cached_property
    def _usual_sense(self) -> str:
        senses = Counter(map(sense_of, dict.fromkeys(self.rolesets)))
        return senses.most_common(1)[0][0] if senses else "01"

    def lacks_sense(self, roleset: str) -> bool:
        """Whether it is empty, or a bare lemma such as training never had."""
        return not sense_of(roleset) and roleset not in self._by_stem.get(stem_of(roleset), ())

    def completed(self, roleset: str, guess: str) -> str:
        """A bare lemma takes only the sense of the guess, since srl-eval.pl compares lemmas."""
        if roleset and self.lacks_sense(roleset) and sense_of(guess):
            return f"{roleset}.{sense_of(guess)}"
        return roleset or guess

    def options(self, lemma: str, tag: str) -> list[str]:
        """An unseen lemma takes those of a stem that its ending leads to, or else a new one."""
        if lemma in self._by_lemma:
            return list(self._by_lemma[lemma])
        changes = self._endings.get(tag, ())
        stems = [lemma.removesuffix(old) + new for old, new in changes if lemma.endswith(old)]
        if known := next(filter(self._by_stem.__contains__, [*stems, lemma]), None):
            return list(self._by_stem[known])
        stem = next(filter(None, stems), lemma).replace(" ", "_")
        return [f"{stem}.{self._usual_sense}".rstrip(".") or lemma]
