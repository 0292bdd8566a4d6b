"""What the models that read a sentence from end to end share."""

from abc import abstractmethod
from dataclasses import dataclass

from embedkit.errors import InputError, UsageError
from embedkit.srl.job import Job
from embedkit.srl.labellers.base import Design
from embedkit.srl.trained import TrainedModel
from embedkit.srl.treebank import Treebank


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
            f"holds {treebank.style}. Give it a file in the layout that it was trained on, or "
            "plain text."
        )
