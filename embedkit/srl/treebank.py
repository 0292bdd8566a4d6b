"""The data model: sentences, their predicates, and arguments as spans of words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self, overload

from embedkit.errors import InputError

BLANK = "_"
TEXT = "text"
"""The layout of sentences that were read as plain text."""


class Argument(NamedTuple):
    """Words `start` up to `end`, from 0, as in a slice. A head argument is a span of one word."""

    role: str
    start: int
    end: int
    phrase: tuple[int, int] | None = None
    """The whole phrase of a head argument, in the one layout that gives both."""


class Frame(NamedTuple):
    predicate: int
    roleset: str
    """Such as `join.01`, or empty if the file marks the predicate and gives no sense."""
    arguments: tuple[Argument, ...] = ()
    verb: tuple[Argument, ...] | None = None
    """The spans marked V, which may be several words and may miss the predicate."""


class Tree(NamedTuple):
    """Node i is word i, and any phrases follow the words. A root's parent is -1."""

    parents: Sequence[int]
    labels: Sequence[str]
    """Dependency relations, or else the words' tags and the phrases' categories."""


class Block(NamedTuple):
    """A sentence as its file had it, so that what we do not model is written back unchanged."""

    line: int
    lines: list[str]
    places: list[int]
    """Which of the lines hold words."""

    def line_of(self, word: int) -> int:
        return self.line + self.places[word]


@dataclass(frozen=True, slots=True)
class Sentence:
    words: Sequence[str]
    lemmas: Sequence[str]
    tags: Sequence[str]
    morphology: Sequence[str]
    tree: Tree | None
    frames: Sequence[Frame]
    block: Block = field(repr=False, compare=False)
    annotated: bool = True
    """False if the corpus says that nobody looked for its predicates."""

    def bracketed(self, frame: Frame) -> str:
        """The frame as in `[ARG0 the board] [rel met]`."""
        words = list(self.words)
        for role, start, end, _ in (
            Argument("rel", frame.predicate, frame.predicate + 1),
            *frame.arguments,
        ):
            words[start] = f"[{role} {words[start]}"
            words[end - 1] += "]"
        return " ".join(words)


@dataclass(frozen=True)
class Treebank:
    sentences: Sequence[Sentence] = field(repr=False)
    name: str
    layout: str
    spans: bool
    """Whether arguments are phrases of constituent trees, and not heads in dependency trees."""
    files: tuple[Path, ...] = field(default=(), repr=False, compare=False)
    """Those that were read, with any that was found beside the one named."""

    def __len__(self) -> int:
        return len(self.sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    @overload
    def __getitem__(self, part: int) -> Sentence: ...
    @overload
    def __getitem__(self, part: slice) -> Self: ...
    def __getitem__(self, part: int | slice) -> Sentence | Self:
        if isinstance(part, slice):
            return self.having(self.sentences[part])
        return self.sentences[part]

    def having(self, sentences: Sequence[Sentence]) -> Self:
        return replace(self, sentences=sentences)

    @property
    def style(self) -> str:
        return "spans" if self.spans else "heads"

    @property
    def frames(self) -> list[Frame]:
        return [frame for sentence in self for frame in sentence.frames]

    def annotated(self) -> Self:
        return self.having([sentence for sentence in self if sentence.annotated])

    def relabelled(self, rename: Callable[[str], str]) -> Self:
        """With each role renamed. An argument whose new name is empty is dropped."""

        def renamed(frame: Frame) -> Frame:
            arguments = (Argument(rename(one.role), *one[1:]) for one in frame.arguments)
            return frame._replace(arguments=tuple(one for one in arguments if one.role))

        return self.having([replace(one, frames=list(map(renamed, one.frames))) for one in self])

    def without(self, role: str) -> Self:
        return self.relabelled(lambda name: "" if name == role else name)

    def place(self, sentence: Sentence, word: int = 0) -> str:
        return f"{self.name}, line {sentence.block.line_of(word)}"

    def require_trees(self, like: bool | None = None) -> None:
        """Check that every sentence has a tree. `like` is the `spans` of the training data."""
        if like not in (None, self.spans):
            wanted, found = ("dependency", "constituent")[:: 1 if self.spans else -1]
            raise InputError(f"The model takes {wanted} trees, but {self.name} has {found} trees.")
        for sentence in self:
            if sentence.tree is None:
                raise InputError(
                    f"{self.place(sentence)}: this sentence has no parse tree, and candidates come "
                    "from one. Parse it, or for stand-off roles name their CoNLL-U file with "
                    "--sentences."
                )

    def batches(self, size: int = 100_000) -> Iterator[Self]:
        """Runs of sentences with about `size` pairs of a predicate and a word."""
        start = pairs = 0
        for end, sentence in enumerate(self, 1):
            pairs += len(sentence.words) * (1 + len(sentence.frames))
            if pairs >= size or end == len(self):
                yield self[start:end]
                start, pairs = end, 0
