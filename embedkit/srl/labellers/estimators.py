"""Any scikit-learn classifier as a labeller."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from embedkit.arrays import Array
from embedkit.errors import UsageError
from embedkit.srl.labellers.base import LOG_TINY, Labeller, Scorer
from embedkit.srl.labellers.svm import SHARPNESS
from embedkit.srl.rows import Rows


@dataclass(frozen=True, eq=False)
class Estimated(Scorer):
    classifier: Any
    count: int

    def check(self, sizes: Array, reals: int, labels: int) -> None:
        if not hasattr(self.classifier, "predict"):
            raise ValueError("a file cannot hold a scikit-learn classifier")

    def scores(self, rows: Rows) -> Array:
        scores = np.full((len(rows), self.count), -np.inf, np.float32)
        scores[:, self.classifier.classes_] = self._known(rows.matrix())
        return scores

    def _known(self, matrix: Any) -> Array:
        if hasattr(self.classifier, "predict_proba"):
            return np.asarray(np.log(self.classifier.predict_proba(matrix) + np.exp(LOG_TINY)))
        if not hasattr(self.classifier, "decision_function"):
            chosen = self.classifier.predict(matrix)
            return np.asarray(SHARPNESS * np.equal.outer(chosen, self.classifier.classes_))
        margins = self.classifier.decision_function(matrix)
        return np.asarray(
            SHARPNESS * (margins if margins.ndim == 2 else np.outer(margins, [-1, 1]))
        )


@dataclass(frozen=True, kw_only=True)
class Estimator(Labeller):
    """Trains a copy of a scikit-learn classifier on the sparse feature matrix."""

    name = "scikit-learn"
    classifier: Any = field(default=None, metadata={"help": "", "allowed": ()})

    def __post_init__(self) -> None:
        if not all(hasattr(self.classifier, method) for method in ("fit", "predict", "get_params")):
            raise UsageError(
                f"A model is a SPEC or a scikit-learn classifier, not {self.classifier!r}."
            )
        if self.stages not in (1, 2):
            raise UsageError(f"stages must be 1 or 2, not {self.stages!r}.")

    def fit(self, rows: Rows, labels: Array, count: int, seed: int) -> Estimated:
        from sklearn.base import clone

        return Estimated(clone(self.classifier).fit(rows.matrix(), labels), count)
