"""Whether adding shards up is the same as counting all their text, and which words that gives."""

from collections import Counter
from dataclasses import replace

import numpy as np

from embedkit.arrays import as_list
from embedkit.counting import Context
from embedkit.counts import Counts
from embedkit.errors import InputError
from embedkit.recipe import Recipe, flag
from embedkit.vocabulary import Vocabulary, ranking

SHARED_OPTIONS = ("tokenizer", "keep_case", "context", "sketch")


def _refusal(reason: str) -> InputError:
    return InputError(f"Cannot merge, since {reason}.")


def _check_options(first: Recipe, other: Recipe, names: str) -> None:
    differing = [name for name in SHARED_OPTIONS if getattr(first, name) != getattr(other, name)]
    if first.sketch and first.hash_seed != other.hash_seed:
        differing.append("seed")
    if (first.format == "conllu" and first.field == "lemma") != (
        other.format == "conllu" and other.field == "lemma"
    ):
        differing.append("field")
    if differing:
        shown = (" ".join(map(str, as_list(getattr(r, differing[0])))) for r in (first, other))
        raise _refusal(
            f"{names} differ in {flag(differing[0])}: {' against '.join(shown)}. Count them with "
            "the same options"
        )


class Ledger:
    """The words of the shards so far, and whether they can still be added up."""

    def __init__(self, name: str, first: Counts) -> None:
        self.name, self.recipe = name, first.recipe
        self.contexts = [Context.parse(spec) for spec in first.recipe.context]
        for context in self.contexts:
            if reason := context.obstacle(bool(first.recipe.sketch)):
                raise _refusal(reason)
        self._subsampled = any(context.uses_frequencies for context in self.contexts)
        self._reference = dict(zip(first.words, first.vocabulary.reference.tolist(), strict=True))
        self.frequencies: Counter[str] = Counter()
        self.cells = [Counter[str]() for _ in self.contexts]
        self.units: list[set[int]] = [set() for _ in self.contexts]
        self._recipes: list[Recipe] = []
        self._same_words = self._same_reference = True
        self._chose: list[str] = []
        """The shards whose own text decided their words."""
        self._pruned: list[str] = []

    def add(self, name: str, counts: Counts) -> None:
        _check_options(self.recipe, counts.recipe, f"{self.name} and {name}")
        words, vocabulary = counts.words, counts.vocabulary
        reference = dict(zip(words, vocabulary.reference.tolist(), strict=True))
        self._same_words &= reference.keys() == self._reference.keys()
        self._same_reference &= reference == self._reference
        self._chose += [name] * (vocabulary.pruned or not counts.recipe.vocab)
        self._pruned += [name] * (vocabulary.pruned or bool(counts.recipe.vocab))
        self._recipes.append(counts.recipe)
        self.frequencies.update(dict(zip(words, vocabulary.frequencies.tolist(), strict=True)))
        for view, cells, units in zip(counts.views, self.cells, self.units, strict=True):
            cells.update(dict(zip(words, view.cells.row_sizes().tolist(), strict=True)))
            units.add(view.unit)

    def _obstacle(self) -> str | None:
        if self._same_words and len(self._chose) < 2:
            if self._same_reference or not self._subsampled:
                return None
            return "their --vocab gave no counts, or other counts, for subsampling to go by"
        if self._pruned:
            return f"{self._pruned[0]} has left out words that the others may have kept"
        return "each was subsampled by its own frequencies" if self._subsampled else None

    def result(self) -> tuple[Vocabulary, Recipe]:
        if reason := self._obstacle():
            raise _refusal(
                f"{reason}. Count the others with --vocab {self.name} and no --min-count or "
                "--max-vocab, or count all with one --vocab of words and their counts"
            )
        if self.frequencies.total() >= 2**62:
            raise _refusal("the counts add up to more than 2^62. Scale them down")
        found, totals = list(self.frequencies), np.array([*self.frequencies.values()], np.int64)
        order = ranking(found, totals)
        words = [found[index] for index in order.tolist()]
        listed = next((recipe.vocab for recipe in self._recipes if recipe.vocab), None)
        basis = np.array([self._reference[w] for w in words]) if self._subsampled else None
        recipe = replace(
            self.recipe,
            inputs=tuple(name for recipe in self._recipes for name in recipe.inputs),
            vocab=listed,
            min_count=0 if listed else 1,
            max_vocab=None,
        )
        return Vocabulary(words, totals[order], recipe.spelling, basis, pruned=False), recipe
