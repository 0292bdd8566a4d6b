"""Score labels by word, and chunks as conlleval does. Figures are in percent."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from embedkit.errors import InputError, UsageError
from embedkit.precision import Score
from embedkit.spelling import Spelling
from embedkit.tagging.chunks import chunks_in, marks_chunks, types_in
from embedkit.tagging.files import BLANK, ColumnName, Data, Tagged, tagged_of


@dataclass(frozen=True)
class Report:
    accuracy: float
    words: int
    chunks: Score | None
    """If the labels mark chunks."""
    labels: dict[str, Score]
    """For each type of chunk, or else for each label."""

    @property
    def figure(self) -> float:
        """The one that such labels are usually judged by."""
        return self.chunks.f1 if self.chunks else self.accuracy

    def as_dict(self) -> dict[str, Any]:
        found = asdict(self)
        chunks, labels = found.pop("chunks") or {}, found.pop("labels")
        return found | dict(chunks) | {"labels": labels}


def _check_aligned(gold: Tagged, predicted: Tagged, word: ColumnName | None) -> None:
    wanted, found = (one.column(word or one.word_column) for one in (gold, predicted))
    spell = Spelling(keep_case=True)
    for at, (one, other) in enumerate(zip(wanted, found, strict=False)):
        if one != other and spell(one) != spell(other):
            raise InputError(
                f"{predicted.place(at)} has {other!r:.40}, but {gold.place(at)} has {one!r:.40}. "
                "They must hold the same words."
            )
    if not np.array_equal(gold.offsets, predicted.offsets):
        sizes = [
            f"{one.name} has {len(one.rows):,} words in {len(one):,}" for one in (gold, predicted)
        ]
        raise InputError(
            f"{sizes[0]} sentences, and {sizes[1]}. They must hold the same sentences."
        )


def _differing(gold: Tagged, predicted: Tagged) -> int | None:
    """The one filled column that differs. To score another by default would give a false 100%."""
    numbers = range(gold.word_column + 1, gold.width + 1)
    filled = (n for n in numbers if all(set(one.column(n)) != {BLANK} for one in (gold, predicted)))
    differing = [n for n in filled if gold.column(n) != predicted.column(n)]
    if len(differing) > 1:
        raise UsageError(
            f"The files differ in columns {', '.join(map(str, differing))}. Name one with --label."
        )
    return differing[0] if differing else None


def gold_labels(tagged: Tagged, label: ColumnName | None, word: ColumnName | None) -> list[str]:
    """The labels to learn from or to score against."""
    number = tagged.label_column(label)
    if number == tagged.number(word or tagged.word_column):
        raise InputError(
            f"Column {number} of {tagged.name} has the words. Name another with --label."
        )
    labels = tagged.column(number)
    if set(labels) == {BLANK}:
        raise InputError(f"Column {number} of {tagged.name} is blank. Name another with --label.")
    return labels


def score(
    gold: Data, predicted: Data, *, label: ColumnName | None = None, word: ColumnName | None = None
) -> Report:
    """Compare the labels of two files of the same words.

    `label` is the column in both. By default it is the one in which they differ.
    """
    gold, predicted = tagged_of(gold), tagged_of(predicted)
    _check_aligned(gold, predicted, word)
    if label is None and gold.width == predicted.width:
        label = _differing(gold, predicted)
    wanted, found = gold_labels(gold, label, word), predicted.column(predicted.label_column(label))
    right = [one for one, other in zip(wanted, found, strict=True) if one == other]
    accuracy, total = 100 * len(right) / len(wanted), None
    counts = [Counter(labels) for labels in (right, found, wanted)]
    marked = [side for side in ((gold, wanted), (predicted, found)) if set(side[1]) != {"O"}]
    if marked and all(marks_chunks(*side) for side in marked):
        types = types_in(wanted + found)
        spans = (
            np.stack(chunks_in(labels, gold.offsets, types), axis=1) for labels in (found, wanted)
        )
        guessed, true = (set(map(tuple, one.tolist())) for one in spans)
        counts = [
            Counter(types[c[2]] for c in chunks) for chunks in (guessed & true, guessed, true)
        ]
        total = Score.of(*(count.total() for count in counts))
    names = sorted(counts[1] | counts[2])
    each = {name: Score.of(*(count[name] for count in counts)) for name in names}
    return Report(accuracy, len(wanted), total, each)
