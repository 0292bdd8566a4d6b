"""The BiLSTM labeller. PyTorch is imported only when one is trained or run."""

import hashlib
import json
from dataclasses import astuple, dataclass, replace
from importlib import import_module
from threading import Lock
from typing import TYPE_CHECKING

import numpy as np

from embedkit import threads
from embedkit.arrays import Array, check_array
from embedkit.errors import UsageError
from embedkit.features.lexicon import Lexicon
from embedkit.progress import log
from embedkit.spec import key
from embedkit.srl.candidates import KOrder, Pruning
from embedkit.srl.extraction.syntax import Syntax
from embedkit.srl.forest import Forest
from embedkit.srl.grammar import best_unique, uniqueness
from embedkit.srl.inference import Inference
from embedkit.srl.job import Job
from embedkit.srl.predicates import Predicates
from embedkit.srl.sequential.base import Sequential, check_style
from embedkit.srl.sequential.finder import Finder
from embedkit.srl.sequential.pairs import Pairs, roles_of
from embedkit.srl.sequential.views import Alphabets, pruned
from embedkit.srl.trained import Labelling, TrainedModel, check_tags
from embedkit.srl.treebank import Treebank
from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.segments import UNLABELLED, Segments
from embedkit.structured.spans import Spans, tag_rules

if TYPE_CHECKING:
    from embedkit.torch.network import Network, Views

# One run of sentences in this many is held out, so that each genre has its share.
HELD_OUT, RUN_SENTENCES = 20, 25


@dataclass(frozen=True, kw_only=True)
class BiLSTM(Sequential, name="bilstm"):
    """A BiLSTM that reads the sentence once for each predicate. It needs the extra `torch`.

    After He, Li, Zhao and Bai 2018.
    """

    width: int = key(128, "Units in each direction of each layer.", 4, 2048)
    layers: int = key(2, "Layers.", 1, 8)
    epochs: int = key(20, "The most passes over the data.", 1, 1000)
    patience: int = key(6, "Stop when so many passes bring no better held-out score.", 1, 1000)

    def check(self, **options: object) -> None:
        super().check(**options | {"prune": None})
        import_module("embedkit.torch")

    def network(self, alphabets: Alphabets, labels: int, lexicon: Lexicon | None) -> "Network":
        from embedkit.torch.network import Network

        dim = lexicon.dim if lexicon else 0
        return Network(alphabets.sizes, labels, dim, self.width, self.layers)

    def train(self, job: Job) -> "NeuralModel":
        import torch

        from embedkit.torch.network import confined
        from embedkit.torch.training import Trainer

        treebank, pruning = job.treebank, _pruning(job)
        roles, lexicon = roles_of(treebank), job.choice.lexicon(treebank, compose=True)
        held = np.arange(len(treebank)) // RUN_SENTENCES % HELD_OUT == HELD_OUT - 1
        learning = treebank.having([s for s, out in zip(treebank, held, strict=True) if not out])
        alphabets = Alphabets.of(learning, bool(pruning))
        pairs, indicator = pruned(treebank, pruning)
        views = alphabets.views(treebank, pairs, indicator, lexicon)
        labels = pairs.gold(roles).tags(len(pairs.word))
        labels = labels if treebank.spans else (labels + 1) // 2
        held_out = held[pairs.words.sentence[pairs.predicates]]
        with confined(threads.available()):
            torch.manual_seed(job.seed)
            network = self.network(alphabets, 1 + len(roles) * (1 + treebank.spans), lexicon)
            log.info(f"Training on the {network.device}, reading {len(labels):,} words an epoch.")
            trainer = Trainer(network, views, labels, held_out, self.epochs, job.seed)
            last = trainer.fit(self.patience, self._digest(views, labels, job.seed), job.checkpoint)
        facts = {"roles": len(roles), "weights": len(last.best), "epochs": len(last.scores)}
        settings = job.settings(self, pruning, inference=None, **facts)
        predicates = _predicates(treebank, bool(pruning), lexicon, job.seed)
        return NeuralModel(settings, predicates, roles, alphabets, lexicon, last.best)

    def _digest(self, views: "Views", labels: Array, seed: int) -> str:
        # The last digits of the vectors may differ between machines, so they are only sampled.
        arrays = astuple(replace(views, vectors=np.rint(views.vectors[:8]).astype(int)))
        parts = [f"{self} {seed}".encode(), *(array.tobytes() for array in (*arrays, labels))]
        return json.dumps({"digest": hashlib.sha256(b"".join(parts)).hexdigest()})


def _pruning(job: Job) -> Pruning | None:
    treebank = job.treebank
    if not treebank.spans and any(sentence.tree for sentence in treebank):
        treebank.require_trees()
        # Two arcs down are the prepositions and determiners of the likely arguments.
        return Pruning.suiting(treebank, job.prune or KOrder(k=2))
    if job.prune:
        raise UsageError(f"The BiLSTM prunes by dependency trees, and {treebank.name} has none.")
    return None


def _predicates(
    treebank: Treebank, trees: bool, lexicon: Lexicon | None, seed: int
) -> Predicates | Finder:
    if trees:
        return Predicates.fit([Syntax.of(Forest(part)) for part in treebank.batches()], seed)
    return Finder.fit(treebank, lexicon, seed)


@dataclass(frozen=True, eq=False, repr=False)
class NeuralModel(TrainedModel):
    predicates: Predicates | Finder
    roles: list[str]
    alphabets: Alphabets
    lexicon: Lexicon | None
    weights: Array

    def __post_init__(self) -> None:
        check_array(self.weights, "f4", None)
        if isinstance(self.predicates, Finder):
            self.predicates.tagger.check(2, self.lexicon)

    @property
    def reads_syntax(self) -> bool:
        return isinstance(self.predicates, Predicates) or len(self.alphabets.tags) > 1

    def check(self, treebank: Treebank) -> None:
        check_style(treebank, self.layout.spans)
        if isinstance(self.predicates, Predicates):
            treebank.require_trees()
        if len(self.alphabets.tags) > 1:
            check_tags(treebank, self.alphabets.tags)

    def labeller(self, find: bool, inference: str | Inference | None) -> Labelling:
        from embedkit.torch.network import confined, restore

        recipe = self.facts["recipe"]
        design = BiLSTM.parse(recipe["model"])
        pruning = recipe["prune"] and Pruning.parse(recipe["prune"])
        design.check(inference=inference)
        with confined(count := threads.available()):
            labels = 1 + len(self.roles) * (1 + self.layout.spans)
            network = design.network(self.alphabets, labels, self.lexicon)
        restore(network.learned(), self.weights)
        lock = Lock()

        def label(batch: Treebank) -> Treebank:
            if isinstance(self.predicates, Finder):
                batch = self.predicates.mark(batch, find, self.lexicon)
            else:
                batch = self.predicates.mark(batch, find)
            if not batch.frames:
                return batch
            pairs, indicator = pruned(batch, pruning)
            views = self.alphabets.views(batch, pairs, indicator, self.lexicon)
            with lock, confined(count):  # The network holds one batch's vectors at a time.
                scores = network.log_probabilities(views)
            return pairs.labelled(self._decoded(pairs, scores), self.roles)

        return label

    def _decoded(self, pairs: Pairs, scores: Array) -> Spans:
        if self.layout.spans:
            scores[pairs.offset == 0, 1:] = -np.inf
            chain, rules = Segments.chain(pairs.offsets, scores), tag_rules(len(self.roles))
            return Spans.tagged(best_labellings(chain, Automaton.bigram(rules)).labels[0])
        words = Segments.chain(pairs.offsets, scores[:, 1:] - scores[:, :1])
        labels = best_unique(words, uniqueness(self.roles, hard=False))
        rows = np.arange(len(scores))
        return Spans(rows, rows + 1, labels).only(labels != UNLABELLED)
