"""The rolesets that a word may have, and the choice among them."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from embedkit.arrays import Array
from embedkit.features.columns import Column, Symbols
from embedkit.srl.judge import Judge
from embedkit.srl.roles import sense_of, stem_of
from embedkit.srl.treebank import Frame, Treebank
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

    def listed(self, lemmas: list[str], tags: list[str]) -> tuple[Array, Symbols]:
        """The options of many words end to end: which word each is of, and the roleset."""
        uses = list(zip(lemmas, tags, strict=True))
        known = {use: self.options(*use) for use in set(uses)}
        owner = np.repeat(np.arange(len(uses)), [len(known[use]) for use in uses])
        return owner, Symbols.of(roleset for use in uses for roleset in known[use])


@dataclass(frozen=True, eq=False)
class Options:
    """A row for each roleset that each of some words may have."""

    owner: Array
    roleset: Symbols
    keys: list[Array]

    def contested(self, gold: Column) -> tuple[list[Array], Array]:
        """The keys of the rows that have rivals, and whether each is its word's gold roleset."""
        rivals = np.bincount(self.owner)[self.owner] > 1
        right = self.roleset.keys == gold[self.owner].keys
        return [column[rivals] for column in self.keys], right[rivals]

    def best(self, chooser: Judge) -> list[str]:
        """The likeliest roleset of each word."""
        ranked = np.lexsort((-chooser.margins(self.keys), self.owner))
        return self.roleset.spell(ranked[np.unique(self.owner, return_index=True)[1]])


def with_senses(
    treebank: Treebank, words: Array, guesses: list[str], inventory: Inventory, anew: bool
) -> Treebank:
    """With these words, counted through the sentences, as its predicates.

    Unless they are found `anew` they are those that it had, and keep any senses that they had.
    """
    given = [""] * len(words) if anew else [frame.roleset for frame in treebank.frames]
    firsts = np.cumsum([0, *(len(sentence.words) for sentence in treebank)])
    sentences = np.searchsorted(firsts, words, "right") - 1
    places = (words - firsts[sentences]).tolist()
    rolesets = map(inventory.completed, given, guesses)
    frames: list[list[Frame]] = [[] for _ in treebank]
    for sentence, place, roleset in zip(sentences.tolist(), places, rolesets, strict=True):
        frames[sentence].append(Frame(place, roleset))
    return treebank.having([replace(s, frames=f) for s, f in zip(treebank, frames, strict=True)])
