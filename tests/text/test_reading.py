import subprocess
import sys
import tracemalloc

import pytest
from xopen import xopen

import embedkit
from embedkit import InputError, corpus, files

TEXT = "the café is open\nthe door is shut\n"
OPTIONS = {"context": "window:size=2", "min_count": 1}


def same(one, other):
    return one.words == other.words and (one.matrix != other.matrix).nnz == 0


@pytest.fixture(scope="module")
def clean():
    return embedkit.count([line.split() for line in TEXT.splitlines()], **OPTIONS)


@pytest.mark.parametrize("name", ["a.txt", "a.gz", "a.bz2", "a.xz", "a.zst"])
def test_compressed_files_are_read_under_any_name(tmp_path, clean, name):
    with xopen(tmp_path / name, "wb", threads=0) as out:
        out.write(TEXT.encode())
    assert same(embedkit.count(tmp_path / name, **OPTIONS), clean)
    assert same(embedkit.count((tmp_path / name).rename(tmp_path / name.upper()), **OPTIONS), clean)


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zst"])
@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:14] + b"\xff" * 20 + b[34:]])
def test_a_damaged_archive_is_an_error(tmp_path, name, damage):
    with xopen(tmp_path / name, "wb", threads=0) as out:
        out.write(TEXT.encode() * 50)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=name):
        embedkit.count(tmp_path / name)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.strip(),
        TEXT + "\0",
    ],
)
@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_files_as_people_save_them(tmp_path, clean, saved, tokenizer):
    (tmp_path / "a").write_bytes(saved.encode())
    assert same(embedkit.count(tmp_path / "a", tokenizer=tokenizer, **OPTIONS), clean)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_named(tmp_path, clean, encoding):
    (tmp_path / "a").write_bytes(TEXT.encode(encoding))
    with pytest.raises(InputError, match=r"line 1.*--encoding"):
        embedkit.count(tmp_path / "a")
    assert same(embedkit.count(tmp_path / "a", encoding=encoding, **OPTIONS), clean)


def test_utf_16_is_refused_even_when_it_decodes(tmp_path):
    (tmp_path / "a").write_bytes("plain words".encode("utf-16-le"))
    with pytest.raises(InputError, match="--encoding"):
        embedkit.count(tmp_path / "a")


def test_a_bad_byte_is_placed_by_its_line(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "CHUNK_BYTES", 64)
    (tmp_path / "a").write_bytes(b"good line\n" * 99 + b"caf\xe9 \n")
    with pytest.raises(InputError, match="line 100:"):
        embedkit.count(tmp_path / "a")


def test_a_folder_is_read_without_hidden_files_and_no_window_crosses_files(tmp_path, clean):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)
    for name, line in zip(["a", "deep/b", ".hidden"], [*TEXT.splitlines(), "junk"], strict=True):
        (tmp_path / name).write_text(line, "utf-8")
    assert same(embedkit.count(tmp_path, **OPTIONS), clean)


def test_a_generator_and_a_spool_on_disk_change_nothing(clean, monkeypatch):
    monkeypatch.setattr(corpus, "SPOOL_BYTES", 8)
    assert same(embedkit.count((line.split() for line in TEXT.splitlines()), **OPTIONS), clean)


def test_a_pipe_gives_the_same_as_a_file(tmp_path, clean):
    command = [
        "-m",
        "embedkit",
        "count",
        "-",
        "--context",
        "window:size=2",
        "--min-count",
        "1",
        "-o",
    ]
    subprocess.run([sys.executable, *command, tmp_path / "c.h5"], input=TEXT.encode(), check=True)
    assert same(embedkit.load(tmp_path / "c.h5"), clean)


@pytest.mark.parametrize(
    "source", [[["a", "b"], "a b"], ["a b", "c d"], [[1, 2]], [{"text": "a"}], 7]
)
def test_what_is_not_a_corpus_is_told_what_to_pass(source):
    with pytest.raises(InputError, match="lists of tokens"):
        embedkit.count(source)


@pytest.mark.parametrize(("phrase", "words"), [("ünï çödé ", 2), ("漢字文", 3)])
def test_memory_does_not_follow_the_length_of_a_line(tmp_path, monkeypatch, phrase, words):
    monkeypatch.setattr(files, "CHUNK_BYTES", 10_001)
    monkeypatch.setattr(corpus, "SPOOL_BYTES", 1000)
    monkeypatch.setattr("embedkit.text.encoder.MEMO_BYTES", 1000)
    monkeypatch.setattr("embedkit.counting.walk.TOKEN_BYTES", 100_000)
    monkeypatch.setattr("embedkit.workspace.bounded.FIRST_ALLOWANCE", 0)
    monkeypatch.setattr("embedkit.counting.walk.REPLAY_TOKENS", 10_000)
    peaks = []
    for repeats in (1, 50_000, 200_000):  # The first run loads the kernels.
        (tmp_path / "a").write_text(phrase * repeats, "utf-8")
        tracemalloc.start()
        counts = embedkit.count(tmp_path / "a", threads=1, **OPTIONS)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert counts.vocabulary.frequencies.tolist() == [repeats] * words
    assert peaks[2] < peaks[1] + 5e5


def test_the_vocabulary_falls_by_frequency_and_then_by_code_point():
    line = [*"éébbaazzzq"]
    assert embedkit.count([line], min_count=2).words == ["z", "a", "b", "é"]
    assert embedkit.count([line], min_count=1, max_vocab=2).words == ["z", "a"]


def test_a_list_or_a_stored_file_fixes_the_vocabulary(tmp_path):
    (tmp_path / "list").write_text("Door 12\n\nthe\nabsent\t3\n")
    lines = [line.split() for line in TEXT.splitlines()]
    counts = embedkit.count(lines, vocab=tmp_path / "list", context="window")
    assert counts.words == ["the", "door", "absent"]
    assert counts["the", "door"] == 1
    counts.save(tmp_path / "c.h5")
    assert embedkit.count(lines, vocab=tmp_path / "c.h5").words == counts.words
