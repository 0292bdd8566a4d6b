"""Layers that turn the numbers of words into vectors."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from embedkit.embeddings import Embeddings
from embedkit.errors import UsageError
from embedkit.progress import log
from embedkit.store import load_vectors

PADDING_WORDS = ("<pad>", "[pad]")
MAX_CELLS = 1 << 31


def _listed(vocabulary: Iterable[str] | Mapping[str, int]) -> list[str | None]:
    """The word of each row, or None where a mapping leaves a number out."""
    if isinstance(vocabulary, str | os.PathLike | set | frozenset):
        raise UsageError("Give the vocabulary as a list of words, or as a dict from word to row.")
    if not isinstance(vocabulary, Mapping):
        return list(vocabulary)
    words = {row: word for word, row in vocabulary.items()}
    if len(words) < len(vocabulary) or min(words, default=0) < 0:
        raise UsageError("Each word of the vocabulary needs a row of its own, from 0 up.")
    return [words.get(row) for row in range(max(words, default=-1) + 1)]


def embedding(
    vectors: Embeddings | str | os.PathLike[str],
    vocabulary: Iterable[str] | Mapping[str, int],
    *,
    padding_idx: int | None = None,
    freeze: bool = True,
) -> nn.Embedding:
    """An embedding whose row i is the vector of word i of your vocabulary.

    An unseen word is composed from its n-grams if the file has them, and is zero if not. The
    padding row is zero and never learns. By default it is that of `<pad>` or `[PAD]`, if any.
    """
    source = vectors if isinstance(vectors, Embeddings) else load_vectors(vectors)
    words = _listed(vocabulary)
    if not words or not all(word is None or isinstance(word, str) for word in words):
        raise UsageError("The vocabulary must hold one or more words, each a string.")
    if len(words) * source.dim > MAX_CELLS:
        raise UsageError(f"{len(words):,} words by {source.dim:,} dimensions is over 8 GB.")
    if padding_idx is None:
        pads = (row for row, word in enumerate(words) if word and word.lower() in PADDING_WORDS)
        padding_idx = next(pads, None)
    if padding_idx is not None:
        if not -len(words) <= padding_idx < len(words):
            raise UsageError(f"padding_idx is {padding_idx}, but there are {len(words):,} rows.")
        words[padding_idx] = None
    present = {row: word for row, word in enumerate(words) if word is not None}
    matrix = np.zeros((len(words), source.dim), np.float32)
    matrix[list(present)], origins = source.lookup(present.values(), origins=True)
    counts = (f"{(origins == kind).sum():,} {kind}" for kind in ("seen", "composed", "unknown"))
    log.info(f"Words of the vocabulary: {', '.join(counts)}.")
    layer = nn.Embedding(*matrix.shape, padding_idx, _weight=torch.from_numpy(matrix))
    return layer.requires_grad_(not freeze)


class Widths(NamedTuple):
    """The dimensions of each embedding that is learned."""

    indicator: int = 24
    character: int = 32
    word: int = 32
    lemma: int = 48
    tag: int = 32
    relation: int = 32


class InputLayer(nn.Module):
    """A word as seen from one predicate, after He, Li, Zhao and Bai 2018.

    It joins seven embeddings, in the order of `forward`'s arguments. The numbers given here are
    the sizes of the vocabularies. In each but the indicator's, 0 is for padding and the unknown.
    """

    def __init__(
        self,
        *,
        characters: int,
        words: int,
        lemmas: int,
        tags: int,
        relations: int,
        pretrained: nn.Embedding | None = None,
        indicators: int = 2,
        widths: Widths = Widths(),  # noqa: B008
    ) -> None:
        super().__init__()
        self.indicator = nn.Embedding(indicators, widths.indicator)
        self.character = nn.Embedding(characters, 16, padding_idx=0)
        self.trigram = nn.Linear(3 * 16, widths.character)
        self.word = nn.Embedding(words, widths.word, padding_idx=0)
        self.lemma = nn.Embedding(lemmas, widths.lemma, padding_idx=0)
        self.tag = nn.Embedding(tags, widths.tag, padding_idx=0)
        self.relation = nn.Embedding(relations, widths.relation, padding_idx=0)
        with torch.no_grad():  # A rare word should say little until it has been learned.
            self.word.weight *= 0.1
            self.lemma.weight *= 0.1
        self.pretrained = pretrained
        self.dim = sum(widths) + (pretrained.embedding_dim if pretrained else 0)

    def _spelt(self, characters: Tensor) -> Tensor:
        """The most that each filter finds in any three letters. Padding changes nothing."""
        letters = nn.functional.pad(self.character(characters), (0, 0, 1, 1))
        trigrams = torch.cat([letters[..., :-2, :], letters[..., 1:-1, :], letters[..., 2:, :]], -1)
        found: Tensor = self.trigram(trigrams).relu() * (characters != 0)[..., None]
        return found.max(dim=-2).values

    def forward(
        self,
        indicator: Tensor,
        characters: Tensor,
        word: Tensor,
        pretrained: Tensor | None,
        lemma: Tensor,
        tag: Tensor,
        relation: Tensor,
    ) -> Tensor:
        """Numbers of any one shape, which `characters` extends by the letters, to [..., dim].

        `pretrained` has the rows in that embedding, or is None if they are those of `word`.
        """
        parts = [self.indicator(indicator), self._spelt(characters), self.word(word)]
        if self.pretrained:
            parts.append(self.pretrained(word if pretrained is None else pretrained))
        return torch.cat([*parts, self.lemma(lemma), self.tag(tag), self.relation(relation)], -1)
