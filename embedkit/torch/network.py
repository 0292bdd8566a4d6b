"""The BiLSTM role labeller, on arrays of numbers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from embedkit.arrays import Array
from embedkit.errors import InputError
from embedkit.torch.inputs import InputLayer

DROPOUT = 0.25
ROLESET_WIDTH = 64


@dataclass(frozen=True, eq=False)
class Views:
    """For each predicate, a run of rows: the words of its sentence that the network reads."""

    offsets: Array
    predicate: Array
    """Its place in its run."""
    roleset: Array
    indicator: Array
    form: Array
    """Each row's place in `characters` and `vectors`."""
    symbols: Array
    """[rows, 4]: the numbers of the word, the lemma, the tag and the relation."""
    characters: Array
    vectors: Array

    def batches(self, size: int, frames: Array) -> Iterator[tuple[Array, Array]]:
        """Frames of one length, which need no padding, and their rows [length, frames]."""
        lengths = np.diff(self.offsets)[frames]
        for length in np.unique(lengths).tolist():
            alike = frames[lengths == length]
            for part in np.array_split(alike, min(len(alike), -(-len(alike) * length // size))):
                yield part, self.offsets[part] + np.arange(length)[:, None]


class Network(nn.Module):
    """`sizes` counts the indicators, characters, words, lemmas, tags, relations and rolesets."""

    def __init__(self, sizes: list[int], labels: int, dim: int, width: int, layers: int) -> None:
        super().__init__()
        names = "indicators", "characters", "words", "lemmas", "tags", "relations"
        pretrained = nn.Embedding(1, dim, _freeze=True) if dim else None
        self.inputs = InputLayer(pretrained=pretrained, **dict(zip(names, sizes, strict=False)))  # type: ignore[arg-type]
        inputs = [self.inputs.dim] + [2 * width] * (layers - 1)
        self.layers = nn.ModuleList(nn.LSTM(size, width, bidirectional=True) for size in inputs)
        self.roleset = nn.Embedding(sizes[-1], ROLESET_WIDTH, padding_idx=0)
        nn.init.zeros_(self.roleset.weight)
        self.argument = nn.Linear(2 * width, 2 * width)
        self.predicate = nn.Linear(2 * width + ROLESET_WIDTH, 2 * width)
        self.out = nn.Linear(2 * width, labels)
        self.device = torch.accelerator.current_accelerator(True) or torch.device("cpu")
        self.to(self.device)

    def tensor(self, array: Array) -> Tensor:
        return torch.tensor(array, device=self.device)

    def learned(self) -> list[nn.Parameter]:
        return [weights for weights in self.parameters() if weights.requires_grad]

    def read(self, views: Views) -> None:
        """Take the vectors of these views' words, which training need not have seen."""
        if self.inputs.pretrained:
            self.inputs.pretrained.weight.data = self.tensor(views.vectors)

    def _dropped(self, values: Tensor) -> Tensor:
        """One mask for all the words of a frame (Gal and Ghahramani 2016), which is also quick."""
        return values * nn.functional.dropout(torch.ones_like(values[0]), DROPOUT, self.training)

    def forward(self, views: Views, frames: Array, rows: Array) -> Tensor:
        """The scores [length, frames, labels]."""
        form, (word, *others) = views.form[rows], self.tensor(views.symbols[rows]).unbind(-1)
        spelt = views.characters[form]
        characters = self.tensor(spelt[..., : max(1, spelt.any(axis=(0, 1)).sum())])
        indicator = self.tensor(views.indicator[rows])
        states = self.inputs(indicator, characters, word, self.tensor(form), *others)
        for layer in self.layers:
            states = layer(self._dropped(states))[0]
        states = self._dropped(states)
        own = states[self.tensor(views.predicate[frames]), self.tensor(np.arange(len(frames)))]
        own = torch.cat([own, self.roleset(self.tensor(views.roleset[frames]))], -1)
        scores: Tensor = self.out((self.argument(states) + self.predicate(own)).relu())
        return scores

    @torch.no_grad()
    def log_probabilities(self, views: Views, frames: Array | None = None) -> Array:
        """[rows, labels]. The rows of any frame left out of `frames` are zero."""
        self.eval()
        self.read(views)
        found = np.zeros((len(views.form), self.out.out_features), np.float32)
        chosen = np.arange(len(views.predicate)) if frames is None else frames
        for part, rows in views.batches(2000, chosen):
            found[rows] = self(views, part, rows).log_softmax(-1).cpu().numpy()
        return found


def flattened(tensors: list[Tensor] | list[nn.Parameter]) -> Array:
    return nn.utils.parameters_to_vector(tensors).detach().cpu().numpy()


def restore(tensors: list[Tensor] | list[nn.Parameter], values: Array) -> None:
    sizes = [tensor.numel() for tensor in tensors]
    if values.shape != (sum(sizes),):
        raise InputError("The model is damaged: its weights do not fit its layers.")
    parts = torch.split(torch.tensor(values), sizes)
    for tensor, part in zip(tensors, parts, strict=True):
        tensor.detach().copy_(part.view_as(tensor))


@contextmanager
def confined(count: int) -> Iterator[None]:
    """Keep to so many threads, and leave the caller's random numbers as they were."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(before)
