import json
import stat
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pytest

import embedkit
from embedkit import InputError, store
from embedkit.blocks import RowBlocks


@pytest.fixture
def copy(vectors_file, tmp_path):
    (tmp_path / "v.h5").write_bytes(vectors_file.read_bytes())
    return tmp_path / "v.h5"


@pytest.mark.parametrize("options", [{"dim": 9}, {"reduce": "none"}, {"reduce": "cauchy"}])
def test_vectors_come_back_whole(topical_lines, tmp_path, options):
    built = embedkit.build(topical_lines, keep_case=True, **options)
    built.save(tmp_path / "v.h5")
    loaded, words = embedkit.load(tmp_path / "v.h5"), [*built.words, "reddish", "RED1"]
    assert np.array_equal(loaded.lookup(words), built.lookup(words))
    for name in ("words", "recipe", "metric", "contexts"):
        assert getattr(loaded, name) == getattr(built, name)


def test_counts_come_back_whole(topical_lines, tmp_path):
    counts = embedkit.count(topical_lines)
    counts.save(tmp_path / "c.h5")
    loaded = embedkit.load(tmp_path / "c.h5")
    assert (loaded.matrix != counts.matrix).nnz == 0
    assert (loaded.contexts, loaded.recipe) == (counts.contexts, counts.recipe)


def test_any_hdf5_reader_can_use_a_vectors_file(vectors_file):
    vectors = embedkit.load(vectors_file)
    with h5py.File(vectors_file) as file:
        assert (file.attrs["kind"], file.attrs["version"]) == ("vectors", 1)
        assert file["words"].asstr()[:].tolist() == vectors.words
        assert np.array_equal(file["vectors"], vectors.matrix)
        assert (file["vectors"].dtype, file["vectors"].chunks) == (np.float32, None)
        assert json.loads(file["recipe"][0])["dim"] == 20


def test_the_matrix_is_mapped_and_outlives_a_new_file(copy, topical_lines):
    vectors = embedkit.load(copy)
    before = vectors.matrix.copy()
    assert isinstance(vectors.matrix, np.memmap)
    embedkit.build(topical_lines, dim=3).save(copy)
    assert np.array_equal(vectors.matrix, before)


def test_loading_imports_no_compiler(vectors_file):
    script = "import embedkit, sys; embedkit.load(sys.argv[1]).similar('red1'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, vectors_file], text=True)
    assert not {"numba", "scipy", "pyarrow", "pandas", "fsspec"} & set(modules.split())


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "full")])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(copy, monkeypatch, failure):
    def fail(*unused):
        raise failure

    before = copy.read_bytes()
    monkeypatch.setattr(store, "write_vectors", fail)
    with pytest.raises((KeyboardInterrupt, InputError)):
        embedkit.load(copy).save(copy)
    assert copy.read_bytes() == before
    assert list(copy.parent.iterdir()) == [copy]


def test_replacing_keeps_a_files_mode_and_links(copy):
    copy.chmod(0o640)
    (link := copy.with_name("link.h5")).symlink_to(copy)
    embedkit.load(copy).save(link)
    assert link.is_symlink()
    assert stat.S_IMODE(copy.stat().st_mode) == 0o640


def link_outside(file):
    del file["vectors"]
    file["vectors"] = h5py.ExternalLink("other.h5", "/vectors")


def store_outside(file):
    shape = file.pop("vectors").shape
    file.create_dataset("vectors", shape, "f4", external=[("other.bin", 0, h5py.h5f.UNLIMITED)])


def gather_from_outside(file):
    layout = h5py.VirtualLayout(shape := file.pop("vectors").shape, "f4")
    layout[:] = h5py.VirtualSource("other.h5", "vectors", shape)
    file.create_virtual_dataset("vectors", layout)


def with_recipe(text):
    return lambda file: file["recipe"].__setitem__(0, text)


def claim_too_much(file):
    del file["words"]
    file.create_dataset("words", (10**12,), h5py.string_dtype())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda file: file.attrs.update(version=99), "Upgrade"),
        (lambda file: file.attrs.clear(), "did not write"),
        (lambda file: file.pop("words"), "/words is missing"),
        (link_outside, "is a link"),
        (store_outside, "contiguously"),
        (gather_from_outside, "contiguously"),
        (with_recipe('{"context": 7}'), "/recipe has 'context'"),
        (with_recipe("[" * 100_000), "damaged"),
        (lambda file: file.attrs.update(kind=file.ref), "neither numbers nor strings"),
        (claim_too_much, "claims more"),
    ],
)
def test_a_strange_file_is_refused(copy, change, message):
    with h5py.File(copy, "r+") as file:
        change(file)
    with pytest.raises(InputError, match=message):
        embedkit.load(copy)


def test_a_truncated_file_is_refused(copy):
    copy.write_bytes(copy.read_bytes()[:-100])
    with pytest.raises(InputError, match="damaged"):
        embedkit.load(copy)


@pytest.mark.parametrize("key", ["indices", "indptr", "data"])
def test_bad_counts_never_reach_a_kernel(topical_lines, tmp_path, key):
    embedkit.count(topical_lines).save(tmp_path / "c.h5")
    with h5py.File(tmp_path / "c.h5", "r+") as file:
        file[f"views/0/{key}"][3] = -7
    with pytest.raises(InputError, match="/views/0"):
        embedkit.load(tmp_path / "c.h5")


def test_files_of_format_version_1_open_whole():
    # Made from "the cat sat on the mat" and "the cats sat on the mats". Never write them again.
    names = ("counts", "sparse", "vectors")
    counts, sparse, vectors = (
        embedkit.load(Path(__file__).with_name("version-1") / f"{n}.h5") for n in names
    )
    assert (
        counts.words
        == sparse.words
        == vectors.words
        == ["the", "on", "sat", "cat", "cats", "mat", "mats"]
    )
    assert (counts["on", "cat"], counts["on", "sat@-1"]) == (0.5, 2)
    assert sparse["on"].tolist() == [2, 0, 2, 0, 0, 0, 0]
    assert vectors.lookup(["cat", "catty"], origins=True)[1].tolist() == ["seen", "composed"]


def test_a_recipe_may_outgrow_an_attribute(copy):
    vectors, inputs = embedkit.load(copy), tuple(f"part-{n}.txt" for n in range(10_000))
    replace(vectors, recipe=replace(vectors.recipe, inputs=inputs)).save(copy)
    assert embedkit.load(copy).recipe.inputs == inputs


def test_rows_are_looked_up_in_any_order_and_again(vectors_file):
    vectors, rows = embedkit.load(vectors_file), [9, 2, 9, 0] * 5
    assert np.array_equal(vectors.lookup([vectors.words[r] for r in rows]), vectors.matrix[rows])


def test_a_nul_never_reaches_a_stored_word():
    with pytest.raises(InputError, match="NUL"):
        embedkit.count([["a\0b"]], min_count=1)
    with pytest.raises(InputError, match="not a word"):
        embedkit.Embeddings.from_arrays(["a\0b"], [[1]])


def test_offsets_and_frequencies_pass_32_bits(tmp_path):
    cells, indptr = np.broadcast_to(np.int32(0), 2**32), np.arange(0, 2**32 + 1, 2**28)
    huge = SimpleNamespace(data=cells, indices=cells, indptr=indptr, shape=(16, 2**28), nnz=2**32)
    assert RowBlocks.of(huge).row_sizes().sum() == 2**32
    (tmp_path / "a.pairs").write_text(f"a b {2**32}\n")
    embedkit.count(tmp_path / "a.pairs").save(tmp_path / "c.h5")
    with h5py.File(tmp_path / "c.h5") as file:
        assert (file["views/0/indptr"].dtype, file["frequencies"][0]) == (np.int64, 2**32)


def test_one_long_string_cannot_stand_for_many(tmp_path):
    words = ["x" * 100_000, *map(str, range(99))]
    embedkit.Embeddings.from_arrays(words, np.ones((100, 1))).save(path := tmp_path / "v.h5")
    with h5py.File(path) as file:
        start = file["words"].id.get_offset()
    references = np.memmap(path, "V16", "r+", start, 100)
    references[:] = references[0]
    references.flush()
    with pytest.raises(embedkit.InputError, match="claims more text than the file holds"):
        embedkit.load(path)
