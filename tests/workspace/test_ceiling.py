import gc
import re
import subprocess
import sys

import numpy as np
import pytest

import embedkit
from benchmarks import measure
from embedkit import UsageError
from embedkit.workspace import memory

CONTEXTS = [None, "line", "direction:gaps=true", "document", "document:unit=line"]


@pytest.mark.parametrize("context", CONTEXTS)
def test_counts_through_the_disk_are_the_same(
    corpus_file, tmp_path, request, assert_same_counts, context
):
    options = {"context": context, "max_vocab": 300, "tmp": tmp_path}
    roomy = embedkit.count(corpus_file, **options)
    assert not list(tmp_path.iterdir())
    request.getfixturevalue("cramped")
    spilled = embedkit.count(corpus_file, **options)
    assert len(list(tmp_path.glob("*/*"))) > 3
    assert_same_counts(spilled, roomy)
    del spilled
    gc.collect()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("format", "context"), [("conllu", "dependency"), ("pairs", "pairs")])
def test_links_are_the_same_across_segments(
    linked_files, request, monkeypatch, assert_same_counts, format, context
):
    roomy = embedkit.count(linked_files[format], context=context)
    request.getfixturevalue("cramped")
    monkeypatch.setattr("embedkit.text.conllu.BLOCK_TOKENS", 2000)
    assert_same_counts(embedkit.count(linked_files[format], context=context), roomy)


@pytest.mark.parametrize("reduce", ["svd", "pca", "sparse", "select", "glove:epochs=2", "none"])
def test_vectors_through_the_disk_are_the_same(corpus_file, tmp_path, request, reduce):
    options = {"reduce": reduce, "dim": None if reduce == "none" else 8, "tmp": tmp_path}
    roomy = embedkit.build(corpus_file, **options).rows(slice(None))
    request.getfixturevalue("cramped")
    spilled = embedkit.build(corpus_file, **options).rows(slice(None))
    np.testing.assert_allclose(spilled, roomy, atol=1e-4 * abs(roomy).max())
    assert not list(tmp_path.iterdir())


def test_the_solver_gives_the_same_with_its_basis_on_disk(request):
    lines = np.random.default_rng(0).zipf(1.2, (1500, 20)).astype(str).tolist()
    options = {"preset": "classic", "dim": 8, "min_count": 1, "max_vocab": 800}
    roomy = embedkit.build(lines, **options).matrix
    request.getfixturevalue("cramped")
    np.testing.assert_allclose(embedkit.build(lines, **options).matrix, roomy, atol=1e-3)


@pytest.fixture(scope="module")
def one_offs(tmp_path_factory):
    """Ten million distinct tokens, with `w` five times among them."""
    path = tmp_path_factory.mktemp("junk") / "junk.txt"
    with path.open("w") as file:
        for part in range(5):
            file.write(" ".join(map(hex, range(part * 2_000_000, (part + 1) * 2_000_000))) + " w\n")
    return path


def test_the_raw_vocabulary_stays_within_the_ceiling(one_offs, tmp_path):
    options = "--tokenizer", "whitespace", "--memory", "550MB", "--threads", 2
    embedkit.count([["a"] * 5])  # Compiling is not what is measured here.
    command = sys.executable, "-m", "embedkit", "count", one_offs, *options
    assert measure.run(*command, "-o", tmp_path / "c.h5").peak_gb < 0.55
    counts = embedkit.load(tmp_path / "c.h5")
    assert (counts.words, counts.vocabulary.frequencies.tolist()) == (["w"], [5])


def test_a_ceiling_that_is_too_small_is_refused_with_one_that_does(data, tmp_path):
    text, out = data / "text" / "de-klexikon.txt", tmp_path / "v.h5"
    command = [sys.executable, "-m", "embedkit", "build", text, "--threads", "2", "-o", out]
    refused = subprocess.run([*command, "--memory", "50MB"], capture_output=True, text=True)
    assert refused.returncode == 1
    assert "Read " not in refused.stderr
    [enough] = re.findall(r"--memory (\S+) would do", refused.stderr)
    assert measure.run(*command, "--memory", enough).peak_gb * 1e9 < memory.parse_size(enough)


def test_a_ceiling_holds_on_many_threads(data, tmp_path):
    options = "--threads", 64, "--memory", "800MB", "-o", tmp_path / "v.h5"
    command = sys.executable, "-m", "embedkit", "build", data / "text" / "de-klexikon.txt"
    assert measure.run(*command, *options).peak_gb < 0.8


def test_a_small_job_is_tried_in_what_little_is_free(corpus_file, monkeypatch):
    roomy = embedkit.build(corpus_file, dim=5).matrix
    monkeypatch.setattr(memory, "attainable", lambda: memory.resident() + 150 * 10**6)
    np.testing.assert_allclose(embedkit.build(corpus_file, dim=5).matrix, roomy, atol=1e-3)


def test_vectors_that_cannot_fit_are_refused_before_counting(tmp_path, monkeypatch):
    monkeypatch.setattr("embedkit.inputs.count_views", None)
    room = memory.resident() + 2 * 10**9
    with pytest.raises(embedkit.EmbedkitError, match=r"--memory [\d.]+GB would do"):
        embedkit.build([[*map(str, range(60_000))]], min_count=1, dim=10_000, memory=room)


def test_sizes_are_read_as_people_write_them():
    sizes = ["2GB", "2g", " 1.5 GiB", "500mb", 10**9]
    assert [*map(memory.parse_size, sizes)] == [2e9, 2e9, 1.5 * 2**30, 5e8, 1e9]
    for size in ("8", "", "-1GB", "lots", "1,5GB"):
        with pytest.raises(UsageError, match="such as 500MB"):
            memory.parse_size(size)


@pytest.mark.parametrize(
    ("line", "folder", "limit", "used"),
    [("0::/a/b", "a", "max", "anon"), ("4:memory:/a/b", "memory/a", "limit_in_bytes", "total_rss")],
)
def test_the_default_ceiling_heeds_a_container(tmp_path, monkeypatch, line, folder, limit, used):
    (tmp_path / "own").write_text(f"3:cpu:/c\n{line}\n")
    (tmp_path / folder / "b").mkdir(parents=True)
    (tmp_path / folder / "b" / f"memory.{limit}").write_text("max\n")
    (tmp_path / folder / f"memory.{limit}").write_text("3000\n")
    (tmp_path / folder / "memory.stat").write_text(f"{used} 1000\nfile 500\n")
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "resident", lambda: 70)
    assert memory.attainable() == 70 + 0.9 * 2000
