"""Precision, recall and F."""

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Score:
    """In percent."""

    precision: float
    recall: float
    f1: float
    f_beta: float
    correct: int
    predicted: int
    gold: int

    @classmethod
    def of(cls, correct: int, predicted: int, gold: int, beta: float = 1) -> Self:
        precision, recall = (100 * correct / total if total else 0.0 for total in (predicted, gold))
        f1, f_beta = (
            (1 + b * b) * precision * recall / (b * b * precision + recall) if correct else 0.0
            for b in (1, beta)
        )
        return cls(precision, recall, f1, f_beta, correct, predicted, gold)
