"""A trained labeller: everything from parsed sentences to their roles."""

import json
import os
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from embedkit import progress
from embedkit.arrays import Array
from embedkit.errors import InputError, UsageError
from embedkit.features.numbering import FeatureMap
from embedkit.srl import formats
from embedkit.srl.candidates import Pruning
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.extraction.extractor import Extractor, Rows
from embedkit.srl.grammar import Grammar, segments_of
from embedkit.srl.inference import Inference, Scored
from embedkit.srl.labellers import Scorer
from embedkit.srl.predicates import Predicates
from embedkit.srl.reranking import Reranker
from embedkit.srl.sieve import Sieve
from embedkit.srl.treebank import Argument, Frame, Sentence, Treebank
from embedkit.store import hdf5
from embedkit.store.records import Record, read_record, write_record
from embedkit.structured.segments import UNLABELLED
from embedkit.threads import stream, using

KIND = "srl-model"


@dataclass(frozen=True, eq=False, repr=False)
class Model(Record):
    settings: str
    """JSON: the options that it was trained with, and what training reported."""
    tags: list[str]
    predicates: Predicates
    sieve: Sieve
    extractor: Extractor
    features: FeatureMap
    scorer: Scorer
    grammar: Grammar
    reranker: Reranker | None

    def __repr__(self) -> str:
        return f"<Model of {len(self.grammar.roles)} roles: {self.facts['recipe']['model']}>"

    @property
    def facts(self) -> dict[str, Any]:
        return dict(json.loads(self.settings))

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
        facts = self.facts
        method = Inference.parse(inference or facts["recipe"]["inference"])
        if predicates not in (None, "given", "predict"):
            raise UsageError(f"--predicates is given or predict, not {predicates!r}.")
        treebank = formats.treebank_of(data, arguments=False)
        self._check(treebank)
        find = _must_find(treebank, predicates)
        pruning = Pruning.parse(facts["recipe"]["prune"])

        def label(batch: Treebank) -> Treebank:
            atoms = self.sieve(pruning.candidates(self.predicates.mark(batch, find)))
            labels = method.decode(self.scored(atoms)) if len(atoms.node) else np.empty(0, int)
            return _with_roles(atoms, labels, self.grammar.roles)

        done: list[Sentence] = []
        with using(threads), progress.task("Labelling", len(treebank), "sentences") as advance:
            for batch in stream(label, treebank.batches()):
                done += batch.sentences
                advance(len(batch))
        found, layout = treebank.having(done), formats.named(treebank.layout)
        same = layout.long_roles == formats.named(facts["layout"]).long_roles
        return found if same else formats.adapted(found, layout)

    def scored(self, atoms: Atoms) -> Scored:
        reals = self.extractor.reals(atoms)
        columns = self.features.encode(self.extractor.keys(atoms))
        rows = Rows(columns, self.features.sizes, reals, atoms.frame)
        scores = self.scorer.log_probabilities(rows)
        return Scored(atoms, segments_of(atoms, scores), self.grammar, self.reranker)

    def _check(self, treebank: Treebank) -> None:
        treebank.require_trees(like=formats.named(self.facts["layout"]).spans)
        known, sample = set(self.tags), [tag for one in treebank[:200] for tag in one.tags]
        if sum(tag not in known for tag in sample) > len(sample) / 2:
            progress.log.warning(
                f"Most part-of-speech tags in {treebank.name} were not in the training data, which "
                f"had {', '.join(self.tags[:5])} and so on. Expect poor roles."
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        with hdf5.writing(path, KIND) as file:
            hdf5.write_strings(file, "recipe", [self.settings])
            write_record(file, "model", self)


def load(path: str | os.PathLike[str]) -> Model:
    with hdf5.reading(path) as file:
        if (kind := file.attribute("kind")) != KIND:
            raise InputError(
                f"{path} holds {kind}, not a model. Make one with `embedkit srl train`."
            )
        return read_record(file, "model", Model)


def _must_find(treebank: Treebank, predicates: str | None) -> bool:
    marked = any(sentence.frames for sentence in treebank)
    if not marked and predicates != "predict":
        outcome = "so there is nothing to label" if predicates else "so the model will find them"
        progress.log.warning(f"{treebank.name} marks no predicates, {outcome}.")
    return predicates == "predict" if predicates else not marked


def _with_roles(atoms: Atoms, labels: Array, roles: list[str]) -> Treebank:
    treebank, chosen = atoms.forest.treebank, np.flatnonzero(labels != UNLABELLED)
    starts, ends = (side[chosen].tolist() for side in atoms.candidates.span)
    found = list(map(Argument, (roles[label] for label in labels[chosen].tolist()), starts, ends))
    bounds = np.searchsorted(
        atoms.frame[chosen], np.arange(len(atoms.forest.predicates) + 1)
    ).tolist()
    arguments = (tuple(found[start:end]) for start, end in pairwise(bounds))
    return treebank.having(
        [
            replace(
                one, frames=[Frame(f.predicate, f.roleset, next(arguments)) for f in one.frames]
            )
            for one in treebank
        ]
    )
