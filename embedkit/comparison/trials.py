"""Judge vectors by the role labeller or the tagger that they help to train."""

from dataclasses import dataclass
from typing import Self

from embedkit import srl, tagging
from embedkit.comparison.results import Row
from embedkit.embeddings import Embeddings
from embedkit.errors import UsageError
from embedkit.features.lexicon import suits
from embedkit.progress import log
from embedkit.srl.formats import Data, treebank_of
from embedkit.tagging import files
from embedkit.tagging.scoring import gold_labels


@dataclass(frozen=True)
class Trials:
    """Each pair is the data to train on and the data to score on."""

    roles: tuple[srl.Treebank, ...]
    tags: tuple[tagging.Tagged, ...]
    label: files.ColumnName | None
    seed: int

    @classmethod
    def of(
        cls,
        roles: tuple[Data, Data] | None,
        tags: tuple[files.Data, files.Data] | None,
        label: files.ColumnName | None,
        seed: int,
    ) -> Self:
        if label is not None and not tags:
            raise UsageError("--label needs --tag.")
        treebanks = tuple(map(treebank_of, roles or ()))
        for treebank in treebanks:
            treebank.require_trees(like=treebanks[0].spans)
        tagged = tuple(map(files.tagged_of, tags or ()))
        for one in tagged:
            gold_labels(one, label, None)
        if tagged and label is None:
            column = tagged[0].label_column(None)
            log.info(f"Taggers learn column {column}. To learn another, name it with --label.")
        return cls(treebanks, tagged, label, seed)

    def __bool__(self) -> bool:
        return bool(self.roles or self.tags)

    def judge(self, row: Row, vectors: Embeddings | None) -> Row:
        """Fill in the default models' scores, if features can be made from the vectors."""
        if vectors is not None and not suits(vectors):
            return row
        if self.roles:
            model, gold = srl.train(self.roles[0], vectors=vectors, seed=self.seed), self.roles[1]
            row.srl = srl.score(gold, model.predict(gold)).f1
        if self.tags:
            train, dev = self.tags
            column = train.label_column(self.label)
            tagger = tagging.train(train, label=column, vectors=vectors, seed=self.seed)
            label = dev.label_column(self.label)
            row.tag = tagging.score(dev, tagger.predict(dev, label=label), label=label).figure
        return row
