import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

import embedkit
from embedkit import Embeddings, InputError
from embedkit.recipe import Recipe
from embedkit.store import load_vectors
from embedkit.store.export import FORMATS
from embedkit.vocabulary import Vocabulary

AWKWARD = ["a", "a\u00a0", "\u0085", "x\u2028y", "\u3000", "7", "\x01"]
NEWLINES = np.frombuffer(b"\x0a\x0a\x20\x3f", "<f4")[0]


def vectors_of(words, metric="cosine"):
    matrix = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    matrix[0, 0], matrix[1, 1] = NEWLINES, 1e-30
    vocabulary = Vocabulary(words, np.ones(len(words), int), Recipe().spelling)
    return Embeddings(vocabulary, matrix, Recipe(), metric)


@pytest.mark.parametrize("to", FORMATS)
def test_we_and_gensim_read_back_the_same_words_and_bits(tmp_path, to):
    vectors, path = vectors_of(AWKWARD), tmp_path / "out"
    embedkit.export(vectors, path, to)
    theirs = KeyedVectors.load_word2vec_format(path, binary="binary" in to, no_header=to == "glove")
    ours = load_vectors(path)
    assert ours.words == theirs.index_to_key == AWKWARD
    assert ours.matrix.tobytes() == theirs.vectors.tobytes() == vectors.matrix.tobytes()


def test_an_export_is_compressed_as_its_name_says(tmp_path):
    embedkit.export(vectors_of(["a", "b"]), tmp_path / "out.gz", "word2vec")
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).startswith(b"2 3\na ")


def test_glove_text_has_no_header_and_single_spaces(tmp_path):
    embedkit.export(vectors_of(["a", "b"]), tmp_path / "out", "glove")
    assert [len(line.split(" ")) for line in (tmp_path / "out").read_text().splitlines()] == [4, 4]


@pytest.mark.parametrize("newline", [b"", b"\n"])
def test_binary_rows_may_end_in_a_newline_or_not(tmp_path, newline):
    row = NEWLINES.tobytes() + newline
    (tmp_path / "in").write_bytes(b"2 1\na " + row + b"b " + row)
    vectors = load_vectors(tmp_path / "in")
    assert (vectors.words, vectors.matrix.tolist()) == (["a", "b"], [[NEWLINES]] * 2)


def test_a_word_with_a_space_is_refused_before_writing(tmp_path):
    with pytest.raises(InputError, match="new york"):
        embedkit.export(vectors_of(["new york", "new_york"]), tmp_path / "out", "word2vec")
    assert not list(tmp_path.iterdir())


def test_a_space_with_its_own_measure_is_exported_only_by_force(tmp_path):
    vectors = vectors_of(["a", "b"], "median")
    with pytest.raises(InputError, match="--force"):
        embedkit.export(vectors, tmp_path / "out", "glove")
    embedkit.export(vectors, tmp_path / "out", "glove", force=True)
    assert load_vectors(tmp_path / "out").words == ["a", "b"]


@pytest.mark.parametrize(
    "text",
    [
        "2 2\na 1 2 \nb 3 4 \n",
        "a 1 2\r\nb 3 4",
        "a\t1 2\nb  3 4\n",
        "3 2\na 1 2\na 9 9\nb 3 4\n",
        "2 2\na 1 2\nb 3 4\n<unk> 0 0\n",
    ],
)
def test_other_tools_habits_are_read(tmp_path, text):
    (tmp_path / "in").write_bytes(text.encode())
    assert load_vectors(tmp_path / "in").lookup(["a", "b"]).tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("2 3\na 1 2 3\nb 7\n", 3),
        ("3 1\na 1\n", 1),
        ("a 1 2\nb nan 2\n", 2),
        ("a 1 2\nb 1 2 3\n", 2),
        ("a 1 2\nb nan 2 3\n", 2),
        ("just words", 1),
    ],
)
def test_a_damaged_row_gets_its_line(tmp_path, text, line):
    (tmp_path / "in").write_text(text)
    with pytest.raises(InputError, match=f"line {line}:"):
        load_vectors(tmp_path / "in")
