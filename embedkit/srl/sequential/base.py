"""What the models that read a sentence from end to end share."""

import json
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from embedkit.errors import InputError, UsageError
from embedkit.srl.candidates import Pruning
from embedkit.srl.extraction.choice import Choice
from embedkit.srl.labellers.base import Design
from embedkit.srl.trained import TrainedModel
from embedkit.srl.treebank import Treebank


@dataclass(frozen=True)
class Job:
    """The data and options of one training."""

    treebank: Treebank
    choice: Choice
    prune: str | Pruning | None
    seed: int
    checkpoint: Path | None

    def settings(self, design: Design, pruning: Pruning | None, **facts: Any) -> str:
        recipe = {"data": self.treebank.name, "format": self.treebank.layout}
        options = {"prune": pruning and str(pruning), "model": str(design), "seed": self.seed}
        stored = {"layout": self.treebank.layout, **facts}
        return json.dumps(stored | {"recipe": recipe | self.choice.recipe() | options})


@dataclass(frozen=True, kw_only=True)
class Sequential(Design):
    def check(self, **options: object) -> None:
        """Refuse the options that are for labellers of candidates."""
        for name, value in options.items():
            if value and name not in ("vectors", "vector_dim"):
                raise UsageError(f"The model {self.name} takes no --{name.replace('_', '-')}.")

    @abstractmethod
    def train(self, job: Job) -> TrainedModel: ...


def check_style(treebank: Treebank, spans: bool) -> None:
    if treebank.spans != spans:
        raise InputError(
            f"The model labels {'spans' if spans else 'heads'}, but the layout of {treebank.name} "
            f"holds {treebank.style}."
        )
