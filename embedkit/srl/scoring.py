"""Precision, recall and F-beta of roles, predicates and senses, as the CoNLL scorers count them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from embedkit.errors import InputError, UsageError
from embedkit.precision import Score
from embedkit.progress import log
from embedkit.srl import formats
from embedkit.srl.roles import respell, sense_of
from embedkit.srl.treebank import BLANK, Frame, Sentence, Treebank

MATCHES = ("exact", "overlap")


@dataclass(frozen=True)
class Report(Score):
    """The scores of arguments with both the right place and the right role, and then the others."""

    beta: float
    identification: Score
    """Of their places alone."""
    classification: Score
    """Of the roles of those that were identified."""
    predicates: Score
    senses: Score
    conll2009: Score
    """Arguments and senses together: the labelled semantic score of eval09.pl."""
    roles: dict[str, Score]

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class Filler(NamedTuple):
    role: str
    pieces: tuple[tuple[int, int], ...]

    def overlaps(self, other: "Filler") -> bool:
        return any(a < d and c < b for a, b in self.pieces for c, d in other.pieces)


def _fillers(frame: Frame | None, spans: bool) -> list[Filler]:
    """Among spans, C-X is one more piece of the X before it, or with no such X it is an X."""
    found: list[Filler] = []
    latest: dict[str, int] = {}
    for role, start, end, phrase in frame.arguments if frame else ():
        role, piece = respell(role, long=True), (phrase if spans and phrase else (start, end))
        whole = role.removeprefix("C-") if spans else role
        if whole != role and whole in latest:
            found[latest[whole]] = Filler(whole, (*found[latest[whole]].pieces, piece))
        else:
            latest[whole] = len(found)
            found.append(Filler(whole, (piece,)))
    return found


def _matched(
    gold: list[Filler], predicted: list[Filler], match: str
) -> Iterator[tuple[Filler, Filler]]:
    """Pair them one to one by their places, with agreeing roles first."""
    gold, predicted = list(gold), list(predicted)
    for same_role in (True, False):
        for one in list(gold):
            for other in predicted:
                placed = one.pieces == other.pieces or (match == "overlap" and one.overlaps(other))
                if placed and (one.role == other.role or not same_role):
                    gold.remove(one)
                    predicted.remove(other)
                    yield one, other
                    break


def _without_verbs(treebank: Treebank) -> Treebank:
    """C-V is part of the verb. But where a layout marks no verbs, eval09.pl counts every label."""
    return treebank.without("C-V") if formats.named(treebank.layout).marks_verbs else treebank


def _sense(frame: Frame) -> str:
    """eval09.pl compares what follows the dot, as a number if it is one."""
    return (sense_of(frame.roleset) or frame.roleset).lstrip("0")


def _aligned(gold: Treebank, predicted: Treebank) -> Iterator[tuple[Sentence, Sentence]]:
    if gold.spans != predicted.spans:
        raise InputError(
            f"{gold.name} has {gold.style}, but {predicted.name} has {predicted.style}."
        )
    if len(gold) != len(predicted):  # Some copies of a corpus leave out its unannotated sentences.
        gold, predicted = gold.annotated(), predicted.annotated()
    for one, other in zip(gold, predicted, strict=False):
        pairs = enumerate(zip(one.words, other.words, strict=False))
        word = next((n for n, pair in pairs if pair[0] != pair[1] and BLANK not in pair), None)
        if word is not None or len(one.words) != len(other.words):
            found = [
                f"{len(s.words)} words" if word is None else repr(s.words[word])
                for s in (other, one)
            ]
            raise InputError(
                f"{predicted.place(other, word or 0)} has {found[0]}, but "
                f"{gold.place(one, word or 0)} has {found[1]}. They must hold the same sentences."
            )
        if one.annotated:
            yield one, other
    if len(gold) != len(predicted):
        raise InputError(
            f"{gold.name} has {len(gold):,} sentences, but {predicted.name} has {len(predicted):,}."
        )


def _frame_pairs(
    gold: Treebank, predicted: Treebank
) -> Iterator[tuple[Frame | None, Frame | None]]:
    for sentences in _aligned(gold, predicted):
        wanted, found = ({frame.predicate: frame for frame in one.frames} for one in sentences)
        yield from ((wanted.get(word), found.get(word)) for word in wanted | found)


def _tally(
    pairs: Iterable[tuple[Frame | None, Frame | None]], spans: bool, match: str
) -> dict[str, Counter[str]]:
    """Counts of "gold", "predicted", "placed" and "correct", by role. Senses have the role ""."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for gold, predicted in pairs:
        counts[""].update(gold=bool(gold), predicted=bool(predicted))
        if gold and predicted:
            counts[""].update(placed=1, correct=_sense(gold) == _sense(predicted))
        wanted, found = _fillers(gold, spans), _fillers(predicted, spans)
        for side, fillers in (("gold", wanted), ("predicted", found)):
            for filler in fillers:
                counts[filler.role][side] += 1
        for one, other in _matched(wanted, found, match):
            counts[one.role]["placed"] += 1
            counts[one.role]["correct"] += one.role == other.role
    return counts


def score(
    gold: formats.Data,
    predicted: formats.Data,
    *,
    match: str = "exact",
    beta: float = 1,
    predicates: str = "predict",
    phrases: bool = False,
) -> Report:
    """Compare two labellings of the same sentences. V and C-V are not arguments.

    A `match` of "overlap" accepts any word in common. With `predicates` "given", extra ones are
    ignored, as srl-eval.pl does. `phrases` scores the spans of Universal Propositions 2.0.
    """
    if match not in MATCHES or predicates not in ("given", "predict") or not 0 < beta <= 1000:
        raise UsageError(
            "--match is exact or overlap, --predicates is given or predict, and --beta is above 0 "
            "and at most 1000."
        )
    gold, predicted = (_without_verbs(formats.treebank_of(data)) for data in (gold, predicted))
    if phrases and not gold.layout == predicted.layout == "up2":
        raise UsageError("--phrases needs two files of Universal Propositions 2.0.")
    pairs = (pair for pair in _frame_pairs(gold, predicted) if pair[0] or predicates == "predict")
    counts = _tally(pairs, gold.spans or phrases, match)
    senses = counts.pop("", Counter[str]())
    total = sum(counts.values(), Counter[str]())
    if not total["gold"]:
        log.warning(f"{gold.name} marks no arguments to score against. The gold file comes first.")
    spelling = {respell(one.role, True): one.role for f in gold.frames for one in f.arguments}

    def scored(count: Counter[str], hits: str = "correct") -> Score:
        return Score.of(count[hits], count["predicted"], count["gold"], beta)

    return Report(
        **asdict(scored(total)),
        beta=beta,
        identification=scored(total, "placed"),
        classification=Score.of(total["correct"], total["placed"], total["placed"], beta),
        predicates=scored(senses, "placed"),
        senses=scored(senses),
        conll2009=scored(total + senses),
        roles={spelling.get(role, role): scored(counts[role]) for role in sorted(counts)},
    )
