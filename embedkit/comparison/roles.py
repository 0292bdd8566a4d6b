"""Judge vectors by the role labeller that they help to train."""

from dataclasses import dataclass
from typing import Self

from embedkit import srl
from embedkit.embeddings import Embeddings
from embedkit.features.lexicon import suits
from embedkit.srl.formats import Data, treebank_of


@dataclass(frozen=True)
class RoleTrial:
    train: srl.Treebank
    dev: srl.Treebank
    seed: int

    @classmethod
    def of(cls, train: Data, dev: Data, seed: int) -> Self:
        trial = cls(treebank_of(train), treebank_of(dev), seed)
        for treebank in (trial.train, trial.dev):
            treebank.require_trees(like=trial.train.spans)
        return trial

    def f1(self, vectors: Embeddings | None) -> float | None:
        """Of the default labeller, or None for vectors that features cannot be made from."""
        if vectors is not None and not suits(vectors):
            return None
        model = srl.train(self.train, vectors=vectors, seed=self.seed)
        return srl.score(self.dev, model.predict(self.dev)).f1
