import json
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import embedkit
from embedkit import cli


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and evaluation sets."""
    if not os.environ.get("EMBEDKIT_DATA"):
        pytest.skip("EMBEDKIT_DATA is not set")
    return Path(os.environ["EMBEDKIT_DATA"])


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = cli.run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def topical_lines():
    """Lines that each mix common words with those of one topic, such as `red7` and `red21`."""
    random = np.random.default_rng(0)
    topics = ["red", "blue", "green", "black", "white", "pink", "grey", "brown"]
    shares = 1 / np.arange(1, 41) ** 0.5
    lines = []
    for topic in random.choice(topics, 3000):
        numbers = random.choice(40, 12, p=shares / shares.sum())
        lines.append([f"{topic if random.random() < 0.7 else 'the'}{n}" for n in numbers])
    return lines


@pytest.fixture(scope="session")
def corpus_file(topical_lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in topical_lines))
    return path


@pytest.fixture(scope="session")
def vectors_file(corpus_file, tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "topics.h5"
    embedkit.build(corpus_file, dim=20).save(path)
    return path


@pytest.fixture(scope="session")
def pairs_file(tmp_path_factory):
    """Pairs that are rated high if they share a topic. A few have an unseen word."""
    random, lines = np.random.default_rng(0), []
    for a, b in random.choice(["red", "blue", "green"], (200, 2)):
        i, j = random.choice(42, 2, replace=False)
        lines.append(f"{a.title()}{i}\t{b}{j}\t{5 * (a == b) + random.integers(3)}\n")
    path = tmp_path_factory.mktemp("sets") / "pairs.txt"
    path.write_text("".join(lines))
    return path


@pytest.fixture(scope="session")
def analogies_file(tmp_path_factory):
    lines = []
    for a, b in [("red", "blue"), ("grey", "pink")]:
        lines += [f": {a}\n", *(f"{a}{i} {b}{i} {a}{i + 1} {b}{i + 1}\n" for i in range(30))]
    path = tmp_path_factory.mktemp("sets") / "analogies.txt"
    path.write_text("".join(lines))
    return path


@pytest.fixture
def cramped(monkeypatch):
    """Tiny blocks, shards and buffers, with everything on disk and every step recorded."""
    settings = {
        "base": {"BLOCK_CELLS": 3000, "SHARD_BYTES": 50_000, "FAN_IN": 3},
        "bounded": {
            **dict.fromkeys(["FIRST_ALLOWANCE", "FILL", "WORTH_SECONDS"], 0),
            **dict.fromkeys(["LEAST_WORKING_BYTES", "MOST_WORKING_BYTES"], 40_000),
        },
    }
    for module, values in settings.items():
        for name, value in values.items():
            monkeypatch.setattr(f"embedkit.workspace.{module}.{name}", value)
    monkeypatch.setattr("embedkit.files.CHUNK_BYTES", 20_000)
    monkeypatch.setattr("embedkit.counting.walk.REPLAY_TOKENS", 1000)


@pytest.fixture(scope="session")
def assert_same_counts():
    def check(one, other):
        assert (one.words, one.contexts) == (other.words, other.contexts)
        assert np.array_equal(one.vocabulary.frequencies, other.vocabulary.frequencies)
        for part in ("indptr", "indices", "data"):
            assert np.array_equal(getattr(one.matrix, part), getattr(other.matrix, part))

    return check


@pytest.fixture(scope="session")
def linked_files(topical_lines, tmp_path_factory):
    """Three files each of CoNLL-U and of pairs, by format."""
    folder = tmp_path_factory.mktemp("links")
    for number in range(3):
        lines = topical_lines[400 * number : 400 * (number + 1)]
        trees = [
            "".join(
                f"{at}\t{word}\t_\t_\t_\t_\t{at // 2}\trel{(at + number) % 4}\t_\t_\n"
                for at, word in enumerate(line, 1)
            )
            for line in lines
        ]
        (folder / f"{number}.conllu").write_text("\n".join(trees))
        pairs = (f"{line[0]}\t{word}\t{len(word)}\n" for line in lines for word in line)
        (folder / f"{number}.pairs").write_text("".join(pairs))
    return {format: sorted(folder.glob(f"*.{format}")) for format in ("conllu", "pairs")}
