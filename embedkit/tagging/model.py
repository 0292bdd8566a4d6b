"""A trained tagger: everything from a file's words to their labels."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from embedkit import progress
from embedkit.arrays import Array, as_list
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError, check_choice, check_seed
from embedkit.features.lexicon import Lexicon
from embedkit.features.options import check_dim
from embedkit.features.words import Words
from embedkit.store.models import Stored, load_model
from embedkit.structured.spans import Spans, tag_rules
from embedkit.tagging import chunks
from embedkit.tagging.designs import Crf, Design, Examples, Fitted, Given, Hmm
from embedkit.tagging.files import ColumnName, Data, Tagged, tagged_of
from embedkit.tagging.scoring import gold_labels
from embedkit.threads import spans, stream, using

MAX_TAGS = 1000
BATCH_SENTENCES = 2000
DECODERS = ("viterbi", "mbr")


@dataclass(frozen=True, eq=False, repr=False)
class Tagger(Stored):
    kind = "tag-model"

    names: list[str]
    """Of the labels, or of the types of chunk."""
    scheme: str | None
    """How the labels mark chunks, if they do."""
    lexicon: Lexicon | None
    fitted: Fitted

    def __post_init__(self) -> None:
        if self.scheme is not None:
            check_choice("scheme", self.scheme, chunks.SCHEMES)
        tags = 1 + 2 * len(self.names) if self.scheme else len(self.names)
        self.fitted.check(tags, self.lexicon)

    def __repr__(self) -> str:
        return f"<Tagger of {len(self.names)} labels: {self.facts['recipe']['model']}>"

    def tag(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        given: Given = (),
        decode: str = "viterbi",
        threads: int | None = None,
    ) -> list[list[str]]:
        """The labels of each list of words. `given` has each `feature`'s cells, end to end."""
        check_choice("decoder", decode, DECODERS)
        sentences, wanted = list(sentences), len(self.facts["recipe"]["feature"])
        if any(isinstance(sentence, str) for sentence in sentences):
            raise UsageError('Give each sentence as a list of words, as in [["It", "works"]].')
        offsets = np.cumsum([0, *map(len, sentences)])
        if list(map(len, given)) != [offsets[-1]] * wanted:
            raise UsageError(
                f"This tagger needs {wanted} `given` lists, with a cell for each word."
            )

        def label(part: slice) -> list[str]:
            words = Words(list(filter(len, sentences[part])))
            cells = [column[offsets[part.start] : offsets[part.stop]] for column in given]
            if not words.size:
                return []
            tags = self.fitted.tags(words, cells, self.lexicon, mbr=decode == "mbr")
            if self.scheme:
                return chunks.spelt(Spans.tagged(tags), words.offsets, self.names, self.scheme)
            return [self.names[tag] for tag in tags.tolist()]

        labels: list[str] = []
        with using(threads), progress.task("Tagging", offsets[-1], "words") as advance:
            for found in stream(label, spans(len(sentences), BATCH_SENTENCES)):
                labels += found
                advance(len(found))
        return [labels[start:end] for start, end in pairwise(offsets)]

    def column(self, tagged: Tagged, label: ColumnName | None = None) -> int:
        """Where the labels go: as in training if the file is of that kind, or else a new column."""
        recipe, column = self.facts["recipe"], self.facts["column"]
        if label is not None:
            return tagged.number(label)
        if column is None or tagged.format != recipe["format"]:
            if tagged.format == "conllu":
                raise UsageError(f"Name the column of {tagged.name} to fill, as in --label misc.")
            return tagged.width + 1
        last = recipe["label"] is None and tagged.format != "conllu"
        return int(max(column, tagged.width) if last else column)

    def predict(
        self,
        data: Data,
        *,
        label: ColumnName | None = None,
        word: ColumnName | None = None,
        decode: str = "viterbi",
        threads: int | None = None,
    ) -> Tagged:
        """The file with its labels filled in. Any that it had are never read."""
        tagged, recipe = tagged_of(data), self.facts["recipe"]
        alike = tagged.format == recipe["format"] and tagged.width > 1
        words = tagged.number(word or (alike and recipe["word"]) or tagged.word_column)
        if (column := self.column(tagged, label)) in (words, *recipe["feature"]):
            raise UsageError(f"The tagger reads column {column}. Name another with --label.")
        given = list(map(tagged.column, recipe["feature"]))
        found = self.tag(tagged.by_sentence(words), given=given, decode=decode, threads=threads)
        return tagged.having(column, [one for sentence in found for one in sentence])


def load(path: str | os.PathLike[str]) -> Tagger:
    return load_model(path, Tagger, "tag train")


def _numbered(
    tagged: Tagged, labels: list[str]
) -> tuple[list[str], str | None, Array, Spans | None]:
    """The names, the scheme, each word's tag and the chunks."""
    if chunks.marks_chunks(tagged, labels):
        types = chunks.types_in(labels)
        found = chunks.chunks_in(labels, tagged.offsets, types)
        return types, chunks.scheme_of(labels, tagged.offsets), found.tags(len(labels)), found
    numbers = {name: number for number, name in enumerate(sorted(set(labels)))}
    return list(numbers), None, np.array([numbers[label] for label in labels]), None


def train(
    data: Data,
    *,
    label: ColumnName | None = None,
    word: ColumnName | None = None,
    feature: ColumnName | Sequence[ColumnName] = (),
    vectors: Embeddings | str | os.PathLike[str] | None = None,
    vector_dim: int | None = None,
    model: str | Design | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Tagger:
    """Learn the column `label` from the words, their vectors and any `feature` columns."""
    design = Design.parse(model or Crf())
    # Without vectors, hidden layers gain too little for their time.
    design = design.settled(deep=vectors is not None) if isinstance(design, Crf) else design
    check_seed(seed)
    check_dim(vectors, vector_dim)
    if isinstance(design, Hmm) and (vectors is not None or feature):
        raise UsageError("An hmm sees the words alone, so it takes no --vectors or --feature.")
    tagged, states = tagged_of(data), design.states if isinstance(design, Hmm) else 0
    column = None if states and label is None else tagged.label_column(label)
    if column in (features := [tagged.number(one) for one in as_list(feature)]):
        raise UsageError(f"Column {column} has the labels, so it cannot be a --feature too.")
    if label is None and column:
        progress.log.info(f"Learning column {column}. To learn another, name it with --label.")
    if states:
        names, scheme, tags, found = [f"S{n + 1}" for n in range(states)], None, np.empty(0), None
    else:
        names, scheme, tags, found = _numbered(tagged, gold_labels(tagged, label, word))
    if len(names) * (2 if scheme else 1) > MAX_TAGS:
        raise InputError(
            f"Column {column} of {tagged.name} has more than {MAX_TAGS:,} different labels, our "
            "limit. Is it the right one? Name another with --label."
        )
    rules = tag_rules(len(names)) if scheme else np.zeros((len(names) + 1,) * 2)
    with using(threads):
        words, lexicon = Words(tagged.by_sentence(word or tagged.word_column)), None
        if vectors is not None:
            lexicon = Lexicon.of(vectors, vector_dim, words.form.values.tolist(), compose=True)
        given = list(map(tagged.column, features))
        fitted = design.train(Examples(words, given, lexicon, tags, rules, found), seed)
    recipe: dict[str, Any] = {"data": tagged.name, "format": tagged.format, "label": label}
    recipe |= {"word": word and tagged.number(word), "feature": features}
    recipe |= {"vectors": None if vectors is None else str(vectors), "vector_dim": vector_dim}
    facts = {"labels": len(names), "scheme": scheme, "column": column, "words": words.size}
    settings = json.dumps(facts | {"recipe": recipe | {"model": str(design), "seed": seed}})
    return Tagger(settings, names, scheme, lexicon, fitted)
