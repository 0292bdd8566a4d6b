"""A trained labeller of candidates: everything from parsed sentences to their roles."""

import os
from dataclasses import dataclass

import numpy as np

from embedkit.features.numbering import FeatureMap
from embedkit.srl import sequential  # noqa: F401  A file may hold its models too.
from embedkit.srl.candidates import Pruning
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.extraction.extractor import Extractor
from embedkit.srl.grammar import Grammar, segments_of
from embedkit.srl.inference import Inference, Scored
from embedkit.srl.labellers import Scorer
from embedkit.srl.predicates import Predicates
from embedkit.srl.reranking import Reranker
from embedkit.srl.rows import Rows
from embedkit.srl.sieve import Sieve
from embedkit.srl.trained import Labelling, TrainedModel, check_tags, with_arguments
from embedkit.srl.treebank import Treebank
from embedkit.store.models import load_model
from embedkit.structured.segments import UNLABELLED


@dataclass(frozen=True, eq=False, repr=False)
class Model(TrainedModel):
    """One that labels the candidates in a tree."""

    tags: list[str]
    predicates: Predicates
    sieve: Sieve
    extractor: Extractor
    features: FeatureMap
    scorer: Scorer
    grammar: Grammar
    reranker: Reranker | None

    def __post_init__(self) -> None:
        labels = 1 + len(self.grammar.roles)
        self.scorer.check(self.features.sizes, self.extractor.real_count, labels)

    def labeller(self, find: bool, inference: str | Inference | None) -> Labelling:
        method = Inference.parse(inference or self.facts["recipe"]["inference"])
        pruning = Pruning.parse(self.facts["recipe"]["prune"])

        def label(batch: Treebank) -> Treebank:
            atoms = self.sieve(pruning.candidates(self.predicates.mark(batch, find)))
            labels = method.decode(self.scored(atoms)) if len(atoms.node) else np.empty(0, int)
            kept = labels != UNLABELLED
            starts, ends = (side[kept] for side in atoms.candidates.span)
            roles = [self.grammar.roles[label] for label in labels[kept].tolist()]
            return with_arguments(atoms.forest.treebank, atoms.frame[kept], roles, starts, ends)

        return label

    def scored(self, atoms: Atoms) -> Scored:
        reals = self.extractor.reals(atoms)
        columns = self.features.encode(self.extractor.keys(atoms))
        rows = Rows(columns, self.features.sizes, reals, atoms.frame)
        scores = self.scorer.log_probabilities(rows)
        return Scored(atoms, segments_of(atoms, scores), self.grammar, self.reranker)

    def check(self, treebank: Treebank) -> None:
        treebank.require_trees(like=self.layout.spans)
        check_tags(treebank, self.tags)


def load(path: str | os.PathLike[str]) -> TrainedModel:
    return load_model(path, TrainedModel, "srl train")  # type: ignore[type-abstract]
