"""Joint inference: label all of a predicate's candidates together. No two arguments overlap."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import UsageError
from embedkit.spec import Method, key
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.grammar import Grammar, best_unique, uniqueness
from embedkit.srl.reranking import Reranker, Shortlist
from embedkit.structured.automata import Automaton
from embedkit.structured.decoding import best_labellings
from embedkit.structured.programs import Rules, best_labelling
from embedkit.structured.segments import Segments


@dataclass(frozen=True, eq=False)
class Scored:
    """Candidates, with the labeller's scores and whatever else the model knows."""

    atoms: Atoms
    segments: Segments
    grammar: Grammar
    reranker: Reranker | None


@dataclass(frozen=True, kw_only=True)
class Inference(Method, ABC, family="inference"):
    @abstractmethod
    def decode(self, scored: Scored) -> Array:
        """The number of each candidate's role, or UNLABELLED."""


@dataclass(frozen=True, kw_only=True)
class Independent(Inference, name="independent"):
    """Each candidate gets its likeliest label. Of spans that overlap, the likeliest set is kept."""

    def decode(self, scored: Scored) -> Array:
        return best_unique(scored.segments, Automaton.unique(len(scored.grammar.roles)))


@dataclass(frozen=True, kw_only=True)
class Viterbi(Inference, name="viterbi"):
    """The best sequence of roles from left to right, where each depends on the role before it."""

    weight: float = key(0.4, "The weight of the role bigrams against the labeller.", 0, 100)

    def decode(self, scored: Scored) -> Array:
        automaton = Automaton.bigram(self.weight * scored.grammar.affinities)
        return np.asarray(best_labellings(scored.segments, automaton).labels[0])


@dataclass(frozen=True, kw_only=True)
class DynamicProgram(Inference, name="dp"):
    """The best labelling with each numbered role at most once, by an exact dynamic program."""

    unique: str = key("hard", "Whether a repeat is forbidden, or only costs.", "hard", "soft")

    def decode(self, scored: Scored) -> Array:
        return best_unique(scored.segments, uniqueness(scored.grammar.roles, self.unique == "hard"))


@dataclass(frozen=True, kw_only=True)
class IntegerProgram(Inference, name="ilp"):
    """The constraints of dp and three more, by an integer linear program.

    After Punyakanok, Roth and Yih 2008.
    """

    continuations: bool = key(True, "C-X needs an X before it.")
    references: bool = key(True, "R-X needs an X.")
    rolesets: bool = key(True, "A common roleset takes only the numbered roles it had in training.")

    def decode(self, scored: Scored) -> Array:
        grammar, segments = scored.grammar, scored.segments
        if self.rolesets:
            gains = np.where(grammar.forbidden(scored.atoms), -np.inf, segments.gains)
            segments = replace(segments, gains=gains)
        needs = grammar.dependents("R-") if self.references else []
        follows = grammar.dependents("C-") if self.continuations else []
        return best_labelling(segments, Rules(grammar.core, needs, follows))


@dataclass(frozen=True, kw_only=True)
class Rerank(Inference, name="rerank"):
    """Rescore the n best labellings by features of the whole frame. It doubles training time."""

    n: int = key(10, "Labellings to choose among.", 1, 50)

    def shortlist(self, scored: Scored) -> Shortlist:
        return Shortlist.of(scored.atoms, scored.segments, scored.grammar, self.n)

    def decode(self, scored: Scored) -> Array:
        if not scored.reranker:
            raise UsageError("This model has no reranker. Train it with --inference rerank.")
        return scored.reranker.choose(self.shortlist(scored))
