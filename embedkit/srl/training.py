"""Train a model."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from embedkit.arrays import Array
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError, check_seed
from embedkit.features.numbering import FeatureMap
from embedkit.progress import log
from embedkit.srl import formats
from embedkit.srl.candidates import Pruning, survival
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.extraction.choice import Choice
from embedkit.srl.extraction.extractor import Association, Extractor
from embedkit.srl.grammar import Grammar, segments_of
from embedkit.srl.inference import DynamicProgram, Inference, Rerank, Scored
from embedkit.srl.job import Job
from embedkit.srl.labellers import Estimator, Labeller, Lattice, Network
from embedkit.srl.labellers.base import Design
from embedkit.srl.model import Model
from embedkit.srl.predicates import Predicates
from embedkit.srl.reranking import Reranker
from embedkit.srl.roles import NEGATIVE
from embedkit.srl.rows import Rows
from embedkit.srl.sequential import Sequential
from embedkit.srl.sieve import Sieve
from embedkit.srl.trained import TrainedModel
from embedkit.srl.treebank import Treebank
from embedkit.threads import each, using

MAX_FEATURES = 800_000
MAX_ROLES = 1000
# The reranker's two halves take turns of this many frames, so that each has every genre.
FOLD_FRAMES = 100


@dataclass(frozen=True, eq=False)
class Examples:
    """The candidates of some batches of sentences. Label 0 is NEGATIVE, and 1 is the first role."""

    parts: Sequence[Atoms]
    labels: Array
    roles: list[str]

    @classmethod
    def of(cls, treebank: Treebank, pruning: Pruning) -> "Examples":
        parts = each(lambda batch: Atoms(pruning.candidates(batch)), treebank.batches())
        golds = [atoms.candidates.gold() for atoms in parts]
        roles = sorted({role for gold in golds for role in gold.values[gold.codes]} - {NEGATIVE})
        if not 1 <= len(roles) <= MAX_ROLES:
            raise InputError(
                f"The candidates in {treebank.name} have {len(roles):,} different roles, and "
                f"training takes from 1 to {MAX_ROLES:,}. Check that its arguments are filled in."
            )
        numbers = {role: number for number, role in enumerate(roles, 1)}
        labels = [np.array([numbers.get(role, 0) for role in g.values])[g.codes] for g in golds]
        return cls(parts, np.concatenate(labels), roles)

    def only(self, kept: Array) -> "Examples":
        pairs = zip(self.parts, self.split(kept), strict=True)
        parts = [Atoms(atoms.candidates[rows], atoms.syntax) for atoms, rows in pairs if rows.any()]
        return Examples(parts, self.labels[kept], self.roles)

    def rows(self, extractor: Extractor) -> tuple[FeatureMap, Rows]:
        reals = np.concatenate(each(extractor.reals, self.parts))
        keys = each(extractor.keys, self.parts)
        features = FeatureMap.of(map(np.concatenate, zip(*keys, strict=True)), MAX_FEATURES)
        firsts = np.cumsum([0, *(len(atoms.forest.predicates) for atoms in self.parts[:-1])])
        frames = [atoms.frame + first for atoms, first in zip(self.parts, firsts, strict=True)]
        columns = np.concatenate(each(features.encode, keys))
        return features, Rows(columns, features.sizes, reals, np.concatenate(frames))

    def split(self, values: Array) -> list[Array]:
        if not self.parts:
            return []
        return np.split(values, np.cumsum([len(atoms.node) for atoms in self.parts[:-1]]))


def _reranker(
    examples: Examples, rows: Rows, labeller: Labeller, grammar: Grammar, method: Rerank, seed: int
) -> Reranker:
    """It must learn from mistakes like those on new text, so each half labels the other."""
    scores = np.zeros((len(rows), 1 + len(examples.roles)), np.float32)
    half = rows.frame // min(FOLD_FRAMES, 1 + rows.frame[-1] // 4) % 2 == 0
    for seen in (half, ~half):
        if examples.labels[seen].any() and not seen.all():
            scorer = labeller.train(rows[seen], examples.labels[seen], scores.shape[1], seed)
            scores[~seen] = scorer.log_probabilities(rows[~seen])
    parts = zip(examples.parts, examples.split(scores), strict=True)
    lists = each(method.shortlist, (Scored(a, segments_of(a, s), grammar, None) for a, s in parts))
    golds = zip(lists, examples.split(examples.labels - 1), strict=True)
    return Reranker.fit(lists, np.concatenate([one.errors(gold) for one, gold in golds]))


def design_of(model: Any) -> Design:
    if model is None or isinstance(model, str | Design):
        return Design.parse(model or Network())
    return Estimator(classifier=model)


def train(
    data: formats.Data,
    *,
    vectors: Embeddings | str | os.PathLike[str] | None = None,
    model: Any = None,
    inference: str | Inference | None = None,
    prune: str | Pruning | None = None,
    seed: int = 0,
    threads: int | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **features: Any,
) -> TrainedModel:
    """Train a labeller, and with it the finder of predicates and their senses.

    `model` is a SPEC, a Labeller or a scikit-learn classifier. The options that choose `features`
    are `templates`, `vector_features` and `vector_dim`. A BiLSTM writes to `checkpoint` after each
    epoch, and resumes from it.
    """
    labeller, choice = design_of(model), Choice(vectors=vectors, **features)
    method = inference and Inference.parse(inference)
    if isinstance(labeller, Lattice) and choice.templates:
        raise UsageError("The lattice has its own features, so it takes no --templates.")
    if isinstance(labeller, Sequential):
        labeller.check(inference=inference, prune=prune, **features)
    check_seed(seed)
    with using(threads):
        treebank = formats.treebank_of(data, syntax=labeller.reads_syntax).annotated()
        job = Job(treebank, choice, prune, seed, Path(checkpoint) if checkpoint else None)
        if isinstance(labeller, Sequential):
            return labeller.train(job)
        assert isinstance(labeller, Labeller)
        treebank.require_trees()
        # Head arguments may repeat a role, where one span covers several subtrees.
        method = method or DynamicProgram(unique="hard" if treebank.spans else "soft")
        return _train(job, labeller, method)


def _train(job: Job, labeller: Labeller, method: Inference) -> Model:
    treebank, choice, seed = job.treebank, job.choice, job.seed
    pruning = Pruning.suiting(treebank, job.prune)
    lexicon, pruned = choice.lexicon(treebank), Examples.of(treebank, pruning)
    sieve = Sieve.of(pruned.parts, pruned.labels > 0)
    examples = pruned.only(np.concatenate(each(sieve.passing, pruned.parts)))
    arguments = examples.only(examples.labels > 0)
    report = survival(treebank, pruned.labels > 0)
    left, kept = len(examples.labels), len(arguments.labels)
    report |= {"sieved": left, "sieved_kept": kept}
    log.info(f"Learning from the {left:,} likely ones, with {kept:,} arguments.")
    if not kept:
        raise InputError(f"{treebank.name} has too few arguments to learn from.")
    templates = choice.chosen_templates(labeller.templates(lexicon is not None))
    extractor = Extractor(templates, Association.of(examples.parts), lexicon, choice.blocks())
    extractor = extractor.with_votes(arguments.parts, arguments.labels - 1, len(examples.roles))
    predicates = Predicates.fit([atoms.syntax for atoms in pruned.parts], seed)
    features, rows = examples.rows(extractor)
    scorer = labeller.train(rows, examples.labels, 1 + len(examples.roles), seed)
    grammar = Grammar.of(treebank.frames, examples.roles)
    reranker = None
    if isinstance(method, Rerank):
        reranker = _reranker(examples, rows, labeller, grammar, method, seed)
    facts = {"roles": len(examples.roles), "features": len(features)} | report
    settings = job.settings(labeller, pruning, method, **facts)
    tags = [tag for tag, _ in Counter(tag for one in treebank for tag in one.tags).most_common()]
    return Model(settings, tags, predicates, sieve, extractor, features, scorer, grammar, reranker)
