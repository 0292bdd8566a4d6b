"""Choose the vocabulary from all the words that were read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import GAP
from embedkit.errors import InputError
from embedkit.progress import log
from embedkit.recipe import Recipe
from embedkit.text.census import census
from embedkit.text.interning import NEWLINE, Interner
from embedkit.text.tokenizers import MAX_TOKEN_BYTES
from embedkit.vocabulary import Vocabulary, ranking
from embedkit.workspace.base import Workspace
from embedkit.workspace.held import Held

Finder = Callable[[Array], Array]


def _find(known: bytes, text: Array) -> Array:
    words = Interner(b"")
    size = len(words.ids(known))
    ids = words.listed(text)
    return np.where(ids < size, ids, np.int32(GAP))


def finder(words: Iterable[str]) -> Finder:
    """The function from a segment's text to the place of each of its words among these, or GAP."""
    return partial(_find, "\0".join(words).encode())


class _Tally(NamedTuple):
    junk: int
    """Tokens that are too long."""
    seen: int
    eligible: int
    most: int
    """The highest frequency."""


@dataclass(frozen=True)
class _Sieve:
    min_count: int
    max_vocab: int | None
    listed: Finder | None

    def _sifted(self, part: Held) -> tuple[Array, Array, Array, _Tally]:
        # Only pairs have fractions.
        text, frequencies = part[0], np.ceil(np.round(part[1], 9)).astype(np.int64)
        starts = np.append(0, np.flatnonzero(text == NEWLINE) + 1)
        fits = np.diff(starts) <= MAX_TOKEN_BYTES + 1
        eligible = fits & (frequencies >= max(1, self.min_count))
        ids = np.flatnonzero(eligible & (self.listed(text) >= 0) if self.listed else eligible)
        junk, sound = frequencies[~fits].sum(), frequencies[fits]
        tally = _Tally(junk, int(np.count_nonzero(sound)), len(ids), sound.max(initial=0))
        return starts[ids], starts[ids + 1] - 1, frequencies[ids], tally

    def tally(self, part: Held) -> _Tally:
        return self._sifted(part)[3]

    def candidates(self, part: Held) -> tuple[list[str], Array]:
        starts, stops, frequencies, _ = self._sifted(part)
        kept = frequencies >= np.sort(frequencies)[-(self.max_vocab or 0) :].min(initial=2**62)
        text, spans = (
            part[0].tobytes(),
            zip(starts[kept].tolist(), stops[kept].tolist(), strict=True),
        )
        return [text[start:stop].decode() for start, stop in spans], frequencies[kept]

    def commonest(self, found: Iterable[tuple[list[str], Array]]) -> tuple[list[str], Array]:
        words: list[str] = []
        frequencies = np.zeros(0, np.int64)

        def ranked() -> tuple[list[str], Array]:
            order = ranking(words, frequencies)[: self.max_vocab]
            return [words[index] for index in order.tolist()], frequencies[order]

        for more, theirs in found:
            words, frequencies = words + more, np.append(frequencies, theirs)
            if self.max_vocab and len(words) > 2 * self.max_vocab:
                words, frequencies = ranked()
        return ranked()


def _check(total: _Tally, recipe: Recipe) -> None:
    if not total.seen and not total.junk:
        raise InputError("The corpus holds no words. Check that the input is the text you meant.")
    if total.junk:
        log.warning(f"Skipped {total.junk:,} tokens of more than {MAX_TOKEN_BYTES:,} bytes.")
    if not total.eligible and recipe.vocab:
        raise InputError(f"No word of {recipe.vocab} occurs often enough in the corpus.")
    if not total.eligible:
        raise InputError(
            f"No word occurs {recipe.min_count} times; the most is {total.most}. "
            "Lower --min-count, or give more text."
        )


def select(
    shards: list[Any],
    recipe: Recipe,
    listed: Mapping[str, int] | None,
    workspace: Workspace,
    expect: Callable[[int], None],
) -> Vocabulary:
    """`listed` has the words of --vocab, each with its count or 0. The text need not use them."""
    if listed is not None:
        listed = {w: n for w, n in listed.items() if 0 < len(w.encode()) <= MAX_TOKEN_BYTES}
    parts = census(shards, workspace)
    sieve = _Sieve(recipe.min_count, recipe.max_vocab, None if listed is None else finder(listed))
    tallies = np.array([_Tally(0, 0, 0, 0), *workspace.collect(sieve.tally, parts)])
    total = _Tally(*tallies.sum(axis=0).tolist())._replace(most=tallies[:, -1].max())
    _check(total, recipe)
    with_absent = listed and not recipe.min_count
    expect(min(len(listed or ()) if with_absent else total.eligible, recipe.max_vocab or 2**31))
    words, frequencies = sieve.commonest(workspace.collect(sieve.candidates, parts))
    if listed is None:
        return Vocabulary(words, frequencies, recipe.spelling, pruned=len(words) < total.seen)
    room = (recipe.max_vocab or len(listed)) - len(words) if with_absent else 0
    if absent := sorted(listed.keys() - words)[:room]:
        log.warning(f"{len(absent):,} listed words never occur, such as {absent[0]!r}.")
    words, frequencies = words + absent, np.pad(frequencies, (0, len(absent)))
    basis = np.array([listed[word] for word in words], np.int64)
    pruned = len(words) < len(listed)
    return Vocabulary(words, frequencies, recipe.spelling, basis if basis.any() else None, pruned)
