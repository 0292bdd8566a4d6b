"""What a build starts from: a corpus or counts, and the options that go with it."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path

from embedkit import footprint, resources, store
from embedkit.counting import count_views
from embedkit.counts import Counts, View
from embedkit.errors import InputError, UsageError
from embedkit.locations import public
from embedkit.options import Options, check_against_counts, checked, for_counting
from embedkit.recipe import Recipe
from embedkit.store.hdf5 import is_hdf5
from embedkit.text import listing, reading, sources
from embedkit.text.wordlist import read_vocabulary
from embedkit.vocabulary import Vocabulary
from embedkit.workspace.base import Workspace


def stored_counts(path: str | os.PathLike[str]) -> Counts:
    os.stat(path)
    if not is_hdf5(path):
        raise InputError(f"{path} holds no counts. Counts come from `embedkit count`.")
    if not isinstance(counts := store.load(path), Counts):
        raise InputError(
            f"{path} holds vectors. Counts come from `embedkit count`, and `compare` takes "
            "vectors after --with."
        )
    return counts


def _counts_among(parts: list[listing.Part]) -> Counts | None:
    stored = next((path for part in parts if (path := part.file.path) and is_hdf5(path)), None)
    if stored is None:
        return None
    counts = stored_counts(stored)
    if len(parts) > 1:
        raise UsageError(
            f"{stored} is not text. A counts file must be the only input, so add several up with "
            "`embedkit merge`."
        )
    return replace(counts, recipe=replace(counts.recipe, inputs=(str(stored),)))


def _listed(recipe: Recipe) -> dict[str, int] | None:
    """The words of --vocab, each with its count or 0."""
    if recipe.vocab is None:
        return None
    if is_hdf5(path := Path(recipe.vocab)):
        vocabulary = store.load(path).vocabulary
        words, counts = vocabulary.words, vocabulary.reference.tolist()
    else:
        words, counts = read_vocabulary(path, recipe.encoding)
    listed: dict[str, int] = {}
    for word, count in zip(map(recipe.spelling, words), counts or [0] * len(words), strict=True):
        listed[word] = listed.get(word, 0) + count
    return listed


class Input:
    """A corpus or counts, with the options checked against it before anything is read."""

    def __init__(self, source: sources.Source | Counts, options: Options) -> None:
        self._options = options
        self._parts: list[listing.Part] = []
        self._token_lists: Iterable[object] = ()
        self.counts = source if isinstance(source, Counts) else None
        if not isinstance(source, Counts):
            named, self._token_lists = sources.sort_out(source)
            given = checked(options)
            encoding = given.get("encoding", Recipe.encoding)
            self._parts = listing.parts_in(named, given.get("format"), encoding)
            self.counts = _counts_among(self._parts)
        if self.counts:
            check_against_counts(options, self.counts.recipe)
            self.recipe, self._listed = self.counts.recipe, None
        else:
            format = options.get("format") or listing.format_of(self._parts)
            self.recipe = for_counting(options, list(map(public, named)), format)
            self._listed = _listed(self.recipe)
            if options.get("cluster") is not None and not self._can_be_shared:
                raise UsageError(
                    "A cluster cannot read a pipe or token lists. Save them to a file."
                )

    @property
    def _can_be_shared(self) -> bool:
        return bool(self._parts) and not any(part.file.is_pipe for part in self._parts)

    def _job(self) -> str | None:
        """A digest of all that decides the counts, if a change in the input would show in it."""
        if not self._parts or not all(part.file.stamp for part in self._parts):
            return None
        installed = os.stat(__file__).st_mtime_ns
        facts = installed, self.recipe, self._parts, self._listed
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def workspace(self) -> AbstractContextManager[Workspace]:
        inputs = [os.path.abspath(name) for name in self.recipe.inputs]
        return resources.opened(self._options, inputs, self._job())

    def views(self, workspace: Workspace, goal: Recipe) -> tuple[Vocabulary, Iterable[View]]:
        """A corpus's views are counted only as they are taken, so they need not all be held.

        It is refused as early as can be if there will be no room for the `goal`.
        """

        def expect(words: int) -> None:
            workspace.expect(partial(footprint.needed, goal, words))

        if self.counts:
            expect(len(self.counts.words))
            return self.counts.vocabulary, (view.lent_to(workspace) for view in self.counts.views)
        size = sum(part.file.size or 0 for part in self._parts)
        likely = len(self._listed or ()) or footprint.likely_words(goal, size)
        workspace.expect(*(partial(footprint.needed, goal, words) for words in (1, likely)))
        given = self._parts, self._token_lists, self.recipe, self._listed
        corpus = reading.read(*given, workspace, expect)
        return corpus.vocabulary, count_views(corpus, self.recipe)

    def counted(self, workspace: Workspace) -> Counts:
        vocabulary, views = self.views(workspace, self.recipe)
        return Counts(vocabulary, tuple(views), self.recipe)
