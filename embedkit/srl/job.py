"""What every role labeller is trained from."""

import json
from dataclasses import dataclass
from pathlib import Path

from embedkit.spec import Method
from embedkit.srl.candidates import Pruning
from embedkit.srl.extraction.choice import Choice
from embedkit.srl.treebank import Treebank


@dataclass(frozen=True)
class Job:
    """The data and options of one training."""

    treebank: Treebank
    choice: Choice
    prune: str | Pruning | None
    seed: int
    checkpoint: Path | None

    def settings(
        self,
        design: Method,
        pruning: Pruning | None,
        inference: Method | None = None,
        **facts: int,
    ) -> str:
        """For `Stored`: what training reported, and the options that would repeat it."""
        recipe = {"data": self.treebank.name, "format": self.treebank.layout}
        options = {"prune": pruning and str(pruning), "model": str(design)}
        options |= {"inference": str(inference)} if inference else {}
        whole = recipe | self.choice.recipe() | options | {"seed": self.seed}
        return json.dumps({"layout": self.treebank.layout, **facts, "recipe": whole})
