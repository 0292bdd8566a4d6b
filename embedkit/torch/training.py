"""Train the BiLSTM, with early stopping and a checkpoint after each epoch."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from embedkit import progress
from embedkit.arrays import Array, check_array
from embedkit.errors import InputError
from embedkit.precision import Score
from embedkit.store import hdf5
from embedkit.store.models import Stored
from embedkit.store.records import read_record
from embedkit.torch.network import Network, Views, flattened, restore

BATCH_WORDS = 600
RATE = 0.003
# A symbol read n times is hidden r / (n + r) of the time, since new text will often lack it.
# A word is read once for each predicate near it, so its r is higher.
WORD_RARITY, ROLESET_RARITY = 6, 1


@dataclass(frozen=True, eq=False)
class Checkpoint(Stored):
    """Its settings identify the run: the data and the options."""

    kind = group = "checkpoint"

    scores: Array
    """The F1 on the held-out frames after each epoch."""
    best: Array
    state: Array
    """The weights, and then Adam's steps and moments."""

    def __post_init__(self) -> None:
        for array in (self.scores, self.best, self.state):
            check_array(array, "f4 f8", None)

    @classmethod
    def load(cls, path: Path, run: str) -> "Checkpoint":
        with hdf5.reading(path) as file:
            found = read_record(file, cls.group, cls) if cls.group in file else None
        if not found or found.settings != run:
            raise InputError(
                f"{path} is not a checkpoint of training with this data and these options. To "
                "resume, repeat the command that made it. To start again, delete it."
            )
        return found


def _with_rare_hidden(numbers: Array, rarity: int, random: np.random.Generator) -> Array:
    counts = np.bincount(numbers)[numbers]
    return np.where(random.random(len(numbers)) * (counts + rarity) < rarity, 0, numbers)


@dataclass(eq=False)
class Trainer:
    """Label 0 is no role."""

    network: Network
    views: Views
    labels: Array
    held_out: Array
    """Whether each frame only judges the epochs."""
    epochs: int
    seed: int

    def __post_init__(self) -> None:
        weights = self.network.learned()
        self._optimiser = torch.optim.Adam(weights, betas=(0.9, 0.98), fused=True)
        for one in weights:  # A step of nothing makes the moments that a checkpoint fills.
            one.grad = torch.zeros_like(one)
        self._optimiser.step()
        self._state = [*weights, *(t for w in weights for t in self._optimiser.state[w].values())]
        # Where the processor has bfloat16 in hardware, it is about half as fast again.
        known = hasattr(torch.cpu, "get_capabilities")
        native = known and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        self._halved = native and self.network.device.type == "cpu"

    def _noisy(self, random: np.random.Generator) -> Views:
        """The views with some rare symbols hidden."""
        views = self.views
        columns = [_with_rare_hidden(column, WORD_RARITY, random) for column in views.symbols.T]
        roleset = _with_rare_hidden(views.roleset, ROLESET_RARITY, random)
        return replace(views, symbols=np.stack(columns, axis=1), roleset=roleset)

    def _epoch(self, epoch: int) -> None:
        random, network = np.random.default_rng([self.seed, epoch]), self.network
        torch.manual_seed(int(random.integers(1 << 32)))
        views, frames = self._noisy(random), random.permutation(np.flatnonzero(~self.held_out))
        batches = list(views.batches(BATCH_WORDS, frames))
        network.train()
        network.read(views)
        with progress.task(f"Epoch {epoch + 1}", len(frames), "predicates") as advance:
            for step, number in enumerate(random.permutation(len(batches))):
                done = (epoch + (step + 1) / len(batches)) / self.epochs
                self._optimiser.param_groups[0]["lr"] = RATE * min(1, 50 * done, 1.5 * (1 - done))
                part, rows = batches[number]
                with torch.autocast("cpu", torch.bfloat16, enabled=self._halved):
                    scores = network(views, part, rows)
                gold = network.tensor(self.labels[rows].ravel())
                loss = nn.functional.cross_entropy(
                    scores.flatten(0, 1).float(), gold, reduction="sum"
                )
                self._optimiser.zero_grad()
                (loss / BATCH_WORDS).backward()  # type: ignore[no-untyped-call]
                self._optimiser.step()
                advance(len(part))

    def _f1(self) -> float:
        """Of single words' labels, on the held-out frames."""
        scores = self.network.log_probabilities(self.views, np.flatnonzero(self.held_out))
        judged = np.repeat(self.held_out, np.diff(self.views.offsets))
        found, gold = scores[judged].argmax(axis=1), self.labels[judged]
        counts = np.count_nonzero([(found == gold) * gold, found, gold], axis=1)
        return Score.of(*counts.tolist()).f1

    def fit(self, patience: int, run: str, path: Path | None) -> Checkpoint:
        """Train until `patience` epochs bring nothing better, from the checkpoint if it exists."""
        last = Checkpoint(run, np.empty(0), np.empty(0), np.empty(0))
        if path and path.exists():
            last = Checkpoint.load(path, run)
            restore(self._state, last.state)
            progress.log.info(f"Resuming from {path}, after epoch {len(last.scores)}.")
        while (epoch := len(last.scores)) < self.epochs:
            # Of equal scores the last counts, so that with nothing held out all epochs are run.
            if epoch and last.scores[::-1].argmax() >= patience:
                progress.log.info(f"Stopping, since {patience} epochs brought nothing better.")
                break
            self._epoch(epoch)
            scores = np.append(last.scores, self._f1())
            best = flattened(self.network.learned()) if scores[-1] == scores.max() else last.best
            last = Checkpoint(run, scores, best, flattened(self._state))
            if path:
                last.save(path)
            if self.held_out.any():
                progress.log.info(f"Epoch {epoch + 1}: F1 {scores[-1]:.2f} on the held-out part.")
        return last
