"""The inputs of each size. Each is made when it is first needed."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from gensim.models import KeyedVectors

import embedkit
from benchmarks import formats
from benchmarks.common import Data
from embedkit import Counts, Embeddings, srl, tagging
from embedkit.arrays import Sparse
from embedkit.store import load_vectors

Method = TypeVar("Method", bound=Callable[..., Any])


def kept(method: Method) -> Method:
    @wraps(method)
    def once(self: "Inputs", *arguments: object) -> Any:
        if (key := (method.__name__, *arguments)) not in self.made:
            self.made[key] = method(self, *arguments)
        return self.made[key]

    return cast(Method, once)


@dataclass
class Inputs:
    data: Data
    folder: Path
    glove: Path | None = None
    source_tokens: int = 3_000_000
    """The size of the text whose vectors are queried."""
    made: dict[tuple[object, ...], Any] = field(default_factory=dict)

    def written(self, name: str, lines: Iterable[str]) -> Path:
        if not (path := self.folder / name).exists():
            path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return path

    @kept
    def paragraphs(self, tokens: int) -> list[tuple[str, str]]:
        """The first that reach so many tokens: raw, and as runs of letters and digits."""
        found = []
        with self.data.text("enwiki-4").open(encoding="utf-8") as file:
            while tokens > 0 and (line := file.readline()):
                if words := re.findall(r"[^\W_]+", line.lower().replace("i̇", "i")):
                    found.append((line.strip(), " ".join(words)))
                    tokens -= len(words)
        return found

    def lines(self, tokens: int) -> list[str]:
        return [line for _, line in self.paragraphs(tokens)]

    def raw(self, tokens: int) -> Path:
        return self.written(f"raw-{tokens}.txt", (line for line, _ in self.paragraphs(tokens)))

    def text(self, tokens: int) -> Path:
        return self.written(f"text-{tokens}.txt", self.lines(tokens))

    @kept
    def counts(self, tokens: int) -> Counts:
        return embedkit.count(self.text(tokens), tokenizer="whitespace", preset="classic")

    @kept
    def counts_file(self, tokens: int) -> Path:
        self.counts(tokens).save(path := self.folder / f"counts-{tokens}.h5")
        return path

    @kept
    def ppmi(self, tokens: int) -> Sparse:
        return embedkit.build(self.counts(tokens), reduce="none").matrix

    @kept
    def built(self) -> Embeddings:
        return embedkit.build(self.text(self.source_tokens), tokenizer="whitespace")

    @kept
    def stored(self, words: int) -> tuple[Path, Path]:
        """Our file and gensim's. Past the end of the built vectors, the rows are random."""
        real, names = self.built(), self.built().words
        more = (f"{names[n % len(names)]}_{n // len(names)}" for n in range(len(names), words))
        matrix = np.random.default_rng(0).random((words, real.dim), np.float32)
        matrix -= 0.5
        rows = real.rows(slice(words))
        np.copyto(matrix[: len(rows)], rows, where=rows.any(axis=1, keepdims=True))
        (folder := self.folder / f"vectors-{words}").mkdir()
        return formats.stored(Embeddings.from_arrays([*names[:words], *more], matrix), folder)

    @kept
    def opened(self, words: int) -> tuple[Embeddings, KeyedVectors]:
        """Each has answered a query, and so has measured its rows and indexed its words."""
        ours, theirs = self.stored(words)
        vectors, keyed = load_vectors(ours), KeyedVectors.load(str(theirs), mmap="r")
        vectors.vocabulary.find_all(vectors.words)
        vectors.similar(vectors.words[:20])
        keyed.most_similar(vectors.words[:20])
        return vectors, keyed

    @kept
    def treebank(self, suffix: str, sentences: int, start: int = 0) -> Path:
        source = self.data.folder / "srl" / f"ewt-train.{suffix}"
        blocks = islice(source.read_text("utf-8").split("\n\n"), start, start + sentences)
        return self.written(f"{start}+{sentences}.{suffix}", (f"{one}\n" for one in blocks))

    def unseen(self, suffix: str, sentences: int) -> Path:
        """As many sentences again, after those of `treebank`."""
        return self.treebank(suffix, sentences, sentences)

    @kept
    def labeller(self, sentences: int, model: str) -> Any:
        """The svm can use every inference."""
        inference = "rerank" if model == "svm" else None
        return srl.train(self.treebank("conllu", sentences), model=model, inference=inference)

    @kept
    def tagger(self, sentences: int) -> Any:
        return tagging.train(self.treebank("conllu", sentences), label="xpos")
