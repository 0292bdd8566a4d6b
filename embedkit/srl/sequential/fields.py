"""Label spans with no parser, by a chain of tags or by whole runs of words."""

from dataclasses import dataclass

import numpy as np

from embedkit.arrays import Array
from embedkit.features.lexicon import Lexicon
from embedkit.features.numbering import FeatureMap
from embedkit.spec import key
from embedkit.srl.inference import Inference
from embedkit.srl.job import Job
from embedkit.srl.roles import core_of
from embedkit.srl.sequential.base import Sequential, check_style
from embedkit.srl.sequential.features import Features, common_words
from embedkit.srl.sequential.finder import Finder
from embedkit.srl.sequential.pairs import Pairs, roles_of
from embedkit.srl.trained import Labelling, TrainedModel
from embedkit.srl.treebank import Treebank
from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.fields import Field
from embedkit.structured.spans import Spans, tag_rules
from embedkit.structured.structures import MAX_RUN, Chain, Problem, SemiMarkov, Structure
from embedkit.structured.training import Training

MAX_WEIGHTS = 20_000_000
# With no tags or trees to lean on, even the weak axes of the vectors help.
VECTOR_DIM = 300
# Of this many best labellings, the first that repeats no numbered role is taken.
SHORTLIST = 8


@dataclass(frozen=True, kw_only=True)
class Crf(Training, Sequential, name="crf"):
    """Needs no parser: a chain of tags that mark where each argument begins and goes on."""

    reads_syntax = False

    def structure(self, gold: Spans, roles: int) -> Structure:
        return Chain(tag_rules(roles))

    def train(self, job: Job) -> "FieldModel":
        design, treebank, pairs = self.settled(deep=True), job.treebank, Pairs.of(job.treebank)
        roles = roles_of(treebank)
        lexicon = job.choice.lexicon(treebank, compose=True, usual_dim=VECTOR_DIM)
        gold, common = pairs.gold(roles), common_words(pairs.words)
        gold = gold.only((pairs.offset[gold.starts] > 0) | (pairs.offset[gold.ends - 1] < 0))
        structure, features = self.structure(gold, len(roles)), Features(pairs, common, lexicon)
        keys = [column.keys for column in features.symbols()]
        known = FeatureMap.of(keys, MAX_WEIGHTS // design.row_width(structure))
        tokens = features.tokens(keys, known)
        del keys
        field = design.fit(structure, tokens, gold.tags(len(pairs.word)), job.seed)
        settings = job.settings(design, None, roles=len(roles), features=len(known))
        finder = Finder.fit(treebank, lexicon, job.seed)
        return FieldModel(settings, finder, roles, common, lexicon, known, field)


@dataclass(frozen=True, kw_only=True)
class SemiCrf(Crf, name="semicrf"):
    """Needs no parser: it scores each run of words as a whole argument."""

    longest: int = key(30, "The most words in an argument.", 1, MAX_RUN)

    def structure(self, gold: Spans, roles: int) -> Structure:
        return SemiMarkov.of(gold, roles, self.longest)


@dataclass(frozen=True, eq=False, repr=False)
class FieldModel(TrainedModel):
    finder: Finder
    roles: list[str]
    common: list[str]
    lexicon: Lexicon | None
    features: FeatureMap
    field: Field

    def __post_init__(self) -> None:
        self.finder.tagger.check(2, self.lexicon)
        reals = 2 * self.lexicon.dim if self.lexicon else 0  # The word's and the predicate's.
        self.field.check(len(self.features), reals, 1 + 2 * len(self.roles))

    @property
    def reads_syntax(self) -> bool:
        return False

    def check(self, treebank: Treebank) -> None:
        check_style(treebank, self.layout.spans)

    def labeller(self, find: bool, inference: str | Inference | None) -> Labelling:
        Crf.parse(self.facts["recipe"]["model"]).check(inference=inference)
        automaton = self.field.automaton()

        def label(batch: Treebank) -> Treebank:
            batch = self.finder.mark(batch, find, self.lexicon)
            if not batch.frames:
                return batch
            features = Features(pairs := Pairs.of(batch), self.common, self.lexicon)
            tokens = features.tokens([column.keys for column in features.symbols()], self.features)
            tags = [self._tags(problem, automaton) for problem in self.field.problems(tokens)]
            return pairs.labelled(Spans.tagged(np.concatenate(tags)), self.roles)

        return label

    def _tags(self, problem: Problem, automaton: Automaton) -> Array:
        segments = problem.segments
        # Head arguments may repeat a role, where one span covers several subtrees.
        best = best_labellings(segments, automaton, SHORTLIST if self.layout.spans else 1)
        tags = np.array([problem.tags(labels) for labels in best.labels])
        firsts = np.cumsum(segments.lengths) - segments.lengths
        unfit = np.isinf(best.scores.T)
        for number in core_of(self.roles):
            unfit |= np.add.reduceat(tags == 1 + 2 * number, firsts, axis=1, dtype=int) > 1
        chosen = np.repeat(unfit.argmin(axis=0), segments.lengths)
        return np.asarray(tags[chosen, np.arange(len(chosen))])
