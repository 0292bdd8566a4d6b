import gzip
import io
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import mmread

import embedkit
from embedkit import Embeddings, InputError, files
from embedkit.recipe import Recipe
from embedkit.store import load_vectors, word2vec
from embedkit.store.export import DENSE_FORMATS, GLOVE_CELL
from embedkit.store.foreign import FORMATS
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
        "\ufeff\n2 2\r\n\r\na +1.0 2e0\r\nb 3. 0.4E1\r\n\r\n",
        "a 1 2\n. . . 5 6\nb 3 4\n",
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
        ("1 2\na 0.25 x.y\n", 2),
        ("a 1 2\nb 1e39 2\n", 2),
        ("a 1 2\nb\0 1 2\n", 2),
        ("a 1 2\n 1 2\n", 2),
        ("a 1 2\n" * 70 + "\nb 1,5 2\n", 72),
        ("99999999999 300\na 1\n", 1),
        ("1 99999999999\na 1\n", 1),
    ],
)
def test_a_damaged_row_gets_its_line(tmp_path, monkeypatch, text, line):
    monkeypatch.setattr(word2vec, "BLOCK_CHARACTERS", 100)
    monkeypatch.setattr(files, "CHUNK_BYTES", 30)
    (tmp_path / "in").write_text(text)
    with pytest.raises(InputError, match=f"line {line}:"):
        load_vectors(tmp_path / "in")


WORDS = st.text(st.characters(exclude_characters="\0 \t\n\r\v\f", codec="utf-8"), min_size=1)


@pytest.mark.parametrize("to", DENSE_FORMATS)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sets(WORDS, max_size=20), st.integers(1, 9), st.integers(0, 2**32), st.integers(25, 300))
def test_any_words_and_bits_come_back(tmp_path_factory, to, words, dim, seed, chunk):
    words = ["the", *sorted(words - {"the"}), "\ufeffthe\x85"]
    bits = np.random.default_rng(seed).integers(2**32, size=(len(words), dim), dtype=np.uint32)
    vectors = Embeddings.from_arrays(words, np.nan_to_num(bits.view(np.float32)))
    embedkit.export(vectors, path := tmp_path_factory.getbasetemp() / f"back.{to}", to)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk)
        patch.setattr(word2vec, "BLOCK_CHARACTERS", chunk)
        again = embedkit.load(path)
    again.save(path := path.with_suffix(".h5"))
    for found in (again, embedkit.load(path)):
        assert (found.words, found.matrix.tobytes()) == (words, vectors.matrix.tobytes())


@pytest.mark.parametrize("binary", [False, True])
def test_import_takes_what_gensim_writes(run, vectors_file, tmp_path, binary):
    vectors, theirs, ours = embedkit.load(vectors_file), tmp_path / "in.gz", tmp_path / "v.h5"
    vectors.to_gensim().save_word2vec_format(str(theirs), binary=binary)
    command = run("import", theirs, "-o", ours, "--json").json["command"]
    assert embedkit.load(ours).words == vectors.words
    assert np.array_equal(embedkit.load(ours).matrix, vectors.matrix)
    assert run(*command.split()[1:]).status == 0
    assert run("info", theirs, "--json").json["format"] == "word2vec" + "-binary" * binary
    assert run("import", theirs, "-o", theirs).status == 2


def test_repeated_words_are_counted(tmp_path, caplog):
    (tmp_path / "in").write_text("3 2\na 1 2\na 3 4\nb 5 6\n")
    assert embedkit.load(tmp_path / "in").matrix.tolist() == [[1, 2], [5, 6]]
    assert "1 of the rows repeat" in caplog.text


def test_a_zip_of_one_file_and_another_encoding_are_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("in.vec", "1 2\ncafé 1 2 \n".encode("cp1252"))
    with pytest.raises(InputError, match=r"line 2.*--encoding"):
        embedkit.load(tmp_path / "in.zip")
    assert embedkit.load(tmp_path / "in.zip", encoding="cp1252").words == ["café"]


def test_a_word_that_word2vec_cut_within_a_letter_is_kept(tmp_path):
    (tmp_path / "in").write_bytes(b"1 2\n" + "漢字".encode()[:-1] + b" " + bytes(8))
    assert embedkit.load(tmp_path / "in").words == ["漢\ufffd"]


def npz(**arrays):
    np.savez(out := io.BytesIO(), **arrays)
    return out.getvalue()


def overstated_npz():
    with zipfile.ZipFile(out := io.BytesIO(npz(words=["a"])), "a") as archive:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**6, 10**6)}
        with archive.open("vectors.npy", "w") as member:
            np.lib.format.write_array_header_1_0(member, header)
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no vectors"),
        (b"2 2\na " + bytes(8) + b"\nb " + bytes(7), "row 2 .* cut short"),
        (b"2 1\na " + bytes(4) + b"b \0\0\xc0\x7f", "row 2 .* not finite"),
        (b"0.125\t0.500\n0.250\t0.750\n", "no words"),
        ((793712314).to_bytes(4, "little"), r"fastText model.*\.vec"),
        (pickle.dumps({}), "pickle"),
        (npz(words=np.array(["a"], object), vectors=[[1]]), "allow_pickle"),
        (npz(words=["a"], vectors=[[1], [2]]), "do not fit"),
        (npz(other=[1]), "`words` and `vectors`"),
        (overstated_npz(), "claims more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_strangers_file_is_refused_with_the_cause(tmp_path, data, message):
    (tmp_path / "in").write_bytes(data)
    with pytest.raises(InputError, match=message):
        embedkit.load(tmp_path / "in")


def test_the_projectors_labels_stay_in_line(run, tmp_path):
    vectors_of(["7", "\u3000", "new york"]).save(tmp_path / "v.h5")
    for _ in range(2):
        assert (
            run("export", tmp_path / "v.h5", "--to", "projector", "-o", tmp_path / "p").status == 0
        )
    labels = (tmp_path / "p/metadata.tsv").read_text("utf-8")
    assert labels == "word\tcount\n7\t1\n\u3000\t1\nnew york\t1\n"
    assert np.loadtxt(tmp_path / "p/vectors.tsv", delimiter="\t").shape == (3, 3)


def test_counts_reach_glove_and_scipy(run, topical_lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts = embedkit.count(topical_lines, context="window:size=3,decay=harmonic")
    counts.save("c.h5")
    for to in ("glove-counts", "matrix-market"):
        assert run("export", "c.h5", "--to", to, "-o", to).status == 0
    cells, expected = (
        np.fromfile("glove-counts/cooccurrence.bin", GLOVE_CELL),
        counts.matrix.tocoo(),
    )
    assert cells.itemsize == 16
    assert cells.tolist() == sorted(
        zip(expected.row + 1, expected.col + 1, expected.data, strict=True)
    )
    words, frequencies = np.loadtxt("glove-counts/vocab.txt", str).T.tolist()
    assert (words, [*map(int, frequencies)]) == (counts.words, [*counts.vocabulary.frequencies])
    assert np.array_equal(mmread("matrix-market").toarray(), expected.toarray())
    assert (tmp_path / "matrix-market.columns.txt").read_text().split() == counts.contexts


@pytest.mark.parametrize(
    ("words", "context", "to", "message"),
    [
        ("a b", "position", "glove-counts", "one window"),
        ("a <unk>", "window", "glove-counts", "<unk>"),
        ("a b", "window", "npz", "matrix-market"),
    ],
)
def test_counts_that_a_format_cannot_hold_are_refused(tmp_path, words, context, to, message):
    counts = embedkit.count([words.split()], context=context, min_count=1)
    with pytest.raises(InputError, match=message):
        embedkit.export(counts, tmp_path / "out", to)
    assert not list(tmp_path.iterdir())


def test_gensim_and_pandas_get_copies(vectors_file, topical_lines):
    vectors = embedkit.load(vectors_file)
    keyed, frame = vectors.to_gensim(), vectors.to_pandas()
    assert keyed.most_similar("red1")[0][0] == vectors.similar("red1")[0][0]
    assert np.array_equal(frame.loc["red1"], vectors["red1"])
    again = Embeddings.from_gensim(keyed)
    keyed.vectors[:] = frame.iloc[:] = 0
    assert (again.words, again.matrix.tobytes()) == (vectors.words, vectors.matrix.tobytes())
    assert np.array_equal(again.vocabulary.frequencies, vectors.vocabulary.frequencies)
    sparse = embedkit.build(topical_lines[:99], preset="classic", reduce="none")
    assert np.array_equal(sparse.to_pandas().to_numpy(), sparse.matrix.toarray())


def test_spacy_takes_the_text_format(tmp_path):
    spacy, vectors = pytest.importorskip("spacy"), vectors_of(AWKWARD)
    embedkit.export(vectors, tmp_path / "v.txt", "word2vec")
    command = ["-m", "spacy", "init", "vectors", "en", tmp_path / "v.txt", tmp_path / "model"]
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    vocab = spacy.load(tmp_path / "model").vocab
    assert np.array_equal([vocab.get_vector(word) for word in AWKWARD], vectors.matrix)
